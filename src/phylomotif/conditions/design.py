"""From the conditions as the table gives them to their tests."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bools, Floats
from phylomotif.conditions.association import AllTests, LabelTest, ScoreTest, Test
from phylomotif.conditions.scores import beyond, evened, shared_loadings, tamed
from phylomotif.results.conditions import FILE, NUMBERS, Condition
from phylomotif.significance.contents import Contents, covariates_of
from phylomotif.significance.regression import design_of

_USUAL_WIDTH = 10  # of a motif; a region's chance of a label hardly depends on it
_REGIONS_A_KNOT, _MOST_KNOTS = 500, 4
_NAMED = 5  # columns, in which a shared response is strongest


class Setup(NamedTuple):
    tests: AllTests  # of the conditions, then of the responses, then of `originals`
    responses: list[Condition]  # that the columns of numbers share
    originals: list[int]  # those columns, which are tested again with the responses left in


def set_up(conditions: Sequence[Condition], regions: Alignments, contents: Contents) -> Setup:
    covariates = _covariates(regions, with_length=conditions[0].kind != FILE)
    design = np.asfortranarray(design_of(covariates, np.ones(len(regions))))
    sizes = [contents.sizes(_USUAL_WIDTH, reach) for reach in contents.reaches]
    numeric = [at for at, one in enumerate(conditions) if one.kind == NUMBERS]
    values = np.reshape([conditions[at].values for at in numeric], (-1, len(regions))).T
    given = ~np.isnan(values) & (sizes[0] > 0)[:, None]
    adjusted = partial(_by_column, lambda column, rows: beyond(column, design[rows]))
    scores = adjusted(_by_column(lambda column, _: tamed(column), values, given), given)
    scores = adjusted(evened(scores, given), given)

    loadings = shared_loadings(scores)
    common: Floats = scores @ loadings
    own = scores - common @ loadings.T
    own[:, (own**2).mean(axis=0) < 1e-6] = 0  # columns that are copies of each other
    anywhere = np.broadcast_to(given.any(axis=1, keepdims=True), common.shape)
    common = adjusted(common, anywhere)

    def tests_of(table: Floats, is_given: Bools) -> list[ScoreTest]:
        return [ScoreTest(*pair, design) for pair in zip(table.T, is_given.T, strict=True)]

    of_numbers = dict(zip(numeric, tests_of(adjusted(own, given), given), strict=True))
    further = tests_of(common, anywhere) + tests_of(scores, given) if common.size else []
    tests: list[list[Test]] = [
        [
            of_numbers.get(at) or LabelTest(one.values, within, covariates)
            for at, one in enumerate(conditions)
        ]
        + further
        for within in sizes
    ]
    names = np.array([conditions[at].name for at in numeric], object)
    responses = [
        Condition(
            f"shared response {number}", NUMBERS, one, tuple(names[np.argsort(-weights)[:_NAMED]])
        )
        for number, (one, weights) in enumerate(
            zip(np.where(anywhere, common, np.nan).T, loadings.T, strict=True), 1
        )
    ]
    return Setup(AllTests(tests, contents, design), responses, numeric * bool(further))


def _by_column(change: Callable[[Floats, Bools], Floats], table: Floats, given: Bools) -> Floats:
    """Of [region, column] values, those that are given are changed, and the others are 0."""
    changed = np.zeros(table.shape, order="F")
    for new, column, rows in zip(changed.T, table.T, given.T, strict=True):
        if rows.any():
            new[rows] = change(column[rows], rows)
    return changed


def _covariates(regions: Alignments, with_length: bool) -> Floats:
    """Those of the test against a control, and the length. With many regions their effects bend.

    Files may have been cut to different lengths, and then differ only in their sites a window.
    """
    plain = covariates_of(regions)
    bending = np.column_stack([plain[:, :-1], *[np.log(regions.lengths)] * with_length])
    count = min(len(regions) // _REGIONS_A_KNOT, _MOST_KNOTS)
    knots = np.quantile(bending, (np.arange(count) + 1) / (count + 1), axis=0)
    return np.column_stack([plain[:, -1], bending, *((bending - knot).clip(0) for knot in knots)])

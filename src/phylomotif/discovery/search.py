"""From regions to a ranked model: sample them, search or refine, and fit on the tree."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from operator import call
from typing import Any, NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.discovery.candidates import Candidate, converged, fitted, resized
from phylomotif.discovery.diffuse import DIFFUSE_BITS, DiffuseSearch, refined_diffuse
from phylomotif.discovery.motif_prior import NARROWEST, shape_near
from phylomotif.discovery.ranking import SIGNIFICANT, Judged, judged
from phylomotif.discovery.refinement import on_the_tree
from phylomotif.discovery.rounds import START_SITES, Rounds
from phylomotif.discovery.search_data import SearchData
from phylomotif.errors import PhylomotifError
from phylomotif.fitting.background import fit_background, species_read
from phylomotif.fitting.centring import ANYWHERE
from phylomotif.fitting.motifs import MotifFitter
from phylomotif.fitting.restarts import require_windows
from phylomotif.fitting.sampling import sample
from phylomotif.likelihood.columns import Columns
from phylomotif.model.matrices import information, similarity
from phylomotif.model.parameters import Background, Model
from phylomotif.model.settings import MOST_SIGNIFICANT, Settings
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress

_USUAL_COLUMNS, _MOST_COLUMNS, _LEAST_COLUMNS = 240_000, 720_000, 20_000
_MOST_BASES = 8_000_000  # columns × species
_DIFFUSE_REGIONS, _DIFFUSE_LENGTH = 200, 30  # the least in which a diffuse motif could show
_SLIGHT = 0.25  # nats a region; a motif with less may be the tip of a diffuse one
_FRAGMENT = 0.4  # similarity


class Search(NamedTuple):
    model: Model
    motifs: list[Judged]  # in the order of the model's
    fitted_regions: int


def search_motifs(alignments: Alignments, settings: Settings) -> Model:
    """The model that `discover` would report."""
    return search(alignments, settings).model


def search(
    alignments: Alignments,
    settings: Settings,
    control: Alignments | None = None,
    starts: Mapping[str, Floats] | None = None,
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
) -> Search:
    """With `starts`, named [position, base] matrices without zeros, refine those alone."""
    progress("Fitting the background and tree", 0, 0)
    background = cache(partial(fit_background, alignments, settings))
    regions = alignments.arranged(species_read(alignments, settings))
    diffuse, sizes = DiffuseSearch(regions, settings, workers), _sample_sizes(regions)
    may_be_diffuse = not (starts or settings.restarts) and _is_roomy(regions)
    for size in sizes:
        widths = [*map(len, starts.values())] if starts else [NARROWEST]
        fitter, data, against = _prepared(
            regions, control, size, background, widths, settings, workers
        )
        if starts:
            progress("Refining the given motifs", 0, 0)
            refined = workers.map(
                partial(_refined, regions, data, fitter, settings), starts.values()
            )
            found = [
                (name, judged(one, against)) for name, one in zip(starts, refined, strict=True)
            ]
        else:
            rounds = Rounds(data, against, fitter.columns, settings, workers, progress)
            found = [("", one) for one in rounds.motifs()]
        best = max(one.evidence for _, one in found)
        if may_be_diffuse and (best < _SLIGHT * len(data.alignments) or best <= SIGNIFICANT):
            progress("Searching for a diffuse motif", 0, 0)
            weak = diffuse.candidate(data, fitter, is_last=best > SIGNIFICANT or size == sizes[-1])
            if weak and (first := judged(weak, against)).evidence > best:
                found = [("", one) for one in _led_by(first, [one for _, one in found], settings)]
        if any(one.evidence > SIGNIFICANT for _, one in found):
            break
    found.sort(key=lambda pair: -pair[1].standing)
    found[1:] = sorted(found[1:], key=lambda pair: pair[1].evidence <= SIGNIFICANT)
    found = found[: settings.motif_count or MOST_SIGNIFICANT]
    progress("Fitting the motifs", 0, 0)
    finish = partial(on_the_tree, fitter, settings, is_given=bool(starts))
    finished = workers.map(finish, (one.candidate for _, one in found))
    motifs = tuple(
        replace(motif, name=name or f"motif{number}")
        for number, ((name, _), motif) in enumerate(zip(found, finished, strict=True), 1)
    )
    model = Model(settings.model, background(), motifs, settings.both_strands)
    return Search(model, [one for _, one in found], len(data.alignments))


def _sample_sizes(everything: Alignments) -> list[int]:
    """The columns to search and, if there are more to be had, those for a second try."""
    most = int(np.clip(_MOST_BASES // len(everything.species), _LEAST_COLUMNS, _MOST_COLUMNS))
    usual = min(most, _USUAL_COLUMNS)
    return [usual, most] if min(most, everything.column_count) > usual else [usual]


def _prepared(
    everything: Alignments,
    control: Alignments | None,
    size: int,
    background: Callable[[], Background],
    widths: list[int],
    settings: Settings,
    workers: Workers,
) -> tuple[MotifFitter, SearchData, SearchData | None]:
    """A sample for the tree and for the search, and the control's. They are made side by side."""
    regions = sample(everything, size, settings.seed)[0]

    def fitter() -> MotifFitter:
        columns = Columns(regions, background(), settings.both_strands)
        for width in widths:
            require_windows(columns, settings.width or width)
        return MotifFitter(columns)

    def against() -> SearchData | None:
        return None if control is None else _control_data(control, regions.species, size, settings)

    tasks: list[Callable[[], Any]] = [fitter, partial(SearchData, regions, settings), against]
    return tuple(workers.map(call, tasks))


def _led_by(diffuse: Judged, others: list[Judged], settings: Settings) -> list[Judged]:
    """Without the sharp motifs that are only its commonest words."""
    matrix = diffuse.candidate.matrix
    apart = (one for one in others if similarity(matrix, one.candidate.matrix)[0] < _FRAGMENT)
    wanted = (one for one in apart if settings.motif_count or one.evidence > SIGNIFICANT)
    return [diffuse._replace(standing=np.inf), *wanted]


def _is_roomy(regions: Alignments) -> bool:
    return int((regions.known_bases[:, 0] >= _DIFFUSE_LENGTH).sum()) >= _DIFFUSE_REGIONS


def _control_data(
    control: Alignments, species: tuple[str, ...], size: int, settings: Settings
) -> SearchData:
    width = settings.width or NARROWEST
    control = control.take(np.flatnonzero(control.known_bases[:, 0] >= width))
    if not len(control):
        problem = f"no control region is long enough for a motif of {width} bases"
        raise PhylomotifError(problem, "Give control regions about as long as the input's.")
    regions = sample(control, size, settings.seed)[0]
    return SearchData(regions.arranged(species), settings)


def _refined(
    everything: Alignments,
    data: SearchData,
    fitter: MotifFitter,
    settings: Settings,
    matrix: Floats,
) -> Candidate:
    has_width = settings.width in (None, len(matrix))
    if has_width and information(matrix).sum() < DIFFUSE_BITS and _is_roomy(everything):
        diffuse = refined_diffuse(everything, data, fitter, matrix, settings.seed)
        if information(diffuse.matrix).sum() < DIFFUSE_BITS:
            return diffuse
    start = fitted(data, shape_near(matrix, START_SITES), ANYWHERE, 4)
    if not has_width:
        start = resized(start, False, settings.width, 4)
    return converged(start, None, settings.centring, keep_positions=True)

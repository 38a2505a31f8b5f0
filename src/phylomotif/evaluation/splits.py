"""Stratified random splits. Each depends on the seed and the repeat alone, never on a setting."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Ints
from phylomotif.errors import PhylomotifError
from phylomotif.evaluation.redundancy import redundant_groups
from phylomotif.evaluation.study import Study
from phylomotif.simulation.shuffling import shuffle_columns


class Split(NamedTuple):
    train_positives: Alignments
    train_negatives: Alignments
    test_positives: Alignments
    test_negatives: Alignments


@dataclass(frozen=True, eq=False)
class Classes:
    """One data set: regions that are bound, and regions to tell them from."""

    name: str
    positives: Alignments
    negatives: Alignments | None  # with the same species; None shuffles the positives' columns
    refits_tree: bool = False  # the given tree does not fit these regions
    tree_notes: tuple[str, ...] = ()

    def split(self, study: Study, repeat: int) -> Split:
        for_positives, for_negatives = np.random.default_rng([study.seed, repeat]).spawn(2)
        train, test = self._divided("positives", study, for_positives)
        if self.negatives is None:
            # After the split, or a test region's columns would be among the training negatives.
            others = shuffle_columns(train, for_negatives), shuffle_columns(test, for_negatives)
        else:
            others = self._divided("negatives", study, for_negatives)
        return Split(train, others[0], test, others[1])

    @cached_property
    def _groups(self) -> dict[str, Ints]:
        classes = {"positives": self.positives, "negatives": self.negatives}
        return {kind: redundant_groups(data) for kind, data in classes.items() if data is not None}

    def _divided(
        self, kind: str, study: Study, random: np.random.Generator
    ) -> tuple[Alignments, Alignments]:
        data, groups = getattr(self, kind), self._groups[kind]
        count = study.train or 0
        if isinstance(count, float):
            count = max(min(round(count * len(data)), len(data) - 1), 1)
        count = min(count, study.most_to_train or count)
        order = np.argsort(random.permutation(len(data))[groups], kind="stable")
        train, rest = order[:count], order[count:]
        test = rest[~np.isin(groups[rest], groups[train])][: study.test]
        if not len(test):
            apart = " that does not repeat or overlap a training region" if len(rest) else ""
            raise PhylomotifError(
                f"of the {kind} of {self.name} ({len(data):,}), training on {count:,} leaves none "
                f"to test{apart}",
                "Give more regions, or a smaller --train, such as 50%.",
            )
        return data.take(np.sort(train)), data.take(np.sort(test))

"""The footprints of every region: regions go to the workers in batches, and come back as rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import reverse_complement
from phylomotif.arrays import Floats, grouped
from phylomotif.footprints.placing import Place, Windows, least_score, log_priors, places_in
from phylomotif.footprints.track import Track, track_of
from phylomotif.likelihood.ages import Dating
from phylomotif.likelihood.scoring import batches
from phylomotif.likelihood.screen import Finder
from phylomotif.model.parameters import Model
from phylomotif.parallel import Progress, Stage, Workers
from phylomotif.results.footprints import Footprint

_MOST_ALIKE = 5


def find_footprints(
    model: Model,
    names: Sequence[str],
    neutral_rate: float,
    alignments: Alignments,
    workers: Workers,
    progress: Progress,
) -> tuple[list[Footprint], Floats]:
    """By region, the best first; and each column's conservation. The model may have no motif."""
    search = _Search(model, names, neutral_rate, alignments.insertions.size > 0)
    parts = [batch for _, batch in batches(alignments.arranged(model.background.species))]
    found = list(Stage("Finding the footprints", workers, progress).map(search.in_batch, parts))
    return [row for rows, _ in found for row in rows], np.concatenate([one for _, one in found])


@dataclass(frozen=True, eq=False)
class _Search:
    model: Model
    names: Sequence[str]  # [motif] beside its identifier
    neutral_rate: float
    has_indels: bool

    def in_batch(self, batch: Alignments) -> tuple[list[Footprint], Floats]:
        track = track_of(self.model.background, self.neutral_rate, batch)
        windows, offsets = self._windows(batch), batch.offsets.tolist()
        bounds, placed = windows.starts.searchsorted(offsets), list[tuple[int, int, Place]]()
        for region, (first, end) in enumerate(pairwise(offsets)):
            own = windows.at(slice(*bounds[region : region + 2]))
            own = own._replace(starts=own.starts - first, ends=own.ends - first)
            places = places_in(own, Track._make(part[first:end] for part in track))
            placed += [(region, rank, place) for rank, place in enumerate(places, 1)]
        rows = [self._row(batch, track, *one) for one in placed]
        for index, (age, clade, unknown) in self._histories(batch, placed):
            rows[index] = rows[index]._replace(age=age, clade=clade, unknown=unknown)
        return rows, track.chances

    @cached_property
    def _priors(self) -> Floats:
        return log_priors(self.model.motifs, self.model.background.composition)

    def _windows(self, batch: Alignments) -> Windows:
        """Those that score enough, in the order of their starts."""
        model = self.model
        if not model.motifs:
            return Windows._make(np.empty((len(Windows._fields), 0), np.int64))
        floors = (least_score(len(model.motifs)) - self._priors).tolist()
        finder = Finder(model.background, model.motifs, floors, model.both_strands)
        found, _ = finder.search(batch, np.ones(batch.column_count, bool))
        motifs = np.repeat(np.arange(len(found)), [len(one.starts) for one in found])
        starts, is_reverse, scores = map(
            np.concatenate, zip(*(one[:3] for one in found), strict=True)
        )
        ends = starts + np.array([motif.width for motif in model.motifs])[motifs]
        windows = Windows(motifs, starts, ends, is_reverse, scores + self._priors[motifs])
        return windows.at(starts.argsort(kind="stable"))

    def _row(
        self, batch: Alignments, track: Track, region: int, rank: int, place: Place
    ) -> Footprint:
        start, end, score, is_reverse, motifs = place
        columns = slice(batch.offsets[region] + start, batch.offsets[region] + end)
        bases, strand = batch.letters[0, columns].tobytes().decode(), "+-"[is_reverse]
        identifiers = [self.model.motifs[number].name for number in motifs]
        labels = list(dict.fromkeys(self.names[n] or self.model.motifs[n].name for n in motifs))
        named = (identifiers[0], self.names[motifs[0]]) if motifs else ("", "")
        return Footprint(
            batch.regions[region].name, start, end, score, *named, rank, strand,
            ",".join(labels[1 : 1 + _MOST_ALIKE]), float(track.chances[columns].mean()),
            reverse_complement(bases) if is_reverse else bases, None, "", "",
            *(batch.locate(region, start, end, strand) or ()),
        )  # fmt: skip

    def _histories(
        self, batch: Alignments, placed: Sequence[tuple[int, int, Place]]
    ) -> Iterator[tuple[int, tuple[int, str, str]]]:
        """Each site's index among the places, with its age, its clade and its unknown species."""
        model, species = self.model, self.model.background.species
        dating = Dating(model.background, batch, model.both_strands, self.has_indels)
        by_motif = grouped(
            (place.motifs[0], (index, batch.offsets[region] + place.start, place.is_reverse))
            for index, (region, _, place) in enumerate(placed)
            if place.motifs
        )
        for number, sites in by_motif.items():
            indices, starts, is_reverse = np.array(sites).T
            ages = dating.ages(model.motifs[number], starts, is_reverse > 0)
            told = zip(ages.ages.tolist(), ages.clades(species), ages.unknown(species), strict=True)
            yield from zip(indices.tolist(), told, strict=True)

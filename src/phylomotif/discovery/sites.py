"""The sites of fitted motifs in all the regions, by the exact likelihood."""

from functools import partial
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import reverse_complement
from phylomotif.discovery.duplicates import copied_columns, has_coordinates
from phylomotif.likelihood.ages import site_ages
from phylomotif.likelihood.placement import summits
from phylomotif.likelihood.scoring import batches, weigh_windows, window_scores
from phylomotif.model.parameters import Model
from phylomotif.parallel import Progress, Workers
from phylomotif.results.discovery import Site, SitePlace

LEAST_POSTERIOR = 0.5


class MotifSites(NamedTuple):
    log_ratio: float  # summed over the regions
    sites: list[tuple[Site, SitePlace]]


def find_sites(
    model: Model, alignments: Alignments, workers: Workers, progress: Progress
) -> list[MotifSites]:
    """For each motif, best first. A site that several regions hold is listed once.

    A motif that has no likely site gets its likeliest window.
    """
    found: list[list[MotifSites]] = []
    parts = list(batches(alignments))
    for result in workers.map(partial(_in_batch, model), parts):
        found.append(result)
        progress("Finding the sites", len(found), len(parts))
    copied = None if has_coordinates(alignments) else copied_columns(alignments)
    results = []
    for of_motif in zip(*found, strict=True):
        distinct: dict[object, tuple[Site, SitePlace]] = {}
        sites = (pair for part in of_motif for pair in part.sites)
        for site, place in sorted(sites, key=lambda pair: -pair[0].score):
            first = alignments.offsets[place.region_index]
            if copied is None or not copied[first + site.start : first + site.end].all():
                where = place.locus[:3] if place.locus else first + site.start
                distinct.setdefault(where, (site, place))
        likely = [pair for pair in distinct.values() if pair[0].posterior >= LEAST_POSTERIOR]
        listed = likely or sorted(distinct.values(), key=lambda pair: -pair[0].posterior)[:1]
        results.append(MotifSites(sum(part.log_ratio for part in of_motif), listed))
    return results


def _in_batch(model: Model, numbered: tuple[int, Alignments]) -> list[MotifSites]:
    first, batch = numbered
    all_scores = window_scores(model.background, model.motifs, batch, model.both_strands)
    centres, results = summits(batch), []
    for motif, scores in zip(model.motifs, all_scores, strict=True):
        log_ratios, posteriors = weigh_windows(model.background, motif, batch, scores)
        # A palindrome's site is shared between the strands, and is no less sure for that.
        either = posteriors.sum(axis=0)
        starts = np.flatnonzero(either >= min(LEAST_POSTERIOR, either.max() or 1))
        strands = posteriors[:, starts].argmax(axis=0)
        ages = site_ages(model.background, motif, batch, starts, strands == 1, model.both_strands)
        clades = ages.clades(model.background.species)
        regions = np.searchsorted(batch.offsets, starts, side="right") - 1
        sites = []
        for column, strand, region, age, clade in zip(
            starts, strands, regions.tolist(), ages.ages.tolist(), clades, strict=True
        ):
            start, sign = int(column - batch.offsets[region]), "+-"[strand]
            text = batch.letters[0, column : column + motif.width].tobytes().decode()
            site = Site(
                motif.name, batch.regions[region].name, start, start + motif.width, sign,
                float(scores[strand, column]), age, reverse_complement(text) if strand else text,
                min(float(either[column]), 1.0), clade,
            )  # fmt: skip
            locus = batch.locate(region, site.start, site.end, sign)
            distance = float(column + motif.width / 2 - centres[region])
            sites.append((site, SitePlace(first + region, locus, distance)))
        results.append(MotifSites(float(log_ratios.sum()), sites))
    return results

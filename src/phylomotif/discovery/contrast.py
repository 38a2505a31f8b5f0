"""A motif against the control: how much commoner it is in the regions, and a fit to the excess."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.discovery.candidates import Candidate, weighed
from phylomotif.discovery.motif_prior import best_run, shape_of
from phylomotif.discovery.search_data import SearchData
from phylomotif.fitting.centring import ANYWHERE
from phylomotif.statistics.roc import Roc

_CHOICE_COST = 6.0  # nats, for having chosen the motif and the threshold that differ most
_MARGINS = (0, 6, 0, 4, 0)  # for each step, the positions that are tried on either side


class Contrast(NamedTuple):
    evidence: float
    auroc: float
    coverage: float  # the share of the control's regions with a site


def contrast(candidate: Candidate, control: SearchData) -> Contrast:
    own, other = _side_by_side(candidate, control)
    # The motif was fitted to these sites and not to the control's, so they share its cost.
    sites = own.region_sites
    logs = own.region_logs - own.shape.cost * sites / max(sites.sum(), 1.0)
    return Contrast(
        enrichment(logs, other.region_logs) - _CHOICE_COST,
        Roc.of(own.region_logs, other.region_logs).auroc,
        other.coverage,
    )


def enrichment(logs: Floats, control_logs: Floats) -> float:
    """The log likelihood ratio of a 2 × 2 table, at the best threshold that is above 0.

    It tests a larger share of regions than of the control's, against equal shares.
    """
    own, other = Roc.of(logs, control_logs)
    size, control_size = len(logs), len(control_logs)
    is_tried = own + other <= (logs > 0).sum() + (control_logs > 0).sum()
    is_tried &= own * control_size > other * size
    ratios = _fit(own, size) + _fit(other, control_size) - _fit(own + other, size + control_size)
    return float(ratios[is_tried].max(initial=0.0))


def fitted_to_excess(start: Candidate, control: SearchData, width: int | None) -> Candidate:
    """Fitted to its sites less the control's, so that it cannot slide into a motif of both."""
    data, best = start.data, start
    ratio = len(data.alignments) / len(control.alignments)
    for step, margin in enumerate(_MARGINS):
        own, other = _side_by_side(best, control)
        sites, others = own.region_sites.sum(), ratio * other.region_sites.sum()
        if step and sites <= others:
            break
        margin = max(margin, ((width or 0) - best.width + 1) // 2)
        # A difference of two counts is less certain than a count of its size.
        weight = max(sites - others, 0.0) / (sites + ratio * others + 1e-9)
        logs = weight * (own.counts(margin) - ratio * other.counts(margin)) @ data.ratios.logs
        run = best_run(logs, False, width)[0] if margin else slice(0, len(logs))
        shape = shape_of(logs[run].astype(np.float32), False)
        placing = best.placing.moved((run.start + run.stop - len(logs)) / 2)
        best = weighed(data, shape, placing, data.shortlist(shape.types))
    return best._replace(is_held=True)


def _side_by_side(candidate: Candidate, control: SearchData) -> tuple[Candidate, Candidate]:
    """In the regions and in the control, placed about the summit only if that is fair to both."""
    data, shape, shortlist = candidate.data, candidate.shape, candidate.shortlist
    if candidate.placing.is_centred and not data.is_centred_like(control):
        candidate = candidate.reweighed(ANYWHERE)
    if candidate.on_tree is not None:  # its types are its own positions
        control = control.with_types(data.types[1:])
    others = control.at_true_lengths(control.shortlist(shape.types, shortlist.depth))
    return candidate, weighed(control, shape, candidate.placing, others)


def _fit(counts: Floats, total: int) -> Floats:
    """The binomial log likelihood at its maximum."""
    both = np.stack([counts, total - counts])
    logs: Floats = (both * np.log(np.maximum(both, 1) / total)).sum(axis=0)
    return logs

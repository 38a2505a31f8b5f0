"""From the search's candidate to a motif of the model: its rates, ages and order, on the tree."""

from dataclasses import replace

import numpy as np

from phylomotif.alphabet import consensus
from phylomotif.arrays import Floats, Ints, normalised
from phylomotif.discovery.candidates import Candidate, Fit, Fitter
from phylomotif.discovery.order import at_best_order
from phylomotif.fitting.em import run_em
from phylomotif.fitting.motifs import MotifFitter, ShortlistFit
from phylomotif.fitting.sampling import FITTED_COLUMNS
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.windows import Shortlist
from phylomotif.model.matrices import information
from phylomotif.model.parameters import Background, Motif
from phylomotif.model.settings import WIDEST
from phylomotif.significance.p_values import SIGNIFICANT
from phylomotif.species_chain.base_classes import UNKNOWN
from phylomotif.species_chain.weighing import SitePriors, SiteRates, Weighing

_EDGE, _EDGE_BITS = 5, 0.12
_FEWEST_LETTERS = 4
_SEARCH_SITES, _UNMOVED = 50.0, 1e6  # pseudocounts
_LEAST_POSTERIOR = 2e-4
_ITERATIONS = 15
_RATES = np.append(0.001, 2.0 ** np.arange(-4, 3.5, 0.5)[::2]).tolist()
_RATE_MARGIN = 2.0  # nats by which a rate has to beat none


def on_the_tree(fitter: Fitter, found: Candidate, background: Background, is_given: bool) -> Motif:
    """It keeps the search's matrix, which has seen all regions and a stricter background, unless
    the search left species out. A given motif keeps its positions and its strand."""
    settings, regions = fitter.settings, fitter.chain.alignments
    candidate, weighing = fit = fitter.fitted(found)
    chosen, bound = _fitted_regions(weighing, settings.seed)
    tree_fitter = MotifFitter(Columns(regions.take(chosen), background, settings.both_strands))
    is_free, tolerance = not (is_given or settings.width), tree_fitter.tolerance

    def fitted(matrix: Floats, left: int, pseudocounts: float) -> ShortlistFit:
        placing = candidate.placing.moved((len(matrix) - len(candidate.matrix)) / 2 - left)
        motif = replace(
            Motif.from_matrix(matrix, len(background.age_nodes)),
            site_probability=float(np.clip(candidate.share / bound, 0.01, 0.99)),
            positional_weights=placing.weights,
            summit_offset=placing.offset,
        )
        windows = _shortlist(tree_fitter, weighing, chosen, len(matrix), left)
        return run_em(windows, motif, _ITERATIONS, tolerance, pseudocounts * motif.probabilities)

    matrix, left = _observed_matrix(fitter, fit, is_free)
    if len(regions.species) > fitter.chain.species:
        matrix = fitted(matrix, left, _SEARCH_SITES).motif.matrix
    first, last = _padding(matrix, candidate.shape.is_palindrome) if is_free else (0, 0)
    matrix, left = matrix[first : len(matrix) - last], left - first
    fits = [fitted(matrix, left, _UNMOVED)]
    motif = fits[0].motif
    if settings.order or (settings.order is None and candidate.evidence > SIGNIFICANT):
        if not is_given and tree_fitter.prefers_a_strand:
            turned = _shortlist(tree_fitter, weighing, chosen, len(matrix), left, is_turned=True)
            fits.append(run_em(turned, motif.turned(), 0, tolerance))
        motif = at_best_order(fits, settings, tolerance)
    motif = replace(motif, site_probability=motif.site_probability * bound)
    if not settings.has_several_sites:
        return motif
    further, moved = _site_rates(fitter, fit)
    return replace(motif, further_sites=further, moved_sites=moved / float(regions.lengths.mean()))


def _observed_matrix(fitter: Fitter, fit: Fit, is_free: bool) -> tuple[Floats, int]:
    """[position, base] the shares of the fresh draws at its sites, and the positions added left.

    Edges are added where the sites show them, though they are too few to prove them.
    """
    shape = fit.candidate.shape
    width = len(shape.types)
    has_room = np.median(fitter.chain.alignments.lengths) >= 2 * (width + _EDGE)
    margin = min(_EDGE, max(WIDEST - width, 0) // 2) if is_free and has_room else 0
    types = np.pad(shape.types, ((margin, margin), (0, 0)))
    types[types.sum(axis=1) == 0, 0] = 1
    draws = (fit.weighing.counts(margin) * (types @ fitter.types.draws.T))[:, :UNKNOWN]
    expected = types @ fitter.types.probabilities
    expected[margin : margin + width] += fit.weighing.unlisted
    matrix = normalised(draws.reshape(len(draws), -1, 4).sum(axis=1) + expected)
    spare = information(matrix) - _EDGE_BITS
    outwards = spare[:margin][::-1], spare[len(spare) - margin :]
    left, right = (int(np.cumsum(np.append(0, side)).argmax()) for side in outwards)
    if shape.is_palindrome:  # or the two strands would each have half of a site
        left = right = max(left, right)
    return matrix[margin - left : len(matrix) - margin + right], left


def _padding(matrix: Floats, is_palindrome: bool) -> tuple[int, int]:
    """The positions at either end that read N, if a motif remains without them."""
    letters = consensus(matrix)
    first, last = (len(letters) - len(rest) for rest in (letters.lstrip("N"), letters.rstrip("N")))
    if is_palindrome:
        first = last = min(first, last)
    return (first, last) if len(letters) - first - last >= _FEWEST_LETTERS else (0, 0)


def _fitted_regions(weighing: Weighing, seed: int) -> tuple[Ints, float]:
    """All regions, or of very many a draw of the bound ones; and the share that they stand for."""
    regions = weighing.shortlist.chain.alignments
    if regions.column_count <= FITTED_COLUMNS:
        return np.arange(len(regions)), 1.0
    chances = weighing.shortlist.by_region(weighing.reference_sites).clip(1e-9, 1)
    luck = np.random.default_rng(seed).random(len(regions)) / chances
    drawn = np.argsort(luck)[: max((luck < 1).sum(), 1)]
    fits = np.cumsum(regions.lengths[drawn]) - regions.lengths[drawn] < FITTED_COLUMNS
    return np.sort(drawn[fits]), len(drawn) / len(regions)


def _shortlist(
    fitter: MotifFitter,
    weighing: Weighing,
    regions: Ints,
    width: int,
    left: int,
    is_turned: bool = False,
) -> Shortlist:
    """The likely windows in these regions' reference, with so many positions added on the left."""
    (chain, families, *_), columns = weighing.shortlist, fitter.columns
    chosen = (weighing.reference_sites > _LEAST_POSTERIOR) & np.isin(families.regions, regions)
    homes, is_reverse = families.regions[chosen], families.strands[chosen] == 1
    starts = families.middles[families.firsts[:-1][chosen]] - chain.origins[homes]
    starts -= families.width // 2 + np.where(is_reverse, width - families.width - left, left)
    fits = (starts >= 0) & (starts + width <= chain.alignments.lengths[homes])
    starts += columns.offsets[regions.searchsorted(homes)]
    steps = columns.steps(starts[fits], is_reverse[fits] != is_turned, width)
    return Shortlist(fitter.all_windows(width), np.sort(steps))


def _site_rates(fitter: Fitter, fit: Fit) -> SiteRates:
    """Each is 0 unless the data ask for more."""
    listed, table = fit.weighing.shortlist, fitter.types.table(fit.candidate.shape)

    def best(trials: list[SiteRates]) -> int:
        priors = (SitePriors(listed, fit.candidate.placing, rates) for rates in trials)
        logs = [one.weigh(table).log_ratio for one in priors]
        return int(np.argmax([logs[0] + _RATE_MARGIN, *logs[1:]]))

    further = best([SiteRates(further=rate) for rate in _RATES])
    moved = (
        0 if listed.is_own.all() else best([SiteRates(_RATES[further], rate) for rate in _RATES])
    )
    return SiteRates(*(_RATES[index] if index else 0.0 for index in (further, moved)))

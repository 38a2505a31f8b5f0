"""Starts that no word leads to: the best of many random ones, as the two papers take them."""

from dataclasses import replace

from phylomotif.arrays import Floats
from phylomotif.fitting.motifs import MotifFitter
from phylomotif.fitting.restarts import DEFAULT_WIDTH, best_restart
from phylomotif.fitting.sampling import FITTED_COLUMNS, sample
from phylomotif.likelihood.columns import Columns
from phylomotif.model.parameters import Background
from phylomotif.model.settings import NARROWEST, Settings
from phylomotif.parallel import Progress, Workers
from phylomotif.species_chain.chain import SpeciesChain


def random_start(
    background: Background,
    settings: Settings,
    workers: Workers,
    progress: Progress,
    chain: SpeciesChain,
) -> Floats:
    """A [position, base] matrix, from the windows that no earlier motif has claimed."""
    settings = replace(
        settings, order=0, width=settings.width or (None if settings.restarts else NARROWEST)
    )
    regions, taken = sample(chain.alignments, FITTED_COLUMNS, settings.seed)
    columns = Columns(regions, background, settings.both_strands)
    free = columns.without(~chain.free_columns()[taken])
    has_room = free.fits(settings.width or DEFAULT_WIDTH).any()
    return best_restart(
        MotifFitter(free if has_room else columns), settings, workers, progress
    ).motif.matrix

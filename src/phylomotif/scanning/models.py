"""The model that a scan uses. P-values hold only if its background describes the input."""

from collections.abc import Sequence
from dataclasses import replace

from phylomotif.alignment import Alignments
from phylomotif.fitting.background import fit_background
from phylomotif.fitting.sampling import sample
from phylomotif.likelihood.scoring import background_log_likelihoods
from phylomotif.model.parameters import Model, Motif
from phylomotif.model.settings import Settings
from phylomotif.parallel import Progress, Workers
from phylomotif.scanning.ages import with_fitted_ages

_TESTED_BASES = 400_000  # columns × species
# A fit gains half a nat a parameter by chance, as much again if the saved background was itself
# fitted to a sample, and some more from the sites that the regions hold.
_GAIN_A_PARAMETER = 3.0


def suited(model: Model, regions: Alignments, seed: int) -> Model:
    """The model itself if its background suits the regions, or else with one fitted to them.

    The tree keeps its shape, so the motifs' rates and ages keep their meaning.
    """
    saved = model.background
    regions = regions.arranged(saved.species)
    regions, _ = sample(regions, max(_TESTED_BASES // len(saved.species), 5_000), seed)
    order = None if saved.order == 2 else saved.order  # None is 2 as well, unless regions are few
    settings = Settings(model.name, tree=saved.tree, refit_tree=True, flank_order=order, seed=seed)
    fitted = fit_background(regions, settings, is_near=True)
    new, old = (background_log_likelihoods(one, regions).sum() for one in (fitted, saved))
    parameters = 3 * len(fitted.probabilities) + len(fitted.gammas) + 2 * len(fitted.rates) - 3
    is_better = new - old > _GAIN_A_PARAMETER * parameters
    return replace(model, background=fitted) if is_better else model


def fitted_around(
    motifs: Sequence[Motif],
    regions: Alignments,
    settings: Settings,
    workers: Workers,
    progress: Progress,
) -> Model:
    """The motifs with a background, a tree and site ages that are all fitted to the regions."""
    model = with_fitted_background(motifs, regions, settings)
    return with_fitted_ages(model, regions, workers, progress)


def with_fitted_background(
    motifs: Sequence[Motif], regions: Alignments, settings: Settings
) -> Model:
    background = fit_background(regions, settings)
    adapted = []
    for motif in motifs:
        plain = Motif.from_matrix(motif.probabilities, len(background.age_nodes), motif.name)
        adapted.append(
            replace(plain, rates=motif.rates) if background.has_position_rates else plain
        )
    return Model(settings.model, background, tuple(adapted), settings.both_strands)

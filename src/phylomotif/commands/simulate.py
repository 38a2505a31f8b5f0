"""`simulate`: alignments with known sites."""

import os
from collections.abc import Sequence

from phylomotif.arrays import Floats
from phylomotif.commands.arguments import AnyTree, tree_from
from phylomotif.commands.job import Output, files_of, origin, started
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import Motifs, load_motifs, motif_file
from phylomotif.model.parameters import Model
from phylomotif.results.discovery import Discovery
from phylomotif.simulation import recipe
from phylomotif.storage.simulation_folder import SIMULATION


def simulate(
    *,
    example: bool = False,
    from_model: Discovery | Model | AnyPath | None = None,
    tree: AnyTree | None = None,
    gamma_lengths: bool = False,
    reference: str | None = None,
    leaves: int | None = None,
    gamma: float | None = None,
    motif: Floats | AnyPath | None = None,
    motif_name: str | None = None,
    width: int | None = None,
    order: int | None = None,
    flank_order: int | None = None,
    gc: float | None = None,
    flank_rates: Sequence[float] | None = None,
    site_rate: float | None = None,
    ages: Sequence[float] | None = None,
    site_probability: float | None = None,
    both_strands: bool | None = None,
    kappa: float = 1.0,
    beta: Sequence[float] | None = None,
    missing: float | None = None,
    gains: float | None = None,
    losses: float | None = None,
    moved: float | None = None,
    positives: int | None = None,
    negatives: int | None = None,
    length: int | None = None,
    seed: int = 1,
    output: AnyPath | None = None,
    force: bool = False,
) -> recipe.Simulation:
    """Alignments with known sites. `motif` is a file, or [position, base] probabilities."""
    path = motif if isinstance(motif, str | os.PathLike) else None
    if motif_name is not None and path is None and from_model is None:
        raise PhylomotifError("--motif-name needs a file", "Add --motif or --from-model.")
    files = files_of(tree=tree, motifs=(path, from_model))
    with started(Output(output, force, SIMULATION), files) as job:
        one = _one_motif(motif, motif_name) if isinstance(motif, str | os.PathLike) else motif
        matrix = one.motifs[0].probabilities if isinstance(one, Model) else one
        model = None if from_model is None else _one_motif(from_model, motif_name)
        if not isinstance(model, Model | None):
            assert from_model is not None
            problem = "this is no model.json"
            raise PhylomotifError(problem, "Give it as --motif.", motif_file(from_model))
        asked = recipe.Recipe(
            example=example, from_model=model, tree=tree_from(tree), gamma_lengths=gamma_lengths,
            reference=reference, leaves=leaves, gamma=gamma, motif=matrix, width=width, order=order,
            flank_order=flank_order, gc=gc, flank_rates=flank_rates, site_rate=site_rate, ages=ages,
            site_probability=site_probability, both_strands=both_strands, kappa=kappa, beta=beta,
            missing=missing, gains=gains, losses=losses, moved=moved, positives=positives,
            negatives=negatives, length=length, seed=seed,
        )  # fmt: skip
        simulation = recipe.simulate(asked)
        sources = {"tree": tree, "from_model": origin(from_model), "motif": origin(motif)}
        job.keep(simulation, job.record(**vars(asked) | sources, motif_name=motif_name))
    return simulation


def _one_motif(motifs: Motifs, name: str | None) -> Model | Floats:
    """A model's motifs are ranked, so its first will do. A database's are not."""
    given = load_motifs(motifs, [name] if name else [], option="--motif-name")
    if isinstance(given, Model):
        return given
    if len(given) > 1:
        names = listing(f"{motif.identifier} {motif.name}".strip() for motif in given)
        problem = f"there are {len(given):,} motifs to choose from"
        raise PhylomotifError(problem, f"Give --motif-name one of {names}.", motif_file(motifs))
    return given[0].matrix

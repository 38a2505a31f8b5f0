"""`simulate`: write alignments with known sites."""

from pathlib import Path
from typing import Any

from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.newick import read_tree
from phylomotif.inputs.motifs import load_motifs, motif_file
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model
from phylomotif.simulation.recipe import Recipe, Simulation, simulate
from phylomotif.storage.run_file import record_run, result_folder, write_run
from phylomotif.storage.simulation_folder import SIMULATION_FILES, write_simulation


def simulate_to_folder(
    output: Path,
    *,
    tree: Path | None = None,
    motif: Path | None = None,
    from_model: Path | None = None,
    motif_name: str | None = None,
    force: bool = False,
    command_line: str = "",
    **options: Any,
) -> Simulation:
    """The other options are the fields of `Recipe`."""
    files = {"tree": tree, "motif": motif, "from_model": from_model}
    inputs = [tree, *(motif_file(path) for path in (motif, from_model) if path)]
    if motif_name is not None and not (motif or from_model):
        raise PhylomotifError("--motif-name needs a file", "Add --motif or --from-model.")
    with result_folder(output, "simulate", SIMULATION_FILES, force, inputs) as folder:
        read: dict[str, Any] = {"tree": tree and read_tree(tree)}
        if motif:
            given = _one_motif(motif, motif_name)
            read["motif"] = (
                given.motifs[0].probabilities if isinstance(given, Model) else given.matrix
            )
        if from_model:
            read["from_model"] = _one_motif(from_model, motif_name)
            if not isinstance(read["from_model"], Model):
                raise PhylomotifError("this is no model.json", "Give it as --motif.", from_model)
        simulation = simulate(Recipe(**read, **options))
        write_simulation(folder, simulation)
        asked = {**files, "motif_name": motif_name, **options}
        write_run(folder / "run.json", record_run("simulate", asked, inputs, command_line))
    return simulation


def _one_motif(path: Path, name: str | None) -> Model | KnownMotif:
    """A model's motifs are ranked, so its first will do. A database's are not."""
    given = load_motifs(path, [name] if name else [], option="--motif-name")
    if isinstance(given, Model):
        return given
    if len(given) > 1:
        names = listing(f"{motif.identifier} {motif.name}".strip() for motif in given)
        problem = f"there are {len(given):,} motifs to choose from"
        raise PhylomotifError(problem, f"Give --motif-name one of {names}.", path)
    return given[0]

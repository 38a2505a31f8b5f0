"""Results to and from the files that the commands write."""

from pathlib import Path

from phylomotif.api.results import DiscoveryResult, EvaluationResult
from phylomotif.commands.evaluate import STUDY_FILES
from phylomotif.commands.report import draw_report, saved_run
from phylomotif.commands.saving import DISCOVERY_FILES, save_findings
from phylomotif.errors import PhylomotifError
from phylomotif.formats.hits import WRITERS, format_of
from phylomotif.formats.model_file import write_model
from phylomotif.formats.newick import format_tree
from phylomotif.formats.text import AnyPath, write_text
from phylomotif.model.parameters import Model
from phylomotif.results.hits import Scan
from phylomotif.simulation.recipe import Simulation
from phylomotif.storage.evaluation_folder import read_evaluation, write_evaluation
from phylomotif.storage.findings_folder import read_findings
from phylomotif.storage.output import output_file
from phylomotif.storage.run_file import result_folder, write_run
from phylomotif.storage.simulation_folder import SIMULATION_FILES, write_simulation
from phylomotif.tree import Tree


def save(
    result: DiscoveryResult | EvaluationResult | Simulation | Scan | Model | Tree,
    path: AnyPath,
    *,
    report: bool = True,
    force: bool = False,
) -> None:
    """Write what the command would: a folder or, for a scan, a model or a tree, a file."""
    if isinstance(result, DiscoveryResult):
        inputs = [file.path for file in result.run.inputs]
        with result_folder(path, "discover", DISCOVERY_FILES, force, inputs) as folder:
            save_findings(result, folder, result.run, report)
    elif isinstance(result, EvaluationResult):
        inputs = [file.path for file in result.run.inputs]
        with result_folder(path, "evaluate", STUDY_FILES, force, inputs) as folder:
            write_evaluation(folder, result)
            write_run(folder / "run.json", result.run)
            if report:
                draw_report(folder)
    elif isinstance(result, Simulation):
        with result_folder(path, "simulate", SIMULATION_FILES, force) as folder:
            write_simulation(folder, result)
    elif isinstance(result, Scan):
        with output_file(path, force) as file:
            WRITERS[format_of(file)](file, result.sites)
    elif isinstance(result, Model):
        with output_file(path, force) as file:
            write_model(file, result)
    elif isinstance(result, Tree):
        with output_file(path, force) as file:
            write_text(file, format_tree(result) + "\n")
    else:
        remedy = "Give a result, a model or a tree."
        raise PhylomotifError(f"cannot save a {type(result).__name__}", remedy)


def load(folder: AnyPath) -> DiscoveryResult | EvaluationResult:
    """Read a folder that `discover`, `evaluate` or `save` wrote."""
    path = Path(folder)
    run = saved_run(path)
    if run.command == "discover":
        return DiscoveryResult(**vars(read_findings(path)), run=run)
    return EvaluationResult(**vars(read_evaluation(path)), run=run)

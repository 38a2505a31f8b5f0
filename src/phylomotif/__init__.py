"""Find transcription factor binding motifs in alignments of several species.

The functions are the commands; docs/python.md shows them at work. Each is imported when first
used, so that the command line starts without NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phylomotif.alignment import Alignments as Alignments
    from phylomotif.commands.compare import compare_motifs as compare_motifs
    from phylomotif.commands.compare import compare_species as compare_species
    from phylomotif.commands.discover import discover as discover
    from phylomotif.commands.enrich import enrich as enrich
    from phylomotif.commands.evaluate import evaluate as evaluate
    from phylomotif.commands.export import export as export
    from phylomotif.commands.extract import extract as extract
    from phylomotif.commands.history import history as history
    from phylomotif.commands.report import load as load
    from phylomotif.commands.report import redraw as redraw
    from phylomotif.commands.saving import save as save
    from phylomotif.commands.scan import scan as scan
    from phylomotif.commands.score import score as score
    from phylomotif.commands.simulate import simulate as simulate
    from phylomotif.commands.tree import fit_tree as fit_tree
    from phylomotif.errors import PhylomotifError as PhylomotifError
    from phylomotif.formats.motifs import read_motifs as read_motifs
    from phylomotif.formats.newick import read_tree as read_tree
    from phylomotif.inputs.genomes.names import named_mafs as named_mafs
    from phylomotif.inputs.reading import read_alignments as read_alignments
    from phylomotif.inputs.source import Source as Source
    from phylomotif.model.matrices import KnownMotif as KnownMotif
    from phylomotif.model.parameters import Model as Model
    from phylomotif.model.parameters import Motif as Motif
    from phylomotif.report.drawing import DiscoveryResult as DiscoveryResult
    from phylomotif.results.enrichment import Enrichment as Enrichment
    from phylomotif.results.evaluation import EvaluationResult as EvaluationResult
    from phylomotif.results.history import History as History
    from phylomotif.results.hits import Scan as Scan
    from phylomotif.simulation.recipe import Simulation as Simulation
    from phylomotif.tree import Tree as Tree
else:
    _HOMES = {
        "alignment": "Alignments",
        "commands.compare": "compare_motifs compare_species",
        "commands.discover": "discover",
        "commands.enrich": "enrich",
        "commands.evaluate": "evaluate",
        "commands.export": "export",
        "commands.extract": "extract",
        "commands.history": "history",
        "commands.report": "load redraw",
        "commands.saving": "save",
        "commands.scan": "scan",
        "commands.score": "score",
        "commands.simulate": "simulate",
        "commands.tree": "fit_tree",
        "errors": "PhylomotifError",
        "formats.motifs": "read_motifs",
        "formats.newick": "read_tree",
        "inputs.genomes.names": "named_mafs",
        "inputs.reading": "read_alignments",
        "inputs.source": "Source",
        "model.matrices": "KnownMotif",
        "model.parameters": "Model Motif",
        "report.drawing": "DiscoveryResult",
        "results.enrichment": "Enrichment",
        "results.evaluation": "EvaluationResult",
        "results.history": "History",
        "results.hits": "Scan",
        "simulation.recipe": "Simulation",
        "tree": "Tree",
    }
    __all__ = sorted(" ".join(_HOMES.values()).split())

    def __getattr__(name):
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]

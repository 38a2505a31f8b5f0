"""Find transcription factor binding motifs in alignments of several species.

The functions mirror the commands; docs/python.md shows them at work. Each is imported when first
used, so that the command line starts without NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Alignments", "DiscoveryResult", "EvaluationResult", "KnownMotif", "Model", "Motif",
    "PhylomotifError", "Scan", "Simulation", "Source", "Tree", "discover", "evaluate", "export",
    "fit_tree", "load", "read_alignments", "read_motifs", "read_tree", "save", "scan", "score",
    "simulate",
]  # fmt: skip

if TYPE_CHECKING:
    from phylomotif.alignment import Alignments
    from phylomotif.api.commands import discover, evaluate, fit_tree, scan, score, simulate
    from phylomotif.api.results import DiscoveryResult, EvaluationResult
    from phylomotif.api.storage import load, save
    from phylomotif.commands.export import export
    from phylomotif.errors import PhylomotifError
    from phylomotif.formats.motifs import read_motifs
    from phylomotif.formats.newick import read_tree
    from phylomotif.inputs.reading import read_alignments
    from phylomotif.inputs.source import Source
    from phylomotif.model.matrices import KnownMotif
    from phylomotif.model.parameters import Model, Motif
    from phylomotif.results.hits import Scan
    from phylomotif.simulation.recipe import Simulation
    from phylomotif.tree import Tree
else:
    _HOMES = {
        "alignment": "Alignments",
        "api.commands": "discover evaluate fit_tree scan score simulate",
        "api.results": "DiscoveryResult EvaluationResult",
        "api.storage": "load save",
        "errors": "PhylomotifError",
        "formats.motifs": "read_motifs",
        "formats.newick": "read_tree",
        "results.hits": "Scan",
        "model.matrices": "KnownMotif",
        "model.parameters": "Model Motif",
        "simulation.recipe": "Simulation",
        "tree": "Tree",
        "commands.export": "export",
        "inputs.reading": "read_alignments",
        "inputs.source": "Source",
    }

    def __getattr__(name):
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]

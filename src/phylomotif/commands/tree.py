"""`tree`: fit a tree to alignments."""

from pathlib import Path

from phylomotif.alignment import Alignments
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.fitting.background import fit_tree
from phylomotif.formats.newick import format_tree, read_tree
from phylomotif.formats.text import AnyPath, write_text
from phylomotif.inputs.reading import Input, read_alignments
from phylomotif.inputs.source import Source
from phylomotif.parallel import Progress, no_progress
from phylomotif.storage.output import output_file
from phylomotif.tree import Tree


def read_for_tree(
    source: Input, shape: Tree | None, progress: Progress = no_progress
) -> Alignments:
    known = shape.species if shape else ()
    alignments = read_alignments(source, known_species=known, progress=progress)
    if len(alignments.species) < 2:
        raise PhylomotifError(
            f"a tree needs two species or more, and there is only {alignments.reference}",
            "Give alignments of several species.",
            source.path if isinstance(source, Source) else None,
        )
    return alignments


def tree_to_file(
    source: Source,
    output: AnyPath,
    *,
    topology: Path | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> tuple[Tree, Alignments]:
    """Write the fitted tree as Newick, in substitutions per site."""
    with output_file(output, force, [*source.files, topology]) as staged:
        shape = None if topology is None else read_tree(topology)
        alignments = read_for_tree(source, shape, progress)
        if shape is not None:
            with in_file(topology):
                shape = shape.pruned(alignments.species)
        progress("Fitting the tree", 0, 0)
        tree = fit_tree(alignments, shape)
        write_text(staged, format_tree(tree) + "\n")
    return tree, alignments

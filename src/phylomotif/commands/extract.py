"""`extract`: write the alignments of peaks, and of their controls, as FASTA."""

from contextlib import ExitStack
from pathlib import Path

from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.fasta import write_fasta
from phylomotif.formats.newick import read_tree
from phylomotif.formats.text import AnyPath, create_text
from phylomotif.inputs.reading import Control, Dataset, control_files, read_with_control
from phylomotif.inputs.source import Source
from phylomotif.parallel import Progress, no_progress
from phylomotif.storage.output import output_file


def extract(
    source: Source,
    output: AnyPath,
    *,
    tree: AnyPath | None = None,
    control: Control | None = None,
    control_output: AnyPath | None = None,
    seed: int = 1,
    force: bool = False,
    progress: Progress = no_progress,
) -> Dataset:
    """A `tree` names the species, and must have a leaf for each one that is written."""
    if (control is None) != (control_output is None):
        raise PhylomotifError("--control and --control-output go together", "Give both or neither.")
    if control_output is not None and Path(control_output).resolve() == Path(output).resolve():
        raise PhylomotifError("-o and --control-output are one file", "Name two files.")
    inputs = [*source.files, *control_files(control), tree]
    with ExitStack() as outputs:
        staged = [
            outputs.enter_context(output_file(path, force, inputs))
            for path in (output, control_output)
            if path is not None
        ]
        leaves = None if tree is None else read_tree(tree)
        known = leaves.species if leaves else ()
        dataset = read_with_control(
            source, control, known_species=known, seed=seed, progress=progress
        )
        if leaves:
            with in_file(tree):
                leaves.pruned(dataset.alignments.species)
        for path, alignments in zip(staged, filter(None, dataset), strict=True):
            with create_text(path) as stream:
                write_fasta(alignments, stream)
    return dataset

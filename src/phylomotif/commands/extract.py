"""`extract`: write the alignments of peaks or promoters, and of their controls, as FASTA."""

from pathlib import Path

from phylomotif.commands.arguments import AnyTree, note, tree_file, tree_from
from phylomotif.commands.job import Output, files_of, started
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.fasta import write_fasta
from phylomotif.formats.text import AnyPath, create_text
from phylomotif.inputs.reading import NO_CONTROL, Control, Input
from phylomotif.inputs.summary import summary_lines
from phylomotif.parallel import Progress, no_progress
from phylomotif.storage.output import optional_file


def extract(
    alignments: Input,
    output: AnyPath,
    *,
    tree: AnyTree | None = None,
    control: Control | None = None,
    control_output: AnyPath | None = None,
    seed: int = 1,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write the alignments as FASTA. A `tree` names the species, and must have them all.

    The control follows the regions in the same file, unless it has a `control_output`.
    """
    if isinstance(control, str) and control == NO_CONTROL and control_output is not None:
        raise PhylomotifError("--control none leaves nothing for --control-output", "Give one.")
    if control_output is not None and Path(control_output).resolve() == Path(output).resolve():
        raise PhylomotifError("-o and --control-output are one file", "Name two files.")
    files = files_of(alignments, control=control, tree=tree)
    with (
        started(Output(output, force), files, progress=progress) as job,
        optional_file(control_output, force, files) as staged_control,
    ):
        leaves = tree_from(tree)
        dataset = job.read(alignments, control, tree=leaves, seed=seed, genes=False)
        if control_output is not None and dataset.control is None:
            raise PhylomotifError("the input offers no control", "Give --control.")
        if leaves:
            with in_file(tree_file(tree)):
                leaves.pruned(dataset.alignments.species)
        is_shared = dataset.control is not None and control_output is None
        for path, regions in zip((job.staged, staged_control), dataset, strict=True):
            if path and regions:
                with create_text(path) as stream:
                    write_fasta(regions, stream)
                    if is_shared and dataset.control:
                        write_fasta(dataset.control, stream, is_control=True)
    for title, regions in zip(("Regions", "Control regions"), filter(None, dataset), strict=False):
        note(*summary_lines(regions, title))
    if is_shared:
        note(
            "The control follows the regions in the file, marked set=control. "
            "For another program, add --control none or --control-output."
        )

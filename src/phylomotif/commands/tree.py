"""`tree`: fit a tree to alignments."""

from phylomotif.commands.arguments import AnyTree, note, tree_file, tree_from
from phylomotif.commands.job import Output, files_of, started
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.fitting import background
from phylomotif.formats.newick import write_tree
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.genomes.named_tree import named_tree
from phylomotif.inputs.reading import Input, options_of
from phylomotif.inputs.summary import summary_lines
from phylomotif.parallel import Progress, no_progress
from phylomotif.tree import Tree


def fit_tree(
    alignments: Input,
    *,
    tree: AnyTree | None = None,
    progress: Progress = no_progress,
    output: AnyPath | None = None,
    force: bool = False,
) -> Tree:
    """Branch lengths in substitutions per site, on the shape of `tree` or on an estimated one."""
    with started(Output(output, force), files_of(alignments, tree=tree), progress=progress) as job:
        shape = tree_from(tree) or named_tree(options_of(alignments))
        regions, _ = job.read(alignments, tree=shape, genes=False)
        if len(regions.species) < 2:
            problem = f"a tree needs two species or more, and there is only {regions.reference}"
            remedy = "Give alignments of several species."
            raise PhylomotifError(problem, remedy, options_of(alignments).path)
        progress("Fitting the tree", 0, 0)
        with in_file(tree_file(tree)):
            fitted = background.fit_tree(regions, shape and shape.pruned(regions.species))
        if job.staged:
            write_tree(job.staged, fitted)
    note(*summary_lines(regions))
    return fitted

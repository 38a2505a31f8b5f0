"""One call of a command's function: what it reads, who does the work, and where the result goes.

A keyword means the same in every command, so a job takes the function's arguments as they are.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from phylomotif.alignment import Alignments
from phylomotif.cluster import open_workers
from phylomotif.commands.arguments import tree_file
from phylomotif.formats.newick import format_tree
from phylomotif.inputs.motifs import Motifs, for_model, motif_file
from phylomotif.inputs.nearest import GeneFinder, gene_finder
from phylomotif.inputs.reading import (
    NO_CONTROL,
    Dataset,
    control_files,
    options_of,
    read_with_control,
)
from phylomotif.model.parameters import Model
from phylomotif.parallel import Progress, Workers, no_progress
from phylomotif.report.pages import draw_report
from phylomotif.results.genes import NearestGene
from phylomotif.results.run import Run
from phylomotif.storage.output import files_in, optional_file
from phylomotif.storage.result_folder import PAGE, RECORD, FolderLayout, result_folder
from phylomotif.storage.run_file import record_run, write_run
from phylomotif.tree import Tree

# run.json leaves these out, as no result depends on them. It gives the input by its options.
_RUNNING = ("threads", "scheduler", "progress", "output", "force", "report")
_INPUTS = ("alignments", "datasets")
# These may be data in place of a file's name.
_DATA = ("control", "motif", "motifs", "start", "known", "from_model", "result", "first", "second")


@dataclass
class Job:
    arguments: Mapping[str, Any]
    folder: FolderLayout | None  # None if the output is one file
    files: Sequence[Path]  # that it reads: they get a checksum, and no output may replace one
    staged: Path | None  # where to write; None without an output
    workers: Workers
    progress: Progress
    finder: GeneFinder | None = None  # once the input is read, if it has an annotation

    def read(
        self, tree: Tree | None = None, model: Model | None = None, genes: bool = True
    ) -> Dataset:
        """The input and its control. A tree names the species, and a model the reference too."""
        given, seed = self.arguments["alignments"], self.arguments.get("seed", 1)
        known = tree.species if tree else model.background.species if model else ()
        source, control = for_model(given, model), self.arguments.get("control", NO_CONTROL)
        dataset = read_with_control(
            source, control, known_species=known, seed=seed, progress=self.progress
        )
        self.finder = gene_finder(options_of(given), dataset.alignments.regions) if genes else None
        return dataset

    def region_genes(self, used: Alignments) -> tuple[NearestGene, ...] | None:
        """For the rows of regions.tsv, which end with the regions that were dropped."""
        dropped = [NearestGene()] * len(used.dropped)
        return (*map(self.finder.of_region, used.regions), *dropped) if self.finder else None

    def site_genes(self, sites: Iterable[Any]) -> tuple[NearestGene, ...] | None:
        """For rows of sites.tsv, which end with the site's place in the genome."""
        finder = self.finder
        return tuple(finder.of_place(row[1], *row[-4:-1]) for row in sites) if finder else None

    def record(self, regions: Alignments | None = None, **settled: object) -> Run:
        """The arguments for run.json, and beside or over them what the run has `settled`."""
        assert self.folder is not None
        options = {k: v for k, v in self.arguments.items() if k not in _RUNNING + _INPUTS} | settled
        for name, value in options.items():
            if isinstance(value, Tree):
                options[name] = format_tree(value)
            elif name in _DATA and not isinstance(value, str | int | os.PathLike | None):
                options[name] = "in memory"
        if regions is not None:
            source = options_of(self.arguments["alignments"])
            options = vars(replace(source, reference=regions.reference)) | options
        return record_run(self.folder.command, options, self.files)

    def keep(self, result: object, run: Run) -> None:
        """Fill the folder, if there is one."""
        if self.staged and self.folder:
            self.folder.write(self.staged, result)
            write_run(self.staged / RECORD, run, files_in(self.staged))
            if self.arguments.get("report") and self.folder.read:
                saved = replace(self.folder.read(self.staged), run=run)  # as `redraw` gets it
                draw_report(self.folder.command, saved, self.staged, self.progress)


@contextmanager
def started(
    arguments: Mapping[str, Any], folder: FolderLayout | None = None, *read: Motifs | None
) -> Iterator[Job]:
    """Claim the output and start the workers. `read` are motifs, which may be files to read."""
    given = dict(arguments)
    inputs = [given["alignments"]] if "alignments" in given else given.get("datasets", ())
    others = [tree_file(given.get("tree")), *(motif_file(one) for one in read if one is not None)]
    files = [file for source in inputs for file in options_of(source).files]
    files += [*control_files(given.get("control")), *filter(None, others)]
    output, force, progress = given["output"], given["force"], given.get("progress", no_progress)
    if folder is None or output is None:
        claim = optional_file(output, force, files)
    else:
        page = [PAGE] if given.get("report") and folder.read else []
        claim = result_folder(output, folder.command, [*folder.files, *page], force, files)
    with (
        claim as staged,
        open_workers(given.get("threads"), given.get("scheduler"), progress) as workers,
    ):
        yield Job(given, folder, files, staged, workers, progress)

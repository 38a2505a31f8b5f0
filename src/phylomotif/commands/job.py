"""One call of a command's function: what it reads, who does the work, and where the result goes."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from phylomotif.alignment import Alignments
from phylomotif.cluster import open_workers
from phylomotif.commands.arguments import AnyTree, tree_file
from phylomotif.formats.newick import format_tree
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.conditions import Conditioned, read_conditions
from phylomotif.inputs.motifs import Motifs, for_model, motif_file
from phylomotif.inputs.nearest import GeneFinder, gene_finder
from phylomotif.inputs.reading import (
    NO_CONTROL,
    Control,
    Dataset,
    Input,
    control_files,
    options_of,
    read_datasets,
    read_with_control,
)
from phylomotif.inputs.relatives.account import relative_rows
from phylomotif.model.parameters import Model
from phylomotif.model.settings import Settings
from phylomotif.parallel import Progress, Workers, no_progress
from phylomotif.report.pages import draw_report
from phylomotif.results.genes import NearestGene
from phylomotif.results.left_out import left_out_of
from phylomotif.results.relatives import RelativeRow
from phylomotif.results.run import Run
from phylomotif.storage.output import files_in, optional_file
from phylomotif.storage.result_folder import PAGE, RECORD, FolderLayout, result_folder
from phylomotif.storage.run_file import record_run, write_run
from phylomotif.tree import Tree


class Output(NamedTuple):
    path: AnyPath | None
    force: bool = False
    folder: FolderLayout | None = None  # None if the output is one file
    report: bool = False


@dataclass
class Job:
    output: Output
    files: Sequence[Path]  # that it reads: they get a checksum, and no output may replace one
    staged: Path | None  # where to write; None without an output
    workers: Workers
    progress: Progress
    finder: GeneFinder | None = None  # once the input is read, if it has an annotation
    relatives: tuple[RelativeRow, ...] = ()  # and if it has those

    def read(
        self,
        alignments: Input,
        control: Control | None = NO_CONTROL,
        *,
        tree: Tree | None = None,
        model: Model | None = None,
        seed: int = 1,
        genes: bool = True,
    ) -> Dataset:
        """The input and its control. A tree names the species, and a model the reference too."""
        known = tree.species if tree else model.background.species if model else ()
        source = for_model(alignments, model)
        dataset = read_with_control(
            source, control, known_species=known, seed=seed, progress=self.progress
        )
        if genes:
            self.finder = gene_finder(options_of(alignments), dataset.alignments.regions)
        self.relatives = relative_rows(dataset.alignments)
        return dataset

    def read_conditions(
        self,
        inputs: Mapping[str, Input],
        by: Sequence[str],
        control: Control | None,
        settings: Settings,
    ) -> Conditioned:
        """As `read`, for `--by`."""
        known = settings.tree.species if settings.tree else ()
        read = partial(
            read_datasets, known_species=known, seed=settings.seed, progress=self.progress
        )
        found = read_conditions(inputs, by, control, read)
        self.finder = gene_finder(options_of(next(iter(inputs.values()))), found.rows.regions)
        self.relatives = relative_rows(found.rows)
        return found

    def region_genes(self, used: Alignments) -> tuple[NearestGene, ...] | None:
        """For the rows of regions.tsv, which end with the regions that were dropped."""
        dropped = [NearestGene()] * len(used.dropped)
        return (*map(self.finder.of_region, used.regions), *dropped) if self.finder else None

    def site_genes(self, sites: Iterable[Any]) -> tuple[NearestGene, ...] | None:
        """For rows of sites.tsv, which end with the site's place in the genome."""
        finder = self.finder
        return tuple(finder.of_place(row[1], *row[-4:-1]) for row in sites) if finder else None

    def record(self, **options: object) -> Run:
        """For run.json: every option on which the result depends, and what the run has settled."""
        assert self.output.folder is not None
        plain = {k: format_tree(v) if isinstance(v, Tree) else v for k, v in options.items()}
        run = record_run(self.output.folder.command, plain, self.files)
        return run._replace(relatives=self.relatives)

    def keep(self, result: object, run: Run) -> None:
        """Fill the folder, if there is one."""
        if self.staged and (folder := self.output.folder):
            folder.write(self.staged, result)
            write_run(self.staged / RECORD, run, files_in(self.staged))
            if self.output.report and folder.read:
                saved = replace(folder.read(self.staged), run=run)  # as `redraw` gets it
                draw_report(folder.command, saved, self.staged, self.progress)


@contextmanager
def started(
    output: Output,
    files: Sequence[Path],
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Iterator[Job]:
    """Claim the output and start the workers. `files` are all that the job will read."""
    path, force, folder, report = output
    if folder is None or path is None:
        claim = optional_file(path, force, files)
    else:
        page = [PAGE] if report and folder.read else []
        claim = result_folder(path, folder.command, [*folder.files, *page], force, files)
    with claim as staged, open_workers(threads, scheduler, progress) as workers:
        yield Job(output, files, staged, workers, progress)


def files_of(
    *inputs: Input,
    control: Control | None = None,
    tree: AnyTree | None = None,
    motifs: Iterable[Motifs | None] = (),
) -> list[Path]:
    """The files behind those of these arguments that are not data in memory."""
    files = [file for source in inputs for file in options_of(source).files]
    others = [tree_file(tree), *(motif_file(one) for one in motifs if one is not None)]
    return [*files, *control_files(control), *filter(None, others)]


def input_record(
    alignments: Input, regions: Alignments, control: Alignments | None = None
) -> dict[str, object]:
    """For run.json: the options that chose the input, and what of it was left out."""
    options = vars(replace(options_of(alignments), reference=regions.reference))
    return options | {"left_out": left_out_of(regions, control)}


def origin(given: object) -> object:
    """What run.json says of an argument that may be data in place of a file's name."""
    return given if isinstance(given, str | os.PathLike | None) else "in memory"

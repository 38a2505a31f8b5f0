"""The options that say which alignments to read, shared by every command that reads any."""

import re
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

from phylomotif.cli.options import FILE, FILE_OR_FOLDER, Decorator, choice, list_option, together

if TYPE_CHECKING:
    from phylomotif.inputs.source import Source


_REGION = re.compile(
    r"(?P<chrom>.+):(?P<start>\d[\d,]*)(?:[-–]|\.\.)(?P<end>\d[\d,]*)(?:[:(](?P<strand>[+-])\)?)?"
)


def _renaming(pairs: Sequence[str]) -> dict[str, str]:
    renaming: dict[str, str] = {}
    for pair in pairs:
        old, _, new = (part.strip() for part in pair.partition("="))
        if not old or not new:
            raise click.UsageError(f"--rename {pair} is not of the form OLD=NEW.")
        if renaming.setdefault(old, new) != new:
            raise click.UsageError(f"--rename gives {old} two new names.")
    return renaming


def amount(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        if text.endswith("%"):
            return float(text[:-1]) / 100
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a number nor a percentage.") from None


def _control(context: click.Context, option: click.Parameter, text: str | None) -> object:
    if text is None or text.lower() in ("between", "matched", "none"):
        return text and text.lower()
    return FILE_OR_FOLDER.convert(text, option, context)


def _regions(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> list[str]:
    """As genome browsers show them, with commas or spaces in their numbers."""
    regions = []
    for text in texts:
        if not (parts := _REGION.fullmatch(re.sub(r"\s", "", text))):
            raise click.BadParameter(f"{text!r} is not of the form chr1:1,400-1,650.")
        start, end = (int(parts[name].replace(",", "")) for name in ("start", "end"))
        if not 0 < start <= end:
            raise click.BadParameter(f"{text!r} must start at 1 or later, and end after its start.")
        strand = f":{parts['strand']}" if parts["strand"] else ""
        regions.append(f"{parts['chrom']}:{start}-{end}{strand}")
    return regions


def _list_mafs(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        from phylomotif.inputs.genomes.names import named_mafs, own_table

        for row in named_mafs():
            click.echo(f"{row.name}\t{row.description}\t{row.maf}")
        click.echo(f"Add your own in {own_table()}.", err=True)
        context.exit()


_OPTIONS = together(
    click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=FILE_OR_FOLDER),
    click.option(
        "--peaks", type=FILE, multiple=True,
        help="BED, narrowPeak or another table of intervals, to cut from --genome or --maf.",
    ),
    click.option(
        "--genes", type=FILE, multiple=True,
        help="List or table of genes, whose promoters are cut from --genome or --maf.",
    ),
    click.option(
        "--region", "regions", metavar="CHR:START-END", multiple=True, callback=_regions,
        help="One region in place of --peaks, counting from 1. It may be repeated.",
    ),
    list_option(
        "--gene", "gene_names", item=click.STRING, metavar="NAME",
        help="One gene in place of --genes. It may be repeated.",
    ),
    click.option("--genome", type=FILE, help="The genome of one species: FASTA or 2bit."),
    click.option(
        "--relatives", metavar="PATH", type=FILE_OR_FOLDER, multiple=True,
        help="The genome of a related species, or a folder of them, in which to find the regions' "
        "orthologs. It goes with --genome, and may be repeated.",
    ),
    click.option(
        "--maf", metavar="PATH|URL|NAME", multiple=True,
        help="Genome alignment: MAF or bigMaf files or a folder of them, the address of a bigMaf, "
        "or a name such as hg38.470way.",
    ),
    click.option(
        "--list-mafs", is_flag=True, is_eager=True, expose_value=False, callback=_list_mafs,
        help="List the names that --maf takes, and exit.",
    ),
    click.option(
        "--annotation", type=FILE,
        help="GTF or GFF3. It places --genes, and gives regions and sites their nearest gene.",
    ),
    click.option(
        "--upstream", metavar="N", type=click.IntRange(min=0),
        help="Bases of each promoter before its gene's start.  [default: 500]",
    ),
    click.option(
        "--downstream", metavar="N", type=click.IntRange(min=0),
        help="Bases of each promoter after its gene's start.  [default: 0]",
    ),
    click.option(
        "--stop-at-genes", is_flag=True, default=None,
        help="End each promoter where the next gene lies.",
    ),
    click.option(
        "--gene-column", metavar="COLUMN",
        help="The column of --genes that holds them, by title or number.  "
        "[default: the one whose names the annotation knows]",
    ),
    click.option(
        "--padj", metavar="P", type=float,
        help="Use the genes with an adjusted p-value under P; 1 takes every row.  "
        "[default: 0.05 for a whole table of tests, and otherwise 1]",
    ),
    click.option(
        "--padj-column", metavar="COLUMN",
        help="The column of adjusted p-values, if the table has several tests.",
    ),
    click.option(
        "--direction", type=choice("up", "down"),
        help="Use only the genes whose fold change has this sign.",
    ),
    click.option(
        "--summit-column", metavar="COLUMN|none",
        help="The column of --peaks that holds the summits, by title or number.",
    ),
    click.option(
        "--rank-by", metavar="COLUMN",
        help="The column that --top goes by.  [default: the signal, score or p-value]",
    ),
    click.option(
        "--reference", metavar="NAME",
        help="The species that was assayed.  [default: the first in INPUT; needed with a MAF]",
    ),
    list_option(
        "--species", item=click.STRING, metavar="A,B,...",
        help="Use only these species, and the reference.",
    ),
    list_option(
        "--rename", item=click.STRING, metavar="OLD=NEW,...",
        help="Rename species of the input, for example to match the tree.",
    ),
    click.option(
        "--window", metavar="N", type=click.IntRange(min=0),
        help="Bases to cut around each summit or midpoint; 0 keeps each peak as given.  "
        "[default: 150 around a summit; an interval without one is used whole]",
    ),
    click.option(
        "--top", metavar="N|P%", callback=amount,
        help="Use only the N strongest peaks, or the strongest P percent.",
    ),
    click.option(
        "--best-species", metavar="N", type=click.IntRange(min=1),
        help="Use only the N best-covered species, the reference included.",
    ),
    click.option(
        "--min-coverage", metavar="SHARE", callback=amount,
        help="Drop regions in which less than this share of all species' bases is known.",
    ),
)  # fmt: skip

_PLACES = ("inputs", "peaks", "genes", "genome")

control_option = click.option(
    "--control",
    metavar="FILE|between|matched|none",
    callback=_control,
    help="Control regions: a file or folder of alignments, or other peaks or genes. 'between' "
    "takes stretches between the peaks; 'matched' takes regions like them in GC, repeats and "
    "species coverage.  [default: for --genes, the other genes' promoters; for --peaks, matched "
    "regions, except in evaluate]",
)


by_option = list_option(
    "--by", item=click.STRING, metavar="COLUMN,...|all|file",
    help="Ask which motifs set conditions apart. A column of numbers in --peaks or --genes is one "
    "condition, and one of labels is one for each label. 'all' takes every column of numbers; "
    "'file' sets each of several inputs against the others.",
)  # fmt: skip


def input_options(*, several: bool = False, whole_genome: bool = False) -> Decorator:
    """Add INPUT and the options above to a command, which gets them as one `source`.

    With `several` it gets `sources`, one for each INPUT, --peaks and --genes. Without, several
    files are one input, as in a folder. `whole_genome` allows a genome or a MAF alone.
    """

    def decorate(command: Callable[..., None]) -> Any:
        @wraps(command)
        def with_source(**options: Any) -> Any:
            by_file = options.get("by") == ("file",)
            if by_file:
                _take_globbed(options)
            sources = _take_sources(options, whole_genome, several or by_file)
            if not sources:
                raise click.UsageError("Give INPUT, or --peaks or --genes with --genome or --maf.")
            if several:
                return command(sources=sources, **options)
            if by_file:
                return command(source=sources, **options)
            if len(sources) > 1:
                given = ", ".join(str(s.path or s.regions_file or s.name) for s in sources[:3])
                raise click.UsageError(
                    f"Give one INPUT, --peaks or --genes, not several ({given})."
                )
            return command(source=sources[0], **options)

        return _OPTIONS(with_source)

    return decorate


def _take_globbed(options: dict[str, Any]) -> None:
    """The shell turns `--peaks *.bed` into one option and many arguments."""
    from phylomotif.inputs.source import MAF_SUFFIX

    if kind := next((name for name in ("peaks", "genes") if options.get(name)), None):
        tables = [path for path in options["inputs"] if not MAF_SUFFIX.search(path.name)]
        options[kind] = (*options[kind], *tables)
        options["inputs"] = tuple(path for path in options["inputs"] if path not in tables)


def _take_sources(
    options: dict[str, Any], whole_genome: bool, several: bool
) -> tuple["Source", ...]:
    from phylomotif.inputs.source import GENE_OPTIONS, MAF_SUFFIX, PEAK_OPTIONS, Source
    from phylomotif.model.settings import flag

    def taken(*names: str) -> dict[str, Any]:
        return {name: options.pop(name) for name in names if name in options}

    inputs, peaks, genes, genome = (options.pop(name, None) for name in _PLACES)
    # The shell turns `--maf chr*.maf.gz` into one option and many arguments.
    maf = (*options.pop("maf"), *(path for path in inputs if MAF_SUFFIX.search(path.name)))
    inputs = [path for path in inputs if not MAF_SUFFIX.search(path.name)]
    places, names = options.pop("regions", None), options.pop("gene_names", None)
    if (places or names) and not (maf or genome):
        raise click.UsageError(f"{'--region' if places else '--gene'} needs --genome or --maf.")
    if names and "annotation" not in options:
        raise click.UsageError("--gene needs --annotation, to know where it is.")
    peaks, genes = (*peaks, *filter(None, [places])), (*genes, *filter(None, [names]))
    if relatives := options.pop("relatives"):  # likewise
        relatives, inputs = ((*relatives, *inputs), []) if genome else (relatives, inputs)
    if relatives and not genome:
        raise click.UsageError("--relatives needs the reference's own genome. Add --genome.")
    shared = taken("reference", "species", "top", "best_species", "min_coverage", "annotation")
    shared["rename"] = _renaming(options.pop("rename", ()))
    shared |= taken("rank_by")
    for_peaks, for_genes = taken(*PEAK_OPTIONS), taken(*GENE_OPTIONS)
    if (maf or genome) and not (peaks or genes or whole_genome):
        what = "A MAF" if maf else "A genome"
        problem = f"{what} needs --peaks or --genes, to say which regions to cut."
        raise click.UsageError(f"{problem} --region or --gene names one.")
    has_genes = genes or (options.get("per_gene") and not peaks)
    for own, files, option in ((for_peaks, peaks, "--peaks"), (for_genes, has_genes, "--genes")):
        if own and not files:
            raise click.UsageError(f"{flag(next(iter(own)))} applies only to {option}.")
    together = inputs and not several and not any(path.is_dir() for path in inputs)
    groups = [inputs] if together else [[path] for path in inputs]
    cut = partial(Source, maf=maf, genome=genome, relatives=relatives, **shared)
    return (
        *(Source(first, more_paths=rest, **shared) for first, *rest in groups),
        *(cut(peaks=path, **for_peaks) for path in peaks),
        *(cut(genes=path, **for_genes) for path in genes),
        *([cut(**for_genes)] if (maf or genome) and not (peaks or genes) else []),
    )

"""`phylomotif scan`."""

from typing import Any

import click

import phylomotif as pm
from phylomotif.cli import options as shared
from phylomotif.cli.input_options import input_options
from phylomotif.cli.messages import say

_LISTED_MOTIFS = 10


@shared.subcommand("scan", "Find every site of fitted or database motifs.", shared.TO_FILE)
@click.argument("motifs", type=click.Path())
@input_options(whole_genome=True)
@shared.motif_option
@shared.taxon_option
@click.option(
    "--p-value", metavar="P", type=float,
    help="Report sites up to this p-value.  [default: 1e-4, and a short motif's exact consensus]",
)  # fmt: skip
@click.option("--q-value", metavar="Q", type=float, default=1.0, help="And up to this q-value.")
@click.option(
    "--per-gene", is_flag=True,
    help="One row a gene of --annotation, best first. Without --peaks or --genes, every gene's "
    "promoter is scanned.",
)  # fmt: skip
@click.option(
    "--format", "file_format", type=click.Choice(["tsv", "bed", "fimo"], case_sensitive=False),
    help="fimo has the columns of FIMO's table.  [default: bed for a .bed file, otherwise tsv]",
)  # fmt: skip
@click.option(
    "--refit-flank/--keep-flank", default=None,
    help="Keep only the motifs of a model.json and fit the rest to INPUT, or keep all of it.  "
    "[default: its background is refitted if INPUT differs from it]",
)  # fmt: skip
@shared.background_options
@shared.flank_order_option
@shared.forward_only_option
@shared.running_options
def command(motifs: str, source: "pm.Source", **options: Any) -> None:
    """Find every site of MOTIFS in INPUT, in --peaks, or in a whole --maf.

    MOTIFS is the model.json of `discover`; a MEME, JASPAR, TRANSFAC, MotEvo or HOMER file; or the
    word jaspar, for all of JASPAR CORE. Each site gets a score, a p-value given the species that
    are present, a q-value, and an age: the clade that shares it.
    """
    result = pm.scan(motifs, source, **options)
    if options["per_gene"]:
        say(*_gene_lines(result))
    else:
        say(*_site_lines(result, options.get("p_value"), options["q_value"]))


def _gene_lines(result: "pm.Scan") -> list[str]:
    from phylomotif.errors import listing
    from phylomotif.results.discovery import SIGNIFICANCE_LEVEL

    lines = [f"Genes: {len(result.genes):,} rows."]
    for row in result.motifs[:_LISTED_MOTIFS]:
        sure = [
            g.gene for g in result.genes if g.motif == row.motif and g.q_value <= SIGNIFICANCE_LEVEL
        ]
        label = f"{row.motif} {row.name}".strip()
        lines.append(f"  {label}: {len(sure):,} at q ≤ {SIGNIFICANCE_LEVEL:g}")
        lines[-1] += f": {listing(sure)}" if sure else ""
    return lines


def _site_lines(result: "pm.Scan", p_value: float | None, q_value: float) -> list[str]:
    from phylomotif.results.hits import USUAL_P_VALUE

    total = sum(row.sites for row in result.motifs)
    threshold = f"p ≤ {p_value or USUAL_P_VALUE:g}"
    threshold += "" if p_value else " or with a short motif's exact consensus"
    threshold += f", and q ≤ {q_value:g}" if q_value < 1 else ""
    lines, rows = [f"Sites: {total:,} at {threshold}."], list(result.motifs)
    if len(rows) > _LISTED_MOTIFS:
        rows.sort(key=lambda row: (row.expected - row.sites) / (row.expected + 1) ** 0.5)
        expected = f"About {sum(row.expected for row in rows):,.0f} are expected by chance. "
        lines.append(expected * (q_value == 1) + "The motifs that exceed chance the most:")
    for row in rows[:_LISTED_MOTIFS]:
        chance = f"; {row.expected:,.1f} expected by chance" * (q_value == 1)
        label = f"{row.motif} {row.name}".strip()
        lines.append(f"  {label}: {row.sites:,} in {row.windows:,} windows{chance}")
    if rest := rows[_LISTED_MOTIFS:]:
        lines.append(f"  {len(rest):,} more motifs: {sum(row.sites for row in rest):,}")
    if bare := sum(not row.sites for row in result.motifs):
        lines.append(f"Motifs with no site: {bare:,}.")
    return lines

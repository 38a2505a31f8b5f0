"""The page of `footprint`."""

from collections.abc import Sequence

import numpy as np

from phylomotif.errors import PhylomotifError
from phylomotif.parallel import Progress
from phylomotif.plots.alignments import SiteBlock, alignments_figure
from phylomotif.plots.locus import LOGOS, LocusView, locus_figure
from phylomotif.report.account import account_of
from phylomotif.report.page import Page, Picture
from phylomotif.report.tables import Column, Table, gene_cell, lines, locus, most_rows, within
from phylomotif.results.clades import species_in
from phylomotif.results.footprints import KEPT_REGIONS, Footprint, Footprinting, locus_of

_SHOWN_SPECIES, _SHOWN_BASES, _FLANK = 12, 30, 2


def footprint_report(result: Footprinting, progress: Progress, figures: int) -> Page:
    page, sections, drawn = Page(), list[object](), list(result.rows)[:figures]
    for name in drawn:
        progress("Drawing the report", len(sections), len(drawn))
        region = result.used[name]
        sections.append({
            "region": name,
            "place": locus(region.chrom, region.start, region.end),
            "locus": page.add(name, "locus", locus_figure(view_of(result, name))),
            "bases": _bases(page, result, name),
        })  # fmt: skip
    best = sorted(range(len(result.footprints)), key=lambda index: -result.footprints[index].score)
    cells = (_cells(result, index) for index in best[: most_rows(True, 1)])
    return page.finish(
        "footprint.html",
        result.run,
        result=result,
        species=list(next(iter(result.rows.values()))),
        sections=sections,
        best=[result.footprints[index] for index in best[:3]],
        table=Table.of("footprint", cells, len(best), "footprints.tsv"),
        account=account_of(result.run, result.regions),
        logos=LOGOS,
    )


def view_of(result: Footprinting, which: int | str) -> LocusView:
    name = (region := result.region(which)).region
    if name not in result.rows:
        problem = f"only the {KEPT_REGIONS} regions with the best footprints keep their bases"
        raise PhylomotifError(problem, f"Run footprint on {name} alone to draw it.")
    return LocusView(
        locus_of(region), result.by_region[name], result.matrices, result.conservation(name),
        result.tree, result.rows[name], [gene for gene in result.genes if gene.region == name],
    )  # fmt: skip


def _label(footprint: Footprint) -> str:
    return footprint.name or footprint.motif or "conserved block"


def _bases(page: Page, result: Footprinting, region: str) -> Picture | None:
    """About the best footprints. Of many species, some from the nearest to the farthest."""
    rows, best = result.rows[region], result.by_region[region][:LOGOS]
    if not best:
        return None
    length = len(rows[reference := next(iter(rows))])
    width = min(max(one.end - one.start for one in best) + 2 * _FLANK, _SHOWN_BASES, length)
    starts = [min(max((one.start + one.end - width) // 2, 0), length - width) for one in best]
    texts = {name: [row[at : at + width] for at in starts] for name, row in rows.items()}
    aligned = [n for n in result.tree.nearest(reference) if "".join(texts[n]).strip("-")]
    chosen = np.linspace(0, len(aligned) - 1, min(len(aligned), _SHOWN_SPECIES)).round()
    shown: Sequence[str] = [aligned[int(index)] for index in chosen]
    blocks = [
        SiteBlock(f"{one.rank}  {_label(one)}", [texts[name][index] for name in shown])
        for index, one in enumerate(best)
    ]
    return page.add(region, "bases", alignments_figure(shown, blocks), species=len(shown))


def _cells(result: Footprinting, index: int) -> dict[Column, str]:
    row, species, genes = result.footprints[index], result.tree.species, result.footprint_genes
    holders, unknown = (len(species_in(names, species)) for names in (row.clade, row.unknown))
    shared = f"{holders} of {len(species) - unknown}"
    bases = row.sequence[:_SHOWN_BASES] + "…" * (len(row.sequence) > _SHOWN_BASES)
    place = locus(*row[-4:-1], row.chrom_strand if row.motif else None)
    return {
        Column("Region"): row.region * (len(result.used) > 1),
        Column("Rank", "number"): str(row.rank),
        Column("Motif"): lines(_label(row), row.motif * bool(row.name)),
        Column("Fit nearly as well"): row.alike.replace(",", ", "),
        Column("Bases", "bases"): lines(bases, place or within(row.start, row.end, row.strand)),
        Column("Gene"): gene_cell(genes[index]) if genes else "",
        Column("Score", "number"): f"{row.score:.1f}".replace("-", "−"),
        Column("Conservation", "number"): f"{row.conservation:.2f}",
        Column("Species with it", "number"): shared * bool(holders),
    }

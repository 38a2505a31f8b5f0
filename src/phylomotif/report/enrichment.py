"""The page of `enrich`."""

from phylomotif.arrays import Floats, grouped
from phylomotif.parallel import Progress
from phylomotif.plots import logos
from phylomotif.plots.positions import positions_figure
from phylomotif.report.account import account_of
from phylomotif.report.browser_logos import letters, stacks
from phylomotif.report.holders import Holders
from phylomotif.report.page import Page, Picture
from phylomotif.report.tables import most_rows
from phylomotif.results.enrichment import Enrichment


def enrichment_report(result: Enrichment, progress: Progress, figures: int) -> Page:
    page, holders = Page(), Holders(result)
    significant = [row for row in result.motifs if row.is_significant]
    matrices = {row.motif: m.matrix for row, m in zip(result.motifs, result.matrices, strict=True)}
    drawn: dict[str, dict[str, Picture]] = {}
    for row in result.leaders[:figures]:  # the others of a group would show much the same
        progress("Drawing the report", len(drawn), min(figures, len(result.leaders)))
        drawn[row.motif] = _figures(page, row.motif, matrices[row.motif], holders)
    return page.finish(
        "enrich.html",
        result.run,
        result=result,
        holders=holders,
        used=sum(region.status == "used" for region in result.regions),
        account=account_of(result.run, result.regions),
        labels={row.motif: row.name or row.motif for row in result.motifs},
        groups=grouped((row.group, row) for row in significant),
        drawn=drawn,
        tables={
            row.motif: holders.table(row.motif, most_rows(row.motif in drawn, len(significant)))
            for row in significant
        },
        letters=letters(),
        stacks=list(map(stacks, matrices.values())),
    )


def _figures(page: Page, name: str, matrix: Floats, holders: Holders) -> dict[str, Picture]:
    figures = {"logo": page.add(name, "logo", logos.logo_figure(matrix))}
    if histogram := holders.histogram(name):
        figures["positions"] = page.add(name, "positions", positions_figure(histogram))
    return figures

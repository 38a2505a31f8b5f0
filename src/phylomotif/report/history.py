"""The page of `history`."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress, islice, zip_longest
from operator import attrgetter

from phylomotif.arrays import grouped
from phylomotif.parallel import Progress
from phylomotif.plots import history as plots
from phylomotif.plots.alignments import SiteBlock, alignments_figure
from phylomotif.plots.logos import logo_figure
from phylomotif.plots.trees import MOST_NAMES
from phylomotif.report.account import account_of
from phylomotif.report.history_figures import branches_of, calls_of
from phylomotif.report.page import Page, Picture
from phylomotif.report.tables import Column, Table, gene_cell, locus, most_rows, within
from phylomotif.results.clades import species_in
from phylomotif.results.history import PRESENT, STATES, UNKNOWN, Event, History

_LISTED_MOTIFS, _LISTED_BRANCHES, _EVENTS_OF_A_KIND = 100, 15, 3
_ROWS_A_SIDE = 4  # species below an event's branch, and twice as many at most in all


def history_report(history: History, progress: Progress, figures: int) -> Page:
    page, sections = Page(), list[object]()
    rows = sorted(history.motifs, key=lambda row: -row.gains - row.losses)
    rows = rows[: max(_LISTED_MOTIFS, figures)]
    matrices = {motif.name: motif.matrix for motif in history.model.motifs}
    sites = grouped((site.motif, index) for index, site in enumerate(history.sites))
    events = grouped((event.site - 1, event) for event in history.events)
    for row in rows:
        progress("Drawing the report", len(sections), len(rows))
        name, is_drawn = row.motif, len(sections) < figures
        branches, in_excess = branches_of(history, name)
        notable = compress(branches, in_excess[0] | in_excess[1])
        section = {
            "row": row,
            "logo": page.add(name, "logo", logo_figure(matrices[name])),
            "busiest": [branches[node] for node in plots.busiest(branches)],
            "excesses": sorted(notable, key=attrgetter("p_value")),
            "table": _table(history, sites.get(name, []), events, most_rows(is_drawn, len(rows))),
            "figures": _figures(page, history, name) if is_drawn and row.sites else {},
        }
        sections.append(section)
    return page.finish(
        "history.html",
        history.run,
        history=history,
        species=history.model.background.species,
        sections=sections,
        figures=figures,
        account=account_of(history.run),
        most={
            "names": MOST_NAMES,
            "labelled": plots.MOST_LABELLED,
            "sites": plots.MOST_SITES,
            "branches": _LISTED_BRANCHES,
        },
        named=partial(_named, history),
        species_in=species_in,
    )


def _named(history: History, clade: str) -> str:
    """A clade is listed in the tree's order, so its two ends tell it from those within it."""
    first, *others = species_in(clade, history.model.background.species)
    size = f" ({len(others) + 1} species)" * (len(others) > 1)
    return f"the ancestor of {first} and {others[-1]}{size}" if others else first


def _figures(page: Page, history: History, motif: str) -> dict[str, object]:
    tree, species = history.model.background.topology, history.model.background.species
    on_tree = plots.branches_figure(tree, species[0], *branches_of(history, motif))
    presence = plots.presence_figure(tree, species, calls_of(history, motif))
    return {
        "branches": page.add(motif, "branches", on_tree),
        "presence": page.add(motif, "presence", presence),
        "events": list(_clearest_events(page, history, motif)),
    }


def _table(
    history: History, sites: Sequence[int], events: dict[int, list[Event]], most: int
) -> Table:
    """Those with the surest events first."""

    def sureness(index: int) -> tuple[float, float]:
        surest = max((event.probability for event in events.get(index, ())), default=0)
        return surest, history.sites[index].probability

    def cells(index: int) -> dict[Column, str]:
        site, states = history.sites[index], history.calls.states[index]
        story = [f"{e.event} in {_named(history, e.clade)}" for e in events.get(index, ())]
        genes = history.site_genes
        return {
            Column("Region"): site.region,
            Column("Gene"): gene_cell(genes[index]) if genes else "",
            Column("Site"): locus(site.chrom, site.chrom_start, site.chrom_end, site.chrom_strand)
            or within(site.start, site.end, site.strand),
            Column("Species with it", "number"): (
                f"{(states == PRESENT).sum()} of {(states != UNKNOWN).sum()}"
            ),
            Column("Events"): "; ".join(story[:3] + [f"{len(story)} in all"] * (len(story) > 3)),
        }

    shown = sorted(sites, key=sureness, reverse=True)[:most]
    return Table.of("site", map(cells, shown), len(sites), "sites.tsv")


def _clearest_events(page: Page, history: History, motif: str) -> Iterator[tuple[Event, Picture]]:
    by_kind = grouped((event.event, event) for event in history.events if event.motif == motif)
    losses, gains = (by_kind.get(kind, [])[:_EVENTS_OF_A_KIND] for kind in ("loss", "gain"))
    for number, event in enumerate(losses + gains, 1):
        yield event, page.add(motif, f"event-{number}", alignments_figure(*_bases(history, event)))


def _bases(history: History, event: Event) -> tuple[list[str], list[SiteBlock]]:
    """Some species on each side of the branch, the nearest first. Holders are on top."""
    background = history.model.background
    tree, below = background.topology, species_in(event.clade, background.species)
    states, _, sequences = (
        dict(zip(background.species, part[event.site - 1].tolist(), strict=True))
        for part in history.calls
    )
    known = [name for name in tree.nearest(below[0]) if states[name] != UNKNOWN]
    inside, outside = [n for n in known if n in below], [n for n in known if n not in below]
    in_turn = (name for pair in zip_longest(inside, outside) for name in pair if name is not None)
    shown = sorted(islice(in_turn, 2 * _ROWS_A_SIDE), key=lambda n: (states[n], known.index(n)))
    notes = [STATES[states[name]] for name in shown]
    return shown, [SiteBlock("", [sequences[name].decode() for name in shown], notes)]

"""The page of `history`."""

from collections.abc import Iterator
from itertools import compress, islice, zip_longest

import numpy as np

from phylomotif.arrays import grouped
from phylomotif.errors import listing
from phylomotif.parallel import Progress
from phylomotif.plots.alignments import SiteBlock, alignments_figure
from phylomotif.plots.history import MOST_NAMES, MOST_SITES, branches_figure, presence_figure
from phylomotif.plots.logos import logo_figure
from phylomotif.report.page import Page, Picture
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL
from phylomotif.results.history import STATES, UNKNOWN, Calls, Event, History, Turnover

_DRAWN_MOTIFS, _LISTED_BRANCHES, _EVENTS_OF_A_KIND = 10, 15, 3
_ROWS_A_SIDE = 4  # species below an event's branch, and twice as many at most in all


def history_report(history: History, progress: Progress) -> Page:
    page, sections = Page(), list[object]()
    rows = sorted(history.motifs, key=lambda row: -row.gains - row.losses)
    for row in rows[:_DRAWN_MOTIFS]:
        progress("Drawing the report", len(sections), min(len(rows), _DRAWN_MOTIFS))
        sections.append(_section(page, history, row))
    return page.finish(
        "history.html",
        history.run,
        history=history,
        species=history.model.background.species,
        rows=rows,
        sections=sections,
        most={"names": MOST_NAMES, "sites": MOST_SITES, "branches": _LISTED_BRANCHES},
        named=lambda clade: listing(clade.split(","), 4),
    )


def _section(page: Page, history: History, row: Turnover) -> dict[str, object]:
    background, name = history.model.background, row.motif
    motif = next(one for one in history.model.motifs if one.name == name)
    section = {"row": row, "logo": page.add(name, "logo", logo_figure(motif.matrix))}
    if not row.sites:
        return section | dict.fromkeys(("excesses", "branches", "presence", "events"))
    tree, species = background.topology, background.species
    branches = [branch for branch in history.branches if branch.motif == name]
    tails = np.array([(branch.gain_p_value, branch.loss_p_value) for branch in branches]).T
    is_notable = np.array([branch.adjusted_p_value < SIGNIFICANCE_LEVEL for branch in branches])
    in_excess = is_notable & (tails <= np.maximum(tails.min(axis=0), 0.025 / len(branches)))
    on_tree = branches_figure(tree, species[0], branches, in_excess)
    own = np.array([site.motif == name for site in history.sites])
    calls = Calls._make(part[own] for part in history.calls)
    return section | {
        "excesses": sorted(compress(branches, is_notable), key=lambda branch: branch.p_value),
        "branches": page.add(name, "branches", on_tree),
        "presence": page.add(name, "presence", presence_figure(tree, species, calls)),
        "events": list(_clearest_events(page, history, name)),
    }


def _clearest_events(page: Page, history: History, motif: str) -> Iterator[tuple[Event, Picture]]:
    by_kind = grouped((event.event, event) for event in history.events if event.motif == motif)
    losses, gains = (by_kind.get(kind, [])[:_EVENTS_OF_A_KIND] for kind in ("loss", "gain"))
    for number, event in enumerate(losses + gains, 1):
        yield event, page.add(motif, f"event-{number}", alignments_figure(*_bases(history, event)))


def _bases(history: History, event: Event) -> tuple[list[str], list[SiteBlock]]:
    """Some species on each side of the branch, the nearest first. Holders are on top."""
    background = history.model.background
    tree, below = background.topology, event.clade.split(",")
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

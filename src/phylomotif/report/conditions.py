"""The page of `--by`: a heat map of motifs by conditions, and each condition's genes or peaks."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist

from phylomotif.arrays import Floats, grouped
from phylomotif.parallel import Progress
from phylomotif.report.account import account_of
from phylomotif.report.browser_logos import letters, stacks
from phylomotif.report.page import Page
from phylomotif.report.tables import Column, Table, gene_cell, lines, locus, most_rows
from phylomotif.results.conditions import (
    LISTED_MOTIFS,
    ByCondition,
    ConditionMotif,
    ConditionRegion,
)
from phylomotif.results.genes import NearestGene

_USUAL_ROWS = 40  # of the heat map; it has more if every condition's best motif needs them
_FEW_CONDITIONS = 10  # whose tables are long


def conditions_report(result: ByCondition, progress: Progress, figures: int) -> Page:
    return Page().finish(
        "by_condition.html",
        result.run,
        by=ConditionView(result),
        account=account_of(result.run, result.regions),
    )


class ConditionView:
    def __init__(self, result: ByCondition, labels: Mapping[str, str] | None = None) -> None:
        self._result, options = result, result.run.options
        self.leaders, self.summary = result.leaders, result.summary
        self.noun = "gene" if options.get("genes") else "peak" if options.get("peaks") else "region"
        self.used = sum(region.status == "used" for region in result.regions)
        self.letters, self.listed = letters(), LISTED_MOTIFS
        self.tested = len(result.matrices)
        self.shared = list(dict.fromkeys(row.condition for row in result.shared))
        self.own = [row.condition for row in result.summary if row.condition not in self.shared]
        self._rows = {row[:2]: row for row in (*result.conditions, *result.shared)}
        self.labels = labels or {row.motif: row.name or row.motif for row in self._rows.values()}
        self._regions = grouped((row.condition, row) for row in result.condition_regions)
        self._significant = grouped(
            ((row.condition, row.group, row.effect > 0), row)
            for row in self._rows.values()
            if row.is_significant
        )

    def kin(self, leader: ConditionMotif) -> list[str]:
        """The other motifs of its group that do the same in its condition."""
        rows = self._significant[leader.condition, leader.group, leader.effect > 0][1:]
        return list(dict.fromkeys(self.labels[row.motif] for row in rows))

    def heat_map(self) -> dict[str, object] | None:
        """What the browser draws. Alike rows stand together, as do conditions that have a motif."""
        if not (motifs := self._mapped()):
            return None
        strengths = np.array([[_strength(self._rows[c, m]) for c in self.own] for m in motifs])
        motifs = [motifs[at] for at in _clustered(strengths)]
        own = (self.own[at] for at in _clustered(strengths.T))
        names = [*sorted(own, key=lambda name: not self.leaders[name]), *self.shared]
        numbers = {row.condition: number for number, row in enumerate(self.summary, 1)}
        return {
            "conditions": [(name, numbers[name]) for name in names],
            "own": len(self.own),
            "motifs": [(self.labels[motif], motif) for motif in motifs],
            "cells": [[_cell(self._rows[name, motif]) for name in names] for motif in motifs],
        }

    def logos(self) -> dict[str, object]:
        named = {row.motif for rows in self.leaders.values() for row in rows}
        shown = (one for one in self._result.matrices if one.identifier in named)
        return {one.identifier: stacks(one.matrix) for one in shown}

    def table(self, condition: str) -> Table:
        rows = self._regions.get(condition, [])
        most = most_rows(len(self._regions) <= _FEW_CONDITIONS, len(self.summary))
        shown = rows[:most]
        if len(rows) > most and rows[0].value is not None:
            shown = rows[: most // 2] + rows[-most // 2 :]
        return Table.of(self.noun, map(self._cells, shown), len(rows), "condition_regions.tsv")

    def _mapped(self) -> list[str]:
        """Every condition's best, then their second best, and so on. One stands for its group."""
        chosen: dict[str, list[str]] = {}
        motifs: list[str] = []
        for rank, rows in enumerate(zip_longest(*self.leaders.values())):
            for row in sorted(filter(None, rows), key=lambda row: -row.evidence):
                alike = self._significant[row.condition, row.group, row.effect > 0]
                if not {one.motif for one in alike}.intersection(chosen.get(row.group, ())):
                    if rank and len(motifs) >= _USUAL_ROWS:
                        return motifs
                    chosen.setdefault(row.group, []).append(row.motif)
                    motifs.append(row.motif)
        return motifs

    def _cells(self, row: ConditionRegion) -> dict[Column, str]:
        region, genes = self._result.regions[row.region_number - 1], self._result.region_genes
        gene = genes[row.region_number - 1] if genes else NearestGene()
        place = locus(region.chrom, region.start, region.end)
        held = (self.labels.get(motif, motif) for motif in row.motifs.split("; "))
        value = "" if row.value is None else f"{row.value:.3g}".replace("-", "−")
        is_gene = self.noun == "gene"
        return {
            Column(self.noun.capitalize()): lines(row.region, place),
            Column("Symbol" if is_gene else "Nearest gene"): (
                gene.gene or "" if is_gene else gene_cell(gene)
            ),
            Column("Value", "number"): value,
            Column("Has a site of"): ", ".join(held),
        }


def _strength(row: ConditionMotif) -> float:
    """About a z-score."""
    return float(np.sign(row.effect) * np.sqrt(2 * row.evidence))


def _cell(row: ConditionMotif) -> tuple[float, float, float]:
    return round(_strength(row), 1), round(row.effect, 2), float(f"{row.q_value:.2g}")


def _clustered(rows: Floats) -> Sequence[int]:
    """The order of the leaves, in a tree of the rows' directions."""
    if len(rows) < 3:
        return range(len(rows))
    directions = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    order: list[int] = leaves_list(
        linkage(pdist(directions), "average", optimal_ordering=True)
    ).tolist()
    return order

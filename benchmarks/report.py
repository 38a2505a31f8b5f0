"""`report` on the first 3 motifs of a result of `discover`, and on its motifs repeated to 100."""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import measure

import phylomotif as pm


def with_motifs(result: pm.DiscoveryResult, count: int) -> pm.DiscoveryResult:
    """Its motifs in turn under new names, each with all its rows."""
    motifs = islice(cycle(result.model.motifs), count)
    copies = {f"motif{number}": motif for number, motif in enumerate(motifs, 1)}

    def copied(table: str, *beside: str) -> dict[str, tuple[object, ...]]:
        rows = getattr(result, table)
        chosen = [
            (name, index)
            for name, motif in copies.items()
            for index, row in enumerate(rows)
            if row.motif == motif.name
        ]
        others = {field: getattr(result, field) for field in beside if getattr(result, field)}
        return {table: tuple(rows[index]._replace(motif=name) for name, index in chosen)} | {
            field: tuple(column[index] for _, index in chosen) for field, column in others.items()
        }

    tables = copied("sites", "placements", "site_genes") | copied("matches", "matched")
    tables |= copied("motifs") | copied("aligned_sites") | copied("region_motifs")
    sites = Counter(site.region for site in tables["sites"])
    regions = tuple(row._replace(sites=sites.pop(row.region, 0)) for row in result.regions)
    model = replace(result.model, motifs=tuple(replace(m, name=n) for n, m in copies.items()))
    return replace(result, model=model, regions=regions, spacing=(), **tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    result = pm.load(parser.parse_args().result)
    print(f"{'motifs':>8}{'sites':>10}{'CPU, s':>8}{'page, MB':>10}")
    for count in (3, 100):
        with TemporaryDirectory() as name:
            pm.save(chosen := with_motifs(result, count), name, report=False)
            seconds = measure("-m", "phylomotif", "report", name).cpu_seconds
            megabytes = Path(name, "report.html").stat().st_size / 1e6
            print(f"{count:>8}{len(chosen.sites):>10,}{seconds:>8.1f}{megabytes:>10.1f}")


if __name__ == "__main__":
    main()

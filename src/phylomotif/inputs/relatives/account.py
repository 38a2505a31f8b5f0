"""How many regions each relative gave, and how alike it is."""

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING, encode
from phylomotif.errors import listing
from phylomotif.results.relatives import TOO_FAR, TOO_NEAR, RelativeRow

_ADVICE = {
    TOO_NEAR: "Too near to help much, as they share nearly every base",
    TOO_FAR: "Too far to help much, as little of them can be aligned",
}


def relative_rows(alignments: Alignments) -> tuple[RelativeRow, ...]:
    """None unless the input had relatives. One that gave nothing has its row too."""
    rows = []
    for name, loci in alignments.ortholog_loci.items():
        placed = sum(region.locus in loci for region in alignments.regions)
        if name in alignments.species:
            ours, theirs = encode(alignments.letters[[0, alignments.species.index(name)]])
            is_pair = (ours != MISSING) & (theirs != MISSING)
            pairs, same = np.count_nonzero(is_pair), np.count_nonzero(is_pair & (ours == theirs))
            aligned = int(pairs) / max(int(np.count_nonzero(ours != MISSING)), 1)
            identity = float(same / pairs) if pairs else None
            rows.append(RelativeRow(name, placed, len(alignments), aligned, identity))
        elif not placed:
            rows.append(RelativeRow(name, 0, len(alignments), 0.0, None))
    return tuple(rows)


def relative_lines(alignments: Alignments) -> list[str]:
    rows = relative_rows(alignments)
    lines = ["Orthologs found in the relatives:"] * bool(rows)
    for row in rows:
        line = f"  {row.species}: {row.regions:,} of {row.all_regions:,} regions"
        if row.identity is not None:
            line += f"; {row.aligned:.0%} of bases aligned, and {row.identity:.0%} of those alike"
        lines.append(line)
    for verdict, advice in _ADVICE.items():
        if names := [row.species for row in rows if row.verdict == verdict]:
            lines.append(f"  {advice}: {listing(names, 30)}.")
    return lines

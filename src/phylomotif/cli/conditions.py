"""The closing message of `--by`."""

import phylomotif as pm

_LISTED_CONDITIONS, _LISTED_MOTIFS = 30, 3


def condition_lines(result: "pm.ByCondition") -> list[str]:
    shared = dict.fromkeys(row.condition for row in result.shared)
    own = [name for name in result.leaders if name not in shared]
    found = [name for name in own if result.leaders[name]]
    lines = [f"Conditions that a motif sets apart: {len(found):,} of {len(own):,}."]
    for name in (*found[:_LISTED_CONDITIONS], *shared):
        motifs = (
            f"{row.name or row.motif} {row.effect:+.2f} (q = {row.q_value:.2g})"
            for row in result.leaders[name][:_LISTED_MOTIFS]
        )
        lines.append(f"  {name}: {', '.join(motifs) or 'no motif'}")
    return lines

"""How often `history` is right, on simulated, planted and real data, and what it costs."""

import gzip
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from processes import measure, run_parts

import phylomotif as pm
from phylomotif.alphabet import COMPLEMENT_LETTERS, GAP, decode, encode


def known(data, name, file="core-vertebrates"):
    return next(m for m in pm.read_motifs(data / f"jaspar/{file}.jaspar") if m.name == name)


def spread_tree(data, species):
    tree = pm.read_tree(data / "trees/447-mammalian-2022v1.nh")
    chosen = np.linspace(0, len(tree.species) - 1, species).astype(int)
    return tree.pruned(tree.species[index] for index in chosen)


def simulation(motif, tree, regions, length, seed, losses=0.4, **options):
    """Half the sites are as old as the root, and the others arose on a branch."""
    return pm.simulate(
        motif=motif.smoothed(), tree=tree, gains=0.5, losses=losses, both_strands=True,
        positives=regions, negatives=0, length=length, seed=seed, **options,
    )  # fmt: skip


def events_by_site(result):
    events = defaultdict(set)
    for event in result.events:
        events[event.region, event.start].add((event.event, event.clade))
    return events


def parsimony(tree, holders):
    """The fewest events, by Sankoff's rule. A tie goes to a site at the root, and to no change."""
    costs = []
    for name, children in zip(tree.names, tree.children, strict=True):
        own = np.array([0, 0] if children else [np.inf, 0] if name in holders else [0, np.inf])
        costs.append(own + sum(np.minimum(costs[c], costs[c][::-1] + 1) for c in children))
    states, events = {len(tree) - 1: int(costs[-1][1] <= costs[-1][0])}, set()
    for node in reversed(range(len(tree) - 1)):
        above = states[tree.parents[node]]
        states[node] = 1 - above if costs[node][1 - above] + 1 < costs[node][above] else above
        if states[node] != above:
            events.add(("loss" if above else "gain", ",".join(tree.clades[node])))
    return events


def simulated(data):
    """Calls about the planted places, against the truth and against parsimony."""
    mammals = pm.read_tree(data / "ctcf/tree.nh")
    trees = {"7 mammals": mammals, "30 mammals": spread_tree(data, 30)}
    print("True states, events at 0.85-0.95 | true events, F1: history, parsimony at its best cut")
    pooled = defaultdict(list)
    for seed, name in enumerate(("CTCF", "GATA1", "SRF", "MAX", "RELA", "REST")):
        for title, tree in trees.items():
            motif = known(data, name)
            truth = simulation(motif, tree, 800, 60, seed, site_rate=0.5, kappa=3)
            result = pm.history(motif, truth.positives, tree=tree, threads=1)
            true_events, holders = {}, {}
            for site in truth.sites:
                place, lost = (site.region, site.start), [*filter(None, site.lost.split(";"))]
                holders[place] = set(site.clade.split(",")) - set(",".join(lost).split(","))
                true_events[place] = {("loss", clade) for clade in lost}
                if site.clade != ",".join(tree.species):
                    true_events[place].add(("gain", site.clade))
            calls = {"states": [], "events": []}
            for row in result.presence:
                if (row.region, row.start) in holders and 0.85 <= row.probability <= 0.95:
                    holds = row.species in holders[row.region, row.start]
                    calls["states"].append(holds == (row.state == "present"))
            for row in result.events:
                if (row.region, row.start) in holders and 0.85 <= row.probability <= 0.95:
                    calls["events"].append(row[4:6] in true_events[row.region, row.start])

            species, scores = np.array(truth.positives.species), _scores(motif, truth)
            ours = _accuracy(events_by_site(result), true_events)
            rivals = (
                {place: parsimony(tree, set(species[own > cut])) for place, own in scores.items()}
                for cut in (0, 2, 4, 6)
            )
            rival = max((_accuracy(found, true_events) for found in rivals), key=lambda a: a[1])
            shares = [f"{np.mean(v or [np.nan]):.2f} of {len(v):4}" for v in calls.values()]
            print(f"{name:6}{title:11}", *shares, "|", *(f"{x:.3f}" for x in (*ours, *rival)))
            for key, values in {**calls, "history": [ours], "parsimony": [rival]}.items():
                pooled[key] += values
    print("all:", *(f"{key} {np.mean(values, axis=0).round(3)}" for key, values in pooled.items()))


def _accuracy(found, true_events):
    """The share of the called events that is true, and F1, which also counts those missed."""
    right = sum(len(found[place] & true) for place, true in true_events.items())
    called = sum(len(found[place]) for place in true_events)
    return right / called, 2 * right / (called + sum(map(len, true_events.values())))


def _scores(motif, truth):
    weights, scores = np.log(4 * motif.smoothed()), {}
    for offset, site in zip(truth.positives.offsets, truth.sites, strict=False):
        codes = encode(truth.positives.letters[:, offset + site.start : offset + site.end])
        codes = 3 - codes[:, ::-1] if site.strand == "-" else codes
        scores[site.region, site.start] = weights[np.arange(len(weights)), codes].sum(axis=1)
    return scores


def planted(data):
    """A clear site is written over real columns, where all species of a region are aligned."""
    tree = pm.read_tree(data / "ctcf/tree.nh")
    real = pm.read_alignments(data / "ctcf/ctcf.aln")
    for seed, name in enumerate(("CTCF", "SRF", "HNF4A", "GATA1")):
        motif, random = known(data, name), np.random.default_rng(seed)
        matrix, letters, cases = motif.smoothed(), real.letters.copy(), []
        width, weights = len(matrix), np.log(4 * matrix)
        for index, region in enumerate(real.regions):
            block = letters[:, real.offsets[index] : real.offsets[index + 1]]
            rows = np.flatnonzero((block != GAP).any(axis=1))
            names = [real.species[row] for row in rows]
            is_clean = (block[rows] != GAP).all(axis=0)
            inserted = real.insertions.places[real.insertions.regions == index]
            is_clean[inserted[inserted < len(is_clean)]] = False
            starts = np.flatnonzero(np.convolve(is_clean, np.ones(width), "valid") == width)
            if len(rows) < 5 or not len(starts) or np.ptp(starts) < 4 * width:
                continue
            start = random.choice(starts)
            other = starts[np.abs(starts - start).argmax()]
            word = matrix.argmax(axis=1)
            for _ in range(100):  # a site from the motif's better part
                drawn = np.array([random.choice(4, p=row) for row in matrix])
                if weights[np.arange(width), drawn].sum() > (matrix * weights).sum() + 1:
                    word = drawn
                    break
            broken, ruined = word.copy(), np.argsort(weights.min(axis=1))[:4]
            broken[ruined] = weights.argmin(axis=1)[ruined]
            word, broken = decode(word), decode(broken)
            if random.random() < 0.5:
                word, broken = COMPLEMENT_LETTERS[word[::-1]], COMPLEMENT_LETTERS[broken[::-1]]
            kind = ("kept", "lost", "gained", "moved", "unaligned")[len(cases) % 5]
            # On a branch from the root, no method could tell a loss from a gain on the other side.
            seen = tree.pruned(names)
            inner = [n for n in range(len(seen) - 1) if seen.parents[n] != len(seen) - 1]
            one = random.choice([seen.names[n] for n in inner if seen.names[n] not in ("", "hg18")])
            clades = [seen.clades[n] for n in inner if seen.children[n]]
            holders = clades[random.integers(len(clades))] if kind == "gained" else names
            states = dict.fromkeys(real.species, "unknown") | dict.fromkeys(names, "absent")
            for holder in holders:
                block[real.species.index(holder), start : start + width] = word
                states[holder] = "present"
            row, events = real.species.index(one), {("gain", frozenset(holders))}
            events = events if kind == "gained" else set()
            if kind in ("lost", "moved"):
                block[row, start : start + width] = broken
                states[one], events = "absent", {("loss", frozenset([one]))}
            if kind == "moved":
                block[row, other : other + width], states[one] = word, "moved"
            if kind == "unaligned":
                block[row, start : start + width], states[one] = GAP, "unknown"
            cases.append((kind, (region.name, start), states, events))

        result = pm.history(motif, replace(real, letters=letters), tree=tree, threads=1)
        found, events = defaultdict(dict), events_by_site(result)
        for row in result.presence:
            found[row.region, row.start][row.species] = row.state
        right, total = Counter(), Counter()
        for kind, place, states, true_events in cases:
            # The regions have sites of their own, so a site that is absent may count as moved.
            ours = {
                n: "absent" if (s, states[n]) == ("moved", "absent") else s
                for n, s in found[place].items()
            }
            aligned = {n for n, s in states.items() if s != "unknown"}
            told = {(e, frozenset(clade.split(",")) & aligned) for e, clade in events[place]}
            right[kind] += ours == states and told == true_events
            total[kind] += 1
        parts = ", ".join(f"{kind} {right[kind]}/{total[kind]}" for kind in total)
        print(f"{name}: {right.total() / total.total():.1%} wholly right ({parts})")


def _displaced(row, start, width, shift, way, random):
    """One species' row with its site moved by so many columns, as a faulty alignment has it."""
    low, high = min(start, start + shift), max(start, start + shift) + width
    if way == "row":
        row[:] = np.roll(row, shift)
    elif way == "stretch":
        row[low:high] = np.roll(row[low:high], shift)
    else:  # the site alone, between flanks that stay aligned
        site = row[start : start + width].copy()
        row[start : start + width] = random.permutation(row)[:width]
        row[start + shift : start + shift + width] = site


def shifted(data):
    """A tenth of the sites are shifted by 10 to 50 columns in one species; others truly moved."""
    mammals = pm.read_tree(data / "ctcf/tree.nh")
    trees = {"7 mammals": mammals, "30 mammals": spread_tree(data, 30)}
    ways, pooled = ("row", "stretch", "site"), Counter()
    print("Events at 0.9 or more; their rise if a row, a stretch or the site is shifted; moves")
    for seed, name in enumerate(("CTCF", "GATA1", "SRF", "HNF4A")):
        for title, tree in trees.items():
            motif, random = known(data, name), np.random.default_rng(seed)
            truth = simulation(motif, tree, 500, 150, seed, site_rate=0.5, kappa=3, moved=0.3)
            regions, width = truth.positives, len(motif.matrix)
            result = pm.history(motif, regions, tree=tree, threads=1)
            counts = Counter(sure=sum(event.probability >= 0.9 for event in result.events))
            for way in ways:
                letters = regions.letters.copy()
                for index in range(0, len(regions), 10):
                    site, span = truth.sites[index], slice(*regions.offsets[index : index + 2])
                    lost = site.lost.replace(";", ",").split(",")
                    holders = [name for name in site.clade.split(",") if name not in lost]
                    shifts = np.r_[-50:-9, 10:51]
                    shifts = shifts[(shifts >= -site.start) & (shifts <= 150 - site.end)]
                    if holders:
                        row = letters[regions.species.index(random.choice(holders)), span]
                        _displaced(row, site.start, width, random.choice(shifts), way, random)
                events = pm.history(
                    motif, replace(regions, letters=letters), tree=tree, threads=1
                ).events
                counts[way] = sum(event.probability >= 0.9 for event in events)
            states = {(*row[1:3], row.species): row.state for row in result.presence}
            held = {place for place, state in states.items() if state == "present"}
            at_root = [",".join(tree.clades[node]) for node in tree.children[-1]]
            for site in truth.sites:
                for clade, to in zip(site.lost.split(";"), site.moved_to.split(";"), strict=False):
                    # On a branch from the root, nothing tells which side has moved.
                    if to and clade not in at_root:
                        one = clade.split(",")[0]
                        state = states.get((*site[:2], one))
                        is_new = (site.region, int(to), one) in held
                        counts["moves"] += 1
                        counts["moved"] += state == "moved"
                        counts["apart"] += is_new and state in ("moved", "absent")
            print(f"{name:6}{title:11}", _shift_summary(counts, ways))
            pooled += counts
    print("all:", _shift_summary(pooled, ways))


def _shift_summary(counts, ways):
    rises = " ".join(f"{counts[way] / counts['sure'] - 1:+.1%}" for way in ways)
    moved, apart = (counts[key] / counts["moves"] for key in ("moved", "apart"))
    return (
        f"{counts['sure']} {rises}; of {counts['moves']}, {moved:.1%} moved, {apart:.1%} two sites"
    )


def neutral(data):
    """Branch tests where no motif is under selection."""
    motifs = pm.read_motifs(data / "jaspar/human.jaspar")
    trees = {
        "(a:0.02,b:0.1);": (100, 1_000, 15_000),
        "(a:0.005,b:0.5);": (100, 1_000, 15_000),
        "((a:0.01,b:0.3):0.01,(c:0.6,d:0.02):0.2);": (100, 1_000, 10_000),
        pm.read_tree(data / "ctcf/tree.nh"): (100, 1_000, 10_000),
        spread_tree(data, 30): (100, 2_000),
    }
    print("Species, regions of 300 bp, events: each motif's least adjusted p-value")
    least = []
    for seed, (tree, sizes) in enumerate(trees.items()):
        for size in sizes:
            regions = pm.simulate(
                tree=tree, site_probability=0, positives=size, negatives=0, length=300, kappa=3,
                seed=seed,
            ).positives  # fmt: skip
            result = pm.history(motifs, regions, tree=tree, threads=1)
            least += (own := _least_p_values(result))
            print(len(regions.species), size, len(result.events), *(f"{p:.2g}" for p in own))
    print(f"{np.sum(np.array(least) < 0.05)} of {len(least)} have a branch at 0.05")

    random, shuffled = np.random.default_rng(1), []
    for motif in pm.read_motifs(data / "jaspar/core-fungi.jaspar")[::6]:
        shuffled.append(pm.KnownMotif(motif.identifier, "", random.permutation(motif.smoothed())))
    source = pm.Source(
        peaks=data / "yeast/intergenic.bed", maf=data / "yeast/sacCer3.4way.maf.gz",
        reference="sacCer3",
    )  # fmt: skip
    least = _least_p_values(pm.history(shuffled, source, tree=data / "yeast/tree.nh", threads=1))
    print(f"Shuffled motifs in yeast's promoters: {np.sum(np.array(least) < 0.05)} of {len(least)}")


def _least_p_values(result):
    return [
        min(branch.adjusted_p_value for branch in result.branches if branch.motif == row.motif)
        for row in result.motifs
    ]


def binding(data):
    """Events in mouse, against whether ChIP-seq shows that binding was gained or lost."""
    events = []
    with TemporaryDirectory() as folder:
        for name in ("CEBPA", "FOXA1", "HNF4A"):
            path = Path(folder, "both.fa")
            path.write_bytes(b"".join(
                gzip.decompress((data / f"binding-evolution/{name}.mouse.{way}.fa.gz").read_bytes())
                .replace(b">gene=", f">gene={event}_".encode())
                for way, event in (("gained", "gain"), ("lost", "loss"))
            ))  # fmt: skip
            motif = known(data, name, "binding-evolution")
            result = pm.history(motif, path, tree="(mouse:0.01,ancestor:0);", threads=1)
            own = [(e.probability, e.region.startswith(e.event)) for e in result.events]
            print(f"{name}: {sum(right for _, right in own)} of {len(own)} events agree")
            events += own
    best = [right for _, right in sorted(events, key=lambda event: -event[0])[:400]]
    print(f"{len(events)} events; of the {len(best)} most probable, {np.mean(best):.1%} agree")


def identical(data):
    source = pm.Source(
        peaks=data / "apes/peaks/CEBPB.narrowPeak.gz", maf=data / "apes/chr22.maf.gz",
        reference="Hsap",
    )  # fmt: skip
    apes, motif = pm.read_alignments(source), known(data, "CEBPB")
    offsets = {region.name: at for region, at in zip(apes.regions, apes.offsets, strict=False)}

    def is_same(site):
        codes = encode(apes.letters[:, offsets[site.region] :][:, site.start : site.end])
        return (codes == codes[0]).all() and site.end > site.start

    result = pm.history(motif, apes, threads=1)
    print("events at identical ape sites:", sum(map(is_same, result.events)))
    for title, sites in (
        ("history", result.sites),
        ("scan", pm.scan(motif, apes, threads=1).sites),
        ("discover", pm.discover(apes, motifs=1, threads=1).sites),
    ):
        ages = [site.age for site in sites if is_same(site)]
        print(f"{title}: {ages.count(0)} of {len(ages)} identical sites are human-only")
    job = known(data, "CTCF", "human"), data / "ctcf/ctcf.aln"
    result = pm.history(*job, tree=data / "ctcf/tree.nh", threads=1)
    print(*(e for e in result.events if e.region == "hg18_chr14_74442195_74442578_+"), sep="\n")
    told = {site[1:3]: site[6:8] for site in result.sites if site.age is not None}
    hits = pm.scan(*job, tree=data / "ctcf/tree.nh", threads=1).sites
    same = [told[hit[1:3]] == (hit.age, hit.clade) for hit in hits if hit[1:3] in told]
    print(f"scan has the age and clade of history at {sum(same)} of {len(same)} CTCF sites")


def speed(data, sizes=(1_000, 10_000)):
    """The whole command, report included, on regions of 200 bp in 100 species."""
    with TemporaryDirectory() as name:
        for regions in sizes:
            folder, motif = Path(name, str(regions)), known(data, "CTCF")
            simulation(motif, spread_tree(data, 100), regions, 200, 1, missing=0.1, output=folder)
            usage = measure(
                "-m", "phylomotif", "history", data / "jaspar/core-vertebrates.jaspar",
                folder / "positives.fa", "--motif", motif.identifier, "--tree", folder / "tree.nh",
                "--threads", 1, "-o", folder / "history",
            )  # fmt: skip
            print(f"{regions:,} regions: {usage.cpu_seconds:.1f} s, {usage.megabytes:.0f} MB")


PARTS = {
    part.__name__: part
    for part in (simulated, planted, shifted, neutral, binding, identical, speed)
}

if __name__ == "__main__":
    run_parts(PARTS, __doc__)

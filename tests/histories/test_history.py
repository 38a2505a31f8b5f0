import csv
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from pages import words
from planted_histories import BROKEN, MATRIX, MOTIF, RECIPE, SITE, TREE

import phylomotif as pm
from phylomotif import limits
from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.alphabet import reverse_complement
from phylomotif.histories import tracing
from phylomotif.results.clades import species_in
from phylomotif.results.history import Branch, Event, HistorySite, Presence, Turnover

LEFT, RIGHT, SPARE = "CATTAGAAATCTAATCGTAT", "AATTGCGTTATATTCAAACG", "ATATAGCGATAT"


def told(middles, turn=False, usual=SITE, insertion="A"):
    """The history of a region in which these species differ from the usual one."""
    rows = {}
    for name in "abcdef":
        middle = middles.get(name, usual)
        middle += SPARE * (len(middle) < 2 * len(SITE))
        row = f"{LEFT}{middle}{RIGHT}{insertion if name == 'f' else '-'}C"
        rows[name] = (reverse_complement(row) if turn else row).encode()
    flanks = pm.simulate(**RECIPE, positives=30, site_probability=0).positives
    others = [
        (region, {k: v.encode() for k, v in flanks.rows(index).items()})
        for index, region in enumerate(flanks.regions)
    ]
    alignments = Alignments.from_rows([(Region("r"), rows), *others], "a")
    result = pm.history(MOTIF, alignments, tree=TREE, threads=1)
    hits = [hit for hit in pm.scan(MOTIF, alignments, tree=TREE).sites if hit.region == "r"]
    site, *_ = sorted(
        (s for s in result.sites if s.region == "r"), key=lambda s: (s.start, -s.start)[turn]
    )
    if site.age is not None:
        assert (hits[0].start, hits[0].age, hits[0].clade) == (site.start, site.age, site.clade)
    states = "".join(row.state[0] for row in result.presence if row[:5] == site[:5])
    return site, states, {e[4:6] for e in result.events if e[:4] == site[:4]}


@pytest.mark.parametrize("turn", [False, True])
@pytest.mark.parametrize(
    ("middles", "usual", "states", "events", "age"),
    [
        ({}, SITE, "pppppp", set(), 4),
        ({"c": BROKEN}, SITE, "ppappp", {("loss", "c")}, 4),
        ({"a": BROKEN}, SITE, "appppp", {("loss", "a")}, None),
        ({"a": SITE, "b": SITE}, BROKEN, "ppaaaa", {("gain", "a,b")}, 1),
        ({"d": SITE, "e": SITE}, BROKEN, "aaappa", {("gain", "d,e")}, None),
        ({"c": BROKEN + SITE}, SITE, "ppmppp", {("loss", "c")}, 4),
        ({"c": "-" * 12, "f": "N" * 12}, SITE, "ppuppu", set(), 3),
        ({"c": "TGACCT" + "-" * 18}, SITE, "ppuppp", set(), 4),
        ({"c": "TGACCNTAGGCA"}, SITE, "ppuppp", set(), 4),
        ({"d": BROKEN, "e": "-" * 12}, SITE, "pppaup", {("loss", "d")}, 4),
        ({"c": "TGACC--AGGCA"}, SITE, "ppappp", {("loss", "c")}, 4),
        ({"a": "TGACC--AGGCA"}, SITE, "appppp", {("loss", "a")}, None),
        ({"c": "TGACCTGGTAGGCA"}, "TGACCT--TAGGCA", "ppappp", {("loss", "c")}, 4),
        ({"c": "TGACCT--TAGGCA"}, SITE + "AA", "pppppp", set(), 4),
    ],
    ids=[
        "kept", "lost", "lost in the reference", "gained", "gained elsewhere", "moved", "unaligned",
        "half aligned", "unsequenced", "sister missing", "deletion", "deletion in the reference",
        "insertion", "misplaced gap",
    ],
)  # fmt: skip
def test_clear_histories(middles, usual, states, events, age, turn):
    site, *found = told(middles, turn, usual)
    assert (site.strand, site.age, *found) == ("+-"[turn], age, states, events)


@pytest.mark.parametrize("turn", [False, True])
def test_a_skewed_composition_makes_no_sites_on_the_other_strand(turn):
    row = "A" * 100 + "AAC" * 30 + SITE + "A" * 100
    rows = dict.fromkeys("abcdef", reverse_complement(row) if turn else row)
    sites = pm.history(MOTIF, {"r": rows}, threads=1).sites
    assert [(site.start, site.strand) for site in sites] == [(100, "-") if turn else (190, "+")]


def test_gaps_are_masks_in_an_input_without_insertions():
    assert told({"c": "TGACC--AGGCA"}, insertion="-")[1:] == ("ppuppp", set())
    masked = pm.simulate(**RECIPE, positives=100, site_rate=0, missing=0.4)
    result = pm.history(MOTIF, masked.positives, tree=TREE)
    places = {site[:2] for site in masked.sites}
    assert len(places & {site[1:3] for site in result.sites}) > 80
    assert not places & {event[1:3] for event in result.events}


@pytest.fixture(scope="module")
def simulated():
    return pm.simulate(**RECIPE, positives=400, site_rate=0.3, gains=0.4, losses=0.6, moved=0.3)


def test_planted_histories_are_recovered_at_their_rate(simulated):
    result = pm.history(MOTIF, simulated.positives, tree=TREE)
    true = {
        (*s[:2], "loss", clade) for s in simulated.sites for clade in s.lost.split(";") if clade
    }
    true |= {(*s[:2], "gain", s.clade) for s in simulated.sites if s.age != 4}
    places = {site[:2] for site in simulated.sites}
    sure = {(*e[1:3], *e[4:6]) for e in result.events if e.probability > 0.8 and e[1:3] in places}
    clear = {event for event in true if event[3] not in ("f", "a,b,c,d,e")}  # not at the root
    assert len(sure & true) > 0.93 * len(sure)
    assert len(sure & clear) > 0.6 * len(clear)
    states = {(*row[1:3], row.species): row.state for row in result.presence}
    moved = [
        states.get((*site[:2], name))
        for site in simulated.sites
        for clade, start in zip(site.lost.split(";"), site.moved_to.split(";"), strict=False)
        for name in clade.split(",") * bool(start)
        if clade not in ("f", "a,b,c,d,e")
    ]
    # Some are as well told by a later gain, and then the species has lost nothing.
    assert moved.count("moved") > 0.7 * len(moved) > 10
    assert set(moved) == {"moved", "absent"}
    assert result.motifs[0].loss_rate == pytest.approx(0.6, rel=0.3)
    assert min(branch.adjusted_p_value for branch in result.branches) > 0.05


def test_a_branch_with_many_losses_stands_out(simulated):
    letters = simulated.positives.letters.copy()
    for number, site in enumerate(simulated.sites[:150]):
        letters[3, 80 * number + site.start + 2 : 80 * number + site.end - 2] = ord("A")
    result = pm.history(MOTIF, replace(simulated.positives, letters=letters), tree=TREE)
    (branch,) = [branch for branch in result.branches if branch.adjusted_p_value < 0.05]
    assert (branch.clade, branch.loss_p_value < 1e-6 < branch.gain_p_value) == ("d", True)
    assert sum(b.expected_losses for b in result.branches) == pytest.approx(result.motifs[0].losses)


def test_batches_and_threads_change_nothing(simulated, monkeypatch):
    motifs = [MOTIF, pm.KnownMotif("M2", "", MATRIX[:8])]
    whole = pm.history(motifs, simulated.positives, tree=TREE, threads=1)
    monkeypatch.setattr(tracing, "_BATCH_BASES", 20_000)
    monkeypatch.setattr(tracing, "_TOGETHER", 1)
    cut = pm.history(motifs, simulated.positives, tree=TREE, threads=2)
    assert [row[:7] for row in cut.presence] == [row[:7] for row in whole.presence]
    np.testing.assert_allclose(cut.calls.probabilities, whole.calls.probabilities, atol=1e-6)
    assert all(cut.sites[event.site - 1][:4] == event[:4] for event in cut.events)


def test_discover_has_the_ages_of_history(simulated):
    found = pm.discover(simulated.positives, tree=TREE, start=MOTIF)
    ages = {s[1:3]: (s.age, s.clade) for s in pm.history(found, simulated.positives).sites}
    pairs = [(ages[s[1:3]], (s.age, s.clade)) for s in found.sites if s[1:3] in ages]
    held = [ours == theirs for ours, theirs in pairs if ours[0] is not None]
    assert all(held)
    assert len(held) > 200


def test_an_ancestor_stays_one_when_the_tree_is_on_another_scale():
    pair = pm.simulate(
        **RECIPE | {"tree": "(new:0.2,old:0);"}, positives=200, losses=2, site_rate=0
    )
    with pytest.warns(UserWarning, match="lengths were fitted"):
        result = pm.history(MOTIF, pair.positives, tree="(new:0.001,old:0);")
    assert {event.clade for event in result.events} == {"new"}


def test_a_site_in_overlapping_regions_counts_once(simulated):
    once = simulated.positives.take(range(50))
    loci = [Locus("chr1", 100 * n, 100 * n + 80) for n in range(50)]
    regions = tuple(Region(f"r{n}", loci[n % 50]) for n in range(100))
    twice = replace(once.take([*range(50)] * 2), regions=regions)
    sites = pm.history(MOTIF, twice, tree=TREE).sites
    assert {site.region for site in sites} <= {f"r{n}" for n in range(50)}
    assert len(sites) > 40


def test_refusals_leave_nothing(simulated, tmp_path, monkeypatch):
    def refused(message, alignments=simulated.positives, **options):
        with pytest.raises(pm.PhylomotifError, match=message):
            pm.history(MOTIF, alignments, output=tmp_path / "out", **options)
        assert not list(tmp_path.iterdir())

    refused("compares species", simulated.positives.arranged(["a"]))
    refused("only one species", model="reference")
    monkeypatch.setattr(limits, "PRESENCE", limits.PRESENCE._replace(most=100))
    refused("sites × species")
    monkeypatch.setattr(limits, "TRACED_BASES", limits.TRACED_BASES._replace(most=100))
    refused("bases × motifs")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run):
    folder = tmp_path_factory.mktemp("history")
    run("simulate", "--example", "--losses", 1, "--moved", 0.3, "-o", folder / "in")
    source = ("--peaks", folder / "in/peaks.narrowPeak", "--maf", folder / "in/genome.maf")
    genes = ("--annotation", folder / "in/genes.gff3")
    run("history", folder / "in/true_model.json", *source, *genes, "-o", folder / "out")
    return folder / "out"


def test_the_folder_loads_saves_and_redraws(folder, run, tmp_path):
    for name, row in {"presence": Presence, "events": Event, "branches": Branch}.items():
        with (folder / f"{name}.tsv").open() as file:
            assert tuple(next(csv.reader(file, delimiter="\t"))) == row._fields
    result = pm.load(folder)
    assert len(result.presence) == len(result.sites) * len(result.model.background.species)
    assert all(gene.gene for gene in result.site_genes)
    bed = [line.split("\t") for line in (folder / "sites.bed").read_text().splitlines()]
    assert {(row[0], int(row[1])) for row in bed} == {site[8:10] for site in result.sites}
    assert sum(":loss(" in row[3] for row in bed) == len(
        {e.site for e in result.events if e.event == "loss"}
    )
    pm.save(result, tmp_path / "copy", report=False)
    run("report", tmp_path / "copy")
    for file in folder.glob("*.*"):
        assert (tmp_path / "copy" / file.name).read_bytes() == file.read_bytes(), file.name


@pytest.mark.parametrize("name", ["presence", "sites", "branches", "motifs"])
def test_a_table_that_was_cut_is_refused(folder, tmp_path, name):
    table = shutil.copytree(folder, tmp_path / "copy") / f"{name}.tsv"
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(pm.PhylomotifError, match="do not match"):
        pm.load(table.parent)


def test_the_motifs_of_the_folder_are_exported(folder, tmp_path):
    pm.export(folder, tmp_path / "motifs.meme")
    (exported,), (motif,) = pm.read_motifs(tmp_path / "motifs.meme"), pm.load(folder).model.motifs
    assert exported.matrix == pytest.approx(motif.matrix, abs=1e-5)


def test_every_count_is_of_the_listed_events(folder):
    result = pm.load(folder)
    (motif,), listed = result.motifs, Counter(event[4:6] for event in result.events)
    assert motif.gains + motif.losses == len(result.events) > 20
    for branch in result.branches:
        assert branch[3:5] == (listed["gain", branch.clade], listed["loss", branch.clade])
    assert f"{len(result.events)} probable gains and losses" in words(folder)


def test_a_folder_of_format_2_gets_its_events_counted(request):
    result = pm.load(request.config.rootpath / "tests/data/format-2/history")
    (motif,), branches = result.motifs, result.branches
    assert motif.gains + motif.losses == len(result.events) == 3
    assert sum(branch.summed_gains for branch in branches) == pytest.approx(3.00536, abs=1e-4)
    assert sum(branch.expected_gains for branch in branches) == pytest.approx(motif.gains, abs=1e-4)


def test_species_names_may_hold_commas(simulated, tmp_path):
    renamed = {"d": "d, strain 2", "e": "d"}
    names = tuple(renamed.get(name, name) for name in simulated.positives.species)
    tree = TREE.replace("d:", "'d, strain 2':").replace("e:", "d:")
    result = pm.history(
        MOTIF, replace(simulated.positives, species=names), tree=tree, output=tmp_path
    )
    clades = {tuple(species_in(event.clade, names)) for event in pm.load(tmp_path).events}
    assert ("d, strain 2", "d") in clades <= set(result.model.background.topology.clades)
    assert ":loss(d%2C%20strain%202/d)" in (tmp_path / "sites.bed").read_text()


def test_no_sites_and_odd_names(tmp_path):
    names = ["<b>x</b>", "$y^$"]
    rows = dict.fromkeys(names, b"ACAC" * 10)
    for site in ("", SITE):
        regions = [(Region("=<i>"), {**rows, names[0]: site.ljust(40, "A").encode()})]
        regions += [(Region(f"r{n}"), dict.fromkeys(names, b"ACGT" * 50)) for n in range(3)]
        alignments = Alignments.from_rows(regions, names[0])
        pm.history(MOTIF, alignments, output=tmp_path, force=True)
        assert len(pm.load(tmp_path).sites) == bool(site)
        page = (tmp_path / "report.html").read_text()
        assert "<b>x" not in page
        assert "=<i>" not in page


def test_every_column_is_described(request):
    page = (request.config.rootpath / "docs/history.md").read_text(encoding="utf-8")
    for row in (Turnover, HistorySite, Presence, Event, Branch):
        assert [name for name in row._fields if f"`{name}`" not in page] == []


def test_no_site_of_the_reference_is_listed_twice(shared):
    sites = pm.history(shared / "data/jaspar/human.jaspar", shared / "data/ctcf/ctcf.aln").sites
    held = [site[:4] for site in sites if site.age is not None]
    assert len(set(held)) == len(held) > 500


def test_a_ctcf_site_that_only_mouse_lacks_is_a_loss_in_mouse(shared):
    job = shared / "data/jaspar/human.jaspar", shared / "data/ctcf/ctcf.aln"
    options = {"wanted": "CTCF", "tree": shared / "data/ctcf/tree.nh"}
    region = "hg18_chr14_74442195_74442578_+"
    events = pm.history(*job, **options).events
    assert [event[4:6] for event in events if event.region == region] == [("loss", "mm9")]
    hit = next(hit for hit in pm.scan(*job, **options).sites if hit.region == region)
    assert set(hit.clade.split(",")) == {"hg18", "rheMac2", "canFam2", "equCab1", "bosTau3"}

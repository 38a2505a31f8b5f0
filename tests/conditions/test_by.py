"""`enrich --by` and `discover --by`, from a table and a genome to the folder."""

import numpy as np
import pandas as pd
import pytest
from clustered import EVERYWHERE, MOTIFS, write_genome
from planted import FIRST, SECOND, regions, reverse

import phylomotif as pm


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conditions")
    return folder, write_genome(folder)


def enriched(data, by, table=None, **columns):
    peaks = (data[1] if table is None else table).assign(**columns)
    return pm.enrich(MOTIFS, pm.Source(peaks=peaks, genome=data[0] / "genome.fa"), by=by, threads=1)


def signs(result):
    return {
        name: [(row.motif.removeprefix("like "), "-+"[row.effect > 0]) for row in rows]
        for name, rows in result.leaders.items()
    }


def test_each_label_has_its_motif_and_what_all_share_is_shown_once(data):
    result = enriched(data, "cluster")
    assert signs(result)["a"] == [("first", "+"), ("second", "-")]
    assert signs(result)["b"] == [("second", "+"), ("first", "-")]
    assert sorted(signs(result)["c"]) == [("first", "-"), ("second", "-")]
    assert result.shared[0].motif == "everywhere"
    rows = [row for row in result.conditions if row.condition == "a"]
    assert {row.motif for row in rows[:2]} == {"first", "like first"}
    assert rows[0].group == rows[1].group
    assert (rows[0].region_share, rows[0].rest_share) == pytest.approx((0.5, 0), abs=0.08)
    held = [row for row in result.condition_regions if row.condition == "a" and row.motifs]
    assert {f"p{n}" for n in range(0, 600, 6)} <= {row.region for row in held}


def test_numbers_have_signs_and_a_shared_response_leads_none(data):
    table, noise = data[1], np.random.default_rng(1).normal(0, 0.5, (4, 600))
    first, second, common = (table.pipe(holds, name) for name in ("a", "b", "all"))
    own = {"up": first, "down": -second, "flat": 0, "level": 0}
    columns = {name: 3 * common + own[name] + one for name, one in zip(own, noise, strict=True)}
    result = enriched(data, "all", **columns)
    assert signs(result) == {
        "up": [("first", "+")], "down": [("second", "-")], "flat": [], "level": [],
        "shared response 1": [("everywhere", "+")],
    }  # fmt: skip
    alone = enriched(data, "x", x=2 * first + noise[0]).conditions[0]
    assert alone.effect == pytest.approx(2 / np.std(2 * first + noise[0]), rel=0.25)


def holds(table, name):
    numbers = np.arange(len(table))
    return 1.0 * (
        numbers % 5 < 2 if name == "all" else (numbers % 2 == 0) & (table.cluster == name)
    )


def test_what_only_follows_gc_or_length_gives_nothing(data):
    table = data[1].assign(end=data[1].end - np.random.default_rng(1).integers(0, 10, 600))
    genome = (data[0] / "genome.fa").read_text().split()[1]
    gc = [
        sum(map(genome[a:b].count, "GC")) / (b - a) for a, b in table[["start", "end"]].to_numpy()
    ]
    columns = {"gc": gc, "bent": np.exp(np.multiply(gc, 20)), "size": table.end - table.start + 0.5}
    for name, values in {**columns, "bin": np.where(gc > np.median(gc), "high", "low")}.items():
        assert not [
            r for r in enriched(data, name, table, **{name: values}).conditions if r.is_significant
        ]


def test_an_infinite_fold_change_does_not_drown_the_others(data):
    scores = holds(data[1], "a") + np.random.default_rng(1).normal(0, 0.5, 600)
    scores[[3, 4]] = np.inf, -np.inf
    assert signs(enriched(data, "x", x=scores))["x"][0] == ("first", "+")


def test_a_typographic_minus_is_a_minus(data):
    scores = np.round(holds(data[1], "a") + np.random.default_rng(1).normal(0, 0.5, 600), 3)
    typeset = [str(one).replace("-", "\N{MINUS SIGN}") for one in scores]
    assert enriched(data, "x", x=typeset).conditions == enriched(data, "x", x=scores).conditions


def test_an_empty_cell_leaves_its_row_out(data):
    result = enriched(data, "x", x=data[1].cluster.where(data[1].cluster != "b"))
    assert result.summary[0][:4] == ("a", "label", 200, 200)
    assert signs(result)["a"] == [("first", "+")]
    result = enriched(
        data,
        "x",
        x=np.where(data[1].cluster == "a", np.nan, holds(data[1], "a") + holds(data[1], "b") / 2),
    )
    assert (result.summary[0].regions, signs(result)) == (400, {"x": [("second", "+")]})


def test_rows_that_repeat_or_overlap_add_no_evidence(data):
    table = data[1]
    once = enriched(data, "cluster").conditions[0].evidence
    thrice = pd.concat([table, table, table.assign(start=table.start + 1, end=table.end + 1)])
    assert enriched(data, "cluster", thrice).conditions[0].evidence == pytest.approx(once, rel=0.1)


def test_numbered_clusters_are_labels_unless_asked_otherwise(data):
    numbers = np.arange(600) % 3
    assert [row[:2] for row in enriched(data, "k", k=numbers).summary[:2]] == [
        ("0", "label"), ("1", "label"),
    ]  # fmt: skip
    assert [row[:2] for row in enriched(data, "k:numbers", k=numbers).summary] == [("k", "numbers")]
    assert [row[:2] for row in enriched(data, "x", x=numbers % 2).summary] == [("x", "numbers")]


@pytest.mark.parametrize(
    ("by", "columns", "message"),
    [
        ("absent", {}, "no column absent"),
        ("name", {}, "another label in nearly every row"),
        ("all", {}, "no column of numbers"),
        ("file", {}, "several inputs"),
        ("x", {"x": "same"}, "no two rows that differ"),
        ("x", {"x": ["high", *np.linspace(0, 1, 599)]}, "holds numbers, but also high"),
        ("", {}, "names no column"),
    ],
)
def test_a_column_that_cannot_serve_is_named(data, by, columns, message):
    with pytest.raises(pm.PhylomotifError, match=message):
        enriched(data, by, **columns)


def test_a_whole_table_of_genes_is_used_and_a_gene_may_have_two_labels(data, tmp_path):
    folder, table = data
    genes = (
        f"chr1\t.\tgene\t{r.end + 1}\t{r.end + 50}\t.\t+\t.\tID={r.name}\n"
        for r in table.itertuples()
    )
    (tmp_path / "genes.gff3").write_text("".join(genes))
    listed = table[["name", "cluster"]].assign(padj=np.linspace(0, 1, 600))
    listed = pd.concat([listed, listed[:30].assign(cluster="d")]).rename(columns={"name": "gene"})
    listed.to_csv(tmp_path / "genes.csv", index=False)
    source = pm.Source(
        genes=tmp_path / "genes.csv", annotation=tmp_path / "genes.gff3", upstream=100,
        genome=folder / "genome.fa",
    )  # fmt: skip
    result = pm.enrich(MOTIFS, source, by="cluster", threads=1)
    assert [row.regions for row in result.summary[:4]] == [200, 200, 200, 30]
    assert signs(result)["b"][0] == ("second", "+")


def test_files_of_different_lengths_are_set_against_each_other():
    inputs = {
        word: regions(100, lambda n, _, word=word: [(20, word)] * (n % 2), seed, "ab", length)
        for word, seed, length in ((FIRST, 1, 100), (SECOND, 2, 200))
    }
    assert signs(pm.enrich(MOTIFS, inputs, by="file", threads=1)) == {
        FIRST: [("first", "+"), ("second", "-")],
        SECOND: [("second", "+"), ("first", "-")],
    }


def test_the_command_takes_files_and_its_folder_loads_and_redraws(data, run, tmp_path):
    folder, table = data
    for name, some in table.groupby("cluster"):
        some.to_csv(tmp_path / f"{name}.bed", sep="\t", index=False, header=False)
    pm.export(MOTIFS, output=tmp_path / "known.meme")
    words = ["enrich", tmp_path / "known.meme", "--peaks", *sorted(tmp_path.glob("*.bed"))]
    words += ["--genome", folder / "genome.fa", "--by", "file", "-o", tmp_path / "out"]
    assert "  b: second +" in run(*words).output
    rows = pd.read_csv(tmp_path / "out/conditions.tsv", sep="\t")
    assert list(rows)[:6] == ["condition", "motif", "name", "effect", "p_value", "q_value"]
    assert rows.groupby("condition").motif.first()["b"] == "second"
    page = (tmp_path / "out/report.html").read_bytes()
    pm.save(pm.load(tmp_path / "out"), tmp_path / "again")
    assert pm.redraw(tmp_path / "again").read_bytes() == page


def test_discover_lists_each_motif_once_and_not_what_all_share(data, run, tmp_path):
    folder, table = data
    table.assign(cluster=table.cluster + np.where(table.index < 300, "1", "2")).to_csv(
        tmp_path / "peaks.csv", index=False
    )
    words = ["discover", "--peaks", tmp_path / "peaks.csv", "--genome", folder / "genome.fa"]
    told = run(*words, "--by", "cluster", "-o", tmp_path / "out").output
    assert EVERYWHERE in told or reverse(EVERYWHERE) in told
    result = pm.load(tmp_path / "out")
    assert len(result.motifs) == 2
    for name, word in {"a1": FIRST, "a2": FIRST, "b1": SECOND, "b2": SECOND}.items():
        best = result.by_condition.leaders[name][0]
        assert best.effect > 0
        assert word in best.name or reverse(word) in best.name
    assert "Motifs set " in (tmp_path / "out/report.html").read_text()


def test_discover_claims_nothing_for_labels_drawn_at_random(data):
    table = data[1].assign(cluster=np.random.default_rng(1).choice(list("uvwxyz"), 600))
    source = pm.Source(peaks=table, genome=data[0] / "genome.fa")
    result = pm.discover(source, by="cluster", threads=1)
    assert [row.is_significant for row in result.motifs] == [False]
    assert not any(result.by_condition.leaders.values())

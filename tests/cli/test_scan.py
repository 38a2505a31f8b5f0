"""`scan` and `export`, from files to files."""

import csv
import gzip
import os
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from Bio import motifs as biopython
from saved import written

from phylomotif import limits
from phylomotif.alphabet import reverse_complement
from phylomotif.commands.scan import scan
from phylomotif.formats.meme import write_meme
from phylomotif.formats.model_file import read_model
from phylomotif.formats.motifs import read_motifs
from phylomotif.inputs import scan_input
from phylomotif.inputs.reading import read_alignments
from phylomotif.inputs.source import Source
from phylomotif.likelihood import tiles
from phylomotif.likelihood.ages import Dating
from phylomotif.likelihood.scoring import window_scores
from phylomotif.model.matrices import KnownMotif
from phylomotif.scanning import scanner
from phylomotif.simulation.sampling import sample_alignments

JASPAR = """>M1 Abc
A [ 20 1 0 2 18 5 0 ]
C [ 0 2 19 1 1 5 0 ]
G [ 1 17 1 0 0 6 2 ]
T [ 0 1 1 18 2 5 19 ]
"""


@pytest.fixture(scope="module")
def example(tmp_path_factory, run):
    folder = tmp_path_factory.mktemp("scan")
    run("simulate", "--example", "-o", folder)
    written(folder / "abc.jaspar", JASPAR)
    return folder


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_planted_sites_are_found_with_the_scores_and_ages_of_discovery(example):
    model, alignments = (
        read_model(example / "true_model.json"),
        read_alignments(example / "positives.fa"),
    )
    hits = scan(model, alignments, p_value=1e-3).sites
    truth = {(s["region"], int(s["start"]), s["strand"]) for s in table(example / "true_sites.tsv")}
    assert len(truth & {(hit.region, hit.start, hit.strand) for hit in hits}) > 0.9 * len(truth)
    assert [hit.p_value for hit in hits] == sorted(hit.p_value for hit in hits)
    assert all(hit.p_value <= min(hit.q_value, 1e-3) for hit in hits)

    offsets = dict(zip((one.name for one in alignments.regions), alignments.offsets, strict=False))
    starts = np.array([offsets[hit.region] + hit.start for hit in hits])
    is_reverse = np.array([hit.strand == "-" for hit in hits])
    scores = window_scores(model.background, model.motifs, alignments)[0, is_reverse * 1, starts]
    assert [hit.score for hit in hits] == pytest.approx(scores, abs=1e-6)
    ages = Dating(model.background, alignments, True, False).ages(
        model.motifs[0], starts, is_reverse
    )
    assert [hit.age for hit in hits] == ages.ages.tolist()
    assert [hit.clade for hit in hits] == ages.clades(model.background.species)


def test_one_species_has_biopythons_scores(example):
    random = np.random.default_rng(1)
    sequences = {f"r{n}": "".join(random.choice(list("ACGTacgt"), n)) for n in (7, 8, 300)}
    sequences["unknown"] = "ACGTTGCANACGTAGCT"
    result = scan(
        example / "abc.jaspar",
        {k: {"s": v} for k, v in sequences.items()},
        p_value=1,
        flank_order=0,
    )
    with (example / "abc.jaspar").open() as file:
        counts = biopython.read(file, "jaspar").counts
    background = dict(zip("ACGT", result.model.background.probabilities[0], strict=True))
    forward = counts.normalize(0.25)
    # The background is always read on the forward strand, so only the motif turns.
    expected = {
        (name, start, strand): bits * np.log(2)
        for strand, matrix in (("+", forward), ("-", forward.reverse_complement()))
        for name, sequence in sequences.items()
        for start, bits in enumerate(np.atleast_1d(matrix.log_odds(background).calculate(sequence)))
        if np.isfinite(bits)
    }
    assert len(expected) == len(result.sites) == 2 * (1 + 2 + 294 + 4)
    found = {(hit.region, hit.start, hit.strand): hit.score for hit in result.sites}
    assert found == pytest.approx(expected, abs=1e-4)
    for hit in result.sites:
        bases = sequences[hit.region][hit.start : hit.end]
        assert hit.sequence == (bases if hit.strand == "+" else reverse_complement(bases))


def maf_of(chromosomes, cuts, random):
    """Blocks in random order, with the reference on either strand."""
    blocks = []
    for chrom, rows in chromosomes.items():
        size = len(rows["speciesA"])
        bounds = [0, *np.sort(random.choice(np.arange(1, size), cuts, replace=False)), size]
        for start, end in zip(bounds, bounds[1:], strict=False):  # noqa: RUF007
            turn = cuts and random.random() < 0.3
            place = f"{size - end} {{}} - {size}" if turn else f"{start} {{}} + {size}"
            texts = {name: row[start:end] for name, row in rows.items()}
            lines = [
                f"s {name}.{chrom} {place.format(len(text) - text.count('-'))} "
                f"{reverse_complement(text) if turn else text}\n"
                for name, text in texts.items()
                if text.strip("-")
            ]
            blocks.append("a\n" + "".join(lines))
    return "\n".join(random.permutation(blocks))


@pytest.mark.parametrize("motifs", ["true_model.json", "abc.jaspar"])
def test_no_block_chunk_or_thread_changes_the_file(example, run, tmp_path, monkeypatch, motifs):
    random, model = np.random.default_rng(2), read_model(example / "true_model.json")
    alignments = read_alignments(example / "positives.fa")
    whole = replace(alignments, regions=alignments.regions[:2], offsets=np.array([0, 1500, 2500]))
    whole = replace(whole, letters=alignments.letters[:, :2500])
    chromosomes = {"chr2": whole.rows(0), "chr1": whole.rows(1)}
    monkeypatch.setattr(scan_input, "sample_size", lambda species: 700)

    def scanned(name, cuts, threads):
        maf = written(tmp_path / f"{name}.maf", maf_of(chromosomes, cuts, random))
        options = ("--reference", "speciesA", "--p-value", 1, "--threads", threads)
        run("scan", example / motifs, "--maf", maf, *options, "-o", tmp_path / name)
        return tmp_path / name

    plain = scanned("plain", 0, 1)
    monkeypatch.setattr(scan_input, "stream_genome", partial(scan_input.stream_genome, columns=300))
    monkeypatch.setattr(tiles, "_TILE_COLUMNS", 100)
    monkeypatch.setattr(scanner, "_PIECE_BASES", 1_000)
    assert scanned("cut", 200, 3).read_bytes() == plain.read_bytes()
    width = model.motifs[0].width if motifs.endswith("json") else 7
    assert sorted(
        (row["chrom"], int(row["chrom_start"]), row["strand"]) for row in table(plain)
    ) == [
        (chrom, start, strand)
        for chrom, size in (("chr1", 1000), ("chr2", 1500))
        for start in range(size - width + 1)
        for strand in "+-"
    ]


def test_the_three_formats_agree_on_peaks(example, run, tmp_path):
    words = ("scan", example / "true_model.json", "--peaks", example / "peaks.narrowPeak")
    words += ("--maf", example / "genome.maf", "--species", "speciesB,speciesE")
    result = run(*words, "-o", tmp_path / "sites.tsv")
    run(*words, "-o", tmp_path / "sites.bed")
    run(*words, "-o", tmp_path / "fimo.tsv", "--format", "FIMO", "--q-value", 0.001)
    sites, fimo = table(tmp_path / "sites.tsv"), table(tmp_path / "fimo.tsv")
    assert list(sites[0])[:10] == [
        "motif", "region", "start", "end", "strand", "score", "age", "sequence", "p_value",
        "q_value",
    ]  # fmt: skip
    assert f"Sites: {len(sites)} at p ≤ 0.0001" in result.stderr
    assert "3 of the model's species are absent" in result.stderr
    assert 0 < len(fimo) == sum(float(site["q_value"]) <= 0.001 for site in sites) < len(sites)
    for site, row in zip(sites, fimo, strict=False):
        assert (int(row["start"]), row["stop"]) == (int(site["chrom_start"]) + 1, site["chrom_end"])
        assert float(row["score"]) == pytest.approx(float(site["score"]) / np.log(2), rel=1e-4)
    back = read_alignments(
        peaks=tmp_path / "sites.bed", maf=example / "genome.maf", reference="speciesA", window=0
    )
    bases = {one.locus: back.rows(n)["speciesA"] for n, one in enumerate(back.regions)}
    for site in sites:
        start, end = int(site["chrom_start"]), int(site["chrom_end"])
        assert site["sequence"] == bases[site["chrom"], start, end, site["chrom_strand"]]


@pytest.mark.parametrize("oldest", [0.05, 0.9])
def test_a_database_motif_gets_the_ages_of_its_sites(example, oldest):
    model = read_model(example / "true_model.json")
    weights = np.eye(len(model.background.age_nodes))[[0, -1]].T @ [1 - oldest, oldest]
    motif = replace(model.motifs[0], age_weights=weights, rates=np.ones(12))
    alignments = sample_alignments(
        model.background, motif, 400, 60, np.random.default_rng(3)
    ).alignments
    fitted = scan([motif.as_known()], alignments, tree=model.background.tree).model.motifs[0]
    assert fitted.age_weights == pytest.approx(weights, abs=0.12)


def test_a_refitted_background_belongs_to_the_input(example):
    alignments = read_alignments(
        example / "positives.fa", reference="speciesC", species=["speciesD"]
    )
    result = scan(example / "true_model.json", alignments, refit_flank=True)
    assert result.model.background.species == ("speciesC", "speciesD")
    assert result.model.motifs[0].order == read_model(example / "true_model.json").motifs[0].order
    assert len(result.sites) > 50


def test_a_models_p_values_hold_on_sequence_unlike_its_own(example):
    model = read_model(example / "true_model.json")
    own = scan(model, example / "negatives.fa")
    assert own.model.background is model.background
    assert "as it was saved" in own.notes[-1]

    rich = np.array([0.12, 0.38, 0.38, 0.12])
    other = replace(model.background, composition=rich, probabilities=rich[None])
    regions = sample_alignments(other, None, 100, 500, np.random.default_rng(4)).alignments
    found, kept = (scan(model, regions, p_value=3e-3, refit_flank=x) for x in (None, False))
    assert "fitted anew" in found.notes[-1]
    assert len(found.sites) == pytest.approx(found.motifs[0].expected, rel=0.2)
    assert found.model.background.composition == pytest.approx(rich, abs=0.01)
    assert kept.model.background is model.background


@pytest.mark.parametrize("letters", ["CACGTG", "NNTGACRTCNNN", "GATA", "ACNNNNNNNNNNGTT"])
@pytest.mark.parametrize("species", [1, 3])
def test_the_default_threshold_hides_no_exact_consensus_of_a_short_motif(letters, species):
    allowed = [{"N": "ACGT", "R": "AG"}.get(letter, letter) for letter in letters]
    matrix = np.array([[(base in some) / len(some) for base in "ACGT"] for some in allowed])
    motif = KnownMotif("short", "", 0.96 * matrix + 0.01, 100)
    rows = np.random.default_rng(5).choice(list("ACGTacgtN"), (40, species, 1500))
    regions = {
        f"r{n}": {f"s{k}": "".join(row) for k, row in enumerate(block)}
        for n, block in enumerate(rows)
    }
    pattern = "(?=" + "".join(f"[{some}]" for some in allowed) + ")"
    expected = set()
    for name, region in regions.items():
        row = region["s0"].upper()
        expected |= {(name, m.start(), "+") for m in re.finditer(pattern, row)}
        ends = (m.start() + len(letters) for m in re.finditer(pattern, reverse_complement(row)))
        expected |= {(name, len(row) - end, "-") for end in ends}
    if len(letters.replace("N", "")) == 4:
        assert len(scan(motif, regions, p_value=1e-4).sites) < len(expected) / 2
    hits = scan(motif, regions).sites
    assert expected
    assert {(h.region, h.start, h.strand) for h in hits if h.p_value > 1e-4} <= expected
    assert expected <= {(hit.region, hit.start, hit.strand) for hit in hits}


def test_a_site_in_two_peaks_has_one_line_where_no_column_names_the_peak(example, run, tmp_path):
    lines = (example / "peaks.narrowPeak").read_text().splitlines()[:20]
    wider = [f"{c}\t{int(a) + 1}\t{b}\t{name}b" for c, a, b, name, *_ in map(str.split, lines)]
    written(tmp_path / "in.bed", "\n".join(["\t".join(x.split()[:4]) for x in lines] + wider))
    words = ("scan", example / "true_model.json", "--peaks", tmp_path / "in.bed", "-o", "-")
    words += ("--maf", example / "genome.maf", "--format")
    tsv, bed, fimo = (run(*words, kind).stdout.splitlines() for kind in ("tsv", "bed", "fimo"))
    places = {tuple(line.split("\t")[-4:]) for line in tsv[1:]}
    assert len(bed) == len(fimo) - 1 == len(places) < len(tsv) - 1


def test_repeated_identifiers_stay_apart(example, tmp_path):
    path = written(tmp_path / "twice", JASPAR * 2 + JASPAR.replace("M1 Abc", "M2 Other"))
    source = Source(example / "negatives.fa", species=["speciesA"])
    result = scan(path, source, wanted=["ABC"], both_strands=False)
    assert [(row.motif, row.name) for row in result.motifs] == [("M1", "Abc"), ("M1#2", "Abc")]
    assert {hit.strand for hit in result.sites} == {"+"}


@pytest.mark.parametrize(
    "rows",
    [
        {"a": "AGCTAGT"},
        {"a": "A" * 50, "b": "A" * 50},
        {"a": "AGCTAGTNNNN" * 5, "b": "-" * 54 + "A", "c": "N" * 55},
    ],
)
def test_degenerate_input_gives_numbers(example, rows):
    sites = scan(example / "abc.jaspar", {"r": rows}, p_value=1.0).sites
    assert sites
    assert all(np.isfinite(hit.score) and 0 < hit.p_value <= hit.q_value <= 1 for hit in sites)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("abc.jaspar positives.fa --p-value 0", "--p-value is 0"),
        ("abc.jaspar positives.fa --p-value nan", "--p-value is nan"),
        (
            "abc.jaspar positives.fa --motif Xyz",
            "there is no motif Xyz. Give --motif one of M1 Abc",
        ),
        ("abc.jaspar positives.fa --refit-flank", "applies only to a model.json"),
        ("abc.jaspar positives.fa --gamma-lengths", "--tree"),
        ("abc.jaspar short.fa", "no region has 7 known reference bases in a row"),
        ("abc.jaspar genome.maf", "Name it with --reference"),
        ("abc.jaspar --maf pipe.maf --reference a", "cannot be a pipe"),
        ("positives.fa abc.jaspar", "positives.fa: the file holds no motifs"),
        ("absent.meme positives.fa", "absent.meme: cannot read the file"),
        ("true_model.json positives.fa --tree tree.nh", "--tree does not apply"),
        ("true_model.json positives.fa --model turnover", "--model does not apply"),
        ("true_model.json positives.fa --reference speciesB", "the model's is speciesA"),
        ("true_model.json positives.fa --threads 2 --scheduler x", "--threads does not apply"),
    ],
)
def test_refusals_leave_no_file(example, run, monkeypatch, tmp_path, words, message):
    monkeypatch.chdir(example)
    written(example / "short.fa", ">r\nACGTNACGTA\n")
    if not (example / "pipe.maf").exists():
        os.mkfifo(example / "pipe.maf")
    assert message in run("scan", *words.split(), "-o", tmp_path / "out", status=1).stderr
    assert not list(tmp_path.iterdir())


def test_too_many_sites_are_refused(example, run, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "SITES", limits.SITES._replace(most=50))
    words = (example / "true_model.json", example / "positives.fa", "-o", tmp_path / "out")
    assert "limit of 50 sites of one motif" in run("scan", *words, status=1).stderr


@pytest.mark.parametrize("suffix", ["jaspar", "motif", "transfac", "meme"])
def test_export_keeps_the_matrix(example, run, tmp_path, suffix):
    words = ("export", example / "true_model.json", "-o", tmp_path / f"out.{suffix}")
    assert "--format bamm does" in run(*words).stderr
    (ours,), (read,) = read_model(words[1]).motifs, read_motifs(words[3])
    assert read.identifier == ours.name
    assert read.matrix == pytest.approx(ours.matrix, abs=1e-4)
    assert "--force" in run(*words, status=1).stderr


def test_export_bamm(example, run, tmp_path):
    words = ("export", example / "true_model.json", "-o", tmp_path / "out")
    assert "Give --format" in run(*words, status=1).stderr
    run(*words, "--format", "bamm")
    (motif,) = read_model(words[1]).motifs
    files = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert set(files) == {f"{motif.name}.ihbcp", "background.hbcp", "phylomotif_export.txt"}
    positions = files[f"{motif.name}.ihbcp"].strip().split("\n\n")
    highest = np.array([lines.split("\n")[-1].split() for lines in positions], float)
    assert highest.ravel() == pytest.approx(motif.probabilities.ravel(), rel=1e-5)


def test_a_search_of_one_strand_says_so(example, run):
    words = ("scan", example / "true_model.json", example / "positives.fa", "-o", "-")
    assert "forward strand" in run(*words, "--forward-only").stderr
    assert "forward strand" not in run(*words).stderr


@pytest.mark.parametrize("suffix", ["meme", "jaspar", "homer", "transfac"])
def test_an_export_named_gz_is_compressed(example, run, tmp_path, suffix):
    plain, packed = tmp_path / f"m.{suffix}", tmp_path / f"m.{suffix}.gz"
    for path in (plain, packed):
        run("export", example / "abc.jaspar", "-o", path)
    assert gzip.decompress(packed.read_bytes()) == plain.read_bytes()


def test_the_message_stays_short_for_a_collection(example, run, tmp_path):
    (true,) = read_model(example / "true_model.json").motifs
    random = np.random.default_rng(1)
    others = [KnownMotif(f"other{n}", "", random.permutation(true.matrix)) for n in range(14)]
    write_meme(tmp_path / "all.meme", [*others, true.as_known()], np.full(4, 0.25))
    words = ("--peaks", example / "peaks.narrowPeak", "--maf", example / "genome.maf")
    words += ("--reference", "speciesA", "--model", "reference", "-o", tmp_path / "sites.tsv")
    listed = run("scan", tmp_path / "all.meme", *words).stderr.split("exceed chance the most:")[1]
    assert listed.split()[0] == true.name
    assert (listed.count("expected by chance"), "5 more motifs" in listed) == (10, True)

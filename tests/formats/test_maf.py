"""Extraction and streaming against a naive twin that places one base at a time, and bx-python."""

import gzip
import shutil
import sys
from collections import Counter

import bx.align.maf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved import contents, however_saved, written

from phylomotif import limits
from phylomotif.alphabet import reverse_complement
from phylomotif.errors import PhylomotifError
from phylomotif.formats import maf
from phylomotif.formats.fasta import write_fasta
from phylomotif.inputs.genomes.opening import stream_genome
from phylomotif.inputs.reading import read_alignments
from phylomotif.inputs.source import Source

SIZE = 60
SMALL = (
    "##maf version=1\na score=1\ns ref.chr1 2 4 + 9 AC-gt\ns dog.x 0 4 + 9 A-TGA\n"
    "a\ns dog.x 4 2 + 9 CA\ns ref.chr1 0 2 - 9 CC\n"
)


@pytest.fixture
def cut(tmp_path):
    def read(content, peaks="chr1 1 9", reference="ref", **options):
        return read_alignments(
            peaks=written(tmp_path / "peaks.bed", peaks),
            maf=written(tmp_path / "in.maf", content),
            reference=reference,
            **{"window": 0, **options},
        )

    return read


def random_blocks(rng):
    """Unsorted, overlapping, on both strands, with doubled species and an absent reference."""
    blocks = []
    for _ in range(rng.integers(1, 25)):
        width, rows = rng.integers(1, 14), []
        for name in rng.choice(["ref", "ref", "a", "GCA_1.2", "b"], rng.integers(1, 6)):
            text = "".join(rng.choice(list("ACGTacgtN--"), width))
            start = rng.integers(0, SIZE - width + 1)
            rows.append((name, f"chr{rng.integers(1, 3)}", start, rng.choice(["+", "-"]), text))
        blocks.append(rows)
    return [*blocks, [("ref", "chr1", 0, "+", "A")]]


def as_text(blocks):
    return "".join(
        "a\n"
        + "".join(
            f"s {name}.{chrom} {start} {len(text.replace('-', ''))} {strand} {SIZE} {text}\n"
            for name, chrom, start, strand, text in rows
        )
        for rows in blocks
    )


def by_priority(blocks):
    anchors = [
        (copy > 0, rows, row)
        for rows in blocks
        for copy, row in enumerate(row for row in rows if row[0] == "ref")
    ]
    return sorted(anchors, key=lambda anchor: anchor[0])


def best_rows(rows, reference):
    def matches(text):
        return sum(a == b != "-" for a, b in zip(text.upper(), reference.upper(), strict=True))

    best = {name: max((r[4] for r in rows if r[0] == name), key=matches) for name, *_ in rows}
    return best | {"ref": reference}


def columns_by_position(blocks, sizes):
    columns = {}
    for _, rows, anchor in by_priority(blocks):
        _, chrom, start, strand, reference = anchor
        best = best_rows(rows, reference)
        for at, column in enumerate([c for c, base in enumerate(reference) if base != "-"], start):
            letters = {name: text[column] for name, text in best.items() if text[column] != "-"}
            if strand == "-":
                at, letters = sizes - 1 - at, {n: reverse_complement(c) for n, c in letters.items()}
            columns.setdefault((chrom, at), letters)
    return columns


def rows_of(columns, chrom, start, end):
    stretch = [columns.get((chrom, at), {"ref": "N"}) for at in range(start, end)]
    names = {name for column in stretch for name in column}
    return {name: "".join(column.get(name, "-") for column in stretch) for name in names}


def in_files(folder, blocks, rng):
    split = rng.integers(0, len(blocks))
    parts = [part for part in (blocks[:split], blocks[split:]) if part]
    return [written(folder / f"{n}.maf", as_text(part)) for n, part in enumerate(parts)]


@given(st.integers(0, 10**6), st.sampled_from([1, 37, 10**6]))
def test_extraction_equals_the_twin(tmp_path_factory, seed, batch):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("maf")
    blocks = random_blocks(rng)
    columns = columns_by_position(blocks, SIZE)
    peaks = [("chr1", 0, SIZE)] + [
        (f"chr{rng.integers(1, 4)}", *sorted(rng.choice(SIZE, 2, replace=False))) for _ in range(8)
    ]
    bed = written(
        folder / "bed", "".join(f"{c} {s} {e} p{n}\n" for n, (c, s, e) in enumerate(peaks))
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(maf, "BATCH_BYTES", batch)
        patch.setattr(maf, "HEADER_BYTES", 1)
        found = read_alignments(
            peaks=bed, maf=in_files(folder, blocks, rng), reference="ref", window=0,
            known_species=["GCA_1.2"],
        )  # fmt: skip
    rows = {region.name: found.rows(index) for index, region in enumerate(found.regions)}
    for number, (chrom, start, end) in enumerate(peaks):
        if any((chrom, at) in columns for at in range(start, end)):
            expected = rows_of(columns, chrom, start, end)
            assert rows[f"p{number}"] == {n: r for n, r in expected.items() if n in found.species}
            assert all(n in found.species for n, row in expected.items() if row.strip("N-"))
        else:
            assert (f"p{number}", "outside the alignment") in found.dropped


def whole_rows_of(blocks, chrom, start, end):
    """Each position's column, with the gap columns before it and any that end its block."""
    found = {}
    for _, rows, (_, there, at, strand, reference) in by_priority(blocks):
        best = best_rows(rows, reference)
        if strand == "-":
            at = SIZE - at - len(reference.replace("-", ""))
            best = {name: reverse_complement(text) for name, text in best.items()}
        before, own = [], []
        for letters in zip(*best.values(), strict=True):
            column = {n: c for n, c in zip(best, letters, strict=True) if c != "-"}
            if "ref" in column:
                own.append([before, column, []])
                before = []
            elif column:
                before.append(column)
        for position, one in enumerate(own if there == chrom else [], at):
            own[-1][2] = before
            found.setdefault(position, one)
    columns = []
    for at in range(start, end):
        before, column, after = found.get(at, ([], {"ref": "N"}, []))
        columns += [*before * (at > start), column, *after * (at < end - 1)]
    return {n: "".join(c.get(n, "-") for c in columns) for n in set().union(*columns)}


@given(st.integers(0, 10**6), st.sampled_from([1, 37, 10**6]))
def test_insertions_equal_the_twin_and_survive_a_fasta_file(tmp_path_factory, seed, batch):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("maf")
    blocks = random_blocks(rng)
    spans = [(0, SIZE), *(sorted(rng.choice(SIZE, 2, replace=False)) for _ in range(8))]
    bed = "".join(f"chr1 {s} {e} p{n} 0 {'+-'[n % 2]}\n" for n, (s, e) in enumerate(spans))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(maf, "BATCH_BYTES", batch)
        patch.setattr(maf, "HEADER_BYTES", 1)
        found = read_alignments(
            peaks=written(folder / "bed", bed), maf=in_files(folder, blocks, rng), reference="ref",
            known_species=["GCA_1.2"],
        )  # fmt: skip
    for index, (_, (chrom, start, end, strand), *_) in enumerate(found.regions):
        kept = [[row for row in rows if row[0] in found.species] for rows in blocks]
        expected = whole_rows_of(kept, chrom, start, end)
        if strand == "-":
            expected = {name: reverse_complement(row) for name, row in expected.items()}
        assert found.whole_rows(index) == expected
    with (folder / "out.fa").open("w") as stream:
        write_fasta(found, stream)
    again = read_alignments(folder / "out.fa", known_species=["GCA_1.2"])
    assert contents(again) == contents(found)
    for ours, theirs in zip(again.insertions, found.insertions, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def test_an_inserted_letter_must_be_dna(cut):
    with pytest.raises(PhylomotifError, match=r"line 4: .*'E'"):
        cut(SMALL.replace("A-TGA", "A-EGA"))


@given(
    st.integers(0, 10**6), st.integers(1, 6), st.sampled_from([1, 37, 10**6]), st.integers(1, 99)
)
def test_streaming_owns_each_base_once_with_its_context(
    tmp_path_factory, seed, margin, batch, size
):
    rng = np.random.default_rng(seed)
    blocks = random_blocks(rng)
    columns = columns_by_position(blocks, SIZE)
    source = Source(maf=in_files(tmp_path_factory.mktemp("maf"), blocks, rng), reference="ref")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(maf, "BATCH_BYTES", batch)
        patch.setattr(maf, "HEADER_BYTES", 1)
        chunks = list(stream_genome(source, margin, known_species=["GCA_1.2"], columns=size))
    owned = Counter()
    for chunk in chunks:
        mask = chunk.owned_columns()
        for index, region in enumerate(chunk.alignments.regions):
            chrom, start, end, _ = region.locus
            assert chunk.alignments.rows(index) == rows_of(columns, chrom, start, end)
            ours = start + np.flatnonzero(mask[slice(*chunk.alignments.offsets[index : index + 2])])
            owned.update((chrom, at) for at in ours)
            assert ours[0] - start >= margin or (chrom, start - 1) not in columns
            assert end - ours[-1] > margin or (chrom, end) not in columns
    assert owned == Counter(columns.keys())


@pytest.mark.parametrize(
    ("name", "reference"), [("ENr334-100k.maf", "hg18"), ("ucsc_mm9_chr10.maf", "mm9")]
)
def test_extraction_agrees_with_bx_python(shared, tmp_path, name, reference):
    path = shared / "data/maf" / name
    with path.open() as stream:
        blocks = list(bx.align.maf.Reader(stream))
    source = blocks[0].components[0].src
    rng, peaks = np.random.default_rng(0), []
    for block in rng.choice(len(blocks), 100):
        start = rng.integers(blocks[block].components[0].start, blocks[block].components[0].end)
        peaks.append((int(start) - 100, int(start) + 100))
    bed = "".join(f"{source.split('.')[1]} {start} {end}\n" for start, end in peaks)
    found = read_alignments(
        peaks=written(tmp_path / "bed", bed), maf=path, reference=reference, window=0
    )
    for index, (start, end) in enumerate(peaks):
        expected = {species: ["-"] * 200 for species in found.species} | {reference: ["N"] * 200}
        for block in blocks:
            row = block.get_component_by_src(source)
            first, last = max(start, row.start), min(end, row.end)
            if first < last:
                piece = block.slice_by_component(row, first, last)
                bases = [c for c, base in enumerate(piece.components[0].text) if base != "-"]
                for part in piece.components:
                    letters = [part.text[column] for column in bases]
                    if set(letters) != {"-"}:
                        expected[part.src.split(".")[0]][first - start : last - start] = letters
        assert found.rows(index) == {n: "".join(r) for n, r in expected.items() if set(r) != {"-"}}


@pytest.mark.parametrize(("reference", "chrom"), [("mm9", "chr10"), ("hg18", "chr6")])
def test_bigmaf_equals_its_text_twin(shared, tmp_path, reference, chrom):
    pytest.importorskip("pybigtools")
    text = shared / "data/maf/ucsc_mm9_chr10.maf"
    big = shutil.copy(text.with_suffix(".bb"), tmp_path / "any.name")
    whole = [list(stream_genome(Source(maf=path, reference=reference), 5)) for path in (text, big)]
    last = [contents(chunks[-1].alignments) for chunks in whole]
    assert last[0] == last[1]
    assert len({sum(chunk.owned_columns().sum() for chunk in chunks) for chunks in whole}) == 1
    loci = [r.locus for chunk in whole[0] for r in chunk.alignments.regions if r.name == chrom]
    starts = [at for locus in loci for at in range(locus.start - 20, locus.end, 170)]
    bed = written(tmp_path / "bed", "".join(f"{chrom[3:]} {at} {at + 9}\n" for at in [0, *starts]))
    ours, theirs = (read_alignments(peaks=bed, maf=p, reference=reference) for p in (big, text))
    assert len(ours) > 20
    assert (contents(ours), ours.dropped) == (contents(theirs), theirs.dropped)


def test_a_species_elsewhere_in_a_bigmaf_is_dropped_as_in_text(shared, cut):
    pytest.importorskip("pybigtools")
    for suffix in ("maf", "bb"):
        content = (shared / f"data/maf/ucsc_mm9_chr10.{suffix}").read_bytes()
        found = cut(content, "chr10 3009319 3009400", "mm9", species=["oryCun1", "hg18"])
        assert ("hg18", "no bases in these regions") in found.dropped_species


@pytest.mark.parametrize("kept", [10, 1000, 30000, 44000])
def test_a_truncated_bigmaf_fails(shared, cut, kept):
    pytest.importorskip("pybigtools")
    with pytest.raises(PhylomotifError, match=r"in\.maf: .*cut short"):
        cut(
            (shared / "data/maf/ucsc_mm9_chr10.bb").read_bytes()[:kept],
            "chr10 3009319 3009400",
            "mm9",
        )


@however_saved
def test_a_maf_however_saved(cut, save):
    assert cut(save(SMALL.encode())).rows(0) == {"ref": "NACgtNGG", "dog": "-A-GA-TG"}


def test_cactus_ancestors_are_left_out_and_its_tree_names_the_species(cut):
    rows = ["ref.chr1", "root.rootrefChr0", "GCA_1.2.scaf.7", "Anc03.Anc03refChr1", "bare"]
    header = "##maf version=1\n# hal (ref:1,GCA_1.2:1)root;\n\na\n"
    found = cut(header + "".join(f"s\t{src}\t1\t2\t+\t9\tAC\n" for src in rows))
    assert found.species == ("ref", "GCA_1.2", "bare")
    assert dict(found.dropped_species) == dict.fromkeys(
        ["Anc03", "root"], "a reconstructed ancestor"
    )


def block(*sources):
    return "a\n" + "".join(f"s {source} 1 2 + 9 AC\n" for source in sources)


def test_ensembl_ancestors_and_padding(cut):
    found = cut(
        "a# id: 7\ns ref.1 1 4 + 9 AC..GT\ns ancestral_sequences.Ancestor_1_2 0 6 + 6 ACGGGT\n"
        "s mus_musculus.4 0 3 - 9 ...GGT\n",
        "1 1 5",
    )
    assert found.rows(0) == {"ref": "ACGT", "mus_musculus": "--GT"}
    assert found.dropped_species == (("ancestral_sequences", "a reconstructed ancestor"),)


def test_a_further_copy_places_its_block_where_no_first_row_does(cut):
    copies = "a\ns ref.chr1 0 4 + 9 AAAA\ns ref.chr2 5 4 - 9 AAAC\ns dog.x 0 4 + 9 AGAC\n"
    own = "a\ns ref.chr2 0 2 + 9 GT\ns cat.x 0 2 + 9 GG\n"
    assert cut(copies + own, "chr2 0 4").rows(0) == {"ref": "GTTT", "cat": "GG--", "dog": "--CT"}


@pytest.mark.parametrize(
    ("sources", "species"),
    [
        (["GCA_0081.1.chrI", "GCF_0092.2.NC_000012.7"], ["GCA_0081.1", "GCF_0092.2"]),
        (["D.simulans.2L", "D.yakuba.4"], ["D.simulans", "D.yakuba"]),
        (["HG2.1.ctg7", "HG2.2.ctg7"], ["HG2.1", "HG2.2"]),
        (["Sc.SK1.chrI", "Sc.W303.chrI"], ["Sc.SK1", "Sc.W303"]),
        (["M.mus.dom.chr1", "M.mus.cast.chr1"], ["M.mus.cast", "M.mus.dom"]),
        (["dog.KB712.1", "dog.KB713.1"], ["dog"]),
        (["dog.tig1.pilon", "dog.tig2.pilon", "chrPic2.JH584390"], ["chrPic2", "dog"]),
    ],
)
def test_species_that_hold_dots(cut, sources, species):
    assert cut(block("ref.chr1", *sources)).species == ("ref", *species)


def test_a_known_name_shows_where_its_kin_end(cut):
    found = cut(block("Sc.S288C.chr1", "Sc.SK1.chr1"), reference="Sc.S288C")
    assert found.species == ("Sc.S288C", "Sc.SK1")


def test_two_assemblies_are_not_merged_under_a_known_name(cut):
    assert cut(block("ref.chr1", "GCA_1.1.c"), species=["GCA_1"]).species == ("ref", "GCA_1")
    with pytest.raises(PhylomotifError, match=r"GCA_1\.1, GCA_1\.2 would all be called GCA_1"):
        cut(block("ref.chr1", "GCA_1.1.c", "GCA_1.2.c"), species=["GCA_1"])


@pytest.mark.parametrize(
    ("sources", "reference"),
    [
        (["chr1", "chr1"], "ref"),
        (["chr1", "chr1"], "chr1"),
        (["ref.chr1", "scaffold_12"], "ref"),
        (["NC_000001.11", "NC_000067.7"], "ref"),
    ],
)
def test_rows_without_a_species_are_refused(cut, sources, reference):
    with pytest.raises(PhylomotifError, match=r"without a species.*species\.chromosome"):
        cut(block(*sources), reference=reference)


def test_a_downloaded_folder(tmp_path):
    pybigtools = pytest.importorskip("pybigtools")
    (folder := tmp_path / "maf").mkdir()
    written(folder / "chr1.maf", SMALL)
    written(folder / "README.maf", "a few words\ns is for sequence\n")
    written(folder / "upstream1000.maf", block("ref.chr1", "cat.x"))
    written(folder / "md5sum.txt", "0f chr1.maf\n")
    pybigtools.open(str(folder / "genes.bb"), "w").write({"chr1": 9}, [("chr1", 1, 5, "a\t0")])
    options = {"peaks": written(tmp_path / "bed", "chr1 1 9"), "reference": "ref", "window": 0}
    assert read_alignments(maf=folder, **options).rows(0) == {"ref": "NACgtNGG", "dog": "-A-GA-TG"}
    written(folder / "chr2.maf", "<html>Not found</html>")
    with pytest.raises(PhylomotifError, match=r"chr2\.maf: .*no MAF blocks"):
        read_alignments(maf=folder, **options)


def test_a_bigmaf_without_its_library(cut, monkeypatch):
    monkeypatch.setitem(sys.modules, "pybigtools", None)
    with pytest.raises(PhylomotifError, match=r"in\.maf: .*needs pybigtools"):
        cut(b"\xeb\xf2\x89\x87" * 30)


def test_windows_stop_at_the_ends_of_the_chromosome(cut):
    found = cut(SMALL, "1 1 2 left\nChr1 8 9 right\nchr1 50 60 far\nchr7 1 2 elsewhere", window=6)
    assert [(*region.locus[:3], region.summit) for region in found.regions] == [
        ("1", 0, 4, 1), ("Chr1", 5, 9, 3),
    ]  # fmt: skip
    assert [reason[:12] for _, reason in found.dropped] == ["past the end", "outside the "]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SMALL.replace("A-TGA", "A-TG"), "line 4: the rows of this block differ"),
        (SMALL.replace("2 4 +", "2 5 +"), "line 3: the size is not"),
        (SMALL.replace("2 4 +", "7 4 +"), "line 3: the row runs past"),
        (SMALL.replace("0 2 -", "0 2 ?"), "line 7: .* is not a MAF row"),
        (SMALL.replace("0 2 -", "0 -"), "line 7: .* is not a MAF row"),
        (SMALL.replace("\n", "\r\n").replace("CA", "CE"), "line 6: .*protein"),
        (SMALL.replace("a score=1\n", ""), "line 2: .* is not a MAF row"),
        (SMALL.replace("ref.", "hg38."), r"no species ref \(it has dog, hg38\)"),
        (">a\nACGT\n", "no MAF blocks"),
        ("", "no MAF blocks"),
        (SMALL.encode("utf-16"), "not UTF-8"),
        (gzip.compress(SMALL.encode(), mtime=0)[:-4], "cut short"),
    ],
)
@pytest.mark.parametrize("batch", [1, 10**6])
def test_errors_name_file_line_and_cause(cut, monkeypatch, content, message, batch):
    monkeypatch.setattr(maf, "BATCH_BYTES", batch)
    monkeypatch.setattr(maf, "HEADER_BYTES", 4)
    with pytest.raises(PhylomotifError, match=rf"in\.maf.*{message}"):
        cut(content)


def test_limits_stop_the_reading(cut, monkeypatch):
    many = "".join(f"s s{n}.c 0 2 + 9 AC\n" for n in range(limits.SPECIES.most))
    with pytest.raises(PhylomotifError, match="limit of 1,000 species"):
        cut(SMALL + many)
    assert cut(SMALL + many, species=["s5"]).species == ("ref", "s5")
    with pytest.raises(PhylomotifError, match="bases in one region"):
        cut(SMALL, "chr1 0 20000000")
    monkeypatch.setattr(limits, "ALIGNED_BASES", limits.ALIGNED_BASES._replace(most=10))
    with pytest.raises(PhylomotifError, match="in memory"):
        cut(SMALL)


@given(st.integers(0, len(SMALL) - 1), st.integers(0, 9), st.binary(max_size=2))
def test_any_damage_gives_alignments_or_a_message(tmp_path_factory, at, lost, added):
    data = SMALL.encode()[:at] + added + SMALL.encode()[at + lost :]
    source = Source(maf=written(tmp_path_factory.mktemp("maf") / "in", data), reference="ref")
    try:
        chunks = list(stream_genome(source, 2))
    except PhylomotifError:
        return
    assert 0 < sum(chunk.owned_columns().sum() for chunk in chunks) <= 6


def test_a_misspelt_reference_is_refused_before_the_end_of_the_file(cut, monkeypatch):
    monkeypatch.setattr(maf, "BATCH_BYTES", 1)
    monkeypatch.setattr(maf, "HEADER_BYTES", 4)
    monkeypatch.setattr(limits, "MAF_LEAD_IN", limits.MAF_LEAD_IN._replace(most=500))
    with pytest.raises(PhylomotifError, match=r"no species rfe \(they have dog, ref\)"):
        cut(SMALL * 100 + "a\ns damaged\n", reference="rfe")
    late = "a\ns dog.x 4 2 + 9 CA\n" * 10
    assert cut(late + SMALL + late * 10).rows(0)["ref"] == "NACgtNGG"

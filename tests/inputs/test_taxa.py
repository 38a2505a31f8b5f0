import pytest
from planted import FIRST, motif, regions

import phylomotif as pm
from phylomotif.alignment import Region
from phylomotif.inputs.motifs import known_motifs
from phylomotif.inputs.taxa import for_taxon

HUMAN_CTCF, FLY_CTCF, YEAST_REB1 = "MA0139", "MA0531", "MA0363"


def kinds(motifs):
    return {one.identifier[:6] for one in motifs} & {HUMAN_CTCF, FLY_CTCF, YEAST_REB1}


def chosen(alignments, given="jaspar", taxon=None):
    return for_taxon(known_motifs(given), given, taxon, alignments, pm.Source())


def test_a_taxon_of_jaspar():
    assert kinds(known_motifs("jaspar:vertebrates")) == {HUMAN_CTCF}
    assert kinds(known_motifs("JASPAR:Insects")) == {FLY_CTCF}
    with pytest.raises(pm.PhylomotifError, match="no taxon 'mammals'"):
        known_motifs("jaspar:mammals")


@pytest.mark.parametrize(
    ("name", "kind"),
    [("hg38", HUMAN_CTCF), ("Mus_musculus", HUMAN_CTCF), ("dm6", FLY_CTCF), ("Scer", YEAST_REB1)],
)
def test_the_reference_names_the_taxon(name, kind):
    kept, (note,) = chosen(regions(5, species=[name]))
    assert kinds(kept) == {kind}
    assert name in note


def test_without_a_name_only_vertebrate_sequence_limits_the_collection():
    text = regions(1, length=5000).letters.tobytes()
    depleted = pm.Alignments.from_rows([(Region("r"), {"a": text.replace(b"CG", b"TG")})], "a")
    assert kinds(chosen(depleted)[0]) == {HUMAN_CTCF}
    assert len(kinds(chosen(regions(30))[0])) == 3


def test_what_was_asked_for_is_kept():
    human, mixed = regions(5, species=["hg38"]), (motif(FIRST), *known_motifs("jaspar"))
    assert (
        len(kinds(chosen(human, "jaspar:all")[0])) == len(kinds(chosen(human, taxon="all")[0])) == 3
    )
    assert kinds(chosen(human, "jaspar:fungi")[0]) == {YEAST_REB1}
    assert len(chosen(human, mixed[::50])[0]) == len(mixed[::50])
    kept, _ = chosen(human, mixed)
    assert (kept[0].identifier, kinds(kept)) == (FIRST, {HUMAN_CTCF})


@pytest.mark.parametrize("command", [pm.scan, pm.history])
def test_scan_and_history_take_a_taxon(command):
    pair = regions(5, species=["a", "b"])
    result = command("jaspar", pair, wanted=["CTCF", "REB1"], taxon="fungi", threads=1)
    assert {row.motif[:6] for row in result.motifs} == {YEAST_REB1}


@pytest.mark.parametrize("command", ["scan", "history"])
def test_scan_and_history_keep_to_the_inputs_taxon(command):
    own = known_motifs("jaspar:fungi")[:2]
    mixed = (*own, *known_motifs("jaspar:insects"))
    found = getattr(pm, command)(mixed, regions(10, species=["Scer", "Spar"]), threads=1)
    assert {row.motif for row in found.motifs} == {one.identifier for one in own}

import io

import numpy as np
import pytest
from Bio import Phylo
from hypothesis import given
from hypothesis import strategies as st
from saved import however_saved, written

from phylomotif.errors import PhylomotifError
from phylomotif.formats.newick import format_tree, parse_tree, read_tree
from phylomotif.tree import Tree

CLEAN = "((a:0.1,b_c:1e-06):0.2,d:0.3);"


@pytest.mark.parametrize(
    "text",
    [
        "((a:0.1,b_c:0.000001):0.2,d:0.3)",
        "[&R] (('a':0.1,\"b_c\":1E-6)95:0.2[&rate=1,x=(2)],d:[it's]0.3)root:0.7;",
        "( ( a : .1 ,\n b_c:1e-06 )0.9/100:0.2 ,\td:0.3 ) ;\n",
        "((((a:0.05):0.05,b_c:1e-06):0.2,d:0.3):4);",
        "ALPHABET: A C G T\nRATE_MAT:\n -1 0.3\nTREE: ((a:0.1,b_c:1e-06):0.2,d:0.3);\n",
        f"#NEXUS\nbegin taxa;\ntaxlabels a b_c d;\nend;\nbegin trees;\ntree t = [&R] {CLEAN}\nend;"
        'begin figtree;\nset tree.name="a;b";\nend;',
        "#nexus\n[it's R's; [ape]]\nBEGIN TREES;\nTRANSLATE\n1 d,\n2 'b_c',\n3 a\n;\n"
        "TREE * 'x=y' [&lnP=-3] = [&U] ((3[&r={1,2}]:0.1,2:[&r=1]1e-6)1:0.2,1:0.3);\nEND;",
        "#NEXUS begin taxa; taxlabels d a b_c; end; begin trees; utree t=((2:.1,3:1e-6):.2,1:.3);",
    ],
)
def test_every_spelling_gives_the_clean_tree(text):
    assert format_tree(parse_tree(text)) == CLEAN


@however_saved
def test_files_however_saved(tmp_path, save):
    path = written(tmp_path / "tree", save(CLEAN.replace(",", ",\n").encode() + b"\n"))
    assert format_tree(read_tree(path)) == CLEAN


def test_polytomies_and_missing_lengths():
    tree = parse_tree("(a,b:2,c,d)")
    assert tree.parents == (4, 4, 4, 4, -1)
    np.testing.assert_array_equal(tree.lengths, [np.nan, 2, np.nan, np.nan, 0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no tree"),
        ("((a,b),\nc", "line 2: the tree ends where"),
        ("(a,b));", "the end of the tree"),
        ("(a,a);", "more than one leaf named a"),
        ("(a,,b);", "name of a species"),
        ("(a:0,1,b:0,2);", "decimal comma"),
        ("(a:-1,b:1);", "length -1"),
        ("(a:nan,b:1);", "length nan"),
        ("(a:x,b:1);", "a branch length"),
        ("(Homo sapiens,b);", "quotes"),
        ("('a,b);", "never closed"),
        ("(a,b);(c,d);", "more than one tree"),
        ("#NEXUS\nbegin trees;\ntree a=(a,b);\ntree b=(a,b);", "line 4: .*more than one tree"),
        ("#NEXUS\n[\n]begin trees;\ntree a=\n(a:x,b);", "line 5: .*a branch length"),
        ("#NEXUS\nbegin data;\nmatrix a AC;\nend;", "has no tree"),
    ],
)
def test_errors_name_the_file_and_cause(tmp_path, text, cause):
    with pytest.raises(PhylomotifError, match=rf"bad\.nh.*{cause}"):
        read_tree(written(tmp_path / "bad.nh", text))


def test_a_ladder_deeper_than_the_recursion_limit():
    text = "(" * 2999 + "s0:1" + "".join(f",s{n}:1):1" for n in range(1, 3000))
    assert format_tree(parse_tree(text)) == text[:-2] + ";"


@pytest.mark.parametrize("name", ["447-mammalian-2022v1.nh", "ucsc_hg19_46way.nh"])
def test_published_trees_agree_with_biopython(shared, name):
    path = shared / "data/trees" / name
    tree, theirs = read_tree(path), Phylo.read(io.StringIO(path.read_text()), "newick")
    depths = theirs.depths()
    assert tree.species == tuple(leaf.name for leaf in theirs.get_terminals())
    for leaf in theirs.get_terminals():
        depth = tree.lengths[list(tree.lineage(leaf.name))].sum()
        assert depth == pytest.approx(depths[leaf] - depths[theirs.root])


def test_a_phast_model_gives_its_tree(shared):
    assert set(read_tree(shared / "data/yeast/background.mod").species) == {
        "sacCer3", "Spar", "Sarb", "Seub",
    }  # fmt: skip


@given(st.lists(st.text(min_size=1), min_size=1, max_size=6, unique=True))
def test_any_names_survive_writing(names):
    assert parse_tree(format_tree(Tree.star(names, 0.5))).species == tuple(names)


@given(st.text("(),:;'[]ab1. \n", max_size=25))
def test_any_text_gives_a_tree_or_a_message(text):
    try:
        tree = parse_tree(text)
    except PhylomotifError:
        return
    assert parse_tree(format_tree(tree)).parents == tree.parents

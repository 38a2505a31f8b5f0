"""Newick trees, alone, in a NEXUS file, or as the TREE line of a phast model.

The parser keeps its own stack: those of the usual libraries recurse, and fail on deep trees.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.nexus import is_nexus, nexus_tree, unquoted
from phylomotif.formats.text import AnyPath, read_text, write_text
from phylomotif.tree import Tree

_TOKEN = re.compile(r"""\[[^\]]*\]|'(?:[^']|'')*'|"[^"]*"|[^\s()\[\],:;'"][^\s()\[\],:;]*|\S""")
_PLAIN_NAME = re.compile(r"""[^\s()\[\],:;'"]+""")
_PHAST_TREE = re.compile(r"^[ \t]*TREE:(?=\s*\()", re.MULTILINE | re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r":\d+,\d+[,)]")
_REMEDY = (
    "Give one tree, as NEXUS, a phast .mod file or Newick: ((human:0.1,mouse:0.3):0.1,dog:0.2);"
)


class _Node(NamedTuple):
    children: list[int]
    label: str
    length: float


def read_tree(path: AnyPath) -> Tree:
    with in_file(path):
        return parse_tree(read_text(path))


def parse_tree(text: str) -> Tree:
    """Labels of ancestors, such as support values, are left out. A missing length is NaN."""
    newick, species = nexus_tree(text) if is_nexus(text) else (text, {})
    nodes = _Parser(newick).nodes()
    parents = [-1] * len(nodes)
    for parent, node in enumerate(nodes):
        for child in node.children:
            parents[child] = parent
    names = tuple("" if node.children else species.get(node.label, node.label) for node in nodes)
    tree = Tree(tuple(parents), names, np.array([node.length for node in nodes]))
    return tree.pruned(tree.species)  # merges the nodes with one child


def parse_labels(text: str) -> tuple[list[str], list[str]]:
    """The names of a tree's leaves, and those of its ancestors."""
    nodes = _Parser(text).nodes()
    leaves = [node.label for node in nodes if not node.children]
    return leaves, [node.label for node in nodes if node.children and node.label]


def format_tree(tree: Tree) -> str:
    """One line of Newick, with lengths to six significant digits and no newline."""
    texts: dict[int, str] = {}
    for node, (name, below) in enumerate(zip(tree.names, tree.children, strict=True)):
        if below:
            text = "(" + ",".join(texts.pop(child) for child in below) + ")"
        else:
            text = name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"
        if tree.parents[node] >= 0 and not math.isnan(tree.lengths[node]):
            text += f":{tree.lengths[node]:.6g}"
        texts[node] = text
    return texts[len(tree) - 1] + ";"


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._tokens = self._split()
        self._token = next(self._tokens, "")

    def nodes(self) -> list[_Node]:
        """Children before their parent."""
        if _DECIMAL_COMMA.search(self._text):
            raise PhylomotifError("a branch length has a decimal comma", "Write 0.1, not 0,1.")
        if not self._token:
            raise PhylomotifError("there is no tree", _REMEDY)
        nodes: list[_Node] = []
        unclosed: list[list[int]] = []
        while True:
            while self._accept("("):
                unclosed.append([])
            nodes.append(self._node([]))
            while unclosed and self._accept(")"):
                nodes.append(self._node([*unclosed.pop(), len(nodes) - 1]))
            if not unclosed:
                break
            if not self._accept(","):
                raise self._unexpected("',' or ')'")
            unclosed[-1].append(len(nodes) - 1)
        if self._accept(";") and self._token == "(":
            raise self._error("there is more than one tree")
        if self._token:
            raise self._unexpected("the end of the tree")
        return nodes

    def _split(self) -> Iterator[str]:
        phast = _PHAST_TREE.search(self._text)
        for match in _TOKEN.finditer(self._text, phast.end() if phast else 0):
            self._position, token = match.start(), match.group()
            if token in "['\"":
                raise self._error(f"the tree has a {token} that is never closed")
            if not token.startswith("["):
                yield token

    def _advance(self) -> str:
        token, self._token = self._token, next(self._tokens, "")
        return token

    def _accept(self, mark: str) -> bool:
        return self._token == mark and bool(self._advance())

    def _node(self, children: list[int]) -> _Node:
        label = "" if self._token in ("", *"(),:;]") else unquoted(self._advance())
        if not label and not children:
            raise self._unexpected("the name of a species")
        return _Node(children, label, self._length() if self._accept(":") else math.nan)

    def _length(self) -> float:
        try:
            length = float(self._token)
        except ValueError:
            raise self._unexpected("a branch length") from None
        if not 0 <= length < math.inf:
            raise self._error(
                f"the tree has a branch of length {self._token}",
                "Set it to 0 or more, or remove it to have it fitted.",
            )
        self._advance()
        return length

    def _unexpected(self, wanted: str) -> PhylomotifError:
        found = f"has {self._token[:30]!r}" if self._token else "ends"
        hint = " Put names that hold spaces in 'quotes'." if self._token[:1].isalpha() else ""
        return self._error(f"the tree {found} where {wanted} should be", _REMEDY + hint)

    def _error(self, problem: str, remedy: str = _REMEDY) -> PhylomotifError:
        return PhylomotifError(problem, remedy, line=self._text.count("\n", 0, self._position) + 1)


def write_tree(path: AnyPath, tree: Tree) -> None:
    write_text(path, format_tree(tree) + "\n")

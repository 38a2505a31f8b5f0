"""What the commands' functions do alike with their arguments, and where their notes go."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from phylomotif.formats.newick import parse_tree, read_tree
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.genomes.named_tree import named_tree
from phylomotif.inputs.reading import Input, options_of
from phylomotif.model.settings import Options
from phylomotif.notes import note as note
from phylomotif.results.run import COMMAND_LINE
from phylomotif.tree import Tree

AnyTree = Tree | AnyPath
"""A tree, its file, or its Newick text."""

_Options = TypeVar("_Options", bound=Options)


def warn(*lines: str) -> None:
    """Notes on what was done otherwise than asked, which Python gets as warnings."""
    for line in lines:
        if COMMAND_LINE.get():
            note(line)
        else:
            warnings.warn(line, stacklevel=3)


def with_named_tree(options: _Options, source: Input) -> _Options:
    """Unless a tree was given, with the one that an alignment's name brings."""
    return replace(options, tree=options.tree or named_tree(options_of(source)))


def tree_file(tree: AnyTree | None) -> Path | None:
    is_text = isinstance(tree, str) and tree.lstrip().startswith("(")
    return None if tree is None or isinstance(tree, Tree) or is_text else Path(tree)


def tree_from(tree: AnyTree | None) -> Tree | None:
    if tree is None or isinstance(tree, Tree):
        return tree
    return read_tree(tree) if tree_file(tree) else parse_tree(str(tree))

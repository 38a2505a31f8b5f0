"""The tree of a NEXUS file, as FigTree, BEAST, MrBayes and ape write it."""

import re
from collections.abc import Iterator

from phylomotif.errors import PhylomotifError

_QUOTED = r"""'(?:[^']|'')*+'|"[^"]*+\""""
_COMMENT_OR_QUOTED = re.compile(rf"\[[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+\]|(?<!\w)({_QUOTED})")
_COMMAND = re.compile(rf"(\w+)((?:(?<!\w)(?:{_QUOTED})|[^;])*+)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_TREE_NAME = re.compile(rf"(?:{_QUOTED}|[^=])*+=")


def is_nexus(text: str) -> bool:
    return bool(re.match(r"\s*(#nexus|begin\s+\w+\s*;)", text, re.IGNORECASE))


def nexus_tree(text: str) -> tuple[str, dict[str, str]]:
    """The Newick, on the lines that it had, and the species for which its labels stand."""
    text = _COMMENT_OR_QUOTED.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    taxa: list[str] = []
    translation: dict[str, str] = {}
    newick = ""
    for block, command, body, start in _commands(re.sub("(?i)#nexus", "", text, count=1)):
        if command == "taxlabels":
            taxa = _words(body)
        elif (block, command) == ("trees", "translate"):
            words = _words(body)
            translation = dict(zip(words[::2], words[1::2], strict=False))
        elif block == "trees" and command in ("tree", "utree"):
            if newick:
                raise PhylomotifError(
                    "there is more than one tree",
                    "Keep one, or summarise them first, for example with TreeAnnotator.",
                    line=start,
                )
            name = _TREE_NAME.match(body)
            newick = "\n" * (start - 1) + body[name.end() if name else 0 :]
    if not newick:
        raise PhylomotifError("the NEXUS file has no tree", "Give one with a TREES block.")
    numbered = {str(number): name for number, name in enumerate(taxa, 1)}
    return newick, numbered | dict(zip(taxa, taxa, strict=True)) | translation


def _commands(text: str) -> Iterator[tuple[str, str, str, int]]:
    """Each command's block, name, body and line."""
    block, line, counted = "", 1, 0
    for match in _COMMAND.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if match[1].lower() == "begin":
            block = match[2].strip().lower()
        yield block, match[1].lower(), match[2], line


def _words(text: str) -> list[str]:
    return list(map(unquoted, _WORD.findall(text)))


def unquoted(label: str) -> str:
    return label[1:-1].replace(2 * label[0], label[0]) if label.startswith(("'", '"')) else label

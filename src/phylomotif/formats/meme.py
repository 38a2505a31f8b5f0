"""The MEME minimal motif format. The text reports of MEME and STREME contain it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from phylomotif.alphabet import BASES
from phylomotif.arrays import Floats
from phylomotif.errors import PhylomotifError
from phylomotif.formats.matrix_text import (
    Line,
    fields,
    is_number,
    motif_of,
    probability_row,
    records,
    spaced,
    word,
)
from phylomotif.formats.text import write_text
from phylomotif.model.matrices import KnownMotif

MATRIX_LINE = re.compile(r"letter-probability\s+matrix", re.IGNORECASE)


def parse_meme(lines: Sequence[Line]) -> Iterator[KnownMotif]:
    keys = [text.split()[0] for _, text in lines]
    if "MOTIF" not in keys:  # else "Motif" is one of the headings in MEME's report
        keys = [key.upper() for key in keys]
    starts = [index for index, key in enumerate(keys) if key == "MOTIF"]
    for number, text in lines[: starts[0] if starts else None]:
        if MATRIX_LINE.match(text):
            raise _unnamed(number)
    return map(_motif, records(lines, starts))


def _motif(record: Sequence[Line]) -> KnownMotif:
    number, header = record[0]
    names = re.split(r"\swidth\s*=", header)[0].split(maxsplit=2)[1:]
    if not names:
        raise _unnamed(number)
    identifier, name = names[0], "".join(names[1:]).strip()
    places = [index for index, (_, text) in enumerate(record) if MATRIX_LINE.match(text)]
    if len(places) > 1:
        raise _unnamed(record[places[1]][0])
    if not places:
        problem = f"the motif {identifier} has no letter-probability matrix"
        raise PhylomotifError(problem, "Complete the motif, or remove it.", line=number)

    number, text = record[places[0]]
    keys = re.findall(r"(\w+)\s*=\s*([^\s,;]+)", text.lower())
    stated = {key: float(value) for key, value in keys if is_number(value)}
    if stated.get("alength", 4) != 4:
        raise PhylomotifError("the motif is not of DNA", "Give DNA motifs.", line=number)
    body = takewhile(lambda line: re.match(r"[+-]?[\d.]", line[1]), record[places[0] + 1 :])
    rows = [probability_row(line) for line in body]
    for line, text in record[places[0] + 1 + len(rows) :]:
        if "w" not in stated and list(map(is_number, fields(text))) == [True] * 4:
            problem = f"this row stands apart from the matrix of {identifier}"
            raise PhylomotifError(problem, "Mend the line before it.", line=line)
    if stated.get("w", len(rows)) != len(rows):
        raise PhylomotifError(
            f"the motif {identifier} has {len(rows)} rows, but w= {stated['w']:g}",
            "Check that the file is whole.",
            line=number,
        )
    motif, sites = motif_of(identifier, name, rows, number), stated.get("nsites", 0)
    return replace(motif, sites=sites if sites > 0 else None, e_value=stated.get("e"))


def _unnamed(line: int) -> PhylomotifError:
    return PhylomotifError("a motif has no name", "Start each with 'MOTIF name'.", line=line)


def write_meme(
    path: Path, motifs: Sequence[KnownMotif], background: Floats, both_strands: bool = True
) -> None:
    lines = [
        "MEME version 5",
        "",
        f"ALPHABET= {BASES}",
        "",
        "strands: + -" if both_strands else "strands: +",
        "",
        "Background letter frequencies",
        " ".join(f"{base} {share:.6f}" for base, share in zip(BASES, background, strict=True)),
    ]
    for motif in motifs:
        sites = 20 if motif.sites is None else max(round(motif.sites), 1)  # as MEME's tools assume
        lines += [
            "",
            f"MOTIF {word(motif.identifier)} {word(motif.name)}".rstrip(),
            f"letter-probability matrix: alength= 4 w= {len(motif.matrix)} nsites= {sites}"
            + ("" if motif.e_value is None else f" E= {motif.e_value:.3g}"),
            *(f" {spaced(row)}" for row in motif.matrix),
        ]
    write_text(path, "\n".join(lines) + "\n")

"""model.json: a fitted model as plain data. Numbers survive the round trip exactly."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from phylomotif import limits
from phylomotif.arrays import Floats
from phylomotif.formats.document import read_document, write_document
from phylomotif.formats.text import AnyPath
from phylomotif.model.parameters import POSITIONAL_SDS, Background, Model, Motif
from phylomotif.model.settings import HIGHEST_ORDER, MODEL_NAMES
from phylomotif.tree import Tree

FORMAT_VERSION = 2
_CONTEXT_COUNTS = [4**order for order in range(HIGHEST_ORDER + 1)]


def write_model(path: Path, model: Model) -> None:
    background = model.background
    content = {
        "model": model.name,
        "both_strands": model.both_strands,
        "has_summits": model.has_summits,
        "species": background.species,
        "tree": {
            "parents": [int(parent) for parent in background.topology.parents],
            "names": background.topology.names,
            "gammas": background.gammas.tolist(),
            "context_rows": [int(row) for row in background.context_rows],
        },
        "flank": {
            "composition": background.composition.tolist(),
            "probabilities": background.probabilities.tolist(),
            "rates": background.rates.tolist(),
            "rate_weights": background.rate_weights.tolist(),
            "has_ages": background.has_ages,
            "has_position_rates": background.has_position_rates,
        },
        "motifs": [
            {
                "name": motif.name,
                "site_probability": float(motif.site_probability),
                "age_weights": motif.age_weights.tolist(),
                "spread_weights": motif.positional_weights.tolist(),
                "summit_offset": float(motif.summit_offset),
                "further_sites": float(motif.further_sites),
                "moved_sites": float(motif.moved_sites),
                "rates": motif.rates.tolist(),
                "probabilities": motif.probabilities.tolist(),
            }
            for motif in model.motifs
        ],
    }
    write_document(path, FORMAT_VERSION, content)


def read_model(path: AnyPath) -> Model:
    """Every shape and range is checked here: the kernels check none."""
    with read_document(path, "model.json", FORMAT_VERSION) as content:
        if content["format_version"] == 1:
            _upgrade_version_1(content)
        _require(content["model"] in MODEL_NAMES, f"there is no model {content['model']!r}")
        background = _background(content)
        motifs = tuple(_motif(entry, len(background.age_nodes)) for entry in content["motifs"])
        _require(len(motifs) > 0, "it holds no motif")
        flags = (_one(content, key, bool) for key in ("both_strands", "has_summits"))
        return Model(content["model"], background, motifs, *flags)


def _upgrade_version_1(content: dict[str, Any]) -> None:
    """Fill in what release 0.1.0 did not write, such that its models score as they did."""
    content["has_summits"] = False
    content["flank"]["has_position_rates"] = content["flank"]["has_ages"]
    for motif in content["motifs"]:
        motif.update(further_sites=0.0, moved_sites=0.0)


def _background(content: Mapping[str, Any]) -> Background:
    tree, background = content["tree"], content["flank"]
    species = _several(content, "species", str)
    limits.SPECIES.check(len(species))
    topology = _topology(_several(tree, "parents", int), _several(tree, "names", str))
    _require(sorted(species) == sorted(topology.species), "the tree's leaves are not the species")
    context_rows = _several(tree, "context_rows", int)
    _require(
        len(context_rows) == len(topology) and all(0 <= r < len(species) for r in context_rows),
        "context_rows does not give a species for each node",
    )
    rates = _numbers(background, "rates", (None,))
    return Background(
        species,
        topology,
        _numbers(tree, "gammas", (len(topology),), most=1),
        context_rows,
        _distributions(background, "composition", (4,)),
        _chain(background, (None, 4)),
        rates,
        _distributions(background, "rate_weights", rates.shape),
        has_ages=_one(background, "has_ages", bool),
        has_position_rates=_one(background, "has_position_rates", bool),
    )


def _topology(parents: tuple[int, ...], names: tuple[str, ...]) -> Tree:
    _require(
        len(names) == len(parents)
        and parents[-1:] == (-1,)
        and all(node < parent < len(parents) for node, parent in enumerate(parents[:-1])),
        "the tree's nodes do not lead up to one root",
    )
    return Tree(parents, names, np.zeros(len(parents))).without_lengths()


def _motif(entry: Mapping[str, Any], ages: int) -> Motif:
    probabilities = _chain(entry, (None, None, 4))
    return Motif(
        _one(entry, "name", str),
        probabilities,
        _numbers(entry, "rates", probabilities.shape[:1]),
        _distributions(entry, "age_weights", (ages,)),
        float(_numbers(entry, "site_probability", (), most=1)),
        _distributions(entry, "spread_weights", (len(POSITIONAL_SDS),)),
        _one(entry, "summit_offset", float),
        float(_numbers(entry, "further_sites", ())),
        float(_numbers(entry, "moved_sites", ())),
    )


def _require(condition: bool | np.bool_, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _one(entry: Mapping[str, Any], key: str, kind: type) -> Any:
    _require(type(entry[key]) is kind, f"{key} is not of type {kind.__name__}")
    _require(kind is not float or np.isfinite(entry[key]), f"{key} is not a finite number")
    return entry[key]


def _several(entry: Mapping[str, Any], key: str, kind: type) -> tuple[Any, ...]:
    values = tuple(_one(entry, key, list))
    _require(all(type(v) is kind for v in values), f"{key} is not a list of {kind.__name__}")
    return values


def _numbers(
    entry: Mapping[str, Any], key: str, shape: tuple[int | None, ...], most: float = 1e300
) -> Floats:
    """An array of the given shape, in which None stands for any size."""
    values = np.array(entry[key], np.float64)
    _require(
        values.size > 0
        and values.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, values.shape, strict=True)),
        f"{key} has the wrong number of values",
    )
    _require(((values >= 0) & (values <= most)).all(), f"{key} has a value out of range")
    return values


def _distributions(entry: Mapping[str, Any], key: str, shape: tuple[int | None, ...]) -> Floats:
    values = _numbers(entry, key, shape)
    _require(np.allclose(values.sum(axis=-1), 1, atol=1e-4), f"{key} do not sum to 1")
    return values


def _chain(entry: Mapping[str, Any], shape: tuple[int | None, ...]) -> Floats:
    table = _distributions(entry, "probabilities", shape)
    _require(table.shape[-2] in _CONTEXT_COUNTS, "probabilities has the wrong number of contexts")
    return table

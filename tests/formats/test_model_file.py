import json
from dataclasses import fields

import numpy as np
import pytest
from saved import however_saved, written
from tiny import FIVE, SETTINGS, random_background, random_motif

from phylomotif.errors import PhylomotifError
from phylomotif.formats.model_file import read_model, write_model
from phylomotif.model.parameters import Model


def random_model(setting="turnover", order=1):
    random = np.random.default_rng(1)
    background = random_background(random, setting, order, FIVE)
    return Model(
        setting,
        background,
        tuple(random_motif(random, background, w, order) for w in (5, 1)),
        False,
    )


@pytest.fixture
def path(tmp_path):
    write_model(tmp_path / "model.json", random_model())
    return tmp_path / "model.json"


@pytest.mark.parametrize("order", [0, 3])
@pytest.mark.parametrize("setting", SETTINGS)
def test_every_parameter_comes_back_exactly(path, setting, order):
    model = random_model(setting, order)
    write_model(path, model)
    again = read_model(path)
    assert (again.name, again.both_strands) == (setting, False)
    assert again.background.topology.clades == model.background.topology.clades
    for new, old in zip(
        (again.background, *again.motifs), (model.background, *model.motifs), strict=True
    ):
        for name in {field.name for field in fields(old)} - {"topology"}:
            assert np.array_equal(getattr(new, name), getattr(old, name)), name


@however_saved
def test_it_is_read_however_it_was_saved(path, save):
    clean = path.read_bytes()
    write_model(path, read_model(written(path, save(clean))))
    assert path.read_bytes() == clean


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["format_version"], 3, "version 3.*Upgrade"),
        (["model"], "hky", "no model 'hky'"),
        (["species", 0], "z", "leaves are not the species"),
        (["tree", "parents", 2], 1, "one root"),
        (["tree", "context_rows", 0], 5, "context_rows"),
        (["tree", "gammas", 0], 1.5, "gammas has a value out of range"),
        (["flank", "rates", 0], float("nan"), "rates has a value out of range"),
        (["motifs", 0, "summit_offset"], float("nan"), "summit_offset is not a finite"),
        (["flank", "has_ages"], "no", "has_ages"),
        (["flank", "probabilities"], [[0.25] * 4] * 3, "number of contexts"),
        (["motifs"], [], "no motif"),
        (["motifs", 0], {}, "lacks 'probabilities'"),
        (["motifs", 0, "age_weights"], [1], "age_weights has the wrong number"),
        (["motifs", 0, "probabilities", 0, 0], [0.5] * 4, "do not sum to 1"),
    ],
)
def test_what_the_kernels_could_not_bear_is_refused(path, place, value, message):
    content = entry = json.loads(path.read_text())
    for key in place[:-1]:
        entry = entry[key]
    entry[place[-1]] = value
    with pytest.raises(PhylomotifError, match=f"model.json: .*{message}"):
        read_model(written(path, json.dumps(content)))


@pytest.mark.parametrize("text", ["", "MEME version 4", "[]", "{}", '{"format_version": 1,\n"mod'])
def test_another_file_is_refused(path, text):
    with pytest.raises(PhylomotifError, match=r"this is not a (sound )?model\.json"):
        read_model(written(path, text))

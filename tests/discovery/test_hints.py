from dataclasses import replace

import numpy as np
import pytest
from made_up import made_up_discovery

from phylomotif.alignment import PAST_THE_END
from phylomotif.results.discovery import RegionRow
from phylomotif.results.discovery_hints import hints


def with_gammas(gammas, **options):
    discovery = made_up_discovery(("a", "b"), **options)
    background = replace(discovery.model.background, gammas=np.array(gammas))
    return replace(discovery, model=replace(discovery.model, background=background))


@pytest.mark.parametrize(
    ("gammas", "options", "hint"),
    [
        ([0.1, 0.2, 1], {"regions": 200}, None),
        ([0.1, 0.2, 1], {"regions": 30, "p_value": 1}, None),
        ([0.1, 0.2, 1], {"regions": 200, "p_value": 1, "placed": False}, None),
        ([0.1, 0.2, 1], {"regions": 200, "p_value": 1}, "same assembly"),
        ([0.1, 0.95, 1], {}, "makes b hardly more like"),
        ([1e-6, 1e-6, 1], {"regions": 100}, "do not differ"),
    ],
)
def test_a_hint_is_given_only_with_cause(gammas, options, hint):
    assert [hint in text for text in hints(with_gammas(gammas, **options))] == [True] * bool(hint)


def test_a_peak_past_its_chromosomes_end_hints_at_another_assembly():
    discovery = with_gammas([0.1, 0.2, 1])
    regions = (*discovery.regions, RegionRow("far", "dropped", PAST_THE_END))
    (hint,) = hints(replace(discovery, regions=regions))
    assert "same assembly" in hint

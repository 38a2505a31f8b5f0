import numpy as np
import pytest
from planted import FIRST, motif, regions

from phylomotif.discovery.candidates import Fitter
from phylomotif.discovery.motif_prior import TYPES, shape_near
from phylomotif.fitting.centring import ANYWHERE
from phylomotif.model.settings import Settings
from phylomotif.species_chain.chain import SpeciesChain


def test_a_position_s_own_logs_are_those_of_its_sites_weighed_anew():
    data = regions(3000, lambda number, _: [(number % 130, FIRST)] * (number % 20 == 0))
    fitter = Fitter(SpeciesChain(data, Settings()), Settings())
    shape = shape_near(motif(FIRST[:7]).matrix, 1e4)
    weighing = fitter.fitted(fitter.start(shape, ANYWHERE, 0.5)).weighing
    weighing = weighing._replace(unlisted=0 * weighing.unlisted)
    found, table = fitter.types.one_by_one(weighing, shape, 1)[1:-1], fitter.types.table(shape)
    for position, logs in enumerate(found):
        classes = weighing.shortlist.families.classes[:, position]
        changes = np.expm1(fitter.types.by_class[classes] - table[position, classes, None])
        gains = np.log1p(weighing.sites[:, None] * changes).sum(axis=0)
        assert len(gains) == len(TYPES)
        assert logs == pytest.approx(gains - gains[0], abs=0.1 * np.ptp(gains))

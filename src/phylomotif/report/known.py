"""A discovered motif above the known ones that it matches."""

from textwrap import shorten

import numpy as np

from phylomotif.model.matching import laid_out
from phylomotif.model.parameters import Motif
from phylomotif.plots.logos import aligned_logos_figure
from phylomotif.report.page import Page, Picture
from phylomotif.results.discovery import Discovery


def known_picture(page: Page, discovery: Discovery, motif: Motif) -> Picture | None:
    pairs = zip(discovery.matches, discovery.matched, strict=True)
    own = [(match, other.matrix) for match, other in pairs if match.motif == motif.name]
    if not own:
        return None
    left = min(0, *(match.offset for match, _ in own))
    right = max(motif.width, *(match.offset + len(other) for match, other in own))
    ours = np.pad(motif.matrix, ((-left, right - motif.width), (0, 0)), constant_values=0.25)
    matrices, titles = [ours], [shorten(motif.name, 40)]
    for match, other in own:
        matrices.append(laid_out(ours, other, match.offset - left, match.strand == "-")[1])
        name = shorten(f"{match.name} {match.known}", 30) + ", reversed" * (match.strand == "-")
        titles.append(f"{name}: p = {match.p_value:.1g}")
    return page.add(motif.name, "known", aligned_logos_figure(matrices, titles))

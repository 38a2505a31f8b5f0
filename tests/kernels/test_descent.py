"""The evidence of descent against plain sums."""

import numpy as np
import pytest

from phylomotif.kernels import descent

WIDTH, COMPOSITION = 7, np.array([0.3, 0.2, 0.2, 0.3])


def ratio(ours, theirs, gamma, draw=1.0):
    if max(ours, theirs) == 4:
        return 1.0
    return gamma * draw + (1 - gamma) * (ours == theirs) / COMPOSITION[theirs]


def flank(ours, theirs, gamma):
    """Both read away from the window. Paths are kept by their shift."""
    shifts = range(-descent.SLIP, descent.SLIP + 1)
    paths, ended, whole = {shift: float(shift == 0) for shift in shifts}, 0.0, 1.0
    for at, base in enumerate(ours[: descent.FLANK]):
        ended += descent.FLANK_END * whole
        for shift in shifts:
            other = theirs[at + shift] if 0 <= at + shift < len(theirs) else 4
            paths[shift] *= 1 - descent.FLANK_END - descent.INDEL
            paths[shift] += whole * descent.INDEL / len(shifts)
            paths[shift] *= ratio(base, other, gamma)
        if (whole := sum(paths.values())) >= descent.CERTAIN:
            return ended + descent.CERTAIN
    return ended + whole


@pytest.mark.parametrize("gamma", [0.2, 0.6, 1.0])
@pytest.mark.parametrize("indel", [0, 2])
def test_evidence_is_the_sum_over_indels_and_ends(gamma, indel):
    random = np.random.default_rng(indel)
    draws = random.random((2, WIDTH, 4)) + 0.5
    for room in (0, 3, 20, 60):
        ours = random.choice(5, 2 * room + WIDTH, p=[0.24] * 4 + [0.04])
        theirs = np.where(
            random.random(len(ours)) < gamma, random.integers(4, size=len(ours)), ours
        )
        theirs = np.insert(theirs, room + 3, [0] * indel)
        left, right = theirs[room:][:WIDTH], theirs[room + indel :][:WIDTH]
        windows = [
            np.prod([
                ratio(ours[room + at], base, gamma, draws[1, at, base % 4])
                for at, base in enumerate([*left[:split], *right[split:]])
            ])
            for split in range(WIDTH + 1)
        ]  # fmt: skip
        flanks = flank(ours[:room][::-1], theirs[:room][::-1], gamma)
        flanks *= flank(ours[room + WIDTH :], theirs[room + indel + WIDTH :], gamma)

        codes, start = np.concatenate([ours, theirs]).astype(np.uint8), len(ours) + room
        pairs, evidence = np.array([[room, start, start + indel, room, room, 1]]), np.empty((2, 1))
        descent.weigh_descent(codes, pairs, np.array([gamma]), 1 / COMPOSITION, draws, evidence)
        np.testing.assert_allclose(evidence[:, 0], np.log([np.mean(windows), flanks]), atol=1e-4)

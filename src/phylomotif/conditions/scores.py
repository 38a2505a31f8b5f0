"""Columns of numbers made ready for the test: tamed, and parted from what they share."""

import numpy as np

from phylomotif.arrays import Bools, Floats

_LINEAR = 8.0  # typical deviations, beyond which a number grows only as its logarithm
_ALIKE = 0.8  # the cosine with equal loadings, from which few columns share a component
_MANY = 12  # columns, from which they do whatever their signs
_MOST_SHARED = 5
_PRIOR_COLUMNS = 12  # a row's variance is judged as if it had so many more, all ordinary


def tamed(values: Floats) -> Floats:
    """Rows that respond strongly count for more than by rank, but none of them for all."""
    centred = values - np.median(values)
    sizes = abs(centred[centred != 0])
    return np.arcsinh(centred / (_LINEAR * np.median(sizes))) if len(sizes) else centred


def beyond(values: Floats, design: Floats) -> Floats:
    """What the covariates leave of the values, with a variance of 1; or else zeros."""
    left: Floats = values - design @ fit(design, values)
    return left / left.std() if left.std() > 1e-6 * values.std() > 0 else 0 * left


def evened(scores: Floats, is_given: Bools) -> Floats:
    """Of standardised [region, column] scores. A row that varies in every column says less."""
    squares = (scores**2).sum(axis=1, keepdims=True) + _PRIOR_COLUMNS
    variances = squares / (is_given.sum(axis=1, keepdims=True) + _PRIOR_COLUMNS)
    even: Floats = scores / np.sqrt(variances)
    return even


def fit(design: Floats, values: Floats) -> Floats:
    """The coefficients of least squares."""
    coefficients: Floats = np.linalg.pinv(design.T @ design, 1e-10) @ (design.T @ values)
    return coefficients


def shared_loadings(scores: Floats) -> Floats:
    """[column, component] of the principal components that stand out and that most columns have.

    `scores` is [region, column], standardised, with 0 in empty cells. What only a few columns have,
    as the replicates of one treatment do, is theirs.
    """
    count, columns = scores.shape
    if columns < 2:
        return np.zeros((columns, 0))
    variances, vectors = np.linalg.eigh(scores.T @ scores / count)
    variances, vectors = variances[::-1], vectors[:, ::-1]
    vectors = vectors * np.where(vectors.sum(axis=0) < 0, -1, 1)
    noise = variances.mean() * (1 + np.sqrt(columns / count)) ** 2  # Marchenko and Pastur's edge
    is_shared = (vectors.sum(axis=0) >= _ALIKE * np.sqrt(columns)) | (
        1 / (vectors**4).sum(axis=0) >= _MANY
    )
    chosen: Floats = vectors[:, np.flatnonzero(is_shared & (variances > noise))[:_MOST_SHARED]]
    return chosen

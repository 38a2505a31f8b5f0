"""The array types that the package passes around, and a few operations that NumPy lacks."""

from collections.abc import Iterable
from math import prod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bytes = NDArray[np.uint8]
Bools = NDArray[np.bool_]

_Scalar = TypeVar("_Scalar", bound=np.generic)
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def freeze_arrays(record: object) -> None:
    """Make the arrays of a frozen dataclass read-only, leaving the caller's own writable."""
    for name, value in vars(record).items():
        if isinstance(value, np.ndarray):
            object.__setattr__(record, name, read_only(value))


def read_only(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def aligned_empty(shape: tuple[int, ...], dtype: type[np.floating[Any]]) -> Floats:
    """An array that starts on a cache line, so that vector loads seldom span two."""
    size = prod(shape)
    spare = np.empty(size + 16, dtype)
    skip = -spare.ctypes.data % 64 // spare.itemsize
    return spare[skip : skip + size].reshape(shape)


def aligned_zeros(shape: tuple[int, ...], dtype: type[np.floating[Any]]) -> Floats:
    zeros = aligned_empty(shape, dtype)
    zeros.fill(0)
    return zeros


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges of these starts and lengths, one after the other."""
    result: Ints = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    return result + np.arange(len(result))


def normalised(weights: Floats) -> Floats:
    """The weights scaled to sum to 1 along the last axis."""
    result: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return result


def log_sum_exp(logs: Floats, axis: int = -1) -> Floats:
    """SciPy's function of this name, without its 100 µs of overhead in the EM loop."""
    top = logs.max(axis=axis, keepdims=True)
    result: Floats = np.log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis)
    return result


def grouped(pairs: Iterable[tuple[_Key, _Value]]) -> dict[_Key, list[_Value]]:
    """The values of each key, with the keys in the order of first sight."""
    groups: dict[_Key, list[_Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups

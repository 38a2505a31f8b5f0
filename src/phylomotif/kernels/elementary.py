"""The exponential and the logarithm of vectors, which LLVM would compute one lane at a time.

Both split off a power of two, which is a field of the float's bits, and sum a series for the rest.
"""

from math import factorial, sqrt
from math import log as scalar_log
from typing import Any

import numpy as np
from llvmlite import ir

from phylomotif.kernels.vectors import typed

_LN2 = scalar_log(2)
_LN2_HEAD = 0.693359375  # so short that its multiples are exact
_LN2_TAIL = -2.1219444005469058e-4
_EXP_TERMS = {32: 7, 64: 13}  # by the bits of a float
_LOG_TERMS = {32: 4, 64: 10}


class _Lanes:
    """Writes the instructions for one type of vector."""

    def __init__(self, builder: Any, vector: Any) -> None:
        self._builder, self._count = builder, vector.lanes
        self.format = np.finfo(vector.dtype.name)
        self.floats = ir.DoubleType() if self.format.bits == 64 else ir.FloatType()
        self.integers = ir.IntType(self.format.bits)

    def constant(self, value: float) -> Any:
        element = self.integers if isinstance(value, int) else self.floats
        return ir.Constant(ir.VectorType(element, self._count), [value] * self._count)

    def cast(self, instruction: str, value: Any, element: Any) -> Any:
        return getattr(self._builder, instruction)(value, ir.VectorType(element, self._count))

    def multiply_add(self, one: Any, other: Any, addend: Any) -> Any:
        product = self._builder.fmul(one, other, flags=("contract",))
        return self._builder.fadd(product, addend, flags=("contract",))

    def polynomial(self, value: Any, coefficients: list[float]) -> Any:
        result = self.constant(coefficients[-1])
        for coefficient in coefficients[-2::-1]:
            result = self.multiply_add(result, value, self.constant(coefficient))
        return result


@typed
def exp(_: Any, vector: Any) -> Any:
    """For values whose exponential is a normal number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, value = _Lanes(builder, vector), arguments[0]
        constant, fraction = lanes.constant, lanes.format.nmant
        # Adding this rounds to an integer, and leaves that in the last bits as a biased exponent.
        rounder = 1.5 * 2.0**fraction + lanes.format.maxexp - 1
        rounded = lanes.multiply_add(value, constant(1 / _LN2), constant(rounder))
        twos = builder.fsub(rounded, constant(rounder), flags=("contract",))
        for part in (_LN2_HEAD, _LN2_TAIL):
            value = lanes.multiply_add(twos, constant(-part), value)
        series = [1 / factorial(power) for power in range(_EXP_TERMS[lanes.format.bits])]
        bits = builder.shl(lanes.cast("bitcast", rounded, lanes.integers), constant(fraction))
        power = lanes.cast("bitcast", bits, lanes.floats)
        return builder.fmul(lanes.polynomial(value, series), power, flags=("contract",))

    return vector(vector), emit


@typed
def log(_: Any, vector: Any) -> Any:
    """For values that are normal and positive, or zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, value = _Lanes(builder, vector), arguments[0]
        constant, fraction = lanes.constant, lanes.constant(lanes.format.nmant)
        bits = lanes.cast("bitcast", value, lanes.integers)
        least = lanes.cast("bitcast", constant(sqrt(0.5)), lanes.integers)
        twos = builder.ashr(builder.sub(bits, least), fraction)
        rest = lanes.cast("bitcast", builder.sub(bits, builder.shl(twos, fraction)), lanes.floats)
        # log x = 2 artanh((x - 1) / (x + 1))
        sides = (builder.fadd(rest, constant(one), flags=("contract",)) for one in (-1.0, 1.0))
        ratio = builder.fdiv(*sides, flags=("contract",))
        series = [2 / (2 * term + 1) for term in range(_LOG_TERMS[lanes.format.bits])]
        even = lanes.polynomial(builder.fmul(ratio, ratio, flags=("contract",)), series)
        whole = builder.fmul(
            lanes.cast("sitofp", twos, lanes.floats), constant(_LN2), flags=("contract",)
        )
        is_positive = builder.fcmp_ordered(">", value, constant(0.0))
        return builder.select(
            is_positive, lanes.multiply_add(even, ratio, whole), constant(-np.inf)
        )

    return vector(vector), emit

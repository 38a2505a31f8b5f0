"""Short vectors of numbers for kernels, which LLVM maps to the registers that the processor has.

The loop vectoriser cannot keep such a vector in a register from one step of a loop to the next.
Vectors do arithmetic with each other and with scalars. Arrays are contiguous and are
indexed as if flat.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_INDEX = ir.IntType(32)
_FLAGS = ("contract",)


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(name=f"Vector({dtype} x {lanes})")


def _model(manager: Any, vector: Vector) -> Any:
    element = manager.lookup(vector.dtype).get_value_type()
    return models.PrimitiveModel(manager, vector, ir.VectorType(element, vector.lanes))


register_model(Vector)(_model)


def typed(typer: Callable[..., Any]) -> Callable[..., Any]:
    function: Callable[..., Any] = intrinsic(prefer_literal=True)(typer)
    return function


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """The given lanes of a vector; those past its end are zero."""
    mask = ir.Constant(ir.VectorType(_INDEX, len(lanes)), lanes)
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), mask)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any, vector: Any) -> Any:
    field = partial(context.data_model_manager[kind].get, builder, array)
    if config.BOUNDSCHECK:
        for index in (start, builder.add(start, start.type(vector.count - 1))):
            cgutils.do_boundscheck(context, builder, index, field("nitems"))
    return builder.bitcast(builder.gep(field("data"), [start]), vector.as_pointer())


@typed
def load(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    result = Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(result)
        address = _address(context, builder, array, arguments[0], arguments[1], vector)
        return builder.load(address, align=1)

    return result(array, types.intp, lanes), emit


@typed
def byte(_: Any, text: Any, at: Any) -> Any:
    """`int(text[at])`, without the check for a negative index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        one = ir.VectorType(ir.IntType(8), 1)
        value = builder.load(_address(context, builder, text, arguments[0], arguments[1], one))
        return builder.zext(builder.extract_element(value, _INDEX(0)), ir.IntType(64))

    return types.int64(text, types.intp), emit


@typed
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data, index, value = arguments
        builder.store(value, _address(context, builder, array, data, index, value.type), align=1)

    return types.void(array, types.intp, Vector(array.dtype, vector.lanes)), emit


@typed
def add_to(_: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data, index, value = arguments
        address = _address(context, builder, array, data, index, value.type)
        builder.store(builder.fadd(builder.load(address, align=1), value, flags=_FLAGS), address, 1)

    return types.void(array, types.intp, Vector(array.dtype, vector.lanes)), emit


@typed
def scratch(_: Any, length: Any, dtype: Any) -> Any:
    """An array on the stack, until the kernel returns: for a few kB, and never inside a loop."""
    result = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element, array = context.get_data_type(result.dtype), context.make_array(result)
        record, size = array(context, builder), context.get_abi_sizeof(element)
        data, stride = builder.alloca(element, arguments[0]), arguments[0].type(size)
        context.populate_array(
            record, data=data, shape=arguments[:1], strides=[stride], itemsize=stride, meminfo=None
        )
        return record._getvalue()

    return result(types.intp, dtype), emit


@typed
def clear(_: Any, array: Any) -> Any:
    """Set a whole array to zero, without the code that a slice assignment compiles to."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        record = context.make_array(array)(context, builder, arguments[0])
        cgutils.memset(builder, record.data, builder.mul(record.nitems, record.itemsize), 0)

    return types.void(array), emit


@typed
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, whose number is a power of two."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        while (count := value.type.count) > 1:
            lanes = list(range(count))
            halves = (lanes[: count // 2], lanes[count // 2 :])
            value = builder.fadd(*(_shuffled(builder, value, half) for half in halves))
        return builder.extract_element(value, _INDEX(0))

    return vector.dtype(vector), emit


@typed
def not_negative(_: Any, vector: Any) -> Any:
    """An integer with a bit set for each lane that is 0 or more."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_whole = vector.dtype in types.signed_domain
        compare = builder.icmp_signed if is_whole else builder.fcmp_ordered
        flags = compare(">=", arguments[0], ir.Constant(arguments[0].type, None))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.lanes)), ir.IntType(64))

    return types.int64(vector), emit


@typed
def repeated(_: Any, vector: Any, lanes: Any) -> Any:
    """The vector again and again, until it has so many lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = [lane % vector.lanes for lane in range(lanes.literal_value)]
        return _shuffled(builder, arguments[0], chosen)

    return Vector(vector.dtype, lanes.literal_value)(vector, lanes), emit


@typed
def larger(_: Any, one: Any, other: Any) -> Any:
    """Of two scalars that are not NaN. Unlike `max`, it leaves a loop free to be vectorised."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = ("nnan", "nsz")
        return builder.select(
            builder.fcmp_ordered(">", *arguments, flags=flags), *arguments, flags=flags
        )

    return one(one, one), emit


def _define(operation: Callable[..., Any], instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        return next((side for side in (left, right) if isinstance(side, Vector)), None)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = signature.return_type

        def as_vector(kind: Any, value: Any) -> Any:
            if kind == result:
                return value
            scalar = context.cast(builder, value, kind, result.dtype)
            blank = ir.Constant(context.get_value_type(result), None)
            lane = builder.insert_element(blank, scalar, _INDEX(0))
            return _shuffled(builder, lane, [0] * result.lanes)

        operands = map(as_vector, signature.args, arguments)
        if result.dtype in types.signed_domain:  # integers wrap round
            return getattr(builder, instruction[1:])(*operands)
        return getattr(builder, instruction)(*operands, flags=_FLAGS)

    type_callable(operation)(lambda _: typer)
    for sides in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(operation, *sides)(emit)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

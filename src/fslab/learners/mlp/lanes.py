"""A numba value of eight floats, with arithmetic that treats each exactly as a lone float.

numba vectorises only long loops. Small networks have none, so they spell their vectors out.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

N_LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), N_LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _spread(builder: Any, value: Any) -> Any:
    """A float in every lane; lanes as they are."""
    if value.type == _VECTOR:
        return value
    vector = ir.Constant(_VECTOR, None)
    for lane in range(N_LANES):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    index = [*cgutils.unpack_tuple(builder, args[1]), context.get_constant(types.intp, 0)]
    first = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """``array[*index, :]`` of a C-ordered float array whose last axis is the lanes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _LANES(array, types.UniTuple(types.intp, array.ndim - 1)), build


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """``array[*index, :] = value``."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args)
        builder.store(_spread(builder, args[2]), address, align=8)

    return types.void(array, types.UniTuple(types.intp, array.ndim - 1), value), build


@intrinsic
def clip(_: Any, value: Any, low: Any, high: Any) -> Any:
    """A float or lanes, brought within two floats. NaN becomes the lower."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, low, high = (_spread(builder, each) if value == _LANES else each for each in args)
        x = builder.select(builder.fcmp_ordered(">", x, low), x, low)
        return builder.select(builder.fcmp_ordered("<", x, high), x, high)

    return value(value, types.float64, types.float64), build


def _define(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*(_spread(builder, each) for each in args))

        return _LANES(a, b), build

    def choose(a, b):  # type: ignore[no-untyped-def]  # numba compares it with the lambda's
        if _LANES in (a, b) and {a, b} <= {_LANES, types.float64}:
            return lambda a, b: apply(a, b)
        return None

    for each in operators:
        overload(each)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)

"""One kernel source for one query and for a block of them.

A vector holds a float for each node, shape (n,). A block holds `LANES` floats for each node, shape (n, LANES), one
cache line. In a kernel, `load` gives a float from a vector and a SIMD value from a block, and both take
+, −, *, / and abs.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LANES = 8
_LINE_BYTES = 64
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


def zeros(shape: tuple[int, ...]) -> Floats:
    """Zeros that start on a cache line, so that no node of a block straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + LANES)
    start = -memory.__array_interface__["data"][0] % _LINE_BYTES // memory.itemsize
    return memory[start : start + size].reshape(shape)


def by_lane(values: Floats) -> Floats:
    """A view with one column for each query, of a vector as of a block."""
    return values.reshape(len(values), -1)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()
register_model(_LanesType)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, _VECTOR))


def _element(array: Any) -> Any:
    if array.layout != "C" or array.dtype != types.float64:
        raise TypeError("Kernels take contiguous float64 arrays.")
    return types.float64 if array.ndim == 1 else _lanes


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, node = signature.args[:2]
    data = context.make_array(array)(context, builder, arguments[0]).data
    first = data if array.ndim == 1 else builder.bitcast(data, _VECTOR.as_pointer())
    return builder.gep(first, [context.cast(builder, arguments[1], node, types.intp)])


def _load(typing: Any, array: Any, node: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _element(array)(array, node), generate


def _store(typing: Any, array: Any, node: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.none(array, node, _element(array)), generate


def _prefetch(typing: Any, array: Any, node: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, flag = _address(context, builder, signature, arguments), ir.IntType(32)
        address = builder.bitcast(address, cgutils.voidptr_t)
        hint = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        builder.call(
            cgutils.get_or_insert_function(builder.module, hint, "llvm.prefetch.p0"), [address, *map(flag, (0, 3, 1))]
        )

    return types.none(array, node), generate


def _zero(typing: Any, array: Any) -> Any:
    return _element(array)(array), lambda context, *_: context.get_constant_null(_element(array))


def _add_up(typing: Any, total: Any, term: Any) -> Any:
    """total + term, in a sum whose order is free. That lets the compiler use SIMD on a loop over a vector."""
    return total(total, total), lambda _, builder, __, arguments: builder.fadd(
        *arguments, flags=["reassoc", "contract"]
    )


def _shortened(typing: Any, value: Any) -> Any:
    """Rounded to float32, which forgets in what order `add_up` took the terms that it came from."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        short = ir.VectorType(ir.FloatType(), LANES) if value == _lanes else ir.FloatType()
        return builder.fpext(builder.fptrunc(arguments[0], short), arguments[0].type)

    return value(value), generate


def _is_zero(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        differs = builder.fcmp_unordered("!=", arguments[0], arguments[0].type(None))
        flags = builder.bitcast(differs, ir.IntType(LANES if value == _lanes else 1))
        return builder.icmp_unsigned("==", flags, flags.type(0))

    return types.boolean(value), generate


load: Callable[[Floats, Any], Any] = intrinsic(_load)
store: Callable[[Floats, Any, Any], None] = intrinsic(_store)
prefetch: Callable[[NDArray[Any], Any], None] = intrinsic(_prefetch)
zero: Callable[[Floats], Any] = intrinsic(_zero)
add_up: Callable[[Any, Any], Any] = intrinsic(_add_up)
shortened: Callable[[Any], Any] = intrinsic(_shortened)
is_zero: Callable[[Any], bool] = intrinsic(_is_zero)


def _widened(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(symbols: list[Any], instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*(_widened(builder, value) for value in arguments), flags=["contract"])

    for symbol in symbols:
        type_callable(symbol)(lambda context: lambda left, right: _lanes if right == _lanes else None)
        lower_builtin(symbol, _LanesType, _LanesType)(generate)
        lower_builtin(symbol, types.float64, _LanesType)(generate)


def _absolute(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    fabs = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.fabs.v{LANES}f64")
    return builder.call(fabs, arguments)


_define([operator.add, operator.iadd], "fadd")
_define([operator.sub], "fsub")
_define([operator.mul], "fmul")
_define([operator.truediv], "fdiv")
type_callable(abs)(lambda context: lambda value: _lanes if value == _lanes else None)
lower_builtin(abs, _LanesType)(_absolute)

"""A number for kernels that holds `LANES` floats, one for each of as many models.

Arithmetic on it compiles to the processor's vector instructions, whatever their width. Loops over
the models would too, but cost several times more to enter than so few values take to compute.
In memory, the lanes are the last axis of a C-ordered array. Import this lazily: it loads Numba.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16

# Numba's annotation forgets that callers leave out an intrinsic's first argument.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_PLACES = ir.VectorType(ir.IntType(32), LANES)


class _Lanes(types.Type):
    """Of floats, or of the truth values that comparing them gives."""

    def __init__(self, element: Any) -> None:
        self.vector = ir.VectorType(element, LANES)
        super().__init__(name=f"lanes of {element}")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, kind.vector)


_FLOATS, _TRUTHS = _Lanes(ir.DoubleType()), _Lanes(ir.IntType(1))


def _vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """`value`, in every lane if it is a plain number."""
    if isinstance(kind, _Lanes):
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _PLACES(None))


def _lanewise(result: Any, build: Callable[..., Any], *kinds: Any) -> Any:
    """What an intrinsic returns, given how to `build` its result from whole vectors."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(_vector(context, builder, *pair) for pair in pairs))

    return result(*kinds), generate


def _call(name: str) -> Callable[..., Any]:
    def build(builder: Any, *vectors: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(vectors))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
        return builder.call(function, vectors)

    return build


def _pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, index_kinds = signature.args[:2]
    pairs = zip(cgutils.unpack_tuple(builder, values[1]), index_kinds, strict=True)
    index = [context.cast(builder, *pair, types.intp) for pair in pairs]
    array = context.make_array(kind)(context, builder, values[0])
    first = [*index, context.get_constant(types.intp, 0)]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, first)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """array[*index, :]"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, values), align=8, typ=_VECTOR)

    return _FLOATS(array, index), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """array[*index, :] = value"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _vector(context, builder, values[2], value)
        builder.store(vector, _pointer(context, builder, signature, values), align=8)

    return types.void(array, index, value), generate


@intrinsic
def filled(typing: Any, value: Any) -> Any:
    return _lanewise(_FLOATS, lambda builder, vector: vector, value)


@intrinsic
def where(typing: Any, condition: Any, yes: Any, no: Any) -> Any:
    return _lanewise(_FLOATS, ir.IRBuilder.select, condition, yes, no)


@intrinsic
def anywhere(typing: Any, condition: Any) -> Any:
    def build(builder: Any, truths: Any) -> Any:
        bits = ir.IntType(LANES)
        return builder.icmp_unsigned("!=", builder.bitcast(truths, bits), bits(0))

    return _lanewise(types.boolean, build, condition)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c, in one instruction where there is one."""
    return _lanewise(_FLOATS, _call("fmuladd"), a, b, c)


@intrinsic
def sqrt(typing: Any, value: Any) -> Any:
    return _lanewise(_FLOATS, _call("sqrt"), value)


def _define(operation: Any, result: Any, build: Callable[..., Any]) -> None:
    """Let an operator take lanes, on one side or on both."""
    type_callable(operation)(lambda context: lambda a, b: result if _FLOATS in (a, b) else None)
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(operation, *kinds)(_lanewise(result, build)[1])


_define(operator.add, _FLOATS, ir.IRBuilder.fadd)
_define(operator.sub, _FLOATS, ir.IRBuilder.fsub)
_define(operator.mul, _FLOATS, ir.IRBuilder.fmul)
_define(operator.truediv, _FLOATS, ir.IRBuilder.fdiv)
_define(operator.lt, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.eq, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("==", a, b))

"""For compiled loops: a row of a table as one value, which stays in the processor's registers.

Numba's own loops over a row go through memory at every pass, which is slower. Here
`load` gives a `Row`; + - * / work on rows and numbers; and `dot` and `store` end one.
A table must be C-contiguous, and its width a multiple of LANES that is known when compiling.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir

from listn.compiled import LINE, load_numba

numba = load_numba()
intrinsic: Callable[..., Any] = numba.extending.intrinsic
# The numbers in a register.
LANES = 8
_INDEX = ir.IntType(32)


def padded(columns: int) -> int:
    return -(-columns // LANES) * LANES


class Row(numba.types.Type):  # type: ignore[name-defined]
    def __init__(self, number: Any, width: int) -> None:
        super().__init__(f"Row({number}, {width})")
        self.number, self.width = number, width
        self.register = ir.VectorType(
            ir.FloatType() if number.bitwidth == 32 else ir.DoubleType(), LANES
        )


@numba.extending.register_model(Row)
class _InRegisters(numba.extending.models.PrimitiveModel):  # type: ignore[name-defined]
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, ir.ArrayType(row.register, row.width // LANES))


def _joined(builder: Any, registers: list[Any]) -> Any:
    value = ir.ArrayType(registers[0].type, len(registers))(None)
    for place, register in enumerate(registers):
        value = builder.insert_value(value, register, place)
    return value


def _registers(context: Any, builder: Any, value: Any, kind: Any, row: Row) -> list[Any]:
    """Those of a row, or of a number repeated to fill one."""
    if isinstance(kind, Row):
        return [builder.extract_value(value, place) for place in range(row.width // LANES)]
    number = context.cast(builder, value, kind, row.number)
    first = builder.insert_element(row.register(None), number, _INDEX(0))
    repeated = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))
    return [repeated] * (row.width // LANES)


def _addresses(context: Any, builder: Any, signature: Any, given: Any, row: Row) -> list[Any]:
    """Of each register's part of a row. The first two arguments are the table and its place."""
    if signature.args[0].layout != "C":
        raise TypeError("the table must be C-contiguous")
    table = context.make_array(signature.args[0])(context, builder, given[0]).data
    place = context.cast(builder, given[1], signature.args[1], numba.intp)
    start = builder.gep(table, [builder.mul(place, place.type(row.width))])
    start = builder.bitcast(start, row.register.as_pointer())
    return [builder.gep(start, [_INDEX(part)]) for part in range(row.width // LANES)]


@intrinsic(prefer_literal=True)
def load(_: Any, table: Any, place: Any, width: Any) -> Any:
    row = Row(table.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        addresses = _addresses(context, builder, signature, given, row)
        return _joined(builder, [builder.load(address, align=4) for address in addresses])

    return row(table, place, width), emit


@intrinsic
def store(_: Any, table: Any, place: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        for part, address in enumerate(_addresses(context, builder, signature, given, row)):
            builder.store(builder.extract_value(given[2], part), address, align=4)

    return numba.void(table, place, row), emit


@intrinsic(prefer_literal=True)
def prefetch(_: Any, table: Any, place: Any, width: Any) -> Any:
    """Starts to fetch `width` numbers into the cache, and does not wait. Any table will do."""
    size = width.literal_value

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        data = context.make_array(table)(context, builder, given[0]).data
        at = context.cast(builder, given[1], place, numba.intp)
        pointer = ir.PointerType(ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [pointer, _INDEX, _INDEX, _INDEX])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        start = builder.gep(data, [builder.mul(at, at.type(size))])
        for offset in range(0, size, LINE):
            address = builder.bitcast(builder.gep(start, [_INDEX(offset)]), pointer)
            # To be read, so that other cores keep their copies; to be kept close; data, not code.
            builder.call(function, [address, *map(_INDEX, (0, 3, 1))])

    return numba.void(table, place, width), emit


@intrinsic
def dot(_: Any, row: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        add, multiply = (partial(one, flags=["fast"]) for one in (builder.fadd, builder.fmul))
        left, right = (_registers(context, builder, value, row, row) for value in given)
        total = reduce(add, map(multiply, left, right, strict=True))
        number = row.register.element
        name = f"llvm.vector.reduce.fadd.v{LANES}{number.intrinsic_name}"
        kind = ir.FunctionType(number, [number, row.register])
        function = numba.core.cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [number(0), total], fastmath=["fast"])

    return row.number(row, other), emit


def _define(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        row = left if isinstance(left, Row) else right

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            operation = partial(getattr(builder, instruction), flags=["fast"])
            first = _registers(context, builder, given[0], left, row)
            second = _registers(context, builder, given[1], right, row)
            return _joined(builder, list(map(operation, first, second, strict=True)))

        return row(left, right), emit

    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, Row) or isinstance(right, Row) else None

    for one in operators:
        numba.extending.overload(one)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)

"""PHP's operators on exact values. Each gives None where it cannot be sure of the result."""

import operator
from collections.abc import Callable
from typing import Any

from queuesafe.php.model.literals import number
from queuesafe.php.model.values import NULL, Value

_NUMBERS = ("int", "float")
_Operation = Callable[[Any, Any], Any]
_ARITHMETIC: dict[str, _Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // b if a % b == 0 else a / b,
    "**": lambda a, b: a**b if abs(b) < 64 else float(a) ** b,
}
_ON_INTS: dict[str, _Operation] = {
    "%": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
    "<<": lambda a, b: ((a << min(b, 64)) + 2**63) % 2**64 - 2**63,
    ">>": operator.rshift,
}
_COMPARISONS: dict[str, _Operation] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def binary(sign: str, left: Value, right: Value) -> Value | None:
    if sign == "??" and left.exact:
        return right if left == NULL else left
    if sign in ("&&", "and", "||", "or"):
        decisive = sign in ("||", "or")
        if decisive in (left.truth, right.truth):
            return Value("bool", decisive)
        return None if None in (left.truth, right.truth) else Value("bool", not decisive)
    is_set = {left.kind, right.kind}.isdisjoint(("unknown", "mixed")) and (left == NULL) != (right == NULL)
    if sign in ("===", "!==") and is_set:
        return Value("bool", sign == "!==")
    if not (left.exact and right.exact):
        return None
    if sign in ("===", "!=="):
        return Value("bool", (left == right) == (sign == "==="))
    if sign == ".":
        first, second = _as_text(left), _as_text(right)
        return None if first is None or second is None else Value("string", first + second)
    if sign == "+" and left.kind == right.kind == "array":
        return Value("array", tuple((dict(left.items) | dict(right.items) | dict(left.items)).items()))
    return _calculate(sign, left, right) if left.kind in _NUMBERS and right.kind in _NUMBERS else None


def unary(sign: str, value: Value) -> Value | None:
    if sign == "!":
        return None if value.truth is None else Value("bool", not value.truth)
    if sign == "~":
        return binary("^", value, Value("int", -1))
    return binary("*", value, Value("int", -1 if sign == "-" else 1))


def array_key(value: Value) -> Value:
    """The key that PHP makes of a value: `'1'`, `1.0` and `true` are all 1."""
    if value.kind == "string" and len(value.text) < 19 and value.text.removeprefix(b"-").isdigit():
        return Value("int", int(value.text)) if b"%d" % int(value.text) == value.text else value
    if value.kind == "bool" or (value.kind == "float" and value.number % 1 == 0):
        return Value("int", int(value.number))
    return Value("string", b"") if value == NULL else value


def _calculate(sign: str, left: Value, right: Value) -> Value | None:
    if sign in _COMPARISONS:
        return Value("bool", _COMPARISONS[sign](left.data, right.data))
    operation = _ARITHMETIC.get(sign) or (_ON_INTS.get(sign) if left.kind == right.kind == "int" else None)
    try:
        return number(operation(left.data, right.data)) if operation else None
    except (ArithmeticError, TypeError, ValueError):
        return None


def _as_text(value: Value) -> bytes | None:
    if value.kind in ("null", "bool"):
        return b"1" if value.data else b""
    if value.kind in _NUMBERS:
        return b"%.14G" % value.number if value.kind == "float" else b"%d" % value.number
    return value.text if value.kind == "string" else None

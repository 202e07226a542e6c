"""PHP's operators. Each gives None where it cannot be sure of the result."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from queuesafe.php.model.literals import number
from queuesafe.php.model.values import (
    MIXED,
    NULL,
    Entries,
    Value,
    array_of,
    either,
    overridable,
    text_of_pieces,
)

_NUMBERS = ("int", "float")
_Operation = Callable[[Any, Any], Any]
_ARITHMETIC: dict[str, _Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // b if a % b == 0 else a / b,
    # Past the largest integer, PHP rounds in its own way.
    "**": lambda a, b: a**b if abs(float(a) ** b) < 2**63 else None,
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
    if sign == "??" and right == NULL:
        return left
    if sign == "??":
        return _first_unless(left.fallback == NULL, left, right) if _is_known(left.fallback) else None
    if sign == ".":
        return concatenated([left, right])
    if sign == "+" and left.entries and right.entries:
        ours, theirs = dict(left.entries.items), dict(right.entries.items)
        return array_of((ours | theirs | ours).items(), left.entries.is_open or right.entries.is_open)
    if sign in ("&&", "and", "||", "or"):
        decisive = sign in ("||", "or")
        if decisive in (left.truth, right.truth):
            return Value("bool", decisive)
        return None if None in (left.truth, right.truth) else Value("bool", not decisive)
    is_set = _is_known(left) and _is_known(right) and (left == NULL) != (right == NULL)
    if sign in ("===", "!==") and is_set:
        return Value("bool", sign == "!==")
    if not (left.exact and right.exact):
        return None
    if sign in ("===", "!=="):
        return Value("bool", (left == right) == (sign == "==="))
    if sign in ("==", "!=") and (is_equal := _is_loosely_equal(left, right)) is not None:
        return Value("bool", is_equal == (sign == "=="))
    return _calculate(sign, left, right) if left.kind in _NUMBERS and right.kind in _NUMBERS else None


def choice(condition: Value, holds: Value | None, fails: Value) -> Value | None:
    """`a ? b : c`, or without `holds`, `a ?: c`."""
    if holds is None:
        truth = condition.fallback.truth
        return None if truth is None else _first_unless(not truth, condition, fails)
    return either(holds, fails) if condition.truth is None else holds if condition.truth else fails


def concatenated(pieces: Sequence[Value]) -> Value:
    texts = [_as_text(piece.fallback) for piece in pieces]
    if None in texts:
        return text_of_pieces((piece.exact and cast("string", piece)) or piece for piece in pieces)
    return resting_on(pieces, Value("string", b"".join(filter(None, texts))))


def resting_on(operands: Sequence[Value], result: Value) -> Value:
    """What was worked out from fallbacks holds only as far as they do."""
    variables = frozenset(name for operand in operands for name in operand.variables)
    return (
        result if all(operand.fallback == operand for operand in operands) else overridable(result, variables)
    )


def cast(kind: str, given: Value) -> Value | None:
    value = given.fallback
    if kind == "array" and value.entries:
        return given
    if not value.exact:
        return None
    if kind == "array":
        return array_of([] if value == NULL else [(Value("int", 0), given)])
    text, result = _as_text(value), None
    if kind in ("bool", "boolean"):
        result = Value("bool", value.truth)
    elif kind == "string" and text is not None and not (value.kind == "float" and b"E" in text):
        result = Value("string", text)
    elif kind in ("int", "integer", "float") and text is not None:
        amount = _as_number(value, text)
        result = None if amount is None else number(amount if kind == "float" else int(amount))
    return result and resting_on([given], result)


def element(array: Value, key: Value) -> Value | None:
    """`$array[$key]`."""
    if array == NULL:
        return NULL
    if not (array.entries and key.exact):
        return None
    return dict(array.entries.items).get(array_key(key), None if array.entries.is_open else NULL)


def with_items(array: Entries, added: Iterable[tuple[Value | None, Value]]) -> Value:
    """An item without a key takes the next number. One whose key is not known leaves the array open."""
    items, is_open = dict(array.items), array.is_open
    following = max((int(key.number) + 1 for key in items if key.kind == "int"), default=0)
    for given, item in added:
        key = array_key(given) if given else Value("int", max(following, 0))
        is_open = is_open or not key.exact
        items |= {key: item} if key.exact else {}
        following = max(following, int(key.number) + 1) if key.kind == "int" and key.exact else following
    return array_of(items.items(), is_open)


def spread(array: Value) -> list[tuple[Value | None, Value]]:
    """The items that `...$array` or `array_merge()` adds."""
    items = array.entries.items if array.entries else ()
    rest = [(MIXED, array)] if not array.entries or array.entries.is_open else []
    return [*((None if key.kind == "int" else key, item) for key, item in items), *rest]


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


def _is_loosely_equal(left: Value, right: Value) -> bool | None:
    """None where it takes comparing arrays, or numbers other than plain digits."""
    kinds = {left.kind, right.kind}
    if left == right:
        return True
    texts = [_as_text(left) or b"", _as_text(right) or b""]
    if kinds <= {"int", "string"} and all(text.isdigit() and len(text) < 16 for text in texts):
        return int(texts[0]) == int(texts[1])
    if kinds <= {"null", "string"}:
        return None if all(re.match(rb"\s*[-+.\d]", text) for text in texts) else texts[0] == texts[1]
    if kinds & {"null", "bool"}:
        return left.truth == right.truth
    return left == right if kinds == {"case"} else None


def _calculate(sign: str, left: Value, right: Value) -> Value | None:
    if sign in _COMPARISONS:
        return Value("bool", _COMPARISONS[sign](left.data, right.data))
    operation = _ARITHMETIC.get(sign) or (_ON_INTS.get(sign) if left.kind == right.kind == "int" else None)
    try:
        return number(operation(left.data, right.data)) if operation else None
    except (ArithmeticError, TypeError, ValueError):
        return None


def _as_text(value: Value) -> bytes | None:
    if not value.exact:
        return None
    if value.kind in ("null", "bool"):
        return b"1" if value.data else b""
    if value.kind in _NUMBERS:
        return b"%.14G" % value.number if value.kind == "float" else b"%d" % value.number
    return value.text if value.kind == "string" else None


def _as_number(value: Value, text: bytes) -> float | None:
    if value.kind in _NUMBERS:
        return float(value.number) if abs(value.number) < 2**53 else None
    if not text or text[:1].isalpha():
        return 0.0
    return float(text) if text.isdigit() and len(text) < 16 else None


def _is_known(value: Value) -> bool:
    """Whether it is certain if it is null."""
    return value.kind not in ("unknown", "mixed") or value.entries is not None


def _first_unless(is_passed_over: bool, first: Value, second: Value) -> Value:
    return resting_on([first], second) if is_passed_over else first

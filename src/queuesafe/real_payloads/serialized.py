"""Reads the format of PHP's `serialize()`. No error repeats any of the input, which is customers' data."""

import re
from typing import Any, NamedTuple

from queuesafe import limits

NAME = r"[A-Za-z_\x80-\xff][\w\x80-\xff]*"
CLASS_NAME = re.compile(rf"(?=.{{1,500}}\Z){NAME}(?:\\{NAME})*\Z".encode())

# A key and the start of its value are one match, which halves the time that a payload takes.
_VALUE = (
    rb's:(\d{1,9}):"|i:([-+]?\d{1,19});|(N);|b:([01]);|a:(\d{1,9}):\{|O:(\d{1,9}):"|E:(\d{1,9}):"|C:(\d{1,9}):"'
    rb"|d:([-+]?(?:INF|NAN|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?));|r:(\d{1,9});|R:(\d{1,9});"
)
_STRING, _INT, _NULL, _BOOL, _ARRAY, _OBJECT, _ENUM, _CUSTOM, _FLOAT, _SAME, _ALIAS = range(4, 15)
_MEMBER = re.compile(rb'(?:s:(\d{1,9}):"([^"]*+)";|i:([-+]?\d{1,19});)(?:%s)' % _VALUE).match
_BARE = re.compile(rb"()()()(?:%s)" % _VALUE).match
_KEY = re.compile(rb's:(\d{1,9}):"').match
_COUNT = re.compile(rb'":(\d{1,9}):\{').match
_UNNUMBERED = object()


class Unreadable(Exception):
    """Its message completes the sentence "The payload ..."."""


class Object(NamedTuple):
    name: bytes
    members: dict[Any, Any]
    # What the class's own `Serializable::serialize()` returned.
    body: bytes | None = None


class EnumCase(NamedTuple):
    enum: bytes
    case: bytes


class BackReference(NamedTuple):
    """An array or object that came earlier. Since it is never followed, cycles do no harm."""

    target: Any


def unserialize(data: bytes, depth: int = 0) -> Any:
    """Strings are bytes and arrays are dicts. `depth` is that of the string which holds this data."""
    found: dict[Any, Any] = {}
    if _read(data, 0, found, None, [], depth) != len(data):
        raise Unreadable("has text after the end of its serialized value")
    return found[b""]


def _read(data: bytes, at: int, into: dict[Any, Any], count: int | None, seen: list[Any], depth: int) -> int:
    """Reads `count` members and their closing brace, or else one bare value. Returns where they end."""
    if depth > limits.PAYLOAD_DEPTH:
        raise Unreadable(f"nests deeper than the limit of {limits.PAYLOAD_DEPTH}")
    if len(seen) + (count or 0) > limits.PAYLOAD_VALUES:
        raise Unreadable(f"holds more than the limit of {limits.PAYLOAD_VALUES:,} values")
    key: Any
    value: Any
    for _ in range(1 if count is None else count):
        token = None if count is None else _MEMBER(data, at)
        if token and (key := token[2]) is None:
            key = int(token[3])
        elif not token or len(key) != int(token[1]):
            key, at = (b"", at) if count is None else _quoted_key(data, at)
            if not (token := _BARE(data, at)):
                raise _damaged()
        kind, at = token.lastindex or 0, token.end()
        if kind == _STRING:
            end = at + int(token[kind])
            value, at = data[at:end], end + 2
            if data[end:at] != b'";':
                raise _damaged()
        elif kind == _INT:
            value = int(token[kind])
        elif kind == _NULL:
            value = None
        elif kind == _ARRAY:
            value = into[key] = {}
            seen.append(value)
            at = _read(data, at, value, int(token[kind]), seen, depth + 1)
            continue
        elif kind in (_OBJECT, _CUSTOM):
            into[key], at = _object(data, at, int(token[kind]), kind == _CUSTOM, seen, depth)
            continue
        elif kind == _ALIAS:
            into[key] = _earlier(seen, int(token[kind]))
            continue
        else:
            value, at = _other(data, at, kind, token[kind], seen)
        into[key] = value
        seen.append(value)
    if count is not None and data[at : at + 1] != b"}":
        raise _damaged()
    return at + (count is not None)


def _quoted_key(data: bytes, at: int) -> tuple[bytes, int]:
    """A key that has a quotation mark in it."""
    start = _KEY(data, at)
    end = start.end() + int(start[1]) if start else 0
    if not start or data[end : end + 2] != b'";':
        raise _damaged()
    return data[start.end() : end], end + 2


def _object(
    data: bytes, at: int, length: int, custom: bool, seen: list[Any], depth: int
) -> tuple[Object, int]:
    name, size = data[at : at + length], _COUNT(data, at + length)
    if not size or not CLASS_NAME.match(name):
        raise _damaged()
    at, count = size.end(), int(size[1])
    found = Object(name, {}, data[at : at + count] if custom else None)
    seen.append(found)
    if not custom:
        return found, _read(data, at, found.members, count, seen, depth + 1)
    if data[at + count : at + count + 1] != b"}":
        raise _damaged()
    # PHP goes on numbering the values inside such a body, so later references cannot be resolved.
    seen[0] = _UNNUMBERED
    return found, at + count + 1


def _other(data: bytes, at: int, kind: int, text: bytes, seen: list[Any]) -> tuple[Any, int]:
    if kind == _BOOL:
        return text == b"1", at
    if kind == _FLOAT:
        return float(text), at
    if kind == _SAME:
        return _earlier(seen, int(text)), at
    end = at + int(text)
    enum, _, case = data[at:end].partition(b":")
    if data[end : end + 2] != b'";' or not (CLASS_NAME.match(enum) and CLASS_NAME.match(case)):
        raise _damaged()
    return EnumCase(enum, case), end + 2


def _earlier(seen: list[Any], number: int) -> Any:
    if seen and seen[0] is _UNNUMBERED:
        return BackReference(None)
    if not 0 < number <= len(seen):
        raise _damaged()
    target = seen[number - 1]
    return BackReference(target) if type(target) in (dict, Object) else target


def _damaged() -> Unreadable:
    return Unreadable("is cut short or damaged, as when an export drops NUL bytes or changes the encoding")

"""PHP's everyday functions. Each gives None where the result depends on more than is known."""

from collections.abc import Callable

from queuesafe.php.model.operators import (
    array_key,
    binary,
    cast,
    concatenated,
    resting_on,
    spread,
    with_items,
)
from queuesafe.php.model.values import MIXED, NO_ENTRIES, NULL, Entries, Value, array_of

_KINDS = {
    "is_null": ("null",),
    "is_bool": ("bool",),
    "is_int": ("int",),
    "is_float": ("float",),
    "is_string": ("string",),
    "is_array": ("array",),
    "is_scalar": ("bool", "int", "float", "string"),
    "is_object": ("case", "instance", "object"),
}
_VAGUE = ("unknown", "mixed")


_ON_TEXT: dict[str, Callable[[bytes], bytes]] = {
    "strval": bytes,
    "trim": lambda text: text.strip(b" \t\n\r\0\v"),
    "strtolower": bytes.lower,
    "strtoupper": bytes.upper,
}
_TEXT_TESTS: dict[str, Callable[[bytes, bytes], bool]] = {
    "str_contains": bytes.__contains__,
    "str_starts_with": bytes.startswith,
    "str_ends_with": bytes.endswith,
}
FUNCTIONS_WITH_RESULTS = frozenset(
    (
        *_TEXT_TESTS,
        *_KINDS,
        *_ON_TEXT,
        *("isset", "empty", "filled", "blank", "in_array", "array_key_exists", "key_exists", "count"),
        *("array_merge", "array_values", "array_filter", "array_unique", "implode", "explode", "sprintf"),
        "str_replace",
    )
)


def result_of(function: str, given: list[Value]) -> Value | None:
    if not given:
        return None
    if (truth := _answer(function, given)) is not None:
        return Value("bool", truth)
    if function == "array_merge":
        return with_items(NO_ENTRIES, (item for array in given for item in spread(array)))
    first = given[0]
    if len(given) == 1 and first.entries:
        return _of_array(function, first.entries)
    if function == "implode" and len(given) == 2 and (entries := given[1].entries) and not entries.is_open:
        return concatenated([piece for _, item in entries.items for piece in (first, item)][1:])
    if function == "sprintf" and first.kind == "string" and first.exact:
        return _formatted(first.text, given[1:])
    texts = [
        value.fallback.text for value in given if value.fallback.kind == "string" and value.fallback.exact
    ]
    if function in _ON_TEXT and len(texts) == len(given) == 1:
        return resting_on(given, Value("string", _ON_TEXT[function](texts[0])))
    if function == "str_replace" and len(texts) == len(given) == 3 and texts[0]:
        return resting_on(given, Value("string", texts[2].replace(texts[0], texts[1])))
    if function == "explode" and len(texts) == len(given) == 2 and texts[0]:
        pieces = ((None, Value("string", piece)) for piece in texts[1].split(texts[0]))
        return resting_on(given, with_items(NO_ENTRIES, pieces))
    return None


def _of_array(function: str, array: Entries) -> Value | None:
    values = [item for _, item in array.items]
    if function == "array_values":
        return with_items(Entries((), array.is_open), ((None, item) for item in values))
    if function == "array_filter":
        return array_of(((key, item) for key, item in array.items if item.truth is not False), array.is_open)
    if function == "array_unique":
        texts = [cast("string", item) or item for item in values]
        firsts = (pair for at, pair in enumerate(array.items) if texts[at] not in texts[:at])
        return array_of(firsts, array.is_open)
    is_counted = function == "count" and not array.is_open and all(item.exact for item in values)
    return Value("int", len(values)) if is_counted else None


def _formatted(pattern: bytes, given: list[Value]) -> Value | None:
    """With `%s` alone."""
    texts = [Value("string", text) for text in pattern.split(b"%s")]
    if len(texts) != len(given) + 1 or pattern.count(b"%") != len(given):
        return None
    return concatenated([*(piece for pair in zip(texts, given, strict=False) for piece in pair), texts[-1]])


def _answer(function: str, given: list[Value]) -> bool | None:
    if function == "isset":
        return False if NULL in given else None if any(value.kind in _VAGUE for value in given) else True
    first, last = given[0], given[-1]
    if function == "in_array" and given[1:2] == [Value("array", ())]:
        return False
    if first.kind in _VAGUE:
        return None
    if function in _KINDS:
        return first.kind in _KINDS[function]
    if function == "empty":
        return None if first.truth is None else not first.truth
    if function in ("filled", "blank") and first.exact:
        is_blank = first in (NULL, Value("array", ())) or (first.kind == "string" and not first.text.strip())
        return is_blank == (function == "blank")
    if function == "in_array" and len(given) > 1 and all(each.exact for each in given) and given[1].entries:
        sign = "===" if given[2:] == [Value("bool", True)] else "=="
        matches = {(binary(sign, first, item) or MIXED).truth for _, item in given[1].items}
        return True if True in matches else None if None in matches else False
    if function in _TEXT_TESTS and first.string is not None and last.string is not None:
        return _TEXT_TESTS[function](first.text, last.text)
    if function in ("array_key_exists", "key_exists") and first.exact and last.entries:
        item = dict(last.entries.items).get(array_key(first))
        return (None if last.entries.is_open else False) if item is None else item.kind not in _VAGUE or None
    return None

"""What `isset()`, `is_string()` and their like answer about a value whose kind or keys are known."""

from queuesafe.php.model.operators import array_key
from queuesafe.php.model.values import NULL, Value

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


def answer(function: str, given: list[Value]) -> bool | None:
    """None where it depends on more than is known."""
    if function == "isset":
        return False if NULL in given else None if any(value.kind in _VAGUE for value in given) else True
    if not given or given[0].kind in _VAGUE:
        return None
    first, last = given[0], given[-1]
    if function in _KINDS:
        return first.kind in _KINDS[function]
    if function == "empty":
        return None if first.truth is None else not first.truth
    if function in ("filled", "blank") and first == NULL:
        return function == "blank"
    if function in ("array_key_exists", "key_exists") and first.exact and last.exact and last.kind == "array":
        return array_key(first) in dict(last.items)
    return None

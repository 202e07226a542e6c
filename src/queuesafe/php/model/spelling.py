"""A value as PHP source. Whatever bytes a string holds, it stays one string on one line."""

import math
import re
from collections.abc import Callable

from queuesafe.php.model.source import decode, encode, short
from queuesafe.php.model.values import Value

_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\\": r"\\", '"': r"\"", "$": r"\$"}


def spell_value(value: Value, class_name: Callable[[str], str] = "\\{}".format) -> str:
    """`class_name` spells the name of an enum. A sample object spells itself."""
    if value.kind == "string":
        return spell_string(value.text)
    if value.kind == "case":
        return f"{class_name(value.case[0])}::{value.case[1]}"
    if value.kind == "array":
        is_list = all(key.data == at for at, (key, _) in enumerate(value.items))
        items = (
            ("" if is_list else f"{spell_value(key)} => ") + spell_value(item, class_name)
            for key, item in value.items
        )
        return f"[{', '.join(items)}]"
    if value.kind == "float":
        return repr(value.number) if math.isfinite(value.number) else repr(value.number).upper()
    if value.kind == "int":
        # PHP reads the digits before the sign, and these overflow into a float.
        return "PHP_INT_MIN" if value.number == -(2**63) else str(value.number)
    return (
        "null"
        if value.kind == "null"
        else str(value.data).lower()
        if value.kind == "bool"
        else str(value.data)
    )


def spell_string(data: bytes | str) -> str:
    text = decode(data) if isinstance(data, bytes) else data
    if text.isprintable():
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    escaped = "".join(_ESCAPES.get(char) or (char if char.isprintable() else _in_hex(char)) for char in text)
    # The keys of private properties are known as `\0`, which a digit after it would turn into another byte.
    return '"' + re.sub(r"(\\\\)|\\x00(?![0-7])", lambda found: found[1] or r"\0", escaped) + '"'


def _in_hex(char: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in encode(char))


def show(value: Value) -> str:
    """As PHP source where the value is exact, else as its type."""
    return spell_value(value, short) if value.exact else short(value.class_name or value.kind)

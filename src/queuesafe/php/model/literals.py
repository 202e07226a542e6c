"""Literals and PHP's own constants, by value."""

import re

from tree_sitter import Node

from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import descendants
from queuesafe.php.model.values import NULL, Value

_ESCAPE = rb"\\([nrtvef\\$\"]|[0-7]{1,3}|x[0-9A-Fa-f]{1,2}|u\{[0-9A-Fa-f]+\})"
_ESCAPED = dict(zip(b'nrtvef\\$"', b'\n\r\t\v\x1b\f\\$"', strict=True))
_TEXT_PARTS = ("string_content", "escape_sequence", "heredoc_start", "heredoc_end", "heredoc_body")

_INTEGERS = {
    "PHP_INT_MAX": 2**63 - 1,
    "PHP_INT_MIN": -(2**63),
    "JSON_UNESCAPED_SLASHES": 64,
    "JSON_PRETTY_PRINT": 128,
    "JSON_UNESCAPED_UNICODE": 256,
    "JSON_THROW_ON_ERROR": 1 << 22,
}
BUILT_IN_CONSTANTS = {name: Value("int", number) for name, number in _INTEGERS.items()} | {
    "NULL": NULL,
    "TRUE": Value("bool", True),
    "FALSE": Value("bool", False),
    "PHP_EOL": Value("string", b"\n"),
    "DIRECTORY_SEPARATOR": Value("string", b"/"),
    "DATE_ATOM": Value("string", rb"Y-m-d\TH:i:sP"),
}


def literal(node: Node, source: Source) -> Value | None:
    kind = node.type
    if kind == "null":
        return NULL
    if kind == "boolean":
        return Value("bool", source.word(node) == "true")
    if kind in ("integer", "float"):
        return _number(source.word(node).replace("_", ""), kind)
    if kind in ("string", "nowdoc") or (kind in ("encapsed_string", "heredoc") and not _interpolates(node)):
        # An editor or git may change a file's line ends; that is no edit to its strings.
        return Value("string", _string(source.raw(node).lstrip(b"bB").replace(b"\r\n", b"\n"), kind))
    return None


def literal_piece(node: Node, source: Source) -> Value | None:
    """The plain text between the variables of a string."""
    is_text = node.type in ("string_content", "escape_sequence")
    return Value("string", re.sub(_ESCAPE, _unescape, source.raw(node))) if is_text else None


def number(value: int | float) -> Value:
    """An int, unless it has overflowed as PHP's do."""
    if isinstance(value, int) and -(2**63) <= value < 2**63:
        return Value("int", value)
    return Value("float", float(value))


def _number(digits: str, kind: str) -> Value | None:
    try:
        if kind == "float":
            return Value("float", float(digits))
        return number(int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0))
    except (ValueError, OverflowError):
        return None


def _interpolates(node: Node) -> bool:
    return any(child.type not in _TEXT_PARTS or _interpolates(child) for child in node.named_children)


def _string(raw: bytes, kind: str) -> bytes:
    if kind == "string":
        return re.sub(rb"\\([\\'])", rb"\1", raw[1:-1]) if b"\\" in raw else raw[1:-1]
    if kind == "encapsed_string":
        return re.sub(_ESCAPE, _unescape, raw[1:-1])
    *lines, closing = raw.split(b"\n")
    indent = len(closing) - len(closing.lstrip())
    text = b"\n".join(line[indent:] for line in lines[1:])
    return (
        text if kind == "nowdoc" else re.sub(_ESCAPE, lambda m: m[0] if m[1] == b'"' else _unescape(m), text)
    )


def _unescape(match: re.Match[bytes]) -> bytes:
    escape = match[1]
    if escape[0] in _ESCAPED:
        return bytes([_ESCAPED[escape[0]]])
    if escape[:1] == b"u":
        return chr(min(int(escape[2:-1], 16), 0x10FFFF)).encode("utf-8", "surrogatepass")
    return bytes([int(escape[1:], 16) if escape[:1] == b"x" else int(escape, 8) % 256])


def literal_in(node: Node, text: Value, source: Source) -> Node | None:
    """Where an expression spells out a string, if it does."""
    return next(
        (n for n in descendants(node, "string", "encapsed_string") if literal(n, source) == text), None
    )

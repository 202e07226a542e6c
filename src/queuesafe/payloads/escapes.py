"""The backslash escapes of redis-cli, MySQL, PostgreSQL's COPY and JSON, which agree where they overlap."""

import re

from queuesafe.php.model.source import decode, encode

QUOTED = re.compile(r'"((?:[^"\\\n]++|\\.)*+)"')
_ESCAPE = re.compile(rb"\\(x[0-9a-fA-F]{2}|u0000|.)")
_CONTROLS = {b"0": b"\0", b"u0000": b"\0", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"a": b"\a", b"b": b"\b"}


def unescaped(text: str) -> str:
    # The two escapes that fill a payload are far quicker to replace than to match.
    quick = text.replace("\\\\", "\ud800").replace('\\"', '"')
    if "\\" not in quick:
        return quick.replace("\ud800", "\\")
    data = encode(quick.replace("\ud800", "\\\\"))
    pieces = data.split(b"\\\\")
    return decode(b"\\".join(_ESCAPE.sub(_byte, piece) if b"\\" in piece else piece for piece in pieces))


def with_nul_bytes(text: str) -> str:
    """For text in which nothing but NUL was escaped."""
    return re.sub(r"\\(?:u0000|x00|000|0)", "\0", text)


def _byte(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes.fromhex(code[1:].decode()) if len(code) == 3 else _CONTROLS.get(code, code)

"""What reaches a terminal or a log: no control characters from users' text, and colour only if wanted."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

_STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "1;33", "blue": "34"}


def printable(text: str) -> str:
    """The text on one line, with escape codes, bidi overrides and undecodable bytes spelled out."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _spelled(char) for char in text)


def _spelled(char: str) -> str:
    if "\udc80" <= char <= "\udcff":
        return f"\\x{ord(char) - 0xDC00:02x}"
    return ascii(char)[1:-1]


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "") not in ("", "0"):
        return True
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if wants_colour() else text


def write(text: str, stream: TextIO | None = None) -> None:
    """Prints, by default to standard output. A reader that leaves early changes no exit status."""
    stream = stream or sys.stdout
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        discard(stream)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Shows progress on one line of a terminal, and erases it at the end. A log gets none of it."""

    def show(text: str) -> None:
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            write(f"\r{text}\x1b[K", sys.stderr)

    try:
        yield show
    finally:
        show("")


def discard(stream: TextIO) -> None:
    """Keeps Python's last flush from failing again on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

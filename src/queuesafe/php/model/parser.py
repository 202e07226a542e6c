"""PHP bytes to a syntax tree."""

import mmap
import re
from collections.abc import Sequence
from functools import lru_cache
from importlib.machinery import PathFinder
from itertools import count

from tree_sitter import Language, Node, Parser, Range

from queuesafe import limits
from queuesafe.errors import CannotCheck

Span = tuple[int, int]


def _grammar() -> Language:
    """Loads the compiled grammar alone. Its package's own imports would cost most of a Python start."""
    package = PathFinder.find_spec("tree_sitter_php")
    spec = package and PathFinder.find_spec("tree_sitter_php._binding", package.submodule_search_locations)
    binding = spec and spec.loader and spec.loader.create_module(spec)
    if not (spec and spec.loader and binding):
        raise CannotCheck("tree-sitter-php is not installed; install queuesafe again.")
    spec.loader.exec_module(binding)
    return Language(binding.language_php())


class _Memory:
    _room = 0

    def make_room(self, size: int) -> None:
        """The parser crashes where it gets no memory, so room is asked for first. None of it is touched."""
        self._room -= size
        if self._room < 0:
            self._room = _BYTES_AHEAD
            try:
                mmap.mmap(-1, (size + _BYTES_AHEAD) * _TREE_BYTES_PER_BYTE + _OTHER_ROOM).close()
            except OSError:
                raise MemoryError from None


_MEMORY = _Memory()
_PARSER = Parser(_grammar())

# To PHP every byte above 127 is a letter. The grammar wants UTF-8, so it is shown a plain letter instead.
_HIGH_BYTES_AS_LETTERS = bytes(range(128)) + b"_" * 128
_ERROR_STEPS = 200
_TREE_BYTES_PER_BYTE = 100
_BYTES_AHEAD = 16 * 1024
_OTHER_ROOM = 8 * 1024 * 1024
_HALT = rb"(?im)^[ \t]*__halt_compiler\s*\(\s*\)"
# An array of nothing but literals, none of which is a class name.
_TABLE = (
    rb"""(?s)(?:=|return)\s*+(\[(?:[\s\d,.=>\[\]-]++|'(?:[^'\\]++|\\[^A-Z\\])*+'|"(?:[^"\\$]++|\\[^A-Z\\])*+\""""
    rb"""|true|false|null|//[^\n]*+|/\*.*?\*/)*+)(?<=\]);"""
)
_BLANKED = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

# Valid PHP that the grammar trips on. Each first group is overwritten with the filler, which keeps offsets.
_GRAMMAR_GAPS = (
    (rb"(\(\s*void\s*\))", b" "),
    (rb"[(,]\s*([a-z])[a-z_]*\s*:(?!:)", b"_"),
    (rb"\b(e)xit\s*\(\s*\w+\s*:", b"_"),
    (rb"\bconst\s+(?:\w+\s+)?(\w)\w*\s*=", b"_"),
    (rb"\binsteadof\s+[\w\\]+(\s*,[\w\\,\s]+)", b" "),
    (rb"\bas\s+(f)inal\s*;", b"_"),
    (rb"\bas\s+(final)\s", b" "),
    (rb"(\{\s*(?:final\s+)?&?[gs]et\b(?:[^{}]|\{[^{}]*\})*+\})\s*[,)]", b" "),
)


def parse(source: bytes, spans: Sequence[Span] = ()) -> Node | None:
    """The root of a tree whose offsets fit `source`, or None if it is far from being PHP.

    With `spans`, only those are read. Take text from `source`, never from the nodes.
    """
    shown = _shown(source)
    if _size(shown, spans) > limits.TABLE_BYTES:
        shown = re.sub(_TABLE, _as_one_token, shown)
    root = _parse_within_limit(shown, spans)
    if root and not root.has_error:
        return root
    mended = bytearray(shown)
    for pattern, filler in _GRAMMAR_GAPS:
        for gap in re.finditer(pattern, bytes(mended), re.IGNORECASE):
            mended[gap.start(1) : gap.end(1)] = re.sub(rb"[^\n]", filler, gap[1])
    return root if mended == shown else _parse_within_limit(bytes(mended), spans)


@lru_cache(maxsize=16)
def _shown(source: bytes) -> bytes:
    shown = source if source.isascii() else source.translate(_HIGH_BYTES_AS_LETTERS)
    halt = re.search(_HALT, shown) if b"halt_compiler" in shown else None
    return shown[: halt.start()] if halt else shown


def _as_one_token(found: re.Match[bytes]) -> bytes:
    """A large table becomes an expression that is compared by its text, as `limits.TABLE_BYTES` says."""
    table = found[1]
    if len(table) <= limits.TABLE_BYTES:
        return found[0]
    return found[0][: -len(table) - 1] + b"`" + table[1:-1].translate(_BLANKED) + b"`;"


def _size(text: bytes, spans: Sequence[Span]) -> int:
    return sum(end - start for start, end in spans) or len(text)


def _parse_within_limit(text: bytes, spans: Sequence[Span]) -> Node | None:
    """Recovering from error after error takes minutes in a large file, so there it is given up."""
    size = _size(text, spans)
    _MEMORY.make_room(size)
    _PARSER.included_ranges = _ranges(text, spans)
    if size < limits.BROKEN_FILE_BYTES:
        return _PARSER.parse(text).root_node
    errors = count()

    def gives_up(offset: int, has_error: bool) -> bool:
        return has_error and next(errors) > _ERROR_STEPS

    try:
        return _PARSER.parse(lambda at, _: text[at : at + 65536], progress_callback=gives_up).root_node
    except ValueError:
        _PARSER.reset()
        return None


def _ranges(text: bytes, spans: Sequence[Span]) -> list[Range]:
    points, row, last = [], 0, 0
    for at in (at for span in spans for at in span):
        row += text.count(b"\n", last, at)
        points.append((row, at - text.rfind(b"\n", 0, at) - 1))
        last = at
    return [Range(points[2 * n], points[2 * n + 1], *span) for n, span in enumerate(spans)]

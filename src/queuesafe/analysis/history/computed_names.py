"""Whether code may put a class's name together at run time, so that no search for the name finds it."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from queuesafe.php.source import Source, encode, fold
from queuesafe.php.syntax import ancestors, field, operator, parts

# In lower-case text: a name that breaks off after a backslash, or one built on another.
_BREAKS_OFF = re.compile(rb"""\\(\w*)(?:['"]\s*[.,;)]|[{$%])""")
_BUILT_ON = [
    re.compile(name + rb"""\s*\.\s*['"$]""")
    for name in (b"__namespace__", b"::class", rb"get_class\([^()]*\)")
]
_FOLDER = re.compile(rb"""app(?:_path\(\s*['"]|/)([\w/]+)""")
_LISTS_FILES = (b"glob(", b"files(", b"finder", b"scandir(", b"directoryiterator", b"discover")
_STRINGS = ("string", "encapsed_string")
_ANYTHING = b"\0"


class ComputedNames:
    def __init__(self, names: Collection[str]) -> None:
        self._names = {name: encode(fold(name)) for name in names}

    def in_file(self, path: str, content: bytes, lowered: bytes) -> set[str]:
        """Those of the names that a file may put together, or find by listing their folder."""
        found = self._in_listed_folders(lowered)
        offsets = [m.start() for m in _BREAKS_OFF.finditer(lowered) if self._may_start_one(lowered, m)]
        offsets += [match.end() - 1 for pattern in _BUILT_ON for match in pattern.finditer(lowered)]
        if offsets:
            source = Source(path, content)
            for template in _templates(source, offsets):
                pattern = re.compile(b".*".join(map(re.escape, template.split(_ANYTHING))))
                found |= {name for name, key in self._names.items() if pattern.fullmatch(key)}
        return found

    def _may_start_one(self, text: bytes, match: re.Match[bytes]) -> bool:
        before = text[max(0, match.start() - 100) : match.start()].rstrip(b"\\")
        segment = before[len(before.rstrip(b"abcdefghijklmnopqrstuvwxyz0123456789_")) :]
        piece = b"\\%s\\%s" % (segment, match[1])
        return bool(segment) and any(piece in b"\\" + key for key in self._names.values())

    def _in_listed_folders(self, text: bytes) -> set[str]:
        folders = tuple(
            b"\\".join([b"app", *path.strip(b"/").split(b"/"), b""]) for path in _FOLDER.findall(text)
        )
        inside = {name for name, key in self._names.items() if key.startswith(folders)}
        return inside if inside and any(call in text for call in _LISTS_FILES) else set()


def _templates(source: Source, offsets: list[int]) -> Iterator[bytes]:
    """The strings around these places, with a wildcard for each part that is not written out."""
    for offset in offsets:
        node = source.node_at(offset, offset + 1)
        if node is None or node.type == "comment":
            continue
        whole = node
        for outer in ancestors(node):
            if outer.type in (*_STRINGS, "variable_name") or operator(outer) == ".":
                whole = outer
            else:
                break
        text = re.sub(rb"\\+", rb"\\", _template(whole, source)).lstrip(b"\\")
        text = re.sub(rb"%(?:\d+\$)?s|\{\w*\}", _ANYTHING, text)
        # A namespace alone is there to have a name added.
        text += _ANYTHING if text.endswith(b"\\") else b""
        text = re.sub(rb"\0+", _ANYTHING, text)
        if _ANYTHING in text and text.strip(b"\0\\") and text.count(_ANYTHING) < 8:
            yield text


def _template(node: Node, source: Source) -> bytes:
    if node.type in ("string_content", "escape_sequence"):
        return source.raw(node).lower()
    if node.type in _STRINGS:
        return b"".join(_template(piece, source) for piece in parts(node))
    if operator(node) == ".":
        return _template(field(node, "left"), source) + _template(field(node, "right"), source)
    if source.word(node) == "__namespace__":
        return encode(fold(source.scope(node).namespace))
    if source.word(node).endswith("::class") and parts(node)[0].type in ("name", "qualified_name"):
        return encode(fold(source.resolve(parts(node)[0])))
    return _ANYTHING

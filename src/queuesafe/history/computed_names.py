"""Whether code may put a class's name together at run time, so that no search for the name finds it."""

import re
from collections.abc import Collection, Iterator
from itertools import product
from math import prod

from tree_sitter import Node

from queuesafe.php.model.source import Source, encode, fold
from queuesafe.php.model.syntax import (
    CALLS,
    FUNCTIONS,
    NAMES,
    ancestors,
    enclosing,
    field,
    operator,
    part,
    parts,
)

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
_MOST_WILDCARDS = 8
_MOST_SPELLINGS = 64


class ComputedNames:
    def __init__(self, names: Collection[str]) -> None:
        self._names = {name: encode(fold(name)) for name in names}

    def in_file(self, path: str, content: bytes, lowered: bytes) -> set[str]:
        """Those of the names that a file may put together, or find by listing their folder."""
        found = self._in_listed_folders(lowered)
        offsets = [m.start() for m in _BREAKS_OFF.finditer(lowered) if self._may_start_one(lowered, m)]
        offsets += [match.end() - 1 for pattern in _BUILT_ON for match in pattern.finditer(lowered)]
        if offsets:
            source = Source(path, content, lazy=True)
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
        for text in _spellings(whole, source):
            text = re.sub(rb"%(?:\d+\$)?s|\{\w*\}", _ANYTHING, re.sub(rb"\\+", rb"\\", text).lstrip(b"\\"))
            # A namespace alone is there to have a name added.
            text = re.sub(rb"\0+", _ANYTHING, text + _ANYTHING if text.endswith(b"\\") else text)
            is_written_out = whole.type == "string" and _ANYTHING not in text
            if not is_written_out and text.strip(b"\0\\") and text.count(_ANYTHING) < _MOST_WILDCARDS:
                yield text


def _spellings(node: Node, source: Source) -> list[bytes]:
    if node.type in ("string_content", "escape_sequence"):
        return [source.raw(node).lower()]
    if node.type in _STRINGS or operator(node) == ".":
        pieces = [_spellings(piece, source) for piece in parts(node) if piece.type != "comment"]
        if prod(map(len, pieces)) <= _MOST_SPELLINGS:
            return [b"".join(choice) for choice in product(*pieces)]
        return [b"".join(piece[0] if len(piece) == 1 else _ANYTHING for piece in pieces)]
    if source.word(node) == "__namespace__":
        return [encode(fold(source.scope(node).namespace))]
    if source.word(node).endswith("::class") and parts(node)[0].type in NAMES:
        return [encode(fold(source.resolve(parts(node)[0])))]
    return (_passed_for(node, source) if node.type == "variable_name" else None) or [_ANYTHING]


def _passed_for(variable: Node, source: Source) -> list[bytes] | None:
    """The strings that a private method's parameter is given, if every call writes one out."""
    method = enclosing(variable, *FUNCTIONS)
    if method is None or source.word(part(method, "visibility_modifier")) != "private":
        return None
    name, own_name = source.text(variable), field(method, "name")
    parameters = [source.text(field(p, "name")) for p in parts(field(method, "parameters"))]
    if name not in parameters or len([*source.variables(name, method)]) != 2:
        return None
    found = []
    for use in (
        use for use in source.nodes_named(source.text(own_name)) if use != own_name and use.type != "comment"
    ):
        given = parts(part(use.parent, "arguments")) if use.parent and use.parent.type in CALLS else []
        argument = [parts(each) for each in given[parameters.index(name) :][:1]]
        if [[node.type for node in nodes] for nodes in argument] != [["string"]]:
            return None
        found.append(source.raw(argument[0][0])[1:-1].lower())
    return found

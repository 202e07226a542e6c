"""Boils one version of a file down to the code that a watch is about, so that versions can be compared."""

from collections.abc import Collection, Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.history.by_name import builds_by_name, may_build_by_name
from queuesafe.history.window import Watch
from queuesafe.php.body.destinations import destinations, receiver_text
from queuesafe.php.body.references import Reference, class_at, references
from queuesafe.php.index.headings import declared_words
from queuesafe.php.index.old_texts import functions_with, has_any_of, has_word, lines_with, words_among
from queuesafe.php.model.declarations import Class, read_classes
from queuesafe.php.model.library import File
from queuesafe.php.model.source import Source, encode, fold, short
from queuesafe.php.model.syntax import CALLS, CLOSURES, descendants, enclosing, field, parts

_MEMBERS = ("method_declaration", "function_definition", "property_declaration", "const_declaration")
_DELAYS = (b"delay", b"later")
_Code = tuple[list[Hashable], list[Hashable]]


class Marks(NamedTuple):
    """Hashes of pieces of code."""

    # What decides whether, where and for how long it is queued.
    uses: frozenset[int] = frozenset()
    # What decides only what is in it.
    state: frozenset[int] = frozenset()


class MarkReader:
    """A file is parsed only if it has a watched word, in a function that no other version of it had."""

    def __init__(self, watches: Collection[Watch]) -> None:
        self._by_word: dict[bytes, list[Watch]] = {}
        for watch in watches:
            for word in watch.all_words:
                self._by_word.setdefault(_lowered(word), []).append(watch)
        self._uses: dict[Hashable, _Code] = {}

    def read(self, path: str, content: bytes, wanted: set[Watch]) -> dict[Watch, Marks]:
        text = _Text(path, content)
        words = set(words_among(text.lowered, self._by_word))
        watches = {watch for word in words for watch in self._by_word[word]} & wanted
        watches.update(watch for watch in wanted if watch.by_name and text.builds_by_name)
        found = {watch: self._marks(text, watch, words) for watch in watches}
        return {watch: marks for watch, marks in found.items() if any(marks)}

    def _marks(self, text: "_Text", watch: Watch, present: set[bytes]) -> Marks:
        uses: list[Hashable] = [*text.builds_by_name] if watch.by_name else []
        state: list[Hashable] = []
        for term in watch.words if not watch.paths or text.path in watch.paths else ():
            for code in text.around(term) if _lowered(term) in present else ():
                (uses if has_any_of(code.lower(), _DELAYS) else state).append(code)
        for name, word in ((name, _lowered(short(name))) for name in watch.classes):
            if word in present and not text.is_php:
                uses += text.around(short(name))
            elif word in present:
                key = text.path, name, hash(functions_with(text.lowered, word))
                is_own = word in declared_words(text.lowered)
                if is_own or key not in self._uses:
                    self._uses[key] = _of_uses([*references(text.file, name)])
                uses += self._uses[key][0]
                state += self._uses[key][1] if watch.members else []
                for declared in (c for c in text.file.classes if c.key == fold(name)) if is_own else ():
                    uses += _of_heading(declared)
                    state.append(tuple(_of_members(declared, watch)))
        return Marks(*(frozenset(hash((text.path, mark)) for mark in marks) for marks in (uses, state)))


class _Text:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self._content, self.lowered = path, content, content.lower()
        self.is_php = path.endswith(".php") and not path.endswith(".blade.php")

    @cached_property
    def file(self) -> File:
        source = Source(self.path, self._content, lazy=True)
        return File(source, read_classes(source))

    @cached_property
    def builds_by_name(self) -> list[Hashable]:
        builds = builds_by_name(self.file.source) if self.is_php and may_build_by_name(self.lowered) else ()
        return [(self.file.source.raw(node), _handed_to(node, self.file.source)) for node, _ in builds]

    def around(self, word: str) -> list[bytes]:
        if not self.is_php:
            return [*lines_with(self.lowered, _lowered(word))]
        nodes = (node for node in self.file.source.nodes_named(word) if node.type != "comment")
        statements = ("expression_statement", "return_statement", *_MEMBERS)
        return [self.file.source.raw(enclosing(node, *statements) or node) for node in nodes]


def _lowered(word: str) -> bytes:
    return encode(fold(word))


def _of_uses(found: list[Reference]) -> _Code:
    """Where each object goes; and the code around it, which decides what it is given."""
    uses: list[Hashable] = []
    state: list[Hashable] = []
    for kind, node, file in found:
        source, host = file.source, class_at(file, node)
        around = source.raw(enclosing(node, *_MEMBERS) or enclosing(node, "expression_statement") or node)
        what = (host.key, *host.supertypes) if kind == "type" and host else source.word(field(node, "name"))
        uses.append((kind, what if kind != "new" else "", _handed_to(node, source)))
        if kind in ("new", "call"):
            (uses if has_any_of(around.lower(), _DELAYS) else state).append(around)
    return uses, state


def _handed_to(node: Node, source: Source) -> frozenset[str]:
    reached = (each.node for each in destinations(node, source) if each.argument)
    return frozenset(receiver_text(to, source) if to.type in CALLS else to.type for to in reached)


def _of_heading(declared: Class) -> Iterator[Hashable]:
    """With the delays that it asks for and the closures that it queues."""
    source = declared.source
    yield declared.key, declared.concrete, *declared.supertypes
    members = map(source.raw, parts(field(declared.node, "body")))
    yield from (text for text in members if has_any_of(text.lower(), [b"$delay", b"delay("]))
    calls = (name.parent for name in source.names_before("dispatch", b"(") if name.parent)
    yield from (source.raw(closure) for call in calls for closure in descendants(call, *CLOSURES))


def _of_members(declared: Class, watch: Watch) -> Iterator[Hashable]:
    """The code that names a watched member before it is queued, or that has a say in all that is stored."""
    source = declared.source
    yield declared.key
    for member in parts(field(declared.node, "body")):
        name, code = source.word(member.child_by_field_name("name")), source.raw(member)
        decides_all = watch.members and name in ("__serialize", "__sleep", "via")
        if decides_all or (
            name not in watch.idle_methods and any(has_word(code.lower(), w) for w in watch.members)
        ):
            yield code
        elif name in watch.members:
            yield name

"""Boils one version of a file down to the code that a watch is about, so that versions can be compared."""

import gc
from collections.abc import Collection, Hashable, Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.history.by_name import computed_builds
from queuesafe.history.watches import Marks, Watch
from queuesafe.laravel.framework.queue_calls import BUILDERS, sink
from queuesafe.laravel.reachability.call_sites import built_by
from queuesafe.php.body.access import WRITES, classify
from queuesafe.php.body.destinations import Destination, destinations, receiver_text
from queuesafe.php.body.references import Reference, class_at, references
from queuesafe.php.index.headings import declared_words
from queuesafe.php.index.sifting import (
    has_any_of,
    has_word,
    lines_with,
    may_name,
    methods_with,
    statement_at,
    words_among,
)
from queuesafe.php.model.declarations import Class, read_classes
from queuesafe.php.model.library import File, Library
from queuesafe.php.model.parser import Span
from queuesafe.php.model.source import Source, encode, fold, short
from queuesafe.php.model.syntax import (
    CALLS,
    CLOSURES,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    ancestors,
    arguments,
    contains,
    enclosing,
    field,
    parts,
)

_MEMBERS = ("method_declaration", "function_definition", "property_declaration", "const_declaration")
_STATEMENTS = ("expression_statement", "return_statement", *_MEMBERS)
_OPTIONS = (b"$delay", b"delay(", b"$connection", b"onconnection", b"viaconnection")
_DELAYS = (b"delay", b"later")


class _Use(NamedTuple):
    """One reference to a class, or its declaration."""

    kind: str
    # All that decides whether the object is queued there, and whether it can be.
    way: Hashable
    may_store: bool
    # The function or statement around it.
    code: bytes = b""


class MarkReader:
    """A file is parsed only if it has a watched word, in a function that no other version of it had."""

    def __init__(self, library: Library, watches: Collection[Watch]) -> None:
        self._library = library
        self._by_word: dict[bytes, list[Watch]] = {}
        for watch in watches:
            for word in watch.all_words:
                self._by_word.setdefault(_lowered(word), []).append(watch)

    def read(self, path: str, content: bytes, wanted: set[Watch]) -> dict[Watch, Marks]:
        text = _Text(path, content)
        words = set(words_among(text.lowered, self._by_word))
        watches = {watch for word in words for watch in self._by_word[word]} & wanted
        watches.update(watch for watch in wanted if watch.minds_builders and text.builds_by_name)
        found = {watch: self._marks(text, watch, words) for watch in watches}
        if "file" in vars(text):
            # A tree is held by a cycle, and thousands may be read.
            del text
            gc.collect(0)
        return {watch: marks for watch, marks in found.items() if any(marks)}

    def _marks(self, text: "_Text", watch: Watch, present: set[bytes]) -> Marks:
        uses: list[Hashable] = [*text.builds_by_name] if watch.minds_builders else []
        state: list[Hashable] = []
        terms = watch.words if not watch.paths or text.path in watch.paths else ()
        for term in (*terms, *(name for path, name in watch.helpers if path == text.path)):
            for code in text.around(term) if _lowered(term) in present else ():
                (uses if watch.helpers or has_any_of(code.lower(), _DELAYS) else state).append(code)
        for name, word in ((name, _lowered(short(name))) for name in watch.classes):
            if word in present and not text.is_php:
                uses += text.around(short(name)) if watch.minds_builders else []
            elif word in present:
                if name not in text.known:
                    is_meant = may_name(text.lowered, _lowered(name))
                    is_own = is_meant and word in text.declared_words
                    text.known[name] = is_own, [*self._uses_in(text, name, is_own)] if is_meant else []
                is_own, found = text.known[name]
                for use in found:
                    is_given = watch.minds_values and use.kind in ("new", "call")
                    names_member = any(
                        has_word(use.code.lower(), each) for each in watch.members or () if each
                    )
                    uses += [use.way] if use.may_store or watch.minds_builders else []
                    state += [use.code] if is_given or names_member or watch.members is None else []
                if is_own and watch.members is None:
                    state.append(text.lowered)
                elif is_own:
                    state += (tuple(_of_members(c, watch)) for c in text.file.classes if c.key == fold(name))
        return Marks(*(frozenset(hash((text.path, mark)) for mark in marks) for marks in (uses, state)))

    def _uses_in(self, text: "_Text", name: str, is_own: bool) -> Iterator[_Use]:
        signs = _lowered(short(name)), *((b"dispatch(f", b"::dispatch", *_OPTIONS) if is_own else ())
        for span, piece in methods_with(text.lowered, signs):
            # It holds for every version of the file that has this piece.
            yield from self._library.fact_about(
                (text.path, piece), (_use, name), partial(text.uses, name, span)
            )


class _Text:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self._content, self.lowered = path, content, content.lower()
        self.is_php = path.endswith(".php") and not path.endswith(".blade.php")

        # Whether it may declare a class, and its uses of it, which several watches may ask for.
        self.known: dict[str, tuple[bool, list[_Use]]] = {}

    @cached_property
    def declared_words(self) -> frozenset[bytes]:
        return declared_words(self.lowered)

    @cached_property
    def file(self) -> File:
        source = Source(self.path, self._content, lazy=True)
        return File(source, read_classes(source))

    @cached_property
    def builds_by_name(self) -> list[bytes]:
        return [statement_at(self.lowered, at) for at in computed_builds(self.lowered)] if self.is_php else []

    def uses(self, name: str, span: Span) -> list[_Use]:
        own = (_declaration(declared, span) for declared in self.file.classes if declared.key == fold(name))
        return [*map(_use, references(self.file, name, [span])), *own]

    def around(self, word: str) -> list[bytes]:
        if not self.is_php:
            return [*lines_with(self.lowered, _lowered(word))]
        nodes = (node for node in self.file.source.nodes_named(word) if node.type != "comment")
        return [self.file.source.raw(enclosing(node, *_STATEMENTS) or node) for node in nodes]


@cache
def _lowered(word: str) -> bytes:
    return encode(fold(word))


def _use(reference: Reference) -> _Use:
    kind, node, file = reference
    source, host, member = file.source, class_at(file, node), enclosing(node, *_MEMBERS)
    code = source.raw((kind != "name" and member) or enclosing(node, *_STATEMENTS) or node)
    if kind == "type" and host and member and node.type != "variable_name":
        # A class keeps it in a property, or listens to it.
        is_kept = member.type == "property_declaration" or source.word(field(member, "name")) == "__construct"
        return _Use(kind, (host.key, *host.supertypes, is_kept), is_kept or bool(host.interfaces))
    reached = [each for each in destinations(node, source) if each.argument]
    calls = [each for each in reached if each.node.type in CALLS]
    called = source.called(node) if kind == "call" else ""
    may_store = (
        kind == "new"
        or called in BUILDERS
        or any(sink(each, source) or built_by(each.node, file) for each in reached)
        or bool(called and sink(Destination(node, node), source))
    )
    # Such as `->afterResponse()`, which keeps it out of the queue.
    chained = frozenset(source.called(outer) for outer in ancestors(node) if outer.type in METHOD_CALLS)
    options = (
        code if kind in ("new", "call") and has_any_of(code.lower(), (*_DELAYS, b"onconnection")) else b""
    )
    way = kind, called, chained, frozenset(receiver_text(each.node, source) for each in calls), options
    return _Use(kind, way, may_store, code if may_store or kind == "name" else b"")


def _declaration(declared: Class, span: Span) -> _Use:
    """Its heading, and for a span of its code any delay or connection, and whether it queues a closure."""
    source, code = declared.source, declared.source.lowered[slice(*span)]
    names = (
        source.node_at(at, at + len("dispatch"))
        for at in source.offsets("dispatch")
        if span[0] <= at < span[1]
    )
    queues_closure = any(
        given.type in CLOSURES for name in names if name and name.parent for given in arguments(name.parent)
    )
    options = code if has_any_of(code, _OPTIONS) else b""
    return _Use("declaration", (declared.concrete, *declared.supertypes, options, queues_closure), True)


def _of_members(declared: Class, watch: Watch) -> Iterator[Hashable]:
    """The code that names a watched member before it is queued, or that has a say in all that is stored."""
    source, members = declared.source, watch.members or frozenset()
    yield declared.key
    for member in parts(field(declared.node, "body")):
        name, code = source.word(member.child_by_field_name("name")), source.raw(member)
        decides_all = members and name in ("__serialize", "__sleep", "via")
        is_named = name not in watch.idle_methods and any(has_word(code.lower(), each) for each in members)
        if decides_all or (is_named and (watch.minds_values or member.type != "method_declaration")):
            yield code
        elif is_named:
            yield from _writes_in(source.whole(member), source, members)
        elif name in members:
            yield name
    yield from (
        source.raw(prop.declaration) for name, prop in declared.properties.items() if fold(name) in members
    )


def _writes_in(method: Node, source: Source, names: frozenset[str]) -> Iterator[bytes]:
    """Each of its statements that assigns to one of these properties."""
    fetches = (
        word.parent for name in sorted(names) for word in source.nodes_named(name, method) if word.parent
    )
    writes = [
        each for each in fetches if each.type in PROPERTY_FETCHES and classify(each, source).kind in WRITES
    ]
    return (
        source.raw(each) for each in parts(field(method, "body")) if any(contains(each, w) for w in writes)
    )

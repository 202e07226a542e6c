"""Whether a class or a file means what it meant, once some names are substituted."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.change.class_renames import successor
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import is_hook
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.body.canonical import Form, Reading, Substitutes, canonical, depends_on_object
from queuesafe.php.body.context import Context
from queuesafe.php.model.declarations import Class, Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import CLASS_LIKES, Source
from queuesafe.php.model.syntax import contains, field, part, parts

_NOT_CODE = ("php_tag", "namespace_use_declaration", "declare_statement", *CLASS_LIKES)
_NEVER_ON_THE_WORKER = ("__construct", "__unserialize")


class Comparison:
    """`substitutes` apply to the new code, and should give the old code back."""

    def __init__(self, restoration: Restoration, substitutes: Substitutes) -> None:
        self.restoration, self.substitutes = restoration, substitutes
        # The classes that have been taken for another so far.
        self.renamed: list[Class] = []

    def current_name(self, name: str) -> str:
        """What the new code calls a class of the old code."""
        writer, reader = self.restoration.writer, self.restoration.reader
        was = writer.codebase.find(name)
        if was is None or not writer.codebase.owns(was):
            return name
        kept = load(reader, name)
        now = kept.declared if kept else successor(writer, reader, was)
        if now and now.name != was.name and was not in self.renamed:
            self.renamed.append(was)
        return now.name if now else name

    def is_same_file(self, path: str) -> bool:
        was, now = (side.codebase.file(path) for side in (self.restoration.writer, self.restoration.reader))
        if was is None or was.source.unreadable or not all(map(self.is_same_class, was.classes)):
            return False
        before = [*self._outside_classes(self.restoration.writer, was.source)]
        return before == ([*self._outside_classes(self.restoration.reader, now.source)] if now else [])

    def is_same_class(self, was: Class, stored: tuple[Shape, Shape] | None = None) -> bool:
        """With `stored`, as part of that stored class, where only what a worker runs is compared."""
        writer, reader = self.restoration.writer, self.restoration.reader
        now = reader.codebase.find(self.current_name(was.name))
        old, new = stored or (writer.codebase.shape_of(was), now and reader.codebase.shape_of(now))
        if not (now and old and new) or was.source.unreadable or now.source.unreadable:
            return False
        if {*map(self.current_name, was.supertypes)} != {*now.supertypes}:
            return False
        before, after = self._reading(writer, was, old), self._reading(reader, now, new)
        names = [name for name in was.methods if not (stored and name in _NEVER_ON_THE_WORKER)]
        added = now.methods.keys() - was.methods.keys() - {*(_NEVER_ON_THE_WORKER if stored else ())}
        if not {*names} <= now.methods.keys() or any(_runs_uncalled(name, old) for name in added):
            return False
        pairs = ((was.methods[name], now.methods[name]) for name in names)
        edited = (pair for pair in pairs if not self._is_untouched(*pair))
        if any(canonical(one.node, before) != canonical(other.node, after) for one, other in edited):
            return False
        had = {canonical(node, before) for node in _declarations(was, not stored)}
        has = {canonical(node, after) for node in _declarations(now, not stored)}
        # A model's new accessor or `$casts` changes what it does, though no call changes.
        is_open = not stored and (old.unknown or any(stub.kind == "class" for stub in old.stubs))
        return had == has and not added if is_open else had <= has

    def _is_untouched(self, was: Method, now: Method) -> bool:
        """The same text among the same imports, which spares reading most of a long class."""
        scopes = (method.source.scope(method.declaration) for method in (was, now))
        return (
            was.source.raw(was.declaration) == now.source.raw(now.declaration)
            and next(scopes)[1:] == next(scopes)[1:]
            and was.owner.name == now.owner.name
            and not any(contains(now.declaration, node) for node in self.substitutes)
            and not _depends_on_object(self.restoration.reader, now)
        )

    def _reading(self, side: Revision, declared: Class, shape: Shape) -> Reading:
        whole = " ".join([shape.name, *sorted(prop.name for prop in shape.properties)])
        context = Context(declared.source, shape.declared if declared.kind == "trait" else declared)
        return self._in(side, context._replace(runtime=shape.declared))._replace(whole_object=whole)

    def _in(self, side: Revision, context: Context) -> Reading:
        if side == self.restoration.writer:
            return Reading(side.evaluator, context, self.current_name, {})
        return Reading(side.evaluator, context, str, self.substitutes)

    def _outside_classes(self, side: Revision, source: Source, block: Node | None = None) -> Iterator[Form]:
        for node in parts(block or source.root):
            if node.type == "namespace_definition":
                body = node.child_by_field_name("body")
                yield from self._outside_classes(side, source, body) if body else ()
            elif node.type not in _NOT_CODE:
                yield canonical(source.whole(node), self._in(side, Context(source)))


@remembered
def _depends_on_object(_: Revision, method: Method) -> bool:
    return depends_on_object(method.node, method.source)


def _runs_uncalled(method: str, old: Shape) -> bool:
    """Whether a new method can run though no call of it was added."""
    return method in old.methods or method.startswith(("__", "$")) or is_hook(method)


def _declarations(declared: Class, with_properties: bool) -> Iterator[Node]:
    """Its attributes, constants, cases and static properties."""
    yield from declared.node.children_by_field_name("attributes")
    for member in parts(field(declared.node, "body")):
        is_property = member.type == "property_declaration" and not part(member, "static_modifier")
        if with_properties if is_property else member.type not in ("method_declaration", "use_declaration"):
            yield member

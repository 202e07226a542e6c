"""Whether the worker can get at a property of a held object, where its holders keep it to themselves."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_trails import graph
from queuesafe.laravel.worker.reads import worker_reads
from queuesafe.php.body.access import classify
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import FUNCTIONS, METHOD_CALLS, PROPERTY_FETCHES, enclosing, field

_QUEUED = {"job", "notification", "mailable"}
_DEEPEST = 5
# PHP calls these itself.
_ALWAYS_RUN = ("__unserialize", "__wakeup", "__destruct")


class _Use(NamedTuple):
    """An expression that comes to the object."""

    node: Node
    source: Source


class _HandedOn(Exception):
    """The object goes to code that is not followed."""


def is_out_of_reach(writer: Revision, reader: Revision, old: Shape, name: str) -> bool:
    """Whether the code of all that hold a class only ever asks it for other members than this one."""
    uses = _uses(reader, writer, old, _DEEPEST)
    try:
        return uses is not None and not [*_uses_of_member(reader, load(reader, old.name), uses, name)]
    except _HandedOn:
        return False


@remembered
def _uses(reader: Revision, writer: Revision, old: Shape, depth: int) -> list[_Use] | None:
    """None if the object gets to code that is not followed."""
    if not depth or any(end.state for end in graph(writer).ends(old)):
        return None
    try:
        links = (link for link in graph(writer).holding(old) if link.state)
        return [*dict.fromkeys(use for link in links for use in _uses_by(reader, writer, link, depth))]
    except _HandedOn:
        return None


def _uses_by(reader: Revision, writer: Revision, link: Link, depth: int) -> Iterator[_Use]:
    holder, name = load(reader, link.holder.name), link.prop.name if link.prop else ""
    roles = {end.role for end in graph(writer).ends(link.holder) if end.state}
    if not roles:
        outer = _uses(reader, writer, link.holder, depth - 1)
        if outer is None:
            raise _HandedOn
        yield from _uses_of_member(reader, holder, outer, name)
        return
    props = [prop for prop in holder.properties if prop.name == name] if holder else []
    reads = [read for prop in props if holder for read in worker_reads(reader, holder, prop)]
    # With no read at all, or one in a view, something else has the object.
    if not (roles <= _QUEUED and reads and all(read.method for read in reads)):
        raise _HandedOn
    yield from (_Use(read.access.node, read.source) for read in reads)


def _uses_of_member(reader: Revision, shape: Shape | None, uses: list[_Use], name: str) -> Iterator[_Use]:
    if shape is None:
        raise _HandedOn
    entered: list[Method | None] = [*map(shape.methods.get, _ALWAYS_RUN)]
    for node, source in (each for use in uses for each in _through_variables(use)):
        parent = node.parent
        is_member = (
            parent and parent.type in (*PROPERTY_FETCHES, *METHOD_CALLS) and field(parent, "object") == node
        )
        member = field(parent, "name") if parent and is_member else None
        if not parent or not member:
            access = classify(node, source)
            if access.kind not in ("test", "guarded") or access.other:
                raise _HandedOn
        elif member.type != "name":
            raise _HandedOn
        elif parent.type in METHOD_CALLS:
            entered.append(_own_method(shape, source.word(member)))
        elif source.text(member) == name:
            yield _Use(parent, source)
        elif all(prop.name != source.text(member) for prop in shape.properties):
            entered.append(_own_method(shape, "__get"))
        else:
            entered.append(shape.methods.get(f"${source.word(member)}::get"))
    code = behaviour(reader, shape)
    for method in code.reach(entered):
        if method in code.computed or _hands_itself_on(shape, method):
            raise _HandedOn
        yield from (_Use(a.node, method.source) for a in code.accesses(method, name) if a.kind != "assign")


def _own_method(shape: Shape, name: str) -> Method:
    method = shape.methods.get(name)
    if method is None or method.source.is_stub:
        raise _HandedOn
    return method


def _hands_itself_on(shape: Shape, method: Method) -> bool:
    """As `return $this` does, or a call of a method that a package supplies."""
    source = method.source
    for this in source.variables("$this", method.node):
        parent = this.parent
        if parent is None or parent.type not in (*PROPERTY_FETCHES, *METHOD_CALLS):
            return True
        if parent.type in METHOD_CALLS:
            _own_method(shape, source.called(parent))
    return bool(shape.unknown) and b"parent::" in source.raw(method.declaration)


def _through_variables(use: _Use) -> Iterator[_Use]:
    """`$settings = $this->settings;` stands for each use of `$settings`."""
    found = [use]
    for node, source in found:
        parent = node.parent
        is_statement = parent and parent.parent and parent.parent.type == "expression_statement"
        if parent and is_statement and parent.type == "assignment_expression":
            target, function = field(parent, "left"), enclosing(parent, *FUNCTIONS)
            if target.type == "variable_name" and function and b"compact" not in source.raw(function):
                others = (_Use(other, source) for other in source.variables(source.text(target), function))
                found += [other for other in others if other not in found]
                continue
        yield _Use(node, source)

"""What the body of a queued closure names and calls. It is stored as text, and runs against later code."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import BUILDERS
from queuesafe.laravel.framework.relations import related, relation
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.closures import queued_closures
from queuesafe.laravel.reachability.held_objects import held
from queuesafe.php.body.access import classify
from queuesafe.php.body.context import Context
from queuesafe.php.body.references import context_at
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    NAMES,
    PROPERTY_FETCHES,
    descendants,
    field,
    parts,
    unwrap,
)

_CONSTANT, _NEW = "class_constant_access_expression", "object_creation_expression"


class ClosureUse(NamedTuple):
    """One member of one of the project's classes, or a function."""

    how: Literal["constant", "constructor", "function", "method", "property", "relation", "static"]
    shape: Shape | None
    name: str
    node: Node
    context: Context

    @property
    def code(self) -> str:
        return self.context.source.code(self.node)


@remembered
def closure_uses(revision: Revision, path: str) -> list[ClosureUse]:
    """Of all the closures that a file queues."""
    return [use for member in members_in_closures(revision, path) for use in _uses(revision, *member)]


def members_in_closures(revision: Revision, path: str) -> Iterator[tuple[Node, Context]]:
    """Each call, fetch, constant and `new`."""
    file = revision.codebase.file(path)
    bodies = (field(closure, "body") for closure in queued_closures(revision, path))
    nodes = (n for body in bodies for n in descendants(body, *CALLS, *PROPERTY_FETCHES, _CONSTANT, _NEW))
    return ((node, context_at(file, node)) for node in nodes if file)


def _uses(revision: Revision, node: Node, context: Context) -> Iterator[ClosureUse]:
    source, (first, *rest) = context.source, parts(node)
    if node.type == "function_call_expression":
        if first.type in NAMES:
            yield ClosureUse("function", None, source.text(first), node, context)
        return
    member = rest[-1] if node.type == _CONSTANT else field(node, "name")
    if member.type != "name" and node.type != _NEW:
        return  # The name is computed.
    name = source.text(member)
    for shape in _classes(
        revision, first, context, is_object=node.type in (*METHOD_CALLS, *PROPERTY_FETCHES)
    ):
        own = shape.methods.get(fold(name))
        if node.type == _CONSTANT:
            yield ClosureUse("constant", shape, name, node, context)
        elif node.type in PROPERTY_FETCHES:
            if kind(shape) == "model" and relation(revision, shape, name):
                yield ClosureUse("relation", shape, name, node, context)
            elif kind(shape) != "model" and classify(node, source).kind not in ("assign", "fill", "append"):
                yield ClosureUse("property", shape, name, node, context)
        elif node.type in METHOD_CALLS:
            yield ClosureUse("method", shape, name, node, context)
        elif node.type == _NEW or (fold(name) in BUILDERS and (not own or own.source.is_stub)):
            yield ClosureUse("constructor", shape, "__construct", node, context)
        else:
            yield ClosureUse("static", shape, name, node, context)


def _classes(revision: Revision, node: Node, context: Context, is_object: bool) -> list[Shape]:
    """What stands before `::` or `->`. An object of an interface or abstract class is one of its heirs."""
    codebase, node = revision.codebase, unwrap(node)
    is_named = not is_object and node.type in (*NAMES, "relative_scope")
    names = [context.class_named(node)] if is_named else sorted(_class_names(revision, node, context))
    found = [declared for declared in map(codebase.find, names) if declared and codebase.owns(declared)]
    if not is_named:
        heirs = ([c] if c.concrete else codebase.descendants(c) for c in found)
        found = [heir for family in heirs for heir in family if heir.concrete]
    return [*codebase.shapes_of(found)]


def _class_names(revision: Revision, node: Node, context: Context) -> set[str]:
    values = revision.documented.values(node, context)
    if node.type in PROPERTY_FETCHES:
        name = context.source.text(field(node, "name"))
        for owner in _classes(revision, field(node, "object"), context, is_object=True):
            if kind(owner) != "model":
                values = values.union(*(held(revision, owner, p) for p in owner.properties if p.name == name))
            elif (found := relation(revision, owner, name)) and not found.many:
                return {model.name for model in [related(revision, owner, name)] if model}
    names = {value.class_name for value in values if value.class_name and value.kind != "inner"}
    return names or _queried_model(revision, node, context)


def _queried_model(revision: Revision, node: Node, context: Context) -> set[str]:
    """`User::where(...)->active()` calls a scope of User."""
    called = set()
    while node.type in METHOD_CALLS:
        called.add(context.source.called(node))
        node = unwrap(field(node, "object"))
    is_static = node.type == "scoped_call_expression"
    named = _classes(revision, field(node, "scope"), context, is_object=False) if is_static else []
    # After one of the model's own methods, such as a relation, the query is of another model.
    return {shape.name for shape in named if kind(shape) == "model" and called.isdisjoint(shape.methods)}

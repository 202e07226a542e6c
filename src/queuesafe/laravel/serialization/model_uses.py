"""What code reads from a model and calls on it, also in helpers and in the model's own methods."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.destinations import Destination, uses
from queuesafe.php.body.following import Follower, Origin, parameter_of
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    ancestors,
    contains,
    enclosing,
    field,
)

# These give back the very object that they are called on.
RETURN_ITSELF = (
    *(
        "load",
        "loadmissing",
        "loadcount",
        "refresh",
        "fill",
        "forcefill",
        "makehidden",
        "makevisible",
        "append",
    ),
    *("setrelation", "unsetrelation", "unsetrelations"),
)


class ModelUse(NamedTuple):
    """A `->name` or a `->name()`."""

    node: Node
    context: Context
    # What leads to it in the function where the search began.
    entry: Node

    @property
    def name(self) -> str:
        return self.context.source.text(field(self.node, "name"))

    @property
    def is_call(self) -> bool:
        return self.node.type in METHOD_CALLS


def model_uses(
    revision: Revision,
    model: Shape,
    start: Origin,
    words: Collection[str] = (),
    depth: int = limits.HELPER_DEPTH,
) -> Iterator[ModelUse]:
    """Given `words`, it enters only the methods that have one of them."""
    source, function = (
        start.context.source,
        enclosing(start.node, "method_declaration", "function_definition"),
    )
    for reached in uses(start.node, source, RETURN_ITSELF.__contains__, start.wrapped):
        # What other methods do with a property happens at another time.
        if function and not contains(function, reached.node):
            continue
        if not reached.argument and reached.node.type in (*PROPERTY_FETCHES, *METHOD_CALLS):
            yield ModelUse(reached.node, start.context, reached.node)
        for inner in _entered(revision, model, reached, start.context, words) if depth else ():
            found = model_uses(revision, model, inner, words, depth - 1)
            yield from (use._replace(entry=reached.node) for use in found)


def accessor(model: Shape, name: str) -> Method | None:
    """`getFullNameAttribute()`, or `fullName(): Attribute`, for `full_name`."""
    plain = fold(name).replace("_", "")
    method = model.methods.get(plain)
    returns = method.source.word(method.declaration.child_by_field_name("return_type")) if method else ""
    return model.methods.get(f"get{plain}attribute") or (method if returns.endswith("attribute") else None)


def has_word(method: Method, words: Collection[str]) -> bool:
    nodes = (node for word in words for node in method.source.nodes_named(word, method.declaration))
    return any(node.type != "comment" for node in nodes)


def _entered(
    revision: Revision, model: Shape, reached: Destination, context: Context, words: Collection[str]
) -> Iterator[Origin]:
    """The model as a helper's parameter, or as `$this`."""
    node, given, wrapped = reached
    if given:
        for method, parameter, runtime in Follower(revision.documented).receivers(node, given, context) or ():
            if not words or has_word(method, words):
                yield parameter_of(method, parameter, context_of(method, runtime), wrapped)
        return
    name = context.source.word(field(node, "name")) if not wrapped else ""
    own = accessor(model, name) if node.type in PROPERTY_FETCHES else model.methods.get(name)
    if own and not own.source.is_stub and (not words or has_word(own, words)):
        inside = context_of(own, model.declared)
        mentions = own.source.variables("$this", own.node)
        yield from (Origin(this, inside) for this in mentions if not _is_in_mutator(this, inside))


def _is_in_mutator(node: Node, context: Context) -> bool:
    """The half of an `Attribute` that a read does not run."""
    source = context.source
    return any(
        source.word(around.child_by_field_name("name")) == "set"
        for around in ancestors(node)
        if around.type in ("argument", *CALLS)
    )

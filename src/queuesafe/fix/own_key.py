"""Whether a property that replaces a stored model may hold that model's primary key."""

from tree_sitter import Node

from queuesafe.fix.classes import only_assignment_of
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.model_settings import KEY, value_of
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.call_sites import bound_arguments, built_by, uses
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import METHOD_CALLS, PROPERTY_FETCHES, field, parts


def may_be_own_key(restoration: Restoration, shape: Shape, prop: Property, slot: Slot, model: Shape) -> bool:
    """Enough to ask: it is given a model's key, or is named like one and given no other attribute."""
    given = _given(restoration.reader, shape, prop)
    if _are_keys(given, value_of(restoration.writer, model, KEY) or KEY.default):
        return True
    is_named_so = prop.name == slot.name or prop.name.lower().endswith(("id", "key"))
    return is_named_so and not any(_is_named_attribute(node, source, prop) for node, source in given)


def _given(revision: Revision, shape: Shape, prop: Property) -> list[tuple[Node, Source]]:
    """What the constructor works out for the property, or else what each caller passes for it."""
    node, constructor = only_assignment_of(revision, shape, prop), shape.methods.get("__construct")
    if node is None or constructor is None:
        return []
    parameter = assigned(revision, shape, prop).parameter
    if parameter is None:
        return [(node, constructor.source)]
    return [
        (parts(argument)[-1], call.file.source)
        for call in uses(revision, shape)
        if built_by(call.node, call.file)
        for taker, argument in bound_arguments(call.node, call.file.source, constructor.parameters)
        if taker == parameter
    ]


def _are_keys(given: list[tuple[Node, Source]], column: str) -> bool:
    return bool(given) and all(
        (node.type in METHOD_CALLS and source.called(node) == "getkey")
        or (node.type in PROPERTY_FETCHES and source.text(field(node, "name")) == column)
        for node, source in given
    )


def _is_named_attribute(node: Node, source: Source, prop: Property) -> bool:
    """`$user->team_id` and `$user->email`, but not the `$this->userId` of a caller."""
    return node.type in PROPERTY_FETCHES and source.text(field(node, "name")) not in ("id", prop.name)

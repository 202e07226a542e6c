"""Whether a property that replaces a stored model holds that model's primary key."""

from tree_sitter import Node

from queuesafe.fix.classes import only_assignment_of, words_in
from queuesafe.fix.proof import has_same_callers
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.model_settings import KEY, is_set_while_running, value_of
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.call_sites import bound_arguments, built_by, uses
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.body.calls import parameter_named
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import METHOD_CALLS, PROPERTY_FETCHES, field, parts

# With these, a query for the key may miss the row that Laravel restored, or the stored id is not the key.
_HIDE_ROWS = ("softdeletes", "addglobalscope", "addglobalscopes", "scopedby", "newquery")
_CHANGE_THE_KEY = ("getkey", "getkeyname", "getqueueableid", "newqueryforrestoration")
_CHANGE_THE_LOOKUP = (*_HIDE_ROWS, *_CHANGE_THE_KEY, "setconnection", "getconnectionname")


def may_be_own_key(restoration: Restoration, shape: Shape, prop: Property, slot: Slot, model: Shape) -> bool:
    """Enough to ask: it is given a model's key, or is named like one and given no other attribute."""
    given = _given(restoration.reader, shape, prop)
    if _are_keys(given, value_of(restoration.writer, model, KEY) or KEY.default):
        return True
    is_named_so = prop.name == slot.name or prop.name.lower().endswith(("id", "key"))
    return is_named_so and not any(_is_named_attribute(node, source, prop) for node, source in given)


def is_own_key(restoration: Restoration, shape: Shape, prop: Property, slot: Slot, model: Shape) -> bool:
    """Wherever the old code gave the job `$user`, the new code gives it `$user->id`."""
    given, old = _given(restoration.reader, shape, prop), slot.prop
    is_settled = not is_set_while_running(restoration.writer, model, KEY)
    if not (old and _are_keys(given, value_of(restoration.writer, model, KEY) if is_settled else None)):
        return False
    current = restoration.reader.codebase.shape(model.name)
    if not current or _may_hide_rows(current):
        return False
    if "deletewhenmissingmodels" in words_in(restoration.old):
        return False  # Laravel drops such a job if its row is gone, but does not look up a key.
    was = _position(restoration.old, only_assignment_of(restoration.writer, restoration.old, old))
    now = only_assignment_of(restoration.reader, shape, prop)
    if was is not None and was == _position(shape, now):
        return has_same_callers(restoration, {node: field(node, "object") for node, _ in given})
    # The constructor still takes the model, and keeps its key.
    is_taken = was is not None and was == _position(shape, now and field(now, "object"))
    return is_taken and has_same_callers(restoration, {})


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


def _position(shape: Shape, variable: Node | None) -> int | None:
    constructor = shape.methods.get("__construct")
    parameter = parameter_named(variable, constructor) if constructor and variable else None
    return constructor.parameters.index(parameter) if constructor and parameter else None


def _are_keys(given: list[tuple[Node, Source]], column: str | None) -> bool:
    """Where the key's column is not known, only `getKey()` is sure to give it."""
    return bool(given) and all(
        (node.type in METHOD_CALLS and source.called(node) == "getkey")
        or (node.type in PROPERTY_FETCHES and source.text(field(node, "name")) == column)
        for node, source in given
    )


def _is_named_attribute(node: Node, source: Source, prop: Property) -> bool:
    """`$user->team_id` and `$user->email`, but not the `$this->userId` of a caller."""
    return node.type in PROPERTY_FETCHES and source.text(field(node, "name")) not in ("id", prop.name)


def _may_hide_rows(model: Shape) -> bool:
    """Laravel restores a model with no scope. A trait or parent from a package may add one to a query."""
    unseen = [name for name in model.unknown if not name.startswith("Illuminate\\")]
    return bool(unseen) or not words_in(model).isdisjoint(_CHANGE_THE_LOOKUP)

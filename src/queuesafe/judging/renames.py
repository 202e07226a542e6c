"""Guesses what a vanished property is now called."""

from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import assigned, properties
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CALLS, enclosing
from queuesafe.php.model.values import Values, values_of

_BY_WEIGHT = ("name", "read", "parameter", "position")
_STATEMENTS = ("expression_statement", "return_statement", "if_statement")


def with_renames(
    arrivals: list[Arrival], leftovers: list[Slot], writer: Revision, old: Shape, reader: Revision, new: Shape
) -> list[Arrival]:
    """Pairs new properties with vanished ones, where the constructor or a read shows them to be one."""
    kept = {arrival.prop.name for arrival in arrivals} & {prop.name for prop in properties(writer, old)}
    gone = {
        slot: _traces(writer, old, slot.prop, kept)
        for slot in leftovers
        if slot.prop and slot.name not in kept
    }
    fresh = [a for a in arrivals if gone and not (a.slot or a.earlier or a.prop.source.is_stub)]
    likeness = {}
    for arrival in fresh:
        traces = _traces(reader, new, arrival.prop, kept)
        for slot, earlier in gone.items():
            shared = Counter(kind for kind, _ in earlier & traces)
            likeness[arrival, slot] = (
                *(shared[k] for k in _BY_WEIGHT),
                _is_name_extended(slot, arrival.prop, assigned(reader, new, arrival.prop).values),
            )
    # The likeliest pair first, so that two properties which are renamed and reordered are not crossed.
    pairs: dict[Arrival, Slot] = {}
    for arrival, slot in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if any(likeness[arrival, slot]) and arrival not in pairs and slot not in pairs.values():
            pairs[arrival] = slot
    return [arrival._replace(earlier=pairs.get(arrival, arrival.earlier)) for arrival in arrivals]


def _is_name_extended(slot: Slot, prop: Property, values: Values) -> bool:
    """`$id` and `$reportId`, of one type."""
    shorter, longer = sorted((slot.name.lower(), prop.name.lower()), key=len)
    is_alike = prop.type or any(v.class_name for v in slot.values) == any(v.class_name for v in values)
    same_type = slot.prop is not None and slot.prop.type == prop.type and bool(is_alike)
    return same_type and (longer.startswith(shorter) or longer.endswith(shorter))


def _traces(revision: Revision, shape: Shape, prop: Property, kept: set[str]) -> set[tuple[str, object]]:
    """What stays the same when a property is renamed. `kept` are the properties that keep their names."""
    traces: set[tuple[str, object]] = {("name", prop.name.lower().replace("_", ""))}
    if parameter := assigned(revision, shape, prop).parameter:
        position = shape.methods["__construct"].parameters.index(parameter)
        traces |= {("parameter", parameter.name), ("position", (position, parameter.type))}
    # A class may be renamed along with the property, so all classes count as one type.
    code, kinds = behaviour(revision, shape), frozenset(value.kind for value in values_of(prop.type))
    for method in code.methods:
        for access in code.accesses_to(method, prop):
            inner = () if access.kind == "guarded" else (*CALLS, "parenthesized_expression")
            around = enclosing(access.node, *inner, *_STATEMENTS) or access.node
            usage = tuple(_usage(around, access.node, method.source, kept))
            # A bare condition, as in `if (! $this->name)`, says too little.
            is_telling = around.type in CALLS or len(usage) > len(("(", "!", "$this->name", ")"))
            if access.kind != "assign" and is_telling:
                traces.add(("read", (usage, kinds)))
            elif access.kind == "assign" and method.name != "__construct" and method.parameters:
                traces.add(("read", (method.name, usage)))
    return traces


def _usage(node: Node, fetch: Node, source: Source, kept: set[str]) -> Iterator[str]:
    """The tokens around a fetch, without the names of locals and of the properties that may be renamed."""
    if node == fetch:
        yield "<it>"
    elif source.own_property(node) not in (None, *kept):
        yield "<another>"
    elif node.type == "variable_name" or node.type in ("'", '"'):
        yield "$" if node.is_named else "'"
    elif node.child_count:
        yield from (token for child in node.children for token in _usage(child, fetch, source, kept))
    elif node.type != "comment":
        yield source.text(node)

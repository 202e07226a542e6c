"""Guesses what a vanished property is now called."""

import re

from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.body.access import Access
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import CALLS, enclosing
from queuesafe.php.model.values import values_of


def with_renames(
    arrivals: list[Arrival], leftovers: list[Slot], writer: Revision, old: Shape, reader: Revision, new: Shape
) -> list[Arrival]:
    """Pairs new properties with vanished ones, where the constructor or a read shows them to be one."""
    kept = {arrival.prop.name for arrival in arrivals}
    gone = {
        slot: _traces(writer, old, slot.prop) for slot in leftovers if slot.prop and slot.name not in kept
    }
    paired = []
    for arrival in arrivals:
        if gone and not arrival.slot and not arrival.earlier and not arrival.prop.source.is_stub:
            traces = _traces(reader, new, arrival.prop)
            likeness = {
                slot: len(gone[slot] & traces) + _is_name_extended(slot, arrival.prop) for slot in gone
            }
            slot = max(likeness, key=likeness.__getitem__)
            if likeness[slot]:
                arrival = arrival._replace(earlier=slot)
                del gone[slot]
        paired.append(arrival)
    return paired


def _is_name_extended(slot: Slot, prop: Property) -> bool:
    """`$id` and `$reportId`, of one type."""
    shorter, longer = sorted((slot.name.lower(), prop.name.lower()), key=len)
    same_type = slot.prop is not None and slot.prop.type == prop.type
    return same_type and (longer.startswith(shorter) or longer.endswith(shorter))


def _traces(revision: Revision, shape: Shape, prop: Property) -> set[str]:
    """What stays the same when a property is renamed."""
    traces = {"name " + prop.name.lower().replace("_", "")}
    if parameter := assigned(revision, shape, prop).parameter:
        position = shape.methods["__construct"].parameters.index(parameter)
        traces |= {f"parameter {parameter.name}", f"position {position} {sorted(parameter.type or ())}"}
    # A class may be renamed along with the property, so all classes count as one type.
    code, kinds = behaviour(revision, shape), sorted({value.kind for value in values_of(prop.type)})
    for method in code.methods:
        for access in code.accesses_to(method, prop):
            usage = _usage(access, prop, method)
            if access.kind != "assign" and len(usage) > len("(!$this->)"):
                traces.add(f"read {usage} {kinds}")
            elif access.kind == "assign" and method.name != "__construct" and method.parameters:
                traces.add(f"setter {method.name} {usage}")
    return traces


def _usage(access: Access, prop: Property, method: Method) -> str:
    """The call or statement around a property, without the property's name. All guards look alike."""
    inner = () if access.kind == "guarded" else (*CALLS, "parenthesized_expression")
    around = enclosing(access.node, *inner, "expression_statement", "return_statement", "if_statement")
    return re.sub(rf"->{re.escape(prop.name)}\b", "->", method.source.code(around or access.node))

"""The remedies that declare a default: what the old code did, or what the constructor starts with."""

from queuesafe.fix.assignments import only_assignment_of
from queuesafe.fix.code import Code, is_constant
from queuesafe.fix.declare import declare_default
from queuesafe.fix.family import family
from queuesafe.fix.patch import LeftAlone, Patch, applied
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.wording import code
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.worker.reads import OPTIONS
from queuesafe.php.body.constants import Context
from queuesafe.php.body.counterparts import Expression
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import Value


def declare_old_value(
    restoration: Restoration, shape: Shape, prop: Property, value: Value, written: Expression | None
) -> Patch:
    """`written` is what the old worker had in the property's place."""
    spelling = written and _same_spelling(
        restoration.reader, Code(written.node, written.method.owner), prop, value
    )
    summary = f"declared {code(value)} as the default of ${prop.name}, which is what the old code used"
    if prop.default:
        return _replace_default(restoration.reader, shape, prop, value, spelling, summary)
    if not prop.type and not assigned(restoration.reader, shape, prop).always:
        raise LeftAlone(f"new jobs may leave ${prop.name} null, which a default would change")
    edits, caveats = declare_default(restoration.reader, prop, value, spelling)
    return Patch(applied(edits), summary, caveats)


def declare_constructors_default(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    reader, prop = restoration.reader, arrival.prop
    state = assigned(reader, shape, prop)
    if prop.default or state.usual is None:
        raise LeftAlone(f"${prop.name} has a declared default already, which may be meant for old payloads")
    constructor, given = only_assignment_of(reader, shape, prop)
    parameter = state.parameter
    if parameter and given.type == "variable_name" and parameter.default:
        given = parameter.default
    spelling = Code(given, constructor.owner)
    can_move = is_constant(spelling) and constructor.owner == prop.owner
    if not state.usual.exact and not (
        can_move and (not prop.type or (parameter and parameter.type == prop.type))
    ):
        raise LeftAlone("PHP does not take that value as the default of a property")
    for relative in family(reader, prop.owner):
        theirs = (assigned(reader, relative, p) for p in relative.properties if p.node == prop.node)
        if relative.declared.concrete and any(other.usual != state.usual for other in theirs):
            raise LeftAlone(
                f"{relative.declared.short} shares ${prop.name}, and does not start it with that value"
            )
    edits, caveats = declare_default(reader, prop, state.usual, spelling if can_move else None)
    shown = code(state.usual) if state.usual.exact else f"`{constructor.source.text(given)}`"
    return Patch(
        applied(edits), f"declared {shown} as the default of ${prop.name}, so old payloads get it", caveats
    )


def restore_default(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    from queuesafe.fix.enums import as_declared

    reader, prop, slot = restoration.reader, arrival.prop, arrival.slot or arrival.earlier
    assert slot and slot.prop and slot.omitted
    old, was = slot.prop, slot.omitted
    if arrival.origin.converted:
        was = as_declared(reader, was, prop)
    if prop.owner not in (shape.declared, reader.codebase.find(old.owner.name)):
        raise LeftAlone(f"${prop.name} now comes from {prop.owner.short}, whose default others may share")
    spelling = _same_spelling(reader, Code(old.default, old.owner), prop, was) if old.default else None
    summary = f"put back {code(was, old)} as the default of ${prop.name}"
    return _replace_default(reader, shape, prop, was, spelling, summary)


def _replace_default(
    reader: Revision, shape: Shape, prop: Property, value: Value, spelling: Code | None, summary: str
) -> Patch:
    """New jobs get today's default from the constructor."""
    from queuesafe.fix.constructor import start_with

    # Laravel reads a listener's options, and up to version 12 this one, without running a constructor.
    if prop.name == "deleteWhenMissingModels" or (prop.name in OPTIONS and family(reader, prop.owner)[1:]):
        raise LeftAlone(f"Laravel may read ${prop.name} where no constructor has run")
    edits, caveats = declare_default(reader, prop, value, spelling)
    if prop.default or not (prop.type or "promoted" in prop.flags):
        assignments = list(start_with(reader, prop, Code(prop.default, prop.owner) if prop.default else None))
        edits += assignments
        summary += ", and set the new value in the constructor" if assignments else ""
    elif not assigned(reader, shape, prop).always:
        raise LeftAlone(f"new jobs may leave ${prop.name} unset, which a default would change")
    return Patch(applied(edits), summary, caveats)


def _same_spelling(reader: Revision, old: Code, prop: Property, value: Value) -> Code | None:
    """A value as the base wrote it, unless a constant in it has changed or is another class's own."""
    source = old.owner.source
    if not is_constant(old) or (old.owner.key != prop.owner.key and "self" in source.word(old.node)):
        return None
    return old if reader.constants.value(old.node, Context(source, prop.host)) == value else None

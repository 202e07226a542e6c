"""The remedies for a default that only the constructor has, and for a declared one that changed."""

from tree_sitter import Node

from queuesafe.analysis.restoration import Restoration
from queuesafe.fix.constructor import start_with
from queuesafe.fix.declare import declare_default
from queuesafe.fix.family import family
from queuesafe.fix.patch import LeftAlone, Patch, applied
from queuesafe.fix.spelling import Code, is_constant
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.worker.reads import OPTIONS
from queuesafe.php.access import WRITES, classify
from queuesafe.php.constants import Context
from queuesafe.php.declarations import Method, Property
from queuesafe.php.shape import Shape
from queuesafe.php.syntax import descendants, field
from queuesafe.php.values import Value
from queuesafe.rules.common.wording import code


def declare_constructors_default(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    reader, prop = restoration.reader, arrival.prop
    state = assigned(reader, shape, prop)
    if prop.default or state.usual is None:
        raise LeftAlone(f"${prop.name} has a declared default already, which may be meant for old payloads")
    _require_no_rename(restoration, prop)
    constructor, given = _only_assignment(reader, shape, prop)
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


def _require_no_rename(restoration: Restoration, prop: Property) -> None:
    """A default would turn a lost value from a loud failure into a silent one."""
    claimed = [arrival.earlier for arrival in restoration.arrivals]
    for slot in restoration.dropped:
        is_alike = slot.prop and slot.prop.type == prop.type and restoration.assigned(slot).parameter
        if is_alike and slot not in claimed:
            raise LeftAlone(f"${slot.name} is gone, and ${prop.name} may be its new name")


def _only_assignment(revision: Revision, shape: Shape, prop: Property) -> tuple[Method, Node]:
    """The constructor, and what it assigns to the property once and whatever happens."""
    code, constructor = behaviour(revision, shape), shape.methods.get("__construct")
    writes = code.writes(code.reach([constructor]), prop)
    if len(writes) == 1:
        method, (kind, node, given, _) = writes[0]
        statement = node.parent and node.parent.parent
        is_plain = kind == "assign" and statement and statement.parent == method.body
        if given and (node == prop.node or (is_plain and not _is_reassigned(given, method))):
            return method, given
    raise LeftAlone(f"the constructor works out ${prop.name} in several steps, so it has no one default")


def _is_reassigned(given: Node, method: Method) -> bool:
    variables = {method.source.text(node) for node in descendants(given, "variable_name")}
    uses = (use for name in variables for use in method.source.variables(name, field(method.node, "body")))
    return any(classify(use, method.source).kind in WRITES for use in uses)


def restore_default(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    reader, prop, slot = restoration.reader, arrival.prop, arrival.slot or arrival.earlier
    assert slot and slot.prop and slot.omitted
    was, old = slot.omitted, slot.prop
    if prop.owner not in (shape.declared, reader.codebase.find(old.owner.name)):
        raise LeftAlone(f"${prop.name} now comes from {prop.owner.short}, whose default others may share")
    # Laravel reads a listener's options, and up to version 12 this one, without running a constructor.
    if prop.name == "deleteWhenMissingModels" or (prop.name in OPTIONS and family(reader, prop.owner)[1:]):
        raise LeftAlone(f"Laravel may read ${prop.name} where no constructor has run")
    edits, caveats = declare_default(reader, prop, was, _old_spelling(reader, old, prop, was))
    summary = f"put back {code(was, old)} as the default of ${prop.name}"
    if prop.default or not (prop.type or "promoted" in prop.flags):
        assignments = list(start_with(reader, prop, Code(prop.default, prop.owner) if prop.default else None))
        edits += assignments
        summary += ", and set the new value in the constructor" if assignments else ""
    elif not assigned(reader, shape, prop).always:
        raise LeftAlone(f"new jobs may leave ${prop.name} unset, which a default would change")
    return Patch(applied(edits), summary, caveats)


def _old_spelling(reader: Revision, old: Property, prop: Property, was: Value) -> Code | None:
    """The default as the base wrote it, unless a constant in it has changed."""
    if not old.default or (old.owner.key != prop.owner.key and "self" in old.source.word(old.default)):
        return None
    is_same = reader.constants.value(old.default, Context(old.source, prop.host)) == was
    return Code(old.default, old.owner) if is_same else None

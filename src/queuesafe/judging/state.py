"""Judgements on a restored property that several rules rest on."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem, place_of
from queuesafe.judging.wording import outcome, where_read
from queuesafe.laravel.framework.lifecycle import handler
from queuesafe.laravel.framework.names import MODEL
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.framework.versions import in_package
from queuesafe.laravel.reachability.outside_writes import is_written_on_any_object
from queuesafe.laravel.reachability.property_values import Assigned, assigned, default_of
from queuesafe.laravel.serialization.given_values import given_to, given_values, is_set_unseen, passed_to
from queuesafe.laravel.serialization.mechanism import key_name, key_visibility, native_key
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot, stored_state
from queuesafe.laravel.serialization.type_fit import converted, fit
from queuesafe.laravel.worker.reads import fails_when_unset
from queuesafe.php.body.context import Context
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.flow import Read
from queuesafe.php.model.spelling import spell_string
from queuesafe.php.model.syntax import operator, parts, unwrap
from queuesafe.php.model.values import MIXED, NULL, Value, Values

KeyChange = Literal["name", "visibility", "owner", "mechanism", "declaration"]


class LostValue(NamedTuple):
    """A stored value that no longer reaches its property, and a read that misses it."""

    arrival: Arrival
    slot: Slot
    read: Read
    cause: KeyChange


class Gap(NamedTuple):
    """A property that new payloads fill and old ones do not, and a read that needs it."""

    arrival: Arrival
    state: Assigned
    read: Read


def about(
    restoration: Restoration,
    arrival: Arrival,
    message: str,
    worker: str,
    remedy: str,
    rollout: str,
    read: Read | None = None,
) -> Problem:
    """A problem with a property, named as the writer declares it."""
    slot, prop = arrival.slot or arrival.earlier, arrival.prop
    old = slot.prop if slot and slot.prop and not slot.prop.source.is_stub else None
    owner = old.owner if old else prop.owner
    if not (restoration.writer if old else restoration.reader).codebase.owns(owner):
        owner = restoration.old.declared
    elif not old and owner == (restoration.new and restoration.new.declared):
        owner = restoration.old.declared  # Behind an alias, the class goes by its stored name.
    return Problem(
        owner.name,
        old.name if old else prop.name,
        message,
        worker,
        remedy,
        rollout,
        Place(old.source, old.node) if old else None,
        place_of(prop),
        note=where_read(read) if read else "",
        successor=(prop.owner.name, prop.name),
        arrival=arrival,
        read=read,
    )


def stored_values(restoration: Restoration, slot: Slot) -> Values:
    """A slot's values. Where its type admits several kinds, the project's calls tell which it holds."""
    state = restoration.assigned(slot)
    vague = slot.values & {MIXED, Value("object", MODEL), Value("object", "object")}
    if vague and state.parameter:
        passed = passed_to(restoration.writer, restoration.old, state.parameter)
        values = slot.values if MIXED in passed - vague else slot.values - vague | passed
        return values - {MIXED} if MIXED in values and is_filled_as_before(restoration, slot) else values
    if not vague:
        return _given_members(restoration, slot) or slot.values
    # With no visible write, or the very same expression as today, nothing speaks of another type.
    is_same = state.presumed or is_computed_as_before(restoration, slot)
    return slot.values - {MIXED} if is_same or is_filled_as_before(restoration, slot) else slot.values


def _given_members(restoration: Restoration, slot: Slot) -> Values | None:
    """Those members of a union that some code gives the property, if all that is given can be seen."""
    type_ = slot.prop.type if slot.prop and not restoration.is_real else None
    if not slot.prop or not type_ or len(type_ - {"null"}) < 2:
        return None
    writer = restoration.writer
    given = given_values(writer, restoration.old, slot.prop)
    if any(fit(value, type_, writer, coerces=False) != "fits" for value in given):
        return None
    return given | {value for value in slot.values if value.exact}


def is_filled_as_before(restoration: Restoration, slot: Slot, doubted: Value = MIXED) -> bool:
    """Whether each expression that may give a `doubted` value still goes to the property, and so fits."""
    writer, new = restoration.writer, restoration.restorable
    arrival = next((each for each in restoration.arrivals if each.slot == slot), None)
    if not (new and arrival and slot.prop) or is_set_unseen(writer, restoration.old, slot.prop):
        return False
    # A constructor turns `'5'` into 5, and `unserialize()` does not.
    if not arrival.by_models and {"int", "float", "bool"} & (arrival.prop.type or set()):
        return False
    now = {c.source.code(node) for node, c, _ in given_to(restoration.reader, new, arrival.prop) if node}
    return all(
        node and (context.source.code(node) in now or not _may_hide(writer, node, context, doubted))
        for node, context, _ in given_to(writer, restoration.old, slot.prop)
    )


def _may_hide(revision: Revision, node: Node, context: Context, value: Value) -> bool:
    """Whether an expression's type is unknown. Only the last operand of `??` can make it null."""
    while value == NULL and operator(node := unwrap(node)) == "??":
        node = parts(node)[-1]
    return MIXED in revision.documented.values(node, context)


def is_computed_as_before(restoration: Restoration, slot: Slot) -> bool:
    """By the same expression, unless that is seen to give only other kinds of value now."""
    new, was = restoration.restorable, restoration.assigned(slot)
    prop = new and new.property_named(slot.name)
    if not (new and prop and was.expression):
        return False
    now = assigned(restoration.reader, new, prop)
    kinds = [{"object" if value.class_name else value.kind for value in side.values} for side in (was, now)]
    is_other = kinds[0].isdisjoint(kinds[1]) and "mixed" not in kinds[0] | kinds[1]
    return now.expression == was.expression and not is_other


def null_never_worked(restoration: Restoration, slot: Slot) -> bool:
    """Whether the writer's worker used the value as an object with never a check, where it may be null."""
    written = restoration.assigned(slot).values
    reads = restoration.earlier_reads(slot.prop) if written else []
    # Null that the code asks for may go with a flag that avoids the use.
    if NULL in written and not any(
        _always_runs(restoration, read) for read in reads if read.access.kind == "use"
    ):
        return False
    kinds = {"test" if read.checked else read.access.kind for read in reads}
    return "use" in kinds and kinds <= {"use", "read"}


def _always_runs(restoration: Restoration, read: Read) -> bool:
    first = handler(restoration.old), restoration.old.methods.get("middleware")
    return read.method is not None and read.method in first and always_runs(read.access.node, read.source)


def losses(restoration: Restoration) -> Iterator[LostValue]:
    for arrival in restoration.arrivals:
        if slot := arrival.earlier:
            held = slot.values and (_only_its_default(restoration, slot) or slot.values)
            values = {converted(value, arrival.prop.type) for value in held if value.kind != "inner"}
            if values - {arrival.fallback} and (reads := restoration.reads(arrival)):
                yield LostValue(arrival, slot, reads[0], _cause(restoration, arrival, slot))


def _only_its_default(restoration: Restoration, slot: Slot) -> Values | None:
    """For a public property that no code of an app assigns, on any object."""
    writer, prop = restoration.writer, slot.prop
    if not prop or not prop.default or restoration.is_real or not restoration.assigned(slot).presumed:
        return None
    is_shared = restoration.old.unknown or in_package(writer, prop.source.path)
    if is_shared or is_written_on_any_object(writer, prop.name):
        return None
    return frozenset([default_of(writer, prop) or MIXED])


def _cause(restoration: Restoration, arrival: Arrival, slot: Slot) -> KeyChange:
    prop = arrival.prop
    if "dynamic" in prop.flags and slot.name == prop.name:
        return "declaration"
    has_own_keys = restoration.restored.mechanism in ("custom", "serializable") and not arrival.by_models
    if has_own_keys or key_name(slot.key) != slot.name or slot.key == native_key(prop):
        return "mechanism"
    if slot.name != prop.name:
        return "name"
    return "owner" if key_visibility(slot.key) == prop.visibility else "visibility"


def about_loss(restoration: Restoration, loss: LostValue, message: str, undo: str, rollout: str) -> Problem:
    arrival, slot, read, _ = loss
    was, now = spell_string(slot.key), spell_string(native_key(arrival.prop))
    mapping = f", or map the key {was} to {now} in `__unserialize`"
    mapping += (
        ", and then call that of SerializesModels" if restoration.restored.mechanism == "models" else ""
    )
    return about(
        restoration,
        arrival,
        message,
        outcome(arrival.prop, arrival.fallback, read),
        undo + (mapping if any(arrival.origin.keys) or not arrival.by_models else ""),
        rollout,
        read,
    )


def gaps(restoration: Restoration) -> Iterator[Gap]:
    for arrival in restoration.arrivals:
        slot = arrival.slot or arrival.earlier
        if (slot and slot.values and not slot.unset) or arrival.origin.required or not restoration.restorable:
            continue
        if slot and not slot.key and not is_stored_now(restoration, arrival):
            continue
        state = assigned(restoration.reader, restoration.restorable, arrival.prop)
        if not state.values or (slot and not _was_left_to_the_worker(restoration, arrival, slot, state)):
            continue
        reads = _reads_that_need(
            restoration, arrival, state, is_new=not (slot and _worker_wrote(restoration, slot))
        )
        yield from (Gap(arrival, state, read) for read in reads[:1])


def newly_stored(restoration: Restoration) -> Iterator[tuple[Arrival, Assigned]]:
    """The properties that are filled before dispatch, and that old payloads know nothing of."""
    new = restoration.restorable
    for arrival in restoration.arrivals:
        if not new or arrival.slot or arrival.earlier or arrival.origin.required:
            continue
        state = assigned(restoration.reader, new, arrival.prop)
        if state.values and not state.presumed:
            yield arrival, state


def has_declared_default(arrival: Arrival) -> bool:
    return arrival.prop.default is not None or arrival.origin.fallback is not None


def _worker_wrote(restoration: Restoration, slot: Slot) -> bool:
    code = behaviour(restoration.writer, restoration.old)
    return bool(slot.prop and code.writes(code.methods, slot.prop))


def is_stored_now(restoration: Restoration, arrival: Arrival) -> bool:
    assert restoration.restorable
    slots = stored_state(restoration.reader, restoration.restorable).slots
    return any(slot.key and slot.prop == arrival.prop for slot in slots)


def _was_left_to_the_worker(restoration: Restoration, arrival: Arrival, slot: Slot, state: Assigned) -> bool:
    """Whether the writer could do without a stored value, where the reader cannot."""
    if slot.values and not state.always:
        return False
    # A value that was never stored cannot have had a reader out of sight.
    earlier = [read for read in restoration.earlier_reads(slot.prop) if slot.values or read.method]
    if any(read.is_supposed for read in earlier) and not all(
        r.is_supposed for r in restoration.reads(arrival)
    ):
        earlier = [read for read in earlier if not read.is_supposed]  # It excuses no read that is seen.
    if slot.unset:
        return not any(map(fails_when_unset, earlier))
    never_written = not restoration.assigned(slot).values
    return never_written and not any(
        fails_when_unset(read) and read.access.kind != "test" for read in earlier
    )


def _reads_that_need(restoration: Restoration, arrival: Arrival, state: Assigned, is_new: bool) -> list[Read]:
    fallback = arrival.fallback
    if fallback is None:
        return list(filter(fails_when_unset, restoration.reads(arrival)))
    # Where a new payload may hold the same, the code is made for it.
    if not state.always or fallback == state.usual or (state.usual is None and fallback in state.values):
        return []
    if is_new and has_declared_default(arrival):
        return []  # Whether that suits old payloads is the matter of `wrong-default`.
    unchecked = [read for read in restoration.reads(arrival) if not read.checked]
    if unchecked:
        from queuesafe.judging.old_meaning import reads_as_before

        harmless = reads_as_before(restoration, arrival, unchecked, fallback)
        unchecked = [read for read in unchecked if read not in harmless or read.access.kind != "read"]
    if unchecked and fallback == NULL and restoration.restorable:
        from queuesafe.laravel.worker.view_data import as_views_see_it

        unchecked = [as_views_see_it(restoration.reader, restoration.restorable, read) for read in unchecked]
    # A test for null is a guard, as is `?:`. A plain test goes wrong if the value is meant to be true.
    meant_true = state.usual is not None and state.usual.truth
    return [
        read
        for read in unchecked
        if read.access.kind in ("use", "read", "update")
        or (meant_true and read.access.kind == "test" and read.access.truth_only and not read.access.other)
    ]

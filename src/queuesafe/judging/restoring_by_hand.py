"""What goes wrong where a class's own `__unserialize`, or PHP, takes over from SerializesModels."""

from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, place_of
from queuesafe.judging.state import about, null_never_worked, stored_values
from queuesafe.judging.wording import LEFT_OUT_OF, already_queued, code, outcome, refusal
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.custom_methods import steps
from queuesafe.laravel.serialization.mechanism import mechanism
from queuesafe.laravel.serialization.restored_state import (
    IDENTIFIER,
    Arrival,
    as_in_payload,
    held_in,
    restore,
    restore_hook,
)
from queuesafe.laravel.serialization.stored_state import Slot, stored_state
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.laravel.worker.reads import fails_when_unset
from queuesafe.laravel.worker.value_reads import reached_in
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import METHOD_CALLS, PROPERTY_FETCHES, field
from queuesafe.php.model.values import MIXED, NULL, Value

# Laravel's own properties: the class that declares each, the group that needs it, and what its loss does.
_NEEDED = {
    "to": (names.MAILABLE, "", "the mail has no recipient"),
    "chained": (names.QUEUEABLE, "chain", LEFT_OUT_OF["chain"]),
    "batchId": (names.BATCHABLE, "batch", LEFT_OUT_OF["batch"]),
}
_DELEGATE = "hand the values to the `__unserialize` of SerializesModels"
# `isset()` and `empty()` take these for a key that is not there.
_LIKE_ABSENT = (NULL, Value("bool", False))


def slips(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    yield from _identifiers(restoration)
    if restoration.restored.mechanism == "custom" and not restoration.restored.opaque:
        yield from _laravels_own(restoration, new)
        yield from _outgrown(restoration, new) if not (restoration.rollback or restoration.is_real) else ()
        for arrival in restoration.arrivals:
            yield from _refused_fallback(restoration, arrival)
            yield from _passed_over(restoration, arrival, arrival.slot) if arrival.slot else ()


def _rollout(restoration: Restoration) -> str:
    return f"An old worker's `__unserialize` does not fit new {restoration.old.declared.short} payloads."


def _laravels_own(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    old, hook = restoration.old, new.methods["__unserialize"]
    for name, (owner, group, worker) in _NEEDED.items():
        is_dropped = new.is_a(owner) and _drops(restoration.reader, new, name)
        if not is_dropped or not old.is_a(owner) or _drops(restoration.writer, old, name):
            continue
        if not group or restoration.travels_in(group, owner):
            yield Problem(
                restoration.name,
                None,
                f"{already_queued(restoration)} store Laravel's own ${name}, which `__unserialize` drops.",
                worker,
                "restore every stored key: hand them all to the `__unserialize` of SerializesModels",
                _rollout(restoration),
                None,
                place_of(hook),
                trails=restoration.carrying,
            )


def _drops(revision: Revision, shape: Shape, name: str) -> bool:
    plan = mechanism(shape, "__unserialize", True) == "custom" and steps(revision, shape, "__unserialize")
    return bool(plan and not (plan.delegates or plan.by_any_key or plan.origin_of(name).keys))


def _outgrown(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    """An `__unserialize` that is there for old jobs, and that the edit makes wrong for new ones."""
    if not restore_hook(restoration.old) or not (found := _mistreated(restoration.reader, new)):
        return
    known = _mistreated(restoration.writer, restoration.old)
    for arrival in restoration.arrivals:
        if (name := arrival.prop.name) in found.keys() - known.keys():
            what, worker, remedy = found[name]
            yield about(
                restoration, arrival, f"New {new.declared.short} payloads {what}.", worker, remedy, ""
            )


def _mistreated(revision: Revision, shape: Shape) -> dict[str, tuple[str, str, str]]:
    """The properties that a class's `__unserialize` gets wrong in its own payloads."""
    stored, found = stored_state(revision, shape), {}
    if stored.mechanism == "custom" or stored.opaque:
        return {}
    restored = restore(revision, shape, stored.slots, held=(*held_in(revision, stored.slots).items(),))
    for arrival in restored.arrivals if not restored.opaque else ():
        if not (slot := arrival.slot) or not slot.prop or arrival.prop.source.is_stub:
            continue
        given = {assigned(revision, shape, prop).parameter for prop in (slot.prop, arrival.prop)}
        name, is_as_stored = arrival.prop.name, not (arrival.by_models or arrival.origin.converted)
        if len(given - {None}) == 2:
            found[name] = (
                f"hold ${slot.name}, which `__unserialize` takes for the old name of ${name}",
                f"no error, but it sees ${slot.name} in ${name}",
                f"give ${slot.name} another name, until that mapping can go",
            )
        elif is_as_stored and any(as_in_payload(revision, slot, v) == IDENTIFIER for v in slot.values):
            found[name] = (
                f"store the model in ${name} as an identifier, which its own `__unserialize` does not fetch",
                f"it gets a ModelIdentifier in ${name}",
                _DELEGATE,
            )
    return found


def _refused_fallback(restoration: Restoration, arrival: Arrival) -> Iterator[Problem]:
    value, prop = arrival.origin.fallback, arrival.prop
    is_taken = value and (not arrival.slot or arrival.slot.optional)
    if value and is_taken and prop.type and fit(value, prop.type, restoration.reader, True) == "refused":
        yield about(
            restoration,
            arrival,
            f"{already_queued(restoration)} may lack ${prop.name}, which is then restored as {code(value)}.",
            refusal(prop, value),
            "give it a value that its type admits",
            _rollout(restoration),
        )


def _passed_over(restoration: Restoration, arrival: Arrival, slot: Slot) -> Iterator[Problem]:
    """A stored value that fails the test in front of its mapping."""
    is_mapped = any(key == slot.key for key, _ in restoration.restored.lookups)
    for value in (
        v for v in _LIKE_ABSENT if is_mapped and any(each.covers(v) for each in slot.values - {MIXED})
    ):
        with_it = restoration.restored_with({slot.key: value}).arrivals
        other = next((each for each in with_it if each.prop == arrival.prop), arrival)
        if other.slot or other.fallback == value:
            continue
        reads = [read for read in restoration.reads(other) if other.fallback or fails_when_unset(read)]
        if reads and not (value == NULL and null_never_worked(restoration, slot)):
            yield about(
                restoration,
                arrival,
                f"{already_queued(restoration)} may hold {code(value)} in ${slot.name}, "
                "which `__unserialize` passes over.",
                outcome(arrival.prop, other.fallback),
                "test for the old key with `array_key_exists()`",
                _rollout(restoration),
                reads[0],
            )


def _identifiers(restoration: Restoration) -> Iterator[Problem]:
    for arrival in restoration.arrivals:
        slot, is_converted = arrival.slot, arrival.origin.converted
        if not slot or not slot.identifies_models or (arrival.by_models and not is_converted):
            continue
        stored = (as_in_payload(restoration.writer, slot, v) for v in stored_values(restoration, slot))
        if IDENTIFIER not in stored:
            continue
        if not is_converted:
            has_trait = restoration.new and restoration.new.is_a(names.SERIALIZES_MODELS)
            worker = f"it gets a ModelIdentifier in ${arrival.prop.name}"
            remedy = _DELEGATE if has_trait else "keep the SerializesModels trait"
        elif member := _taken_for_a_model(restoration, slot):
            worker, remedy = f"a ModelIdentifier has no {member}", "use its `->id` in `__unserialize`"
        else:
            continue
        yield about(
            restoration,
            arrival,
            f"{already_queued(restoration)} store the model in ${slot.name} as an identifier, "
            "which only SerializesModels turns back.",
            worker,
            remedy,
            f"New payloads store {restoration.old.declared.short}::${slot.name} as a model identifier, "
            "which an old worker does not fetch.",
        )


def _taken_for_a_model(restoration: Restoration, slot: Slot) -> str | None:
    """A member of a model that `__unserialize` uses on the identifier."""
    hook, reader = restoration.restored.hook, restoration.reader
    identifier = reader.codebase.shape(names.MODEL_IDENTIFIER)
    lookups = [node for key, node in restoration.restored.lookups if key == slot.key]
    for read in reached_in(reader, hook, lookups, IDENTIFIER) if hook else ():
        use = read.access.node.parent
        if use and use.type == "subscript_expression" and read.access.kind == "use":
            return "keys"
        if identifier and use and use.type in (*METHOD_CALLS, *PROPERTY_FETCHES):
            name = read.source.text(field(use, "name"))
            if not identifier.property_named(name) and fold(name) not in identifier.methods:
                return f"{name}()" if use.type in METHOD_CALLS else f"${name}"
    return None

"""The stored values that a property's type no longer takes."""

from collections import Counter
from typing import NamedTuple

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.state import (
    is_computed_as_before,
    is_filled_as_before,
    null_never_worked,
    stored_values,
)
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.versions import in_package
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.given_values import given_to, given_values
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.serialization.type_fit import Fit, fit
from queuesafe.laravel.worker.property_use import PropertyUse
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import field, operator, tokens
from queuesafe.php.model.types import Type
from queuesafe.php.model.values import MIXED, NULL, Value, type_of

_WORST_LAST: tuple[Fit, ...] = ("fits", "unknown", "converted", "refused")


class Misfit(NamedTuple):
    value: Value
    how: Fit
    # Empty where the constructor now stores something else, of a type that cannot be worked out.
    expected: Type


def worst_misfit(restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot) -> Misfit | None:
    expected = _expected_type(restoration, new, arrival)
    if expected is None and slot.prop and restoration.is_read_otherwise(arrival):
        expected = _newly_needed_type(restoration, new, arrival, slot.prop)
    if expected is None or _is_unchanged(restoration, slot, arrival, expected):
        return None
    is_open = all(fit(v, expected, restoration.reader, coerces=False) == "fits" for v in slot.values)
    values = set(slot.values if is_open else stored_values(restoration, slot))
    if not arrival.prop.type and slot.omitted == NULL and NULL in restoration.assigned(slot).values:
        values.add(NULL)  # Left out, and restored as null all the same.
    coerces = arrival.by_models or not arrival.prop.type or restoration.restored.mechanism == "custom"
    misfits = (Misfit(v, _fit(restoration, v, expected, coerces), expected) for v in sorted(values, key=repr))
    felt = [m for m in misfits if m.how != "fits" and _is_felt(restoration, new, arrival, slot, m)]
    felt = [m for m in felt if m.value != NULL or not null_never_worked(restoration, slot)]
    if slot.prop and _is_within(expected, slot.prop.type) and not restoration.is_real:
        felt = [
            m
            for m in felt
            if not is_filled_as_before(restoration, slot, m.value) or _is_given(restoration, slot, m.value)
        ]
    if felt and arrival.by_models:
        from queuesafe.laravel.serialization.model_collections import is_collected_as

        felt = [m for m in felt if not _is_converted_alike(restoration, new, arrival, m)]
        sides = restoration.writer, restoration.reader
        felt = [m for m in felt if not is_collected_as(*sides, restoration.old, slot, m.value, expected)]
    return max(felt, key=lambda misfit: _WORST_LAST.index(misfit.how), default=None)


def _is_converted_alike(restoration: Restoration, new: Shape, arrival: Arrival, misfit: Misfit) -> bool:
    """The same calls still give such an object, and get the same text for it. A model's is its JSON."""
    name, old = misfit.value.class_name, arrival.slot and arrival.slot.prop
    shape = load(restoration.reader, name) if name and misfit.how == "converted" else None
    if not shape or not old or kind(shape) == "model" or restoration.is_real:
        return False
    was, now = (
        Counter((caller, node and context.source.code(node)) for node, context, caller in given_to(*side))
        for side in ((restoration.writer, restoration.old, old), (restoration.reader, new, arrival.prop))
    )
    return was <= now and all(code for _, code in was)


def _is_within(now: Type, was: Type | None) -> bool:
    return not was or "mixed" in was or now <= was


def _is_given(restoration: Restoration, slot: Slot, value: Value) -> bool:
    """Old values fit as well as new ones do, unless the old code is seen to give, or to leave, another."""
    assert slot.prop
    writer, state = restoration.writer, restoration.assigned(slot)
    if in_package(writer, slot.prop.source.path) or (value.exact and not state.always):
        return True
    given = given_values(writer, restoration.old, slot.prop)
    return any(each.class_name if value.class_name else each.kind == value.kind for each in given)


def _expected_type(restoration: Restoration, new: Shape, arrival: Arrival) -> Type | None:
    """An untyped property has the type that its constructor gives it."""
    if arrival.prop.type:
        return arrival.prop.type
    state = assigned(restoration.reader, new, arrival.prop, hints=False)
    values = state.values if state.always or not arrival.fallback else state.values | {arrival.fallback}
    return type_of(values) if state.values and "mixed" not in type_of(values) else None


def _newly_needed_type(restoration: Restoration, new: Shape, arrival: Arrival, old: Property) -> Type | None:
    """Where an untyped property gets other values, and the worker's need of an object or array changes."""
    writer, reader = restoration.writer, restoration.reader
    if passed := _passed_type(reader, new, arrival.prop):
        is_other = restoration.is_real or passed != _passed_type(writer, restoration.old, old)
    else:  # The constructor kept its argument as it came, and now works on it, as with `Arr::wrap($ids)`.
        was, now = assigned(writer, restoration.old, old), assigned(reader, new, arrival.prop)
        is_other = bool(was.parameter and now.values and not now.parameter)
    if not is_other:
        return None
    needed = _needed(restoration.use(arrival, is_whole=False))
    return (passed or needed) if needed != _needed(restoration.earlier_use(old, is_whole=False)) else None


def _needed(use: PropertyUse) -> Type:
    if not use.throws_on(Value("int")):
        return frozenset()
    return frozenset(["object" if use.throws_on(Value("array")) else "iterable"])


def _passed_type(revision: Revision, shape: Shape, prop: Property) -> Type | None:
    """What the docblock or else the calls say that an untyped property holds."""
    values = assigned(revision, shape, prop).values
    values = given_values(revision, shape, prop) if MIXED in values else values
    return type_of(values) if values and MIXED not in values else None


def _is_unchanged(restoration: Restoration, slot: Slot, arrival: Arrival, expected: Type) -> bool:
    if slot.prop is None:
        return False
    if not slot.prop.type and is_computed_as_before(restoration, slot):
        return True
    if slot.prop.type or arrival.prop.type:
        return bool(slot.prop.type and arrival.prop.type and slot.prop.type <= arrival.prop.type)
    return type_of(assigned(restoration.writer, restoration.old, slot.prop, hints=False).values) == expected


def _is_felt(restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot, misfit: Misfit) -> bool:
    if arrival.prop.type:
        # A conversion that nobody sees is harmless, unless it can fail, as a string's to a number can.
        may_fail = misfit.value.kind == "string" and "bool" not in misfit.expected
        return misfit.how != "converted" or may_fail or bool(restoration.reads(arrival))
    reads = restoration.reads(arrival)
    # Nothing checks an untyped property on restoring, so only a read can go wrong.
    if misfit.value == NULL:
        return any(not read.checked and read.access.kind in ("read", "use", "update") for read in reads)
    if _is_told_apart(restoration, arrival, slot, misfit.value):
        return False
    if _is_wrapped(restoration, arrival, slot, misfit):
        return False
    if misfit.how == "unknown":
        # A type hint added to the constructor alone changes nothing for an old payload.
        is_argument = restoration.assigned(slot).parameter is not None
        return bool(reads) and is_argument and _worker_code(restoration.old) != _worker_code(new)
    if restoration.is_real and _worker_code(restoration.old) == _worker_code(new):
        is_read_anew = arrival.prop.name in restoration.read_elsewhere
        return is_read_anew or restoration.use(arrival).throws_on(misfit.value)
    return bool(reads)


def _is_told_apart(restoration: Restoration, arrival: Arrival, slot: Slot, value: Value) -> bool:
    """Whether the worker gains a test such as `instanceof`, and does not fail on the old value."""
    use, before = restoration.use(arrival), restoration.earlier_reads(slot.prop)
    is_new_test = any(map(_tests_type, restoration.reads(arrival))) and not any(map(_tests_type, before))
    return is_new_test and not use.throws_on(value)


def _tests_type(read: Read) -> bool:
    node, call = read.access.node, call_taking(read.access.node)
    name = read.source.called(call) if call else ""
    return operator(node.parent or node) == "instanceof" or (name.startswith("is_") and name != "is_null")


def _is_wrapped(restoration: Restoration, arrival: Arrival, slot: Slot, misfit: Misfit) -> bool:
    """As by `(array) $this->ids`. Not a string that the old worker may have split, as with `explode()`."""
    calls = (call_taking(read.access.node) for read in restoration.earlier_reads(slot.prop))
    is_one_item = misfit.value.kind == "int" or (
        misfit.value.kind == "string" and not any(c and c.type == "function_call_expression" for c in calls)
    )
    return is_one_item and "array" in misfit.expected and all(map(_wraps, restoration.reads(arrival)))


def _wraps(read: Read) -> bool:
    node, source = read.access.node, read.source
    call, around = call_taking(node), node.parent or node
    is_cast = around.type == "cast_expression" and source.word(field(around, "type")) == "array"
    return is_cast or bool(call and receiver_text(call, source) in ("arr wrap", "collection wrap", "collect"))


def _worker_code(shape: Shape) -> object:
    methods = (method for name, method in shape.methods.items() if name != "__construct")
    return {method.name: tokens(method.node, method.source.content) for method in methods}


def _fit(restoration: Restoration, value: Value, expected: Type, coerces: bool) -> Fit:
    """An abstract type fits if all that implement it do. A class that is gone has a finding of its own."""
    codebase, reader = restoration.writer.codebase, restoration.reader
    how = fit(value, expected, reader, coerces)
    if how == "fits" or not value.class_name:
        return how
    if coerces and "string" in expected and fit(value, frozenset(["Stringable"]), reader, False) == "fits":
        return "converted"
    declared = codebase.find(value.class_name)
    if declared is None:
        # A type whose import was forgotten names no class, so no payload holds one.
        is_mistake = any(package.autoload.paths_for(value.class_name) for package in codebase.packages)
        return "fits" if is_mistake else how
    is_own, shape = codebase.owns(declared), codebase.shape_of(declared)
    if not is_own and not (shape and kind(shape) == "model"):
        return how
    heirs = codebase.descendants(declared) if value.kind == "object" else [declared]
    names = [heir.name for heir in heirs if heir.concrete and codebase.owns(heir)]
    fits = [fit(Value("instance", name), expected, reader, coerces) for name in names if load(reader, name)]
    worst: Fit = max(fits, key=_WORST_LAST.index, default=_WORST_LAST[0]) if names else how
    # Laravel's `Model` says only that it is some model, and not that it may be any.
    return "unknown" if not is_own and worst != "fits" and "fits" in fits else worst

"""How a revision restores stored keys: which find a property, and what the other properties hold."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind, on_worker
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import default_of, made_up, properties
from queuesafe.laravel.serialization.custom_methods import Held, KeyLookup, Steps, steps
from queuesafe.laravel.serialization.mechanism import Mechanism, key_name, mechanism, models_key, native_key
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import Context
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import arguments
from queuesafe.php.model.values import MIXED, NULL, Value, Values

IDENTIFIER = Value("instance", names.MODEL_IDENTIFIER)


class Arrival(NamedTuple):
    """One property of the restored object."""

    prop: Property
    # The slot whose key fills it.
    slot: Slot | None
    # What it holds if no key does; None means that it is not set.
    fallback: Value | None
    origin: KeyLookup
    # Whether SerializesModels puts the value there, which also fetches models again.
    by_models: bool = False
    # The slot that was this property's, though its key no longer finds it.
    earlier: Slot | None = None


class Restored(NamedTuple):
    mechanism: Mechanism
    arrivals: list[Arrival]
    # The stored keys that nothing takes.
    leftovers: list[Slot]
    # The class's own code that runs on restoring.
    hook: Method | None
    opaque: bool
    # Where that code uses a stored value, with its key.
    lookups: list[tuple[str, Node]]


def restore(
    reader: Revision, shape: Shape, slots: list[Slot], unknown_uses_models: bool = False, held: Held = None
) -> Restored:
    """The class's own `__unserialize` is followed only into the branches that the `held` values may take."""
    how = mechanism(shape, "__unserialize", unknown_uses_models)
    plan = steps(reader, shape, "__unserialize", held) if how == "custom" else None
    by_key = {slot.key: slot for slot in slots if slot.key}
    declared = properties(reader, shape)
    native = _native_keys(shape, declared, by_key) if how == "native" else {}
    arrivals = []
    for prop in declared:
        key = models_key(prop, shape)
        by_models = how == "models" or bool(plan and _is_left_to_the_trait(reader, plan, prop, key, by_key))
        if by_models:
            origin = plan.origin(key) if plan else KeyLookup((key,))
            if plan and (own := plan.assigned.get(prop.name)):
                origin = origin._replace(keys=tuple(dict.fromkeys((*origin.keys, *own.keys))))
        elif plan and plan.by_any_key and prop.name not in plan.assigned:
            origin = plan.origin(native_key(prop))
            others = (key for key in by_key if key_name(key) == prop.name and key not in origin.keys)
            origin = origin._replace(keys=(*origin.keys, *others))
        else:
            origin = plan.origin_of(prop.name) if plan else KeyLookup(native.get(prop, ()))
        slot = next((by_key[key] for key in origin.keys if key in by_key), None)
        arrivals.append(Arrival(prop, slot, origin.fallback or default_of(reader, prop), origin, by_models))
    taken = {key for arrival in arrivals for key in arrival.origin.keys}
    unclaimed = [slot for slot in slots if slot.key not in taken or not slot.key]
    arrivals = [a if a.slot else a._replace(earlier=_namesake(a.prop, unclaimed)) for a in arrivals]
    hook = restore_hook(shape) if how in ("custom", "native") else None
    opaque = how == "serializable" or bool(plan and plan.opaque)
    return Restored(
        how, arrivals, [slot for slot in unclaimed if slot.key], hook, opaque, plan.lookups if plan else []
    )


def _is_left_to_the_trait(
    reader: Revision, plan: Steps, prop: Property, key: str, stored: dict[str, Slot]
) -> bool:
    """The trait assigns each key that it gets: over what the hook put there, or before the hook can."""
    own, slot = plan.assigned.get(prop.name), stored.get(key)
    if not (plan.delegates and own and slot) or key in plan.written:
        return plan.delegates and not own
    is_refused = prop.type and any(fit(value, prop.type, reader, True) == "refused" for value in slot.values)
    is_idle = not own.required and stored.keys().isdisjoint(own.keys)
    return bool(is_refused) or is_idle or prop.name in plan.assigned_early


def held_in(writer: Revision, slots: list[Slot]) -> dict[str, Value]:
    """By key: the one kind of value that `__unserialize` finds there in every payload, if there is one."""

    def sure(slot: Slot) -> Value:
        value, *others = (as_in_payload(writer, slot, each) for each in slot.values or [MIXED])
        # An object of any other class may be a model too.
        return MIXED if others or slot.optional or value.kind in ("object", "inner") else value

    return {slot.key: sure(slot) for slot in slots if slot.key}


def as_in_payload(writer: Revision, slot: Slot, value: Value) -> Value:
    shape = writer.codebase.shape(value.class_name) if value.class_name and value.kind != "inner" else None
    is_model = shape and (kind(shape) == "model" or shape.is_a(names.MODEL_COLLECTION))
    return IDENTIFIER if is_model and slot.identifies_models else value


def undeclared(reader: Revision, shape: Shape, dropped: list[Slot]) -> list[Arrival]:
    """The properties that the class still uses, though their declarations are gone."""
    if shape.unknown or "__get" in shape.methods:
        return []
    code, declared = behaviour(reader, shape), {prop.name for prop in properties(reader, shape)}
    arrivals = []
    for slot in (slot for slot in dropped if slot.name not in declared):
        uses = ((method, access) for method in code.methods for access in code.accesses(method, slot.name))
        for method, access in [(method, access) for method, access in uses if access.kind != "assign"][:1]:
            prop = made_up(slot.name, access.node, method, shape)
            arrivals.append(Arrival(prop, None, None, KeyLookup(()), earlier=slot))
    return arrivals


def restore_hook(shape: Shape) -> Method | None:
    """The class's own code that runs on restoring."""
    method = shape.methods.get("__unserialize") or shape.methods.get("__wakeup")
    return None if method and method.source.is_stub else method


def _native_keys(
    shape: Shape, declared: list[Property], slots: dict[str, Slot]
) -> dict[Property, tuple[str, ...]]:
    """PHP takes a key as it is, or else by its name, unless it is private to a class other than this one."""
    exact = {native_key(prop): prop for prop in declared}
    by_name = {prop.name: prop for prop in reversed(declared)}
    found: dict[Property, tuple[str, ...]] = {}
    for key in slots:
        owner = fold(key[1:].partition("\0")[0]) if key.startswith("\0") else "*"
        prop = exact.get(key) or (by_name.get(key_name(key)) if owner in ("*", shape.declared.key) else None)
        if prop:
            found[prop] = (*found.get(prop, ()), key)
    return found


def _namesake(prop: Property, slots: list[Slot]) -> Slot | None:
    same = [slot for slot in slots if slot.name == prop.name]
    return next(
        (slot for slot in same if slot.prop and slot.prop.host.key == prop.host.key),
        same[0] if same else None,
    )


def known_values(
    reader: Revision, shape: Shape, arrivals: list[Arrival], may_hold: Callable[[Slot, Property], Values]
) -> dict[str, Value]:
    code, later = behaviour(reader, shape), on_worker(reader, shape)
    known = {}
    for prop, slot, fallback, origin, _, _ in arrivals:
        values = set(may_hold(slot, prop) if slot else ())
        if not slot or slot.optional:
            values.add(fallback or NULL)  # To a guard, a property that is not set is null.
        value = values.pop() if len(values) == 1 and not origin.converted else None
        # That it is set and not null decides a branch too.
        if not value or value.kind in ("mixed", "unknown", "inner"):
            continue
        if not code.writes(later, prop):
            known[f"$this->{prop.name}"] = value
        elif value == NULL:
            known |= _test_before_filling(code, later, prop)
    return known | _absent_keys(reader, shape, arrivals)


def _test_before_filling(code: Behaviour, methods: set[Method], prop: Property) -> dict[str, Value]:
    """The worker's one `isset()` of a property is false, if nothing fills it before that is asked."""
    accesses = [
        (m, access) for m in code.touching(prop) if m in methods for access in code.accesses_to(m, prop)
    ]
    tests = [
        (m, call) for m, access in accesses if access.kind == "guarded" and (call := call_taking(access.node))
    ]
    if len(tests) != 1:
        return {}
    (method, test), writes = tests[0], code.writes(methods, prop)
    is_first = all(m == method and test.end_byte <= write.node.start_byte for m, write in writes)
    is_empty = method.source.called(test) == "empty"
    return {method.source.code(test): Value("bool", is_empty)} if is_first else {}


def _absent_keys(reader: Revision, shape: Shape, arrivals: list[Arrival]) -> dict[str, Value]:
    """`array_key_exists('total', $values)` in `__unserialize` is false where no payload has that key."""
    hook = shape.methods.get("__unserialize")
    if hook is None or hook.source.is_stub or not hook.parameters:
        return {}
    absent = {key for a in arrivals if not a.slot and not a.origin.fallback for key in a.origin.keys}
    source, found = hook.source, {}
    for call in source.calls_to("array_key_exists", within=hook.node):
        key, *array = arguments(call) or [call]
        is_payload = [source.text(node) for node in array] == [f"${hook.parameters[0].name}"]
        if is_payload and reader.evaluator.text(key, Context(source, hook.host, shape.declared)) in absent:
            found[source.code(call)] = Value("bool", False)
    return found

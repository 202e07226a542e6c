from collections.abc import Iterator

from queuesafe.laravel.dispatch import dispatched
from queuesafe.laravel.fit import Fit, fit
from queuesafe.laravel.holders import own_types
from queuesafe.laravel.loading import load
from queuesafe.laravel.restoration import Restoration
from queuesafe.laravel.restore import Arrival
from queuesafe.laravel.store import Slot, properties
from queuesafe.php.flow import Read
from queuesafe.php.shape import Shape
from queuesafe.php.syntax import tokens
from queuesafe.php.types import Type, spell
from queuesafe.php.values import NULL, Value, show, type_of
from queuesafe.rules.common.rule import Place, Problem, Rule
from queuesafe.rules.common.state import about, null_never_worked, stored_values
from queuesafe.rules.common.wording import already_queued, code

_WORST_LAST: tuple[Fit, ...] = ("fits", "unknown", "converted", "refused")


def check(restoration: Restoration) -> Iterator[Problem]:
    for arrival in restoration.arrivals:
        slot, shape = arrival.slot, restoration.restorable
        if slot and (slot.values or slot.omitted) and shape and not arrival.origin.converted:
            yield from _check_property(restoration, shape, arrival, slot)
    new = restoration.new
    if new and any(c.key not in new.keys for c in own_types(restoration.writer, restoration.old)[1:]):
        yield from _check_holders(restoration, new)


def _check_property(
    restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot
) -> Iterator[Problem]:
    prop = arrival.prop
    expected = _expected_type(restoration, shape, arrival)
    was = slot.prop and (
        slot.prop.type or type_of(dispatched(restoration.writer, restoration.old, slot.prop, False).values)
    )
    if expected is None or (expected == was and bool(prop.type) == bool(slot.prop and slot.prop.type)):
        return
    coerces = arrival.by_models or not prop.type or restoration.restored.mechanism == "custom"
    reads = restoration.reads(arrival)
    verdicts = {
        value: _fit(restoration, value, expected, coerces)
        for value in sorted(stored_values(restoration, slot), key=repr)
    }
    if NULL in verdicts and null_never_worked(restoration, slot):
        del verdicts[NULL]
    if not prop.type:
        verdicts = _felt_by_reads(restoration, shape, slot, expected, verdicts, reads)
    elif not reads:
        # A conversion that nobody sees is harmless, unless it can fail, as a string's to a number can.
        may_fail = () if "bool" in expected else ("string",)
        verdicts = {v: how for v, how in verdicts.items() if how != "converted" or v.kind in may_fail}
    value, how = max(verdicts.items(), key=lambda item: _WORST_LAST.index(item[1]), default=(NULL, "fits"))
    if how == "fits":
        return
    held = "a value of any type" if value.kind == "mixed" else code(value)
    worker = {
        "unknown": f"it fails on any stored value that is not `{spell(expected)}`",
        "converted": f"it converts the value to `{spell(expected)}`, which fails or loses its meaning",
        "refused": f"Cannot assign {value.class_name or value.kind} to property {prop.host.name}::${prop.name} of type {spell(expected)}",
    }[how] if prop.type else f"it treats {held} as `{spell(expected)}`"  # fmt: skip
    yield about(
        restoration,
        arrival,
        f"{already_queued(restoration)} may hold {held} in ${slot.name}, which is now `{spell(expected)}`.",
        worker,
        f"admit the old values (`{spell(expected | type_of([value])) if value.kind != 'mixed' else 'mixed'}`) and convert them on the worker",
        f"New payloads may hold {held} in {restoration.old.declared.short}::${slot.name}, where an old worker expects `{spell(expected)}`.",
        None if prop.type else reads[0],
    )._replace(certain=how != "unknown", fatal=bool(prop.type))


def _felt_by_reads(
    restoration: Restoration,
    shape: Shape,
    slot: Slot,
    expected: Type,
    verdicts: dict[Value, Fit],
    reads: list[Read],
) -> dict[Value, Fit]:
    """Nothing checks an untyped property on restoring, so only a read can go wrong."""
    plain = [read for read in reads if not read.checked and read.access.kind in ("read", "use", "update")]
    state = restoration.dispatched(slot)
    if slot.omitted == NULL and NULL in state.values and "null" not in expected:
        verdicts = verdicts | {NULL: "refused"}
    # A type hint added to the constructor alone changes nothing for an old payload.
    if not state.parameter or _worker_code(restoration.old) == _worker_code(shape):
        verdicts = {value: how for value, how in verdicts.items() if how != "unknown"}
    return {value: how for value, how in verdicts.items() if (plain if value == NULL else reads)}


def _worker_code(shape: Shape) -> object:
    methods = (method for name, method in shape.methods.items() if name != "__construct")
    return {method.name: tokens(method.node, method.source.content) for method in methods}


def _expected_type(restoration: Restoration, shape: Shape, arrival: Arrival) -> Type | None:
    """An untyped property has the type that its constructor gives it."""
    if arrival.prop.type:
        return arrival.prop.type
    state = dispatched(restoration.reader, shape, arrival.prop, False)
    values = state.values if state.always or not arrival.fallback else state.values | {arrival.fallback}
    return type_of(values) if state.values and "mixed" not in type_of(values) else None


def _fit(restoration: Restoration, value: Value, expected: Type, coerces: bool) -> Fit:
    """An abstract type fits if all that implement it do. A class that is gone has a finding of its own."""
    codebase = restoration.writer.codebase
    how = fit(value, expected, restoration.reader, coerces)
    declared = codebase.find(value.class_name) if how != "fits" and value.class_name else None
    if (
        declared is None
        and value.class_name
        and any(p.autoload.paths_for(value.class_name) for p in codebase.packages)
    ):
        return "fits"  # A type whose import was forgotten names no class, so no payload holds one.
    if declared is None or not codebase.owns(declared):
        return how
    concrete = (
        [c for c in codebase.descendants(declared) if c.concrete] if value.kind == "object" else [declared]
    )
    fits = [
        fit(Value("instance", c.name), expected, restoration.reader, coerces)
        for c in concrete
        if load(restoration.reader, c.name)
    ]
    return max(fits, key=_WORST_LAST.index, default="fits") if concrete else how


def _check_holders(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    """A class that lost a parent or an interface may no longer suit an unchanged property that holds it."""
    old, value = restoration.old.declared, Value("instance", new.name)
    for route in restoration.routes:
        held_by, holder = route.first.prop, load(restoration.reader, route.first.holder.name)
        if not held_by or not held_by.type or not holder:
            continue
        unchanged = any(
            (p.name, p.type) == (held_by.name, held_by.type) for p in properties(restoration.reader, holder)
        )
        fitted = fit(Value("instance", old.name), held_by.type, restoration.writer, coerces=False) == "fits"
        if unchanged and fitted and fit(value, held_by.type, restoration.reader, coerces=False) == "refused":
            target = f"{holder.declared.short}::${held_by.name}"
            yield Problem(
                old.name,
                None,
                f"Payloads already in the queue hold {old.short} in {target}, and it is no longer a `{spell(held_by.type)}`.",
                f"Cannot assign {show(value)} to property {target} of type {spell(held_by.type)}",
                f"keep {old.short} a `{spell(held_by.type)}`, or let {target} admit it",
                f"New payloads may hold {old.short} in {target}, which an old worker refuses.",
                Place(old.source, old.name_node),
                None,
                routes=[other for other in restoration.routes if other.first == route.first],
            )


RULE = Rule(
    "type-changed",
    "A property's type no longer admits the stored values",
    """Restoring assigns the stored value to the property, and PHP checks its type. PHP's own serialization is
strict. SerializesModels converts scalars, which is harmless only where a number stays the same number or
becomes its own digits. An untyped property has the type that its constructor gives it.

Where the old property could hold anything, and no call in sight says what it did hold, the finding is
`unverified`.""",
    check,
)

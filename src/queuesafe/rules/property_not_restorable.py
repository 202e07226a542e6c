from collections.abc import Iterable, Iterator
from itertools import islice

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule, place_of
from queuesafe.judging.state import about
from queuesafe.judging.wording import already_queued
from queuesafe.laravel.framework.lifecycle import on_worker
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.body.access import Access
from queuesafe.php.body.flow import Flow, Read
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import Value


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.restorable
    if new is None:
        return
    for arrival in restoration.arrivals:
        slot, prop = arrival.slot, arrival.prop
        refusal = slot and slot.values and _refusal(restoration, prop, new, arrival.by_models)
        if (
            slot
            and refusal
            and not (slot.prop and _refusal(restoration, slot.prop, restoration.old, slot.identifies_models))
        ):
            reason, error, remedy = refusal
            message = f"{already_queued(restoration)} store ${slot.name}, which is now {reason}."
            rollout = f"New payloads store ${slot.name}, which to an old worker is {reason}."
            yield about(restoration, arrival, message, error, remedy, rollout)._replace(fatal=True)
        if slot and "readonly" in prop.flags:
            yield from _written_again(restoration, new, arrival, slot)
    if "readonly" in new.declared.modifiers and restoration.restored.mechanism == "native":
        for slot in (slot for slot in restoration.restored.leftovers if slot.values):
            owner = slot.prop.owner if slot.prop else restoration.old.declared
            yield Problem(
                owner.name,
                slot.name,
                f"{already_queued(restoration)} store ${slot.name}, "
                "and a readonly class refuses a key that it does not declare.",
                f"Cannot create dynamic property {new.name}::${slot.name}",
                f"keep ${slot.name} declared until no queued, delayed or failed job holds it",
                f"New payloads store {owner.short}::${slot.name}, "
                "which an old worker's readonly class refuses.",
                place_of(slot.prop) if slot.prop else None,
                None,
                fatal=True,
                trails=restoration.carrying,
            )


def _written_again(restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot) -> Iterator[Problem]:
    """As where the worker converts an old value in place."""
    prop, reader = arrival.prop, restoration.reader
    is_filled_first = arrival.by_models or restoration.restored.mechanism == "native"
    edited = [m for m in restoration.edited_methods if is_filled_first and m in on_worker(reader, new)]
    writes = behaviour(reader, new).writes(edited, prop)
    converting = [
        each for each in writes if any(read.method == each[0] for read in restoration.reads(arrival))
    ]
    found = (read for each in converting for value in slot.values for read in _reached(reader, *each, value))
    for read in islice(found, 1):
        yield about(
            restoration,
            arrival,
            f"{already_queued(restoration)} store the readonly ${slot.name}, which the worker now writes.",
            f"Cannot modify readonly property {prop.host.name}::${prop.name}",
            "put the converted value in a local, or drop `readonly`",
            f"An old worker writes the readonly ${slot.name} of new payloads.",
            read,
        )


def _reached(revision: Revision, method: Method, write: Access, value: Value) -> Iterable[Read]:
    """A write that a value gets to. An object in a readonly property may still be given items."""
    is_of_an_item = (write.node.parent or write.node).type == "subscript_expression"
    if write.kind == "fill" or value.kind == "inner" or (is_of_an_item and value.kind != "array"):
        return ()
    known = {method.source.code(write.node): value}
    flow = Flow(revision.evaluator, {method: [write._replace(kind="update")]}, lambda _: {}, known)
    flow.run(method)
    return flow.reads.values()


def _refusal(
    restoration: Restoration, prop: Property, shape: Shape, by_models: bool
) -> tuple[str, str, str] | None:
    """Why PHP will not assign a property, its error, and the remedy."""
    name = f"{prop.host.name}::${prop.name}"
    if "virtual" in prop.flags and not (by_models and "set" in prop.flags):
        return (
            "virtual",
            f"Property {name} is read-only",
            "keep the property stored, and give the hook another name",
        )
    if not by_models or prop.host == shape.declared:
        return None
    keep = f"drop the modifier, or declare the property in {shape.declared.short} itself"
    if "private(set)" in prop.flags:
        return "an inherited `private(set)` property", f"Cannot modify private(set) property {name}", keep
    if (
        "readonly" in prop.flags
        and platform(restoration.reader, shape.declared.source.path).may_refuse_inherited_readonly
    ):
        return (
            "an inherited readonly property",
            f"Cannot initialize readonly property {name} (before PHP 8.4)",
            keep,
        )
    return None


RULE = Rule(
    "property-not-restorable",
    "PHP refuses to put a stored value back",
    """Some declarations make restoring itself throw. A readonly class refuses a stored key that it no longer
declares. A virtual property has nowhere to keep a value. SerializesModels cannot write an inherited
`private(set)` property, nor before PHP 8.4 an inherited readonly one. Once restored, a readonly property
cannot be converted in place.""",
    check,
)

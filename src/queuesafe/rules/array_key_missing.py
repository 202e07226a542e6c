from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.laravel.framework.lifecycle import handler, kind
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import descendants
from queuesafe.php.model.values import Value

_READING_KEYS = ("subscript_expression", "list_literal")


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.new
    if not new or kind(new) == "model" or not restoration.edited_methods:
        return
    yield from _in(restoration, outside=False)
    # A listener reads the arrays of its event, which need not be edited itself.
    main = handler(new)
    events = [name for parameter in (main.parameters if main else [])[:1] for name in parameter.type or ()]
    if events and any(any(descendants(m.node, *_READING_KEYS)) for m in restoration.edited_methods):
        writer, reader, rollback = restoration.writer, restoration.reader, restoration.rollback
        for event in filter(None, (load(writer, name) for name in events)):
            if any(trail.first.role == "listener" for trail in restoration.calls):
                yield from _in(
                    Restoration(writer, reader, event.name, event, rollback=rollback), outside=True
                )


def _in(restoration: Restoration, outside: bool) -> Iterator[Problem]:
    new = restoration.restorable
    for arrival in restoration.arrivals:
        slot = arrival.slot
        is_array = slot and not arrival.origin.converted and any(map(_may_be_array, slot.values))
        if new and slot and is_array and (outside or _is_near_an_edit(restoration, new, arrival.prop)):
            from queuesafe.judging.array_keys import missing_keys

            yield from missing_keys(restoration, new, arrival, slot, outside)


def _is_near_an_edit(restoration: Restoration, new: Shape, prop: Property) -> bool:
    """Whether an edited method has the property, or reads keys and may be given it."""
    edited = restoration.edited_methods
    if any(prop.name in Behaviour.fetched(method) for method in edited):
        return True
    helpers = {m.declaration for m in edited if m.parameters and any(descendants(m.node, *_READING_KEYS))}
    code = behaviour(restoration.reader, new)
    return bool(helpers) and any(method.declaration in helpers for method in code.reach(code.touching(prop)))


def _may_be_array(value: Value) -> bool:
    return value.kind in ("array", "mixed")


RULE = Rule(
    "array-key-missing",
    "The worker reads an array key that old payloads lack",
    """An array is stored as it was built. If every old dispatch spells out its keys, and the worker now reads
another without a guard, old jobs throw `Undefined array key`.

There is no finding where an array comes from outside, such as a request or a model, or where the read is
behind `??`, `isset()`, `array_key_exists()` or a condition that old jobs may not meet.""",
    check,
)

import re
from collections import Counter
from collections.abc import Iterator

from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import handler
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.shape import Shape
from queuesafe.php.values import Value
from queuesafe.rules.common.rule import Problem, Rule

_KEY = rb"""\[\s*(?:['"]([^'"\n]*)['"]|\w*::(\w+))\s*\]|\$\w+->\w+\[([a-zA-Z_]\w*)\]"""


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.new
    if new and (edited := _edited_keys(restoration.old, new)):
        yield from _in(restoration, edited, outside=False)
        # A listener reads the arrays of its event, which need not be edited itself.
        main = handler(new)
        for name in (
            name for parameter in (main.parameters if main else [])[:1] for name in parameter.type or ()
        ):
            event = load(restoration.writer, name)
            if event and any(trail.first.role == "listener" for trail in restoration.calls):
                writer, reader, rollback = restoration.writer, restoration.reader, restoration.rollback
                yield from _in(
                    Restoration(writer, reader, event.name, event, rollback=rollback), edited, outside=True
                )


def _edited_keys(old: Shape, new: Shape) -> set[bytes]:
    """The words of the keys that the new code reads, as far as an edited line has them."""
    was, now = (
        b"\n".join(c.source.raw(c.node) for c in shape.lineage if not c.source.is_stub)
        for shape in (old, new)
    )
    if was == now or not (keys := {*re.findall(rb"\w+", b" ".join(map(b"".join, re.findall(_KEY, now))))}):
        return set()
    before, after = (Counter(map(bytes.strip, text.splitlines())) for text in (was, now))
    return keys.intersection(re.findall(rb"\w+", b" ".join((before - after) + (after - before))))


def _in(restoration: Restoration, edited: set[bytes], outside: bool) -> Iterator[Problem]:
    new = restoration.restorable
    for arrival in restoration.arrivals:
        slot = arrival.slot
        if new and slot and not arrival.origin.converted and any(map(_may_be_array, slot.values)):
            from queuesafe.rules.common.array_keys import missing_keys

            yield from missing_keys(restoration, new, arrival, slot, edited, outside)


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

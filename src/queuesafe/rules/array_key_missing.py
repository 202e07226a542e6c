import re
from collections import Counter
from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.laravel.framework.lifecycle import handler, kind
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.model.declarations import Class, Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import Value

_KEY = rb"""\[\s*(?:['"]([^'"\n]*)['"]|\w*::(\w+))\s*\]|\$\w+->\w+\[([a-zA-Z_]\w*)\]"""


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.new
    if new and kind(new) != "model" and (edited := _edited_keys(restoration, new)):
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


def _edited_keys(restoration: Restoration, new: Shape) -> set[bytes]:
    """The words of the keys that the new code reads, as far as an edited line has them."""
    edited = _edited_words(restoration.reader, *sorted(restoration.edited_text))
    own = (c for c in new.lineage if not c.source.is_stub) if edited else ()
    return {key for declared in own for key in _keys_in(restoration.reader, declared) & edited}


@remembered
def _edited_words(revision: Revision, was: bytes, now: bytes) -> set[bytes]:
    before, after = (Counter(map(bytes.strip, text.splitlines())) for text in (was, now))
    return set(re.findall(rb"\w+", b" ".join((before - after) + (after - before))))


@remembered
def _keys_in(revision: Revision, code: Class | Method) -> set[bytes]:
    text = code.source.raw(code.declaration if isinstance(code, Method) else code.node)
    return set(re.findall(rb"\w+", b" ".join(map(b"".join, re.findall(_KEY, text)))))


def _is_near(reader: Revision, new: Shape, prop: Property, edited: set[bytes]) -> bool:
    """Whether code that has the property, or is called by such, reads one of the keys."""
    code = behaviour(reader, new)
    return any(_keys_in(reader, method) & edited for method in code.reach(code.touching(prop)))


def _in(restoration: Restoration, edited: set[bytes], outside: bool) -> Iterator[Problem]:
    new = restoration.restorable
    for arrival in restoration.arrivals:
        slot = arrival.slot
        is_array = slot and not arrival.origin.converted and any(map(_may_be_array, slot.values))
        if new and slot and is_array and (outside or _is_near(restoration.reader, new, arrival.prop, edited)):
            from queuesafe.judging.array_keys import missing_keys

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

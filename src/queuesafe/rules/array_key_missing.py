from collections import Counter
from collections.abc import Iterator
from functools import cache

from queuesafe.change.demands import keys_read, possible_keys
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.laravel.framework.lifecycle import MAILS, kind
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.worker.views import is_view_data
from queuesafe.php.body.access import classify
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import METHOD_CALLS, PROPERTY_FETCHES
from queuesafe.php.model.values import Value


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.restorable
    if not new:
        return
    is_edited = cache(lambda: restoration.is_real or kind(new) in MAILS or _has_edited_key(restoration))
    for arrival in restoration.arrivals:
        slot, prop = arrival.slot, arrival.prop
        if not slot or arrival.origin.converted or not any(map(_may_be_array, slot.values)):
            continue
        if restoration.is_read_otherwise(arrival) or (_is_used(restoration, new, prop) and is_edited()):
            from queuesafe.judging.array_keys import missing_keys

            yield from missing_keys(restoration, new, arrival, slot)


def _has_edited_key(restoration: Restoration) -> bool:
    """Whether a key that the edited methods read is used more or less often, or in another way."""
    read = {key for method in restoration.edited_methods for key in keys_read(method)}

    def places(methods: list[Method]) -> Counter[object]:
        keys = ((m.source, key) for m in methods for key in possible_keys(m))
        return Counter(
            (source.code(key), classify(key.parent or key, source).kind)
            for source, key in keys
            if source.code(key) in read
        )

    return bool(read) and places(restoration.edited_methods) != places(restoration.former_methods)


def _is_used(restoration: Restoration, new: Shape, prop: Property) -> bool:
    """For more than its methods and properties, which an array has not."""
    code = behaviour(restoration.reader, new)
    uses = (
        a
        for method in code.touching(prop)
        for a in code.accesses_to(method, prop)
        if a.kind in ("read", "use", "guarded")
    )
    takers = (access.node.parent for access in uses)
    is_read_by_others = is_view_data(new, prop) or (restoration.is_real and prop.visibility == "public")
    return is_read_by_others or any(
        each and each.type not in (*METHOD_CALLS, *PROPERTY_FETCHES) for each in takers
    )


def _may_be_array(value: Value) -> bool:
    return value.kind in ("array", "mixed")


RULE = Rule(
    "array-key-missing",
    "The worker reads an array key that old payloads lack",
    """An array is stored as it was built. If an old dispatch spells out its keys, and the worker now reads
another without a guard, old jobs throw `Undefined array key`. The array is followed into the helpers and
services that the worker passes it to, and into a mail's views.

There is no finding where the read is behind `??`, `isset()`, `array_key_exists()`, or a new condition
that new jobs without the key need too. Behind any other new condition it is `unverified`. So is a key that
the change adds to an array from a request or a model.

A key that is renamed behind a guard is `unverified`: `$this->data['user_id'] ?? null` passes over the value
that old jobs hold as 'id'.""",
    check,
)

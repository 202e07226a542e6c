from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import newly_stored
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.php.model.shape import Shape


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.restorable
    added = [arrival for arrival, _ in newly_stored(restoration)]
    rebuilt = _written_anew(restoration, new) if new else set()
    kept = [a for a in restoration.arrivals if a.prop.name in rebuilt and (a.slot or a.earlier)]
    if new and (added or kept):
        from queuesafe.judging.wrong_defaults import of_kept_property, of_new_property

        yield from filter(None, (of_kept_property(restoration, new, arrival) for arrival in kept))
        yield from filter(None, (of_new_property(restoration, new, arrival) for arrival in added))


def _written_anew(restoration: Restoration, new: Shape) -> set[str]:
    """The members that the constructor, or a helper of it, touches in code that is new."""
    before, after = behaviour(restoration.writer, restoration.old), behaviour(restoration.reader, new)
    texts = {m.source.raw(m.declaration) for m in before.reach([restoration.old.methods.get("__construct")])}
    edited = [
        m for m in after.reach([new.methods.get("__construct")]) if m.source.raw(m.declaration) not in texts
    ]
    promoted = (parameter.name for method in edited for parameter in method.parameters)
    return {*promoted, *(name for method in edited for name in after.fetched(method))}


RULE = Rule(
    "wrong-default",
    "Old payloads get a default that is not what the old code did",
    """A declared default keeps old jobs from failing, but it is right only if it is what the old worker did.
It is not where the old worker used another value at that place, and the same call now passes that value.
Nor is it where the old worker computed or assigned what the constructor now stores.

A default that only leaves new behaviour off is safe. So is one that the calls now ask for too, since then
the change is meant for every job.""",
    check,
)

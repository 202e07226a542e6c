from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import newly_stored
from queuesafe.laravel.framework.lifecycle import in_constructor
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.model.shape import Shape


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.restorable
    added = [arrival for arrival, _ in newly_stored(restoration)]
    rebuilt = _written_anew(restoration, new) if new else set()
    kept = [a for a in restoration.arrivals if a.prop.name in rebuilt and (a.slot or a.earlier)]
    if new and (added or kept):
        from queuesafe.judging.wrong_defaults import of_kept_property, of_new_property, of_placeholder

        yield from filter(None, (of_kept_property(restoration, new, arrival) for arrival in kept))
        for arrival in added:
            if found := of_new_property(restoration, new, arrival) or of_placeholder(
                restoration, new, arrival
            ):
                yield found


def _written_anew(restoration: Restoration, new: Shape) -> set[str]:
    """The members that the constructor, or a helper of it, touches in code that is new."""
    building = {method.declaration for method in in_constructor(restoration.reader, new)}
    edited = [method for method in restoration.edited_methods if method.declaration in building]
    promoted = (parameter.name for method in edited for parameter in method.parameters)
    return {*promoted, *(name for method in edited for name in Behaviour.fetched(method))}


RULE = Rule(
    "wrong-default",
    "Old payloads get a default that is not what the old code did",
    """A declared default keeps old jobs from failing, but it is right only if it is what the old worker did.
If `export($id, 'pdf')` becomes `export($id, $this->format)`, and the callers pass 'pdf', a default of 'csv'
is wrong. So is any default for a value that the old worker computed, and the constructor now stores.

A placeholder such as `null`, `0`, `[]` or `''` is followed through the new worker. It is wrong if the worker
throws on it, as `$this->user->name` does on null. So is a guard that skips work which old jobs always did,
such as `if (! isset($this->tenantId)) return;`, also in a middleware or `shouldSend()`. It is `unverified` if
the guard does other work instead. The same goes for a placeholder that no new job holds, and that the worker
passes to code that is not declared to take it.

A default that only leaves new behaviour off is safe. So is one that the callers now pass too, since then
the change is meant for every job.""",
    check,
)

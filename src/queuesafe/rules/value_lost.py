from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about, gaps, newly_stored
from queuesafe.judging.wording import already_queued, outcome
from queuesafe.laravel.worker.reads import fails_when_unset
from queuesafe.php.model.values import NULL


def check(restoration: Restoration) -> Iterator[Problem]:
    added = [arrival for arrival, _ in newly_stored(restoration)]
    if restoration.arrivals and any(slot.prop is None for slot in restoration.dropped):
        added += [a for a in restoration.arrivals if a.slot and a.slot.omitted and not a.slot.values]
    for arrival in added:
        from queuesafe.judging.advice import keep_both
        from queuesafe.judging.predecessors import predecessor

        found = predecessor(restoration, arrival)
        if not found or any(gap.arrival == arrival for gap in gaps(restoration)):
            continue
        reads = restoration.reads(arrival)
        # A guard may be all that an unrelated property needs. It does not bring back a value that is lost.
        for read in (list(filter(fails_when_unset, reads)) or ([] if found.by_position else reads))[:1]:
            was, now = found.name, arrival.prop.name
            yield about(
                restoration,
                arrival._replace(slot=None, earlier=found.slot),
                f"{already_queued(restoration)} store {was}, and the worker now reads ${now} in its place.",
                outcome(arrival.prop, arrival.fallback or NULL),
                keep_both(was, arrival),
                f"New payloads store {restoration.old.declared.short}::{was}, "
                f"and an old worker reads ${now}.",
                read,
            )._replace(arrival=arrival)


RULE = Rule(
    "value-lost",
    "A stored value gives way to a property that old payloads lack",
    """When `User $user` becomes `?int $userId = null`, the default keeps old jobs from failing on the
property, but the user that they were queued for is thrown away. No default can stand in for it.

The two are taken for one where the constructor works one out from the other's argument, where one name
begins with the other, or where one is read or passed in the other's place.""",
    check,
)

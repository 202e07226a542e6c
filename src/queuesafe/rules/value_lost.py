from collections.abc import Iterator

from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.worker.reads import fails_when_unset
from queuesafe.php.values import NULL
from queuesafe.rules.common.rule import Problem, Rule
from queuesafe.rules.common.state import about, gaps, newly_stored
from queuesafe.rules.common.wording import already_queued, outcome


def check(restoration: Restoration) -> Iterator[Problem]:
    added = [arrival for arrival, _ in newly_stored(restoration)]
    if restoration.arrivals and any(slot.prop is None for slot in restoration.dropped):
        added += [a for a in restoration.arrivals if a.slot and a.slot.omitted and not a.slot.values]
    for arrival in added:
        from queuesafe.rules.common.advice import keep_both
        from queuesafe.rules.common.predecessors import predecessor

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

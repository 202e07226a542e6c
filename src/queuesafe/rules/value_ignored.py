from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule, place_of
from queuesafe.laravel.worker.reads import OPTIONS


def check(restoration: Restoration) -> Iterator[Problem]:
    if not restoration.rollback:
        return
    renamed = [arrival.earlier for arrival in restoration.arrivals]
    for slot in (slot for slot in restoration.dropped if slot.values and slot not in renamed):
        prop = slot.prop
        if not prop or prop.source.is_stub or prop.name in OPTIONS:
            continue
        if restoration.assigned(slot).values and restoration.earlier_reads(prop):
            yield Problem(
                prop.owner.name,
                prop.name,
                rollout=f"New payloads hold {prop.owner.short}::${prop.name}, which an old worker ignores.",
                written_at=place_of(prop),
                trails=restoration.carrying,
            )


RULE = Rule(
    "value-ignored",
    "New payloads hold a value that an old worker silently ignores",
    """An old worker drops a key that it does not know and runs the job the old way, with no error. A version
property does not help, since the old worker drops that too. This is a `rollout` finding only.""",
    check,
)

from collections.abc import Iterator

from queuesafe.laravel.reads import OPTIONS
from queuesafe.laravel.restoration import Restoration
from queuesafe.rules.common.rule import Place, Problem, Rule


def check(restoration: Restoration) -> Iterator[Problem]:
    claimed = [arrival.earlier for arrival in restoration.arrivals] if restoration.rollback else None
    for slot in restoration.dropped if claimed is not None else ():
        prop = slot.prop
        if prop and slot not in (claimed or ()) and not prop.source.is_stub and prop.name not in OPTIONS:
            if slot.values and restoration.dispatched(slot).values and restoration.earlier_reads(prop):
                rollout = f"New payloads hold {prop.owner.short}::${prop.name}, which an old worker silently ignores."
                routes = [route for route in restoration.routes if route.first.state]
                yield Problem(
                    prop.owner.name,
                    prop.name,
                    "",
                    "",
                    "",
                    rollout,
                    Place(prop.source, prop.node),
                    None,
                    routes=routes,
                )


RULE = Rule(
    "value-ignored",
    "New payloads hold a value that an old worker silently ignores",
    """An old worker drops a key that it does not know and runs the job the old way, with no error. A version
property does not help, since the old worker drops that too. This is a `rollout` finding only.""",
    check,
)

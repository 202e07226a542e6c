from collections.abc import Iterator

from queuesafe.laravel.mechanism import key_name
from queuesafe.laravel.restoration import Restoration
from queuesafe.laravel.restore import restore
from queuesafe.laravel.store import Slot
from queuesafe.php.values import MIXED
from queuesafe.rules.common.rule import Problem, Rule
from queuesafe.rules.common.state import about
from queuesafe.rules.common.wording import outcome, php_key


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.restorable
    if not new or restoration.rollback or restoration.restored.opaque:
        return
    slots = restoration.stored.slots
    written = {slot.key for slot in slots}
    for before in restore(restoration.writer, restoration.old, slots).arrivals:
        arrival = next(
            (a for a in restoration.arrivals if before.slot and before.slot in (a.slot, a.earlier)), None
        )
        for key in (key for key in before.origin.keys if key not in written and before.slot):
            older = [Slot(key, key_name(key), None, frozenset([MIXED]))]
            dropped = restore(restoration.reader, new, older).leftovers
            for read in restoration.reads(arrival)[:1] if arrival and dropped else ():
                assert arrival
                yield about(
                    restoration,
                    arrival,
                    f"{restoration.old.declared.short} no longer accepts the older key {php_key(key)} for ${arrival.prop.name}, "
                    "which delayed and failed jobs may still hold.",
                    outcome(arrival.prop, arrival.fallback),
                    "keep the mapping until `queuesafe payloads` finds no job that needs it",
                    "",
                    read,
                )


RULE = Rule(
    "key-mapping-removed",
    "An older key that `__unserialize` accepted is no longer mapped",
    """A key that the base accepts on purpose counts as still stored, because failed and delayed jobs outlive
releases. Removing the mapping is the last step of a migration, and its plan says how you know that no such
payload is left.""",
    check,
)

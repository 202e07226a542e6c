from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.state import about
from queuesafe.judging.wording import outcome
from queuesafe.laravel.serialization.mechanism import key_name
from queuesafe.laravel.serialization.restored_state import Arrival, restore
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.model.spelling import spell_string
from queuesafe.php.model.values import MIXED


def check(restoration: Restoration) -> Iterator[Problem]:
    new = restoration.restorable
    if not new or restoration.rollback or restoration.restored.opaque:
        return
    for key, arrival in _older_keys(restoration):
        older = Slot(key, key_name(key), None, frozenset([MIXED]))
        if restore(restoration.reader, new, [older]).leftovers and (reads := restoration.reads(arrival)):
            yield about(
                restoration,
                arrival,
                f"{restoration.old.declared.short} no longer accepts the older key {spell_string(key)} for "
                f"${arrival.prop.name}, which delayed and failed jobs may still hold.",
                outcome(arrival.prop, arrival.fallback),
                "keep the mapping until `queuesafe payloads` finds no job that needs it",
                "",
                reads[0],
            )


def _older_keys(restoration: Restoration) -> Iterator[tuple[str, Arrival]]:
    """The keys that the writer reads but does not write, each with what the reader makes of that property."""
    slots = restoration.stored.slots
    written = {slot.key for slot in slots}
    arrivals = {arrival.slot or arrival.earlier: arrival for arrival in restoration.arrivals}
    for before in restore(restoration.writer, restoration.old, slots).arrivals:
        if before.slot and before.slot in arrivals:
            yield from ((key, arrivals[before.slot]) for key in before.origin.keys if key not in written)


RULE = Rule(
    "key-mapping-removed",
    "An older key that `__unserialize` accepted is no longer mapped",
    """A key that the base accepts on purpose counts as still stored, because failed and delayed jobs outlive
releases. Removing the mapping is the last step of a migration, and its plan says how you know that no such
payload is left.""",
    check,
)

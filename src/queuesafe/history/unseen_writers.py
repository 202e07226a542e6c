"""Where a clone lacks history: what would break, if a release that it cannot see had stored less."""

from collections.abc import Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.history.blame import newly_broken
from queuesafe.history.tolerance import Weakened
from queuesafe.judging.findings import Case
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.serialization.stored_state import Slot, stored_state
from queuesafe.php.model.values import values_of

_DOUBT = "That holds only if an older release queued such jobs, and this clone lacks the history to tell."


def in_doubt(program: Program, stricter: Sequence[Weakened]) -> Iterator[Case]:
    base, head, _ = program
    for shape, prop in (each.on(base) for each in stricter):
        stored = stored_state(base, shape)
        own = [s for s in stored.slots if s.prop and not s.prop.source.is_stub and prop in (None, s.prop)]
        for slot in own:
            for older in _older_forms(slot):
                slots = [other for other in stored.slots if other is not slot] + older
                to_head, to_base = (Restoration(base, reader, shape.name, shape) for reader in (head, base))
                to_head.stored = to_base.stored = stored._replace(slots=slots)
                yield from (case.in_doubt(_DOUBT) for case in newly_broken(to_head, to_base))


def _older_forms(slot: Slot) -> Iterator[list[Slot]]:
    """No such key, and any value that the type admits."""
    yield []
    if slot.prop and slot.prop.type and len(slot.prop.type) > 1:
        yield [slot._replace(values=values_of(slot.prop.type))]

"""Whether what old payloads restore to is another value than the old worker used."""

from collections.abc import Iterator

from queuesafe.judging.advice import compute_again, declare
from queuesafe.judging.moved_work import moved_assignment, moved_computation
from queuesafe.judging.old_meaning import OldMeaning, does_as_before, old_meaning
from queuesafe.judging.old_values import PLACEHOLDERS, fails_on, fallback_fails, reached, unwelcome
from queuesafe.judging.predecessors import predecessor
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem
from queuesafe.judging.skipped_work import skips_old_work
from queuesafe.judging.state import about, gaps, has_declared_default
from queuesafe.judging.wording import already_queued, code, outcome, spelt
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.given_values import callers, given_to
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.type_fit import converted
from queuesafe.laravel.worker.reads import fails_when_unset, own_flow
from queuesafe.php.body.counterparts import Expression
from queuesafe.php.body.flow import Read
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import MIXED, NULL, Value


def of_new_property(restoration: Restoration, new: Shape, arrival: Arrival) -> Problem | None:
    own = list(own_flow(restoration.reader, new, arrival.prop)[0].reads.values())
    if arrival.fallback is None:
        own = [read for read in own if not fails_when_unset(read)]  # Those are a finding of another rule.
    moved = moved_computation(restoration, new, arrival) if own else None
    arrival = _once_filled(restoration, arrival, own)
    meaning, held = old_meaning(restoration, arrival), arrival.fallback or NULL
    getting = reached(restoration, arrival, held)
    nodes = {read.access.node for read in getting}
    uses = [use for use in (meaning.uses if meaning else ()) if use.read.access.node in nodes]
    uses = [use for use in uses if not does_as_before(restoration.reader, use, held)]
    if not (uses or moved) or predecessor(restoration, arrival):
        return None  # The loss of a predecessor is a finding of its own.
    if meaning and uses and _is_still_wanted(restoration, new, arrival, meaning):
        if meaning.value:
            return _used_another(restoration, arrival, meaning.value, uses[0].read)
        return _computed(restoration, arrival, meaning.expression, uses[0].read)
    reads = list(filter(fails_when_unset, getting)) if moved and not meaning else []
    return _computed(restoration, arrival, moved, reads[0]) if reads else None


def _once_filled(restoration: Restoration, arrival: Arrival, reads: list[Read]) -> Arrival:
    """A `??= 'csv'` before every other read is as good as a default."""
    first = [read for read in reads if not read.checked]
    if len(first) != 1 or first[0].access.kind != "fill" or not first[0].access.other:
        return arrival
    value = restoration.reader.evaluator.value(first[0].access.other, first[0].context)
    return arrival._replace(fallback=value) if value.exact and arrival.fallback in (None, NULL) else arrival


def of_placeholder(restoration: Restoration, new: Shape, arrival: Arrival) -> Problem | None:
    """Follows the worker with what old payloads leave in a new property. To a guard, unset is null."""
    held, reads = arrival.fallback or NULL, restoration.reads(arrival)
    if not held.exact or not reads or any(gap.arrival == arrival for gap in gaps(restoration)):
        return None
    state = assigned(restoration.reader, new, arrival.prop)
    trouble = arrival.fallback and fails_on(restoration, arrival, held)
    trouble = trouble or (fallback_fails(restoration, arrival) if held == NULL else None)
    trouble = trouble or skips_old_work(restoration, arrival, held)
    is_never_stored = state.always and state.usual != held and held not in state.values
    if not trouble and has_declared_default(arrival) and held in PLACEHOLDERS and is_never_stored:
        trouble = unwelcome(restoration, arrival, held)
    # What the calls that queued old jobs now ask for is meant for every job.
    if not trouble or predecessor(restoration, arrival) or held in _now_given(restoration, new, arrival):
        return None
    prop, default = arrival.prop, code(held, arrival.prop) if arrival.fallback else ""
    taken = f" and take it for {default}" if default else ""
    return about(
        restoration,
        arrival,
        f"{already_queued(restoration, prop.owner)} have no ${prop.name}{taken}, "
        "and the worker is not made for that.",
        trouble.worker,
        f"have the worker do what it did before where ${prop.name} is {default or 'not set'}",
        f"New payloads have no {prop.owner.short}::${prop.name}, and an old worker is not made for that.",
        trouble.read,
    )._replace(certain=trouble.certain)


def of_kept_property(restoration: Restoration, new: Shape, arrival: Arrival) -> Problem | None:
    moved = moved_assignment(restoration, new, arrival)
    reads = list(filter(fails_when_unset, restoration.reads(arrival))) if moved else []
    if not moved or not reads:
        return None
    prop, slot = arrival.prop, arrival.slot
    is_stored = slot and restoration.assigned(slot).always
    return about(
        restoration,
        arrival,
        f"{already_queued(restoration)} rely on {moved.method.name}() to set ${prop.name}, "
        "and now only the constructor does.",
        "no error, but it sees the value as it was queued" if is_stored else outcome(prop, arrival.fallback),
        f"keep the assignment in {moved.method.name}() too",
        f"New payloads leave {prop.owner.short}::${prop.name} to the worker, and an old one does not set it.",
        reads[0],
    )


def _is_still_wanted(restoration: Restoration, new: Shape, arrival: Arrival, meaning: OldMeaning) -> bool:
    """Where the calls that queued old jobs now ask for something else too, the change is meant for all."""
    given = [*_now_given(restoration, new, arrival)]
    if arrival.fallback in PLACEHOLDERS and arrival.fallback != NULL and arrival.fallback not in given:
        return True  # Nobody asks for the placeholder, and no guard takes it for null.
    for value in given:
        if not value.exact or (meaning.value is None and value != (arrival.fallback or NULL)):
            return True
        if all(does_as_before(restoration.reader, use, value) for use in meaning.uses):
            return True
    return False


def _now_given(restoration: Restoration, new: Shape, arrival: Arrival) -> Iterator[Value]:
    reader = restoration.reader
    before, after = callers(restoration.writer, restoration.old), callers(reader, new)
    added = after - before if before and before <= after else set()
    for node, context, caller in given_to(reader, new, arrival.prop):
        if caller not in added:
            yield converted(reader.evaluator.value(node, context), arrival.prop.type) if node else MIXED


def _used_another(restoration: Restoration, arrival: Arrival, value: Value, read: Read) -> Problem:
    prop, held = arrival.prop, _taken_for(restoration, arrival, read)
    return about(
        restoration,
        arrival,
        f"{already_queued(restoration, prop.owner)} have no ${prop.name} and take it for {held}, "
        f"but they were queued to run as with {code(value)}.",
        f"no error, but it sees {held} instead of {code(value)}",
        declare(arrival, value, spelt(value)),
        f"New payloads have no {prop.owner.short}::${prop.name}, which an old worker takes for {held}.",
        read,
    )


def _taken_for(restoration: Restoration, arrival: Arrival, read: Read) -> str:
    """The default, or else the constant after `??`."""
    held, other = arrival.fallback or NULL, read.access.other
    if held == NULL and other and (value := restoration.reader.evaluator.value(other, read.context)).exact:
        return code(value)
    return code(held, arrival.prop)


def _computed(restoration: Restoration, arrival: Arrival, old: Expression | None, read: Read) -> Problem:
    prop, held = arrival.prop, _taken_for(restoration, arrival, read)
    return about(
        restoration,
        arrival,
        f"{already_queued(restoration, prop.owner)} have no ${prop.name} and take it for {held}, "
        "where the old worker worked out the value itself.",
        f"no error, but it sees {held} for every old job",
        compute_again(restoration, arrival, read, old),
        f"New payloads have no {prop.owner.short}::${prop.name}, which an old worker takes for {held}.",
        read,
    )

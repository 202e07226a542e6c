"""A promoted parameter admits every member of its union, but payloads hold only what the calls pass."""

from itertools import chain

from queuesafe.change.programs import Program
from queuesafe.history.blame import blamed, is_same
from queuesafe.history.old_files import departures
from queuesafe.history.writers import Writers
from queuesafe.judging.findings import Case
from queuesafe.laravel.framework.lifecycle import lifecycle
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.reachability.call_sites import built_by, passed_to, sites
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.model.source import encode, fold, short

# Any edit to a caller may change what it passes, so each costs a look at a whole release.
_MOST_OPENED = 6


def is_never_passed(case: Case) -> bool:
    """Whether a type lost only members that no call of the writer passes."""
    restoration, arrival = case.restoration, case.problem.arrival
    slot = arrival.slot if arrival and case.rule == "type-changed" else None
    if not (arrival and arrival.prop.type and slot and slot.prop and len(slot.prop.type or ()) > 1):
        return False
    writer, old, state = restoration.writer, restoration.old, restoration.assigned(slot)
    setters = [method for method in lifecycle(writer, old).before if method.name != "__construct"]
    if not state.parameter or behaviour(writer, old).writes(setters, slot.prop):
        return False
    calls = [site.reference for site in sites(writer, old)]
    fetch = encode(f"->{slot.prop.name} =")
    if not all(built_by(call.node, call.file) and fetch not in call.file.source.content for call in calls):
        return False
    values = [*passed_to(writer, old, state.parameter), *filter(None, [state.usual])]
    return all(fit(value, arrival.prop.type, restoration.reader, coerces=False) == "fits" for value in values)


def last_passed(writers: Writers, program: Program, case: Case) -> tuple[Case, int] | None:
    """The case as the last release that passes such a value has it, with that release's position."""
    name = case.restoration.name
    word = encode(short(fold(name)))
    edits = departures(writers, lambda file, lowered: [hash(file.content)] if word in lowered else [])
    for count, position in enumerate(chain([0], edits)):
        if count == _MOST_OPENED:
            return (case, position) if position < writers.timeline.writers else None
        for other in blamed(writers.at(position), program, name):
            if is_same(case, other) and not is_never_passed(other):
                return other, position
    return None

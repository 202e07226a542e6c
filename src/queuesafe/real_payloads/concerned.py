"""The classes whose payloads a change may concern, also through code outside them."""

from queuesafe.change.programs import Program
from queuesafe.history.readers import used_from_outside
from queuesafe.history.window import Window
from queuesafe.judging.affected_classes import restorations


def concerned_classes(program: Program) -> dict[str, frozenset[str]]:
    """By name, each with the properties that an edited listener, service, enum or view may read."""
    if not program.paths:
        return {}
    found = {each.name: each.read_elsewhere for each in restorations(program)}
    for shape, uses in used_from_outside(Window.of(program)).items():
        found[shape.name] = found.get(shape.name, frozenset()) | uses.differing
    return found

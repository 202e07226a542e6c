"""Which remedy answers which rule."""

from queuesafe.fix.alias import keep_name
from queuesafe.fix.defaults import declare_constructors_default, restore_default
from queuesafe.fix.keys import map_key
from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.rules.common.findings import Case

_FOR_DEFAULTS = {"constructor-only-default": declare_constructors_default, "default-changed": restore_default}
# The last three are how a rename shows in a readonly class, and in one with its own `__unserialize`.
_FOR_KEYS = (
    *("property-renamed", "visibility-changed", "private-state-lost"),
    *("property-not-restorable", "serialization-changed", "key-mapping-removed"),
)
RULES = frozenset([*_FOR_DEFAULTS, *_FOR_KEYS, "class-removed"])
NO_REMEDY = "no single edit is known to be right for it"


def remedy(case: Case) -> Patch:
    restoration, problem = case.restoration, case.problem
    shape = restoration.restorable
    if not problem.certain:
        raise LeftAlone("the source does not settle what old payloads hold")
    if case.rule == "class-removed":
        return keep_name(restoration, problem)
    if case.rule in _FOR_DEFAULTS and shape and problem.arrival:
        return _FOR_DEFAULTS[case.rule](restoration, shape, problem.arrival)
    for arrival in restoration.arrivals if case.rule in _FOR_KEYS else ():
        if shape and arrival.earlier and arrival.earlier.name == problem.member:
            return map_key(restoration, shape, arrival)
    raise LeftAlone(NO_REMEDY)

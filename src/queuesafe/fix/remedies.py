"""Which remedy answers which rule. The hook asks too, so each remedy is imported only when it is needed."""

from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.judging.findings import Case
from queuesafe.judging.judge import judge
from queuesafe.judging.predecessors import predecessor
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.php.model.shape import Shape

_FOR_NEW_PROPERTIES = ("constructor-only-default", "property-missing", "wrong-default")
# The last three are how a rename shows in a readonly class, and in one with its own `__unserialize`.
_FOR_KEYS = (
    *("property-renamed", "visibility-changed", "private-state-lost"),
    *("property-not-restorable", "serialization-changed", "key-mapping-removed"),
)
_FOR_CONVERSIONS = (*_FOR_NEW_PROPERTIES, "type-changed", "value-lost", *_FOR_KEYS)
NO_REMEDY = "no single edit is known to be right for it"


def proposal(case: Case) -> Patch | str:
    """The patch, or why there is none."""
    try:
        return _remedy(case)
    except LeftAlone as reason:
        return str(reason)


def _remedy(case: Case) -> Patch:
    rule, restoration, problem = case.rule, case.restoration, case.problem
    if not problem.certain:
        raise LeftAlone("the source does not settle what old payloads hold")
    if rule == "class-removed":
        return _alias(case)
    shape, arrival = restoration.restorable, problem.arrival
    if shape is None:
        raise LeftAlone(NO_REMEDY)
    if arrival and rule in _FOR_CONVERSIONS and (patch := _conversion(restoration, shape, arrival)):
        return patch
    if arrival and rule in (*_FOR_NEW_PROPERTIES, "default-changed"):
        from queuesafe.fix.defaults import give_default, restore_default

        return (restore_default if rule == "default-changed" else give_default)(restoration, shape, arrival)
    for arrival in restoration.arrivals if rule in _FOR_KEYS else ():
        if arrival.earlier and arrival.earlier.name == problem.member:
            from queuesafe.fix.keys import map_key

            return map_key(restoration, shape, arrival)
    raise LeftAlone(NO_REMEDY)


def _alias(case: Case) -> Patch:
    """An alias is half a remedy if the class's state is then lost, so it stands or falls with the rest."""
    from queuesafe.fix.alias import keep_name, needs_subclass

    before, successor = case.restoration, case.problem.successor
    new = before.reader.codebase.shape(successor[0]) if successor else None
    if new is None:
        raise LeftAlone("no one new class clearly carries on its code")
    aliased = Restoration(before.writer, before.reader, before.name, before.old)
    aliased.new = new
    patch = keep_name(aliased, new)
    questions = [patch.question]
    for behind in judge(aliased, ("class-removed",)):
        if behind.rule == "private-state-lost" and needs_subclass(before.reader, new):
            continue
        if isinstance(found := proposal(behind), str):
            raise LeftAlone(f"an alias would leave {behind.rule} on {behind.problem.member}, where {found}")
        # That a private property keeps its meaning goes with the class's own question.
        questions += [] if behind.rule == "private-state-lost" and patch.question else [found.question]
    return patch._replace(question=" ".join(filter(None, dict.fromkeys(questions))))


def _conversion(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch | None:
    found = predecessor(restoration, arrival)
    slot = arrival.slot or arrival.earlier or (found.slot if found else None)
    if not (slot and slot.prop) or arrival.origin.converted:
        return None
    if arrival.prop.type and slot.prop.type == arrival.prop.type:
        return None
    from queuesafe.fix.conversions import convert

    return convert(restoration, shape, arrival, slot)

"""The remedies that declare a default: what the old code did, or what the constructor starts with."""

from collections.abc import Iterator

from queuesafe.fix.classes import family, only_assignment_of
from queuesafe.fix.code import Code, is_constant
from queuesafe.fix.declare import declare_default
from queuesafe.fix.patch import LeftAlone, Patch, applied
from queuesafe.fix.proof import unless_proved
from queuesafe.judging.advice import likely_default
from queuesafe.judging.old_meaning import old_meaning
from queuesafe.judging.old_values import fails_on
from queuesafe.judging.predecessors import predecessor
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.skipped_work import skips_old_work
from queuesafe.judging.wording import code
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import stored_state
from queuesafe.laravel.worker.reads import OPTIONS
from queuesafe.php.body.context import Context
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.values import Value
from queuesafe.wording import listed


def give_default(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    """For a property that old payloads know nothing of."""
    reader, prop = restoration.reader, arrival.prop
    if arrival.slot or arrival.earlier:
        raise LeftAlone(f"the old code had ${prop.name} too, and filled it in another way")
    if found := predecessor(restoration, arrival):
        raise LeftAlone(f"${prop.name} may take the place of {found.name}, whose loss a default would hide")
    value = likely_default(restoration, arrival)
    if value is None:
        raise LeftAlone(f"nothing shows one value of ${prop.name} that suits every old job")
    if trouble := fails_on(restoration, arrival, value) or skips_old_work(restoration, arrival, value):
        raise LeftAlone(f"{trouble.read.where} is not made for {code(value)} as ${prop.name}")
    spellings = (
        _same_spelling(reader, each, prop, value) for each in _spellings(restoration, shape, arrival)
    )
    summary = f"declared {code(value)} as the default of ${prop.name}, so old payloads get it"
    patch = _replace_default(reader, prop, value, next(filter(None, spellings), None), summary)
    question = f"Should every job that is already queued run with {code(value)} as ${prop.name}?"
    # A property that is gone may be this one under its old name.
    gone = [
        f"${slot.name}" for slot in restoration.dropped if slot.prop and restoration.assigned(slot).parameter
    ]
    claimed = [f"${other.earlier.name}" for other in restoration.arrivals if other.earlier]
    if lost := [name for name in gone if name not in claimed]:
        question = f"{question[:-1]}, whatever it holds in {listed(lost)}?"
    return patch._replace(question=unless_proved(question, restoration, shape, {prop: value}))


def _spellings(restoration: Restoration, shape: Shape, arrival: Arrival) -> Iterator[Code]:
    """Code that may spell the value: what the old worker had in its place, or what the constructor has."""
    meaning, constructor = old_meaning(restoration, arrival), shape.methods.get("__construct")
    if meaning and (written := meaning.expression):
        yield Code(written.node, written.method.owner)
    parameter = assigned(restoration.reader, shape, arrival.prop).parameter
    given = parameter.default if parameter else only_assignment_of(restoration.reader, shape, arrival.prop)
    if constructor and given:
        yield Code(given, constructor.owner)


def restore_default(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    reader, prop, slot = restoration.reader, arrival.prop, arrival.slot or arrival.earlier
    assert slot and slot.prop and slot.omitted
    old, was = slot.prop, slot.omitted
    if prop.owner not in (shape.declared, reader.codebase.find(old.owner.name)):
        raise LeftAlone(f"${prop.name} now comes from {prop.owner.short}, whose default others may share")
    spelling = _same_spelling(reader, Code(old.default, old.owner), prop, was) if old.default else None
    summary = f"put back {code(was, old)} as the default of ${prop.name}"
    question = f"Does {code(was, old)} in ${prop.name} still mean what it meant?"
    patch = _replace_default(reader, prop, was, spelling, summary)
    return patch._replace(question=unless_proved(question, restoration, shape, {prop: was}))


@remembered
def _replace_default(
    reader: Revision, prop: Property, value: Value, spelling: Code | None, summary: str
) -> Patch:
    """New jobs must start as they do today, so the constructor takes over a default that is replaced."""
    edits, caveats = declare_default(reader, prop, value, spelling)
    sharing = family(reader, prop.owner)
    # Laravel reads a listener's options, and up to version 12 this one, without running a constructor.
    if prop.name == "deleteWhenMissingModels" or (prop.name in OPTIONS and sharing[1:]):
        raise LeftAlone(f"Laravel may read ${prop.name} where no constructor has run")
    for relative in (each for each in sharing if each.declared.concrete):
        unstored = (slot.prop for slot in stored_state(reader, relative).slots if not slot.key)
        if any(each and each.node == prop.node for each in unstored):
            name = relative.declared.short
            raise LeftAlone(f"{name} never stores ${prop.name}, so new jobs would get its default too")
    is_always_assigned = all(
        assigned(reader, relative, held).always
        for relative in sharing
        for held in relative.properties
        if relative.declared.concrete and held.node == prop.node
    )
    if prop.default or not (is_always_assigned or prop.type or "promoted" in prop.flags):
        from queuesafe.fix.constructor import start_with

        assignments = list(start_with(reader, prop, Code(prop.default, prop.owner) if prop.default else None))
        edits += assignments
        summary += ", and set the new value in the constructor" if assignments else ""
    elif not is_always_assigned:
        raise LeftAlone(f"new jobs may leave ${prop.name} unset, which a default would change")
    return Patch(applied(edits), summary, caveats)


def _same_spelling(reader: Revision, old: Code, prop: Property, value: Value) -> Code | None:
    """A value as the base wrote it, unless a constant in it has changed or is another class's own."""
    source = old.owner.source
    if not is_constant(old) or (old.owner.key != prop.owner.key and old.depends_on_class):
        return None
    return old if reader.evaluator.value(old.node, Context(source, prop.host)) == value else None

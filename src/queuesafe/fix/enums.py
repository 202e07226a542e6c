"""The remedies for a string or an int that gave way to a backed enum, and for the reverse."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.fix.conversion import Conversion, may_be_null
from queuesafe.fix.evidence import arguments_for, is_same_property
from queuesafe.fix.patch import LeftAlone
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.state import stored_values
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.body.constants import Context
from queuesafe.php.model.declarations import Class, Property
from queuesafe.php.model.imports import imported
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.spelling import show
from queuesafe.php.model.syntax import operator, parts
from queuesafe.php.model.values import Value, Values, values_of


def cases_by_value(revision: Revision, enum: Class) -> dict[Value, Value]:
    backing = {name: case.child_by_field_name("value") for name, case in enum.cases.items()}
    context = Context(enum.source, enum)
    return {
        revision.constants.value(node, context): Value("case", (enum.name, name))
        for name, node in backing.items()
        if node
    }


def only_enum(revision: Revision, values: Values) -> Class | None:
    names = {value.class_name for value in values if value.kind != "null"}
    found = revision.codebase.find(name) if len(names) == 1 and (name := names.pop()) else None
    return found if found and found.kind == "enum" and cases_by_value(revision, found) else None


def as_declared(revision: Revision, value: Value, prop: Property) -> Value:
    """An old default as the case that has it for its value, or a case as its value."""
    enum = only_enum(revision, values_of(prop.type)) or only_enum(revision, frozenset([value]))
    cases = cases_by_value(revision, enum) if enum else {}
    return (cases | {case: backing for backing, case in cases.items()}).get(value, value)


def to_enum(restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot) -> Conversion | None:
    reader, writer, prop = restoration.reader, restoration.writer, arrival.prop
    enum = only_enum(reader, assigned(reader, shape, prop).values)
    if not (enum and slot.prop):
        return None
    cases, held = cases_by_value(reader, enum), stored_values(restoration, slot)
    kind = next(iter(cases)).kind
    if not {value.kind for value in held} <= {kind, "null", "mixed"}:
        return None
    old, new = (writer, restoration.old, slot.prop), (reader, shape, prop)
    known = {v for v in (*held, slot.omitted, *_literals(*old)) if v and v.exact and v.kind != "null"}
    # Under another name, small numbers may match by chance.
    is_same = slot == arrival.slot or slot.name == prop.name or (kind == "string" and known & cases.keys())
    if not (is_same or (slot == arrival.earlier and is_same_property(restoration, shape, slot.prop, prop))):
        return None
    if strays := sorted(map(show, known - cases.keys())):
        raise LeftAlone(f"old payloads may hold `{strays[0]}`, which is no value of {enum.short}")
    if not (known or _is_unwrapped(new, old, enum)):
        raise LeftAlone(f"nothing shows that what ${slot.name} held are the values of {enum.short}")
    code = f"{imported(enum.name)}::from({{0}})"
    if slot != arrival.slot and may_be_null(restoration, slot):
        code = f"{{0}} === null ? null : {code}"
    return Conversion(slot, f"is_{kind}({{}})", code, f"a stored {kind} into its {enum.short} case")


def from_enum(restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot) -> Conversion | None:
    reader, writer, prop = restoration.reader, restoration.writer, arrival.prop
    old_enum = only_enum(writer, stored_values(restoration, slot))
    enum = old_enum and reader.codebase.find(old_enum.name)
    if not (enum and slot.prop and slot == arrival.slot):
        return None
    cases, old, new = (
        cases_by_value(reader, enum),
        (writer, restoration.old, slot.prop),
        (reader, shape, prop),
    )
    known = set(_literals(*new))
    if not (known or _is_unwrapped(old, new, enum)) or not known <= cases.keys():
        return None
    if next(iter(cases)).kind not in (prop.type or ()):
        return None
    is_old = f"({{}}) instanceof {imported(enum.name)}"
    return Conversion(slot, is_old, "{}->value", f"a stored {enum.short} case into its value")


def _literals(revision: Revision, shape: Shape, prop: Property) -> Iterator[Value]:
    """The values that callers pass, that the class gives the property, and that it compares it with."""
    state, code = assigned(revision, shape, prop), behaviour(revision, shape)
    found = [state.usual] if state.usual else []
    for given in arguments_for(revision, shape, prop):
        found += revision.documented.values(given.node, given.context)
    for method in code.methods:
        for access in code.accesses_to(method, prop):
            others = _compared_with(access.node)
            found += (revision.constants.value(node, Context(method.source, method.host)) for node in others)
    return (value for value in found if value.exact and value.kind != "null")


def _compared_with(node: Node) -> list[Node]:
    around = node.parent or node
    if operator(around) in ("===", "!==", "==", "!="):
        return [side for side in parts(around) if side != node]
    choice = around.parent if around.type == "parenthesized_expression" else None
    arms = (
        parts(choice.child_by_field_name("body"))
        if choice and choice.type.startswith(("match", "switch"))
        else []
    )
    return [
        test
        for arm in arms
        for test in parts(arm.child_by_field_name("conditional_expressions"))
        or arm.children_by_field_name("value")
    ]


Side = tuple[Revision, Shape, Property]


def _is_unwrapped(enum_side: Side, scalar_side: Side, enum: Class) -> bool:
    """Whether some code takes the one for the other, by `->value` or `from()`."""
    revision, shape, prop = enum_side
    own = "".join(m.source.code(m.node) for m in behaviour(revision, shape).methods)
    theirs = "".join(m.source.code(m.node) for m in behaviour(*scalar_side[:2]).methods)
    wrapped = rf"{enum.short}::(?:try)?[fF]rom\(%s\)"
    if re.search(rf"\$this->{prop.name}\??->value\b", own):
        return True
    if re.search(wrapped % rf"\$this->{scalar_side[2].name}", theirs):
        return True
    cases = [given.code for given in arguments_for(*enum_side)]
    return any(
        scalar.code in (f"{case}->value", f"{case}?->value")
        or re.search(wrapped % re.escape(scalar.code), case)
        for scalar in arguments_for(*scalar_side)
        for case in cases
    )

"""Turns what an old payload holds into what the property now takes, in `__unserialize`."""

from typing import NamedTuple

from queuesafe.fix.classes import family
from queuesafe.fix.keys import Move, key_of, require_free_key
from queuesafe.fix.layout import when
from queuesafe.fix.own_key import may_be_own_key
from queuesafe.fix.patch import LeftAlone, Patch, applied
from queuesafe.fix.restoring import before_restoring, restorer
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.state import null_never_worked, stored_values
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.body.comparisons import cases_by_backing
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.imports import imported
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.spelling import show, spell_string
from queuesafe.php.model.values import NULL, Value, Values

_IDENTIFIER = imported(names.MODEL_IDENTIFIER)


class _Conversion(NamedTuple):
    """In both pieces of PHP, `{}` stands for the stored value."""

    # Tells an old value from a new one, and from none.
    is_old: str
    code: str
    summary: str
    question: str


def convert(restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot) -> Patch | None:
    """None where the property is not the slot's value in another form that `fix` knows."""
    prop, old = arrival.prop, slot.prop
    ways = (way(restoration, shape, arrival, slot) for way in (_to_key, _to_model, _to_enum, _from_enum))
    if not old or not (conversion := next(filter(None, ways), None)):
        return None
    key = key_of(restoration, shape, prop)
    may_be_null = NULL in stored_values(restoration, slot) and not null_never_worked(restoration, slot)
    if may_be_null and prop.type and prop.type.isdisjoint(("null", "mixed")):
        raise LeftAlone(f"old payloads may hold null in ${slot.name}, which ${prop.name} does not take")
    # A key that is mapped already has its new name by the time that this runs.
    is_same_key = slot == arrival.slot
    if not is_same_key:
        require_free_key(restoration, shape, Move(slot.key, key, old, prop))
    for relative in family(restoration.reader, restorer(restoration, shape, prop)):
        if any(p.name == prop.name and p.node != prop.node for p in relative.properties):
            raise LeftAlone(f"{relative.declared.short} has a ${prop.name} of its own")
    if slot.omitted not in (None, NULL) or (may_be_null and arrival.fallback not in (None, NULL)):
        raise LeftAlone(f"old payloads may leave ${slot.name} out, and would then get the new default")

    def statements(array: str) -> list[str]:
        was, now = (f"{array}[{spell_string(each)}]" for each in (key if is_same_key else slot.key, key))
        is_old, code = conversion.is_old.format(f"{was} ?? null"), conversion.code.format(was)
        if may_be_null and not is_same_key:
            is_old = f"! array_key_exists({spell_string(key)}, {array})"
            code = f"isset({was}) ? {code} : null"
        return when(is_old, [f"{now} = {code};"])

    edits = before_restoring(restoration, shape, prop, statements)
    summary = f"turned {conversion.summary} for ${prop.name}, in `__unserialize`"
    return Patch(applied(edits), summary, question=conversion.question)


def _to_key(restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot) -> _Conversion | None:
    prop, model = arrival.prop, _only(restoration.writer, stored_values(restoration, slot), "model")
    now = assigned(restoration.reader, shape, prop).values
    if not (model and slot.identifies_models) or any(v.class_name or v.kind == "array" for v in now):
        return None
    if not may_be_own_key(restoration, shape, prop, slot, model):
        return None
    name = model.declared.short
    question = (
        f"Is ${prop.name} the primary key of the {name} in ${slot.name}, "
        "and does the worker find the same row with it?"
    )
    # The identifier holds the key, so this needs no query.
    is_old = f"({{}}) instanceof {_IDENTIFIER}"
    return _Conversion(is_old, "{}->id", f"a stored {name} into its key", question)


def _to_model(restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot) -> _Conversion | None:
    """The identifier has Laravel fetch the model just as it does for a new job."""
    prop, reader = arrival.prop, restoration.reader
    model = _only(reader, assigned(reader, shape, prop).values, "model")
    kinds = {value.kind for value in stored_values(restoration, slot)} - {"null"}
    if not (model and arrival.by_models and kinds and kinds <= {"int", "string", "mixed"}):
        return None
    name = model.declared.short
    question = (
        f"Is ${slot.name} the primary key of the {name} in ${prop.name}, and may an old job fetch it "
        "as a new one does: before it starts, with no scope, and failing if the row is gone?"
    )
    # Null would be the default connection, and not the model's own.
    class_ = imported(model.name)
    code = f"new {_IDENTIFIER}({class_}::class, {{}}, [], (new {class_})->getConnectionName())"
    return _Conversion("is_scalar({})", code, f"a stored key into its {name}", question)


def _to_enum(restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot) -> _Conversion | None:
    reader, prop, held = restoration.reader, arrival.prop, stored_values(restoration, slot)
    enum = _only(reader, assigned(reader, shape, prop).values, "enum")
    backing = _backing_values(reader, enum.declared) if enum else []
    if not (enum and backing and {value.kind for value in held} <= {backing[0].kind, "null", "mixed"}):
        return None
    name, type_ = enum.declared.short, backing[0].kind
    if strays := sorted(show(value) for value in held - {NULL, *backing} if value.exact):
        raise LeftAlone(f"old payloads may hold `{strays[0]}`, which is no value of {name}")
    question = (
        f"Is every {type_} that old jobs hold in ${slot.name} the value of the {name} case "
        "that means the same? With any other, the job fails."
    )
    code = f"{imported(enum.name)}::from({{}})"
    return _Conversion(f"is_{type_}({{}})", code, f"a stored {type_} into its {name} case", question)


def _from_enum(restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot) -> _Conversion | None:
    was = _only(restoration.writer, stored_values(restoration, slot), "enum")
    enum = was and restoration.reader.codebase.find(was.name)
    backing = _backing_values(restoration.reader, enum) if enum else []
    if not (enum and backing and backing[0].kind in (arrival.prop.type or ())):
        return None
    question = f"Is ${arrival.prop.name} the `->value` of the {enum.short} case in ${slot.name}?"
    is_old = f"({{}}) instanceof {imported(enum.name)}"
    return _Conversion(is_old, "{}->value", f"a stored {enum.short} case into its value", question)


def _only(revision: Revision, values: Values, wanted: str) -> Shape | None:
    """The one model or enum that the values are, null aside."""
    names = {value.class_name for value in values if value.kind not in ("null", "inner")}
    shape = load(revision, name) if len(names) == 1 and (name := names.pop()) else None
    return shape if shape and kind(shape) == wanted and shape.declared.concrete else None


def _backing_values(revision: Revision, enum: Class) -> list[Value]:
    is_backed = any(case.child_by_field_name("value") for case in enum.cases.values())
    return [*cases_by_backing(revision.evaluator, enum)] if is_backed else []

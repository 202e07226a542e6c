"""The remedies for a model that gave way to its id or another attribute, and for the reverse."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.fix.assignments import only_assignment_of
from queuesafe.fix.code import Code, free_variables
from queuesafe.fix.conversion import Conversion, may_be_null
from queuesafe.fix.evidence import arguments_for, plain
from queuesafe.fix.patch import LeftAlone
from queuesafe.fix.repeatable import is_unsaved
from queuesafe.fix.restoring import home
from queuesafe.judging.old_meaning import old_meaning
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.state import stored_values
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import assigned, default_of
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.php.body.constants import Context
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.imports import imported
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode
from queuesafe.php.model.syntax import METHOD_CALLS, arguments, field
from queuesafe.php.model.values import Values

IDENTIFIER = "Illuminate\\Contracts\\Database\\ModelIdentifier"
_ATTRIBUTE = r"\??->(\w+|getKey\(\))"


def from_model(restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot) -> Conversion | None:
    prop, model = arrival.prop, _only_model(restoration.writer, stored_values(restoration, slot))
    now = assigned(restoration.reader, shape, prop).values
    if not (model and slot.prop and slot.identifies_models) or any(value.class_name for value in now):
        return None
    key = _key_name(restoration.writer, model)
    shown = {key if a == "getKey()" else a for a in _attributes(restoration, shape, arrival, slot.prop)}
    if (
        not shown
        and _is_named_after(prop, slot.prop)
        and any(_lookups(restoration.reader, shape, prop, model))
    ):
        shown = {key}
    if len(shown) != 1 or not load(restoration.reader, model.name):
        return None
    attribute, arrow = shown.pop(), "?->" if may_be_null(restoration, slot) else "->"
    if attribute != key and is_unsaved(restoration.reader, shape, model, attribute):
        raise LeftAlone(f"${prop.name} is a model's `{attribute}`, which the database may not hold")
    # The identifier holds the key, so that needs no query, and no row.
    code = (
        f"{{}}{arrow}id" if attribute == key else f"$this->getRestoredPropertyValue({{}}){arrow}{attribute}"
    )
    what = f"a stored {model.declared.short} into its `{attribute}`"
    return Conversion(slot, f"({{}}) instanceof {imported(IDENTIFIER)}", code, what, needs_models=True)


def to_model(restoration: Restoration, shape: Shape, arrival: Arrival, slot: Slot) -> Conversion | None:
    prop, reader, writer = arrival.prop, restoration.reader, restoration.writer
    model = _only_model(reader, assigned(reader, shape, prop).values)
    kinds = {value.kind for value in stored_values(restoration, slot)} - {"null"}
    if not (model and slot.prop and kinds and kinds <= {"int", "string", "mixed"}):
        return None
    lookups = list(_lookups(writer, restoration.old, slot.prop, model))
    keys = {_key_name(reader, model), "getKey()"}
    old, new = (writer, restoration.old, slot.prop), (reader, shape, prop)
    shown = {*_passed_attributes(new, old), *_taken_attributes(old, new)}
    if not (shown <= keys and (shown or (lookups and _is_named_after(slot.prop, prop)))):
        return None
    # The old lookup says which scopes apply, as with `withTrashed()`.
    target, queries = home(restoration, shape, prop), set()
    for method, call in lookups:
        receiver = call.child_by_field_name("object")
        if receiver and any(free_variables(receiver, method.source)):
            raise LeftAlone(f"the old code looked ${slot.name} up in a way that restoring cannot repeat")
        queries.add(Code(receiver, method.owner).spelled_in(target, "") if receiver else "")
    if len(queries) > 1:
        raise LeftAlone(f"the old code looked ${slot.name} up in several ways")
    query = (queries.pop() if queries else "") or f"{imported(model.name)}::query()"
    is_lenient = "null" in (prop.type or ()) and any(m.source.called(c) == "find" for m, c in lookups)
    find = "find" if is_lenient else "findOrFail"
    code = query.replace("{", "{{").replace("}", "}}") + f"->{find}({{0}})"
    if may_be_null(restoration, slot) and not is_lenient:
        code = f"{{0}} === null ? null : {code}"
    return Conversion(slot, "is_scalar({})", code, f"a stored id into its {model.declared.short}")


Side = tuple[Revision, Shape, Property]


def _attributes(restoration: Restoration, shape: Shape, arrival: Arrival, old: Property) -> Iterator[str]:
    """The attributes of the old model that the new property is shown to be."""
    before, after = (restoration.writer, restoration.old, old), (restoration.reader, shape, arrival.prop)
    yield from _passed_attributes(before, after)
    yield from _taken_attributes(after, before)
    meaning = old_meaning(restoration, arrival)
    for use in meaning.uses if meaning else ():
        if use.before:
            was, now = use.before.code, use.read.source.code(use.now)
            start, _, end = now.partition(f"$this->{arrival.prop.name}")
            pattern = re.escape(f"{start}$this->{old.name}") + _ATTRIBUTE + re.escape(end)
            yield from (found[1] for found in [re.fullmatch(pattern, was)] if found)


def _passed_attributes(whole: Side, part: Side) -> Iterator[str]:
    """Where a caller passes `$user` on one side, and `$user->id` on the other."""
    models = {(given.context.source.path, given.code) for given in arguments_for(*whole)}
    for given in arguments_for(*part):
        found = re.fullmatch(f"(?s)(.+?){_ATTRIBUTE}", given.code)
        if found and (given.context.source.path, found[1]) in models:
            yield found[2]


def _taken_attributes(part: Side, whole: Side) -> Iterator[str]:
    """Where both constructors take `$user`, and one of them keeps `$user->id`."""
    parameter = assigned(*whole).parameter
    try:
        method, given = only_assignment_of(*part)
    except LeftAlone:
        return
    same = [
        p for p in method.parameters if parameter and (p.name, p.type) == (parameter.name, parameter.type)
    ]
    if same and (found := re.fullmatch(rf"\${same[0].name}{_ATTRIBUTE}", method.source.code(given))):
        yield found[1]


def _lookups(revision: Revision, shape: Shape, prop: Property, model: Shape) -> Iterator[tuple[Method, Node]]:
    """Each `User::find($this->userId)`, with or without scopes before the `find`."""
    code = behaviour(revision, shape)
    for method in code.methods:
        for access in code.accesses_to(method, prop):
            argument = access.node.parent
            call = root = argument.parent.parent if argument and argument.parent else None
            while root and root.type in METHOD_CALLS:
                root = field(root, "object")
            if call and root and root.type == "scoped_call_expression" and arguments(call) == [access.node]:
                named = Context(method.source, method.host).class_named(field(root, "scope"))
                if method.source.called(call) in ("find", "findorfail") and model.is_a(named):
                    yield method, call


def _only_model(revision: Revision, values: Values) -> Shape | None:
    others = {value.class_name for value in values if value.kind not in ("null", "inner")}
    shape = load(revision, name) if len(others) == 1 and (name := others.pop()) else None
    return shape if shape and kind(shape) == "model" and shape.declared.concrete else None


def _key_name(revision: Revision, model: Shape) -> str:
    setting = next((default_of(revision, p) for p in model.properties if p.name == "primaryKey"), None)
    return decode(setting.text) if setting and setting.kind == "string" and setting.exact else "id"


def _is_named_after(key: Property, model: Property) -> bool:
    """`$senderId` is not the key of `$recipient`, though both are users."""
    return plain(key.name) in (plain(model.name) + ending for ending in ("", "id", "key", "uuid")) or (
        plain(key.name) == "id"
    )

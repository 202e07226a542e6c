"""What to give old payloads for a property that they lack."""

from queuesafe.judging.old_meaning import old_meaning
from queuesafe.judging.predecessors import predecessor
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.wording import declaration, spelt
from queuesafe.laravel.framework.lifecycle import lifecycle
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.reachability.property_values import Assigned, assigned
from queuesafe.laravel.serialization.mechanism import models_key
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.body.context import context_of
from queuesafe.php.body.counterparts import Expression
from queuesafe.php.body.flow import Read
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import descendants
from queuesafe.php.model.values import MIXED, NULL, Value

_LONGEST_CODE = 80
_TAKING_ANY_EXPRESSION = (
    "argument",
    "array_element_initializer",
    "assignment_expression",
    "return_statement",
)


def for_missing(restoration: Restoration, arrival: Arrival, state: Assigned, read: Read) -> str:
    if restoration.rollback:
        return ""  # The way back has one remedy for all.
    if restoration.new and arrival.by_models and not models_key(arrival.prop, restoration.new):
        return "make it protected, since SerializesModels never stores what is private to a parent"
    remedy = _filling(restoration, arrival, state, read)
    in_vain = restoration.new and _is_filled_in_vain(restoration, restoration.new, arrival)
    return (
        f"{remedy}; `__wakeup` never runs beside SerializesModels or `__unserialize`" if in_vain else remedy
    )


def _is_filled_in_vain(restoration: Restoration, new: Shape, arrival: Arrival) -> bool:
    wakeup = new.methods.get("__wakeup")
    if not wakeup or not (arrival.by_models or "__unserialize" in new.methods):
        return False
    return bool(behaviour(restoration.reader, new).writes([wakeup], arrival.prop))


def _filling(restoration: Restoration, arrival: Arrival, state: Assigned, read: Read) -> str:
    """Never a default that passes the check while old jobs do something else than they did."""
    prop = arrival.prop
    if found := predecessor(restoration, arrival):
        return keep_both(found.name, arrival)
    meaning = old_meaning(restoration, arrival)
    if meaning and meaning.value is None:
        return compute_again(restoration, arrival, read, meaning.expression)
    value = meaning.value if meaning else state.usual
    if value is None:
        fallback = f"give it a value with {_guard(restoration, arrival, read)} where it is missing"
        return fallback if arrival.fallback else f"declare a default that suits old payloads, or {fallback}"
    text = spelling(arrival, state, value)
    if text and text.lower().startswith("new "):
        return f"if old jobs should get `{text}`, {_with_fallback(restoration, arrival, read, text)}"
    remedy = declare(arrival, value, text)
    if "readonly" in prop.flags:
        is_whole = "readonly" in prop.owner.modifiers
        remedy += f" ({'neither it nor its class can' if is_whole else 'it cannot'} stay readonly)"
        remedy += f", or read it as `{_guarded(arrival, read, text)}`" if text else ""
    return remedy


def likely_default(restoration: Restoration, arrival: Arrival) -> Value | None:
    """A guess for a new property: what the old code had in its place, else the constructor's default."""
    assert restoration.restorable
    if meaning := old_meaning(restoration, arrival):
        return meaning.value
    usual = assigned(restoration.reader, restoration.restorable, arrival.prop).usual
    return usual if usual and usual.exact and not arrival.prop.default else None


def declare(arrival: Arrival, value: Value, text: str | None) -> str:
    what = declaration(arrival.prop, text, value) if text else "its default"
    place = "in the trait" if arrival.prop.owner.kind == "trait" else "on the class"
    return f"declare {what} {place} and assign it in the constructor, if that suits old jobs"


def is_listener(restoration: Restoration) -> bool:
    """Whether event discovery may find the class, or whatever is put at its path."""
    is_queued_as_one = any(trail.first.role == "listener" for trail in restoration.calls)
    return is_queued_as_one or "/Listeners/" in restoration.old.declared.source.path


def spelling(arrival: Arrival, state: Assigned, value: Value) -> str | None:
    default = state.parameter and state.parameter.default
    if value.exact or not default:
        return spelt(value)
    return " ".join(arrival.prop.source.text(default).split())


def keep_both(name: str, arrival: Arrival) -> str:
    return (
        f"if one replaces the other, keep {name} declared, "
        f"and have the worker use it where ${arrival.prop.name} is missing"
    )


def compute_again(restoration: Restoration, arrival: Arrival, read: Read, old: Expression | None) -> str:
    """No constant can stand for what the old worker worked out."""
    start = f"let ${arrival.prop.name} default to null, and " if arrival.fallback not in (None, NULL) else ""
    if old and (text := _movable(old, _subject(arrival, read).partition("->")[0])):
        remedy = _with_fallback(restoration, arrival, read, text, _admits(restoration, arrival, old))
        return f"if {_meaning(restoration, arrival)} stands for `{text}`, {start}{remedy}"
    guard = _guard(restoration, arrival, read)
    return f"{start}have the worker work it out as before where it is missing, with {guard}"


def _admits(restoration: Restoration, arrival: Arrival, old: Expression) -> bool:
    """Whether the property's type takes what the old code had in its place, as far as that is known."""
    given = restoration.writer.declared.values(old.node, context_of(old.method)) - {MIXED}
    type_ = arrival.prop.type
    return not type_ or all(fit(value, type_, restoration.reader, coerces=False) == "fits" for value in given)


def _movable(old: Expression, receiver: str) -> str | None:
    """The old code, if it is short and needs no local variable."""
    source = old.method.source
    text = source.text(old.node)
    variables = {source.text(node) for node in descendants(old.node, "variable_name")}
    fits = len(text) <= _LONGEST_CODE and "\n" not in text and "`" not in text
    return text if fits and variables <= {receiver, "$this"} else None


def _meaning(restoration: Restoration, arrival: Arrival) -> str:
    """A guard cannot tell an old job from a new one that holds null."""
    may_be_null = (
        restoration.new and NULL in assigned(restoration.reader, restoration.new, arrival.prop).values
    )
    return "null, in new jobs too," if may_be_null else "it"


def _with_fallback(
    restoration: Restoration, arrival: Arrival, read: Read, text: str, may_assign: bool = True
) -> str:
    if may_assign and (method := _filling_method(restoration, arrival, read)):
        return f"begin {method} with `$this->{arrival.prop.name} ??= {text};`"
    return f"read it as `{_guarded(arrival, read, text)}` in {read.where}"


def _guarded(arrival: Arrival, read: Read, text: str) -> str:
    grouped = f"({text})" if " " in text and not text.lower().startswith("new ") else text
    guarded, around = f"{_subject(arrival, read)} ?? {grouped}", read.access.node.parent
    is_operand = read.method and around and around.type not in _TAKING_ANY_EXPRESSION
    return f"({guarded})" if is_operand else guarded


def _guard(restoration: Restoration, arrival: Arrival, read: Read) -> str:
    method = _filling_method(restoration, arrival, read)
    return f"`??=` at the start of {method}" if method else f"`??` in {read.where}"


def _filling_method(restoration: Restoration, arrival: Arrival, read: Read) -> str | None:
    """Where the class may fill the property before this read. PHP lets nothing replace a readonly null."""
    prop, new = arrival.prop, restoration.new
    if not new or (read.method and read.method.owner not in new.lineage):
        return None  # A listener or a holder reads it.
    if "readonly" in prop.flags and ("null" in (prop.type or ()) or prop.host != new.declared):
        return None
    hooks = (each for each in lifecycle(restoration.reader, new).hooks if each and not each.source.is_stub)
    code = behaviour(restoration.reader, new)
    first = next(
        (hook for hook in hooks if not read.method or read.method in code.reach([hook])), read.method
    )
    return f"`{first.name}()`" if first else None


def _subject(arrival: Arrival, read: Read) -> str:
    return read.source.code(read.access.node) if read.method else f"$this->{arrival.prop.name}"

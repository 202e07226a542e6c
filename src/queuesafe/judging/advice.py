"""What to give old payloads for a property that they lack."""

from queuesafe.judging.old_meaning import old_meaning
from queuesafe.judging.predecessors import predecessor
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.wording import declaration, spelt
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.reachability.property_values import Assigned, assigned
from queuesafe.laravel.serialization.mechanism import models_key
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.php.body.counterparts import Expression
from queuesafe.php.body.flow import Read
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import descendants
from queuesafe.php.model.values import NULL, Value

_LONGEST_CODE = 80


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
        fallback = f"give it a value with {_guard(restoration, read)} where it is missing"
        return fallback if arrival.fallback else f"declare a default that suits old payloads, or {fallback}"
    text = spelling(arrival, state, value)
    if text and text.lower().startswith("new "):
        return f"if old jobs should get `{text}`, {_with_fallback(restoration, arrival, read, text)}"
    remedy = declare(arrival, value, text)
    if "readonly" in prop.flags:
        remedy += " (it cannot stay readonly)"
        remedy += f", or read it as `{_subject(arrival, read)} ?? {text}`" if text else ""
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
    return f"declare {what} on the class and assign it in the constructor, if that suits old jobs"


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
        return f"if it stands for `{text}`, {start}{_with_fallback(restoration, arrival, read, text)}"
    return (
        f"{start}have the worker work it out as before where it is missing, with {_guard(restoration, read)}"
    )


def _movable(old: Expression, receiver: str) -> str | None:
    """The old code, if it is short and needs no local variable."""
    source = old.method.source
    text = source.text(old.node)
    variables = {source.text(node) for node in descendants(old.node, "variable_name")}
    fits = len(text) <= _LONGEST_CODE and "\n" not in text and "`" not in text
    return text if fits and variables <= {receiver, "$this"} else None


def _with_fallback(restoration: Restoration, arrival: Arrival, read: Read, text: str) -> str:
    if _is_own(restoration, read):
        return f"begin the worker's method with `$this->{arrival.prop.name} ??= {text};`"
    grouped = f"({text})" if " " in text and not text.lower().startswith("new ") else text
    return f"read it as `{_subject(arrival, read)} ?? {grouped}` in {read.where}"


def _guard(restoration: Restoration, read: Read) -> str:
    return (
        "`??=` at the start of the worker's method" if _is_own(restoration, read) else f"`??` in {read.where}"
    )


def _is_own(restoration: Restoration, read: Read) -> bool:
    """Whether the class reads the property itself, and not a listener or a holder."""
    return not (read.method and restoration.new) or read.method.owner in restoration.new.lineage


def _subject(arrival: Arrival, read: Read) -> str:
    return read.source.code(read.access.node) if read.method else f"$this->{arrival.prop.name}"

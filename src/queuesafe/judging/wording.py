"""Phrases that several rules use."""

from typing import TYPE_CHECKING

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Class, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import short
from queuesafe.php.model.spelling import show, spell_value
from queuesafe.php.model.types import Type, spell
from queuesafe.php.model.values import Value, type_of

if TYPE_CHECKING:
    from queuesafe.laravel.worker.mail_content import ContentCall
    from queuesafe.laravel.worker.view_data import Undefined

_NOUNS = {"job": "jobs", "mailable": "mailables", "notification": "notifications", "broadcast": "events"}
_LONGEST_VALUE = 60
# What becomes of a job that loses its place in one.
LEFT_OUT_OF = {
    "batch": "it never reports to its batch, which stays pending for good",
    "chain": "no error, but the rest of the chain never runs",
}


def already_queued(restoration: Restoration, owner: Class | None = None) -> str:
    """`Report jobs already in the queue`."""
    return (
        f"{(owner or restoration.old.declared).short} {_NOUNS.get(kind(restoration.old), 'objects')} "
        "already in the queue"
    )


def code(value: Value, prop: Property | None = None) -> str:
    """A value in backticks. One that cannot be worked out is spelt as the property's default."""
    text = spell_value(value, short) if value.exact else show(value)
    if value.kind == "unknown" and prop and prop.default:
        text = prop.source.text(prop.default)
    text = " ".join(text.split()) if "\n" in text else text
    return f"`{text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + '...'}`"


def spelt(value: Value, prop: Property | None = None) -> str | None:
    """A value as PHP source, unless it is too long for a message to show whole."""
    text = code(value, prop)[1:-1]
    return text if (value.exact or (prop and prop.default)) and not text.endswith("...") else None


def declaration(prop: Property, default: str, value: Value) -> str:
    """With a type that admits the default."""
    type_ = prop.type
    if type_ and value.exact and not _admits(type_, value):
        type_ |= type_of([value])
    return f"`{prop.visibility} {f'{spell(type_)} ' if type_ else ''}${prop.name} = {default};`"


def _admits(type_: Type, value: Value) -> bool:
    others = {"int": "float", "array": "iterable", "bool": str(value.data).lower()}
    return value.kind == "case" or bool({value.kind, others.get(value.kind), "mixed"} & type_)


def where_read(read: Read) -> str:
    if read.method is None or read.is_in_view:
        return f"read by {read.where}" if read.where else "code that cannot be followed may read it"
    return f"read in {read.where}, line {read.access.node.start_point.row + 1}"


def outcome(prop: Property, fallback: Value | None, read: Read | None = None) -> str:
    """What the worker does with a property that no key has filled."""
    if fallback:
        return f"no error, but it sees {code(fallback, prop)}"
    if read and read.is_in_view:
        return f"Undefined variable ${prop.name}"
    if "dynamic" in prop.flags:
        return f"Undefined property: {prop.host.name}::${prop.name}"
    return f"Typed property {prop.host.name}::${prop.name} must not be accessed before initialization"


def refusal(prop: Property, value: Value) -> str:
    """PHP's error where a typed property is given another kind of value."""
    given, expected = value.class_name or value.kind, spell(prop.type or frozenset(), type_of([value]))
    return f"Cannot assign {given} to property {prop.host.name}::${prop.name} of type {expected}"


def undefined_in_view(mailable: Shape, undefined: "Undefined") -> Problem:
    key, where, setting = undefined
    return Problem(
        mailable.name,
        key,
        f"{mailable.declared.short} mails already in the queue have no `{key}` in their view data, "
        f"and {where} reads ${key}.",
        f"Undefined variable ${key}",
        f"read ${key} with `??` in the view, and fall back on what the old view showed",
        read_at=Place(setting.context.source, setting.node) if setting else None,
        member_kind="key",
    )


def no_view(mailable: Shape, chosen: "ContentCall") -> Problem:
    return Problem(
        mailable.name,
        None,
        f"{mailable.declared.short} mails already in the queue name no view, "
        "and only the constructor chooses one.",
        "Invalid view.",
        "go on choosing the view in `build()` or `content()`",
        read_at=Place(chosen.context.source, chosen.node),
    )

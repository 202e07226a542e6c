"""Phrases that several rules use."""

from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.php.declarations import Class, Property
from queuesafe.php.flow import Read
from queuesafe.php.types import spell
from queuesafe.php.values import Value, show

_NOUNS = {"job": "jobs", "mailable": "mailables", "notification": "notifications", "broadcast": "events"}
_LONGEST_VALUE = 60


def already_queued(restoration: Restoration, owner: Class | None = None) -> str:
    """`Report jobs already in the queue`."""
    return (
        f"{(owner or restoration.old.declared).short} {_NOUNS.get(kind(restoration.old), 'objects')} "
        "already in the queue"
    )


def code(value: Value, prop: Property | None = None) -> str:
    """A value in backticks. One that cannot be worked out is spelt as the property's default."""
    text = (
        prop.source.text(prop.default) if value.kind == "unknown" and prop and prop.default else show(value)
    )
    text = " ".join(text.split()) if "\n" in text else text
    return f"`{text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + '...'}`"


def declaration(prop: Property, default: str) -> str:
    type_ = f"{spell(prop.type)} " if prop.type else ""
    return f"`{prop.visibility} {type_}${prop.name} = {default};`"


def where_read(read: Read) -> str:
    if read.method is None:
        return f"read by {read.where}" if read.where else "no read is in sight, so it counts as read"
    return f"read in {read.where}, line {read.access.node.start_point.row + 1}"


def unset_error(prop: Property) -> str:
    if "dynamic" in prop.flags:
        return f"Undefined property: {prop.host.name}::${prop.name}"
    return f"Typed property {prop.host.name}::${prop.name} must not be accessed before initialization"


def outcome(prop: Property, fallback: Value | None) -> str:
    """What the worker does with a property that no key has filled."""
    return f"no error, but it sees {code(fallback, prop)}" if fallback else unset_error(prop)


def php_key(key: str) -> str:
    """A payload's key as a PHP literal."""
    escaped = key.replace("\\", "\\\\").replace("\0", "\\0")
    return f'"{escaped}"' if "\0" in key else f"'{key}'"

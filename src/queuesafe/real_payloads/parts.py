"""What the rules need of a payload. Payloads that differ only in their data have equal parts."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from queuesafe.php.model.values import Value

if TYPE_CHECKING:
    from queuesafe.laravel.worker.queued_commands import Invocation


class NamedClass(NamedTuple):
    """A class that the worker loads by name, and a method, relation or enum case that it needs of it."""

    name: bytes
    role: str
    member: bytes = b""
    # For a listener, the class of each argument that is an object.
    arguments: tuple[bytes, ...] = ()


class StoredObject(NamedTuple):
    """An object of one of the project's classes."""

    name: bytes
    # Each key with its value, which is exact only where the class's source has the same constant.
    values: tuple[tuple[Any, Value], ...]
    # The keys that hold a model's identifier.
    identifiers: tuple[Any, ...]
    inside: "tuple[tuple[Any, frozenset[Part]], ...]"
    # Whether `Serializable` wrote it.
    custom: bool
    # How many of the last edits to the class are newer than the payload, where it says when it was queued.
    missed_edits: int = 0


class Handed(NamedTuple):
    """The arguments that the worker hands to a listener."""

    receiver: bytes
    parts: "frozenset[Part]"


class Action(NamedTuple):
    """An action's arguments, each by its position or name."""

    name: bytes
    arguments: tuple[tuple[int | bytes, Value], ...]


class Mail(NamedTuple):
    """A mailable's views, each with the property that takes it, and the keys of its view data."""

    name: bytes
    views: tuple[tuple[str, bytes], ...]
    # None where the payload leaves the data out.
    keys: frozenset[bytes] | None


class StoredCommand(NamedTuple):
    """What `Artisan::queue()` was given, without the values."""

    invocation: "Invocation"


class AliasedModel(NamedTuple):
    """A model that is stored under a name with no namespace."""

    alias: bytes


# What no class declares as a property or a method.
Undeclared = Action | Mail | StoredCommand | AliasedModel
Part = NamedClass | StoredObject | Handed | Undeclared


def mentions_in(parts: Iterable[Part]) -> Iterator[NamedClass]:
    for part in parts:
        if isinstance(part, NamedClass):
            yield part
        elif isinstance(part, Handed):
            yield from mentions_in(part.parts)
        elif isinstance(part, StoredObject):
            yield from mentions_in(inner for _, inside in part.inside for inner in inside)


class TellingValues(NamedTuple):
    """What decides how much of a class's stored values the rules need to see."""

    # The values that its source spells out, and the keys that hold a version.
    values: frozenset[Any]
    numbered: frozenset[bytes]
    # By key and Python type, one value that stands for all those which are bound to arrive unharmed.
    settled: dict[tuple[bytes, type], Value]
    # The keys of arrays whose elements code reads by name, and all the names that it may use for that.
    indexed: Container[bytes] = ()
    words: Container[bytes] = ()
    # For a mailable, the keys that hold a view's name, each with the property of Laravel's that gets it.
    views: Mapping[bytes, str] | None = None

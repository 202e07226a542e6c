"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.laravel.restoration import Restoration
from queuesafe.laravel.restore import Arrival
from queuesafe.laravel.routes import Route
from queuesafe.php.source import Source


class Place(NamedTuple):
    source: Source
    node: Node


class Problem(NamedTuple):
    """One thing that goes wrong in one restoration."""

    class_name: str
    member: str | None
    # What is wrong with payloads already queued, what the worker does, and the compatible edit.
    message: str = ""
    worker: str = ""
    remedy: str = ""
    # The one line to show instead, when the payload is new and the worker old.
    rollout: str = ""
    # Where the writer and the reader have it.
    written_at: Place | None = None
    read_at: Place | None = None
    member_kind: Literal["property", "case", "method"] = "property"
    note: str = ""
    certain: bool = True
    # Whether `unserialize()` itself fails, even if the holder no longer wants the object.
    fatal: bool = False
    # The routes that it concerns, if not all.
    routes: list[Route] | None = None
    # The class and member that the reader has in its place.
    successor: tuple[str, str | None] | None = None
    arrival: Arrival | None = None


class Rule(NamedTuple):
    name: str
    summary: str
    explanation: str
    check: Callable[[Restoration], Iterable[Problem]]

"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.change.programs import Program
from queuesafe.finding import Finding, MemberKind
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import is_hook
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Class, Method, Property
from queuesafe.php.model.source import Source


class Place(NamedTuple):
    source: Source
    node: Node


def place_of(named: Class | Method | Property) -> Place:
    """That of its name."""
    return Place(named.source, named.node if isinstance(named, Property) else named.name_node)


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
    member_kind: MemberKind = "property"
    note: str = ""
    certain: bool = True
    # Whether `unserialize()` itself fails, even if the holder no longer wants the object.
    fatal: bool = False
    # The trails that it concerns, if not all.
    trails: list[Trail] | None = None
    # The class and member that the reader has in its place.
    successor: tuple[str, str | None] | None = None
    arrival: Arrival | None = None
    # Where the worker meets it, unless that is on restoring.
    read: Read | None = None

    @property
    def is_read_unseen(self) -> bool:
        """Whether the read is only supposed, in code that cannot be followed."""
        return bool(self.read and not self.read.method)

    @property
    def is_unavoidable(self) -> bool:
        """Whether every run of the job gets there."""
        if not (read := self.read):
            return True
        name = read.method.name.lower() if read.method else ""
        return name != "failed" and is_hook(name) and always_runs(read.access.node, read.source)

    @property
    def is_silent(self) -> bool:
        """Whether the job runs on, with something wrong."""
        return self.worker.startswith("no error")


class Rule(NamedTuple):
    """Judges one class on its way from the revision that wrote it to the one that reads it."""

    name: str
    summary: str
    explanation: str
    check: Callable[[Restoration], Iterable[Problem]]


class ChangeRule(NamedTuple):
    """Judges a whole change, given what has been found so far. occasions.py says when it runs."""

    name: str
    summary: str
    explanation: str
    check: Callable[[Program, Sequence[Finding]], Iterable[Finding]]
    # What it has to say of a change without a finding, such as that it cannot judge it.
    notes: Callable[[Program], Iterable[str]] = lambda program: ()

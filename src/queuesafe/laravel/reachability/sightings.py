"""What a survey has found so far, and what one file adds to that."""

from collections.abc import Container, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import PUSHING
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.call_sites import built_with, site_at
from queuesafe.laravel.reachability.closures import queued_closures, queueing_members, uses_this
from queuesafe.laravel.reachability.held_objects import handovers
from queuesafe.laravel.reachability.middleware_and_context import ASKED_MEMBERS, stored_by_call
from queuesafe.php.body.members import feeding, named_classes
from queuesafe.php.body.references import Reference, references
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.library import File
from queuesafe.php.model.parser import Span
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode, fold, short


class Extent(IntEnum):
    """How much of a class may be stored. Each includes those before it."""

    NONE = 0
    NAME = 1
    OBJECT = 2
    # Its heirs too, each in the way of its kind.
    FAMILY = 3
    # And with their properties, even if they are listeners.
    HELD = 4


class Sighting(NamedTuple):
    name: str
    extent: Extent
    # The files of the class and of its supertypes.
    paths: frozenset[str] = frozenset()


class Survey:
    def __init__(self, blobs: dict[str, str]) -> None:
        self.blobs = blobs
        self.classes: dict[str, Sighting] = {}
        self.class_paths: set[str] = set()
        # The classes whose constructors may get more than their types say, and the members that call them.
        self.open: set[str] = set()
        self.sites: dict[str, set[Span]] = {}
        self.declared: set[bytes] = set()

    def differing(self, codebase: Codebase) -> set[str]:
        """The files of code that another revision has otherwise."""
        paths = {path for path, _ in self.blobs.items() ^ codebase.snapshot.blobs.items()}
        return paths & codebase.library.search.paths

    def without(self, changed: Container[str], blobs: dict[str, str]) -> "Survey":
        """A start for another revision."""
        other = Survey(blobs)
        other.classes, other.class_paths = dict(self.classes), set(self.class_paths)
        other.open, other.declared = set(self.open), set(self.declared)
        other.sites = {path: set(spans) for path, spans in self.sites.items() if path not in changed}
        return other

    def extent(self, name: str) -> Extent:
        found = self.classes.get(fold(name))
        return found.extent if found else Extent.NONE

    def may_declare(self, name: str) -> bool:
        """Spares a search for each word of prose that looks like a type."""
        return not name.startswith("Illuminate\\") and encode(short(name)).lower() in self.declared


def asked_for(revision: Revision, found: Survey, shape: Shape) -> Iterator[Sighting]:
    """The middleware and channels of a class."""
    for declared in filter(revision.codebase.owns, shape.lineage):
        members = [m.declaration for name, m in declared.methods.items() if name in ASKED_MEMBERS]
        members += [p.declaration for name, p in declared.properties.items() if f"${name}" in ASKED_MEMBERS]
        spans = [node.byte_range for node in ([declared.node] if kind(shape) == "notification" else members)]
        for name in _unseen_classes(found, File(declared.source, [declared]), spans):
            other = revision.codebase.shape(name)
            if other and not other.methods.keys().isdisjoint(("send", "handle", "__invoke")):
                yield Sighting(other.name, Extent.OBJECT)


def given_to_storing_calls(revision: Revision, found: Survey, path: str) -> Iterator[Sighting]:
    file, spans = revision.codebase.file(path), queueing_members(revision, path)
    if file is None:
        return
    for closure in queued_closures(revision, path):
        extent = Extent.HELD if uses_this(closure, file.source) else Extent.NAME
        yield from (Sighting(declared.name, extent) for declared in file.classes)
    for name in _unseen_classes(found, file, spans):
        if shape := revision.codebase.shape(name):
            for reference in references(file, name, spans):
                yield from _stored_at(revision, shape, reference)


def _stored_at(revision: Revision, shape: Shape, reference: Reference) -> Iterator[Sighting]:
    links = [*stored_by_call(revision, shape, reference)]
    is_pushed = not PUSHING.isdisjoint(site_at(revision, shape, reference, 0).sinks)
    if is_pushed or any(link.state for link in links):
        yield _sighting(shape, reference)
    elif links:
        # A type stands for its heirs too.
        named = (
            revision.codebase.descendants(shape.declared) if reference.kind == "type" else [shape.declared]
        )
        yield from (Sighting(declared.name, Extent.NAME) for declared in named)


def given_to_constructors(
    revision: Revision, found: Survey, path: str, offsets: list[int]
) -> Iterator[Sighting]:
    """Most values go nowhere that matters, which shows without a look at their class."""
    codebase = revision.codebase
    file = codebase.file(path)
    if file is None:
        return
    spans = feeding(file, offsets)
    found.sites.setdefault(path, set()).update(spans)
    for name in _unseen_classes(found, file, spans):
        given = [
            r for r in references(file, name, spans) if not found.open.isdisjoint(map(fold, built_with(r)))
        ]
        for shape in filter(None, [codebase.shape(name)] if given else []):
            for reference in given:
                if any(h.holder.declared.key in found.open for h in handovers(revision, shape, reference)):
                    yield _sighting(shape, reference)


def _unseen_classes(found: Survey, file: File, spans: Iterable[Span]) -> list[str]:
    """The classes named there that are not yet known. Where there is none, no body is parsed."""
    named = named_classes(file, spans)
    return [name for name in named if found.extent(name) < Extent.FAMILY and found.may_declare(name)]


def _sighting(shape: Shape, reference: Reference) -> Sighting:
    return Sighting(shape.name, {"name": Extent.NAME, "new": Extent.OBJECT}.get(reference.kind, Extent.HELD))

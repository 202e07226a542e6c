"""From the queue inwards: the names of all classes that a revision may store. It errs towards too many."""

import re
from collections.abc import Iterable, Iterator

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import BUILDERS, STORING_WORDS
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.call_sites import site_at
from queuesafe.laravel.reachability.closures import has_storing_call, queued_closures, queueing_members
from queuesafe.laravel.reachability.held_objects import (
    action_arguments,
    handovers,
    held,
    parameters_of,
    takes,
)
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.reachability.middleware_and_context import ASKED_MEMBERS, stored_by_call
from queuesafe.laravel.reachability.property_values import properties
from queuesafe.laravel.reachability.seeds import seeds
from queuesafe.php.codebase import File
from queuesafe.php.declarations import Class
from queuesafe.php.members import feeding, named_classes
from queuesafe.php.mentions import Mention
from queuesafe.php.parser import Span
from queuesafe.php.references import Reference, references
from queuesafe.php.shape import Shape
from queuesafe.php.source import fold


class Survey:
    def __init__(self, blobs: dict[str, str]) -> None:
        self.blobs = blobs
        # By folded name: each class's own name, and the files of its lineage.
        self.classes: dict[str, tuple[str, frozenset[str]]] = {}
        self.class_paths: set[str] = set()
        # The members that may hand a value to one of the classes, by file.
        self.sites: dict[str, set[Span]] = {}
        # The folded names of the classes whose heirs may be stored too, and of those whose call sites matter.
        self.types: set[str] = set()
        self.open: set[str] = set()


def survey(revision: Revision) -> Survey:
    """A second revision starts from the first one's survey, and looks only at the files that differ."""
    codebase = revision.codebase
    done = codebase.library.fact((survey, codebase.hidden), dict[object, Survey])
    if codebase.snapshot not in done:
        done[codebase.snapshot] = _Surveyor(revision, next(iter(done.values()), None)).run()
    return done[codebase.snapshot]


class _Surveyor:
    def __init__(self, revision: Revision, earlier: Survey | None) -> None:
        self._revision = revision
        codebase = revision.codebase
        self._found = found = Survey(codebase.snapshot.blobs)
        self._paths = [
            path for path in codebase.library.search.paths if path in found.blobs and not codebase.hides(path)
        ]
        self._is_first = earlier is None
        self._waiting: list[str] = []
        if earlier:
            changed = {path for path, _ in earlier.blobs.items() ^ found.blobs.items()}
            self._paths = [path for path in self._paths if path in changed]
            found.classes, found.class_paths = dict(earlier.classes), set(earlier.class_paths)
            found.sites = {path: set(spans) for path, spans in earlier.sites.items() if path not in changed}
            found.types, found.open = set(earlier.types), set(earlier.open)
            self._waiting = [name for name, paths in found.classes.values() if not changed.isdisjoint(paths)]

    def run(self) -> Survey:
        codebase = self._revision.codebase
        codebase.library.search.expect(len(STORING_WORDS))
        for name in seeds(self._revision, self._paths):
            self._add_type(name)
        with_calls = {path for word in STORING_WORDS for path in codebase.paths_with(word)}
        for path in self._paths:
            if path in with_calls and has_storing_call(self._revision, path):
                self._look_at_storing_calls(path)
            if not self._is_first:
                self._look_again(path)
        for name in self._waiting:
            self._make_room()
            if shape := self._revision.codebase.shape(name):
                self._expand(shape)
        return self._found

    def _make_room(self) -> None:
        library = self._revision.codebase.library
        if library.is_full:
            self._revision = self._revision.afresh(library.afresh())

    def _add(self, declared: Class) -> None:
        if declared.key not in self._found.classes:
            self._found.classes[declared.key] = declared.name, frozenset()
            self._waiting.append(declared.name)

    def _add_type(self, name: str) -> None:
        """A type of the project's admits its heirs, which are added in its turn."""
        key, codebase = fold(name), self._revision.codebase
        if key not in self._found.types and (declared := codebase.find(name)):
            self._found.types.add(key)
            self._found.classes[key] = declared.name, frozenset()
            self._waiting.append(declared.name)

    def _expand(self, shape: Shape) -> None:
        revision, found, declared = self._revision, self._found, shape.declared
        paths = frozenset(c.source.path for c in shape.lineage)
        found.classes[declared.key] = declared.name, paths
        found.class_paths |= paths
        if declared.key in found.types and revision.codebase.owns(declared):
            for heir in revision.codebase.heirs_in(revision.codebase.heir_paths(declared), declared):
                self._add_type(heir.name)
        if not declared.concrete or kind(shape) in ("model", "enum"):
            return
        for name in self._types_inside(shape):
            self._add_type(name)
        self._add_asked(shape)
        if any(takes(revision, p, state) for p in parameters_of(shape) for state in (True, False)):
            found.open.add(declared.key)
            for mention in revision.codebase.mentions(shape.name):
                self._look_at_builds(mention, shape)

    def _types_inside(self, shape: Shape) -> Iterator[str]:
        revision = self._revision
        yield from (event for events in handled(revision, shape).values() for event in events)
        own = (prop for prop in properties(revision, shape) if not prop.source.is_stub)
        values = action_arguments(revision, shape).union(*(held(revision, shape, prop) for prop in own))
        yield from (name for value in values if value.class_name for name in value.class_name.split("&"))

    def _add_asked(self, shape: Shape) -> None:
        """Middleware and channels."""
        for declared in filter(self._revision.codebase.owns, shape.lineage):
            members = [m.declaration for name, m in declared.methods.items() if name in ASKED_MEMBERS]
            members += [
                p.declaration for name, p in declared.properties.items() if f"${name}" in ASKED_MEMBERS
            ]
            spans = [
                node.byte_range for node in ([declared.node] if kind(shape) == "notification" else members)
            ]
            for name in named_classes(File(declared.source, [declared]), spans):
                other = None if fold(name) in self._found.classes else self._revision.codebase.shape(name)
                if other and not other.methods.keys().isdisjoint(("send", "handle", "__invoke")):
                    self._add(other.declared)

    def _look_at_storing_calls(self, path: str) -> None:
        revision = self._revision
        file = revision.codebase.file(path)
        for declared in file.classes if file and queued_closures(revision, path) else ():
            self._add_type(declared.name)
        for shape, reference in self._strangers(file, queueing_members(revision, path), True) if file else ():
            if (
                any(stored_by_call(revision, shape, reference))
                or site_at(revision, shape, reference, 0).sinks
            ):
                self._add_referred(shape, reference)

    def _look_at_builds(self, mention: Mention, holder: Shape) -> None:
        is_own = mention.path == holder.declared.source.path
        offsets = [*_builds(mention.text, mention.spans)]
        if is_own:
            offsets += _builds(mention.text, (m.span() for m in re.finditer(rb"self|static", mention.text)))
        if re.search(rb"%s\s+as\s" % re.escape(mention.text[slice(*mention.spans[0])]), mention.text):
            offsets = [0]  # Imported under another name.
        if offsets and (file := self._revision.codebase.file(mention.path)):
            self._look_at_members(file, feeding(file, offsets))

    def _look_at_members(self, file: File, spans: list[Span]) -> None:
        """Adds what these members hand to any constructor that is known to matter, or later will be."""
        self._found.sites.setdefault(file.source.path, set()).update(spans)
        for shape, reference in self._strangers(file, spans, False):
            if any(
                h.holder.declared.key in self._found.open for h in handovers(self._revision, shape, reference)
            ):
                self._add_referred(shape, reference)

    def _look_again(self, path: str) -> None:
        """A file that differs may have a new heir of a known type, or a new call of a known constructor."""
        codebase = self._revision.codebase
        self._make_room()
        file = codebase.file(path)
        for declared in file.classes if file else ():
            if not self._found.types.isdisjoint(map(fold, declared.supertypes)):
                self._add_type(declared.name)
        for name in named_classes(file, [(0, len(file.source.content))]) if file else ():
            if fold(name) in self._found.open and (holder := codebase.shape(name)):
                for mention in codebase.mentions(name, {path}):
                    self._look_at_builds(mention, holder)

    def _strangers(self, file: File, spans: list[Span], takes_any: bool) -> Iterator[tuple[Shape, Reference]]:
        """The references to classes that are not yet known. Where there is none, no body is parsed."""
        codebase = self._revision.codebase
        for name, only_static in named_classes(file, spans).items():
            if fold(name) in self._found.types or name.startswith("Illuminate\\"):
                continue
            shape = codebase.shape(name)
            if (
                shape
                and codebase.owns(shape.declared)
                and (takes_any or not only_static or _has_factory(shape))
            ):
                yield from ((shape, reference) for reference in references(file, name, spans))

    def _add_referred(self, shape: Shape, reference: Reference) -> None:
        if reference.kind == "new":
            self._add(shape.declared)
        else:
            self._add_type(shape.name)


def _builds(text: bytes, spans: Iterable[Span]) -> Iterator[int]:
    """Of the places of a class's name, those that may be `new X` or `X::dispatch`."""
    for start, end in spans:
        before = re.search(rb"(?:\bnew|\*/)\s*[\w\\]*$", text[max(0, start - 200) : start])
        after = re.match(rb"\s*::\s*(\w+)", text[end : end + 200])
        if before or (after and after[1].decode() in BUILDERS):
            yield start


def _has_factory(shape: Shape) -> bool:
    """Whether a static method says that it returns the class, or one of its kind."""
    heads = (method.head.lower().rpartition(b")") for method in shape.methods.values())
    own = (b"self", b"static", *(c.source.raw(c.name_node).lower() for c in shape.lineage))
    return any(b"static" in before and any(name in returns for name in own) for before, _, returns in heads)

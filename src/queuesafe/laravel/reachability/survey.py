"""From the queue inwards: the names of all classes that a revision may store. It errs towards too many."""

from collections.abc import Iterator

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.names import SHOULD_QUEUE
from queuesafe.laravel.framework.queue_calls import BUILDERS
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.closures import storing_sinks
from queuesafe.laravel.reachability.dispatching import may_be_dispatched
from queuesafe.laravel.reachability.held_objects import (
    action_arguments,
    bearing_on,
    held,
    parameters_of,
    spans_of,
    takes,
)
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.reachability.property_values import properties
from queuesafe.laravel.reachability.seeds import seeds
from queuesafe.laravel.reachability.sightings import (
    Extent,
    Sighting,
    Survey,
    asked_for,
    given_to_constructors,
    given_to_storing_calls,
)
from queuesafe.php.body.members import class_words
from queuesafe.php.index.calls import possible_builds
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode, fold, short


def make_survey(revision: Revision, earlier: Survey | None) -> Survey:
    """Given that of another revision, it looks only at the files that differ."""
    return _Surveyor(revision, earlier).run()


@remembered
def _named(revision: Revision, member: Property | Method) -> set[str]:
    return {name for span in spans_of(revision, member) for name in class_words(member.owner, span)}


class _Surveyor:
    def __init__(self, revision: Revision, earlier: Survey | None) -> None:
        self._revision, self._is_first = revision, earlier is None
        codebase = revision.codebase
        blobs = codebase.snapshot.blobs
        changed = earlier.differing(codebase) if earlier else blobs
        self._found = earlier.without(changed, blobs) if earlier else Survey(blobs)
        paths = (path for path in codebase.library.search.paths if path in changed and path in blobs)
        self._paths = [path for path in paths if not codebase.hides(path)]
        # The classes to look inside, and the places that build one of them.
        self._waiting = [c.name for c in self._found.classes.values() if any(p in changed for p in c.paths)]
        self._builds: dict[str, list[int]] = {}

    def run(self) -> Survey:
        codebase = self._revision.codebase
        codebase.library.search.expect(len(self._paths))
        self._found.declared.update(*map(codebase.declared_words, self._paths))
        for name in seeds(self._revision, self._paths):
            self._add(Sighting(name, Extent.FAMILY))
        for path in self._paths:
            if storing_sinks(self._revision, path):
                self._add(*given_to_storing_calls(self._revision, self._found, path))
        if not self._is_first:
            self._look_again()
        while self._waiting or self._builds:
            waiting, self._waiting = self._waiting, []
            for name in dict.fromkeys(waiting):
                if shape := self._revision.codebase.shape(name):
                    self._look_inside(shape)
            while self._builds and not self._waiting:
                path, offsets = self._builds.popitem()
                self._add(*given_to_constructors(self._revision, self._found, path, offsets))
        return self._found

    def _add(self, *sightings: Sighting) -> None:
        for sighting in sightings:
            if self._found.extent(sighting.name) < sighting.extent:
                self._found.classes[fold(sighting.name)] = sighting
                self._waiting.append(sighting.name)

    def _look_inside(self, shape: Shape) -> None:
        revision, found, declared = self._revision, self._found, shape.declared
        extent, paths = found.extent(shape.name), frozenset(c.source.path for c in shape.lineage)
        found.classes[declared.key] = Sighting(shape.name, extent, paths)
        found.class_paths |= paths
        if extent >= Extent.FAMILY and revision.codebase.owns(declared):
            heirs = revision.codebase.heirs_in(revision.codebase.heir_paths(declared), declared)
            self._add(*(Sighting(heir.name, extent) for heir in heirs))
        if extent == Extent.NAME or not declared.concrete or kind(shape) in ("model", "enum"):
            return
        events = handled(revision, shape)
        self._add(*(Sighting(event, Extent.HELD) for names in events.values() for event in names))
        self._add(*asked_for(revision, found, shape))
        if events and extent == Extent.FAMILY and not may_be_dispatched(revision, shape):
            return  # A listener is stored by its name alone.
        self._add(*(Sighting(name, Extent.HELD) for name in self._types_inside(shape)))
        if any(takes(revision, p, state) for p in parameters_of(shape) for state in (True, False)):
            found.open.add(declared.key)
            self._note_builds(found.classes[declared.key], None)

    def _types_inside(self, shape: Shape) -> Iterator[str]:
        revision = self._revision
        own = (prop for prop in properties(revision, shape) if not prop.source.is_stub)
        telling = (
            prop
            for prop in own
            if any(
                self._is_news(name) for m in bearing_on(revision, shape, prop) for name in _named(revision, m)
            )
        )
        values = action_arguments(revision, shape).union(*(held(revision, shape, prop) for prop in telling))
        names = (name for value in values if value.class_name for name in value.class_name.split("&"))
        return filter(self._is_news, names)

    def _is_news(self, name: str) -> bool:
        """Whether it would add anything to find a class held. A seed is looked into, bar a listener."""
        extent = self._found.extent(name)
        if extent == Extent.FAMILY:
            return bool((shape := self._revision.codebase.shape(name)) and shape.is_a(SHOULD_QUEUE))
        return extent < Extent.FAMILY and self._found.may_declare(name)

    def _note_builds(self, holder: Sighting, among: set[str] | None) -> None:
        for mention in self._revision.codebase.mentions(holder.name, among):
            if offsets := possible_builds(mention, BUILDERS, mention.path in holder.paths):
                self._builds.setdefault(mention.path, []).extend(offsets)

    def _look_again(self) -> None:
        """A file that differs may have a new heir of a known class, or a new call of a known constructor."""
        found, paths, codebase = self._found, set(self._paths), self._revision.codebase
        families = {
            encode(short(key)) for key, known in found.classes.items() if known.extent >= Extent.FAMILY
        }
        for path in self._paths:
            file = codebase.file(path) if codebase.supertype_words(path) & families & found.declared else None
            for declared in file.classes if file else ():
                extent = max(map(found.extent, declared.supertypes), default=Extent.NONE)
                if extent >= Extent.FAMILY and any(map(found.may_declare, declared.supertypes)):
                    self._add(Sighting(declared.name, extent))
        for key in sorted(found.open):
            self._note_builds(found.classes[key], paths)

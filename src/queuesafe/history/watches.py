"""The code that a payload depends on, and how a release's differs from the base's."""

from typing import NamedTuple

from queuesafe.php.model.source import short


class Watch(NamedTuple):
    """The code that a payload depends on. It is known by name, so it is found in whichever file it was."""

    # The stored class, its parents and traits, and the classes that may hold it.
    classes: tuple[str, ...] = ()
    # The properties, methods and cases that are asked about, in lower case. None for all of their files.
    members: frozenset[str] | None = frozenset()
    # Whether it matters what those hold, which callers decide too, and not only whether they are set.
    minds_values: bool = False
    # The methods that only the worker runs, which store nothing.
    idle_methods: frozenset[str] = frozenset()
    # The methods that an object of the class is handed to, each by its file and name.
    helpers: frozenset[tuple[str, str]] = frozenset()
    # Such as the name of a queue or of a view.
    words: tuple[str, ...] = ()
    # The only files in which the words matter, if there are any.
    paths: frozenset[str] = frozenset()
    # Whether it matters if anything builds the class at all, even by a computed name.
    minds_builders: bool = False

    @property
    def all_words(self) -> set[str]:
        return {*map(short, self.classes), *self.words, *(name for _, name in self.helpers)}


class Marks(NamedTuple):
    """Hashes of pieces of code."""

    # What decides whether, where and for how long it is queued.
    uses: frozenset[int] = frozenset()
    # What decides only what is in it.
    state: frozenset[int] = frozenset()


class Version(NamedTuple):
    """How the watched code of a release differs from the base's."""

    added: Marks = Marks()
    removed: Marks = Marks()

    def covers(self, other: "Version", minding_state: bool) -> bool:
        """Whether the other has no code that this one lacks, and so writes no other payload."""
        kinds = range(2 if minding_state else 1)
        return all(other.added[k] <= self.added[k] and other.removed[k] >= self.removed[k] for k in kinds)

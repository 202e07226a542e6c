"""The PHP of one revision, looked up by name. A file is parsed only when a question needs it."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from functools import cached_property

from queuesafe.git.snapshot import Snapshot
from queuesafe.php.index.headings import declared_words, namespaces, supertype_words
from queuesafe.php.index.mentions import Mention, Test, anywhere, within_reach
from queuesafe.php.model.composer import Package
from queuesafe.php.model.declarations import Class, read_classes
from queuesafe.php.model.library import File, Library
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Fact, encode, fold, short
from queuesafe.php.model.vendor import Vendor


class Codebase:
    """`packages` are the deepest first. Files below a `hidden` package belong to another program."""

    def __init__(
        self, snapshot: Snapshot, library: Library, packages: list[Package], hidden: tuple[str, ...]
    ) -> None:
        self.snapshot = snapshot
        self.library = library
        self.packages = packages
        self.hidden = hidden
        self._classes: dict[str, Class | None] = {}
        self._shapes: dict[Class, Shape | None] = {}
        self._mentions: dict[str, list[Mention]] = {}
        self._paths_with: dict[str, list[str]] = {}
        self._children: dict[Class, list[Class]] = {}
        self.remembered: dict[Hashable, object] = {}

    def file(self, path: str) -> File | None:
        is_there = path in self.snapshot.blobs and not self.hides(path)
        return self.library.file(path, self.snapshot) if is_there else None

    def fact_about(self, path: str, question: Hashable, work_out: Callable[[], Fact]) -> Fact:
        """An answer that follows from one file alone, and so holds in every revision that has the file."""
        return self.library.fact_about((path, self.snapshot.blobs.get(path, "")), question, work_out)

    def hides(self, path: str) -> bool:
        return bool(self.hidden and (package := self.package(path)) and package.root in self.hidden)

    def package(self, path: str) -> Package | None:
        return next((package for package in self.packages if package.holds(path)), None)

    def autoloads(self, name: str, path: str) -> bool:
        return any(package.autoload.finds(name, path) for package in self.packages)

    def owns(self, declared: Class) -> bool:
        """Whether the project declares it, as opposed to a stub or a dependency."""
        return declared.source.path in self.library.search.paths

    def find(self, name: str) -> Class | None:
        key = fold(name)
        if key not in self._classes:
            self._classes[key] = next(self._candidates(name, key), None)
        return self._classes[key]

    def shape(self, name: str) -> Shape | None:
        declared = self.find(name)
        return self.shape_of(declared) if declared else None

    def shape_of(self, declared: Class) -> Shape | None:
        if declared not in self._shapes:
            self._shapes[declared] = None  # Ends a cycle of parents or traits.
            self._shapes[declared] = Shape(declared, self.shape)
        return self._shapes[declared]

    def classes_in(self, paths: Iterable[str]) -> Iterator[Class]:
        return (declared for file in map(self.file, paths) if file for declared in file.classes)

    def shapes_of(self, classes: Iterable[Class]) -> Iterator[Shape]:
        return filter(None, map(self.shape_of, classes))

    def files_with(
        self, word: str, test: Test = anywhere, among: Container[str] | None = None
    ) -> Iterator[File]:
        """The files that hold a word, and pass a test of their text."""
        return self._passing(self._search(encode(word).lower(), among), test)

    def files_naming(self, name: str, test: Test = anywhere) -> Iterator[File]:
        """The files that may refer to a class, and pass a test of their text."""
        return self._passing(self.mentions(name), test)

    def mentions(self, name: str, among: Container[str] | None = None) -> list[Mention]:
        """The same files, unparsed."""
        key = fold(name)
        if key in self._mentions:
            return [mention for mention in self._mentions[key] if among is None or mention.path in among]
        *namespace, word = encode(key).split(b"\\")
        takes_all = not namespace or self.library.exhaustive
        found = [*self._search(word, among, bool if takes_all else within_reach(namespace, word))]
        return found if among is not None else self._mentions.setdefault(key, found)

    def paths_with(self, word: str) -> list[str]:
        if word not in self._paths_with:
            self._paths_with[word] = self.library.search.paths_with(encode(word).lower(), self.snapshot)
        return self._paths_with[word]

    def lowered(self, path: str) -> bytes:
        return self.library.search.lowered(path, self.snapshot)

    def declared_words(self, path: str) -> frozenset[bytes]:
        return self.fact_about(path, declared_words, lambda: declared_words(self.lowered(path)))

    def namespaces(self, path: str) -> list[bytes]:
        return self.fact_about(path, namespaces, lambda: namespaces(self.lowered(path)))

    def supertype_words(self, path: str) -> frozenset[bytes]:
        return self.fact_about(path, supertype_words, lambda: supertype_words(self.lowered(path)))

    def descendants(self, declared: Class) -> list[Class]:
        """The class itself, then all that extend, implement or use it, at any distance."""
        found, seen = [declared], {declared}
        for ancestor in found:
            children = [child for child in self._direct_children(ancestor) if child not in seen]
            found += children
            seen.update(children)
        return found

    def heir_paths(self, parent: Class) -> list[str]:
        """The files that may hold a class's direct heirs."""
        if parent.kind == "enum" or "final" in parent.modifiers:
            return []
        word = encode(parent.short).lower()
        paths = self.paths_with(parent.short)
        return paths if self.library.exhaustive else [p for p in paths if word in self.supertype_words(p)]

    def heirs_in(self, paths: Iterable[str], parent: Class) -> list[Class]:
        return [
            declared for declared in self.classes_in(paths) if parent.key in map(fold, declared.supertypes)
        ]

    def _direct_children(self, parent: Class) -> list[Class]:
        if parent not in self._children:
            self._children[parent] = self.heirs_in(self.heir_paths(parent), parent)
            self.library.search.expect(len(self._children[parent]))
        return self._children[parent]

    def _search(
        self, word: bytes, among: Container[str] | None = None, is_wanted: Callable[[bytes], object] = bool
    ) -> Iterator[Mention]:
        for path, text in self.library.search.texts_with(word, self.snapshot, among):
            if is_wanted(text):
                yield Mention(path, text, word)

    def _passing(self, mentions: Iterable[Mention], test: Test) -> Iterator[File]:
        return filter(
            None,
            (self.file(mention.path) for mention in mentions if self.library.exhaustive or test(mention)),
        )

    def _candidates(self, name: str, key: str) -> Iterator[Class]:
        """Declarations of a name, from the cheapest place to look to the dearest."""
        paths = self.library.search.paths_by_stem.get(short(name).lower(), [])
        if len(paths) > 1:
            paths = sorted(paths, key=lambda path: not self.autoloads(name, path))
        yield from (c for c in self.classes_in(paths) if c.key == key)
        if stub := self.library.stub(name):
            yield stub
        for vendor in self._vendors:
            yield from (c for source in vendor.sources(name) for c in read_classes(source) if c.key == key)
        if not key.startswith("illuminate\\"):
            space, _, word = encode(key).rpartition(b"\\")
            near = (p for p in self.paths_with(short(key)) if not space or space in self.namespaces(p))
            declaring = (path for path in near if word in self.declared_words(path))
            yield from (c for c in self.classes_in(declaring) if c.key == key)

    @cached_property
    def _vendors(self) -> list[Vendor]:
        return [Vendor(package.root) for package in self.packages if package.root not in self.hidden]

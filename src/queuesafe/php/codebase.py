"""The PHP of one revision, looked up by name. A file is parsed only when a question needs it."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from queuesafe.git.search import Search, stem
from queuesafe.git.snapshot import Snapshot
from queuesafe.php.composer import Package
from queuesafe.php.declarations import Class, read_classes
from queuesafe.php.shape import Shape
from queuesafe.php.source import Source, encode, fold, short
from queuesafe.php.vendor import Vendor


class File(NamedTuple):
    source: Source
    classes: list[Class]


class Library:
    """What the revisions of one change share: the search, and files that are the same in both."""

    def __init__(self, search: Search, stub: Callable[[str], Class | None]) -> None:
        self.search = search
        self.stub = stub
        self.parsed: dict[tuple[str, str], File] = {}
        self.paths_by_stem: dict[bytes, list[str]] = {}
        for path in search.paths:
            self.paths_by_stem.setdefault(stem(path), []).append(path)


class Codebase:
    """`packages` are the deepest first. Files below a `hidden` package belong to another program."""

    def __init__(
        self, snapshot: Snapshot, library: Library, packages: list[Package], hidden: tuple[str, ...]
    ) -> None:
        self.snapshot = snapshot
        self.library = library
        self.packages = packages
        self._hidden = hidden
        self._classes: dict[str, Class | None] = {}
        self._shapes: dict[Class, Shape | None] = {}
        self._mentions: dict[str, list[tuple[str, bytes]]] = {}
        self._children: dict[Class, list[Class]] = {}

    def file(self, path: str) -> File | None:
        blob = self.snapshot.blobs.get(path)
        if blob is None or self.hides(path):
            return None
        if (path, blob) not in self.library.parsed:
            source = Source(path, self.snapshot.read(path) or b"")
            self.library.parsed[path, blob] = File(source, read_classes(source))
        return self.library.parsed[path, blob]

    def hides(self, path: str) -> bool:
        return bool(self._hidden and (package := self.package(path)) and package.root in self._hidden)

    def package(self, path: str) -> Package | None:
        return next((package for package in self.packages if package.holds(path)), None)

    def autoloads(self, name: str, path: str) -> bool:
        return any(package.autoload.finds(name, path) for package in self.packages)

    def owns(self, declared: Class) -> bool:
        """Whether the project declares it, as opposed to a stub or a dependency."""
        return (declared.source.path, self.snapshot.blobs.get(declared.source.path)) in self.library.parsed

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

    def files_with(self, word: str, pattern: bytes = b"") -> Iterator[File]:
        """The files that hold a word, and whose lower-case text also matches a pattern."""
        found = self.library.search.mentions(encode(word).lower(), self.snapshot)
        return self._matching(list(found), pattern)

    def files_naming(self, name: str, pattern: bytes = b"") -> Iterator[File]:
        """The files that may refer to a class, and whose lower-case text also matches a pattern."""
        key = fold(name)
        if key not in self._mentions:
            *namespace, word = encode(key).split(b"\\")
            found = list(self.library.search.mentions(word, self.snapshot))
            if namespace:
                # However a class is imported, the last part of its namespace is written somewhere.
                last = namespace[-1]
                forms = [
                    last + end for end in (b"\\" + word, b"\\\\" + word, b"\\{", b";", b" ", b",", b"}", b"{")
                ]
                forms += [last + b"\n", last + b"\r", last + b"/*"]
                found = [(path, text) for path, text in found if any(form in text for form in forms)]
            self._mentions[key] = found
        return self._matching(self._mentions[key], pattern)

    def descendants(self, declared: Class) -> list[Class]:
        """The class itself, then all that extend, implement or use it, at any distance."""
        found, seen = [declared], {declared}
        for ancestor in found:
            children = [child for child in self._direct_children(ancestor) if child not in seen]
            found += children
            seen.update(children)
        return found

    def _direct_children(self, parent: Class) -> list[Class]:
        if parent.kind == "enum" or "final" in parent.modifiers:
            return []
        if parent not in self._children:
            word = re.escape(encode(short(parent.key)))
            pattern = rb"(?:extends|implements)\b[^{;]*\b%s|%s\s+as\s" % (word, word)
            files = self.files_naming(parent.name, b"" if parent.kind == "trait" else pattern)
            self._children[parent] = [
                child for file in files for child in file.classes if parent.key in map(fold, child.supertypes)
            ]
        return self._children[parent]

    def _matching(self, found: list[tuple[str, bytes]], pattern: bytes) -> Iterator[File]:
        paths = (path for path, text in found if not pattern or re.search(pattern, text))
        return filter(None, map(self.file, paths))

    def _candidates(self, name: str, key: str) -> Iterator[Class]:
        """Declarations of a name, from the cheapest place to look to the dearest."""
        word = encode(short(key))
        paths = self.library.paths_by_stem.get(word, [])
        if len(paths) > 1:
            paths = sorted(paths, key=lambda path: not self.autoloads(name, path))
        yield from (c for file in filter(None, map(self.file, paths)) for c in file.classes if c.key == key)
        if stub := self.library.stub(name):
            yield stub
        for vendor in self._vendors:
            yield from (c for source in vendor.sources(name) for c in read_classes(source) if c.key == key)
        declaration = rb"(?:class|trait|interface|enum)\s+" + re.escape(word)
        yield from (c for file in self.files_naming(name, declaration) for c in file.classes if c.key == key)

    @cached_property
    def _vendors(self) -> list[Vendor]:
        return [Vendor(package.root) for package in self.packages if package.root not in self._hidden]

"""The ways to build a class that its references in code do not show."""

import posixpath
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import Literal

from tree_sitter import Node

from queuesafe.change.scope import OwnFiles
from queuesafe.git.snapshot import Change
from queuesafe.history.builders import QUEUEING
from queuesafe.history.window import Window
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import BUILDERS
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import site_at
from queuesafe.php.body.context import Context
from queuesafe.php.body.destinations import CONTAINER_CALLS
from queuesafe.php.body.prefixes import tested_prefix
from queuesafe.php.body.references import Reference, context_at
from queuesafe.php.index.sifting import computed_classes, spells_out
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, decode, encode, fold, once
from queuesafe.php.model.syntax import CALLS, NAMES, arguments, enclosing, parts
from queuesafe.php.model.values import Value
from queuesafe.settings import Settings

_READ = (".php", ".yaml", ".yml", ".ini", ".toml", ".conf", ".sh", ".env", ".env.example")
_DATA = (".json", ".xml", ".csv")
_GENERATED = ("rector.", "phpstan", "psalm")
_FACTORIES = (*CONTAINER_CALLS, "newinstance", "newinstanceargs")
_STATIC = (*BUILDERS, "withchain")
# In text, with what stands before a method of the container.
_CALLED = (
    "app",
    "resolve",
    "newinstance",
    "newinstanceargs",
    *(f"{c} make{w}" for c in ("app", "container") for w in ("", "with")),
)
_WRITTEN_OUT = (*NAMES, "relative_scope", "anonymous_class")
_NEW, _STATIC_CALL = "object_creation_expression", "scoped_call_expression"


def is_named_outside_code(window: Window, revision: Revision, name: str) -> bool:
    """In a view, in settings or in an excluded file."""
    texts = _other_texts(revision, window)
    return any(spells_out(text, encode(fold(name))) for text in texts)


@remembered
def _other_texts(revision: Revision, window: Window) -> list[bytes]:
    codebase, is_read = revision.codebase, may_name_classes(window.change)
    known = codebase.library.fact(_other_texts, dict[str, bytes])
    others = (
        file for file in codebase.snapshot.blobs.items() if file[0] not in codebase.library.search.paths
    )
    blobs = [blob for path, blob in others if is_read(path) and not codebase.hides(path)]
    unread = [blob for blob in blobs if blob not in known]
    known |= zip(unread, map(bytes.lower, window.contents(unread)), strict=True)
    return [known[blob] for blob in blobs]


def may_be_queued_by_name(revision: Revision, shape: Shape, is_event: bool) -> bool:
    """Whether code queues an object whose class cannot be worked out, in a way that fits this class."""
    ways = set(QUEUEING)
    ways |= {"event"} if is_event else {"send"} if kind(shape) in ("mailable", "notification") else set()
    builds = queued_by_name(revision, shape)
    return any(_fits(revision, name, context, shape) for name, context, sinks in builds if sinks & ways)


def _fits(revision: Revision, name: Node, context: Context, shape: Shape) -> bool:
    values = revision.declared.values(name, context)
    is_known = values and all(value.exact for value in values)
    names = values if is_known else [revision.evaluator.value(name, context)]
    prefix = fold(tested_prefix(revision.evaluator, name, context)).lstrip("\\")
    return shape.declared.key.startswith(prefix) and any(_may_be(each, shape) for each in names)


def queued_by_name(revision: Revision, shape: Shape) -> Iterator[tuple[Node, Context, set[str]]]:
    """For each build by a computed name: the expression for its class, and where the object goes."""
    codebase = revision.codebase
    for path in (path for path in codebase.library.search.paths if path in codebase.snapshot.blobs):
        if codebase.fact_about(path, computed_builds, partial(_has_computed_build, codebase, path)):
            yield from _in_file(revision, shape, path)


def _has_computed_build(codebase: Codebase, path: str) -> bool:
    return any(computed_builds(codebase.lowered(path)))


def _in_file(revision: Revision, shape: Shape, path: str) -> list[tuple[Node, Context, set[str]]]:
    """The same whichever class is asked about."""

    def find() -> list[tuple[Node, Context, set[str]]]:
        file, found = revision.codebase.file(path), []
        for build, name in builds_by_name(file.source) if file else ():
            how: Literal["call", "new"] = "call" if build.type == _STATIC_CALL else "new"
            if file and (sinks := set[str](site_at(revision, shape, Reference(how, build, file)).sinks)):
                found.append((name, context_at(file, name), sinks))
        return found

    return once(revision.remembered, (_in_file, path), find)


def _may_be(name: Value, shape: Shape) -> bool:
    """A name that is put together still has the pieces that were written out."""
    texts = (fold(decode(p.text)) if p.exact and p.kind == "string" else None for p in name.pieces)
    pattern = "".join("*" if text is None else text for text in texts)
    return fnmatchcase(shape.declared.key, pattern.lstrip("\\"))


def computed_builds(lowered: bytes) -> Iterator[int]:
    """Where a text may build a class by a computed name."""
    return computed_classes(lowered, _STATIC, _CALLED)


def builds_by_name(source: Source) -> Iterator[tuple[Node, Node]]:
    """Each `new $class`, `$class::dispatch()` and `app($class)`, with the expression for the class."""
    for node in filter(None, (source.node_at(at, at + 1) for at in computed_builds(source.lowered))):
        build = node if node.type in (_NEW, *CALLS) else enclosing(node, _NEW, *CALLS)
        if build and parts(build):
            name, called = parts(build)[0], source.called(build)
            if called in CONTAINER_CALLS and (
                build.type != _STATIC_CALL or source.word(name).endswith("app")
            ):
                name = next(iter(arguments(build)), name)
            is_build = (
                build.type == _NEW
                or called in _FACTORIES
                or (build.type == _STATIC_CALL and called in _STATIC)
            )
            if is_build and name.type not in _WRITTEN_OUT:
                yield build, name


def may_name_classes(change: Change) -> Callable[[str], bool]:
    """Code, views, settings and seed data; not tests, documents, translations or what tools generate."""
    scope = OwnFiles(change, Settings())

    @cache
    def endings(folder: str) -> tuple[str, ...]:
        names = set(folder.split("/"))
        is_translation = "lang" in names and not names & {"app", "src"}
        if is_translation or not scope.is_code(posixpath.join(folder, "a.php")):
            return ()
        return _READ + _DATA if names & {"config", "database"} else _READ

    @cache
    def is_read(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name.endswith(endings(folder)) and not name.startswith(_GENERATED) and scope.is_own(path)

    return is_read

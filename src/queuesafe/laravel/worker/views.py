"""Where a mailable's Blade views are, and how they read its public properties and its view data."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

from queuesafe.laravel.framework.names import MAILABLE
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.versions import in_package
from queuesafe.php.body.access import Access
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.body.context import Context
from queuesafe.php.body.flow import Flow, Read
from queuesafe.php.body.locals import local_named
from queuesafe.php.model.declarations import Property, read_classes
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, decode, encode
from queuesafe.php.model.syntax import descendants, parts
from queuesafe.php.model.values import NULL, Value

_EXTENSIONS = (".blade.php", ".php", ".html")
_TAG = "<?php "


@remembered
def view_path(revision: Revision, name: str, user: str) -> str | None:
    """The file of a view that the code at the path `user` names, if this repository has it."""
    namespace, _, dotted = name.rpartition("::")
    files = [dotted.replace(".", "/") + extension for extension in _EXTENSIONS]
    package, paths = revision.codebase.package(user), revision.codebase.snapshot.blobs
    home = posixpath.join(package.root if package else "", "resources/views")
    for path in (posixpath.join(home, f"vendor/{namespace}" if namespace else "", file) for file in files):
        if path in paths:
            return path
    # A module or a theme registers a folder of its own.
    elsewhere = (p for p in paths if p.endswith(files[0]) and p[: -len(files[0])].lower().endswith("views/"))
    found = [path for path in elsewhere if not revision.codebase.hides(path)]
    named = (path for path in found if _letters(namespace) in _letters(path))
    # A package names its own views with a prefix that it chooses freely.
    own = (path for path in found if package and path.startswith(package.root) and in_package(revision, path))
    return next(named, None) or next(own, None)


def is_view_data(shape: Shape, prop: Property) -> bool:
    """A mailable's views get its public properties."""
    return shape.is_a(MAILABLE) and prop.visibility == "public"


def view_reads(
    revision: Revision,
    shape: Shape,
    prop: Property,
    known: Mapping[str, Value] | None = None,
    holds: Value | None = None,
) -> list[Read] | None:
    """None if a view is not in this repository. Each is in the PHP that its view compiles to."""
    from queuesafe.laravel.worker.mail_content import rendered, set_by_constructor, set_on_worker

    views = rendered(set_by_constructor(revision, shape), set_on_worker(revision, shape))
    absent = [key.removeprefix("$this->") for key, value in (known or {}).items() if value == NULL]
    found: list[Read] = []
    for name in dict.fromkeys(view.name for view in views):
        reads = variable_reads(revision, name, shape.declared.source.path, prop.name, absent, holds)
        if reads is None:
            return None
        found += reads
    return found if views else None


def variable_reads(
    revision: Revision,
    view: str,
    user: str,
    variable: str,
    absent: Collection[str] = (),
    holds: Value | None = None,
) -> list[Read] | None:
    """Of a view and those that it includes, if it is given none of the `absent` variables either."""
    bodies = _compiled(revision, view, user)
    if None in bodies.values():
        return None
    # Each view becomes a method, and its variables properties, which Flow knows how to follow.
    others = [name for name in absent if name != variable]
    plain = {key: _parsed(body or "") for key, body in bodies.items()}
    mentioning = [name for (name, _), each in plain.items() if any(each.variables(f"${variable}", each.root))]
    if not mentioning:
        return []
    methods = (
        f"function view{at}() {{ {_as_properties(each, {variable, *others} - {*passed})}\n}}"
        for at, ((_, passed), each) in enumerate(plain.items())
    )
    source = Source(view, encode(f"{_TAG}class View {{ {' '.join(methods)} }}"))
    if source.unreadable:
        return [Read(Access("read", source.root), source, f"the view {mentioning[0]}")]
    code = Behaviour(Shape(read_classes(source)[0], lambda _: None), revision.codebase)
    accesses = {method: code.accesses(method, variable) for method in code.methods}
    flow = Flow(revision.evaluator, accesses, code.calls, {f"$this->{name}": NULL for name in others}, holds)
    flow.run(code.shape.methods["view0"])
    places = {f"view{at}()": f"the view {name}" for at, (name, _) in enumerate(bodies)}
    return [read._replace(where=places[read.where]) for read in flow.reads.values()]


def included(revision: Revision, view: str, user: str) -> list[str]:
    """The view, and those that it includes or extends at any distance."""
    return [name for name, _ in _compiled(revision, view, user) if name]


@remembered
def _compiled(revision: Revision, view: str, user: str) -> dict[tuple[str, tuple[str, ...]], str | None]:
    """By each view's name and the variables that its `@include` passes. None for one that is not found."""
    from queuesafe.laravel.worker.blade import as_php

    waiting: list[tuple[str, tuple[str, ...]]] = [(view, ())]
    bodies: dict[tuple[str, tuple[str, ...]], str | None] = {}

    def include(name: str, data: str) -> str:
        passed = {*waiting[len(bodies)][1], *_keys(revision, data)}
        if (key := (name, tuple(sorted(passed)))) not in waiting:
            waiting.append(key)
        return f"$this->view{waiting.index(key)}();"

    for key in waiting:
        path = view_path(revision, key[0], user) if key[0] else None
        content = revision.codebase.snapshot.read(path) if path else None
        bodies[key] = None if content is None else as_php(decode(content), include)
    return bodies


@lru_cache(maxsize=256)
def _parsed(code: str) -> Source:
    return Source("view", encode(_TAG + code))


def _keys(revision: Revision, data: str) -> Iterator[str]:
    """Of the array that an `@include` passes."""
    source = _parsed(f"show({data});")
    pairs = map(parts, descendants(source.root, "array_element_initializer"))
    keys = (revision.evaluator.text(pair[0], Context(source)) for pair in pairs if len(pair) == 2)
    return filter(None, keys)


def _as_properties(source: Source, variables: set[str]) -> str:
    """The code with `$this->name` for each `$name`. A closure's own variables stay as they are."""
    mentions = (m for name in variables for m in local_named(f"${name}", source.root, source).mentions)
    code = source.content
    for at in sorted((m.start_byte for m in mentions), reverse=True):
        code = code[:at] + b"$this->" + code[at + 1 :]
    return decode(code).removeprefix(_TAG)


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())

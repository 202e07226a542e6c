"""Finds the payloads that list one relation, starting from the code that names it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.relations import always_loaded, relation
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.serialization.loaded_relations.loaded import Loaded, Step, stored_paths
from queuesafe.laravel.serialization.loaded_relations.walk import Queued, Walk
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.php.attributes import attribute
from queuesafe.php.codebase import File
from queuesafe.php.mentions import Mention, alongside
from queuesafe.php.references import class_at, context_at
from queuesafe.php.shape import Shape
from queuesafe.php.source import encode
from queuesafe.php.syntax import CALLS, FUNCTIONS, ancestors, field

_MAY_QUEUE = (
    rb"dispatch",
    rb"event\s*\(",
    rb"broadcast\s*\(",
    rb"notif",
    rb"mail",
    rb"queue",
    rb"bus\s*::",
    rb"__construct",
    rb"new\s",
)


class Listing(NamedTuple):
    """A payload that lists a relation."""

    trail: Trail
    path: tuple[Step, ...]
    # Where in the path the relation is.
    at: int


def listings(writer: Revision, reader: Revision, model: Shape, name: str) -> list[Listing]:
    words, eager = _words(writer, model, name)
    walk = Walk(writer, words)
    for file, function in dict.fromkeys(pair for word in words for pair in _functions(writer, word)):
        _walk(writer, walk, writer.codebase.file(file), function)
    for shape in eager:
        walk.queued += _wherever_stored(writer, shape)
    found: dict[object, list[Listing]] = {}
    for queued in (queued for queued in walk.queued if _is_loaded_again(reader, queued, model)):
        for path in queued.paths:
            at = next((at for at, step in enumerate(path) if _is(step, model, name)), None)
            key = queued.holder, queued.prop, path
            if at is not None and key not in found:
                found[key] = [Listing(trail, path, at) for trail in _trails(writer, queued, path[0].model)]
    return [listing for each in found.values() for listing in each]


def _is(step: Step, model: Shape, name: str) -> bool:
    return step.relation.lower() == name.lower() and model.is_a(step.model.name)


def _words(revision: Revision, model: Shape, name: str) -> tuple[list[str], list[Shape]]:
    """The relations and methods through which code can load it, and the models that always do."""
    words, eager = [name], []
    for word in words:
        for shape in dict.fromkeys([model, *_models(revision, word)]):
            is_listed = shape not in eager and any(word in path for path in always_loaded(revision, shape))
            paths = stored_paths(revision, Loaded(shape), shape) if is_listed else ()
            if any(_is(path[-1], model, name) for path in paths):
                eager.append(shape)
                words += sorted(set(_relations_to(revision, shape)) - {*words})
            quoting = _methods_with(shape, word, rb"""with\s*\([^;]*['".]%s['".:]""")
            words += [m for m in quoting if m not in words and relation(revision, shape, m)]
    readers = _methods_with(model, name, rb"""\$this\s*->\s*%s\b\s*+(?!\()|load\w*\s*\([^;]*['"]%s['".:]""")
    spellings = (re.sub(r"^get(\w+)Attribute$", r"\1", method) for method in readers)
    snake = [re.sub(r"(?<=.)(?=[A-Z])", "_", spelling).lower() for spelling in spellings]
    return list(dict.fromkeys([*words, *readers, *snake])), eager


def _methods_with(shape: Shape, word: str, pattern: bytes) -> list[str]:
    wanted = re.compile(pattern.replace(b"%s", re.escape(encode(word))))
    return [
        m.name for m in shape.methods.values() if wanted.search(m.source.content, *m.declaration.byte_range)
    ]


def _models(revision: Revision, word: str) -> Iterator[Shape]:
    """Those that may load a relation by themselves."""
    quoted = re.escape(encode(word).lower())
    loading = (
        rb"\$with\b[^;]*\b%s\b" % quoted,
        rb"return\s+\$this\b[^;]*with\s*\([^;]*\b%s\b" % quoted,
    )
    for file in revision.codebase.files_with(word, alongside(*loading)):
        heirs = (heir for declared in file.classes for heir in revision.codebase.descendants(declared))
        yield from (
            s
            for s in map(revision.codebase.shape_of, heirs)
            if s and s.declared.concrete and kind(s) == "model"
        )


def _relations_to(revision: Revision, model: Shape) -> Iterator[str]:
    declaring = alongside(rb"->\s*(?:has(?:one|many)|belongsto|morph)")
    for file in revision.codebase.files_naming(model.name, declaring):
        for shape in filter(None, map(revision.codebase.shape_of, file.classes)):
            found = (
                (m.name, relation(revision, shape, m.name))
                for m in shape.declared.methods.values()
                if b"$this" in m.source.raw(m.declaration) and not m.parameters
            )
            yield from (name for name, declared in found if declared and declared.target == model.name)


def _functions(revision: Revision, word: str) -> Iterator[tuple[str, Node]]:
    """Those that name a relation and may queue something, and those of the same file that call them."""

    def may_load(mention: Mention) -> bool:
        return alongside(*_MAY_QUEUE)(mention) and any(
            mention.text[start - 1] in b"""'".> \t\n:""" for start, _ in mention.spans
        )

    for file in revision.codebase.files_with(word, may_load):
        source = file.source
        for function in {_outermost(node) for node in source.nodes_named(word) if node.type != "comment"}:
            name = function and function.child_by_field_name("name")
            calls = (n.parent for n in source.nodes_named(source.text(name))) if name else ()
            callers = (_outermost(c) for c in calls if c and c.type in CALLS)
            yield from ((source.path, f) for f in (function, *callers) if f)


def _outermost(node: Node) -> Node | None:
    functions = [around for around in ancestors(node) if around.type in FUNCTIONS]
    return functions[-1] if functions else None


def _walk(revision: Revision, walk: Walk, file: File | None, function: Node) -> None:
    assert file
    declared = class_at(file, function)
    if declared and file.source.word(field(function, "name")) == "__construct":
        for heir in filter(None, map(revision.codebase.shape_of, revision.codebase.descendants(declared))):
            if heir.declared.concrete and heir.is_a(names.SERIALIZES_MODELS):
                walk.build(heir, {})
    walk.function(function, context_at(file, function))


def _wherever_stored(revision: Revision, model: Shape) -> Iterator[Queued]:
    """A model whose `$with` loads the relation, unless what is queued is freshly made or stripped of it."""
    paths = [*stored_paths(revision, Loaded(model), model)]
    for link in dict.fromkeys(trail.first for trail in trails(revision, model)):
        if link.prop and link.state and link.holder.is_a(names.SERIALIZES_MODELS):
            yield from _at_sites(revision, link, model)
        elif link.role in ("argument", "notifiable", "name"):
            many = link.role == "notifiable" or (
                link.role == "name" and not model.is_a(names.BROADCASTS_EVENTS)
            )
            yield Queued(link.role, link.holder, None, many, paths)


def _at_sites(revision: Revision, link: Link, model: Shape) -> list[Queued]:
    walk = Walk(revision, ["withoutrelations", "unsetrelation"])
    references = [site.reference for site in sites(revision, link.holder) if site.reference.kind != "name"]
    for reference in references:
        if function := _outermost(reference.node):
            walk.function(function, reference.context)
    if not references:
        walk.build(link.holder, {})
    return [queued for queued in walk.queued if (queued.holder, queued.prop) == (link.holder, link.prop)]


def _is_loaded_again(reader: Revision, queued: Queued, model: Shape) -> bool:
    """Before Laravel 13, a worker ignores the relations that are listed for a collection."""
    return not queued.many or platform(reader, model.declared.source.path).laravel.limit > (13,)


def _trails(revision: Revision, queued: Queued, model: Shape) -> list[Trail]:
    holder, prop = queued.holder, queued.prop
    if holder is None or queued.role == "name":
        own = [trail for trail in trails(revision, model) if trail.first.role == queued.role]
        return own or [Trail((Link(queued.role, model),))]
    if prop is None:
        wanted = "action" if queued.role == "argument" else "notification"
        is_queued = any(trail.first.role == wanted for trail in trails(revision, holder))
        return [Trail((Link(queued.role, holder),))] if is_queued else []
    # A parent's attribute counts from Laravel 13.4.
    inherits = platform(revision, holder.declared.source.path).laravel.limit > (13, 4)
    marked = [(c.node, c.source) for c in holder.lineage[: None if inherits else 1] if c.kind == "class"]
    if any(
        attribute(node, source, "WithoutRelations")
        for node, source in (*marked, (prop.declaration, prop.source))
    ):
        return []
    if prop.visibility == "private" and prop.host != holder.declared:
        return []
    link = Link("property", holder, prop=prop)
    return [Trail((link, *trail.links)) for trail in trails(revision, holder) if trail.first.state]

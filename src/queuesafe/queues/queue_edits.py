"""Whether a change may move a job or a worker. Every edit pays for this, and few for the rest of queues/."""

import posixpath
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.change.constant_edits import edited_constants
from queuesafe.change.programs import Program
from queuesafe.change.worker_files import may_declare_workers
from queuesafe.laravel.framework.queue_calls import BUILDERS, CALL_NAMES
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.queued_classes import is_marked
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.references import context_at
from queuesafe.php.index.mentions import has_any
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.functions import functions_in
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, encode
from queuesafe.php.model.syntax import (
    CALLS,
    FUNCTIONS,
    NAMES,
    descendants,
    enclosing,
    field,
    is_result,
    only_result,
    part,
    parts,
    returned,
)
from queuesafe.queues.choices import (
    CHOOSING_PROPERTIES,
    calls_named,
    choosing_nodes,
    content,
    may_redirect,
    names_chosen,
)

WORKER_COMMANDS = ("queue:work", "queue:listen", "WorkCommand")
# Past this, a search of the whole project costs less than parsing both sides of each changed file.
FILES_BEFORE_SEARCH = 100
_SETTINGS = ("config/horizon.php", "config/queue.php", "config/database.php")
# The calls that decide whether a job is queued at all.
_QUEUEING = [*CALL_NAMES, *BUILDERS, "job", "afterresponse"]
BUILDS = ("object_creation_expression", "scoped_call_expression", "class_constant_access_expression")
_NAME_LIKE = ("string", "encapsed_string", "class_constant_access_expression")


class QueueEdits(NamedTuple):
    # Whether a worker or a connection may have changed, or a name that any file may use.
    is_project_wide: bool
    # If not, the files in which the code that queues or routes jobs differs, and the classes that it names.
    paths: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()


class _Piece(NamedTuple):
    """Some code that has a say in where a job goes, spelt so that two revisions can be compared."""

    code: object
    classes: frozenset[str] = frozenset()
    # Then it counts only if the class takes its queue from a variable.
    is_arguments: bool = False


def queue_edits(program: Program) -> QueueEdits | None:
    return program.base.codebase.library.fact((queue_edits, *program[:2]), lambda: _queue_edits(program))


def _queue_edits(program: Program) -> QueueEdits | None:
    base, head, paths = program.base, program.head, program.code_paths
    if (
        head.settings.exhaustive
        or len(paths) > FILES_BEFORE_SEARCH
        or any(_may_hold_settings(program, path) for path in program.paths)
        or any(_may_name_a_queue(base, name) for path in paths for name in _edited_names(program, path))
    ):
        return QueueEdits(True)
    differing = {
        path: [piece for piece in {*_pieces(base, path)} ^ {*_pieces(head, path)} if _counts(head, piece)]
        for path in paths
    }
    edited = tuple(path for path in paths if differing[path])
    classes = {name for pieces in differing.values() for piece in pieces for name in piece.classes}
    return QueueEdits(False, edited, tuple(sorted(classes))) if edited else None


def _counts(revision: Revision, piece: _Piece) -> bool:
    shapes = filter(None, map(revision.codebase.shape, piece.classes))
    given = (each for shape in shapes for _, each in _choices(revision, shape))
    return not piece.is_arguments or any(any(descendants(each, "variable_name")) for each in given)


def _may_hold_settings(program: Program, path: str) -> bool:
    if path.endswith("composer.json"):
        return installs_horizon(program.base) != installs_horizon(program.head)
    if not path.endswith(".php"):
        return may_declare_workers(path)
    if _is_config(path) and not path.endswith(_SETTINGS):
        return _edits_a_setting_in_use(program, posixpath.basename(path).removesuffix(".php"))
    commands = tuple(encode(word.lower()) for word in WORKER_COMMANDS)
    texts = (content(side, path).lower() for side in program[:2])
    return path.endswith(_SETTINGS) or any(may_redirect(text) or has_any(text, commands) for text in texts)


def _edits_a_setting_in_use(program: Program, file: str) -> bool:
    """One that the app's code may take a queue's name from, or by which a package chooses its own queue."""
    from queuesafe.laravel.framework.configuration import bare, config

    was, now = (bare(config(side, file) or {}) for side in program[:2])
    old, new = (settings if isinstance(settings, dict) else {} for settings in (was, now))
    edited = {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}
    uses = (f"'{file}'", f'"{file}"', *(f"{file}.{key}" for key in edited))
    return bool(edited) and (
        "queue" in repr(edited) or any(_may_name_a_queue(program.head, use) for use in uses)
    )


def installs_horizon(revision: Revision) -> bool:
    return any("laravel/horizon" in package.required for package in revision.codebase.packages)


def _is_config(path: str) -> bool:
    return posixpath.basename(posixpath.dirname(path)).lower() == "config"


def _edited_names(program: Program, path: str) -> set[str]:
    """Edited constants, and helpers that may return another name, with the classes that hold them."""
    base, head = program.base.codebase, program.head.codebase
    was, now = base.file(path), head.file(path)
    if not (was and now):
        return set()
    names = {name.removeprefix("::") for name in edited_constants(base, head, [path])}
    kept = {now.source.raw(node) for node in _functions(now)}
    for node in (node for node in _functions(was) if was.source.raw(node) not in kept):
        name, results = was.source.text(field(node, "name")), _names_returned(was.source, node)
        twins = (each for each in _functions(now) if now.source.text(field(each, "name")) == name)
        if results and all(_names_returned(now.source, twin) != results for twin in twins):
            names.add(name)
    return names and names | {declared.short for declared in was.classes}


def _functions(file: File) -> Iterator[Node]:
    yield from functions_in(file.source).values()
    yield from (method.declaration for declared in file.classes for method in declared.methods.values())


def _names_returned(source: Source, declaration: Node) -> set[str]:
    """The one expression of a helper that any file can call, or else each result with a text as a branch."""
    function = source.whole(declaration)
    is_of_an_object = enclosing(declaration, "declaration_list") and not part(declaration, "static_modifier")
    if not is_of_an_object and (result := only_result(function)):
        return {source.code(result)}
    results = returned(function)
    return {source.code(each) for each in results if any(map(is_result, descendants(each, *_NAME_LIKE)))}


def _may_name_a_queue(revision: Revision, name: str) -> bool:
    users = revision.codebase.paths_with(name)
    return any(_is_config(path) or None in names_chosen(revision, path) for path in users)


def _pieces(revision: Revision, path: str) -> Iterator[_Piece]:
    file = revision.codebase.file(path)
    if file is None:
        return
    source, choices = file.source, choosing_nodes(revision, path)
    by_function: dict[Node, list[Node]] = {}
    for node in sorted({*choices, *calls_named(file, _QUEUEING)}, key=lambda node: node.end_byte):
        by_function.setdefault(enclosing(node, *FUNCTIONS[:2]) or source.root, []).append(node)
    for function, nodes in by_function.items():
        spelt = tuple(
            _spelt(node, function, source) if node in choices else receiver_text(node, source)
            for node in nodes
        )
        builds = chain(descendants(function, BUILDS[0]), *(descendants(node, *BUILDS) for node in nodes))
        names = [name for build in builds for name in parts(build)[:1] if name.type in NAMES]
        classes = {name: context_at(file, name).class_named(name) for name in names}
        yield _Piece(spelt, frozenset(classes.values()))
        for name, built in classes.items():
            if given := name.parent and part(name.parent, "arguments"):
                yield _Piece(source.raw(given), frozenset([built]), is_arguments=True)
    yield from map(_Piece, filter(None, (_of_class(revision, declared) for declared in file.classes)))


def _given(choice: Node) -> Node:
    return part(choice, "arguments") or field(choice, "right")


def _spelt(choice: Node, function: Node, source: Source) -> object:
    """All of its function has a say in what a local holds, and in which branch is taken."""
    is_on_variable = choice.type not in CALLS or receiver_text(choice, source).startswith("$")
    is_sure = not is_on_variable or always_runs(choice, source)
    is_plain = is_sure and not any(descendants(_given(choice), "variable_name"))
    return receiver_text(choice, source), source.raw(_given(choice) if is_plain else function)


def _own_files(revision: Revision, shape: Shape) -> list[Source]:
    return [declared.source for declared in shape.lineage if revision.codebase.owns(declared)]


def _choices(revision: Revision, shape: Shape) -> list[tuple[Source, Node]]:
    """What is given as a queue or a connection in the files of a class."""
    files = _own_files(revision, shape)
    return [(file, _given(node)) for file in files for node in choosing_nodes(revision, file.path)]


def _of_class(revision: Revision, declared: Class) -> object:
    """Nothing for a class that neither says that it is queued nor chooses a queue."""
    shape, source = revision.codebase.shape_of(declared), declared.source
    is_choosing = shape and any(names_chosen(revision, file.path) for file in _own_files(revision, shape))
    if not shape or not (is_choosing or is_marked(revision, shape)):
        return None
    choices = _choices(revision, shape)
    uses = (
        file.word(n) for file, given in choices for n in descendants(given, "variable_name", "relative_scope")
    )
    if not {"$this", "static", "self"}.isdisjoint(uses):
        return source.content
    settings = [declared.node.child_by_field_name("attributes")]
    settings += (
        declared.properties[name].default for name in CHOOSING_PROPERTIES if name in declared.properties
    )
    settings += (declared.methods[name].node for name in ("via", "shouldqueue") if name in declared.methods)
    # The constructor may leave the choice to its parent's, or to a helper.
    constructor = declared.methods.get("__construct") if choices else None
    calls = constructor and tuple(
        source.code(call) if source.word(parts(call)[0]) == "parent" else source.called(call)
        for call in descendants(constructor.node, *CALLS)
    )
    return declared.name, *declared.supertypes, calls, *map(source.raw, filter(None, settings))

"""The classes whose objects some edited code uses from outside: in another class, or in a view."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.change.edited_uses import (
    USES,
    WHOLE,
    Body,
    EditedUses,
    MemberUse,
    code_edit_of,
    edited_functions,
    edited_in,
    edited_in_view,
    edited_methods,
    object_and_member,
    uses_in,
)
from queuesafe.change.programs import Program
from queuesafe.history.window import Window
from queuesafe.judging.affected_classes import queued_users
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import is_never_queued, kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.reachability.narrowing import stored_heirs
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.reachability.queued_classes import concrete_heirs, is_made_for_a_queue
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.given_values import given_values
from queuesafe.laravel.worker.handoffs import may_get_any_job
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import Context
from queuesafe.php.body.locals import drawn_from, filled_from, local
from queuesafe.php.body.references import references
from queuesafe.php.index.signs import MAY_GIVE_ITSELF
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CLOSURES,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    descendants,
    field,
    parts,
    unwrap,
)
from queuesafe.php.model.values import Values, values_of

# Stands for a class that the code does not tell.
_ANY = ""
_HOLDING_NOTHING = ("Illuminate\\", "Carbon\\")
_FRESH = ("object_creation_expression", "scoped_call_expression")


def used_from_outside(window: Window) -> dict[Shape, EditedUses]:
    """The base's classes. A guard in a listener serves its event's payloads."""
    return _used_from_outside(window.program.base, window)


@remembered
def _used_from_outside(base: Revision, window: Window) -> dict[Shape, EditedUses]:
    found: dict[Shape, EditedUses] = {}
    in_views = [*_in_views(window.program)]
    for shape, uses in (*in_views, *_in_classes(window), *_in_what_they_build(window.program, in_views)):
        found[shape] = found.get(shape, EditedUses()).joined(uses.through_getters(shape))
    return found


def _in_what_they_build(
    program: Program, in_views: list[tuple[Shape, EditedUses]]
) -> Iterator[tuple[Shape, EditedUses]]:
    """A mail or a job that reads a new key, or loses an arm, may be built from another job's properties."""
    base, head, _ = program
    edited = base.codebase.shapes_of(base.codebase.classes_in(program.code_paths))
    built = (shape for shape in edited if kind(shape) not in ("object", "model", "enum"))
    in_code = ((shape, code_edit_of(base, head, shape.declared).uses.on(["$this"])) for shape in built)
    for taker, uses in (*in_views, *in_code):
        arms, keys = [use for use in uses.lost if use.kind == "arm"], [use for use in uses.new if use.keys]
        for user in queued_users(base, taker.declared) if arms or keys else ():
            given = [*_given_to(taker, user)]
            renamed = (
                frozenset(u._replace(name=name) for u in side for name in given) for side in (arms, keys)
            )
            yield user, EditedUses(*renamed)


def _given_to(built: Shape, builder: Shape) -> Iterator[str]:
    """The properties of a class that may be among the arguments with which it builds another."""
    source = builder.declared.source
    for reference in references(File(source, [builder.declared]), built.name):
        for given in drawn_from(reference.node, source) if reference.kind in ("new", "call") else ():
            yield from filter(None, map(source.own_property, descendants(given, *PROPERTY_FETCHES)))


def keys_no_longer_read(window: Window) -> dict[Shape, frozenset[str]]:
    """For the head's classes, the arrays from which such code read a key that it now does not."""
    lost = (
        (load(window.program.head, shape.name), frozenset(use.name for use in uses.lost if use.keys))
        for shape, uses in used_from_outside(window).items()
    )
    return {shape: names for shape, names in lost if shape and names}


class _Use(NamedTuple):
    """A member that edited code starts or ceases to use, with all that the edit does to the object."""

    class_name: str
    member: str
    edit: EditedUses


def _in_classes(window: Window) -> Iterator[tuple[Shape, EditedUses]]:
    base, head, _ = program = window.program
    found = [*_of_any_job(program)]
    for shape in base.codebase.shapes_of(base.codebase.classes_in(program.code_paths)):
        was = shape.declared
        if not is_never_queued(shape) and (edit := code_edit_of(base, head, was).uses).differing:
            old, new = edited_methods(base, head, was)
            found += _uses(base, old, edit, edit.lost)
            found += (begun := [*_uses(head, new, edit, edit.new)])
            if _by_name(WHOLE) in begun:
                found += (_by_name(WHOLE)._replace(class_name=job.name) for job in _handed_to(base, was))
    for before, after in ((base.codebase.file(p), head.codebase.file(p)) for p in program.code_paths):
        old, new = edited_functions(before, after), edited_functions(after, before)
        edit = edited_in(old, new)
        found += (*_uses(base, old, edit, edit.lost), *_uses(head, new, edit, edit.new))
    by_name: dict[str, list[Class]] = {}
    if members := {use.member for use in found if use.class_name == _ANY} - {WHOLE}:
        from queuesafe.history.lately_edited import lately_edited

        by_name = lately_edited(window, members)
    for name, member, edit in dict.fromkeys(found):
        classes = filter(None, [base.codebase.find(name)]) if name else by_name.get(member, ())
        heirs = (heir for declared in classes for heir in stored_heirs(base, declared))
        yield from ((heir, edit) for heir in heirs if _has(heir, member))


def _uses(
    revision: Revision, bodies: list[Body], edit: EditedUses, uses: frozenset[MemberUse]
) -> Iterator[_Use]:
    wanted = {(use.receiver, use.name) for use in uses if use.receiver != "$this"}
    for function, context in bodies:
        source, known = context.source, dict[Node, set[str]]()
        for receiver, member in (object_and_member(use, source) for use in descendants(function, *USES)):
            if (code := source.text(receiver), member) in wanted:
                classes = sorted(_from_payload(revision, receiver, context, known))
                yield from (
                    _Use(name, member, edit.on([code])) if name else _by_name(member) for name in classes
                )


def _of_any_job(program: Program) -> Iterator[_Use]:
    """In a middleware that is new, or in a provider's closure."""
    base, head = program.base.codebase, program.head.codebase
    for file in filter(None, map(head.file, program.code_paths)):
        if may_get_any_job(program.head, file):
            edited = uses_in(file.classes) ^ uses_in(base.classes_in([file.source.path]))
            others = sorted(use for use in edited if use.name and use.receiver != "$this")
            yield from (_by_name(use.name) for use in others)
            # An array's keys are up to the callers, so its class need not have been edited lately.
            for use in (use for use in others if use.keys):
                from queuesafe.history.lately_edited import paths_declaring

                for declared in base.classes_in(paths_declaring(base, use.name)):
                    yield _Use(declared.name, use.name, EditedUses(new=frozenset([use])))


def _handed_to(revision: Revision, taker: Class) -> Iterator[Shape]:
    """The queued classes that may give a middleware, a channel or a service their whole object."""
    classes = (
        c for file in revision.codebase.files_naming(taker.name, MAY_GIVE_ITSELF) for c in file.classes
    )
    return (shape for shape in revision.codebase.shapes_of(classes) if is_made_for_a_queue(revision, shape))


def _by_name(member: str) -> _Use:
    """Of an object that may be of any class, only the member is known."""
    return _Use(_ANY, member, EditedUses(new=frozenset([MemberUse(member, "", (), "call", "")])))


def _from_payload(revision: Revision, node: Node, context: Context, known: dict[Node, set[str]]) -> set[str]:
    """The classes that an expression may have, if a stored object may get there."""
    if node not in known:
        known[node] = set()  # Ends `$a = $a->next`.
        origins = _origins(unwrap(node), context.source)
        if origins is None or any(_from_payload(revision, each, context, known) for each in origins):
            known[node] = {*_classes(revision, _values(revision, node, context))}
    return known[node]


def _values(revision: Revision, node: Node, context: Context) -> Values:
    """Also where no type says it: a listener's events, and what is put in a property."""
    values, source = revision.documented.values(node, context), context.source
    host = context.host and revision.codebase.shape_of(context.host)
    if not host or _ANY not in _classes(revision, values):
        return values
    if node.type == "variable_name" and (variable := local(node, source)).parameter:
        events = handled(revision, host).get(source.word(field(variable.function, "name")))
        return values_of(frozenset(events)) if events else values
    prop = host.property_named(source.own_property(node))
    written = (prop and assigned(revision, host, prop).values) or values
    if prop and _ANY in _classes(revision, written) and is_made_for_a_queue(revision, host):
        return written | given_values(revision, host, prop)
    return written


def _origins(node: Node, source: Source) -> list[Node] | None:
    """What an expression takes its value from. None for `$this` and a method's parameter."""
    if node.type in (*PROPERTY_FETCHES, *METHOD_CALLS, "subscript_expression"):
        return parts(node)[:1]
    if node.type == "function_call_expression":
        return arguments(node)
    if node.type != "variable_name":
        return [] if node.type in (*_FRESH, *CLOSURES) else parts(node)
    variable = local(node, source)
    if source.is_this(node) or (variable.parameter and variable.function.type not in CLOSURES):
        return None
    # As in `$this->items->each(fn ($item) => ...)`.
    call = call_taking(variable.function) if variable.parameter else None
    return [*filled_from(variable), *([call] if call else ())]


def _classes(revision: Revision, values: Values) -> Iterator[str]:
    for value in values:
        shape = load(revision, value.class_name) if value.class_name else None
        if shape is None:
            # A package's class may be a collection of any objects.
            is_foreign = "\\" in (value.class_name or "") and not (value.class_name or "").startswith(
                _HOLDING_NOTHING
            )
            is_open = value.kind in ("mixed", "array") or value.class_name == "object" or is_foreign
            yield from [_ANY] if is_open and not value.exact else ()
        elif not revision.codebase.owns(shape.declared):
            yield from [_ANY] if shape.is_a(names.COLLECTION) or is_made_for_a_queue(revision, shape) else ()
        elif kind(shape) not in ("model", "enum") and not is_never_queued(shape):
            yield shape.name


def _has(shape: Shape, member: str) -> bool:
    if member.endswith("()"):
        return member.removesuffix("()") in shape.methods
    return any(member in (prop.name, WHOLE) for prop in shape.properties)


def _in_views(program: Program) -> Iterator[tuple[Shape, EditedUses]]:
    """A mailable's public properties and stored data are its views' variables."""
    base = program.base
    views = (path for path in program.paths if path.endswith(".blade.php"))
    edits = {path: uses for path in views if (uses := edited_in_view(base, program.head, path)).differing}
    # A notification works out its view's variables on the worker, but their keys may be stored.
    reads_keys = any(use.keys for edit in edits.values() for use in edit.new)
    parents = map(base.codebase.find, [names.MAILABLE] * bool(edits) + [names.NOTIFICATION] * reads_keys)
    for shape in (heir for parent in parents if parent for heir in concrete_heirs(base, parent)):
        from queuesafe.laravel.worker.view_data import views_of
        from queuesafe.laravel.worker.views import included, view_path

        user, uses = shape.declared.source.path, EditedUses()
        for view in filter(None, views_of(base, shape)):
            for name in included(base, view, user):
                uses = uses.joined(edits.get(view_path(base, name, user) or "", EditedUses()))
        if uses.differing:
            yield shape, uses

"""Why a name or a call in a queued closure's old body fails against other code."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.judging.rule import Place, Problem, place_of
from queuesafe.judging.stored_arguments import call_at, moves, refusals
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import BUILDERS
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import foreign, still_inherits, tag
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.worker.closure_code import ClosureUse
from queuesafe.php.model.declarations import Method, Parameter, attribute, read_parameters
from queuesafe.php.model.functions import function_named
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold, short
from queuesafe.php.model.syntax import field, part
from queuesafe.php.model.values import MIXED, NULL, Value, Values, values_of


class _Target(NamedTuple):
    """The declaration that a use comes to."""

    place: Place
    parameters: list[Parameter]
    method: Method | None = None


def problem_with(use: ClosureUse, writer: Revision, reader: Revision) -> Problem | None:
    old = _target(writer, use, use.shape)
    shape = load(reader, use.shape.name) if use.shape else None
    # The loss of a class that can be built is a finding of its own.
    if not old or (use.shape and use.shape.declared.concrete and not shape):
        return None
    if shape and shape.damaged:
        return None
    new = _target(reader, use, shape)
    if not new and (use.how == "constructor" or (shape and _is_supplied(shape, use, old))):
        return None
    problem = _about(use, old, new)
    if not new:
        return problem._replace(
            message=f"{problem.message}, which is gone.",
            worker="it reads null" if use.how == "relation" else f"it throws, since {use.name} is undefined",
            # A parent in a package may have it.
            certain=not (shape and foreign(shape)),
        )
    if reason := next(_objections(use, old, new, writer, reader), None):
        return problem._replace(message=f"{problem.message}, and {reason}.", worker="it runs the old call")
    return None


def _about(use: ClosureUse, old: _Target, new: _Target | None) -> Problem:
    owner = old.method.owner.name if old.method else use.shape.name if use.shape else ""
    name = old.method.name if old.method else use.name
    member = {"constant": name, "property": f"${name}"}.get(use.how, f"{name}()")
    spelt = f"{short(owner)}::{member}".lstrip(":")
    where = use.context.host.short if use.context.host else use.context.source.path
    return Problem(
        owner or spelt,
        name if owner else None,
        f"Closures already in the queue hold their old code from {where}. It uses {spelt}",
        remedy=f"keep `{spelt}` working for the old code until no queued, delayed or failed closure has it",
        rollout=f"A closure from {where} uses {spelt} in a way that an old worker cannot run.",
        written_at=old.place,
        read_at=new.place if new else None,
        member_kind="case" if use.how == "constant" else "property" if use.how == "property" else "method",
    )


def _target(revision: Revision, use: ClosureUse, shape: Shape | None) -> _Target | None:
    if use.how == "function":
        return _function(revision, use)
    if shape is None:
        return None
    if use.how == "constant":
        declared, node = shape.constant(use.name) or (shape.declared, shape.declared.cases.get(use.name))
        return _Target(Place(declared.source, node), []) if node and not declared.source.is_stub else None
    if use.how == "property":
        prop = shape.property_named(use.name)
        return _Target(place_of(prop), []) if prop and not prop.source.is_stub else None
    method = shape.methods.get(fold(use.name))
    scope = shape.methods.get(f"scope{fold(use.name)}") if kind(shape) == "model" else None
    if scope and not method and use.how != "relation":
        return _Target(place_of(scope), scope.parameters[1:], scope)
    # An action's `dispatch()` takes the arguments of its method, which `signature-changed` judges.
    is_action = use.how == "constructor" and use.node.type != "object_creation_expression"
    if is_action and tag(shape, "action") is not None:
        return None
    if use.how == "constructor" and not method and not shape.unknown:
        return _Target(place_of(shape.declared), [])
    if not method or method.source.is_stub:
        return None
    parameters = method.parameters[1:] if _is_marked_as_scope(method) else method.parameters
    return _Target(place_of(method), parameters, method)


def _function(revision: Revision, use: ClosureUse) -> _Target | None:
    found = function_named(revision.codebase, use.name, use.context.source.scope(use.node))
    if found is None:
        return None
    source, node = found
    return _Target(Place(source, field(node, "name")), read_parameters(node, source, None))


def _is_marked_as_scope(method: Method) -> bool:
    return attribute(method.declaration, method.source, "Scope") is not None


def _is_supplied(shape: Shape, use: ClosureUse, old: _Target) -> bool:
    """By a magic method, or by a parent in vendor/ whose method the old one overrode."""
    if use.how == "relation":
        return f"get{fold(use.name)}attribute" in shape.methods
    if not old.method:
        return use.how == "property" and ("__get" in shape.methods or bool(shape.property_named(use.name)))
    magic = "__callstatic" if use.how == "static" else "__call"
    return still_inherits(shape, use.name, old.method) or not shape.methods.keys().isdisjoint(
        (magic, fold(use.name))
    )


def _objections(
    use: ClosureUse, old: _Target, new: _Target, writer: Revision, reader: Revision
) -> Iterator[str]:
    if use.how in ("constant", "property", "relation"):
        return
    if old.method and new.method and not _is_marked_as_scope(new.method):
        if not _is_visible(reader, use, new.method):
            yield "it is no longer public"
        is_own = use.context.source.word(use.node.named_child(0)) in ("self", "static", "parent")
        is_same = fold(new.method.name) == fold(use.name)
        if (
            use.how == "static"
            and is_same
            and not is_own
            and not part(new.method.declaration, "static_modifier")
        ):
            yield "it is no longer static"
    source = use.context.source
    skipped = BUILDERS.get(source.called(use.node), 0) if use.how == "constructor" else 0
    call = call_at(use.node, source, partial(_argument, writer, use), skipped)
    if call is None or any(refusals(writer, old.parameters, call)):
        return
    # An argument of no known type was at least one that the old parameter took.
    for at, parameter in enumerate(old.parameters[: len(call.positional)]):
        if call.positional[at] == MIXED:
            call.positional[at] = _only(writer, values_of(parameter.type))
    for mismatch in (
        *refusals(reader, new.parameters, call),
        *moves(old.parameters, new.parameters, len(call.positional)),
    ):
        yield mismatch.reason


def _is_visible(reader: Revision, use: ClosureUse, method: Method) -> bool:
    """A closure keeps the scope of its class."""
    host = use.context.host and load(reader, use.context.host.name)
    if (
        method.public
        or fold(method.name).startswith("scope")
        or (host and host.declared in (method.host, method.owner))
    ):
        return True
    is_protected = method.source.word(part(method.declaration, "visibility_modifier")) == "protected"
    return bool(host and is_protected and host.is_a(method.host.name))


def _argument(revision: Revision, use: ClosureUse, node: Node) -> Value:
    return _only(revision, revision.declared.values(node, use.context))


def _only(revision: Revision, values: Values) -> Value:
    """The one type among them. An interface or an abstract class leaves open what the object is."""
    known = [value for value in values if value.kind != "inner" and (value != NULL or len(values) == 1)]
    declared = revision.codebase.find(known[0].class_name) if known and known[0].class_name else None
    return known[0] if len(known) == 1 and not (declared and not declared.concrete) else MIXED

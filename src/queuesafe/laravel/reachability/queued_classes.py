"""Why a class is itself in a payload: it is queued, or the framework stores it beside what is."""

import posixpath
import re
from collections.abc import Iterator

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.actions import contract
from queuesafe.laravel.framework.channels import delivery_methods, drivers
from queuesafe.laravel.framework.lifecycle import handler, is_provider, kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.stubs import foreign_parents, name_is_always_stored, tag
from queuesafe.laravel.framework.versions import in_package
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.reachability.closures import queued_closures, uses_this
from queuesafe.laravel.reachability.dispatching import has_queueing_parts, is_pushed, may_be_dispatched
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.reachability.pipelines import pipeline_steps
from queuesafe.php.body.context import Context
from queuesafe.php.body.control import always_runs
from queuesafe.php.body.references import class_at, references
from queuesafe.php.index.mentions import alongside
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.operators import element
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode
from queuesafe.php.model.syntax import METHOD_CALLS, contains, descendants, field, part, parts
from queuesafe.php.model.values import MIXED, NULL, Value

_JOB_NAME = r"\\Jobs\\|Job$"
_TO_BROADCAST = ("broadcastOn", "broadcastAs", "broadcastWith")


@remembered
def own_links(revision: Revision, shape: Shape) -> list[Link]:
    """The links that need no other class of the project."""
    if not shape.declared.concrete:
        return []
    return [*_as_queued(revision, shape), *_as_closure_scope(revision, shape)]


def has_role(revision: Revision, shape: Shape, *roles: str) -> bool:
    return any(link.role in roles for link in own_links(revision, shape))


@remembered
def concrete_heirs(revision: Revision, declared: Class) -> list[Shape]:
    """The classes whose stored objects have a class's members. A model's are never stored."""
    codebase = revision.codebase
    if (own := codebase.shape_of(declared)) and kind(own) == "model":
        return []
    shapes = codebase.shapes_of(heir for heir in codebase.descendants(declared) if heir.concrete)
    return [shape for shape in shapes if kind(shape) != "model"]


def is_marked(revision: Revision, shape: Shape) -> bool:
    """Whether its parents, interfaces or traits say that it is queued."""
    if shape.is_a(names.SHOULD_BROADCAST_NOW) and not shape.is_a(names.SHOULD_QUEUE):
        return False
    return tag(shape, "queued") is not None or any(
        shape.is_a(name.lstrip("\\")) for name in revision.settings.queued
    )


def is_made_for_a_queue(revision: Revision, shape: Shape) -> bool:
    """Whether it has the parents, interfaces or traits of a queued class, though no code may queue it."""
    is_message = shape.is_a(names.SHOULD_QUEUE) or kind(shape) == "broadcast"
    is_action = tag(shape, "action") is not None
    return is_message or is_action or is_marked(revision, shape) or has_queueing_parts(shape)


def _as_queued(revision: Revision, shape: Shape) -> Iterator[Link]:
    sort, is_package = kind(shape), in_package(revision, shape.declared.source.path)
    if tag(shape, "stores") == ["name"]:
        yield from _by_package(revision, shape)
    if shape.declared.key in pipeline_steps(revision):
        yield Link("name", shape, False, ("handle",))
    if methods := handled(revision, shape):
        yield Link("listener", shape, False, tuple(shape.methods[name].name for name in methods))
    if sort in ("model", "enum"):
        if shape.is_a(names.NOTIFIABLE) and (notification := _a_queued_notification(revision)):
            yield Link("notifiable", notification, state=False)
    elif tag(shape, "action") is not None:
        if _is_queued_action(revision, shape):
            method = contract(shape)
            state = any(name in shape.methods for name in tag(shape, "state-with") or ())
            yield Link("action", shape, state, (method.name,) if method else ())
    elif _is_queued_itself(revision, shape, is_package):
        called = delivery_methods(revision, shape) if sort == "notification" else ()
        yield Link(sort, shape, methods=_TO_BROADCAST if sort == "broadcast" else called)
    elif is_marked(revision, shape):
        return
    elif sort == "notification" and "broadcast" in drivers(revision, shape):
        yield Link("broadcast notification", shape)
    elif is_package and shape.is_a(names.SERIALIZES_MODELS) and sort in ("object", "broadcast"):
        yield Link("event", shape)
    elif _may_be_queued_by_parent(revision, shape):
        yield Link(
            "job",
            shape,
            doubt=f"{shape.declared.short} extends a class from elsewhere, which may queue it.",
        )


def _by_package(revision: Revision, shape: Shape) -> Iterator[Link]:
    """A package that queues only if a setting says so, as Scout does."""
    setting = tag(shape, "queued-by-setting")
    if not setting or name_is_always_stored(shape):
        yield Link("name", shape, state=False)
        return
    package = revision.codebase.package(shape.declared.source.path)
    path = posixpath.join(package.root if package else "", f"config/{setting[0]}.php")
    config = revision.codebase.file(path)
    result = parts(part(config.source.root, "return_statement")) if config else []
    values = revision.evaluator.value(result[0], Context(config.source)) if config and result else MIXED
    value = element(values, Value("string", encode(setting[1]))) or NULL
    if value.truth is not False and not _is_switched_off(revision, shape):
        doubt = f"It is queued only where the environment turns on `{setting[1]}` in {path}."
        yield Link("name", shape, state=False, doubt=doubt if value.fallback.truth is False else "")


def _is_switched_off(revision: Revision, shape: Shape) -> bool:
    switches = tag(shape, "off-with") or ()
    files = revision.codebase.files_naming(shape.name, alongside(*map(encode, switches))) if switches else ()
    for _, node, file in (found for each in files for found in references(each, shape.name)):
        is_in_provider = is_provider(class_at(file, node))
        if is_in_provider and file.source.called(node) in switches and always_runs(node, file.source):
            return True
    return False


def _is_queued_itself(revision: Revision, shape: Shape, is_package: bool) -> bool:
    if not is_marked(revision, shape):
        return is_pushed(revision, shape)
    if kind(shape) == "object" and shape.is_a(names.EVENT_DISPATCHABLE):
        return False  # Laravel ignores ShouldQueue on an event.
    if is_package:
        return not handled(revision, shape)
    return may_be_dispatched(revision, shape)


def _may_be_queued_by_parent(revision: Revision, shape: Shape) -> bool:
    """A parent out of sight may implement ShouldQueue, which matters only for what is used as a job."""
    parents = foreign_parents(shape)
    # Nova queues an action only if the app's own class is ShouldQueue.
    if not parents or parents[0].startswith("Laravel\\Nova\\") or kind(shape) not in ("job", "object"):
        return False
    if re.search(_JOB_NAME, shape.name) or re.search(_JOB_NAME, parents[0]) or shape.is_a(names.QUEUEABLE):
        return True
    return handler(shape) is not None and any("dispatch" in site.sinks for site in sites(revision, shape))


@remembered
def _a_queued_notification(revision: Revision) -> Shape | None:
    files = revision.codebase.files_with("ShouldQueue", alongside(b"notification"))
    shapes = (revision.codebase.shape_of(declared) for file in files for declared in file.classes)
    return next((s for s in shapes if s and kind(s) == "notification" and s.is_a(names.SHOULD_QUEUE)), None)


def _as_closure_scope(revision: Revision, shape: Shape) -> Iterator[Link]:
    """A closure is stored as source text, with the name of its class and, if it uses it, `$this`."""
    for declared in filter(revision.codebase.owns, shape.lineage):
        source = declared.source
        for closure in (c for c in queued_closures(revision, source.path) if contains(declared.node, c)):
            state = uses_this(closure, source)
            methods = [
                source.text(field(call, "name"))
                for call in descendants(closure, *METHOD_CALLS, "scoped_call_expression")
                if source.is_own_call(call)
            ]
            if state or declared == shape.declared:
                yield Link("closure", shape, state, tuple(methods))


def _is_queued_action(revision: Revision, shape: Shape) -> bool:
    if tag(shape, "queued") is not None or shape.is_a(names.SHOULD_QUEUE) or "asjob" in shape.methods:
        return True
    # `Action::run()` gives the result, and never the action.
    found = (s for s in sites(revision, shape) if s.reference.file.source.called(s.reference.node) != "run")
    return any({"dispatch", "chain", "batch"} & site.sinks.keys() for site in found)

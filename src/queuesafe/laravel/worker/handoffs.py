"""Where the framework hands a restored job or notification to other code of the project."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.php.body.calls import argument
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.following import Origin, parameter_of
from queuesafe.php.body.references import context_at
from queuesafe.php.model.declarations import Method, read_parameters
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import CLOSURES, NAMES, PROPERTY_FETCHES, descendants, field, parts
from queuesafe.php.model.values import Value

# By the method that names the classes: which parameter of which of their methods gets the object.
_NAMED_BY = {"middleware": ("handle", 0), "via": ("send", 1)}
_NAMING = ("object_creation_expression", "class_constant_access_expression")


def named_handoffs(revision: Revision, shape: Shape) -> Iterator[Origin]:
    """To the middleware, rate limiters and channels that the class names."""
    for asked, (name, position) in _NAMED_BY.items():
        for method in behaviour(revision, shape).reach([shape.methods.get(asked)]):
            context = context_of(method, shape.declared)
            for use in descendants(method.node, *_NAMING):
                named = context.class_named(parts(use)[0]) if parts(use)[0].type in NAMES else ""
                if named.startswith("Illuminate\\Queue\\Middleware\\RateLimited"):
                    yield from _rate_limiters(revision, use, context)
                elif other := revision.codebase.shape(named):
                    yield from _parameter(other.methods.get(name), position, shape)


def other_handoffs(revision: Revision, shape: Shape, name: str) -> Iterator[Origin]:
    """To code that is registered elsewhere, for any job or notification, in the files that have a word."""
    is_job = kind(shape) == "job"
    for file in revision.codebase.files_with(name):
        for method in _middleware_or_channels(file, is_job):
            yield from _parameter(method, 0 if is_job else 1, shape)
        yield from _unserialized_commands(revision, file) if is_job else _notifications_of_events(file)


def may_get_any_job(revision: Revision, file: File) -> bool:
    """Whether a file has such code, or a rate limiter."""
    found = (_middleware_or_channels(file, True), _unserialized_commands(revision, file), _limiters_in(file))
    return any(True for each in found for _ in each)


def _middleware_or_channels(file: File, is_job: bool) -> Iterator[Method]:
    for declared in (c for c in file.classes if "\\Http\\" not in c.name):
        method = declared.methods.get("handle" if is_job else "send")
        if method and len(method.parameters) > 1 and (not is_job or _calls_second_parameter(method)):
            yield method


def _parameter(method: Method | None, position: int, shape: Shape) -> Iterator[Origin]:
    for parameter in method.parameters[position:][:1] if method and not method.source.is_stub else ():
        if method and any(t in ("mixed", "object") or shape.is_a(t) for t in parameter.type or ["mixed"]):
            yield parameter_of(method, parameter, context_of(method))


def _calls_second_parameter(method: Method) -> bool:
    """As middleware calls `$next`."""
    uses = method.source.variables(f"${method.parameters[1].name}", method.node)
    return any(use.parent and use.parent.type == "function_call_expression" for use in uses)


def _rate_limiters(revision: Revision, middleware: Node, context: Context) -> Iterator[Origin]:
    name = argument(middleware, context.source, 0, "limiterName")
    wanted = revision.evaluator.value(name, context) if name else None
    files = revision.codebase.files_with("RateLimiter")
    for given, job in (limiter for file in files for limiter in _limiters_in(file)):
        own = revision.evaluator.value(given, job.context)
        if not (wanted and wanted.exact and own.exact) or own == wanted:
            yield job


def _limiters_in(file: File) -> Iterator[tuple[Node, Origin]]:
    """The name of each that is not for routes, and its parameter."""
    for call in file.source.calls_to("for"):
        given, callback = argument(call, file.source, 0, "name"), argument(call, file.source, 1, "callback")
        if given and callback and callback.type in CLOSURES and "limiter" in receiver_text(call, file.source):
            inside = context_at(file, call)
            for first in read_parameters(callback, file.source, inside.host)[:1]:
                if not any(type_.endswith("\\Request") for type_ in first.type or ()):
                    yield given, Origin(field(first.node, "name"), inside)


def _unserialized_commands(revision: Revision, file: File) -> Iterator[Origin]:
    """`unserialize($payload['data']['command'])`, as in a listener of JobProcessing."""
    for call in file.source.calls_to("unserialize"):
        context = context_at(file, call)
        keys = (
            revision.evaluator.value(parts(each)[-1], context)
            for each in descendants(call, "subscript_expression")
        )
        if call.type == "function_call_expression" and Value("string", b"command") in keys:
            yield Origin(call, context)


def _notifications_of_events(file: File) -> Iterator[Origin]:
    """`$event->notification`, as in a listener of NotificationSent."""
    for fetch in (word.parent for word in file.source.nodes_named("notification") if word.parent):
        if fetch.type in PROPERTY_FETCHES and not file.source.own_property(fetch):
            yield Origin(fetch, context_at(file, fetch))

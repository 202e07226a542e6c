"""Queued listeners and observers: which methods are stored, and for which events."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import MODEL_EVENTS, handler, kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import site_at, sites
from queuesafe.php.body.context import Context
from queuesafe.php.body.references import context_at, references
from queuesafe.php.index.mentions import preceded_by
from queuesafe.php.index.signs import with_words
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import arguments, enclosing, field, parts, returned

_CALLS = ("listen", "observe")
_PROPERTIES = ("listen", "observers")
_ATTRIBUTE, _SUBSCRIBER = "observedby", "subscribe"
may_register = with_words(*{*_CALLS, *_PROPERTIES, _ATTRIBUTE, _SUBSCRIBER})
_LISTENER_NAME = r"\\(?:Listener|Observer|Subscriber)s?\\|(?:Listener|Observer|Subscriber)$"
_EVENT_NAME = r"\\Events?\\|Event$"


class Registration(NamedTuple):
    event: str
    listener: str
    # Empty where the framework picks the method; `*` for an observer, which has one for each model event.
    method: str = ""


@remembered
def handled(revision: Revision, shape: Shape) -> dict[str, set[str]]:
    """The events of a queued listener, by method. Empty for any other class."""
    if not shape.is_a(names.SHOULD_QUEUE):
        return {}
    registered = _registered(revision, shape)
    methods = _by_method(shape, registered)
    if _is_discovered(revision, shape):
        names_found = [n for n in shape.methods if n.startswith(("handle", "__invoke")) or n in MODEL_EVENTS]
        methods = {
            n: set()
            for n in names_found
            if shape.methods[n].public and (not registered or _typed_events(shape, n))
        } | methods
    return {
        name: events | _typed_events(shape, name) for name, events in methods.items() if name in shape.methods
    }


def _by_method(shape: Shape, registered: list[Registration]) -> dict[str, set[str]]:
    main = handler(shape)
    methods: dict[str, set[str]] = {}
    for event, _, method in registered:
        for name in MODEL_EVENTS if method == "*" else [fold(method or (main.name if main else ""))]:
            methods.setdefault(name, set()).add(event)
    return methods


def only_events(revision: Revision, shape: Shape, method: str) -> set[str]:
    """All that a method gets, whatever its parameter admits. Empty if Laravel may find more by itself."""
    name = fold(method)
    events = _by_method(shape, _registered(revision, shape)).get(name, set())
    may_be_found = name.startswith(("handle", "__invoke")) and _typed_events(shape, name)
    is_whole = not (may_be_found and _is_discovered(revision, shape))
    return events if is_whole and all("\\" in event and "*" not in event for event in events) else set()


def _typed_events(shape: Shape, method: str) -> set[str]:
    first = shape.methods[method].parameters[:1]
    return {name for parameter in first for name in parameter.type or () if "\\" in name}


def is_only_named_as_job(revision: Revision, shape: Shape) -> bool:
    """Whether a class that is taken for a listener may as well be a job whose `handle()` takes a service."""
    return "\\Jobs\\" in shape.name and not _registered(revision, shape) and not _takes_event(revision, shape)


@remembered
def _registered(revision: Revision, shape: Shape) -> list[Registration]:
    files = revision.codebase.files_naming(shape.name, may_register)
    found = (r for file in files for r in registrations(revision, file.source.path))
    return [r for r in found if fold(r.listener) == shape.declared.key]


def _is_discovered(revision: Revision, shape: Shape) -> bool:
    """Whether it looks like a listener that Laravel finds by itself, and nothing dispatches it as a job."""
    if kind(shape) not in ("job", "object"):
        return False
    is_named_so = re.search(_LISTENER_NAME, shape.name) and "\\Jobs\\" not in shape.name
    looks_so = (
        is_named_so
        or any(re.search(_EVENT_NAME, name) for name in _taken(shape))
        or ("\\Jobs\\" not in shape.name and _takes_event(revision, shape))
    )
    return bool(looks_so) and (
        bool(is_named_so) or not any(s.sinks or s.escapes for s in sites(revision, shape))
    )


def _taken(shape: Shape) -> list[str]:
    """The types of the first parameter. The framework's contracts and its event dispatcher are services."""
    main = handler(shape)
    types = _typed_events(shape, fold(main.name)) if main else set()
    return [
        name for name in types if not name.startswith(("Illuminate\\Contracts\\", "Illuminate\\Events\\"))
    ]


def _takes_event(revision: Revision, shape: Shape) -> bool:
    return any(_is_event(revision, name) for name in _taken(shape))


def _is_event(revision: Revision, name: str) -> bool:
    shape = revision.codebase.shape(name)
    if shape is None or not revision.codebase.owns(shape.declared):
        return False
    if shape.is_a(names.SERIALIZES_MODELS) or shape.is_a(names.EVENT_DISPATCHABLE):
        return True
    is_built = revision.codebase.files_naming(shape.name, preceded_by(b"new"))
    built = (r for file in is_built for r in references(file, shape.name) if r.kind == "new")
    return any({"event", "dispatch"} & site_at(revision, shape, r, 0).sinks.keys() for r in built)


@remembered
def registrations(revision: Revision, path: str) -> list[Registration]:
    file = revision.codebase.file(path)
    return list(_registrations(revision, file)) if file else []


def _registrations(revision: Revision, file: File) -> Iterator[Registration]:
    source = file.source
    for call in source.calls_to(*_CALLS):
        given, context = arguments(call), context_at(file, call)
        if given and source.called(call) == "observe":
            model = context.class_named(field(call, "scope"))
            yield from (Registration(model, name, "*") for name in _strings(revision, given[0], context))
        elif len(given) > 1:
            yield from _pairs(revision, given[0], given[1], context)
    for declared in file.classes:
        context = Context(source, declared)
        for word in source.nodes_named(_ATTRIBUTE, declared.node):
            observers = [
                name
                for given in arguments(enclosing(word, "attribute") or word)
                for name in _strings(revision, given, context)
            ]
            yield from (Registration(declared.name, name, "*") for name in observers)
        maps = {name: [prop.default] for name, prop in declared.properties.items() if prop.default}
        maps["subscriptions"] = (
            returned(declared.methods[_SUBSCRIBER].node) if _SUBSCRIBER in declared.methods else []
        )
        for name in (*_PROPERTIES, "subscriptions"):
            for pair in (parts(element) for array in maps.get(name, ()) for element in parts(array)):
                for found in _pairs(revision, pair[0], pair[-1], context) if len(pair) == 2 else ():
                    yield found._replace(method="*") if name == "observers" else found


def _pairs(revision: Revision, events: Node, listeners: Node, context: Context) -> Iterator[Registration]:
    """A listener is `A::class`, `'A@method'`, `[A::class, 'method']`, or a subscriber's `'method'`."""
    found: list[tuple[str, str]] = []
    for text in _strings(revision, listeners, context):
        if "\\" in text or not (found or context.host):
            listener, _, method = text.partition("@")
            found.append((listener, method))
        elif found and not found[-1][1]:
            found[-1] = found[-1][0], text
        elif context.host:
            found.append((context.host.name, text))
    yield from (
        Registration(event, *listener) for event in _strings(revision, events, context) for listener in found
    )


def _strings(revision: Revision, node: Node, context: Context) -> list[str]:
    """The names in an expression, or in the arrays that it is made of."""
    if node.type == "array_creation_expression":
        return [text for element in parts(node) for text in _strings(revision, parts(element)[-1], context)]
    if context.host and context.source.is_this(node):
        return [context.host.name]
    text = revision.evaluator.text(node, context)
    return [text.lstrip("\\")] if text else []

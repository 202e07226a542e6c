"""The connection, queue and delay that a class asks for itself."""

from collections.abc import Iterator
from functools import reduce

from tree_sitter import Node

from queuesafe.laravel.framework.channels import channels
from queuesafe.laravel.framework.configuration import UNKNOWN, Setting
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.php.body.constants import Context
from queuesafe.php.model.declarations import Class, Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import (
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    descendants,
    field,
    parts,
    returned,
)
from queuesafe.queues.options import SETTERS, Option, Options, always_runs, asked

# Those with `job` in their names are lorisleiva/laravel-actions'.
PROPERTIES: dict[str, Option] = {
    "queue": "queue",
    "jobQueue": "queue",
    "broadcastQueue": "queue",
    "connection": "connection",
    "jobConnection": "connection",
    "delay": "delay",
}
METHODS: dict[str, Option] = {
    "viaqueue": "queue",
    "viaqueues": "queue",
    "broadcastqueue": "queue",
    "viaconnection": "connection",
    "viaconnections": "connection",
    "withdelay": "delay",
}
_ATTRIBUTES: dict[str, Option] = {
    "illuminate\\queue\\attributes\\queue": "queue",
    "illuminate\\queue\\attributes\\connection": "connection",
    "illuminate\\queue\\attributes\\delay": "delay",
}
_SETTING_UP = ("__construct", "configurejob", "preparefordispatch")


@remembered
def class_options(revision: Revision, shape: Shape) -> Options:
    """From its attributes and defaults, then from what its constructor does."""
    if kind(shape) == "model":
        # Its `$connection` is a database's. It queues only the events that it broadcasts.
        chosen = (p for p in shape.properties if p.name == "broadcastQueue")
        nodes = ((p.default, Context(p.source, p.host, shape.declared)) for p in chosen if p.default)
        return next((asked(revision, "queue", [node], context) for node, context in nodes), Options())
    layers = [*_declared(revision, shape), *_set_up(revision, shape)]
    if (own := shape.methods.get("queue")) and kind(shape) == "job" and not own.source.is_stub:
        # The bus leaves the pushing to a job's own queue().
        layers.append(Options(queue=(UNKNOWN,), delay=None))
    return reduce(lambda weaker, layer: layer.over(weaker), layers, Options())


@remembered
def method_options(revision: Revision, shape: Shape) -> Options:
    """From `viaQueue()` and its like, which have the last word."""
    options = Options()
    for name, option in METHODS.items():
        method = shape.methods.get(name)
        if method and method.body and not method.source.is_stub:
            # A channel that a notification's list leaves out gets the default.
            text = method.source.text(method.node)
            always = not name.endswith("s") or all(channel in text for channel in channels(shape))
            own = asked(revision, option, returned(method.node), _context(method, shape), always)
            options = own.over(options)
    return options


def is_declared_default(revision: Revision, shape: Shape, connection: Setting) -> bool:
    """Payloads hold no attribute, and leave out a property that still has its default."""
    return any(connection in options.connection for options in _declared(revision, shape))


def _declared(revision: Revision, shape: Shape) -> Iterator[Options]:
    """Weakest first: a class's attribute beats its property, and a subclass beats both."""
    for declared in (c for c in reversed(shape.lineage) if not c.source.is_stub):
        context = Context(declared.source, declared, shape.declared)
        for name, option in PROPERTIES.items():
            prop = declared.properties.get(name)
            if prop and prop.default and prop.visibility == "public":
                yield asked(revision, option, [prop.default], context)
        for option, given in _attributes(declared):
            yield asked(revision, option, given, context)


def _attributes(declared: Class) -> Iterator[tuple[Option, list[Node]]]:
    listed = declared.node.child_by_field_name("attributes")
    for attribute in descendants(listed, "attribute") if listed else ():
        if option := _ATTRIBUTES.get(fold(declared.source.resolve(parts(attribute)[0]))):
            yield option, arguments(attribute)[:1]


def setting_up(revision: Revision, shape: Shape) -> list[Method]:
    """The methods that run for every job. A constructor comes after those that it calls."""
    entries = [shape.methods.get(name) for name in _SETTING_UP]
    reached = [m for m in behaviour(revision, shape).reach(entries) if not m.source.is_stub]
    return sorted(reached, key=lambda method: method in entries)


def _set_up(revision: Revision, shape: Shape) -> Iterator[Options]:
    for method in setting_up(revision, shape):
        source, context = method.source, _context(method, shape)
        subjects = [
            "$this",
            *(f"${p.name}" for p in method.parameters if fold(method.name) == "configurejob"),
        ]
        for node in descendants(method.node, "assignment_expression", *METHOD_CALLS):
            target = field(node, "left")
            if node.type in METHOD_CALLS:
                option, given = SETTERS.get(source.called(node)), arguments(node)[:1]
            elif target.type in PROPERTY_FETCHES and field(target, "object").type == "variable_name":
                option, given = PROPERTIES.get(source.text(field(target, "name"))), [field(node, "right")]
            else:
                continue
            receiver = field(target, "object")
            while receiver.type in METHOD_CALLS:
                receiver = field(receiver, "object")
            if option and source.text(receiver) in subjects:
                yield asked(revision, option, given, context, always_runs(node))


def _context(method: Method, shape: Shape) -> Context:
    return Context(method.source, method.host, shape.declared)

"""The connection, queue and delay that a class asks for itself."""

from collections.abc import Iterator
from functools import reduce

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.channels import channels
from queuesafe.laravel.framework.configuration import UNKNOWN, Setting, evaluate
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.routing import ATTRIBUTES, METHODS, NOT_ASKED_OF_JOBS, PROPERTIES
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    arguments,
    chain_start,
    descendants,
    field,
    parts,
    returned,
)
from queuesafe.queues.options import Options, after_all, asked, option_set

_SETTING_UP = ("__construct", "configurejob", "preparefordispatch")


@remembered
def class_options(revision: Revision, shape: Shape) -> Options:
    """From its attributes and defaults, then from what its constructor does."""
    if kind(shape) == "model":
        # Its `$connection` is a database's. It queues only the events that it broadcasts.
        chosen = (p for p in shape.properties if p.name == "broadcastQueue")
        nodes = ((p.default, context_of(p, shape.declared)) for p in chosen if p.default)
        return next((asked(revision, "queue", [node], context) for node, context in nodes), Options())
    layers = [*_declared(revision, shape), *(_set_by(revision, shape, m) for m in _entries(shape))]
    if (own := shape.methods.get("queue")) and kind(shape) == "job" and not own.source.is_stub:
        # The bus leaves the pushing to a job's own queue().
        layers.append(Options(queue=(UNKNOWN,), delay=None))
    return reduce(lambda weaker, layer: layer.over(weaker), layers, Options())


def listener_options(revision: Revision, shape: Shape) -> Options:
    """Laravel queues a listener without running its constructor."""
    return reduce(lambda weaker, layer: layer.over(weaker), _declared(revision, shape), Options())


@remembered
def method_options(revision: Revision, shape: Shape, is_dispatched: bool = False) -> Options:
    """From `viaQueue()` and its like, which have the last word."""
    options = Options()
    for name, option in METHODS.items():
        method = None if is_dispatched and name in NOT_ASKED_OF_JOBS else shape.methods.get(name)
        if method and method.body and not method.source.is_stub:
            context, results = context_of(method, shape.declared), returned(method.node)
            used = channels(revision, shape) if name.endswith("s") else frozenset()
            own = asked(revision, option, results, context, used if used and None not in used else None)
            lists = (evaluate(revision, result, context) for result in results if used)
            # A channel that a notification's list leaves out gets the default.
            if any(isinstance(listed, dict) and used - {None, *listed} for listed in lists):
                own = own.either(Options())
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
        listed = declared.node.child_by_field_name("attributes")
        for attribute in descendants(listed, "attribute") if listed else ():
            if chosen := ATTRIBUTES.get(fold(declared.source.resolve(parts(attribute)[0]))):
                yield asked(revision, chosen, arguments(attribute)[:1], context)


def setting_up(revision: Revision, shape: Shape) -> list[Method]:
    """The methods that run for every job. A mailable's `build()` runs too late to choose a queue."""
    late = [shape.methods.get("build")] if kind(shape) == "mailable" else []
    return behaviour(revision, shape).reach([*_entries(shape), *late])


def _entries(shape: Shape) -> list[Method]:
    return [m for name in _SETTING_UP if (m := shape.methods.get(name)) and not m.source.is_stub]


def _set_by(revision: Revision, shape: Shape, method: Method, callers: tuple[Method, ...] = ()) -> Options:
    """What a method chooses for the job, itself or through the object's other methods."""
    source, context = method.source, context_of(method, shape.declared)
    # laravel-actions hands the job to `configureJob()`.
    subjects = ["$this", *(f"${p.name}" for p in method.parameters if fold(method.name) == "configurejob")]
    steps: dict[Node, Options] = {}
    for node in descendants(method.node, "assignment_expression", *METHOD_CALLS, "scoped_call_expression"):
        job = chain_start(node) if node.type in CALLS else field(field(node, "left"), "object")
        if (setting := option_set(node, source)) and source.text(job) in subjects:
            steps[node] = asked(revision, *setting, context)
        elif node.type in CALLS and source.word(node.named_child(0)) in ("$this", "parent", "self", "static"):
            for callee in revision.declared.callees(node, context):
                if not callee.source.is_stub and callee not in callers and len(callers) < limits.HELPER_DEPTH:
                    steps[node] = _set_by(revision, shape, callee, (*callers, method))
    return after_all(revision, {node: step for node, step in steps.items() if step != Options()}, context)

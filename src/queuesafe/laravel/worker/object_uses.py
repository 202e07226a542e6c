"""What the worker does with a restored object: which methods run, what is fetched, and whether it escapes."""

from collections.abc import Iterable
from functools import partial

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import lifecycle
from queuesafe.laravel.framework.names import INTERACTS_WITH_QUEUE
from queuesafe.laravel.framework.queue_calls import BUILDERS, sink
from queuesafe.laravel.framework.return_types import returns_itself
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.framework.stubs import foreign
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.destinations import Destination, is_fetch, receiver_text
from queuesafe.php.body.following import Follower, Origin, Reached
from queuesafe.php.body.locals import chain_origin, local
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, fold
from queuesafe.php.model.syntax import CALLS, METHOD_CALLS, arguments, field, parts

# These look at no property of what they are given, or pass over one that is not set.
HARMLESS_FUNCTIONS = (
    *("isset", "empty", "count", "get_class", "class_basename", "method_exists", "property_exists"),
    *("spl_object_id", "spl_object_hash", "class_uses_recursive", "gettype", "filled", "blank"),
    *("throw_if", "throw_unless", "abort_if", "abort_unless"),
)
_LOGGING = ("log", "logger", "loggerinterface", "$this->logger", "info", "logs", "report")
# PHP calls these itself.
_IMPLICIT = ("__destruct", "__tostring", "__clone")


class ObjectUses:
    """Grows as it is told where the object turns up."""

    def __init__(self, revision: Revision, shape: Shape) -> None:
        self._revision, self._shape, self._code = revision, shape, behaviour(revision, shape)
        self._follower = Follower(
            revision.declared, shape, partial(returns_itself, shape), _is_harmless, BUILDERS
        )
        # Its own methods that may be the first to run on it, and all that run, each with its known calls.
        self.entries: dict[Method, None] = {}
        self.calls: dict[Method, list[Origin]] = {}
        # Each `$object->name` in other code, by name.
        self.fetches: dict[str, list[Origin]] = {}
        # Where its own methods hand on `$this`, and whether other code has it without them.
        self.handed_on: dict[Method, list[Node]] = {}
        self.is_shared = False
        # Names some code that gets it and cannot be read.
        self.escapes_to: str | None = None
        self.run(map(shape.methods.get, _IMPLICIT))

    def run(self, methods: Iterable[Method | None]) -> None:
        """These methods are called on the object from outside."""
        started = [method for method in methods if method and not method.source.is_stub]
        self.entries |= dict.fromkeys(started)
        fresh = [method for method in self._code.reach(started) if method not in self.calls]
        self.calls |= {method: [] for method in fresh}
        for method in fresh:
            context = context_of(method, self._shape.declared)
            for name, callee in self._code.calls(method).items():
                self.calls[callee] += [Origin(name.parent, context)] if name.parent else []
            if handed := self._code.hands_itself_on(method):
                self.handed_on[method] = handed
                # What a fluent method returns is followed from its calls.
                self._follow([Origin(this, context) for this in handed], {method.node: []})

    def turns_up(
        self, starts: list[Origin], callers: dict[Node, list[Origin]] | None = None, may_escape: bool = True
    ) -> None:
        """Other code has the object in these expressions. Without `may_escape`, it only may have."""
        self.is_shared |= bool(starts)
        self._follow(starts, callers or {}, may_escape)

    def escape(self, to: str) -> None:
        self.is_shared = True
        self._escape(to)

    def _escape(self, to: str) -> None:
        if self.escapes_to is None:
            self.escapes_to = to
            self.run(lifecycle(self._revision, self._shape).entries)

    def _follow(
        self, starts: list[Origin], callers: dict[Node, list[Origin]], may_escape: bool = True
    ) -> None:
        for reached in self._follower.follow(starts, callers):
            if not self._is_followed(reached) and may_escape:
                node, source = reached.destination.node, reached.context.source
                self._escape(f"{source.path}:{node.start_point.row + 1}")

    def _is_followed(self, reached: Reached) -> bool:
        destination, context = reached.destination, reached.context
        node, shape = destination.node, self._shape
        if destination.argument or not (is_fetch(destination) or node.type in METHOD_CALLS):
            return not reached.escapes
        name = context.source.text(field(node, "name"))
        if destination.wrapped:
            # As `pluck('total')` and `toArray()` do, a collection may read its items.
            return not name.lower().startswith("to") and not any(map(_is_text, arguments(node)))
        if field(node, "name").type != "name":
            return False
        if node.type in METHOD_CALLS:
            method = shape.methods.get(name.lower())
            if method and not method.source.is_stub:
                self.run([method])
                self.calls[method].append(Origin(node, context))
                return True
            # The methods that the framework gives a job know only the framework's own properties.
            is_laravels = method is not None and method.owner.key == fold(INTERACTS_WITH_QUEUE)
            return is_laravels or not (has_package_code(self._revision, shape) or "__call" in shape.methods)
        self.fetches.setdefault(name, []).append(Origin(node, context))
        is_declared = any(prop.name == name and prop.visibility == "public" for prop in shape.properties)
        self.run([shape.methods.get(f"${name.lower()}::get" if is_declared else "__get")])
        return True


def _is_text(node: Node) -> bool:
    return node.type in ("string", "encapsed_string")


def _is_harmless(destination: Destination, context: Context) -> bool:
    call, source = destination.node, context.source
    if call.type not in CALLS:
        return False
    name = source.called(call)
    if field(call, "function").type == "variable_name":
        return is_call_of_next(call, source)
    if name == "handle":
        return _is_on_laravels_middleware(call, context)
    if name in ("data_get", "object_get") and any(map(_is_text, arguments(call)[1:2])):
        return True  # One key, read as `??` would.
    if sink(destination, source) in ("queue", "dispatch", "now") and not destination.wrapped:
        return True  # It comes back to the same code.
    only_looks = name in HARMLESS_FUNCTIONS or name.startswith("is_")
    return (call.type == "function_call_expression" and only_looks) or is_logging(call, context)


def _is_on_laravels_middleware(call: Node, context: Context) -> bool:
    """As where an app's own middleware extends or wraps `WithoutOverlapping`."""
    start = chain_origin(call, context.source)
    is_named = start.type in ("object_creation_expression", "scoped_call_expression")
    return is_named and context.class_named(parts(start)[0]).startswith("Illuminate\\Queue\\Middleware\\")


def is_call_of_next(call: Node, source: Source) -> bool:
    """The `$next($job)` with which a middleware hands the job back to the worker."""
    function = field(call, "function")
    closure = local(function, source) if function.type == "variable_name" else None
    return bool(closure and closure.parameter and source.word(field(closure.function, "name")) == "handle")


def is_logging(call: Node, context: Context) -> bool:
    return receiver_text(call, context.source).partition(" ")[0] in _LOGGING


def has_package_code(revision: Revision, shape: Shape) -> bool:
    """Whether a parent or a trait from a package may do anything with the object."""
    others = (c for c in shape.lineage if c.kind != "interface" and not revision.codebase.owns(c))
    return bool(foreign(shape)) or any(not c.key.startswith("illuminate\\") for c in others)

"""Where a value goes through the project's own methods, and whether it escapes to unreadable code."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.php.body.behaviour import Behaviour
from queuesafe.php.body.calls import bind
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.destinations import Destination, added_to, is_carried_by, uses
from queuesafe.php.body.inference import Inference
from queuesafe.php.body.references import calls_of, context_at
from queuesafe.php.model.declarations import Class, Method, Parameter, Property, read_parameters
from queuesafe.php.model.functions import function_called
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, once, short
from queuesafe.php.model.syntax import (
    CALLS,
    CLOSURES,
    FUNCTIONS,
    enclosing,
    field,
    part,
    without_keys,
)

_FEW_FILES = 10


class Origin(NamedTuple):
    """An expression that comes to the value, or a parameter's name."""

    node: Node
    context: Context
    # Whether the value is inside an array or a collection there.
    wrapped: bool = False


class Reached(NamedTuple):
    destination: Destination
    context: Context
    # Whether the value goes on from here to code that was not followed.
    escapes: bool
    # How many calls away from the start it is.
    depth: int


class Follower:
    """For objects of one class, or with no `shape` for any value.

    `is_fluent` says which of the object's methods return it, and `is_known` which calls need no following.
    `builders` are static methods of packages that hand their arguments, but for so many, to the constructor.
    With `leaves_factories`, what the function that has the value returns is followed to that one's callers.
    `entered` gives the method of the object's own in which a call is to be followed, as `$this`.
    """

    def __init__(
        self,
        inference: Inference,
        shape: Shape | None = None,
        is_fluent: Callable[[str], bool] = lambda name: False,
        is_known: Callable[[Destination, Context], bool] = lambda destination, context: False,
        builders: Mapping[str, int] | None = None,
        leaves_factories: bool = False,
        entered: Callable[[Destination, Context], Method | None] = lambda destination, context: None,
    ) -> None:
        self._inference, self._codebase, self._shape = inference, inference.codebase, shape
        self._is_fluent, self._is_known, self._builders = is_fluent, is_known, builders or {}
        self._leaves_factories, self._entered = leaves_factories, entered

    def follow(
        self,
        starts: Sequence[Origin],
        callers: Mapping[Node, Sequence[Origin]] | None = None,
        deepest: int = limits.HELPER_DEPTH,
    ) -> Iterator[Reached]:
        """`callers` has, for a function that the value may be returned from, the calls of it."""
        waiting, seen = [(start, 0) for start in starts], {start.node for start in starts}
        entered_by = {function: [*calls] for function, calls in (callers or {}).items()}
        own: set[Node] = set()
        for (node, context, wrapped), depth in waiting:
            for destination in uses(node, context.source, self._is_fluent, wrapped):
                onward: list[Origin] | None = []
                if destination.node.type == "return_statement" and enclosing(node, *FUNCTIONS) in own:
                    continue  # `return $this` was followed from the call.
                if destination.argument and not self._is_known(destination, context):
                    onward = self._onward(destination, context, entered_by) if depth < deepest else None
                elif (method := self._entered(destination, context)) and method.node not in own:
                    own.add(method.node)
                    inside = context_of(method, self._shape.declared if self._shape else None)
                    waiting += (
                        (Origin(this, inside), depth)
                        for this in method.source.variables("$this", method.node)
                    )
                yield Reached(destination, context, onward is None, depth)
                waiting += ((origin, depth + 1) for origin in onward or () if origin.node not in seen)
                seen.update(origin.node for origin in onward or ())

    def receivers(
        self, call: Node, given: Node, context: Context
    ) -> list[tuple[Method, Parameter, Class]] | None:
        """The methods that get an argument, each with the class it runs on. None if one cannot be read."""
        name = context.source.called(call) if call.type in CALLS else "__construct"
        methods, skipped = self._callees(call, name, context), 0
        is_builder = call.type == "scoped_call_expression" and name in self._builders
        if is_builder and not any(self._codebase.owns(method.owner) for method, _ in methods or ()):
            methods, skipped = self._callees(call, "__construct", context), self._builders[name]
        if methods is None or not all(self._codebase.owns(method.owner) for method, _ in methods):
            return None
        return [
            (method, parameter, runtime)
            for method, runtime in methods
            for parameter, bound in bind(call, context.source, method.parameters, skipped)
            if bound == given
        ] or None

    def _onward(
        self, destination: Destination, context: Context, entered_by: dict[Node, list[Origin]]
    ) -> list[Origin] | None:
        """None where the value escapes."""
        node, given, wrapped = destination
        if node.type == "return_statement":
            function = enclosing(node, *FUNCTIONS) or node
            calls = [call._replace(wrapped=wrapped) for call in entered_by.get(function, ())]
            # `uses` has followed a closure's result, and a method's to the calls in its own file.
            is_whole = function.type in CLOSURES or function in entered_by or _is_hidden(function, context)
            return calls if is_whole else self._callers(function, context, wrapped)
        if node.type.endswith("assignment_expression"):
            return self._kept_in(field(node, "left"), context, wrapped)
        if given is None or given.type != "argument":
            return None
        if is_carried_by(node, context.source):
            return []
        if (items := added_to(node, context.source)) and self._only_holds_items(items, context):
            return self._kept_in(items, context, wrapped=True)
        call = Origin(node, context)
        if node.type == "function_call_expression":
            return self._into_function(call, given, wrapped, entered_by)
        receivers = self.receivers(node, given, context)
        onward: list[Origin] = []
        for method, parameter, runtime in receivers or ():
            inside = context_of(method, runtime)
            entered_by.setdefault(method.node, []).append(call)
            onward.append(parameter_of(method, parameter, inside, wrapped))
            if parameter.node.type == "property_promotion_parameter":
                kept = self._property_uses(method.owner.properties[parameter.name], runtime, wrapped)
                if kept is None:
                    return None
                onward += kept
        return onward if receivers else None

    def _only_holds_items(self, node: Node, context: Context) -> bool:
        """Any other object may do anything in its `add()` or `push()`."""
        values = (
            value for value in self._inference.values(node, context) if value.kind not in ("inner", "null")
        )
        return all(value.kind == "array" or short(value.class_name or "") == "Collection" for value in values)

    def _callers(self, function: Node, context: Context, wrapped: bool) -> list[Origin] | None:
        if not self._leaves_factories or function.type not in FUNCTIONS:
            return None
        # A factory may have hundreds of calls, and the object of each comes back here.
        factory = self._inference, function, context.source, context.host
        calls = once(self._codebase.remembered, factory, lambda: _calls_of_factory(*factory))
        return [call._replace(wrapped=wrapped) for call in calls] or None

    def _into_function(
        self, call: Origin, given: Node, wrapped: bool, entered_by: dict[Node, list[Origin]]
    ) -> list[Origin] | None:
        source = call.context.source
        found = function_called(self._codebase, call.node, source)
        if found is None:
            return None
        inside, function = Context(found[0]), found[1]
        entered_by.setdefault(function, []).append(call)
        bound = bind(call.node, source, read_parameters(function, inside.source, None))
        return [Origin(field(p.node, "name"), inside, wrapped) for p, each in bound if each == given] or None

    def _callees(self, call: Node, name: str, context: Context) -> list[tuple[Method, Class]] | None:
        if call.type not in (*CALLS, "object_creation_expression"):
            return None
        found: list[tuple[Method, Class]] = []
        for shape in self._inference.receivers(call, context):
            if shape is None:
                return self._typed_for_it(name) or None
            if (method := shape.methods.get(name)) is None:
                return None
            heirs = self._codebase.descendants(shape.declared) if method.is_abstract else [shape.declared]
            methods = ((heir.methods.get(name), heir.declared) for heir in self._codebase.shapes_of(heirs))
            found += [(each, runtime) for each, runtime in methods if each and not each.is_abstract]
        return found or None

    def _typed_for_it(self, name: str) -> list[tuple[Method, Class]]:
        """For an unknown receiver: the methods of that name which declare that they take the object."""
        shape, codebase = self._shape, self._codebase
        types = [c for c in shape.lineage if codebase.owns(c)] if shape and name != "__construct" else []
        named = set(codebase.paths_with(name)) if types else set()
        paths = (mention.path for c in types for mention in codebase.mentions(c.name, named))
        methods = (c.methods.get(name) for c in codebase.classes_in(paths))
        return [
            (method, method.owner)
            for method in dict.fromkeys(methods)
            if method and not method.is_abstract
            if any(shape and shape.is_a(type_) for p in method.parameters for type_ in p.type or ())
        ]

    def _kept_in(self, target: Node, context: Context, wrapped: bool) -> list[Origin] | None:
        """For an assignment to anything but a local variable."""
        whole, owner = without_keys(target), context.runtime or context.host
        name = context.source.own_property(whole)
        shape = self._codebase.shape_of(owner) if owner and name else None
        prop = shape.property_named(name) if shape else None
        return self._property_uses(prop, owner, wrapped or whole != target) if prop and owner else None

    def _property_uses(self, prop: Property, runtime: Class, wrapped: bool) -> list[Origin] | None:
        """Any code may fetch a public one."""
        shape = self._codebase.shape_of(runtime)
        if prop.visibility == "public" or shape is None or not self._codebase.owns(prop.owner):
            return None
        code = Behaviour(shape, self._codebase)
        return [
            Origin(access.node, context_of(method, runtime), wrapped)
            for method in code.touching(prop)
            for access in code.accesses_to(method, prop)
            if access.kind != "assign"
        ]


def parameter_of(method: Method, parameter: Parameter, context: Context, wrapped: bool = False) -> Origin:
    """In the tree that has the method's body."""
    name = field(parameter.node, "name")
    return Origin(method.node.named_descendant_for_byte_range(*name.byte_range) or name, context, wrapped)


def _calls_of_factory(
    inference: Inference, function: Node, source: Source, host: Class | None
) -> list[Origin]:
    """With a name as common as `make`, only the calls that are known to go to this one."""
    codebase, among = inference.codebase, None
    is_common = len(codebase.paths_with(source.text(field(function, "name")))) > _FEW_FILES
    if is_common and host:
        among = {source.path, *(mention.path for mention in codebase.mentions(host.name))}
    calls = calls_of(inference, function, source, among)
    found = (Origin(call, context_at(file, call)) for call, file in calls)
    return [each for each in found if not among or inference.callees(*each[:2])]


def _is_hidden(function: Node, context: Context) -> bool:
    modifier = part(function, "visibility_modifier")
    return context.source.word(modifier) == "private"

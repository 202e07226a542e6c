"""Walks a function in order, and notes what its models have loaded each time that it queues one."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.queue_calls import BUILDERS
from queuesafe.laravel.framework.relations import paths_in, related, relation
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import tag
from queuesafe.laravel.reachability.call_sites import bound_arguments
from queuesafe.laravel.serialization.loaded_relations.eloquent import (
    NAME_RELATIONS,
    Models,
    given_to_callback,
)
from queuesafe.laravel.serialization.loaded_relations.evidence import may_queue
from queuesafe.laravel.serialization.loaded_relations.loaded import Loaded, Ref, Step, stored_paths
from queuesafe.php.body.constants import Context
from queuesafe.php.model.declarations import Method, Property, read_parameters
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, encode, fold
from queuesafe.php.model.syntax import (
    CLOSURES,
    METHOD_CALLS,
    NAMES,
    PROPERTY_FETCHES,
    arguments,
    descendants,
    field,
    part,
    parts,
)
from queuesafe.php.model.values import values_of

_CALLS_FOLLOWED = 3
_EXITS = ("return_statement", "continue_statement", "break_statement", "throw_expression")


class Queued(NamedTuple):
    """A model, or a collection of them, that is stored as an identifier."""

    # `property`, `argument`, `notifiable` or `closure`, as in a Link.
    role: str
    holder: Shape | None
    prop: Property | None
    many: bool
    paths: list[tuple[Step, ...]]
    # The method whose walk came to it, as `Checkout::pay()`.
    where: str = ""


class _Scope(NamedTuple):
    context: Context
    variables: dict[str, Ref | None]
    results: list[Ref | None]
    depth: int = 0


class Walk:
    """It follows a call where the method has one of the `words`, and into what is queued."""

    def __init__(self, revision: Revision, words: Iterable[str]) -> None:
        self._revision = revision
        self._words = [encode(word).lower() for word in words]
        self._models = Models(revision)
        self._building: list[Shape] = []
        self._where = ""
        self.queued: list[Queued] = []

    def function(self, node: Node, context: Context) -> None:
        this = self._revision.codebase.shape_of(context.host) if context.host else None
        scope = _Scope(context, {"$this": Ref(Loaded(this))}, [])
        name = context.source.text(field(node, "name"))
        self._where = f"{context.host.short}::{name}()" if context.host else context.source.path
        self._bind(node, scope, {})
        self._visit(field(node, "body"), scope)

    def build(self, holder: Shape, given: dict[str, Ref | None]) -> None:
        """Runs a constructor, and notes the models that it keeps."""
        this = Ref(Loaded(holder))
        self._where = self._where or f"{holder.declared.short}::__construct()"
        if (constructor := holder.methods.get("__construct")) and holder not in self._building:
            self._building.append(holder)
            self._run(constructor, this, given, 0)
            self._building.pop()
        for prop in holder.properties:
            if held := this.to.members.get(prop.name):
                self._note("property", holder, held, prop)

    def _note(self, role: str, holder: Shape | None, ref: Ref | None, prop: Property | None = None) -> None:
        declared = self._models.of_type(values_of(prop.type)) if prop else None
        model = ref and (ref.to.shape or (declared and declared.to.shape))
        if (
            ref
            and model
            and kind(model) == "model"
            and not ref.is_query
            and not (prop and "array" in (prop.type or ()))
        ):
            many = ref.many or role == "notifiable" or bool(declared and declared.many)
            self.queued.append(
                Queued(role, holder, prop, many, [*stored_paths(self._revision, ref.to, model)], self._where)
            )

    def _visit(self, node: Node | None, scope: _Scope) -> Ref | None:
        if node is None or node.type == "anonymous_class":
            return None
        if visitor := _VISITORS.get(node.type):
            return visitor(self, node, scope)
        found = [self._visit(child, scope) for child in node.named_children]
        if node.type == "return_statement":
            scope.results.extend(found)
        passes_on = node.type in ("parenthesized_expression", "argument", "clone_expression")
        is_choice = (
            node.type == "conditional_expression"
            or scope.context.source.word(node.child_by_field_name("operator")) == "??"
        )
        return next(filter(None, found[-2:] if is_choice else found[-1:] if passes_on else ()), None)

    def _variable(self, node: Node, scope: _Scope) -> Ref | None:
        name = scope.context.source.text(node)
        if name not in scope.variables:
            scope.variables[name] = self._inferred(node, scope)
        return scope.variables[name]

    def _inferred(self, node: Node, scope: _Scope) -> Ref:
        return self._models.of_type(self._revision.documented.values(node, scope.context))

    def _assignment(self, node: Node, scope: _Scope) -> Ref | None:
        value, target, source = (
            self._visit(field(node, "right"), scope),
            field(node, "left"),
            scope.context.source,
        )
        if target.type == "variable_name":
            scope.variables[source.text(target)] = value
        elif target.type in PROPERTY_FETCHES:
            owner = self._visit(field(target, "object"), scope)
            if owner and owner.to.shape and kind(owner.to.shape) != "model":
                self._models.set(owner.to, {source.text(field(target, "name")): value})
        return value

    def _fetch(self, node: Node, scope: _Scope) -> Ref | None:
        owner = self._visit(field(node, "object"), scope)
        name = scope.context.source.text(field(node, "name"))
        if owner is None or owner.many or owner.is_query:
            return None
        for accessor in (
            (f"get{name}attribute", name) if owner.to.shape and kind(owner.to.shape) == "model" else ()
        ):
            method = owner.to.shape and owner.to.shape.methods.get(fold(accessor.replace("_", "")))
            if method and b"attribute" in method.head.lower():
                return self._follow(method, owner, {}, scope)
        return self._models.member(owner.to, name)

    def _branches(self, node: Node, scope: _Scope) -> None:
        """What one branch loads, the others lack. So does what follows, if the branch leaves."""
        kept: list[tuple[Loaded, dict[str, Ref | None]]] = []
        assigned: dict[str, Ref | None] = {}
        self._visit(node.child_by_field_name("condition"), scope)
        is_if = node.type == "if_statement"
        for branch in (
            [field(node, "body"), *node.children_by_field_name("alternative")]
            if is_if
            else parts(field(node, "body"))
        ):
            start, inner = len(self._models.changes), scope._replace(variables=dict(scope.variables))
            self._visit(branch, inner)
            if not _leaves(branch, node):
                kept += [(owner, owner.members) for owner, _ in self._models.changes[start:]]
                assigned |= {
                    name: ref for name, ref in inner.variables.items() if ref != scope.variables.get(name)
                }
            self._models.undo(start)
        for owner, members in kept:
            self._models.set(owner, members)
        scope.variables.update(assigned)

    def _foreach(self, node: Node, scope: _Scope) -> None:
        subject, target, *body = parts(node)
        items = self._visit(subject, scope)
        for variable in list(descendants(target, "variable_name"))[-1:]:
            scope.variables[scope.context.source.text(variable)] = Ref(items.to if items else Loaded(None))
        for statement in body:
            self._visit(statement, scope)

    def _closure(self, node: Node, scope: _Scope, first: Ref | None = None) -> Ref | None:
        inner = scope._replace(variables=dict(scope.variables), results=[])
        parameters = read_parameters(node, scope.context.source, scope.context.host)
        self._bind(node, inner, {parameters[0].name: first} if first and parameters else {})
        result = self._visit(field(node, "body"), inner)
        return result or next(filter(None, inner.results), None)

    def _arguments(self, call: Node, scope: _Scope, first: Ref | None = None) -> dict[Node, Ref | None]:
        """`first` is what a closure among them is called with."""
        return {
            given: self._closure(value, scope, first) if value.type in CLOSURES else self._visit(value, scope)
            for given in parts(part(call, "arguments"))
            for value in parts(given)[-1:]
            if not (value.type in CLOSURES and _is_mutator(call, given, scope.context.source))
        }

    def _function(self, call: Node, scope: _Scope) -> Ref | None:
        name, given = scope.context.source.called(call), arguments(call)
        if name == "dispatch" and given and given[0].type in CLOSURES:
            captured = part(given[0], "anonymous_function_use_clause") or (
                given[0] if given[0].type == CLOSURES[1] else None
            )
            for variable in descendants(captured, "variable_name") if captured else ():
                self._note("closure", None, self._variable(variable, scope))
            return None
        first = next(iter(self._arguments(call, scope).values()), None)
        return (
            first
            if name in ("tap", "optional")
            else None
            if name == "collect"
            else self._inferred(call, scope)
        )

    def _new(self, node: Node, scope: _Scope) -> Ref | None:
        name, given = part(node, *NAMES), self._arguments(node, scope)
        shape = self._models.own_class(scope.context.class_named(name)) if name else None
        if shape and shape.is_a(names.SERIALIZES_MODELS):
            self._queue(shape, node, given, scope)
        return Ref(Loaded(shape, fetched=False))

    def _static_call(self, call: Node, scope: _Scope) -> Ref | None:
        source, name, word = (
            scope.context.source,
            scope.context.source.called(call),
            scope.context.source.word(field(call, "scope")),
        )
        is_named = field(call, "scope").type in (*NAMES, "relative_scope")
        shape = self._models.own_class(scope.context.class_named(field(call, "scope"))) if is_named else None
        method = shape.methods.get(name) if shape else None
        if shape and kind(shape) == "model" and not (method and name != "query") and word != "parent":
            return self._on_models(Ref(Loaded(shape), is_query=True), call, scope)
        given = self._arguments(call, scope)
        if shape and name in BUILDERS and tag(shape, "action") is not None:
            for ref in given.values():
                self._note("argument", shape, ref)
        elif shape and name in BUILDERS and shape.is_a(names.SERIALIZES_MODELS):
            self._queue(shape, call, given, scope)
        elif method:
            this = scope.variables.get("$this") if word in ("parent", "self", "static") else None
            return self._follow(method, this, _by_name(call, source, method, given), scope) or self._inferred(
                call, scope
            )
        elif name == "transaction":
            return next(iter(given.values()), None)
        return None

    def _queue(self, holder: Shape, call: Node, given: dict[Node, Ref | None], scope: _Scope) -> None:
        if (constructor := holder.methods.get("__construct")) and any(given.values()):
            self.build(holder, _by_name(call, scope.context.source, constructor, given))

    def _method_call(self, call: Node, scope: _Scope) -> Ref | None:
        owner, source = self._visit(field(call, "object"), scope), scope.context.source
        shape, name = owner and owner.to.shape, source.called(call)
        method = (
            shape.methods.get(name) if owner and shape and not owner.many and not owner.is_query else None
        )
        if owner and not method and (not shape or kind(shape) == "model"):
            return self._on_models(owner, call, scope)
        if shape and method and kind(shape) == "model" and (found := relation(self._revision, shape, name)):
            query = Ref(Loaded(related(self._revision, shape, name)), is_query=True)
            self._models.load(query.to, found.loads)
            return query
        given = self._arguments(call, scope)
        result = self._follow(method, owner, _by_name(call, source, method, given), scope) if method else None
        return result or self._inferred(call, scope)

    def _on_models(self, owner: Ref, call: Node, scope: _Scope) -> Ref | None:
        name = scope.context.source.called(call)
        if name in NAME_RELATIONS:
            named = arguments(call)[: 1 if name in ("setrelation", "withwherehas") else None]
            paths = [path for node in named for path in paths_in(self._revision, node, scope.context)]
            return self._models.call(owner, name, paths)
        given = self._arguments(call, scope, given_to_callback(owner, name))
        if name == "notify" and (notification := next(iter(given.values()), None)):
            self._note("notifiable", notification.to.shape, owner)
        return self._models.call(owner, name, [])

    def _follow(
        self, method: Method, this: Ref | None, given: dict[str, Ref | None], scope: _Scope
    ) -> Ref | None:
        start, end = method.declaration.byte_range
        is_own = this is not None and this == scope.variables.get("$this")
        has_word = any(method.source.lowered.find(word, start, end) >= 0 for word in self._words)
        is_handed_on = any(given.values()) and (bool(self._building) or may_queue(method))
        wanted = scope.depth < _CALLS_FOLLOWED and (has_word or (is_own and is_handed_on))
        return self._run(method, this, given, scope.depth + 1) if wanted else None

    def _run(self, method: Method, this: Ref | None, given: dict[str, Ref | None], depth: int) -> Ref | None:
        scope = _Scope(Context(method.source, method.host), {"$this": this}, [], depth)
        self._bind(method.node, scope, given)
        self._visit(method.body, scope)
        return next(filter(None, reversed(scope.results)), None)

    def _bind(self, function: Node, scope: _Scope, given: dict[str, Ref | None]) -> None:
        """A parameter's type tells what an argument is, where nothing else has."""
        context, this = scope.context, scope.variables.get("$this")
        for parameter in read_parameters(function, context.source, context.host):
            declared = self._models.of_type(self._revision.documented.parameter(parameter, function, context))
            ref = scope.variables[f"${parameter.name}"] = given.get(parameter.name, declared)
            if ref:
                ref.to.shape = ref.to.shape or declared.to.shape
            if this and parameter.node.type == "property_promotion_parameter":
                self._models.set(this.to, {parameter.name: ref})


def _by_name(
    call: Node, source: Source, method: Method, given: dict[Node, Ref | None]
) -> dict[str, Ref | None]:
    found = {p.name: given.get(argument) for p, argument in bound_arguments(call, source, method.parameters)}
    return {parameter.name: found.get(parameter.name) for parameter in method.parameters}


def _is_mutator(call: Node, argument: Node, source: Source) -> bool:
    """The half of an `Attribute` that a read does not run."""
    return "set" in (source.word(argument.child_by_field_name("name")), source.called(call))


def _leaves(branch: Node, choice: Node) -> bool:
    last = branch
    while last.type not in _EXITS and last.type.endswith(("_statement", "_clause", "_block")) and parts(last):
        if last.type in ("if_statement", "foreach_statement", "try_statement", "switch_statement"):
            return False
        last = parts(last)[-1]
    return last.type in _EXITS and not (last.type == "break_statement" and choice.type == "switch_statement")


_VISITORS: dict[str, Callable[[Walk, Node, _Scope], Ref | None]] = {
    "variable_name": Walk._variable,
    "assignment_expression": Walk._assignment,
    "foreach_statement": Walk._foreach,
    "function_call_expression": Walk._function,
    "object_creation_expression": Walk._new,
    "scoped_call_expression": Walk._static_call,
    **dict.fromkeys(("if_statement", "switch_statement", "match_expression"), Walk._branches),
    **dict.fromkeys(PROPERTY_FETCHES, Walk._fetch),
    **dict.fromkeys(METHOD_CALLS, Walk._method_call),
    **dict.fromkeys(CLOSURES, Walk._closure),
}

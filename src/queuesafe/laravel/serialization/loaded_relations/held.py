"""Which model an expression holds, and which relations have been loaded on it by some later moment."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from queuesafe import limits
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.relations import (
    DEEPEST,
    Path,
    always_loaded,
    below,
    paths_in,
    related,
    relation,
)
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.model_uses import RETURN_ITSELF, has_word, model_uses
from queuesafe.php.body.access import classify
from queuesafe.php.body.calls import bind, call_taking
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.control import may_precede
from queuesafe.php.body.following import Origin
from queuesafe.php.body.locals import local, mentions_after, reaching_writes
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import (
    CALLS,
    FUNCTIONS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    descendants,
    enclosing,
    field,
    operator,
    parts,
    returned,
    unwrap,
)
from queuesafe.php.model.values import Values

# Eloquent's methods, by what they do to the loaded relations and by what they return.
_LOADS = ("load", "loadmissing", "with", "withwherehas", "withonly", "setrelation", "fresh")
_UNLOADS = ("without", "unsetrelation")
_CLEARS = ("withoutrelations", "unsetrelations", "withouteagerloads", "seteagerloads", "withonly")
_NEW_MODEL = ("create", "forcecreate", "createquietly", "make", "newinstance")
_ONE = ("first", "find", "sole", "last", "random", "pop", "shift", "updateorcreate", "createorfirst")
_MANY = ("get", "all", "findmany", "getcollection")
_SAME = (*RETURN_ITSELF, *_CLEARS, "fresh", "replicate")
_NARROWING = ("filter", "reject", "unique", "take", "where")
_SAME_COLLECTION = (*_NARROWING, "each", "values", "keyby", "sortby", "chunk")
_NO_MODELS = ("pluck", "value", "count", "exists", "sum", "max", "min", "toarray", "tobase", "map", "flatmap")
_MEMBER_CALLS = (*METHOD_CALLS, "scoped_call_expression")


class Held(NamedTuple):
    """A collection and a query stand for the models in them."""

    model: Shape
    paths: frozenset[Path]
    many: bool = False
    is_query: bool = False


class Moment(NamedTuple):
    """A point in one run of a function."""

    context: Context
    # None for the function's end.
    at: Node | None
    # What its parameters were given, where a caller is known.
    given: Mapping[str, Held | None] = {}
    depth: int = 0


class Tracer:
    """Enters a helper only if it has one of the `words`."""

    def __init__(self, revision: Revision, words: Collection[str]) -> None:
        self._revision, self._words = revision, words
        self._found: dict[Hashable, Held | None] = {}

    def held(self, node: Node, moment: Moment, expected: Held | None = None) -> Held | None:
        """`expected` stands in where nothing tells the type, as the parameter that receives it may."""
        key = node, moment.at, expected, *moment.given.items()
        if key not in self._found:
            self._found[key] = self._by_kind(unwrap(node), moment, expected)
        return self._found[key]

    def _by_kind(self, node: Node, moment: Moment, expected: Held | None) -> Held | None:
        if node.type == "variable_name":
            return self._in_variable(node, moment, expected)
        if node.type in PROPERTY_FETCHES:
            return self._in_property(node, moment, expected)
        if node.type in CALLS:
            return self._returned_by(node, moment, expected)
        if node.type in ("conditional_expression", "clone_expression") or operator(node) == "??":
            return _joined(self.held(side, moment, expected) for side in parts(node)[-2:])
        found = self._inferred(node, moment)
        return (
            Held(found.model, frozenset()) if found and node.type == "object_creation_expression" else found
        )

    def of_type(self, values: Values) -> Held | None:
        """As a query gives it, with the model's `$with`."""
        many = any(value.kind == "inner" for value in values)
        names = {value.class_name for value in values if value.class_name and (value.kind == "inner") == many}
        model = self._revision.codebase.shape(names.pop()) if len(names) == 1 else None
        is_own = model and kind(model) == "model" and self._revision.codebase.owns(model.declared)
        return self.fetched(model)._replace(many=many) if model and is_own else None

    def fetched(self, model: Shape, paths: Iterable[Path] = ()) -> Held:
        return Held(model, frozenset([*always_loaded(self._revision, model), *paths]))

    def entering(self, call: Node, method: Method, moment: Moment, skipped: int = 0) -> Moment:
        """The end of a method's run for one call."""
        context = context_of(method)
        given = {
            parameter.name: self.held(
                parts(argument)[-1],
                moment._replace(at=call),
                self.of_type(self._revision.documented.parameter(parameter, method.declaration, context)),
            )
            for parameter, argument in bind(call, moment.context.source, method.parameters, skipped)
        }
        return Moment(context, None, given, moment.depth + 1)

    def after(self, held: Held, mentions: Iterable[Node], moment: Moment) -> Held:
        """With what the code at these mentions of it has loaded or unset by then."""
        source, at = moment.context.source, moment.at
        origins = (Origin(mention, moment.context, held.many) for mention in mentions)
        found = (
            use for origin in origins for use in model_uses(self._revision, held.model, origin, self._words)
        )
        for use in sorted(found, key=lambda use: use.entry.end_byte):
            if at and not may_precede(use.entry, at, source):
                continue
            if use.is_call and use.name.lower() in (*RETURN_ITSELF, *(("with",) if held.is_query else ())):
                held = held._replace(paths=self._loaded_by(use.node, held, use.context))
            elif not use.is_call and relation(self._revision, held.model, use.name):
                inner = Moment(use.context, at if use.entry == use.node else None, depth=moment.depth + 1)
                target = self._through(held, use.name) if moment.depth < DEEPEST else None
                nested = self.after(target, [use.node], inner).paths if target else ()
                held = held._replace(paths=held.paths | {(use.name, *path) for path in [(), *nested]})
        return held

    def _in_variable(self, node: Node, moment: Moment, expected: Held | None) -> Held | None:
        source = moment.context.source
        variable = local(node, source)
        if source.is_this(node):
            found = self._inferred(node, moment)
            return found and self.after(found, variable.mentions, moment)
        last, others = reaching_writes(variable, node)
        writes = [w for w in (last, *others) if w and (w.other or w.node).end_byte <= node.start_byte]
        choices = [(self._written(w.node, w.other, moment, expected), w.node) for w in writes]
        if variable.parameter and not last:
            name = field(variable.parameter, "name")
            choices.append((self._passed(node, variable.function, moment) or expected, name))
        return _joined(
            self.after(held, (m for m in mentions_after(at, source) if m.start_byte > at.start_byte), moment)
            for held, at in choices
            if held
        )

    def _written(
        self, target: Node, value: Node | None, moment: Moment, expected: Held | None
    ) -> Held | None:
        if value:
            return self.held(value, moment, expected)
        loop = enclosing(target, "foreach_statement")
        items = self.held(parts(loop)[0], moment) if loop else None
        return items._replace(many=False, is_query=False) if items else expected

    def _passed(self, variable: Node, function: Node, moment: Moment) -> Held | None:
        """By a known caller, or by a method such as `each()` or `chunk()` to its closure."""
        source, call = moment.context.source, call_taking(function)
        if call and call.type in _MEMBER_CALLS and (owner := self._receiver(call, moment, None)):
            return owner._replace(many=source.called(call).startswith("chunk"), is_query=False)
        given = moment.given if function.type == "method_declaration" else {}
        return given.get(source.text(variable)[1:]) or self._inferred(variable, moment)

    def _in_property(self, node: Node, moment: Moment, expected: Held | None) -> Held | None:
        source = moment.context.source
        if owner := self.held(field(node, "object"), moment):
            return None if owner.many else self._through(owner, source.text(field(node, "name")))
        # A property of another object, such as `$this->order`, is one value wherever it is written alike.
        fetches = descendants(enclosing(node, *FUNCTIONS) or node, *PROPERTY_FETCHES)
        same = [fetch for fetch in fetches if source.code(fetch) == source.code(node)]
        writes = (classify(fetch, source) for fetch in same if fetch.end_byte <= node.start_byte)
        values = [
            w.other for w in writes if w.kind == "assign" and w.other and w.other.end_byte <= node.start_byte
        ]
        found = (
            self.held(values[-1], moment, expected) if values else self._inferred(node, moment) or expected
        )
        return found and self.after(found, same, moment)

    def _through(self, owner: Held, name: str) -> Held | None:
        """What reading a relation gives."""
        found, model = relation(self._revision, owner.model, name), related(self._revision, owner.model, name)
        if not found or not model:
            return None
        return self.fetched(model, [*found.loads, *below(owner.paths, name)])._replace(many=found.many)

    def _returned_by(self, call: Node, moment: Moment, expected: Held | None) -> Held | None:
        context, name = moment.context, moment.context.source.called(call)
        if call.type == "function_call_expression":
            given = arguments(call)[:1] if name in ("tap", "optional") else []
            return self.held(given[0], moment, expected) if given else self._inferred(call, moment)
        owner = self._receiver(call, moment, expected if name in _SAME else None)
        if owner and (name not in owner.model.methods or name == "query"):
            return self._of_eloquent(call, owner, context)
        if owner and (found := self._through(owner._replace(paths=frozenset()), name)):
            return found._replace(is_query=True, many=False)
        for method in self._revision.documented.callees(call, context):
            if moment.depth < limits.HELPER_DEPTH and has_word(method, self._words):
                inside = self.entering(call, method, moment)
                return _joined(self.held(result, inside, expected) for result in returned(method.node))
        return self._inferred(call, moment) or (None if owner else expected)

    def _receiver(self, call: Node, moment: Moment, expected: Held | None) -> Held | None:
        """A static call on a model starts a query."""
        if call.type in METHOD_CALLS:
            return self.held(field(call, "object"), moment, expected)
        model = self._revision.codebase.shape(moment.context.class_named(field(call, "scope")))
        return self.fetched(model)._replace(is_query=True) if model and kind(model) == "model" else None

    def _of_eloquent(self, call: Node, owner: Held, context: Context) -> Held | None:
        name = context.source.called(call)
        if name in _NO_MODELS or (name == "all" and owner.many):
            return None
        if name in _NEW_MODEL:
            return Held(owner.model, frozenset())
        if name in _MANY or name.startswith(_ONE):
            return Held(owner.model, owner.paths, many=name in _MANY and not owner.many)
        is_same = owner.is_query or name in _SAME or (owner.many and name in _SAME_COLLECTION)
        return owner._replace(paths=self._loaded_by(call, owner, context)) if is_same else None

    def _loaded_by(self, call: Node, owner: Held, context: Context) -> frozenset[Path]:
        """The relations that are loaded after one of Eloquent's own methods."""
        name = context.source.called(call)
        given = arguments(call)[: 1 if name in ("setrelation", "withwherehas") else None]
        is_naming = name in (*_LOADS, *_UNLOADS)
        named = {path for node in given if is_naming for path in paths_in(self._revision, node, context)}
        if name in _UNLOADS:
            return frozenset(path for path in owner.paths if path[:1] not in named)
        kept = () if name in _CLEARS else self.fetched(owner.model).paths if name == "fresh" else owner.paths
        return frozenset([*kept, *named])

    def _inferred(self, node: Node, moment: Moment) -> Held | None:
        return self.of_type(self._revision.documented.values(node, moment.context))


def _joined(choices: Iterable[Held | None]) -> Held | None:
    """A relation counts as loaded if it is in any of them."""
    found = [held for held in choices if held]
    if not found:
        return None
    same = (held.paths for held in found if held.model == found[0].model)
    return found[0]._replace(paths=frozenset().union(*same))

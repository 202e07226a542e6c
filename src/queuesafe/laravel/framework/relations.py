"""The relations that a model declares, and those that it loads by itself."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.stubs import foreign, inherits_method
from queuesafe.php.body.calls import argument
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.locals import only_assignment
from queuesafe.php.body.references import calls_in
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, decode, fold
from queuesafe.php.model.syntax import (
    CLOSURES,
    METHOD_CALLS,
    arguments,
    descendants,
    enclosing,
    field,
    operator,
    parts,
    returned,
    unwrap,
)

_TO_ONE = ("hasone", "hasonethrough", "belongsto", "morphone", "morphto")
_TO_MANY = ("hasmany", "hasmanythrough", "belongstomany", "morphmany", "morphtomany", "morphedbymany")
RELATION_MAKERS = (*_TO_ONE, *_TO_MANY)
# After one of these, a chain of calls is a result and no longer a relation.
_RESULTS = (
    "get",
    "first",
    "firstorfail",
    "sole",
    "find",
    "count",
    "exists",
    "pluck",
    "value",
    "sum",
    "paginate",
)

# Laravel's relations and those of packages, by the names of their classes.
_RELATION_CLASS = r"Relation|\\(?:Has|BelongsTo|Morph)\w*$"
_MAY_BE_ANYTHING = (
    "variable_name",
    "function_call_expression",
    "object_creation_expression",
    "match_expression",
)
# The most steps of a dotted name. `$with` lists that name each other would never end.
DEEPEST = 5
Path = tuple[str, ...]


class Relation(NamedTuple):
    # The related model's class. Empty for `morphTo()`, or where it cannot be worked out.
    target: str = ""
    many: bool = False
    # What it loads on the related models, by a `with()` of its own.
    loads: tuple[Path, ...] = ()


class RelationStep(NamedTuple):
    """One part of a dotted name, with the model that has it."""

    model: Shape
    relation: str

    def is_on(self, model: Shape, name: str) -> bool:
        return fold(self.relation) == fold(name) and model.is_a(self.model.name)


@remembered
def relation(revision: Revision, model: Shape, name: str, depth: int = 0) -> Relation | None:
    method = model.methods.get(fold(name))
    if method is None or depth > len(model.methods):
        return None
    if found := [*_relations_returned(revision, model, method, depth)]:
        is_one_model = all(each.target == found[0].target for each in found)
        return found[0] if is_one_model else Relation("", found[0].many)
    declared = "|".join(method.return_type or ())
    return Relation("", "Many" in declared) if "\\Relations\\" in declared else None


def _relations_returned(revision: Revision, model: Shape, method: Method, depth: int) -> Iterator[Relation]:
    source, context = method.source, context_of(method, model.declared)
    for chain in _returned_chains(method):
        called = [source.called(call) for call in chain]
        if called[0] in RELATION_MAKERS or called[0].startswith("through"):
            given = argument(chain[0], source, 0, "related") if called[0] in RELATION_MAKERS else None
            target = revision.evaluator.text(given, context) if given and called[0] != "morphto" else None
            found: Relation | None = Relation((target or "").lstrip("\\"), called[0] not in _TO_ONE)
        else:
            found = relation(revision, model, called[0], depth + 1)
        if found and not any(word in _RESULTS for word in called):
            given_to_with = (a for call in chain if source.called(call) == "with" for a in arguments(call))
            loads = (path for node in given_to_with for path in paths_in(revision, node, context))
            yield Relation(found.target, found.many and "one" not in called, (*found.loads, *loads))


def can_load(revision: Revision, model: Shape, name: str) -> bool:
    """Whether a worker can load a relation, as far as this repository and the stubs show."""
    method = model.methods.get(fold(name))
    if method is None:
        return inherits_method(model, name) or "__call" in model.methods or _is_registered(revision, name)
    if not method.public or any(parameter.required for parameter in method.parameters):
        return False
    if relation(revision, model, name):
        return True
    results = [] if method.is_abstract or method.source.is_stub else returned(method.node)
    return not _returns_other_type(method) and not any(
        _is_no_relation(node, method.source) for node in results
    )


def _returns_other_type(method: Method) -> bool:
    """As `Attribute`, `string` or a model. Only a relation, or what says nothing, can be one."""
    names = method.return_type or {"mixed"}
    return not any(name in ("mixed", "object") or re.search(_RELATION_CLASS, name) for name in names)


def _is_no_relation(node: Node, source: Source) -> bool:
    """A loaded relation such as `$this->team`, a constant, or the result of a query."""
    if node.type in METHOD_CALLS and source.called(node) not in _RESULTS:
        # `$this->teams->where(...)` filters a collection that is already loaded.
        return _is_no_relation(unwrap(field(node, "object")), source)
    if node.type == "scoped_call_expression":
        return source.called(node) in _RESULTS
    if node.type == "conditional_expression" or operator(node) == "??":
        return all(_is_no_relation(unwrap(side), source) for side in parts(node)[-2:])
    return node.type not in _MAY_BE_ANYTHING


def missing_step(revision: Revision, model: Shape, path: Path) -> tuple[Shape, str] | None:
    """The first step of a dotted name that a worker surely cannot load, with the model that lacks it."""
    if not path or (fold(path[0]) not in model.methods and foreign(model)):
        return None
    if not can_load(revision, model, path[0]):
        return model, path[0]
    following = related(revision, model, path[0])
    return missing_step(revision, following, path[1:]) if following else None


def related(revision: Revision, model: Shape, name: str) -> Shape | None:
    found = relation(revision, model, name)
    return revision.codebase.shape(found.target) if found and found.target else None


@remembered
def always_loaded(revision: Revision, model: Shape) -> list[Path]:
    """Its `$with`."""
    lists = ((p.default, context_of(p)) for p in model.properties if p.name == "with" and p.default)
    return [path for node, context in lists for path in paths_in(revision, node, context)]


def listed_paths(
    revision: Revision, model: Shape, loaded: Collection[Path], depth: int = DEEPEST
) -> Iterator[tuple[RelationStep, ...]]:
    """The dotted names that a payload lists: those loaded, and what the related models load by themselves."""
    for name in sorted({path[0] for path in loaded}) if depth else ():
        if found := relation(revision, model, name):
            yield (RelationStep(model, name),)
            if following := related(revision, model, name):
                inner = [*found.loads, *always_loaded(revision, following), *below(loaded, name)]
                yield from (
                    (RelationStep(model, name), *p)
                    for p in listed_paths(revision, following, inner, depth - 1)
                )


def below(paths: Iterable[Path], name: str) -> list[Path]:
    """`lines.product` for `order.lines.product`, below `order`."""
    return [path[1:] for path in paths if path[0] == name and path[1:]]


def paths_in(revision: Revision, node: Node, context: Context) -> Iterator[Path]:
    """The relations that an argument of `with()` or `load()` names."""
    node = unwrap(node)
    if node.type == "variable_name" and (given := only_assignment(node, context.source)):
        node = given
    if node.type == "array_creation_expression":
        for *key, last in filter(None, map(parts, parts(node))):
            inner = list(paths_in(revision, last, context))
            outer = list(paths_in(revision, key[0], context)) if key else []
            yield from (start + rest for start in outer or [()] for rest in [(), *inner] if start + rest)
    elif node.type in CLOSURES:
        # A constraint may load more, as in `fn ($query) => $query->with('product')`.
        calls = (c for c in descendants(node, *METHOD_CALLS) if context.source.called(c) == "with")
        own = (call for call in calls if enclosing(call, *CLOSURES) == node)
        yield from (path for call in own for a in arguments(call) for path in paths_in(revision, a, context))
    else:
        value = revision.evaluator.value(node, context)
        for item in [item for _, item in value.items] if value.kind == "array" else [value]:
            if item.kind == "string":
                yield tuple(decode(item.text).partition(":")[0].split("."))


def _returned_chains(method: Method) -> Iterator[list[Node]]:
    """Each `return $this->a()->b()`, as its calls from left to right."""
    for node in returned(method.node):
        chain = []
        while node.type in METHOD_CALLS:
            chain.append(node)
            node = unwrap(field(node, "object"))
        if chain and method.source.is_this(node):
            yield chain[::-1]


def _is_registered(revision: Revision, name: str) -> bool:
    calls = calls_in(revision.codebase, "resolveRelationUsing")
    named = ((given, Context(file.source)) for call, file in calls for given in arguments(call)[:1])
    return any(revision.evaluator.text(*each) == name for each in named)

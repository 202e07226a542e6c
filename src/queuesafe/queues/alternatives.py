"""The expressions from which a queue's name or a delay may take its value."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.framework.routing import Option
from queuesafe.laravel.reachability.outside_writes import outside_writes
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.given_values import argument_for, by_builders
from queuesafe.php.body.access import Access, classify
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.control import deciding_tests
from queuesafe.php.body.locals import local, reaching_writes
from queuesafe.php.body.references import calls_of, context_at
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import CALLS, descendants, enclosing, field, operator, parts, returned

# None stands for an expression that is out of sight.
Alternative = tuple[Node | None, Context]


@remembered
def worked_out(revision: Revision, option: Option) -> dict[Node, tuple[Context, bool]]:
    """The expressions read for an option so far, and whether each is an alternative. History watches them."""
    return {}


def alternatives(
    revision: Revision, node: Node, context: Context, only_sure: bool = False
) -> list[Alternative]:
    """`only_sure` leaves out those that may never get there, as from a call of some method of that name."""
    found: list[Node] = []
    if only_sure and _is_tested_first(node, context.source):
        return []
    if node.type == "conditional_expression":
        truth = revision.evaluator.value(field(node, "condition"), context).truth
        found = parts(node)[-2:] if truth is None else [parts(node)[-2 if truth else -1]]
    elif operator(node) == "??":
        found = parts(node)
    elif node.type == "match_expression":
        found = [parts(arm)[-1] for arm in parts(field(node, "body")) if parts(arm)]
    elif node.type == "array_creation_expression":
        found = [parts(item)[-1] for item in parts(node) if parts(item)]
    elif node.type == "subscript_expression" and not revision.evaluator.value(parts(node)[-1], context).exact:
        found = parts(node)[:1]
    elif node.type == "variable_name":
        return [*_of_local(revision, node, context, only_sure)]
    elif name := context.source.own_property(node):
        return [*_of_property(revision, name, context)]
    elif node.type in CALLS:
        own = (m for m in revision.declared.callees(node, context) if revision.codebase.owns(m.owner))
        return [(r, context_of(m, context.runtime)) for m in own for r in returned(m.node)]
    return [(choice, context) for choice in found]


def _is_tested_first(node: Node, source: Source) -> bool:
    """For more than being set, as by `in_array($queue, [...])`."""
    alike = (each for test, _ in deciding_tests(node, source) for each in descendants(test, node.type))
    same = (each for each in alike if source.code(each) == source.code(node))
    return any(classify(each, source).kind not in ("test", "guarded") for each in same)


def _of_local(revision: Revision, node: Node, context: Context, only_sure: bool) -> Iterator[Alternative]:
    variable = local(node, context.source)
    last, others = reaching_writes(variable, node)
    yield from ((_written(write), context) for write in (last, *others) if write)
    if last or not variable.parameter:
        return
    at, default = variable.parameter.start_byte, variable.parameter.child_by_field_name("default_value")
    methods = context.host.methods.values() if context.host else ()
    declared = (
        (method, each) for method in methods for each in method.parameters if each.node.start_byte == at
    )
    given = [each for pair in declared for each in _passed(revision, *pair, context, only_sure)]
    if any(argument for argument, _ in given):
        yield from given
    else:  # A default of null only hands the choice to the callers.
        yield from ((each, context) for each in (None, default) if not each or each.type != "null")


def _written(write: Access) -> Node | None:
    """For the item of a `foreach`, the whole array."""
    loop = None if write.other else enclosing(write.node, "foreach_statement")
    if loop and write.node in (item := parts(loop)[1], *parts(item)[-1:]):
        return parts(loop)[0]
    return write.other if write.kind in ("assign", "fill") else None


def _passed(
    revision: Revision, method: Method, parameter: Parameter, context: Context, only_sure: bool
) -> Iterator[Alternative]:
    if method.name.lower() != "__construct":
        for call, file in calls_of(revision.declared, method.node, method.source):
            inside = context_at(file, call)
            is_counted = not only_sure or revision.declared.callees(call, inside)
            yield argument_for(call, inside, method, parameter)[:2] if is_counted else (None, inside)
    elif shape := _shape_of_this(revision, context):
        if shape.methods["__construct"].declaration == method.declaration:
            yield from (given[:2] for given in by_builders(revision, shape, parameter))
        code = behaviour(revision, shape)
        for caller in code.methods:
            for name, callee in code.calls(caller).items():
                if callee.declaration == method.declaration and name.parent:
                    yield argument_for(name.parent, context_of(caller, shape.declared), method, parameter)[:2]


def _of_property(revision: Revision, name: str, context: Context) -> Iterator[Alternative]:
    shape = _shape_of_this(revision, context)
    prop = shape and shape.property_named(name)
    if not shape or not prop or prop.source.is_stub:
        return
    code = behaviour(revision, shape)
    if prop.default and not assigned(revision, shape, prop).always:
        yield prop.default, context_of(prop, shape.declared)
    for method, write in code.writes(code.touching(prop), prop):
        yield _written(write), context_of(method, shape.declared)
    yield from ((_written(write), inside) for write, inside in outside_writes(revision, shape, prop))


def _shape_of_this(revision: Revision, context: Context) -> Shape | None:
    owner = context.runtime or context.host
    return revision.codebase.shape_of(owner) if owner else None

"""The keys of an array that a property holds, where the source spells them all out."""

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.property_values import assigned, default_of
from queuesafe.laravel.serialization.given_values import given_to
from queuesafe.php.body.access import WRITES, classify, may_change
from queuesafe.php.body.constants import Context
from queuesafe.php.model.declarations import Property, read_parameters
from queuesafe.php.model.operators import array_key
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import FUNCTIONS, arguments, enclosing, operator, parts, unwrap
from queuesafe.php.model.values import MIXED, NULL, Value

_Items = dict[Value, Value]


def stored_arrays(revision: Revision, shape: Shape, prop: Property) -> list[Value] | None:
    """One for each place that gives the property an array. None if any comes from outside."""
    found = [
        node and outline(revision, node, context) for node, context, _ in given_to(revision, shape, prop)
    ]
    if not assigned(revision, shape, prop).always and (default := default_of(revision, prop)):
        found += [default] if found else [None]
    arrays = [value for value in found if value and value.kind == "array" and value.exact]
    return list(dict.fromkeys(arrays)) if arrays and len(arrays) + found.count(NULL) == len(found) else None


def outline(revision: Revision, node: Node, context: Context) -> Value:
    """An array with all its keys, whose values are `mixed` unless they are constant."""
    items = _items(revision, unwrap(node), context)
    if items is not None:
        return Value("array", tuple(items.items()))
    value = revision.constants.value(node, context)
    return value if value.exact else MIXED


def _items(revision: Revision, node: Node, context: Context) -> _Items | None:
    if node.type == "variable_name":
        return _in_variable(revision, node, context)
    if node.type == "array_creation_expression":
        pairs = [parts(element) for element in parts(node)]
        keys = [revision.constants.value(pair[0], context) if len(pair) == 2 else MIXED for pair in pairs]
        values = (outline(revision, pair[-1], context) for pair in pairs)
        return dict(zip(map(array_key, keys), values, strict=True)) if all(k.exact for k in keys) else None
    function = context.source.called(node) if node.type == "function_call_expression" else ""
    if function == "compact":
        names = [revision.constants.value(name, context) for name in arguments(node)]
        return dict.fromkeys(names, MIXED) if all(name.kind == "string" for name in names) else None
    if function == "array_merge" or operator(node) == "+":
        merged = [outline(revision, each, context) for each in (arguments(node) or parts(node)[::-1])]
        is_known = all(each.kind == "array" for each in merged)
        return {key: item for each in merged for key, item in each.items} if is_known else None
    return None


def _in_variable(revision: Revision, node: Node, context: Context) -> _Items | None:
    """Every key that the function gives the variable before this point, on any branch."""
    source = context.source
    function, name = enclosing(node, *FUNCTIONS) or source.root, source.text(node)
    if any(f"${parameter.name}" == name for parameter in read_parameters(function, source, context.host)):
        return None
    items: _Items | None = None
    for use in (use for use in source.variables(name, function) if use.start_byte < node.start_byte):
        access, around = classify(use, source), use.parent or use
        if access.other and access.other.end_byte >= node.end_byte:
            continue  # The statement in which it stands.
        if (
            access.kind == "assign"
            and access.other
            and (given := outline(revision, access.other, context)).kind == "array"
        ):
            items = dict(given.items) if items is None else dict.fromkeys([*items, *dict(given.items)], MIXED)
        elif access.kind == "append" and items is not None and len(parts(around)) == 2:
            key = revision.constants.value(parts(around)[1], context)
            if not key.exact:
                return None
            items[array_key(key)] = MIXED
        elif access.kind in WRITES or may_change(use, source):
            return None
    return items

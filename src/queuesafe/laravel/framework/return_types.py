"""What everyday functions and model queries return."""

import re

from tree_sitter import Node

from queuesafe.laravel.framework import names
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.destinations import is_from_container
from queuesafe.php.body.inference import Inference, inside
from queuesafe.php.body.locals import only_assignment
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CLOSURES,
    METHOD_CALLS,
    NAMES,
    PROPERTY_FETCHES,
    arguments,
    chain_start,
    field,
    only_result,
    part,
    parts,
    returned,
    unwrap,
)
from queuesafe.php.model.values import MIXED, Value, Values, values_of

_ONE_MODEL = (
    *("find", "findorfail", "first", "firstorfail", "firstwhere", "sole"),
    *("create", "make", "firstorcreate", "updateorcreate"),
)
_RETURNS = {
    **dict.fromkeys(
        ("trim", "strtolower", "strtoupper", "sprintf", "implode", "md5", "strval", "uniqid"), "string"
    ),
    **dict.fromkeys(("json_encode", "serialize", "base64_encode", "encrypt"), "string"),
    **dict.fromkeys(("count", "time", "strlen", "intval", "random_int"), "int"),
    **dict.fromkeys(("explode", "array_keys", "array_values", "array_merge", "array_filter"), "array"),
}
_SAME_MODEL = (
    *("load", "loadmissing", "loadcount", "loadmorph", "fresh", "refresh", "replicate"),
    *("withoutrelations", "setrelation", "unsetrelation", "unsetrelations", "fill", "forcefill"),
)
# The framework's other methods on a job, a mailable or a notification are its setters.
_NOT_SETTERS = r"to\w+|(?:get|is|has|should|via|broadcast)\w*|all|render|batch|attempts|only|except"


def helper_result(inference: Inference, call: Node, context: Context) -> Values | None:
    name = context.source.called(call)
    if service := _service(call, inference, context):
        return frozenset([Value("object", service)])
    if call.type == "function_call_expression":
        return _function_result(name, arguments(call), inference, context)
    if call.type in PROPERTY_FETCHES:
        return _fetched(name, inference.values(field(call, "object"), context), inference)
    if call.type in METHOD_CALLS and name == "toarray":
        return frozenset([Value("array")])
    if call.type == "scoped_call_expression" and name in ("parse", "now", "today", "createfromformat"):
        date = inference.codebase.shape(context.class_named(field(call, "scope")))
        return frozenset([Value("object", date.name)]) if date and date.is_a("DateTimeInterface") else None
    if call.type in METHOD_CALLS and name in _SAME_MODEL:
        return inference.values(field(call, "object"), context)
    if call.type in METHOD_CALLS and name == "map":
        return _made_by(arguments(call), inference, context) | {MIXED}
    if name not in (*_ONE_MODEL, "get", "all"):
        return None
    call = chain_start(call)
    if call.type != "scoped_call_expression" or field(call, "scope").type not in (*NAMES, "relative_scope"):
        return None
    model = inference.codebase.shape(context.class_named(field(call, "scope")))
    if not model or not model.is_a(names.MODEL):
        return None
    one = [Value("object", model.name)]
    return frozenset(one) if name in _ONE_MODEL else inside(one) | {Value("object", names.MODEL_COLLECTION)}


def behind_facade(inference: Inference, facade: Shape) -> Shape | None:
    """Known only where `getFacadeAccessor()` names a class."""
    accessor = facade.methods.get("getfacadeaccessor")
    result = accessor and only_result(accessor.node)
    name = accessor and result and inference.evaluator.text(result, context_of(accessor, facade.declared))
    return inference.codebase.shape(name) if name and "\\" in name else None


def _service(call: Node, inference: Inference, context: Context) -> str | None:
    """The class that a call asks the container for."""
    asked = arguments(call) if is_from_container(call, context.source) else []
    service = (inference.evaluator.text(asked[0], context) or "").lstrip("\\") if asked else ""
    return service if "\\" in service else None


def _fetched(name: str, receivers: Values, inference: Inference) -> Values | None:
    """A model's `id`, or an enum's `name` or `value`."""
    shapes = [
        inference.codebase.shape(receiver.class_name or "") for receiver in receivers if receiver.class_name
    ]
    shape = shapes[0] if len(shapes) == len(receivers) == 1 else None
    if shape and shape.is_a(names.MODEL) and name == "id":
        return frozenset([Value("int")])
    if shape and shape.declared.kind == "enum":
        backing = shape.declared.source.word(part(shape.declared.node, "primitive_type"))
        return values_of(frozenset([backing if name == "value" and backing else "string"]))
    return None


def _made_by(given: list[Node], inference: Inference, context: Context) -> Values:
    """The objects that a mapping closure makes."""
    results = (result for node in given[:1] if node.type in CLOSURES for result in returned(node))
    return inside(value for result in results for value in inference.values(result, context))


def _function_result(name: str, given: list[Node], inference: Inference, context: Context) -> Values | None:
    if name in _RETURNS:
        return values_of(frozenset([_RETURNS[name]]))
    if name == "compact":
        variables = (f"${inference.evaluator.text(node, context)}" for node in given)
        return inside(
            v for variable in variables for v in inference.variable(variable, given[0], context)
        ) | {Value("array")}
    if name == "array_map":
        return _made_by(given, inference, context) | {Value("array")}
    if name in ("now", "today"):
        return frozenset([Value("object", names.CARBON)])
    if name == "collect":
        items = inference.values(given[0], context) if given else ()
        return frozenset(item for item in items if item.kind == "inner") | {
            Value("instance", names.COLLECTION)
        }
    return None


def returns_itself(shape: Shape, name: str) -> bool:
    """Whether a method of a class may give back the object, or another of its class."""
    method = shape.methods.get(name)
    if method is None or (method.source.is_stub and not method.return_type):
        is_queue_class = any(map(shape.is_a, (names.QUEUEABLE, names.MAILABLE, names.NOTIFICATION)))
        if shape.is_a(names.MODEL):
            return name in _SAME_MODEL
        is_named_so = name.startswith(("on", "with", "set", "delay", "chain", "through", "after"))
        return (is_queue_class or is_named_so) and not re.fullmatch(_NOT_SETTERS, name)
    if (type_ := method.return_type) and type_.isdisjoint(("mixed", "object")):
        return any(map(shape.is_a, type_))
    return any(_may_be_itself(shape, result, method.source) for result in returned(method.node))


def _may_be_itself(shape: Shape, result: Node, source: Source) -> bool:
    if result.type == "variable_name":
        result = unwrap(only_assignment(result, source) or result)
    inner = parts(result)[0] if parts(result) else result
    if result.type in METHOD_CALLS:
        name = source.called(result)
        is_setter = name not in shape.methods and returns_itself(shape, name)
        return is_setter and _may_be_itself(shape, unwrap(inner), source)
    if result.type == "function_call_expression" and source.called(result) == "tap":
        return any(_may_be_itself(shape, given, source) for given in arguments(result)[:1])
    is_made = result.type in ("clone_expression", "object_creation_expression")
    return source.word(inner if is_made else result) in ("$this", "static", "self")

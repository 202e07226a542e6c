"""What PHP or Laravel throws where a read gets a value that it is not made for."""

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.laravel.worker.object_uses import is_logging
from queuesafe.laravel.worker.value_reads import receivers
from queuesafe.php.body.access import classify
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.comparisons import backing_fetch, cases_by_backing, enum_looked_up
from queuesafe.php.body.context import Context
from queuesafe.php.body.destinations import receiver_text
from queuesafe.php.body.flow import Read
from queuesafe.php.model.operators import array_key
from queuesafe.php.model.source import short
from queuesafe.php.model.spelling import show
from queuesafe.php.model.syntax import (
    CALLS,
    METHOD_CALLS,
    PROPERTY_FETCHES,
    arguments,
    field,
    operator,
    parts,
    tests_of,
)
from queuesafe.php.model.types import spell
from queuesafe.php.model.values import MIXED, NULL, Value

_ZERO = Value("int", 0)
_CONSTANT_ARRAYS = ("class_constant_access_expression", "array_creation_expression")
_ARRAY_FIRST = (
    *("array_chunk", "array_column", "array_diff", "array_filter", "array_flip", "array_keys"),
    *("array_reduce", "array_reverse", "array_slice", "array_sum", "array_unique", "array_values", "count"),
)
# PHP's functions that refuse anything but an array, with the position of that argument.
_TAKE_ARRAY = dict.fromkeys(_ARRAY_FIRST, 0) | dict.fromkeys(
    ("array_key_exists", "array_map", "implode", "in_array"), 1
)
_TEXT_FIRST = (
    *(
        "base64_decode",
        "json_decode",
        "unserialize",
        "md5",
        "strtotime",
        "strlen",
        "strpos",
        "substr",
        "trim",
    ),
    *("strtolower", "strtoupper", "ucfirst", "str_contains", "str_starts_with", "str_ends_with"),
)
# Those that refuse an array or an enum's case.
_TAKE_TEXT = dict.fromkeys(_TEXT_FIRST, 0) | dict.fromkeys(("explode", "preg_match"), 1)
# Laravel's log takes the context only as an array, and its HTTP client the headers.
_LOG_LEVELS = ("emergency", "alert", "critical", "error", "warning", "notice", "info", "debug", "logger")
_ON_HTTP = ("withheaders", "withoptions", "withqueryparameters", "withurlparameters")


def failure(revision: Revision, read: Read, value: Value) -> str | None:
    node, source = read.access.node, read.source
    for getter in revision.declared.callees(node, read.context) if read.is_by_getter else ():
        if (type_ := getter.return_type) and fit(value, type_, revision, coerces=True) == "refused":
            return f"{getter.name}() must return {spell(type_)}, not {value.class_name or value.kind}"
    if value.kind == "case" and (fetch := backing_fetch(node, source)):
        backing = revision.evaluator.named.backing(value)
        return _not_listed(revision, fetch, read.context, backing)
    while node.parent and node.parent.type == "parenthesized_expression":
        node = node.parent
    around, given = node.parent or node, value.class_name or value.kind
    if read.access.kind in ("use", "test") and parts(around)[0] == node and not value.class_name:
        is_nullsafe = value == NULL and read.access.kind == "test"
        if not is_nullsafe and (error := _as_object_or_array(around, read, value)):
            return error
    if around.type == "encapsed_string" or operator(around) == ".":
        shape = revision.codebase.shape(given) if value.class_name else None
        if value.kind == "array" or (shape and shape.declared.kind == "enum"):
            return f"it cannot convert {given} to a string"
    if operator(around) in ("/", "%") and field(around, "right") == node and value in (NULL, _ZERO):
        return "Division by zero"
    if error := _not_listed(revision, read.access.node, read.context, value):
        return error
    call = call_taking(read.access.node)
    if call and call.type in CALLS and (error := _as_argument(call, source.called(call), read, value)):
        return error
    for callee, parameter in receivers(revision, read):
        is_nullable = value == NULL and parameter.default and parameter.default.type == "null"
        type_ = None if is_nullable else parameter.type
        if type_ and fit(value, type_, revision, coerces=True) == "refused":
            return f"{callee.name}(): ${parameter.name} must be of type {spell(type_)}, {given} given"
    return None


def _as_object_or_array(around: Node, read: Read, value: Value) -> str | None:
    name = read.source.text(field(around, "name"))
    if around.type in PROPERTY_FETCHES:
        return f'Attempt to read property "{name}" on {value.kind}'
    if around.type in METHOD_CALLS:
        return f"Call to a member function {name}() on {value.kind}"
    if around.type == "foreach_statement" and value.kind != "array":
        return f"foreach() argument must be of type array|object, {value.kind} given"
    if around.type == "subscript_expression" and value.kind not in ("array", "string"):
        return f"Trying to access array offset on {value.kind}"
    is_empty = around.type == "subscript_expression" and value == Value("array", ())
    return f"Undefined array key {read.source.code(parts(around)[-1])}" if is_empty else None


def _as_argument(call: Node, name: str, read: Read, value: Value) -> str | None:
    position = arguments(call).index(read.access.node)
    if name == "findorfail" and not position and value in (NULL, _ZERO, Value("string", b"")):
        return "ModelNotFoundException"
    if name in ("array_chunk", "intdiv") and position == 1 and value == _ZERO:
        return f"{name}() cannot take 0"
    is_no_text = value.kind in ("array", "case")
    if is_no_text and _TAKE_TEXT.get(name) == position and call.type == "function_call_expression":
        return f"{name}() needs a string, {short(value.class_name or value.kind)} given"
    is_refused = value.kind != "array" and not (name == "count" and value.class_name)
    if is_refused and _takes_array(call, name, position, read.context):
        return f"{name}() needs an array, {short(value.class_name or value.kind)} given"
    return None


def _takes_array(call: Node, name: str, position: int, context: Context) -> bool:
    if name in _LOG_LEVELS:
        return position == 1 and is_logging(call, context)
    if name in _ON_HTTP:
        return receiver_text(call, context.source).startswith("http ")
    is_listed = _TAKE_ARRAY.get(name) == position or name == "array_merge"
    return is_listed and call.type == "function_call_expression"


def _not_listed(revision: Revision, node: Node, context: Context, value: Value) -> str | None:
    """Where only some values will do: in a `match`, as the key of a constant array, or in `Enum::from()`."""
    around, evaluator = node.parent or node, revision.evaluator
    choice = around.parent or around
    if not value.exact:
        return None
    if choice.type == "match_expression" and field(choice, "condition") == around:
        arms = parts(field(choice, "body"))
        listed = [evaluator.value(test, context) for arm in arms for test in tests_of(arm)]
        error = f"Unhandled match case {show(value)}" if all(map(tests_of, arms)) else None
    elif enum := enum_looked_up(evaluator, node, context):
        listed, value = [*map(array_key, cases_by_backing(evaluator, enum))], array_key(value)
        error = f"{show(value)} is not a valid backing value for enum {enum.name}"
    elif around.type == "subscript_expression" and parts(around)[0].type in _CONSTANT_ARRAYS:
        table, value = evaluator.value(parts(around)[0], context).entries, array_key(value)
        listed = [key for key, _ in table.items] if table and not table.is_open else [MIXED]
        is_guarded = classify(around, context.source).kind == "guarded"
        error = None if is_guarded else f"Undefined array key {show(value)}"
    else:
        return None
    return error if all(each.exact and each != value for each in listed) else None

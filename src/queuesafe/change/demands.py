"""What a method asks of the values that it is given, and whether an edit has it ask for more."""

from collections import Counter

from tree_sitter import Node

from queuesafe.change.edited_uses import PARAMETER, uses_of
from queuesafe.change.twins import twin_in
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.calls import call_taking
from queuesafe.php.model.declarations import Class, Method
from queuesafe.php.model.source import Source, once, short
from queuesafe.php.model.syntax import arguments, descendants
from queuesafe.php.model.types import admits_array

_NAMING_A_CASE = (
    "class_constant_access_expression",
    "string",
    "encapsed_string",
    "integer",
    "match_default_expression",
)


def methods_asking_more(declared: Class, other: Revision) -> list[Method]:
    """Those that in the other revision may fail on an argument that they took, or pass over its value."""
    twin = twin_in(other, declared)
    pairs = ((was, twin.methods.get(name)) for name, was in declared.methods.items()) if twin else ()
    return [was for was, now in pairs if now and now.parameters and _asks_more(was, now)]


def may_handle_fewer_cases(declared: Class, other: Revision) -> bool:
    """Whether it is an enum that loses an arm, a key or a backing value."""
    twin = twin_in(other, declared) if declared.kind == "enum" else None
    return bool(twin and twin is not declared and _cases_named(declared) - _cases_named(twin))


def _cases_named(enum: Class) -> Counter[str]:
    members = (*enum.cases.values(), *enum.constants.values(), *(m.node for m in enum.methods.values()))
    return Counter(enum.source.code(node) for each in members for node in descendants(each, *_NAMING_A_CASE))


def _asks_more(was: Method, now: Method) -> bool:
    if was.text == now.text:
        return False
    pairs = zip(was.parameters, now.parameters, strict=False)
    if any(new.type and old.type and not old.type <= new.type for old, new in pairs):
        return True
    if any(admits_array(each.type) for each in now.parameters) and keys_read(now) - keys_read(was):
        return True
    before, after = ({u for u in uses_of(m.node, m.source) if u.name == PARAMETER} for m in (was, now))
    is_open = any(each.type is None for each in now.parameters)
    return any(use.kind in ("guarded", "arm") for use in before - after) or (
        is_open and any(use.kind == "use" for use in after - before)
    )


def keys_read(method: Method) -> set[str]:
    """The code of each key in `$a['key']`, `['key' => $a] =` or `data_get($a, 'key')`."""
    source = method.source
    return {
        source.code(key)
        for key in possible_keys(method)
        if (key.parent or key).type in ("subscript_expression", "list_literal")
        or key in keys_asked_for(call_taking(key) or key, source)
    }


def possible_keys(method: Method) -> list[Node]:
    """Its strings and class constants."""
    found = descendants(method.node, "string", "encapsed_string", "class_constant_access_expression")
    return once(method.source.remembered, (possible_keys, method.declaration), lambda: [*found])


def keys_asked_for(call: Node, source: Source) -> list[Node]:
    """The key of `data_get()` or `Arr::get()`."""
    scope = short(source.word(call.child_by_field_name("scope")))
    is_getter = (scope, source.called(call)) in (("", "data_get"), ("arr", "get"))
    return arguments(call)[1:2] if is_getter else []

"""What a local variable may hold: where it is mentioned, and which writes can reach a mention."""

from typing import NamedTuple, cast

from tree_sitter import Node

from queuesafe.php.body.access import WRITES, Access, classify, may_change
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import Context, Evaluate
from queuesafe.php.model.literals import literal
from queuesafe.php.model.operators import (
    binary,
    with_items,
)
from queuesafe.php.model.source import Source, once
from queuesafe.php.model.syntax import (
    CLOSURES,
    FUNCTIONS,
    LOOPS,
    ancestors,
    arguments,
    chain_start,
    contains,
    descendants,
    enclosing,
    field,
    operator,
    part,
    parts,
    unwrap,
)
from queuesafe.php.model.values import MIXED, NO_ENTRIES, Value, array_of, either


class Local(NamedTuple):
    """One variable. A closure that captures it shares it, and one that does not has another of that name."""

    # The function that it belongs to, or the file's root.
    function: Node
    # Its declaration among that function's parameters.
    parameter: Node | None
    # In source order, without that declaration.
    mentions: list[Node]
    # What may change it in ways that cannot be followed, as `unset()` does, is an `update` with no value.
    writes: list[Access]


def local(variable: Node, source: Source) -> Local:
    return local_named(source.text(variable), variable, source)


def local_named(name: str, place: Node, source: Source) -> Local:
    """The `$name` that code at some place means."""
    function, parameter = _owner(name, place, source)
    if (function, name) not in source.remembered:
        mentions = [
            node
            for node in source.variables(name, function)
            if not (parameter and contains(parameter, node)) and _owner(name, node, source)[0] == function
        ]
        writes = [write for node in mentions for write in _writes_at(node, source)]
        source.remembered[function, name] = Local(function, parameter, mentions, writes)
    return cast("Local", source.remembered[function, name])


def reaching_writes(variable: Local, place: Node) -> tuple[Access | None, list[Access]]:
    """The last assignment that surely runs before a place, and the other writes that may follow that one."""
    earlier = [write for write in variable.writes if _ends(write) <= place.start_byte]
    last = _last_assignment(earlier, place)
    since = earlier[earlier.index(last) + 1 if last else 0 :]
    if len(earlier) == len(variable.writes):
        return last, since
    # A loop comes round again, and a closure may be called at any time.
    repeated = [
        around
        for around in ancestors(place)
        if around.type in (*LOOPS, *CLOSURES) and not (last and contains(around, last.node))
    ]
    is_shared = any(map(_captures_by_reference, repeated))
    loops = [around for around in repeated if around.type in LOOPS]
    later = (
        write
        for write in variable.writes
        if _ends(write) > place.start_byte
        and (is_shared or any(contains(loop, write.node) for loop in loops))
    )
    return last, [*since, *later]


def _last_assignment(writes: list[Access], place: Node) -> Access | None:
    assignments = (w for w in reversed(writes) if w.kind == "assign" and _ends(w) <= place.start_byte)
    return next((write for write in assignments if surely_precedes(write, place)), None)


def surely_precedes(write: Access, place: Node) -> bool:
    """Whether a write is a statement of its own, in a block that the place comes later in."""
    statement = enclosing(write.node, "expression_statement", "foreach_statement")
    if statement is None or statement.type == "foreach_statement":
        return bool(statement and contains(field(statement, "body"), place) and not write.other)
    is_whole = _changing_expression(write).parent == statement
    block = statement.parent
    is_block = block is not None and block.type in (
        "compound_statement",
        "colon_block",
        "program",
        "case_statement",
    )
    return is_whole and is_block and statement.end_byte <= place.start_byte and contains(block, place)


def only_assignment(variable: Node, source: Source) -> Node | None:
    """The expression that a variable stands for at this mention, if there can be no other."""
    found = local(variable, source)
    last, others = reaching_writes(found, variable)
    writes = [last, *others] if last else others
    is_only = len(writes) == 1 and writes[0].kind == "assign" and (last or not found.parameter)
    return writes[0].other if is_only else None


def chain_origin(call: Node, source: Source) -> Node:
    """What a chain of calls starts from, also behind a local."""
    start = chain_start(call)
    given = only_assignment(start, source) if start.type == "variable_name" else None
    return chain_start(unwrap(given)) if given else start


def filled_from(variable: Local) -> list[Node]:
    """The expressions that are written to it, and those that a `foreach` takes it from."""
    loops = (enclosing(write.node, "foreach_statement") for write in variable.writes if not write.other)
    return [
        *(write.other for write in variable.writes if write.other),
        *(parts(loop)[0] for loop in loops if loop),
    ]


def drawn_from(node: Node, source: Source) -> list[Node]:
    """An expression, and each that may get into it by way of locals."""
    found, seen = [node], set[tuple[Node, str]]()
    for mention in (mention for each in found for mention in descendants(each, "variable_name")):
        variable = local(mention, source)
        if (key := (variable.function, source.text(mention))) not in seen:
            seen.add(key)
            found += (each for each in filled_from(variable) if each != node)
    return found


def is_passed_value(variable: Node, source: Source) -> bool:
    """Whether a mention of a parameter surely still holds what the caller passed."""
    found = local(variable, source)
    return found.parameter is not None and reaching_writes(found, variable) == (None, [])


def mentions_after(target: Node, source: Source) -> list[Node]:
    """The mentions that may see what a variable is given here, or as a parameter."""
    found = local(target, source)
    assignments = [write for write in found.writes if write.kind == "assign"]
    overwritten = {write.node for write in assignments}
    repeating = [around for around in ancestors(target) if around.type in (*LOOPS, *CLOSURES)]

    def may_see(mention: Node) -> bool:
        is_later = mention.start_byte > target.start_byte or any(contains(a, mention) for a in repeating)
        last = _last_assignment(assignments, mention) if is_later else None
        return is_later and (last is None or last.node.start_byte <= target.start_byte)

    return [node for node in found.mentions if node != target and node not in overwritten and may_see(node)]


def compacting(variable: Node, source: Source) -> list[Node]:
    """The calls of `compact()` that name a variable."""
    name = Value("string", source.raw(variable)[1:])
    calls = source.calls_to("compact", within=local(variable, source).function)
    return [call for call in calls if any(literal(given, source) == name for given in arguments(call))]


def _owner(name: str, place: Node, source: Source) -> tuple[Node, Node | None]:
    """The function that a variable belongs to, and its declaration if it is a parameter."""
    function = once(source.remembered, (_owner, place), lambda: enclosing(place, *FUNCTIONS))
    if function is None:
        return source.root, None
    return once(source.remembered, (_owner, name, function), lambda: _owner_inside(name, function, source))


def _owner_inside(name: str, function: Node, source: Source) -> tuple[Node, Node | None]:
    for parameter in parts(function.child_by_field_name("parameters")):
        if _declared_name(field(parameter, "name"), source) == name:
            return function, parameter
    captured = (_declared_name(n, source) for n in parts(part(function, "anonymous_function_use_clause")))
    is_shared = function.type in CLOSURES and (
        name == "$this" or function.type == "arrow_function" or name in captured
    )
    return _owner(name, function, source) if is_shared else (function, None)


def _declared_name(node: Node, source: Source) -> str:
    return source.text(parts(node)[-1] if node.type == "by_ref" else node)


def _writes_at(mention: Node, source: Source) -> list[Access]:
    access = classify(mention, source)
    if access.kind in WRITES:
        return [access]
    if enclosing(mention, "anonymous_function_use_clause") or not may_change(mention, source):
        return []
    call = call_taking(mention)
    if call and source.called(call) == "array_push":
        return [Access("append", mention, item) for item in arguments(call)[1:]]
    return [Access("update", mention)]


def _changing_expression(write: Access) -> Node:
    """The assignment or the call."""
    node = write.node
    while node.parent and node.parent.type in (
        "subscript_expression",
        "argument",
        "arguments",
        "list_literal",
    ):
        node = node.parent
    return node.parent or node


def _ends(write: Access) -> int:
    """`$a = f($a)` reads the variable before it writes it."""
    return (write.other or write.node).end_byte


def _captures_by_reference(closure: Node) -> bool:
    return any(node.type == "by_ref" for node in parts(part(closure, "anonymous_function_use_clause")))


def local_value(name: str, place: Node, context: Context, value: Evaluate) -> Value | None:
    variable = local_named(name, place, context.source)
    last, others = reaching_writes(variable, place)
    held = MIXED if variable.parameter and not last else None
    for write in filter(None, [last, *others]):
        written = _after(write, held, context, value)
        # If the only assignment has not run, the code fails on an undefined variable.
        if write == last or surely_precedes(write, place) or (held is None and write.kind == "assign"):
            held = written
        else:
            held = either(held or MIXED, written)
            is_in_loop = write.kind == "append" and _key_of(write) is None and enclosing(write.node, *LOOPS)
            held = array_of(held.entries.items, is_open=True) if is_in_loop and held.entries else held
    return None if held == MIXED else held


def _after(write: Access, held: Value | None, context: Context, value: Evaluate) -> Value:
    if write.other is None:
        return MIXED
    given, around = value(write.other, context), write.node.parent or write.node
    if write.kind == "assign":
        return given
    if write.kind != "append":
        return (held and binary(operator(around).removesuffix("="), held, given)) or MIXED
    key, entries = _key_of(write), held.entries if held else NO_ENTRIES
    if key and not entries:
        entries = NO_ENTRIES._replace(is_open=True)
    # `$a['b']['c'] = 1` says only that there is a key `b`.
    is_nested = around.type == (around.parent or around).type == "subscript_expression"
    return (
        with_items(entries, [(key and value(key, context), MIXED if is_nested else given)])
        if entries
        else MIXED
    )


def _key_of(write: Access) -> Node | None:
    """None for `$a[] =` and `array_push()`."""
    around = write.node.parent
    return next(iter(parts(around)[1:]), None) if around and around.type == "subscript_expression" else None

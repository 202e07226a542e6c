"""A key that the worker reads from a stored array, and that old payloads lack."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem
from queuesafe.judging.wording import already_queued, where_read
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_arrays import stored_arrays
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.worker.value_reads import reached_by
from queuesafe.php.body.constants import Context
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.operators import array_key
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode
from queuesafe.php.model.spelling import spell_value
from queuesafe.php.model.syntax import ancestors, contains, parts
from queuesafe.php.model.values import Value

_ANY_ARRAY = Value("array")
_TESTS = ("condition", "conditional_expressions", "value")
_BRANCHES = (
    *("if_statement", "else_if_clause", "conditional_expression"),
    *("case_statement", "match_conditional_expression"),
)


class _KeyRead(NamedTuple):
    read: Read
    # From the property down, as `['customer']['email']`.
    keys: tuple[Value, ...]
    node: Node


def missing_keys(
    restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot, edited: set[bytes], outside: bool
) -> Iterator[Problem]:
    """`outside` says that the edit is in a listener's code, and not in the class's own."""
    reader, writer, prop = restoration.reader, restoration.writer, arrival.prop
    found = _key_reads(
        reader, reached_by(reader, new, prop, _ANY_ARRAY, restoration.reads(arrival) if outside else None)
    )
    if not any(edited.intersection(_words_of_keys(each)) for each in found):
        return
    # A real payload shows its keys.
    real = [value for value in slot.values if value.kind == "array" and value.exact and value.items]
    arrays = (
        real
        if len(real) == len(slot.values)
        else slot.prop and stored_arrays(writer, restoration.old, slot.prop)
    )
    for array in arrays or ():
        if not any(_lacking(array, each.keys) for each in found):
            continue
        earlier = (
            reached_by(writer, restoration.old, slot.prop, array, restoration.earlier_reads(slot.prop))
            if slot.prop
            else []
        )
        needed = {_lacking(array, each.keys) for each in _key_reads(writer, earlier)}
        for each in _key_reads(reader, reached_by(reader, new, prop, array, restoration.reads(arrival))):
            keys = _lacking(array, each.keys)
            if not keys or keys in needed or not all(_lacking(other, keys) for other in arrays or ()):
                continue
            now = stored_arrays(reader, new, prop)
            is_supplied = now is None or not all(_lacking(other, keys) for other in now)
            if is_supplied and not _is_in_new_branch(restoration, new, each.read, array):
                problem = _describe(restoration, arrival, each, keys)
                yield problem._replace(arrival=None) if arrays is real else problem


def _key_reads(revision: Revision, reads: Sequence[Read]) -> list[_KeyRead]:
    found = []
    for read in (read for read in reads if read.access.kind == "use" and read.method):
        node, keys = read.access.node, []
        while node.parent and node.parent.type == "subscript_expression" and parts(node.parent)[0] == node:
            key = revision.constants.value(
                parts(node.parent)[-1], Context(read.source, read.method and read.method.host)
            )
            if key.kind != "string":
                break
            node = node.parent
            keys.append(array_key(key))
        if keys and not (node.parent and node.parent.type == "error_suppression_expression"):
            found.append(_KeyRead(read, tuple(keys), node))
    return found


def _tests_around(node: Node) -> list[Node]:
    branches = (around for around in ancestors(node) if around.type in _BRANCHES)
    tests = (test for branch in branches for name in _TESTS for test in branch.children_by_field_name(name))
    return [test for test in tests if not contains(test, node)]


def _words_of_keys(found: _KeyRead) -> list[bytes]:
    return re.findall(
        rb"\w+", found.read.source.content[found.read.access.node.end_byte : found.node.end_byte]
    )


def _lacking(array: Value, keys: tuple[Value, ...]) -> tuple[Value, ...]:
    """The keys up to the first that is surely not there."""
    for at, key in enumerate(keys):
        if array.kind != "array" or not array.exact:
            break
        if key not in (items := dict(array.items)):
            return keys[: at + 1]
        array = items[key]
    return ()


def _is_in_new_branch(restoration: Restoration, new: Shape, read: Read, array: Value) -> bool:
    """A condition that the edit added, and that cannot be worked out, may hold for new jobs alone."""
    assert read.method
    reader, code = restoration.reader, behaviour(restoration.reader, new)
    earlier = restoration.writer.codebase.find(read.method.owner.name)
    methods = [
        *behaviour(restoration.writer, restoration.old).methods,
        *(earlier.methods.values() if earlier else ()),
    ]
    old_code = b"".join(b"".join(method.source.raw(method.declaration).split()) for method in methods)
    known = {read.source.code(read.access.node): array}

    def is_new(test: Node, method: Method) -> bool:
        value = reader.constants.value(test, Context(method.source, method.host, known=known))
        is_label = test.type != "parenthesized_expression" and value.exact
        return (is_label or value.truth is None) and b"".join(method.source.raw(test).split()) not in old_code

    def is_inside(node: Node, method: Method, callers: tuple[Method, ...]) -> bool:
        if any(is_new(test, method) for test in _tests_around(node)):
            return True
        calls = [
            (n, m) for m in code.methods if m not in callers for n, c in code.calls(m).items() if c == method
        ]
        return bool(calls) and all(is_inside(name, caller, (*callers, caller)) for name, caller in calls)

    return is_inside(read.access.node, read.method, (read.method,))


def _describe(
    restoration: Restoration, arrival: Arrival, found: _KeyRead, keys: tuple[Value, ...]
) -> Problem:
    prop, names = arrival.prop, [decode(key.text) if key.kind == "string" else str(key.data) for key in keys]
    element = f"${prop.name}" + "".join(f"[{spell_value(key)}]" for key in keys)
    return Problem(
        restoration.name,
        ".".join([prop.name, *names]),
        f"{already_queued(restoration)} have no `{element}`, and the worker reads it.",
        f'Undefined array key "{names[-1]}"',
        "read it with `??`, and fall back on what the old code did",
        f"New {restoration.old.declared.short} payloads have no `{element}`, which an old worker reads.",
        None,
        Place(found.read.source, found.node),
        "key",
        where_read(found.read),
        arrival=arrival,
        trails=restoration.carrying,
    )

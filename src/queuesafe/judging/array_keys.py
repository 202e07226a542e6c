"""A key that the worker reads from a stored array, and that old payloads lack."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.change.demands import keys_asked_for
from queuesafe.judging.guarding_tests import is_behind_new_test, was_reached_before
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem, place_of
from queuesafe.judging.wording import already_queued, where_read
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.given_values import stored_arrays
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.worker.property_use import PropertyUse
from queuesafe.laravel.worker.value_reads import copied_to, reached_after
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.control import deciding_tests
from queuesafe.php.body.flow import Read
from queuesafe.php.model.operators import array_key, element
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode
from queuesafe.php.model.spelling import spell_value
from queuesafe.php.model.syntax import field, parts
from queuesafe.php.model.values import MIXED, Value

_ANY_ARRAY = Value("array")
# From the property down, as `['customer']['email']`.
Keys = tuple[Value, ...]


class _KeyRead(NamedTuple):
    read: Read
    keys: Keys
    node: Node
    # Whether it gives null or a fallback where the key is not there.
    is_guarded: bool = False


def missing_keys(restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot) -> Iterator[Problem]:
    writer, old = restoration.writer, slot.prop
    found = _key_reads(restoration.use(arrival, is_whole=False), _ANY_ARRAY)
    before = _key_reads(restoration.earlier_use(old, is_whole=False), _ANY_ARRAY) if found and old else []
    unread = {each.keys[:1] for each in before} - {each.keys[:1] for each in found}
    if not unread and _demands(found) <= _demands(before):
        return
    # A key that is new to the class sends the question to history by itself.
    loses_a_test = {each.keys for each in found} <= {each.keys for each in before} and not unread
    if loses_a_test or arrival.prop.name in restoration.read_elsewhere:
        writer.searches.built.add(restoration.old)
    # A real payload shows its keys.
    real = [value for value in slot.values if value.kind == "array" and value.exact and value.items]
    is_real = len(real) == len(slot.values)
    arrays = real if is_real else stored_arrays(writer, restoration.old, old) if old else []
    supposed = [] if is_real else _without_added_keys(restoration, new, arrival, arrays, found)
    for array in (array for array in (*arrays, *supposed) if any(_lacking(array, e.keys) for e in found)):
        earlier = _key_reads(restoration.earlier_use(old), array) if old else []
        for each in _key_reads(restoration.use(arrival), array):
            keys = _lacking(array, each.keys)
            threw = (one.read for one in earlier if not one.is_guarded and _lacking(array, one.keys) == keys)
            if not keys or any(was_reached_before(restoration, read, each.read, array) for read in threw):
                continue
            now = stored_arrays(restoration.reader, new, arrival.prop)
            # A real array has lost its order and its values, so the source says which key was renamed.
            written = stored_arrays(writer, restoration.old, old) if is_real and old and unread else [array]
            renamed = (_former_key(source, keys, now, unread) for source in written if source.exact)
            was = next((key for key in renamed if key and not _lacking(array, (key,))), None)
            if not _is_supplied_anew(keys, arrays, now) or (each.is_guarded and not was):
                continue
            is_doubted = is_behind_new_test(restoration, each.read, array)
            if not (is_doubted and any(_lacking(current, keys) for current in now)):
                problem = _describe(restoration, arrival, each, keys, was, array in arrays)
                problem = problem._replace(certain=False) if is_doubted else problem
                yield problem._replace(arrival=None) if is_real else problem


def _without_added_keys(
    restoration: Restoration, new: Shape, arrival: Arrival, before: list[Value], reads: list[_KeyRead]
) -> list[Value]:
    """An old array from outside is supposed to lack the keys that only the new code adds to it."""
    if all(array.exact for array in before):
        return []
    added = _keys_in(stored_arrays(restoration.reader, new, arrival.prop)) - _keys_in(before)
    read = dict.fromkeys(each.keys[0] for each in reads)
    kept = tuple((key, MIXED) for key in read if key not in added)
    return [Value("array", kept)] if len(kept) < len(read) else []


def _keys_in(arrays: list[Value]) -> set[Value]:
    return {key for array in arrays if array.entries for key, _ in array.entries.items}


def _is_supplied_anew(keys: Keys, before: list[Value], now: list[Value]) -> bool:
    """Whether no old array had the key and a new one may, or no new one is seen to lack it."""
    if all(_lacking(array, keys) for array in before):
        return not all(_lacking(array, keys) for array in now)
    return not any(_lacking(array, keys) for array in now)


def _former_key(array: Value, keys: Keys, now: Iterable[Value], unread: set[Keys]) -> Value | None:
    """The key that the worker no longer reads, and whose place and value this one has in a new array."""
    pairs = (pair for new in now if new.exact for pair in zip(array.items, new.items, strict=False))
    renamed = (was for (was, held), (key, given) in pairs if (key,) == keys and held == given)
    return next((was for was in renamed if (was,) in unread), None)


def _demands(reads: list[_KeyRead]) -> set[object]:
    """Each key with the tests that its read is behind. Where none is new, no dispatch needs a look."""
    return {
        (keys, frozenset(read.source.code(test) for test, _ in deciding_tests(node, read.source)))
        for read, keys, node, is_guarded in reads
        if not is_guarded
    }


def _key_reads(use: PropertyUse, array: Value) -> list[_KeyRead]:
    return [each for read in use.reached(array) for each in _keys_at(use.revision, read, array, ())]


def _keys_at(revision: Revision, read: Read, array: Value, outer: Keys) -> Iterator[_KeyRead]:
    """The read gets the `array` that the property has under the `outer` keys."""
    if read.access.kind not in ("use", "read", "guarded") or not read.method:
        return
    node, keys, context = read.access.node, outer, read.context
    while node.parent and node.parent.type == "subscript_expression" and parts(node.parent)[0] == node:
        key = revision.evaluator.value(parts(node.parent)[-1], context)
        if key.kind != "string":
            break
        node, keys, array = node.parent, (*keys, array_key(key)), element(array, key) or _ANY_ARRAY
    if keys != outer:
        is_silenced = (node.parent or node).type == "error_suppression_expression"
        yield _KeyRead(read, keys, node, is_silenced or read.access.kind == "guarded")
        copy = copied_to(read._replace(access=read.access._replace(node=node)))
        for later in reached_after(revision, read.method, copy, array) if copy else ():
            yield from _keys_at(
                revision, later._replace(where=read.where, is_in_view=read.is_in_view), array, keys
            )
    asked = keys_asked_for(call_taking(node) or node, read.source)
    for written in asked or _destructured(node):
        if (key := revision.evaluator.value(written, context)).kind == "string":
            yield _KeyRead(read, (*keys, array_key(key)), written, is_guarded=bool(asked))


def _destructured(node: Node) -> list[Node]:
    """The keys of `['name' => $name] = $array`."""
    around = node.parent or node
    target = field(around, "left") if around.type == "assignment_expression" else around
    arrows = (
        (child for child in target.children if child.type == "=>") if target.type == "list_literal" else ()
    )
    return [key for arrow in arrows if (key := arrow.prev_named_sibling)]


def _lacking(array: Value, keys: Keys) -> Keys:
    """The keys up to the first that is surely not there."""
    for at, key in enumerate(keys):
        if array.kind != "array" or not array.exact:
            break
        if key not in (items := dict(array.items)):
            return keys[: at + 1]
        array = items[key]
    return ()


def _describe(
    restoration: Restoration, arrival: Arrival, found: _KeyRead, keys: Keys, was: Value | None, is_seen: bool
) -> Problem:
    prop, names = arrival.prop, [decode(key.text) if key.kind == "string" else str(key.data) for key in keys]
    spelt = f"${prop.name}" + "".join(f"[{spell_value(key)}]" for key in keys)
    fallback = f"the key {spell_value(was)}" if was else "what the old code did"
    lack = "have no" if is_seen else "may lack"
    return Problem(
        restoration.name,
        ".".join([prop.name, *names]),
        f"{already_queued(restoration)} {lack} `{spelt}`, and the worker reads it.",
        f"no error, but it passes over the stored {spell_value(was)}"
        if was and found.is_guarded
        else f'Undefined array key "{names[-1]}"',
        f"read it with `??`, and fall back on {fallback}",
        f"New {restoration.old.declared.short} payloads have no `{spelt}`, which an old worker reads.",
        None,
        place_of(prop) if found.read.is_in_view else Place(found.read.source, found.node),
        "key",
        where_read(found.read),
        certain=is_seen and not found.is_guarded,
        arrival=arrival,
        trails=restoration.carrying,
        read=found.read,
    )

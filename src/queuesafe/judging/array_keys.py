"""A key that the worker reads from a stored array, and that old payloads lack."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.change.edits import keys_asked_for
from queuesafe.judging.new_branches import is_for_new_jobs_only
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem
from queuesafe.judging.wording import already_queued, where_read
from queuesafe.laravel.framework.lifecycle import on_worker
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.serialization.given_values import stored_arrays
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import Slot
from queuesafe.laravel.worker.value_reads import reached_by
from queuesafe.laravel.worker.view_data import reads_behind
from queuesafe.laravel.worker.views import at_declaration, is_view_data, view_reads
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.control import deciding_tests
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.operators import array_key
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode
from queuesafe.php.model.spelling import spell_value
from queuesafe.php.model.syntax import field, parts
from queuesafe.php.model.values import Value

_ANY_ARRAY = Value("array")
# From the property down, as `['customer']['email']`.
Keys = tuple[Value, ...]


class _KeyRead(NamedTuple):
    read: Read
    keys: Keys
    node: Node
    # Whether it gives null or a fallback where the key is not there.
    is_guarded: bool = False
    is_in_view: bool = False


def missing_keys(
    restoration: Restoration, new: Shape, arrival: Arrival, slot: Slot, outside: bool
) -> Iterator[Problem]:
    """`outside` says that the edit is in a listener's code, and not in the class's own."""
    reader, writer, prop = restoration.reader, restoration.writer, arrival.prop
    found = _key_reads(reader, new, prop, _ANY_ARRAY, restoration.reads(arrival) if outside else None)
    earlier_reads = restoration.earlier_reads(slot.prop) if found and outside else None
    found_before = _key_reads(writer, restoration.old, slot.prop, _ANY_ARRAY, earlier_reads) if found else []
    unread = {each.keys[:1] for each in found_before} - {each.keys[:1] for each in found}
    if not unread and _demands(found) <= _demands(found_before):
        return
    if outside or restoration.may_read_new_keys:
        writer.searches.built.add(restoration.old)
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
        before = _key_reads(writer, restoration.old, slot.prop, array, restoration.earlier_reads(slot.prop))
        needed = {_lacking(array, each.keys) for each in before if not each.is_guarded}
        for each in _key_reads(reader, new, prop, array, restoration.reads(arrival)):
            keys = _lacking(array, each.keys)
            if not keys or keys in needed or not all(_lacking(other, keys) for other in arrays or ()):
                continue
            now = stored_arrays(reader, new, prop)
            is_supplied = now is None or not all(_lacking(other, keys) for other in now)
            was = _former_key(array, keys, now or (), unread)
            is_needed = is_supplied and (was or not each.is_guarded)
            if is_needed and not is_for_new_jobs_only(restoration, each.read, array):
                problem = _describe(restoration, arrival, each, keys, was)
                yield problem._replace(arrival=None) if arrays is real else problem


def _former_key(array: Value, keys: Keys, now: Iterable[Value], unread: set[Keys]) -> Value | None:
    """The key that the worker no longer reads, and whose place and value this one has in a new array."""
    pairs = (pair for new in now for pair in zip(array.items, new.items, strict=False))
    renamed = (was for (was, held), (key, given) in pairs if (key,) == keys and held == given)
    return next((was for was in renamed if (was,) in unread), None)


def _demands(reads: list[_KeyRead]) -> set[object]:
    """Each key with the tests that its read is behind. Where none is new, no dispatch needs a look."""
    return {
        (keys, frozenset(read.source.code(test) for test, _ in deciding_tests(node, read.source)))
        for read, keys, node, is_guarded, _ in reads
        if not is_guarded
    }


def _key_reads(
    revision: Revision, shape: Shape, prop: Property | None, array: Value, reads: Sequence[Read] | None
) -> list[_KeyRead]:
    """At the `reads`, by default the class's own, and in a mail's views."""
    if prop is None:
        return []
    own = reached_by(revision, shape, prop, array, reads)
    in_views = [each for read in own for each in reads_behind(revision, shape, read, array) or ()]
    if is_view_data(shape, prop) and not behaviour(revision, shape).writes(on_worker(revision, shape), prop):
        in_views += view_reads(revision, shape, prop, holds=array) or ()
    by_views = _keys_at(revision, [read for read in in_views if not read.checked])
    return [*_keys_at(revision, own), *(each._replace(is_in_view=True) for each in by_views)]


def _keys_at(revision: Revision, reads: Sequence[Read]) -> list[_KeyRead]:
    found = []
    for read in (read for read in reads if read.access.kind in ("use", "read", "guarded") and read.method):
        node, keys, context = read.access.node, [], read.context
        while node.parent and node.parent.type == "subscript_expression" and parts(node.parent)[0] == node:
            key = revision.evaluator.value(parts(node.parent)[-1], context)
            if key.kind != "string":
                break
            node = node.parent
            keys.append(array_key(key))
        is_silenced = (node.parent or node).type == "error_suppression_expression"
        if keys:
            found.append(_KeyRead(read, tuple(keys), node, is_silenced or read.access.kind == "guarded"))
        asked = keys_asked_for(call_taking(node) or node, read.source)
        for written in asked or _destructured(node):
            if (key := revision.evaluator.value(written, context)).kind == "string":
                found.append(_KeyRead(read, (*keys, array_key(key)), written, is_guarded=bool(asked)))
    return found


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
    restoration: Restoration, arrival: Arrival, found: _KeyRead, keys: Keys, was: Value | None
) -> Problem:
    prop, names = arrival.prop, [decode(key.text) if key.kind == "string" else str(key.data) for key in keys]
    element = f"${prop.name}" + "".join(f"[{spell_value(key)}]" for key in keys)
    fallback = f"the key {spell_value(was)}" if was else "what the old code did"
    read = at_declaration(found.read, prop) if found.is_in_view else found.read
    return Problem(
        restoration.name,
        ".".join([prop.name, *names]),
        f"{already_queued(restoration)} have no `{element}`, and the worker reads it.",
        f"no error, but it passes over the stored {spell_value(was)}"
        if was and found.is_guarded
        else f'Undefined array key "{names[-1]}"',
        f"read it with `??`, and fall back on {fallback}",
        f"New {restoration.old.declared.short} payloads have no `{element}`, which an old worker reads.",
        None,
        Place(read.source, prop.node if found.is_in_view else found.node),
        "key",
        where_read(read),
        arrival=arrival,
        trails=restoration.carrying,
    )

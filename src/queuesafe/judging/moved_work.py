"""Work that the old worker did, and that is now done before the job is queued."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import in_constructor, on_worker
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.php.body.context import Context
from queuesafe.php.body.counterparts import Expression
from queuesafe.php.model.declarations import Method, Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import CALLS, PROPERTY_FETCHES, descendants, field

# Anything shorter, such as `now()`, is too common to tell that it moved.
_SHORTEST = 12


class _Writes(NamedTuple):
    early: list[Expression]
    late: list[Expression]


def moved_assignment(restoration: Restoration, new: Shape, arrival: Arrival) -> Expression | None:
    """What the old worker assigned to a property, where the constructor has taken that over."""
    slot = arrival.slot or arrival.earlier
    old = slot and slot.prop
    if not old:
        return None
    was, now = (
        _writes(restoration.writer, restoration.old, old),
        _writes(restoration.reader, new, arrival.prop),
    )
    gone, added = _counted(was.late) - _counted(now.late), _counted(now.early) - _counted(was.early)
    # Where nothing filled it before dispatch, any assignment there stands for the worker's.
    moved = gone & added or (gone if added and not was.early and len(now.late) < len(was.late) else ())
    for write in (write for write in was.late if _plain(write.code) in moved):
        context = Context(write.method.source, write.method.host)
        if restoration.writer.evaluator.value(write.node, context) != arrival.fallback:
            return write
    return None


def moved_computation(restoration: Restoration, new: Shape, arrival: Arrival) -> Expression | None:
    """The expression that the constructor stores in a new property, where the old worker had it."""
    before, after = _on_worker(restoration.writer, restoration.old), _on_worker(restoration.reader, new)
    for write in filter(_is_whole_value, _writes(restoration.reader, new, arrival.prop).early):
        code = _plain(write.code)
        if len(code) >= _SHORTEST and any(
            descendants(write.node, *CALLS, *PROPERTY_FETCHES, "object_creation_expression")
        ):
            was, now = (_alike(methods, write) for methods in (before, after))
            if len(was) > len(now):
                return was[0]
    return None


def _is_whole_value(write: Expression) -> bool:
    """Not the value of one key, which is no stand-in for the array."""
    return field(write.node.parent or write.node, "left").type != "subscript_expression"


def _alike(methods: Iterable[Method], wanted: Expression) -> list[Expression]:
    names = (wanted.method.source.text(name) for name in descendants(wanted.node, "name"))
    word = max((name for name in names if name != "this"), key=len, default="")
    # A local's name is found with its `$`, and the worker may have the same as a property.
    near = (m for m in methods if m.source.offsets_of((word, f"${word}"), m.declaration))
    found = (Expression(m, node) for m in near for node in descendants(m.node, wanted.node.type))
    return [expression for expression in found if _plain(expression.code) == _plain(wanted.code)]


def _on_worker(revision: Revision, shape: Shape) -> list[Method]:
    after = on_worker(revision, shape)
    return [method for method in behaviour(revision, shape).methods if method in after]


def _writes(revision: Revision, shape: Shape, prop: Property) -> _Writes:
    code = behaviour(revision, shape)
    building = in_constructor(revision, shape)
    early, late = (
        [Expression(method, access.other) for method, access in code.writes(methods, prop) if access.other]
        for methods in (building, _on_worker(revision, shape))
    )
    return _Writes(early, late)


def _counted(writes: list[Expression]) -> Counter[str]:
    return Counter(_plain(write.code) for write in writes)


def _plain(code: str) -> str:
    """The constructor says `$user` where the worker says `$this->user`."""
    return code.replace("$this->", "$")

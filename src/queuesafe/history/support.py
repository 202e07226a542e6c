"""What a revision keeps only for older payloads, and the day from which each piece can go."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from queuesafe.change.programs import Program
from queuesafe.history.builders import Needed, is_built
from queuesafe.history.class_question import waiting
from queuesafe.history.fates import Fate, Why
from queuesafe.history.former_names import formats_of, stored_as
from queuesafe.history.questions import Break, Question, Reply, answers
from queuesafe.history.watches import ways_to_store
from queuesafe.history.window import Window, date
from queuesafe.judging.rule import Place, place_of
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.autoloading import aliases, load
from queuesafe.laravel.serialization.given_values import passed_to
from queuesafe.laravel.serialization.mechanism import key_name
from queuesafe.laravel.serialization.restored_state import restore
from queuesafe.laravel.serialization.stored_state import stored_state
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import PROPERTY_FETCHES, parts
from queuesafe.php.model.types import spell
from queuesafe.php.model.values import NULL
from queuesafe.settings import FOREVER

SupportKind = Literal["alias", "shim", "key mapping", "guard", "default", "union member"]
# Whether an older version of a class, with these properties, needs a piece.
Serves = Callable[[Sequence[Property]], bool]
_REASONS: dict[Why, str] = {
    "current": "what is deployed still queues it",
    "delayed": "its delay is unknown or longer than the retention",
    "recurring": "it queues itself again with the same state",
    "computed": "code queues classes by a name that cannot be worked out",
    "unproven": "history is too short to tell",
}


class Support(NamedTuple):
    kind: SupportKind
    class_name: str
    # The property, if it serves one.
    member: str | None
    # What it accepts: `the name App\Jobs\Old`, `the key id`, `jobs without $format`, `int`.
    accepts: str
    path: str
    line: int
    is_free: bool = False
    # The day from which it can go, past or to come. Empty if there is none, or none is known.
    free_from: str = ""
    # Why there is no such day, for one that is not free.
    reason: str = ""


def supports(program: Program, stored: Iterable[Shape]) -> list[Support]:
    """Of the head, whose `stored` classes are given. The base is the last commit."""
    window, head, shapes = Window(program), program.head, list(stored)
    pieces = [*_old_names(head, shapes), *(piece for shape in shapes for piece in _pieces(head, shape))]
    found = answers(window, [_question(program, piece, str(at)) for at, piece in enumerate(pieces)])
    listed = []
    for at, (support, *_) in enumerate(pieces):
        fate = found[str(at), None].fate if (str(at), None) in found else None
        # What no release ever needed is there for another reason.
        if fate and (fate.replaced or fate.stands or support.kind == "alias"):
            listed.append(_dated(support, fate, window))
    return sorted(listed, key=lambda support: (support.path, support.line))


class _Piece(NamedTuple):
    support: Support
    # The name under which the payloads that need it were stored, and the head's class for that.
    name: str
    shape: Shape
    serves: Serves = lambda old: True


def _question(program: Program, piece: _Piece, label: str) -> Question:
    """Which writers stored what a piece accepts."""
    subject, is_name = (label, None), piece.support.member is None
    members = [piece.support.member, piece.support.accepts.removeprefix("the key ")]

    def ask(writer: Revision, _: object) -> Reply:
        stored = stored_as(writer, program.head, piece.name, piece.shape)
        needing = {old: waiting(writer, old) for old in stored if piece.serves(old.properties)}
        watches = formats_of(writer, program.head, piece.name, piece.shape, () if is_name else members)
        watches += (
            watch for old, held in needing.items() if not held for watch in ways_to_store(writer, old)
        )
        return Reply(
            [Break(subject, held, None, is_name) for held in needing.values() if held], lambda _: watches
        )

    return Question(ask, [subject], [Break(subject, [])] if is_name else [], name=piece.name, dated=[subject])


def _old_names(head: Revision, shapes: list[Shape]) -> Iterator[_Piece]:
    for alias in aliases(head).values():
        if alias.works and (shape := load(head, alias.name)) and shape in shapes:
            at = Place(alias.source, alias.node)
            yield _Piece(_support("alias", shape, None, f"the name {alias.name}", at), alias.name, shape)
    for shape in shapes:
        declared = shape.declared
        is_empty = declared.parent and not (declared.methods or declared.properties or declared.traits)
        if is_empty and not is_built(head, Needed(shape)):
            at = place_of(declared)
            yield _Piece(_support("shim", shape, None, f"the name {shape.name}", at), shape.name, shape)


def _pieces(head: Revision, shape: Shape) -> Iterator[_Piece]:
    stored = stored_state(head, shape)
    keys = {slot.key for slot in stored.slots}
    for arrival in restore(head, shape, stored.slots).arrivals:
        prop, slot = arrival.prop, arrival.slot
        if prop.source.is_stub or not slot or not assigned(head, shape, prop).always:
            continue
        found: list[tuple[SupportKind, str, Serves]] = []
        for name in (key_name(key) for key in arrival.origin.keys if key not in keys):
            found.append(("key mapping", f"the key {name}", _has(name)))
        if prop.default and not slot.optional:
            found.append(("default", f"jobs without ${prop.name}", _lacks(prop.name)))
        elif not found and not prop.default and _has_idle_guard(head, shape, prop):
            found.append(("guard", f"jobs without ${prop.name}", _lacks(prop.name)))
        for member in _idle_members(head, shape, prop):
            found.append(("union member", spell(frozenset([member])), _has(prop.name, member)))
        for kind, accepts, serves in found:
            support = _support(kind, shape, prop.name, accepts, place_of(prop))
            yield _Piece(support, shape.name, shape, serves)


def _has_idle_guard(head: Revision, shape: Shape, prop: Property) -> bool:
    """Whether it is guarded, and only by tests that no current job can fail.

    A current job fails `empty()` with `''`, and `isset($this->options['as'])` for want of the key.
    """
    code, values = behaviour(head, shape), assigned(head, shape, prop).values
    accesses = (access for method in code.methods for access in code.accesses_to(method, prop))
    guards = [access for access in accesses if access.kind in ("guarded", "fill")]
    is_never_null = not any(value.covers(NULL) for value in values)
    is_always_true = all(value.truth for value in values)
    return bool(guards) and all(
        is_never_null and (is_always_true or not guard.truth_only) and not _is_fetched_from(guard.node)
        for guard in guards
    )


def _is_fetched_from(node: Node) -> bool:
    outer = node.parent
    return bool(
        outer and outer.type in ("subscript_expression", *PROPERTY_FETCHES) and parts(outer)[0] == node
    )


def _idle_members(head: Revision, shape: Shape, prop: Property) -> list[str]:
    """The members of a union that today's code never stores."""
    members = sorted((prop.type or frozenset()) - {"null"})
    if len(members) < 2:
        return []
    state = assigned(head, shape, prop)
    is_promoted = state.parameter and "promoted" in prop.flags
    values = passed_to(head, shape, state.parameter) if state.parameter and is_promoted else state.values
    return [
        member
        for member in members
        if all(
            fit(value, (prop.type or frozenset()) - {member}, head, coerces=False) == "fits"
            for value in values
        )
    ]


def _has(name: str, only: str = "") -> Serves:
    """Whether a class has a property; if a type is given, of just that type."""
    return lambda old: any(
        p.name == name and (not only or (p.type or frozenset()) - {"null"} == {only}) for p in old
    )


def _lacks(name: str) -> Serves:
    return lambda old: not _has(name)(old)


def _support(kind: SupportKind, shape: Shape, member: str | None, accepts: str, at: Place) -> Support:
    return Support(kind, shape.name, member, accepts, at.source.path, at.node.start_point.row + 1)


def _dated(support: Support, fate: Fate, window: Window) -> Support:
    has_day = fate.replaced and fate.why in ("recent", "expired") and window.days != FOREVER
    day = date(fate.replaced + window.days) if has_day else ""
    reason = "retention is forever" if window.days == FOREVER else _REASONS.get(fate.why, "")
    return support._replace(
        is_free=not fate.stands, free_from=day, reason="" if day or not fate.stands else reason
    )

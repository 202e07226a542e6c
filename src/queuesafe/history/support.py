"""What a revision keeps only for older payloads, and the day from which each piece can go."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from queuesafe.change.programs import Program
from queuesafe.git.history import Unavailable
from queuesafe.git.snapshot import Change
from queuesafe.history.builders import a_builder
from queuesafe.history.expiry import Fate, Payloads, Why, fates
from queuesafe.history.needs import is_shim, needs
from queuesafe.history.sieve import Sieve
from queuesafe.history.tolerance import Weakened
from queuesafe.history.versions import Watch, versions
from queuesafe.history.watches import watches_of
from queuesafe.history.writers import Writers, date
from queuesafe.judging.rule import Place
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.reachability.call_sites import passed_to
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.autoloading import aliases, load
from queuesafe.laravel.serialization.mechanism import key_name
from queuesafe.laravel.serialization.restored_state import restore
from queuesafe.laravel.serialization.stored_state import stored_state
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.model.declarations import Property, read_classes
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, fold
from queuesafe.php.model.types import spell
from queuesafe.settings import FOREVER

Kind = Literal["alias", "shim", "key mapping", "guard", "default", "union member"]
# Whether an older version of a class, with these properties, needs a piece.
Serves = Callable[[Sequence[Property]], bool]
_REASONS: dict[Why, str] = {
    "current": "what is deployed still queues it",
    "delayed": "its delay is unknown or longer than the retention",
    "computed": "code may put its name together at run time",
    "unproven": "history is too short to tell",
}


class Support(NamedTuple):
    kind: Kind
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


class _Piece(NamedTuple):
    support: Support
    shape: Shape
    prop: Property
    serves: Serves


def supports(change: Change, program: Program, stored: Iterable[Shape]) -> list[Support]:
    """Of the head, whose `stored` classes are given. The base is the last commit."""
    writers, head, shapes = Sieve(change, program).writers, program.head, list(stored)
    named = [*_old_names(head, shapes)]
    pieces = [piece for shape in shapes for piece in _pieces(head, shape)]
    try:
        with writers.reading():
            found = [*named, *_needed(writers, head, pieces)]
            dated = fates(writers, [payloads for _, payloads in found]) if found else []
    except Unavailable:
        found, dated = named, [Fate("unproven")] * len(named)
    # An empty class that no release ever built was never the old name of anything.
    listed = (
        _dated(s, fate, writers)
        for (s, _), fate in zip(found, dated, strict=True)
        if (s.kind, fate.why) != ("shim", "unbuilt")
    )
    return sorted(listed, key=lambda support: (support.path, support.line))


def _old_names(head: Revision, shapes: list[Shape]) -> Iterator[tuple[Support, Payloads]]:
    for alias in aliases(head).values():
        if (
            alias.works
            and (shape := load(head, alias.name)) in shapes
            and shape
            and (found := trails(head, shape))
        ):
            support = _support(
                "alias", shape, None, f"the name {alias.name}", Place(alias.source, alias.node)
            )
            yield support, Payloads(0, head, (alias.name,), needs(head, alias.name, shape, found))
    for shape in filter(is_shim, shapes):
        wanted, declared = needs(head, shape.name, shape, trails(head, shape)), shape.declared
        if wanted and not any(a_builder(head, each) for each in wanted):
            support = _support(
                "shim", shape, None, f"the name {shape.name}", Place(declared.source, declared.name_node)
            )
            yield support, Payloads(0, head, (shape.name,), wanted)


def _pieces(head: Revision, shape: Shape) -> Iterator[_Piece]:
    stored, code = stored_state(head, shape), behaviour(head, shape)
    keys = {slot.key for slot in stored.slots}
    for arrival in restore(head, shape, stored.slots).arrivals:
        prop, slot = arrival.prop, arrival.slot
        if prop.source.is_stub or not slot or not assigned(head, shape, prop).always:
            continue
        found: list[tuple[Kind, str, Serves]] = []
        for name in (key_name(key) for key in arrival.origin.keys if key not in keys):
            found.append(("key mapping", f"the key {name}", _has(name)))
        accesses = (access for method in code.methods for access in code.accesses_to(method, prop))
        if prop.default and not slot.optional:
            found.append(("default", f"jobs without ${prop.name}", _lacks(prop.name)))
        elif (
            not found
            and not prop.default
            and "null" not in (prop.type or ())
            and any(a.kind in ("guarded", "fill") for a in accesses)
        ):
            found.append(("guard", f"jobs without ${prop.name}", _lacks(prop.name)))
        for member in _idle_members(head, shape, prop):
            found.append(("union member", spell(frozenset([member])), _has(prop.name, member)))
        for kind, accepts, serves in found:
            yield _Piece(
                _support(kind, shape, prop.name, accepts, Place(prop.source, prop.node)), shape, prop, serves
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


def _needed(writers: Writers, head: Revision, pieces: list[_Piece]) -> Iterator[tuple[Support, Payloads]]:
    watched: dict[Watch, list[_Piece]] = {}
    for piece in pieces:
        for watch in watches_of(head, Weakened(piece.shape.name, piece.prop.name)):
            words = (watch.words or frozenset()) | {piece.support.accepts.removeprefix("the key ")}
            watched.setdefault(watch._replace(words=words), []).append(piece)
    found = [v for v in versions(writers, watched) if v.position == 0 or not v.is_as_base] if watched else []
    blobs = [*dict.fromkeys(blob for version in found for blob in version.blobs if blob)]
    texts = dict(zip(blobs, writers.contents(blobs), strict=True)) if blobs else {}
    classes_in = cache(lambda blob: read_classes(Source(blob, texts[blob], lazy=True)))
    answered: set[Support] = set()
    for watch, position, _, blobs_then in found:
        for piece in (piece for piece in watched[watch] if piece.support not in answered):
            # The class's own files tell whether it is worth opening the whole release.
            family = {fold(watch.name), *piece.shape.keys}
            classes = [c for blob in blobs_then if blob for c in classes_in(blob) if c.key in family]
            is_there = any(declared.key == fold(watch.name) for declared in classes)
            is_likely = is_there and piece.serves([p for c in classes for p in c.properties.values()])
            old = load(writers.at(position), watch.name) if is_likely else None
            if old and piece.serves(old.properties):
                answered.add(piece.support)
                yield piece.support, Payloads(position, writers.at(position), (watch.name,), None)


def _has(name: str, only: str = "") -> Serves:
    """Whether a class has a property; if a type is given, of just that type."""
    return lambda old: any(
        p.name == name and (not only or (p.type or frozenset()) - {"null"} == {only}) for p in old
    )


def _lacks(name: str) -> Serves:
    return lambda old: not _has(name)(old)


def _support(kind: Kind, shape: Shape, member: str | None, accepts: str, at: Place) -> Support:
    return Support(kind, shape.name, member, accepts, at.source.path, at.node.start_point.row + 1)


def _dated(support: Support, fate: Fate, writers: Writers) -> Support:
    has_day = fate.why in ("recent", "expired") and writers.days != FOREVER
    day = date(fate.replaced + writers.days) if has_day else ""
    reason = "retention is forever" if writers.days == FOREVER else _REASONS.get(fate.why, "")
    return support._replace(
        is_free=not fate.stands, free_from=day, reason="" if day or not fate.stands else reason
    )

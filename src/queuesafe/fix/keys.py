"""The remedy for a property whose key changed: code that copies the old key to the new on restoring."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from queuesafe.fix.classes import family, require_own
from queuesafe.fix.code import Code
from queuesafe.fix.layout import add_member, when
from queuesafe.fix.patch import LeftAlone, Patch, applied
from queuesafe.fix.proof import unless_proved
from queuesafe.fix.restoring import before_restoring, can_assign_all, on_wakeup, require_plain_keys, restorer
from queuesafe.judging.misfits import worst_misfit
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.state import losses
from queuesafe.laravel.framework.revision import behaviour
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.custom_methods import steps
from queuesafe.laravel.serialization.mechanism import key_name, key_visibility
from queuesafe.laravel.serialization.restored_state import Arrival, restore_hook
from queuesafe.laravel.serialization.stored_state import stored_state
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.spelling import spell_string
from queuesafe.php.model.syntax import field
from queuesafe.wording import listed


class Move(NamedTuple):
    """The two keys of a value, and the properties behind them."""

    old: str
    new: str
    old_prop: Property
    new_prop: Property


def map_key(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    move, mechanism = _move(restoration, shape, arrival), restoration.restored.mechanism
    if arrival.origin.converted:
        raise LeftAlone("the class has restoring code of its own that cannot be followed")
    if mechanism == "native":
        # An `__unserialize` takes over from PHP altogether, so it is written for all keys at once.
        moves = [_move(restoration, shape, loss.arrival) for loss in losses(restoration)]
        if not can_assign_all(restoration.reader, shape):
            return _move_on_wakeup(restoration, shape, moves)
        # It finds a property by its name, whatever class the key names.
        copied = [each for each in moves if key_name(each.old) != key_name(each.new)]
    else:
        moves = copied = _private_state(restoration, shape, move)
    for each in copied:
        require_free_key(restoration, shape, each)
    edits = before_restoring(restoration, shape, arrival.prop, partial(_copying, copied))
    one = f"the key {spell_string(move.old)} to {spell_string(move.new)}"
    what = f"the keys of {len(moves)} properties" if moves[1:] else one
    question = _question(restoration, shape, moves)
    return Patch(applied(edits), f"mapped {what} in `__unserialize`", question=question)


def _move_on_wakeup(restoration: Restoration, shape: Shape, moves: Sequence[Move]) -> Patch:
    """For a class that only PHP can restore. The old property stays declared, and new jobs leave it unset."""
    declared, edits = shape.declared, []
    require_own(restoration.reader, declared)
    require_plain_keys(restoration, shape)
    for _, _, old, new in moves:
        if not _is_unset_only_in_old_payloads(restoration, shape, old, new):
            raise LeftAlone(f"an `__unserialize` could not restore all that {declared.short} has")
        type_ = Code(field(old.declaration, "type"), old.owner).spelled_in(declared, "") if old.type else ""
        why = f"/** The earlier name of ${new.name}. Queued, delayed and failed jobs may still hold it. */"
        # Never public: broadcasts and views read every public property, set or not.
        edits.append(add_member(declared, [why, f"protected {type_ or 'mixed'} ${old.name};"]))
    statements = [f"$this->{move.new_prop.name} ??= $this->{move.old_prop.name};" for move in moves]
    moved = listed([f"${move.old_prop.name} to ${move.new_prop.name}" for move in moves])
    files = applied([*edits, *on_wakeup(restoration.reader, shape, statements)])
    return Patch(files, f"moved {moved} in `__wakeup`", question=_question(restoration, shape, moves))


def _is_unset_only_in_old_payloads(
    restoration: Restoration, shape: Shape, old: Property, new: Property
) -> bool:
    never_null = new.type is not None and new.type.isdisjoint(("null", "mixed")) and not new.default
    is_reachable = new.host == shape.declared or new.flags.isdisjoint(("private", "private(set)", "readonly"))
    taken = (prop.name for each in family(restoration.reader, shape.declared) for prop in each.properties)
    return (
        never_null
        and is_reachable
        and not behaviour(restoration.reader, shape).writes(filter(None, [restore_hook(shape)]), new)
        and old.name not in taken
        and (old.visibility != "private" or old.host.name == shape.name)
        and assigned(restoration.reader, shape, new).always
        and assigned(restoration.writer, restoration.old, old).always
    )


def _question(restoration: Restoration, shape: Shape, moves: Sequence[Move]) -> str:
    names = [(move.old_prop.name, move.new_prop.name) for move in moves]
    pairs = [f"${new} the same value as {'before' if old == new else f'${old}'}" for old, new in names]
    return unless_proved(f"Is {listed(pairs)}?", restoration, shape)


def key_of(restoration: Restoration, shape: Shape, prop: Property) -> str:
    """The key under which new payloads hold a property."""
    key = next((new.key for new in stored_state(restoration.reader, shape).slots if new.prop == prop), "")
    if not key:
        raise LeftAlone(
            f"${prop.name} is no longer stored; SerializesModels skips what is private to a parent"
        )
    return key


def require_free_key(restoration: Restoration, shape: Shape, move: Move) -> None:
    """Only old payloads of the classes that inherit the mapping may have the old key, and not the new one."""
    reader, writer, key = restoration.reader, restoration.writer, spell_string(move.old)
    declared = restorer(restoration, shape, move.new_prop)
    is_custom = restoration.restored.mechanism == "custom"
    if is_custom and steps(reader, shape, "__unserialize").origin(move.old).fallback:
        raise LeftAlone(f"its `__unserialize` makes up a value for {key}, in new jobs too")
    for relative in family(reader, declared):
        earlier = load(writer, relative.name)
        had = {slot.key for slot in stored_state(writer, earlier).slots} if earlier else set()
        has = {slot.key for slot in stored_state(reader, relative).slots}
        if {move.old, move.new} <= had or move.old in has:
            raise LeftAlone(f"{relative.declared.short} uses the key {key} for something else")


def _private_state(restoration: Restoration, shape: Shape, move: Move) -> list[Move]:
    """A class's new name changes all its private keys, so they move together. Any other key moves alone."""
    lost = [
        a
        for a in restoration.arrivals
        if a.earlier and a.earlier.values and a.earlier.name == a.prop.name and a.prop.host == shape.declared
        if key_visibility(a.earlier.key) == a.prop.visibility == "private"
    ]
    is_among = any(arrival.prop == move.new_prop for arrival in lost)
    return [_move(restoration, shape, arrival) for arrival in lost] if is_among else [move]


def _move(restoration: Restoration, shape: Shape, arrival: Arrival) -> Move:
    slot, prop = arrival.earlier, arrival.prop
    if not (slot and slot.prop and slot.key):
        raise LeftAlone("old payloads hold no value that could be mapped to it")
    if worst_misfit(restoration, shape, arrival, slot):
        raise LeftAlone(f"the type of ${prop.name} may not take what old payloads hold")
    return Move(slot.key, key_of(restoration, shape, prop), slot.prop, prop)


def _copying(moves: Sequence[Move], array: str) -> list[str]:
    def copy(old: str, new: str) -> list[str]:
        # Not `??`, since a stored null is a value too.
        return when(f"array_key_exists({old}, {array})", [f"{array}[{new}] = {array}[{old}];"])

    keys = [(spell_string(move.old), spell_string(move.new)) for move in moves]
    if len(keys) <= 1:
        return copy(*keys[0]) if keys else []
    rows = (f"\t{old} => {new}," for old, new in keys)
    body = (f"\t{line}" for line in copy("$olderKey", "$newerKey"))
    return ["foreach ([", *rows, "] as $olderKey => $newerKey) {", *body, "}"]

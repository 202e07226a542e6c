"""The remedy for a property whose key changed: an `__unserialize` that copies the old key to the new."""

import re
from collections.abc import Iterator

from queuesafe.analysis.restoration import Restoration
from queuesafe.fix import native
from queuesafe.fix.evidence import is_same_property
from queuesafe.fix.family import family, require_own
from queuesafe.fix.layout import add_statements, add_to_block, laid_out, margin
from queuesafe.fix.mapping import Move, add_unserialize, copying
from queuesafe.fix.patch import Edit, LeftAlone, Patch, applied, replace
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.custom_methods import steps
from queuesafe.laravel.serialization.mechanism import key_visibility
from queuesafe.laravel.serialization.restored_state import Arrival
from queuesafe.laravel.serialization.stored_state import stored_state
from queuesafe.php.declarations import Class, Method, Property
from queuesafe.php.shape import Shape
from queuesafe.php.source import fold
from queuesafe.php.spelling import spell_string
from queuesafe.php.syntax import NAMES, part, parts
from queuesafe.rules.common.state import losses

_TRAIT_ALIAS = "restoreProperties"


def map_key(restoration: Restoration, shape: Shape, arrival: Arrival) -> Patch:
    move, hook = _move(restoration, shape, arrival), shape.methods.get("__unserialize")
    mechanism = restoration.restored.mechanism
    if mechanism == "native":
        # An `__unserialize` takes over from PHP altogether, so it is written for all keys at once.
        return native.map_keys(
            restoration, shape, [_move(restoration, shape, x.arrival) for x in losses(restoration)]
        )
    if not (hook and hook.parameters) or restoration.restored.opaque or arrival.origin.converted:
        raise LeftAlone("the class has restoring code of its own that cannot be followed")
    home = _home(restoration.reader, shape, hook, arrival.prop) if mechanism == "models" else shape
    moves = _private_state(restoration, shape, move)
    for each in moves:
        if (
            mechanism == "custom"
            and steps(restoration.reader, shape, "__unserialize").origin(each.old).fallback
        ):
            raise LeftAlone(
                f"its `__unserialize` makes up a value for {spell_string(each.old)}, in new jobs too"
            )
        _require_free_key(restoration, home.declared if mechanism == "models" else hook.owner, each)
    edits = _override(home, hook, moves) if mechanism == "models" else _extend(hook, moves)
    one = f"the key {spell_string(move.old)} to {spell_string(move.new)}"
    what = f"the keys of {len(moves)} private properties" if moves[1:] else one
    return Patch(applied(edits), f"mapped {what} in `__unserialize`")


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
    key = next((new.key for new in stored_state(restoration.reader, shape).slots if new.prop == prop), "")
    if not key:
        raise LeftAlone(
            f"${prop.name} is no longer stored; SerializesModels skips what is private to a parent"
        )
    if re.search(r"""['"$]""", slot.key + key):
        raise LeftAlone("a key holds a quote or a dollar sign")
    if not is_same_property(restoration, shape, slot.prop, prop):
        raise LeftAlone(f"nothing shows that ${prop.name} means what ${slot.name} meant")
    return Move(slot.key, key, slot.prop, prop)


def _home(reader: Revision, shape: Shape, hook: Method, prop: Property) -> Shape:
    """The highest class that has the property and whose `__unserialize` this class would inherit."""
    while shape.declared not in (hook.host, prop.host) and shape.parent:
        if not reader.codebase.owns(shape.parent.declared):
            break
        shape = shape.parent
    return shape


def _require_free_key(restoration: Restoration, home: Class, move: Move) -> None:
    """All the classes that inherit the mapping must have given up the old key."""
    reader, writer = restoration.reader, restoration.writer
    require_own(reader, home)
    for relative in family(reader, home):
        earlier = load(writer, relative.name)
        had = {slot.key for slot in stored_state(writer, earlier).slots} if earlier else set()
        if {move.old, move.new} <= had or any(
            slot.key == move.old for slot in stored_state(reader, relative).slots
        ):
            raise LeftAlone(
                f"{relative.declared.short} uses the key {spell_string(move.old)} for something else"
            )


def _override(shape: Shape, hook: Method, moves: list[Move]) -> Iterator[Edit]:
    call = "parent::__unserialize"
    if hook.host == shape.declared:
        alias = _TRAIT_ALIAS
        while alias.lower() in shape.methods:
            alias += "Too"
        call = f"$this->{alias}"
        yield _alias_trait_method(shape, alias)
    yield add_unserialize(shape.declared, [*copying(moves), "", f"{call}($values);"])


def _alias_trait_method(shape: Shape, alias: str) -> Edit:
    source = shape.declared.source
    providers = {trait.declared.key for trait in shape.traits if "__unserialize" in trait.methods}
    use, name = next(
        (use, name)
        for use in shape.declared.members("use_declaration")
        for name in parts(use)
        if name.type in NAMES and fold(source.resolve(name)) in providers
    )
    clause = f"{source.text(name)}::__unserialize as private {alias};"
    if clauses := part(use, "use_list"):
        return add_to_block(source, clauses.children[-2], [clause])
    text = laid_out(source, ["{", f"\t{clause}", "}"], margin(source, use))
    return replace(source, use.children[-1], f" {text.lstrip()}")


def _extend(hook: Method, moves: list[Move]) -> list[Edit]:
    """After the mappings that are there, so that an older key still finds its way through this one."""
    statements = [hook.source.word(statement) for statement in parts(hook.body)]
    position = next(
        (n for n, text in enumerate(statements) if re.search(r"\$this\b|parent\s*::|\breturn\b", text)), 0
    )
    return add_statements(hook, position, copying(moves, f"${hook.parameters[0].name}"), spaced=True)

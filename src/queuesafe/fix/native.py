"""Key mappings for a class that PHP itself restores, with no SerializesModels to hand the work on to."""

from collections.abc import Iterator

from queuesafe.analysis.restoration import Restoration
from queuesafe.fix.family import family, require_in_sight, require_own
from queuesafe.fix.layout import add_member, add_statements, block
from queuesafe.fix.mapping import Move, add_unserialize, copying
from queuesafe.fix.patch import Edit, LeftAlone, Patch, applied
from queuesafe.fix.spelling import Code
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.property_values import assigned, properties
from queuesafe.laravel.serialization.mechanism import native_key
from queuesafe.php.shape import Shape
from queuesafe.php.spelling import spell_string
from queuesafe.php.syntax import field
from queuesafe.wording import listed


def map_keys(restoration: Restoration, shape: Shape, moves: list[Move]) -> Patch:
    require_own(restoration.reader, shape.declared)
    if "__serialize" in shape.methods or "__serialize" in restoration.old.methods:
        raise LeftAlone("the class writes keys of its own")
    keys = listed([f"{spell_string(move.old)} to ${move.new_prop.name}" for move in moves])
    if can_list_properties(restoration.reader, shape):
        caveat = f"{shape.declared.short}::__unserialize() lists each property, so add any new one there."
        return Patch(
            applied([_unserialize(restoration, shape, moves)]), f"mapped {keys} in `__unserialize`", (caveat,)
        )
    return Patch(applied(_wakeup(restoration, shape, moves)), f"mapped {keys} in `__wakeup`")


def can_list_properties(revision: Revision, shape: Shape) -> bool:
    """Whether all the state of such an object is in sight, and the class itself may assign it."""
    hidden = (c for c in shape.lineage if c.source.is_stub and (c.kind == "class" or c.properties))
    if shape.unknown or any(hidden) or len(family(revision, shape.declared)) > 1 or "__set" in shape.methods:
        return False
    if any(b"allowdynamicproperties" in c.source.lowered for c in shape.lineage):
        return False
    return not any(
        prop.flags & {"dynamic", "get", "set"}
        or (prop.host != shape.declared and prop.flags & {"private", "private(set)", "readonly"})
        for prop in properties(revision, shape)
    )


def _unserialize(restoration: Restoration, shape: Shape, moves: list[Move]) -> Edit:
    # PHP used to find a property whose visibility changed by itself.
    remapped = [
        Move(slot.key, native_key(prop), slot.prop, prop)
        for prop, slot, *_ in restoration.arrivals
        if slot and slot.prop and slot.key != native_key(prop)
    ]
    statements = [
        *copying([*moves, *remapped]),
        "",
        "foreach ([",
        *(f"\t{spell_string(native_key(prop))} => '{prop.name}'," for prop in shape.properties),
        "] as $key => $property) {",
        "\tif (array_key_exists($key, $values)) {",
        "\t\t$this->{$property} = $values[$key];",
        "\t}",
        "}",
    ]
    # PHP calls no `__wakeup` on a class that has `__unserialize`.
    statements += ["", "$this->__wakeup();"] if "__wakeup" in shape.methods else []
    return add_unserialize(shape.declared, statements)


def _wakeup(restoration: Restoration, shape: Shape, moves: list[Move]) -> Iterator[Edit]:
    """Leaves the restoring to PHP: the old property stays declared, and new jobs leave it unset."""
    declared, wakeup = shape.declared, shape.methods.get("__wakeup")
    require_in_sight(shape, "__wakeup")
    if wakeup and wakeup.owner != declared:
        raise LeftAlone(f"its `__wakeup` belongs to {wakeup.owner.short}")
    for move in moves:
        old, new = move.old_prop, move.new_prop
        if not _is_unset_only_in_old_payloads(restoration, shape, move):
            raise LeftAlone(f"an `__unserialize` could not restore all that {declared.short} has")
        type_ = (
            Code(field(old.declaration, "type"), old.owner).spelled_in(declared, "") if old.type else "mixed"
        )
        comment = (
            f"/** The earlier name of ${new.name}. Queued, delayed and failed jobs may still hold it. */"
        )
        # Never public: broadcasts and views read every public property, set or not.
        yield add_member(declared, [comment, f"protected {type_} ${old.name};"])
    statements = [f"$this->{move.new_prop.name} ??= $this->{move.old_prop.name};" for move in moves]
    if wakeup:
        yield from add_statements(wakeup, 0, statements, spaced=True)
    else:
        yield add_member(
            declared, block("public function __wakeup()", statements), declared.methods.get("__construct")
        )


def _is_unset_only_in_old_payloads(restoration: Restoration, shape: Shape, move: Move) -> bool:
    old, new = move.old_prop, move.new_prop
    never_null = new.type is not None and new.type.isdisjoint(("null", "mixed")) and not new.default
    is_reachable = new.host == shape.declared or new.flags.isdisjoint(("private", "private(set)", "readonly"))
    return (
        never_null
        and is_reachable
        and not any(
            prop.name == old.name
            for relative in family(restoration.reader, shape.declared)
            for prop in relative.properties
        )
        and (old.visibility != "private" or old.host.name == shape.name)
        and assigned(restoration.reader, shape, new).always
        and assigned(restoration.writer, restoration.old, old).always
    )

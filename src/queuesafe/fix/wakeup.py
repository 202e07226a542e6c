"""A renamed property of a class that only PHP itself can restore, since it has traits or children."""

from collections.abc import Sequence

from queuesafe.fix.code import Code
from queuesafe.fix.family import family, require_own
from queuesafe.fix.layout import add_member
from queuesafe.fix.patch import LeftAlone, Patch, applied
from queuesafe.fix.restoring import on_wakeup
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import field
from queuesafe.wording import listed


def keep_old_properties(
    restoration: Restoration, shape: Shape, renames: Sequence[tuple[Property, Property]]
) -> Patch:
    """The old property stays declared, and new jobs leave it unset."""
    declared, edits = shape.declared, []
    require_own(restoration.reader, declared)
    if "__serialize" in shape.methods or "__serialize" in restoration.old.methods:
        raise LeftAlone("the class writes keys of its own")
    for old, new in renames:
        if not _is_unset_only_in_old_payloads(restoration, shape, old, new):
            raise LeftAlone(f"an `__unserialize` could not restore all that {declared.short} has")
        type_ = Code(field(old.declaration, "type"), old.owner).spelled_in(declared, "") if old.type else ""
        why = f"/** The earlier name of ${new.name}. Queued, delayed and failed jobs may still hold it. */"
        # Never public: broadcasts and views read every public property, set or not.
        edits.append(add_member(declared, [why, f"protected {type_ or 'mixed'} ${old.name};"]))
    statements = [f"$this->{new.name} ??= $this->{old.name};" for old, new in renames]
    moved = listed([f"${old.name} to ${new.name}" for old, new in renames])
    edits += on_wakeup(restoration.reader, shape, statements)
    return Patch(applied(edits), f"moved {moved} in `__wakeup`")


def _is_unset_only_in_old_payloads(
    restoration: Restoration, shape: Shape, old: Property, new: Property
) -> bool:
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

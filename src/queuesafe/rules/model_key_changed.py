from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem, Rule
from queuesafe.laravel.framework.migrations import renames
from queuesafe.laravel.framework.model_settings import (
    KEY,
    KEY_TYPE,
    declarations,
    has_generated_key,
    is_set_while_running,
    value_of,
)
from queuesafe.laravel.serialization.stored_trails import holds_identifier
from queuesafe.php.model.shape import Shape

# With these, a model decides for itself what is stored and how the row is found.
_OWN_LOOKUP = ("getqueueableid", "newqueryforrestoration")


def check(restoration: Restoration) -> Iterator[Problem]:
    old, new = restoration.old, restoration.new
    if not new or new.damaged or any(name in shape.methods for shape in (old, new) for name in _OWN_LOOKUP):
        return
    if problem := _other_column(restoration, new) or _other_values(restoration, new):
        yield problem._replace(
            worker="it finds no row and throws ModelNotFoundException, or it finds another row",
            remedy="override `newQueryForRestoration()` to find a row by its old key too",
            rollout=f"An old worker looks for a {old.declared.short} by its old key.",
            trails=[trail for trail in restoration.trails if holds_identifier(trail)],
        )


def _other_column(restoration: Restoration, new: Shape) -> Problem | None:
    sides = (restoration.writer, restoration.old), (restoration.reader, new)
    was, now = (value_of(*side, KEY) for side in sides)
    if not was or not now or was == now or _is_renamed(restoration, was, now):
        return None
    if any(is_set_while_running(*side, KEY) for side in sides):
        return None
    return Problem(
        restoration.old.name,
        "primaryKey",
        f"Payloads already in the queue hold the `{was}` of a {new.declared.short}, "
        f"and the worker now looks for it in `{now}`.",
        read_at=next((Place(context.source, node) for node, context in declarations(new, KEY)), None),
    )


def _other_values(restoration: Restoration, new: Shape) -> Problem | None:
    old = restoration.old
    if has_generated_key(old) or not has_generated_key(new):
        return None
    # A model that does not count up made its own strings already, whatever its `$keyType` said.
    if "getincrementing" in old.methods or old.property_named("incrementing"):
        return None
    if value_of(restoration.writer, old, KEY_TYPE) != "int":
        return None
    return Problem(
        old.name,
        "keyType",
        f"Payloads already in the queue hold the number of a {new.declared.short}, and its keys are now "
        "UUIDs or ULIDs. They fail if a migration gives the existing rows new keys.",
        certain=False,
    )


def _is_renamed(restoration: Restoration, was: str, now: str) -> bool:
    """A key that only gets another name keeps its values."""
    older, newer = (restoration.writer, restoration.reader)[:: -1 if restoration.rollback else 1]
    found = renames(older, newer, newer.codebase.paths_with("renameColumn"))
    return any(rename.is_stated and {rename.old, rename.new} == {was, now} for rename in found)


RULE = Rule(
    "model-key-changed",
    "A stored model has another primary key",
    """SerializesModels stores the value of a model's key, and the worker looks for it in the column that
is the key now. A key that a migration only renames keeps its values, and is safe.""",
    check,
)

from collections.abc import Iterator, Sequence

from queuesafe.change.edited_uses import code_edit_of, uses_of
from queuesafe.change.programs import Program
from queuesafe.change.twins import twin_in
from queuesafe.finding import Finding
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.lifecycle import is_never_queued, kind
from queuesafe.laravel.framework.migrations import Rename, is_migration, renames
from queuesafe.laravel.framework.model_settings import attribute_of
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.held_objects import held
from queuesafe.laravel.reachability.queued_classes import is_made_for_a_queue
from queuesafe.php.index.sifting import has_word
from queuesafe.php.model.declarations import Class, methods_not_in
from queuesafe.php.model.shape import Shape

# Stands for every column.
_ANY = ""


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    columns, codebase = set(_columns_used_otherwise(program)), program.base.codebase
    migrations = filter(is_migration, codebase.snapshot.blobs if columns else ())
    renaming = (path for path in migrations if has_word(codebase.lowered(path), "renameColumn"))
    earlier = [p for p in renaming if any(has_word(codebase.lowered(p), column) for column in columns)]
    if earlier or any(map(is_migration, program.paths)):
        yield from _of_migrations(program, earlier, columns)


def _columns_used_otherwise(program: Program) -> Iterator[str]:
    """Those that are read anew, or lose a `??`, an accessor or a `refresh()`. They may have been renamed."""
    base, head, _ = program
    for shape in base.codebase.shapes_of(base.codebase.classes_in(program.code_paths)):
        if not is_never_queued(shape) and (now := twin_in(head, was := shape.declared)):
            uses = code_edit_of(base, head, was).uses
            if unguarded := uses.unguarded:
                fetched = _fetches(now, was) - _fetches(was, now)
                yield from uses.lost_guards | (unguarded & {name for *_, name in fetched})
            yield from (_ANY for use in uses.lost if use.name == "refresh()")
            # The code that a worker starts to call may read any.
            if any(use.kind == "call" for use in uses.new) and _may_hold_a_whole_model(base, shape):
                yield _ANY
            gone = (
                m for name, m in was.methods.items() if name not in now.methods and kind(shape) == "model"
            )
            yield from (attribute_of(method.name) for method in gone)


def _fetches(declared: Class, other: Class) -> set[tuple[str, str, str]]:
    """The method, object and name of each read in the methods that differ. A second read adds nothing."""
    return {
        (method.name, use.receiver, use.name)
        for method in methods_not_in(declared.methods.values(), other.methods.values())
        for use in uses_of(method.node, method.source)
        if use.kind in ("read", "use", "test", "update")
    }


def _may_hold_a_whole_model(base: Revision, shape: Shape) -> bool:
    """SerializesModels stores a model's id, but not inside an array or another object."""
    if not is_made_for_a_queue(base, shape) or not shape.is_a(names.SERIALIZES_MODELS):
        return is_made_for_a_queue(base, shape)
    values = (value for prop in shape.app_properties for value in held(base, shape, prop))
    own = ((value, found) for value in values if (found := base.codebase.shape(value.class_name or "")))
    return any(
        value.kind == "inner" or kind(found) == "object"
        for value, found in own
        if base.codebase.owns(found.declared)
    )


def _of_migrations(program: Program, earlier: list[str], edited: set[str]) -> list[Finding]:
    from queuesafe.history.stored_names import for_each_writer
    from queuesafe.history.watches import presence_of
    from queuesafe.judging.renamed_columns import lost_columns

    base, head, _ = program
    renamed = [*renames(base, head, program.code_paths)]

    def lost(writer: Revision, reader: Revision, columns: list[Rename]) -> list[Finding]:
        found = lost_columns(program._replace(base=writer, head=reader), columns)
        return [finding_of(RULE.name, *each) for each in found]

    def judge(writer: Revision) -> Iterator[Finding]:
        since = [r for r in renames(writer, base, earlier) if r.is_stated and {_ANY, r.new} & edited]
        found = lost(writer, head, renamed + since)
        at_base = {(each.class_name, each.member) for each in lost(writer, base, since if found else [])}
        return (each for each in found if (each.class_name, each.member) not in at_base)

    if not (renamed or earlier):
        return []
    watched = map(presence_of, earlier)
    return for_each_writer(program, judge, watched, looks_back=bool(renamed))


RULE = ChangeRule(
    "column-renamed",
    "The worker reads a renamed column from a model that was stored whole",
    """Without SerializesModels, and in a plain event or a queued observer, a model is stored with its
attributes and is not fetched again. A migration does not reach those, so the new column is null.""",
    check,
)

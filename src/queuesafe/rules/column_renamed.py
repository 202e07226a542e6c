from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.change.twins import twin_in
from queuesafe.finding import Finding
from queuesafe.history.edited_uses import code_edit_of
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.laravel.framework.lifecycle import is_never_queued, kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.model.source import fold

# Stands for every column.
_ANY = "*"


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        unserved = set(_fallbacks_dropped(program))
        earlier = program.base.codebase.paths_with("renameColumn") if unserved else []
        if earlier or any("migrations/" in path.lower() for path in program.paths):
            yield from _of_migrations(checked, program, earlier, unserved)


def _fallbacks_dropped(program: Program) -> Iterator[str]:
    """The columns that lose a `??`, an accessor or a `refresh()`, which may have served an earlier rename."""
    base, head, _ = program
    for shape in base.codebase.shapes_of(base.codebase.classes_in(program.code_paths)):
        was = shape.declared
        if not is_never_queued(shape) and (now := twin_in(head, was)):
            yield from map(_plain, code_edit_of(base, head, was).uses.lost_guards)
            gone = was.methods.keys() - now.methods.keys() if kind(shape) == "model" else ()
            yield from (name.removeprefix("get").removesuffix("attribute") for name in gone)
            before, after = (len([*side.source.calls_to("refresh")]) for side in (was, now))
            yield from [_ANY] if after < before else ()


def _plain(column: str) -> str:
    """As an accessor's name has it."""
    return fold(column).replace("_", "")


def _of_migrations(
    checked: Checked, program: Program, earlier: list[str], unserved: set[str]
) -> list[Finding]:
    from queuesafe.history.stored_names import for_each_writer
    from queuesafe.history.watches import presence_of
    from queuesafe.judging.renamed_columns import lost_columns
    from queuesafe.laravel.framework.migrations import Rename, renames

    base, head, _ = program
    renamed = [*renames(base, head, program.code_paths)]

    def lost(writer: Revision, reader: Revision, columns: list[Rename]) -> list[Finding]:
        found = lost_columns(program._replace(base=writer, head=reader), columns)
        return [finding_of(RULE.name, *each) for each in found]

    def judge(writer: Revision) -> Iterator[Finding]:
        since = [
            r for r in renames(writer, base, earlier) if r.is_stated and {_ANY, _plain(r.new)} & unserved
        ]
        found = lost(writer, head, renamed + since)
        at_base = {(each.class_name, each.member) for each in lost(writer, base, since if found else [])}
        return (each for each in found if (each.class_name, each.member) not in at_base)

    if not (renamed or earlier):
        return []
    watched = map(presence_of, earlier)
    return for_each_writer(checked.change, program, judge, watched, looks_back=bool(renamed))


RULE = ChangeRule(
    "column-renamed",
    "The worker reads a renamed column from a model that was stored whole",
    """Without SerializesModels, and in a plain event or a queued observer, a model is stored with its
attributes and is not fetched again. A migration does not reach those, so the new column is null.""",
    check,
)

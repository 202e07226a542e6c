from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.change.twins import twin_in
from queuesafe.finding import Finding
from queuesafe.history.edited_uses import code_edit_of
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.laravel.framework.lifecycle import is_never_queued, kind
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.index.sifting import has_word

# Stands for every column.
_ANY = ""


def check(checked: Checked) -> Iterator[Finding]:
    for program in checked.programs:
        edited, codebase = set(_columns_used_otherwise(program)), program.base.codebase
        earlier = [
            path
            for path in (codebase.paths_with("renameColumn") if edited else ())
            if any(has_word(codebase.lowered(path), column) for column in edited)
        ]
        if earlier or any("migrations/" in path.lower() for path in program.paths):
            yield from _of_migrations(checked, program, earlier)


def _columns_used_otherwise(program: Program) -> Iterator[str]:
    """An earlier migration may have renamed them. A lost accessor or `refresh()` may have served any."""
    base, head, _ = program
    for shape in base.codebase.shapes_of(base.codebase.classes_in(program.code_paths)):
        if not is_never_queued(shape) and (now := twin_in(head, shape.declared)):
            uses = code_edit_of(base, head, shape.declared).uses
            yield from uses.unguarded
            may_lose_accessor = kind(shape) == "model" and shape.declared.methods.keys() - now.methods.keys()
            yield from (
                [_ANY] if may_lose_accessor or any(use.name == "refresh()" for use in uses.lost) else ()
            )


def _of_migrations(checked: Checked, program: Program, earlier: list[str]) -> list[Finding]:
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
        since = [each for each in renames(writer, base, earlier) if each.is_stated]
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

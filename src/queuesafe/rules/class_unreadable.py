from collections.abc import Iterator

from queuesafe import limits
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem, Rule, place_of
from queuesafe.php.model.shape import Shape


def check(restoration: Restoration) -> Iterator[Problem]:
    """A base that cannot be read was never deployed, unless it is only too large."""
    if restoration.rollback:
        return
    if restoration.new:
        yield from _under_a_new_condition(restoration.old, restoration.new)
        sources = [declared.source for declared in restoration.new.lineage if declared.damaged]
        gone = [c for c in restoration.old.lineage if c.name in restoration.new.unknown]
    else:
        sources, gone = [], [restoration.old.declared]
    files = (restoration.reader.codebase.file(declared.source.path) for declared in gone)
    sources += [file.source for file in files if file and file.source.unreadable]
    sources += [c.source for c in restoration.old.lineage if c.source.oversized and restoration.new]
    for source in sources[:1]:
        owner = next(
            (c for c in restoration.old.lineage if c.source.path == source.path), restoration.old.declared
        )
        reason = (
            f"is over the limit of {limits.FILE_BYTES >> 20} MB" if source.oversized else "is not valid PHP"
        )
        yield Problem(
            owner.name,
            None,
            f"Payloads hold {owner.short}, and its file {reason}, so the edit cannot be checked.",
            "",
            "move the data out of the class"
            if source.oversized
            else "mend the syntax error or the merge conflict",
            "",
            None,
            Place(source, source.first_error()),
            certain=False,
        )


def _under_a_new_condition(old: Shape, new: Shape) -> Iterator[Problem]:
    before = {declared.key: declared for declared in old.lineage if declared not in new.lineage}
    for declared in new.lineage:
        if (was := before.get(declared.key)) and declared.conditions - was.conditions:
            yield Problem(
                was.name,
                None,
                f"Payloads hold {was.short}, and it is now declared only if a condition holds.",
                f'Class "{was.name}" not found, where it does not',
                "declare the class at the top level of its file",
                read_at=place_of(declared),
                certain=False,
            )


RULE = Rule(
    "class-unreadable",
    "The file of a stored class cannot be read",
    """A stored class that is cut short, holds conflict markers or is over the size limit cannot be
compared, and a failure to check is never a pass. The same goes for a class that moves inside an `if`, such
as `if (false)`, since PHP may never declare it.

An error inside a method's body, or in a file that nothing queues, is no obstacle.""",
    check,
)

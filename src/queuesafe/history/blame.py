"""A change is to blame for a release's payload that the base restores and the head does not."""

from collections.abc import Collection

from queuesafe.change.programs import Program
from queuesafe.judging.findings import Case
from queuesafe.judging.judge import judge
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load

# It reports what the writer accepts, and not what the writer stores.
MAPPING_RULE = "key-mapping-removed"


def blamed(
    writer: Revision, program: Program, name: str, members: Collection[str] | None = None
) -> list[Case]:
    """Given `members`, no other property is judged: a class that has changed much is dear to judge whole."""
    shape = load(writer, name)
    if shape is None or not shape.declared.concrete or not writer.codebase.owns(shape.declared):
        return []
    to_head, to_base = (Restoration(writer, reader, name, shape) for reader in (program.head, program.base))
    if not to_base.new:
        return []
    for restoration in (to_head, to_base) if members is not None else ():
        restoration.arrivals = [
            a
            for a in restoration.arrivals
            if {a.prop.name, (a.slot or a.earlier or a.prop).name} & {*(members or ())}
        ]
    return newly_broken(to_head, to_base)


def newly_broken(to_head: Restoration, to_base: Restoration) -> list[Case]:
    found = list(judge(to_head, skipped=(MAPPING_RULE,)))
    already = list(judge(to_base, skipped=(MAPPING_RULE,))) if found else []
    return [case for case in found if not any(is_same(case, other) for other in already)]


def is_same(one: Case, other: Case) -> bool:
    """Whether they concern one member, under its stored name or the reader's."""
    a, b = one.problem, other.problem
    if one.restoration.name != other.restoration.name:
        return False
    if a.arrival and b.arrival and a.arrival.prop.name == b.arrival.prop.name:
        return True
    return (a.class_name, a.member) == (b.class_name, b.member)

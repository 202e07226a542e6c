"""Runs the rules on one class, and keeps the problems that some payload can meet."""

from collections.abc import Iterator
from functools import partial

from queuesafe.judging.findings import Case
from queuesafe.judging.occasions import class_rules
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.mechanism import undecided_by
from queuesafe.laravel.serialization.stored_trails import graph, is_restored


def judge(restoration: Restoration, skipped: tuple[str, ...] = ()) -> Iterator[Case]:
    """Where a class out of sight decides how the object is stored, only what holds either way is certain."""
    new = restoration.restorable
    unknown = new and undecided_by(restoration.old) + undecided_by(new)
    found = _problems(restoration, skipped)
    if unknown:
        other = _problems(restoration.assuming_models(), skipped)
        doubt = (
            f"This depends on whether {unknown[0]} uses SerializesModels, and it is not in this repository."
        )
        found = {
            key: case if key in found and key in other else case.in_doubt(doubt)
            for key, case in (other | found).items()
        }
    yield from found.values()


def _problems(restoration: Restoration, skipped: tuple[str, ...]) -> dict[tuple[str, str | None], Case]:
    """At most one for each member, the surest."""
    found: dict[tuple[str, str | None], Case] = {}
    rules = class_rules(restoration, skipped)
    for name, problem in ((rule.name, problem) for rule in rules for problem in rule.check(restoration)):
        key = problem.class_name, problem.member
        if key in found and found[key].problem.certain >= problem.certain:
            continue
        if trails := _live(restoration, problem):
            case = Case(name, problem, restoration, trails)
            found[key] = case.in_doubt(trails[0].doubt) if all(trail.doubt for trail in trails) else case
    return found


def _live(restoration: Restoration, problem: Problem) -> list[Trail]:
    """The trails on which the reader still gets as far as this object."""
    trails = problem.trails
    if trails is None:
        trails = restoration.carrying if problem.arrival else restoration.trails
    return [way for trail in trails if (way := _usable(restoration, trail, problem.fatal))]


def _usable(restoration: Restoration, trail: Trail, fatal: bool) -> Trail | None:
    writer, reader = restoration.writer, restoration.reader
    if trail.root != restoration.old and not load(reader, trail.root.name):
        return None  # The loss of the job is the finding.
    is_usable = partial(is_restored, writer, reader)
    if fatal or all(is_usable(link) for link in trail.links if link.prop):
        return trail
    return graph(writer).detour(trail, is_usable) if is_usable(trail.first) else None

"""Runs every rule over every class that a change may concern, in both directions."""

from collections.abc import Iterator

from queuesafe.laravel.links import Link
from queuesafe.laravel.loading import load
from queuesafe.laravel.mechanism import undecided_by
from queuesafe.laravel.programs import Program
from queuesafe.laravel.restoration import Restoration
from queuesafe.laravel.restore import restore
from queuesafe.laravel.routes import Route
from queuesafe.laravel.store import store
from queuesafe.laravel.suspects import restorations
from queuesafe.rules import all_rules
from queuesafe.rules.common.findings import Case
from queuesafe.rules.common.rule import Problem


def cases(program: Program) -> Iterator[Case]:
    return (case for restoration in restorations(program) for case in judge(restoration))


def judge(restoration: Restoration, skipped: tuple[str, ...] = ()) -> Iterator[Case]:
    """Where a class out of sight decides how the object is stored, only what holds either way is certain."""
    found = _problems(restoration, skipped)
    new = restoration.restorable
    if unknown := new and undecided_by(restoration.old) + undecided_by(new):
        other = _problems(restoration.assuming_models(), skipped)
        doubt = f"This depends on whether {unknown[0]} uses SerializesModels, and it is not in sight."
        found = {
            key: case if key in found and key in other else case.in_doubt(doubt)
            for key, case in (other | found).items()
        }
    yield from found.values()


def _problems(restoration: Restoration, skipped: tuple[str, ...]) -> dict[tuple[str, str | None], Case]:
    """At most one for each member, the surest."""
    found: dict[tuple[str, str | None], Case] = {}
    rules = (
        r for r in all_rules().values() if r.name not in (*skipped, *restoration.reader.settings.disable)
    )
    for name, problem in ((rule.name, problem) for rule in rules for problem in rule.check(restoration)):
        key = problem.class_name, problem.member
        if key in found and found[key].problem.certain >= problem.certain:
            continue
        if routes := _live(restoration, problem):
            case = Case(name, problem, restoration, routes)
            found[key] = case.in_doubt(routes[0].doubt) if all(route.doubt for route in routes) else case
    return found


def _live(restoration: Restoration, problem: Problem) -> list[Route]:
    """The routes on which the reader still gets as far as this object."""
    routes = problem.routes
    if routes is None:
        routes = restoration.carrying if problem.arrival else restoration.routes
    return [route for route in routes if _reaches(restoration, route, problem.fatal)]


def _reaches(restoration: Restoration, route: Route, fatal: bool) -> bool:
    if route.root != restoration.old and not load(restoration.reader, route.root.name):
        return False  # The loss of the job is the finding.
    return fatal or all(_is_restored(restoration, link) for link in route.links if link.prop)


def _is_restored(restoration: Restoration, link: Link) -> bool:
    holder = load(restoration.reader, link.holder.name)
    if holder is None:
        return False
    restored = restore(restoration.reader, holder, store(restoration.writer, link.holder).slots)
    return restored.opaque or any(a.slot and a.slot.prop == link.prop for a in restored.arrivals)

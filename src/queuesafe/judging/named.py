"""Findings about a name in a payload that no class declares, such as a command's or a view's."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from queuesafe.finding import Finding, Severity
from queuesafe.judging.findings import excerpt
from queuesafe.judging.rule import Place, Problem
from queuesafe.php.model.shape import Shape

if TYPE_CHECKING:
    from queuesafe.laravel.worker.view_data import Undefined


def finding(rule: str, problem: Problem, affects: Iterable[str], rollback: bool = False) -> Finding:
    """At a line of the head if the problem has one."""
    at_head, at_base = (problem.read_at, problem.written_at)[:: -1 if rollback else 1]
    place: Place | None = at_head or at_base
    assert place
    severity: Severity = "rollout" if rollback else "breaking" if problem.certain else "unverified"
    return Finding(
        rule,
        severity,
        problem.class_name,
        problem.member,
        tuple(sorted(set(affects))),
        place.source.path,
        place.node.start_point.row + 1,
        problem.rollout if rollback else problem.message,
        "release code that reads the new name first, and dispatch it once no old worker is left"
        if rollback
        else problem.remedy,
        problem.member_kind,
        excerpt=None if rollback else excerpt(place, problem.note),
        at_base=at_head is None,
        worker="" if rollback else problem.worker,
    )


def undefined_in_view(mailable: Shape, undefined: "Undefined") -> Problem:
    key, where, setting = undefined
    return Problem(
        mailable.name,
        key,
        f"{mailable.declared.short} mails already in the queue have no `{key}` in their view data, "
        f"and {where} reads ${key}.",
        f"Undefined variable ${key}",
        f"give the view `{key}` in `content()`, which runs on the worker, or read it with `??`",
        read_at=Place(setting.context.source, setting.node) if setting else None,
        member_kind="key",
    )

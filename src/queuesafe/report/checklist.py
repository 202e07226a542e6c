"""A release as one checklist for its deployer, in text, Markdown or JSON."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.gate.causes import causes, grouped
from queuesafe.gate.release import Deploy
from queuesafe.gate.verdict import Judgement
from queuesafe.report.json import finding_entry, plan_entry
from queuesafe.report.markup import whole_prose
from queuesafe.report.steps import jobs_to_pause, queues_to_drain, release_steps, spoken_queue
from queuesafe.terminal import paint, printable


class _Part(NamedTuple):
    """Backticks mark code."""

    heading: str
    lines: list[str]
    is_numbered: bool = False


def as_text(release: Deploy) -> str:
    def paragraph(part: _Part) -> Iterator[str]:
        yield paint(printable(part.heading), "bold")
        for number, line in enumerate(part.lines, 1):
            yield f"  {f'{number}.' if part.is_numbered else '-'} {printable(line)}"

    return "\n\n".join("\n".join(paragraph(part)) for part in _parts(release)) + "\n"


def as_markdown(release: Deploy) -> str:
    def section(part: _Part) -> str:
        if not part.lines:
            return whole_prose(part.heading)
        bullet = "- [ ]" if part.is_numbered else "-"
        items = "\n".join(f"{bullet} {whole_prose(line)}" for line in part.lines)
        return f"### {whole_prose(part.heading)}\n\n{items}"

    return "\n\n".join(map(section, _parts(release))) + "\n"


def as_json(release: Deploy) -> str:
    """Keys may be added, but none is removed or renamed."""
    report = {
        "base": release.base,
        "head": release.head,
        "steps": _steps(release),
        "start": [queue._asdict() for queue in release.new_queues],
        "pause": jobs_to_pause(release),
        "drain": [stay._asdict() for stay in queues_to_drain(release)],
        "rollback": _rollback(release),
        "findings": [finding_entry(judgement) for judgement in release.judgements],
        "plans": [plan_entry(plan) for plan in release.plans],
        "notes": release.notes,
    }
    return json.dumps(report, indent=2) + "\n"


FORMATS = {"text": as_text, "markdown": as_markdown, "json": as_json}


def _parts(release: Deploy) -> list[_Part]:
    span = f"`{release.head[:7]}` over `{release.base[:7]}`"
    steps = _steps(release)
    nothing = f"Deploying {span} needs only the usual restart of the workers."
    first = _Part(f"To deploy {span}" if steps else nothing, steps, is_numbered=True)
    parts = [
        _Part("Why", [*_reasons(release)]),
        _Part("A rollback is unsafe while new jobs wait", _rollback(release)),
        *(
            _Part(f"{plan.title} (`{plan.path}:{plan.line}`)", [": ".join(each) for each in plan.by_question])
            for plan in release.plans
        ),
        _Part("Notes", [*release.notes]),
    ]
    return [first, *(part for part in parts if part.lines)]


def _steps(release: Deploy) -> list[str]:
    has_news = release.judgements or release.new_queues or release.rollback or release.plans
    return [*release_steps(release)] if has_news else []


def _reasons(release: Deploy) -> Iterator[str]:
    for paperwork, each in grouped(release.judgements, _paperwork).items():
        yield from (f"{cause.summary} {paperwork}" for cause in causes(j.finding for j in each))


def _paperwork(judgement: Judgement) -> str:
    if judgement.ignored is not None:
        return f"Ignored as a false alarm, so no step covers it: {judgement.ignored}"
    plan = judgement.plan
    return f"Planned in `{plan.path}:{plan.line}`." if plan else "No finished plan covers this."


def _rollback(release: Deploy) -> list[str]:
    unread = (
        f"The old code declares no worker for {spoken_queue(new.connection, new.queue)}."
        for new in release.new_queues
    )
    return [*(cause.summary for cause in causes(release.rollback)), *dict.fromkeys(unread)]

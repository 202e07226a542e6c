"""What the report says of a finding that history dated, and of one that it took away."""

from collections.abc import Iterator, Sequence

from queuesafe.finding import Finding
from queuesafe.history.fates import Fate
from queuesafe.history.window import Window, date
from queuesafe.settings import FOREVER
from queuesafe.wording import counted, listed

_MOST_NAMED = 5
_LASTING = {
    "delayed": "with a delay that is unknown or longer than `retention`",
    "recurring": "and each queues itself again with the same state",
}


def standing(answers: Sequence[tuple[Finding, Fate]], window: Window) -> list[Finding]:
    """Each of the others leaves a note that says why the edit is free."""
    window.notes += _notes(answers, window)
    return [_dated(finding, fate, window) for finding, fate in answers if fate.stands]


def _dated(finding: Finding, fate: Fate, window: Window) -> Finding:
    queued, free_from = f"They were queued until {date(fate.replaced)}", ""
    if fate.why == "computed":
        remark = "It may be dispatched by a computed name, though no code mentions it."
    elif fate.why in _LASTING:
        remark = f"{queued}, {_LASTING[fate.why]}, so this does not expire."
    elif fate.why != "recent":
        return finding
    elif window.days == FOREVER:
        remark = f"{queued}."
    else:
        free_from = date(fate.replaced + window.days)
        remark = f"{queued}, so this edit is free from {free_from}."
    return finding._replace(message=f"{finding.message} {remark}", free_from=free_from)


def _notes(answers: Sequence[tuple[Finding, Fate]], window: Window) -> Iterator[str]:
    days = counted(window.days, "day")
    lately = "" if window.days == FOREVER else f" in the last {days}"
    patterns = listed([f"`{pattern}`" for pattern in window.released])
    reasons = {
        "expired": f"the jobs that it would break were last queued over {days} ago",
        "unbuilt": f"no code built or dispatched the class{lately}",
        "unreleased": f"no release ({patterns}){lately} queued jobs that it would break",
    }
    for why, reason in reasons.items():
        if subjects := sorted({finding.subject for finding, fate in answers if fate.why == why}):
            yield f"The edit to {listed(subjects, _MOST_NAMED)} is free: {reason}."
    if window.is_cut and any(fate.why == "unproven" for _, fate in answers):
        yield window.how_to_fetch()

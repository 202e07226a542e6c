"""What the report says about findings that history dated, and about those that it took away."""

from collections.abc import Iterator, Sequence

from queuesafe.history.expiry import Fate
from queuesafe.history.writers import Writers, date
from queuesafe.settings import FOREVER
from queuesafe.wording import counted, listed

_MOST_NAMED = 5


def remark(fate: Fate) -> str:
    """The last sentence of a finding's message."""
    if fate.why == "computed":
        return "No code names the class, but some may put its name together at run time."
    if fate.why not in ("recent", "delayed"):
        return ""
    queued = f"They were queued until {date(fate.replaced)}"
    if fate.why == "delayed":
        return f"{queued}, with a delay that is unknown or longer than `retention`, so this does not expire."
    return f"{queued}, so this edit is free from {date(fate.free_from)}." if fate.free_from else f"{queued}."


def notes(freed: Sequence[tuple[str, Fate]], writers: Writers) -> Iterator[str]:
    """Takes the subject of each finding, with its fate."""
    window = "" if writers.days == FOREVER else f" in the last {counted(writers.days, 'day')}"
    patterns = listed([f"`{pattern}`" for pattern in writers.released])
    reasons = {
        "expired": f"the jobs that it would break were last queued over {counted(writers.days, 'day')} ago",
        "unbuilt": f"no code built or dispatched the class{window}",
        "unreleased": f"no release ({patterns}){window} queued jobs that it would break",
    }
    named: set[str] = set()
    for why, reason in reasons.items():
        subjects = sorted({subject for subject, fate in freed if fate.why == why} - named)
        named.update(subjects)
        if subjects:
            yield f"The edit to {listed(subjects, _MOST_NAMED)} is free: {reason}."


def lacking_note(writers: Writers) -> str:
    if writers.remote:
        return "History could not be fetched, so nothing expires; give the job `contents: read`."
    fetch = "`git fetch --unshallow --tags`" if writers.is_shallow else "`git fetch --refetch --no-filter`"
    return f"This clone lacks part of the history, so nothing expires; run {fetch}."

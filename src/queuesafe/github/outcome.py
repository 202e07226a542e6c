"""Checks the event's change and tells the runner, before any call to the API."""

import traceback
from typing import NamedTuple

from queuesafe.errors import CannotCheck
from queuesafe.fix import preview
from queuesafe.gate.circumstances import circumstances
from queuesafe.git.snapshot import compare
from queuesafe.github import runner
from queuesafe.github.comparison import choose_pair
from queuesafe.github.credentials import prepare_git
from queuesafe.github.event import Event, repository_url
from queuesafe.github.origin import OriginRemote
from queuesafe.report import markdown
from queuesafe.review import review_under
from queuesafe.settings_file import settings_in_force
from queuesafe.terminal import printable

_RESOLVED = "### ✅ queuesafe: resolved\n\nThis pull request no longer breaks jobs already in the queue.\n"


class Outcome(NamedTuple):
    exit_status: int
    # Fit for a commit status: at most 140 characters, and no emoji.
    headline: str
    comment: str
    # False where the comment is only worth an edit to one that is already there.
    opens_comment: bool = False


def check(event: Event) -> Outcome:
    prepare_git()
    pair = choose_pair(event)
    runner.log(f"Comparing {pair.base[:12]} with {pair.head[:12]}: {printable(pair.reason)}.")
    change = compare(pair.base, pair.head)
    settings, notes = settings_in_force(compare(pair.settings_from or pair.base, pair.head))
    verdict = review_under(settings, change, OriginRemote())
    verdict = verdict._replace(notes=notes + verdict.notes)
    blocking = [judgement.finding for judgement in verdict.judgements if judgement.blocks]
    diffs, known = preview(change, settings, blocking), circumstances(blocking, change, settings)
    links = markdown.Links(*(f"{repository_url()}/blob/{commit}" for commit in (pair.base, pair.head)))
    runner.announce(verdict, markdown.render(verdict, links, diffs, limit=runner.SUMMARY_LIMIT, known=known))
    gating = any(judgement.gating for judgement in verdict.judgements)
    comment = markdown.render(verdict, links, diffs, known=known) if gating else _RESOLVED
    return Outcome(0 if verdict.passed else 1, markdown.headline(verdict), comment, opens_comment=gating)


def fail(error: Exception) -> Outcome:
    reason = str(error)
    if not isinstance(error, CannotCheck | OSError):
        lines = "".join(traceback.format_exception(error)).split("\n")
        runner.log("\n".join(map(printable, lines)))
        reason = f"queuesafe has a bug ({type(error).__name__}); please report it with this job's log."
    text = markdown.render_failure(reason)
    runner.announce_failure(reason, text)
    return Outcome(2, "could not check this change; the job's log says why", text)

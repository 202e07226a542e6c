"""The verdict as a pull request comment or a step summary."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from queuesafe.finding import Finding
from queuesafe.gate.causes import Cause, causes, grouped
from queuesafe.gate.circumstances import Circumstances
from queuesafe.gate.verdict import Answers, Judgement, Verdict
from queuesafe.report.drafts import changelog_line, plan_draft
from queuesafe.report.markup import clip, code, code_block, folded, prose
from queuesafe.report.ways_out import accepting, carriers, ignore_comment, mending, still_missing
from queuesafe.wording import counted, listed

# GitHub refuses a comment of more than 65,536 characters; counting bytes is the safe side of that.
COMMENT_LIMIT = 64_000
_CAUSES_IN_VIEW = 2
_LINES_IN_VIEW = 5
_LONGEST_DIFF = 4_000

Diffs = Mapping[tuple[str, str, str | None], str]


class Links(NamedTuple):
    """Where each revision's files are shown, such as `https://github.com/acme/shop/blob/<commit>`."""

    base: str
    head: str


def render(
    verdict: Verdict,
    links: Links | None = None,
    diffs: Diffs | None = None,
    limit: int = COMMENT_LIMIT,
    known: Circumstances | None = None,
) -> str:
    """At most `limit` bytes. `diffs` holds the edit that `queuesafe fix` makes, by finding identity."""
    room = len(verdict.judgements)
    while True:
        text = "\n\n".join(_Page(links, diffs or {}, known or Circumstances(), room).blocks(verdict)) + "\n"
        if room == 0 or len(text.encode()) <= limit:
            return text
        room = room * 3 // 4


def render_failure(reason: str) -> str:
    return f"### ⚠️ queuesafe could not check this change\n\n**Reason:** {prose(reason)}\n"


def headline(verdict: Verdict) -> str:
    """The verdict in a few words that hold none of the user's text."""
    if blocking := _edits(j.finding for j in verdict.judgements if j.blocks):
        return f"{counted(blocking, 'edit')} can break queued jobs"
    if accepted := _edits(j.finding for j in verdict.judgements if j.gating):
        return f"the gate is open for {counted(accepted, 'edit')} to queued payloads"
    return "no edit breaks jobs already in the queue"


def _edits(findings: Iterable[Finding]) -> int:
    return sum(1 if cause.name else len(cause.findings) for cause in causes(findings))


class _Page(NamedTuple):
    links: Links | None
    diffs: Diffs
    known: Circumstances
    # How many findings each part of the page may show.
    room: int

    def blocks(self, verdict: Verdict) -> Iterator[str]:
        blocking = [j for j in verdict.judgements if j.blocks]
        ignored = [j for j in verdict.judgements if j.ignored is not None]
        documented = [j for j in verdict.judgements if j.documented and j.ignored is None]
        inherited = [j for j in verdict.judgements if j.inherited and j.missing]
        quiet = [j for j in verdict.judgements if not j.gating and j.ignored is None]

        yield f"### {'✅' if verdict.passed else '❌'} queuesafe: {headline(verdict)}"
        notes = [f"> **Note:** {prose(note)}" for note in verdict.notes[: max(self.room, _LINES_IN_VIEW)]]
        yield from _fold_after(_LINES_IN_VIEW, notes, "\n\n", "more notes")
        if blocking:
            yield from self._required(blocking)
        yield from self._list("**Let through by an ignore comment**", ignored)
        for plan, planned in [*grouped(documented, lambda j: j.plan).items()][: self.room]:
            yield from self._documented(plan, planned)
        yield from self._list("**Undocumented, from an earlier commit**", inherited)
        yield from self._list("**For a rolling deploy or a rollback** (nothing required)", quiet)

    def _required(self, blocking: Sequence[Judgement]) -> Iterator[str]:
        findings = [judgement.finding for judgement in blocking]
        shown = causes(findings)[: self.room]
        # A lone finding's diff says it already.
        by_command = "" if len(findings) == 1 and self.diffs else mending(findings)
        compatible = f"Make the edit compatible, as below, and nothing else is needed. {by_command}"
        yield f"{compatible.rstrip()} Or, to ship it as it is, add:"
        checklist = [f"- [ ] {prose(part)}" for part in still_missing(blocking)[: 2 * self.room]]
        yield from _fold_after(_LINES_IN_VIEW, checklist, "\n", "more to add")
        yield from _fold_after(_CAUSES_IN_VIEW, [*map(self._cause, shown)], "\n\n", "more edits")
        if left_out := len(blocking) - sum(len(cause.findings) for cause in shown):
            yield f"**{left_out:,} more do not fit here.** The job's log lists them all."
        if shown:
            yield self._paperwork(blocking[: self.room], shown[0])

    def _cause(self, cause: Cause) -> str:
        finding, *rest = cause.findings
        facts = {
            "Stored through": finding.trail and f"`{finding.trail}`",
            "Reaches": listed([f"`{name}`" for name in carriers(finding)], at_most=_LINES_IN_VIEW),
            "In the queue": finding.queued and f"`{finding.queued}`",
            "On the worker": finding.worker,
            "Why": f"`queuesafe explain {finding.rule}`",
            "Fix": finding.remedy,
            "To confirm": accepting(finding),
        }
        subject = f"{code(finding.subject)} in {self._place(finding)}"
        blocks = [
            *([f"#### {prose(cause.title)}", f"The first is {subject}."] if rest else [f"#### {subject}"]),
            f"**{finding.severity.capitalize()}:** {prose(finding.message)}",
            "\n".join(f"- **{label}:** {prose(text)}" for label, text in facts.items() if text),
        ]
        if diff := self.diffs.get(finding.identity):
            blocks += ["`queuesafe fix` makes this edit:", code_block(clip(diff, _LONGEST_DIFF), "diff")]
        if rest:
            lines = [f"- {code(other.subject)} in {self._place(other)}" for other in rest[: self.room]]
            blocks.append(folded(f"{len(rest):,} more like it", "\n".join(_with_rest(lines, len(rest)))))
        return "\n\n".join(blocks)

    def _documented(self, plan: Answers | None, judgements: Sequence[Judgement]) -> Iterator[str]:
        """The gate cannot tell a good answer from a bad one, so the reviewer gets to see them."""
        yield from self._list("**Documented in a migration plan**", judgements)
        if plan:
            place = self._link(plan.path, plan.line, at_base=False, query="?plain=1")
            yield f"For the reviewer, the answers in {place}:"
            answers = plan.by_question[: 2 * _LINES_IN_VIEW]
            yield "\n".join(f"- **{question}:** {prose(answer)}" for question, answer in answers)

    def _list(self, title: str, judgements: Sequence[Judgement]) -> Iterator[str]:
        by_reason = grouped(judgements, lambda j: j.ignored).items()
        found = [(cause, reason) for reason, each in by_reason for cause in causes(j.finding for j in each)]
        if lines := _with_rest([self._line(*each) for each in found[: self.room]], len(found)):
            yield title
            yield from _fold_after(_LINES_IN_VIEW, lines, "\n", "more")

    def _line(self, cause: Cause, reason: str | None) -> str:
        finding = cause.first
        remark = finding.message if reason is None else f"`{finding.heading}`, {reason}"
        group = f"{prose(cause.title)}, such as " if cause.findings[1:] else ""
        return f"- {group}{code(finding.subject)} in {self._place(finding)}: {prose(remark)}"

    def _place(self, finding: Finding) -> str:
        place = self._link(finding.path, finding.line, finding.at_base)
        return f"{place}, before this change" if finding.at_base else place

    def _link(self, path: str, line: int, at_base: bool, query: str = "") -> str:
        place = code(f"{path}:{line}")
        if self.links is None:
            return place
        files = self.links.base if at_base else self.links.head
        return f"[{place}]({files}/{quote(os.fsencode(path))}{query}#L{line})"

    def _paperwork(self, blocking: Sequence[Judgement], first: Cause) -> str:
        blocks = []
        if unlogged := [j.finding for j in blocking if j.missing_changelog]:
            blocks += ["For the changelog:", code_block(changelog_line(unlogged), "markdown")]
        if unplanned := [j.finding for j in blocking if j.missing_plan]:
            blocks += [
                "For the plan, in a Markdown file. It counts once you have answered the four questions:",
                code_block(plan_draft(unplanned, self.known), "markdown"),
            ]
        comment, where = ignore_comment(first)
        blocks += [f"For a false alarm, {where}:", code_block(clip(comment), "php")]
        return folded("Text to paste (or run <code>queuesafe plan</code>)", *blocks)


def _fold_after(count: int, items: Sequence[str], separator: str, title: str) -> Iterator[str]:
    if items:
        yield separator.join(items[:count])
    if rest := items[count:]:
        yield folded(f"{len(rest):,} {title}", separator.join(rest))


def _with_rest(lines: list[str], total: int) -> list[str]:
    return [*lines, f"- and {total - len(lines):,} more, in the job's log"] if total > len(lines) else lines

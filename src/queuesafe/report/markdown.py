"""The verdict as a pull request comment or a step summary."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from queuesafe.finding import Finding
from queuesafe.gate.drafts import changelog_line, plan_draft
from queuesafe.gate.verdict import Judgement, Verdict
from queuesafe.report.headline import headline
from queuesafe.report.markup import clip, code, code_block, folded, prose
from queuesafe.wording import listed

# GitHub refuses a comment of more than 65,536 characters; counting bytes is the safe side of that.
COMMENT_LIMIT = 64_000
_IN_VIEW = 5
_LONGEST_DIFF = 4_000

Diffs = Mapping[tuple[str, str, str | None], str]


class Links(NamedTuple):
    """Where each revision's files are shown, such as `https://github.com/acme/shop/blob/<commit>`."""

    base: str
    head: str


def render(
    verdict: Verdict, links: Links | None = None, diffs: Diffs | None = None, limit: int = COMMENT_LIMIT
) -> str:
    """At most `limit` bytes. `diffs` holds the edit that `queuesafe fix` makes, by finding identity."""
    room = len(verdict.judgements)
    while True:
        text = "\n\n".join(_Page(links, diffs or {}, room).blocks(verdict)) + "\n"
        if room == 0 or len(text.encode()) <= limit:
            return text
        room = room * 3 // 4


def render_failure(reason: str) -> str:
    return f"### ⚠️ queuesafe could not check this change\n\n**Reason:** {prose(reason)}\n"


class _Page(NamedTuple):
    links: Links | None
    diffs: Diffs
    # How many findings each part of the page may show.
    room: int

    def blocks(self, verdict: Verdict) -> Iterator[str]:
        blocking = [j for j in verdict.judgements if j.blocks]
        ignored = [j for j in verdict.judgements if j.ignored is not None]
        documented = [j for j in verdict.judgements if j.documented and j.ignored is None]
        inherited = [j for j in verdict.judgements if j.inherited and j.missing]
        quiet = [j for j in verdict.judgements if not j.gating and j.ignored is None]

        yield f"### {'✅' if verdict.passed else '❌'} queuesafe: {headline(verdict)}"
        yield from (f"> **Note:** {prose(note)}" for note in verdict.notes[:_IN_VIEW])
        if blocking:
            yield from self._required(blocking)
        yield from self._list("**Let through by an ignore comment**", ignored)
        yield from self._list("**Documented in the changelog and a migration plan**", documented)
        yield from self._list("**Undocumented, from an earlier commit**", inherited)
        yield from self._list("**For a rolling deploy or a rollback** (nothing required)", quiet)

    def _required(self, blocking: Sequence[Judgement]) -> Iterator[str]:
        shown = blocking[: self.room]
        yield "Make the edit compatible, as below, and nothing else is needed. Or, to ship it as it is, add:"
        yield from _fold_after(2 * _IN_VIEW, _checklist(shown), "\n", "more to add")
        yield from _fold_after(_IN_VIEW, [self._finding(j.finding) for j in shown], "\n\n", "more findings")
        if left_out := len(blocking) - len(shown):
            yield f"**{left_out:,} more do not fit here.** The job's log and `queuesafe check` list them all."
        if shown:
            yield _paperwork(shown)

    def _finding(self, finding: Finding) -> str:
        facts = {
            "Stored through": finding.trail and f"`{finding.trail}`",
            "Reaches": _reach(finding),
            "In the queue": finding.queued and f"`{finding.queued}`",
            "On the worker": finding.worker,
            "Why": f"`queuesafe explain {finding.rule}`",
            "Fix": finding.remedy,
        }
        blocks = [
            f"#### {code(finding.subject)} in {self._place(finding)}",
            f"**{finding.severity.capitalize()}:** {prose(finding.message)}",
            "\n".join(f"- **{label}:** {prose(text)}" for label, text in facts.items() if text),
        ]
        if diff := self.diffs.get(finding.identity):
            blocks += ["`queuesafe fix` makes this edit:", code_block(clip(diff, _LONGEST_DIFF), "diff")]
        return "\n\n".join(blocks)

    def _list(self, title: str, judgements: Sequence[Judgement]) -> Iterator[str]:
        lines = [self._line(judgement) for judgement in judgements[: self.room]]
        if left_out := len(judgements) - len(lines):
            lines.append(f"- and {left_out:,} more, in the job's log")
        if lines:
            yield title
            yield "\n".join(lines)

    def _line(self, judgement: Judgement) -> str:
        finding = judgement.finding
        remark = finding.message if judgement.ignored is None else f"`{finding.rule}`, {judgement.ignored}"
        return f"- {code(finding.subject)} in {self._place(finding)}: {prose(remark)}"

    def _place(self, finding: Finding) -> str:
        place = code(f"{finding.path}:{finding.line}")
        if self.links:
            files = self.links.base if finding.at_base else self.links.head
            place = f"[{place}]({files}/{quote(os.fsencode(finding.path))}#L{finding.line})"
        return f"{place}, before this change" if finding.at_base else place


def _checklist(blocking: Iterable[Judgement]) -> list[str]:
    missing = (part for j in blocking for part in j.missing)
    return [f"- [ ] {prose(part)}" for part in dict.fromkeys(missing)]


def _fold_after(count: int, items: Sequence[str], separator: str, title: str) -> Iterator[str]:
    yield separator.join(items[:count])
    if rest := items[count:]:
        yield folded(f"{len(rest):,} {title}", separator.join(rest))


def _reach(finding: Finding) -> str:
    """The queued classes that carry the finding, unless that is just its own class."""
    if finding.affects == (finding.class_name,):
        return ""
    return listed(["`" + name.rpartition("\\")[2] + "`" for name in finding.affects], at_most=_IN_VIEW)


def _paperwork(blocking: Sequence[Judgement]) -> str:
    blocks = []
    if unlogged := [_clipped(j.finding) for j in blocking if j.missing_changelog]:
        blocks += ["For the changelog:", code_block(changelog_line(unlogged), "markdown")]
    if unplanned := [_clipped(j.finding) for j in blocking if j.missing_plan]:
        blocks += [
            "For the plan, in a Markdown file. It counts once you have answered the four questions:",
            code_block(plan_draft(unplanned), "markdown"),
        ]
    blocks += [
        "For a false alarm, on the line or the one above. Where no line is left, name the class after the "
        "rule, in any changed file:",
        code_block(f"// @queuesafe-ignore {blocking[0].finding.rule}: <reason>", "php"),
    ]
    return folded("Text to paste (or run <code>queuesafe plan</code>)", *blocks)


def _clipped(finding: Finding) -> Finding:
    """One huge default value must not push the whole page over its limit."""
    return finding._replace(
        message=clip(finding.message),
        remedy=clip(finding.remedy),
        queued=clip(finding.queued),
        worker=clip(finding.worker),
    )

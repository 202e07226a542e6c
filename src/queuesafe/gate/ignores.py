"""The `@queuesafe-ignore` comments that a change adds."""

import re
from bisect import bisect
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from queuesafe.finding import Finding
from queuesafe.gate.causes import shared_name
from queuesafe.gate.markdown import decode, fingerprint
from queuesafe.gate.names import Names
from queuesafe.gate.placeholders import says_something
from queuesafe.git.objects import NoContent
from queuesafe.git.snapshot import Change, Snapshot
from queuesafe.wording import listed, nearest

_MARKER = "@queuesafe-ignore"
# The words with which the reports offer the comment, and others that only say the same.
_PROMPT = """false alarm alarms positive finding queuesafe ignored wrong incorrect safe harmless intended
    intentional expected problem issue real really just only its was are"""
_SUBJECT = r"\\?(\w[\w\\.-]*)(?:::\$?(\w+)(?:\(\))?)?"
_COMMENT = rf"(?i){_MARKER}[ \t:]+([\w-]+)(?:[ \t]+{_SUBJECT})?[ \t]*(?:(?::|--?|[\u2013\u2014])(.*))?"
_COMMENT_LINE = r"\s*(?://|;|#(?!\[)|/?\*(?!(?:.*\*)?/\s*\S)\**)"
_ATTRIBUTE_LINE = r"\s*#\[[^$]*\]\s*$"
_DECLARED_NAME = r"\$\w+|\b(?:class|enum|trait|interface|case|function)\s+\w+"


class IgnoreComment(NamedTuple):
    path: str
    line: int
    # The line below it, past the rest of the comment and any attribute.
    next_line: int
    rule: str
    class_name: str
    member: str
    # The first line of the reason, and its others. These may be other remarks, so they are only shown.
    reason: str
    rest: str
    # The name declared beside it, which tells two comments with the same words apart.
    beside: str

    @property
    def words(self) -> tuple[str, ...]:
        return self.rule, self.class_name, self.member, fingerprint(self.reason)

    @property
    def words_in_place(self) -> tuple[str, ...]:
        return *self.words, self.beside


class Ignores:
    def __init__(self, change: Change, findings: Sequence[Finding], names: Names) -> None:
        self._findings = findings
        self._names = names
        self._flagged = {(each.path, each.line, each.rule) for each in findings if not each.at_base}
        self._comments, self._unread = _comments(change.head, change.paths)
        old, unknown = _comments(change.base, change.paths if self._comments else ())
        gained = _tally(self._comments) - _tally(old)
        self._added = [
            comment
            for comment in self._comments
            if gained[comment.words] and gained[comment.words_in_place] and comment.path not in unknown
        ]

    def reason_for(self, finding: Finding) -> str | None:
        comments = (comment for comment in self._added if self._covers(comment, finding))
        prompt = f"{_PROMPT} {finding.rule} {finding.severity} {finding.subject}"
        valid = (each for each in comments if says_something(each.reason, prompt))
        return next((each.reason + each.rest for each in valid), None)

    def notes(self) -> tuple[str, ...]:
        """Why a comment that looks as if it should work does not."""
        added = set(self._added)
        flaws = ((comment, self._flaw(comment, comment in added)) for comment in self._comments)
        notes = [f"The ignore comment at `{each.path}:{each.line}` {flaw}" for each, flaw in flaws if flaw]
        if self._unread:
            files = listed([f"`{path}`" for path in self._unread], at_most=3)
            notes.append(f"git has no content for {files}, so an ignore comment there would not count.")
        return tuple(notes)

    def _flaw(self, comment: IgnoreComment, is_added: bool) -> str | None:
        from queuesafe.judging.registry import rule_names

        if any(self._covers(comment, each) and not self.reason_for(each) for each in self._findings):
            if is_added:
                return "needs a reason after the colon: say why no waiting job can break."
            return "was there before this change, so it does not count; give this edit a reason of its own."
        if not is_added or not comment.path.endswith(".php"):
            return None
        if comment.rule not in rule_names():
            return f"names an unknown rule `{comment.rule}`; {nearest(comment.rule, rule_names())}"
        if not any(self._covers(comment, finding) for finding in self._findings):
            return "matches no finding that closes the gate; check its rule, and its line or class."
        return None

    def _covers(self, comment: IgnoreComment, finding: Finding) -> bool:
        if comment.rule != finding.rule or comment.member not in ("", finding.member):
            return False
        if comment.class_name:
            names = finding.class_name, self._names.required(finding), shared_name(finding)
            return comment.class_name in map(str.lower, names)
        # A comment at the end of a flagged line is about that line, and not the next one too.
        trailing = (comment.path, comment.line, comment.rule) in self._flagged
        lines = [comment.line] if trailing else range(comment.line + 1, comment.next_line + 1)
        return not finding.at_base and finding.path == comment.path and finding.line in lines


def _tally(comments: Sequence[IgnoreComment]) -> Counter[tuple[str, ...]]:
    return Counter(key for comment in comments for key in (comment.words, comment.words_in_place))


def _comments(snapshot: Snapshot, paths: Sequence[str]) -> tuple[list[IgnoreComment], list[str]]:
    """With the paths that git has no content for. A large asset that a clone left out is no obstacle."""
    comments: list[IgnoreComment] = []
    unread = []
    for path in paths:
        try:
            comments += _read(snapshot.read(path) or b"", path)
        except NoContent:
            unread.append(path)
    return comments, unread


def _read(content: bytes, path: str) -> Iterator[IgnoreComment]:
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        content = decode(content).encode()
    is_binary = b"\0" in content[:8000]
    if is_binary or _MARKER.encode() not in content.lower():
        return
    lines = [*decode(content).split("\n"), "", ""]
    code = [n for n, line in enumerate(lines, 1) if not re.match(f"{_COMMENT_LINE}|{_ATTRIBUTE_LINE}", line)]
    for number, line in enumerate(lines, 1):
        if match := re.search(_COMMENT, line):
            rule, class_name, member, said = match.groups("")
            next_line = code[bisect(code, number)]
            declared = re.search(_DECLARED_NAME, f"{line[: match.start()]} {lines[next_line - 1]}")
            beside = declared[0] if declared and not class_name else ""
            below = lines[number : next_line - 1] if match.lastindex == 4 else []
            reason, *others = [*_reason(said, line[: match.start()].strip(), below)] or [""]
            subject, rest = (rule.lower(), class_name.lower(), member), "".join(f" {each}" for each in others)
            yield IgnoreComment(path, number, next_line, *subject, reason, rest, beside)


def _reason(first: str, opening: str, below: Iterable[str]) -> Iterator[str]:
    """Its lines: those that open as the first does, up to an empty one or a tag."""
    yield from filter(None, [re.split(r"\*/|-->", first)[0].strip()])
    for line in below:
        if not (opening and (found := re.fullmatch(rf"{re.escape(opening)} +([^@\s].*)", line.strip()))):
            return
        yield found[1]

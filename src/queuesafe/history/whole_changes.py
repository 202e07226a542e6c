"""The same writers, for the findings about queues and connections."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.git.history import Unavailable
from queuesafe.git.releases import NOT_YET
from queuesafe.history.builders import Wanted, a_builder
from queuesafe.history.expiry import Fate, Payloads, fates
from queuesafe.history.needs import needs
from queuesafe.history.notes import lacking_note, notes, remark
from queuesafe.history.old_files import OldFile, departures
from queuesafe.history.older_writers import MOST_OPENED_BEFORE_WINDOW
from queuesafe.history.sieve import QUEUE_RULE, Sieve
from queuesafe.history.writers import Writers, date
from queuesafe.judging.registry import all_rules
from queuesafe.judging.rule import ChangeRule, Checked
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.php.model.source import encode, short
from queuesafe.settings import FOREVER

# A queue that is named through a constant or a setting.
_INDIRECTLY = rb"(?:queue|connection)s?\s*(?:\(|=)[^;]{0,200}?(?:::|config\(|env\()[^;]{0,200}"


def sifted(sieve: Sieve, reported: Sequence[Finding], dropped: Sequence[Sequence[str]]) -> list[Finding]:
    """`dropped` has the names of each queue or connection that loses its worker, used by the base or not."""
    writers, base = sieve.writers, sieve.program.base
    kept = [f for f in reported if not writers.released and (writers.days == FOREVER or _is_queued(base, f))]
    open_ = [finding for finding in reported if finding not in kept]
    idle = [names for names in dropped if not any(finding.member in names for finding in reported)]
    if not open_ and not idle:
        return kept
    try:
        with writers.reading():
            found = [_settled(sieve, f.rule, [f.member or ""], f) for f in open_]
            found += [_settled(sieve, QUEUE_RULE, names, None) for names in idle]
            is_cut = writers.timeline.is_cut
    except Unavailable:
        found, is_cut = [(finding, Fate("unproven")) for finding in open_], True
    settled = list(filter(None, found))
    sieve.notes += notes([(finding.subject, fate) for finding, fate in settled], writers)
    sieve.notes += [lacking_note(writers)] if is_cut else []
    return kept + [_dated(finding, fate) for finding, fate in settled if fate.stands]


def _settled(
    sieve: Sieve, rule: str, members: Sequence[str], at_base: Finding | None
) -> tuple[Finding, Fate] | None:
    """As the release that needs it longest has it."""
    writers = sieve.writers
    found: list[tuple[Finding, Fate]] = []
    for position in _worth_opening(writers, members, at_base):
        if any(
            fate.stands and (fate.replaced or NOT_YET) >= writers.timeline.releases[position].replaced
            for _, fate in found
        ):
            break
        writer = writers.at(position)
        own = [at_base] if writer is sieve.program.base else _findings(sieve, rule, writer)
        for finding in (finding for finding in own if finding and finding.member in members):
            [fate] = fates(writers, [Payloads(position, writer, finding.affects, _needs(writer, finding))])
            found.append((at_base if at_base and at_base.affects == finding.affects else finding, fate))
    if at_base and not found:
        return at_base, Fate("unproven" if writers.timeline.is_cut else "unreleased")
    return max(found, key=lambda pair: pair[1].length, default=None)


def _worth_opening(writers: Writers, members: Sequence[str], at_base: Finding | None) -> Iterator[int]:
    """What is deployed, and the last release with each line that may have sent a job there."""
    words = [encode(word).lower() for word in members]
    words += [encode(short(name)).lower() + b"::" for name in (at_base.affects if at_base else ())]

    def marks(file: OldFile, text: bytes) -> Iterator[bytes]:
        is_settings = file.path.endswith("config/queue.php") or ".env" in file.path
        for word in (word for word in words if word in text):
            named = (
                re.escape(word)
                if is_settings or word.endswith(b"::")
                else rb"""['",]%s['", ]""" % re.escape(word)
            )
            yield from (line.strip() for line in text.splitlines() if word in line and re.search(named, line))
        if b"onqueue" in text or b"$queue" in text or b"viaqueue" in text or b"onconnection" in text:
            yield from re.findall(_INDIRECTLY, text)

    timeline = writers.timeline
    current = sum(release.replaced == NOT_YET for release in timeline.releases)
    older = (
        (p for p in departures(writers, marks) if p >= current) if len(timeline.releases) > current else ()
    )
    before_window = 0
    for position in chain(range(current), older):
        before_window += position >= timeline.writers
        if before_window > MOST_OPENED_BEFORE_WINDOW:
            return
        yield position


def _findings(sieve: Sieve, name: str, writer: Revision) -> list[Finding]:
    rule, change = all_rules()[name], sieve.change._replace(base=writer.codebase.snapshot)
    assert isinstance(rule, ChangeRule)
    checked = Checked(change, sieve.settings, [Program(writer, sieve.program.head, sieve.program.paths)], [])
    return [finding for finding in rule.check(checked) if finding.severity != "rollout"]


def _needs(writer: Revision, finding: Finding) -> list[Wanted] | None:
    found: list[Wanted] = []
    for name in finding.affects:
        shape = load(writer, name)
        is_own = shape and writer.codebase.owns(shape.declared)
        own = [t for t in trails(writer, shape) if len(t.links) == 1] if shape and is_own else []
        if not shape or not (wanted := needs(writer, name, shape, own)):
            return None
        found += wanted
        if any(a_builder(writer, each) for each in wanted):
            break
    return found or None


def _is_queued(base: Revision, finding: Finding) -> bool:
    wanted = _needs(base, finding)
    return wanted is None or any(a_builder(base, each) for each in wanted)


def _dated(finding: Finding, fate: Fate) -> Finding:
    message = f"{finding.message} {remark(fate)}".rstrip()
    return finding._replace(message=message, free_from=date(fate.free_from) if fate.free_from else "")

"""Asks earlier releases about a name that payloads hold, as when the alias that stood in for it goes."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.git.history import Unavailable, steps
from queuesafe.git.releases import NOT_YET
from queuesafe.git.snapshot import Change
from queuesafe.history.expiry import Fate
from queuesafe.history.notes import remark
from queuesafe.history.sieve import Sieve
from queuesafe.history.writers import Writers, date
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.model.source import encode
from queuesafe.settings import FOREVER

_MOST_OPENED = 4


def for_each_writer(
    change: Change,
    program: Program,
    judge: Callable[[Revision], Iterable[Finding]],
    paths: Collection[str],
    words: Collection[str],
) -> list[Finding]:
    """Judges what is deployed, and each release after which a line with one of the words left the paths."""
    writers = Sieve.of(change, program).writers
    found = {} if writers.released else {finding.identity: finding for finding in judge(program.base)}
    try:
        with writers.reading():
            for position in _positions(writers, paths, words):
                for finding in judge(writers.at(position)):
                    found.setdefault(finding.identity, _dated(finding, writers, position))
    except Unavailable:
        return list({**{finding.identity: finding for finding in judge(program.base)}, **found}.values())
    return list(found.values())


def _positions(writers: Writers, paths: Collection[str], words: Collection[str]) -> Iterator[int]:
    if not writers.released and not (paths and words):
        return
    releases = writers.timeline.releases[: writers.timeline.writers]
    if writers.released:
        yield from (at for at, release in enumerate(releases) if release.replaced == NOT_YET)
    commits = [writers.change.base.revision, *(release.commit for release in releases)]
    edits = list(steps(commits, sorted(paths))) if paths and words else []
    state = {path: writers.change.base.blobs.get(path, "") for _, step in edits for path in step}
    blobs = sorted({*state.values(), *(blob for _, step in edits for blob in step.values())} - {""})
    needles = re.compile(b"|".join(re.escape(encode(word)) for word in words))
    lines = {
        blob: _lines_with(needles, content)
        for blob, content in zip(blobs, writers.contents(blobs) if blobs else (), strict=True)
    }
    left = _MOST_OPENED
    for position, step in edits:
        if left and any(
            lines.get(blob, set()) - lines.get(state[path], set()) for path, blob in step.items()
        ):
            left -= 1
            yield position - 1
        state |= step


def _lines_with(needles: re.Pattern[bytes], content: bytes) -> set[bytes]:
    lines = content.splitlines() if needles.search(content) else ()
    return {b"".join(line.split()) for line in lines if needles.search(line)}


def _dated(finding: Finding, writers: Writers, position: int) -> Finding:
    replaced = writers.timeline.releases[position].replaced
    if replaced == NOT_YET:
        return finding
    fate = Fate("recent", replaced, 0 if writers.days == FOREVER else replaced + writers.days)
    free_from = date(fate.free_from) if fate.free_from else ""
    return finding._replace(message=f"{finding.message} {remark(fate)}", free_from=free_from)

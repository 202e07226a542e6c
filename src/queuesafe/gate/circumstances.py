"""What a plan needs to know besides the findings: where the jobs wait, and what the change undoes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from queuesafe.change.opening import opened
from queuesafe.errors import CannotCheck
from queuesafe.finding import Finding
from queuesafe.git.run import FATAL, ask
from queuesafe.git.snapshot import INDEX, WORK_TREE, Change
from queuesafe.settings import Settings

# Each costs a search of the project, or a few calls to git.
_MOST_LOOKUPS = 50


class Stay(NamedTuple):
    """Where a job waits and for how long. None is what the source does not show."""

    connection: str | None = None
    queue: str | None = None
    delay: int | None = None


class Circumstances(NamedTuple):
    # By queued class, as the base dispatches it.
    stays: Mapping[str, Sequence[Stay]] = {}
    # By path: the commit whose edit of that file the change takes back.
    undone: Mapping[str, str] = {}
    # The classes that the base knows only as an alias.
    aliases: frozenset[str] = frozenset()
    has_horizon: bool = False


def circumstances(findings: Sequence[Finding], change: Change, settings: Settings) -> Circumstances:
    """Nothing is known where a partial clone lacks a file, since a verdict must not fail over its draft."""
    known = Circumstances()
    with suppress(CannotCheck):
        known = _looked_up(findings, change, settings) if findings else known
    return known._replace(has_horizon=any(path.endswith("config/horizon.php") for path in change.head.blobs))


def _looked_up(findings: Sequence[Finding], change: Change, settings: Settings) -> Circumstances:
    from queuesafe.queues.targets import own_targets

    jobs = [*dict.fromkeys(name for finding in findings for name in finding.affects)]
    removed = {each.class_name for each in findings if each.rule == "class-removed" and each.at_base}
    stays: dict[str, list[Stay]] = {}
    with opened(change, settings) as programs:
        for base in (program.base for program in programs):
            removed -= {name for name in removed if base.codebase.find(name)}
            for name in jobs[:_MOST_LOOKUPS]:
                if shape := base.codebase.shape(name):
                    # Two apps in one repository may each have a class of that name.
                    found = (
                        Stay(to.connection.name, to.queue.text, to.delay) for to in own_targets(base, shape)
                    )
                    stays.setdefault(name, []).extend(found)
    return Circumstances(stays, dict(_undone(findings, change)), frozenset(removed))


def _undone(findings: Sequence[Finding], change: Change) -> Iterator[tuple[str, str]]:
    """The files that go back to what they were before their last edit."""
    # Deleting a job that was never edited looks the same, so there the author has to call it a revert.
    is_called_so = _is_called_a_revert(change)
    for path in [*dict.fromkeys(finding.path for finding in findings)][:_MOST_LOOKUPS]:
        content = change.head.read(path)
        if path not in change.paths or (content is None and not is_called_so):
            continue
        last = ask(
            "rev-list", "-1", "--first-parent", change.base.revision, "--", f":(top,literal){path}", no=FATAL
        )
        earlier = ask("cat-file", "blob", f"{last}^:{path}", no=FATAL) if last else None
        if last and earlier == (content and content.decode(errors="surrogateescape").removesuffix("\n")):
            yield path, last[:7]


def _is_called_a_revert(change: Change) -> bool:
    head = "HEAD" if change.head.revision in (INDEX, WORK_TREE) else change.head.revision
    reverts = ask("rev-list", "-1", "-i", "--grep=^revert", f"{change.base.revision}..{head}", "--", no=FATAL)
    return bool(reverts or (head == "HEAD" and ask("rev-parse", "--verify", "--quiet", "REVERT_HEAD")))

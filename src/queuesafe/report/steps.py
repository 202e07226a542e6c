"""The steps that ship an incompatible change, by its kind. Backticks mark code."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from queuesafe.finding import Finding
from queuesafe.gate.causes import Cause, causes, grouped, moved_namespaces
from queuesafe.gate.circumstances import Circumstances, Stay
from queuesafe.gate.release import Deploy
from queuesafe.wording import counted, listed

ChangeKind = Literal[
    "revert", "retirement", "deletion", "queue move", "new queue", "rename", "reshape", "rollout"
]
ByKind = dict[ChangeKind, list[Finding]]

_RETIRING_RULES = ("key-mapping-removed", "fixture-changed", "fixture-broken")
_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def kind_of(finding: Finding, known: Circumstances) -> ChangeKind:
    if finding.severity == "rollout":
        return "rollout"
    if finding.is_about_workers:
        return "new queue" if finding.rule == "queue-unserved" else "queue move"
    if finding.path in known.undone and not finding.free_from:
        return "revert"
    if finding.free_from or finding.rule in _RETIRING_RULES or finding.class_name in known.aliases:
        return "retirement"
    if finding.successor not in ("", finding.member):
        return "rename"
    is_gone = finding.rule.endswith("-removed") and finding.rule != "queue-trait-removed"
    return "deletion" if is_gone else "reshape"


def steps(findings: Sequence[Finding], known: Circumstances) -> Iterator[str]:
    """For a plan. One list for all the findings, since they ship in one deploy."""
    by_kind = _by_kind(findings, known)
    yield from filter(None, (_preparation(kind, each, known) for kind, each in by_kind.items()))
    paused = [finding for kind in ("revert", "rename", "reshape") for finding in by_kind.get(kind, ())]
    # A plan is deployed with whatever else was merged, over a commit that is not known yet.
    ask = (
        "Run `queuesafe payloads --via COMMAND --base DEPLOYED --wait 10m`, "
        "with the command that starts `php` on the server and the commit that it runs."
    )
    yield from _deploy(by_kind, known, _jobs(paused), ask)


def release_steps(release: Deploy) -> Iterator[str]:
    """For the deployer, who can leave nothing to an earlier release."""
    by_kind = _by_kind(release.findings, release.known)
    for new in (new for new in release.new_queues if not new.starts_itself):
        yield f"Start the worker for {spoken_queue(new.connection, new.queue)}, which `{new.path}` declares."
    if "new queue" in by_kind:
        yield f"Start a worker that reads {_queues(by_kind['new queue'])}. The repository declares none."
    if release.plans:
        yield f"Read {_names(plan.path for plan in release.plans)}, since a plan may add steps to these."
    ask = (
        f"Run `queuesafe payloads --via COMMAND --base {release.base[:7]} --head {release.head[:7]} "
        "--wait 10m`, with the command that starts `php` on the server."
    )
    paused = _names(map(_short, jobs_to_pause(release)), at_most=None)
    yield from _deploy(by_kind, release.known, paused, ask)


def jobs_to_pause(release: Deploy) -> list[str]:
    """Those that the deployed code still queues in the form, or on the queue, that the release gives up."""
    waiting = _waiting(_by_kind(release.findings, release.known))
    current = (finding for finding in waiting if kind_of(finding, release.known) != "retirement")
    return [*dict.fromkeys(name for finding in current for name in finding.affects or (finding.class_name,))]


def queues_to_drain(release: Deploy) -> list[Stay]:
    waiting = _waiting(_by_kind(release.findings, release.known))
    return [*dict.fromkeys(stay for finding in waiting for stay in _stays(finding, release.known))]


def spoken_queue(connection: str | None, queue: str) -> str:
    return next(_places([Stay(connection, queue)]))


def _by_kind(findings: Iterable[Finding], known: Circumstances) -> ByKind:
    return grouped(findings, lambda finding: kind_of(finding, known))


def _waiting(by_kind: ByKind) -> list[Finding]:
    """The findings about jobs that are queued before the deploy."""
    return [f for kind, each in by_kind.items() if kind not in ("new queue", "rollout") for f in each]


def _deploy(by_kind: ByKind, known: Circumstances, paused: str, ask: str) -> Iterator[str]:
    if paused:
        yield f"Pause what dispatches {paused}. (`php artisan down` would pause the workers too.)"
    if waiting := _waiting(by_kind):
        yield _drain(waiting, known)
        only_moves = [*by_kind] == ["queue move"]
        why = "a retry goes back to its old queue" if only_moves else "the new code cannot run them as before"
        yield f"Retry the failed ones now (`php artisan queue:retry`) or forget them, since {why}."
        yield f"{ask} Go on once it prints `Safe to deploy: yes`."
    restart = f"`php artisan {'horizon:terminate' if known.has_horizon else 'queue:restart'}`"
    if "rollout" in by_kind:
        yield f"Deploy to the workers first, and restart them with {restart}."
        yield f"Once no old worker is left, deploy the code that dispatches {_jobs(by_kind['rollout'])}."
    else:
        yield f"Deploy, and restart the workers with {restart}."
    if paused:
        yield "Resume dispatching once no old worker is left."
    if "new queue" in by_kind:
        yield f"Check that jobs leave {_queues(by_kind['new queue'])}: nothing fails if they stay."


def _preparation(kind: ChangeKind, findings: Sequence[Finding], known: Circumstances) -> str:
    subjects = _names(finding.subject for finding in findings)
    if kind == "deletion":
        classes = {finding.class_name for finding in findings if finding.member is None}
        is_whole = all(finding.member is None and classes.issuperset(finding.affects) for finding in findings)
        what = f"dispatching {_jobs(findings)}" if is_whole else f"queueing jobs that need {subjects}"
        return f"In an earlier release, stop {what}, but keep the code that waiting jobs need."
    if kind == "revert":
        commits = _names(known.undone[finding.path] for finding in findings)
        return (
            f"This undoes {commits}, so only the jobs queued since then are at risk. "
            "If it was never deployed, there are none: say so below, and go straight to the deploy."
        )
    if kind == "retirement":
        days = [finding.free_from for finding in findings]
        wait = f" From `{max(days)}`, this edit needs no plan." if all(days) else ""
        return (
            f"Check that no server still runs a release that queues the old form of {subjects}. "
            f"Then only delayed and failed jobs can hold it.{wait}"
        )
    if kind == "queue move":
        return f"In an earlier release, stop sending jobs to {_queues(findings)}, but keep its workers."
    if kind == "new queue":
        return f"Start a production worker that reads {_queues(findings)}, and say below where it is set up."
    if kind == "rename":
        renames = listed([*dict.fromkeys(map(_rename, causes(findings)))], at_most=3)
        return f"Choose a quiet time: {renames}, and each side of the deploy knows only its own name."
    return ""


def _drain(findings: Sequence[Finding], known: Circumstances) -> str:
    stays = [stay for finding in findings for stay in _stays(finding, known)]
    places = [*_places(stays)]
    places += [_queues([finding]) for finding in findings if finding.member_kind == "connection"]
    if any(stay.queue is None for stay in stays) and not all(f.is_about_workers for f in findings):
        places.append("any other queue that they are sent to" if places else "their queues")
    delays = [stay.delay for stay in stays]
    longest = max(filter(None, delays), default=0)
    if None in delays:
        known_part = f"Some are delayed by {_duration(longest)}, and the" if longest else "The"
        delay = f"{known_part} source does not show the longest delay, so check for delayed jobs."
    elif longest:
        delay = f"They are delayed by up to {_duration(longest)}."
    else:
        delay = "None is sent with a delay, though a retry may wait."
    return f"Let the workers finish those jobs on {listed([*dict.fromkeys(places)])}. {delay}"


def _stays(finding: Finding, known: Circumstances) -> list[Stay]:
    stays = [stay for name in finding.affects for stay in known.stays.get(name) or [Stay()]] or [Stay()]
    if not finding.is_about_workers:
        return stays
    # Its jobs may use other queues as well, which keep their workers.
    if finding.member_kind == "queue":
        own = [stay for stay in stays if stay.queue in (finding.member, None)]
        return [stay._replace(queue=finding.member) for stay in own or [Stay()]]
    own = [stay for stay in stays if stay.connection in (finding.member, None)]
    return [Stay(finding.member, None, stay.delay) for stay in own or [Stay()]]


def _rename(cause: Cause) -> str:
    finding = cause.first
    if cause.name and (namespaces := moved_namespaces(finding)):
        return "`{}` seems to become `{}`".format(*namespaces)
    if finding.member is None:
        return f"`{finding.class_name}` seems to become `{finding.successor}`"
    return f"`{finding.subject}` seems to become `{finding._replace(member=finding.successor).subject}`"


def _places(stays: Iterable[Stay]) -> Iterator[str]:
    queues: dict[str | None, dict[str, None]] = {}
    for stay in (stay for stay in stays if stay.queue is not None):
        queues.setdefault(stay.connection, {})[f"`{stay.queue}`"] = None
    for connection, names in queues.items():
        of = f" of `{connection}`" if connection else ""
        yield f"the {listed([*names])} queue{'s' * (len(names) > 1)}{of}"


def _duration(seconds: int) -> str:
    """Rounded up, in the largest unit that keeps it close."""
    unit, size = next(item for item in _UNITS.items() if seconds % item[1] == 0 or seconds > 10 * item[1])
    return counted(-(-seconds // size), unit)


def _queues(findings: Iterable[Finding]) -> str:
    return listed([*dict.fromkeys(f"the `{finding.member}` {finding.member_kind}" for finding in findings)])


def _jobs(findings: Iterable[Finding]) -> str:
    return _names(_short(name) for each in findings for name in each.affects or (each.class_name,))


def _short(class_name: str) -> str:
    return class_name.rpartition("\\")[2]


def _names(names: Iterable[str], at_most: int | None = 3) -> str:
    return listed([f"`{name}`" for name in dict.fromkeys(names)], at_most)

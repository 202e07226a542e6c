"""What `payloads` prints. It has only names, counts and ids to print from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from queuesafe.finding import Finding
from queuesafe.payloads.decryption import ENCRYPTED
from queuesafe.payloads.next_steps import moment, next_steps
from queuesafe.payloads.record import STATES
from queuesafe.payloads.tally import VERDICTS, Group, Tally, by_queue, largest_first
from queuesafe.php.model.source import short
from queuesafe.real_payloads.old_formats import Reliance
from queuesafe.terminal import paint, printable
from queuesafe.wording import listed

_IDS_SHOWN, _IDS_IN_A_COMMAND, _QUEUES_SHOWN = 5, 20, 15
_SUPPORTS = {
    "alias": "the alias {0}",
    "class": "{0}, which only stands in for its parent",
    "key mapping": "the key mapping for {1}::${2}",
    "default": "the declared default of {1}::${2}, which the constructor now always overrides",
    "guard": "the worker's fallback for {1}::${2}, which the constructor now always sets",
    "type": "the wider type of {1}::${2}, which holds a type that the code no longer stores",
    "value": "the code that reads {1}::${2}, which holds a value that the code no longer stores",
    "version": "the code for an older {1}::${2}",
}


def as_text(tally: Tally) -> str:
    notes = list(tally.notes)
    if tally.unseen:
        notes.append(f"Classes of dependencies were not judged: {listed(sorted(tally.unseen), at_most=5)}.")
    if tally.dropping:
        counts = [f"{name} ({_payloads(count)})" for name, count in sorted(tally.dropping.items())]
        notes.append(
            f"The worker drops a stored key of {listed(counts, at_most=5)}. "
            "That is harmless if its property was removed, and not if it was renamed."
        )
    if any(group.cause == ENCRYPTED for group in tally.obstacles.values()):
        notes.append("To read encrypted jobs, use --via, or set APP_KEY.")
    if tally.findings and not tally.deployed:
        notes.append("To leave out what is broken already, name the deployed revision with --base.")
    paragraphs = [
        _heading(tally),
        (line for store in tally.stores for line in _store(tally, store)),
        (
            f"{paint('not checked', 'yellow')}  " + printable(f"`{name}` ({driver}) is in use, and {cause}.")
            for name, driver, cause, *_ in tally.unread
        ),
        *map(_finding, largest_first(tally.findings)),
        *map(_obstacle, largest_first(tally.obstacles)),
        *(_cause(group, paint("accepted", "blue")) for group in largest_first(tally.accepted)),
        *map(_already_broken, largest_first(tally.already_broken)),
        *map(_reliance, largest_first(tally.reliances)),
        (f"{paint('note:', 'yellow')} {printable(note)}" for note in notes),
        _answers(tally),
    ]
    return "\n\n".join(filter(None, map("\n".join, paragraphs))) + "\n"


def _heading(tally: Tally) -> Iterator[str]:
    if tally.environment is not None:
        yield f"Environment: {printable(tally.environment)}"
    if tally.deployed:
        yield f"Deployed: {tally.deployed.commit[:7]}, according to {tally.deployed.named_by}"


def _store(tally: Tally, store: str) -> Iterator[str]:
    queues = by_queue(tally.places, store)
    yield paint(printable(store), "bold") + ("" if queues else "  nothing queued")
    yield from (f"  {printable(line)}" for line in _queues(queues, {}))


def _queues(queues: dict[str, Counter[str]], due: dict[str, float]) -> Iterator[str]:
    shown = [*queues][:_QUEUES_SHOWN]
    names = {queue: queue or ("(batches)" if queues[queue]["batch"] else "(unknown)") for queue in shown}
    for queue, name in names.items():
        words = {"batch": "unfinished"}
        if queue in due:
            words["delayed"] = f"delayed until {moment(due[queue])}"
        counts = (f"{queues[queue][s]:,} {words.get(s, s)}" for s in STATES if queues[queue][s])
        yield f"{name:<{max(map(len, names.values()))}}  {', '.join(counts)}"
    if len(queues) > len(shown):
        yield f"and {len(queues) - len(shown):,} more, which --format json lists"


def _finding(group: Group[Finding]) -> Iterator[str]:
    finding = group.cause
    yield from _cause(group, paint(finding.severity, "red" if finding.severity == "breaking" else "yellow"))
    if finding.path:
        yield from _labelled(
            "at:", [f"{finding.path}:{finding.line}{' (at the base)' if finding.at_base else ''}"]
        )
    yield from _labelled("worker:", [finding.worker])
    yield from _labelled("fix:", [finding.remedy])
    yield from _steps(group, may_run_now=True)


def _already_broken(group: Group[Finding]) -> Iterator[str]:
    yield from _cause(group, paint("already broken", "blue"))
    yield from _steps(group, may_run_now=False)


def _cause(group: Group[Finding], verdict: str) -> Iterator[str]:
    finding = group.cause
    yield f"{_count(group)}  {verdict}  {finding.rule}  {printable(finding.subject.strip())}"
    yield f"  {printable(finding.message)}"
    yield from _members(group)


def _steps(group: Group[Finding], may_run_now: bool) -> Iterator[str]:
    """A command has a line to itself, to be copied."""
    steps = next_steps(group, may_run_now, _IDS_IN_A_COMMAND)
    lines = ([f"{step.text}:", f"  {step.command}"] if step.command else [step.text] for step in steps)
    return _labelled("next:", (line for each in lines for line in each))


def _obstacle(group: Group[str]) -> Iterator[str]:
    sentence = f"{'Each' if group.count > 1 else 'It'} {group.cause}."
    yield f"{_count(group)}  {paint('not checked', 'yellow')}  {sentence}"
    yield from _members(group)


def _reliance(group: Group[Reliance]) -> Iterator[str]:
    kind, name, member = group.cause
    support = printable(_SUPPORTS[kind].format(name, short(name), member))
    yield f"{_count(group)}  {paint('old format', 'blue')}  Keep {support}."
    yield from _members(group)


def _members(group: Group[Any]) -> Iterator[str]:
    shown = group.ids[:_IDS_SHOWN]
    ids = [*shown, f"{group.count - len(shown):,} more"] if group.count > len(shown) else shown
    yield from _labelled("jobs:", [listed(sorted(group.jobs), at_most=3)])
    yield from _labelled("queue:", _queues(by_queue(group.places), group.due))
    yield from _labelled("ids:", [listed(ids)])


def _labelled(label: str, lines: Iterable[str]) -> Iterator[str]:
    for line in filter(None, lines):
        yield f"  {paint(f'{label:<8}', 'dim')} {printable(line)}"
        label = ""


def _count(group: Group[Any]) -> str:
    return paint(_payloads(group.count), "bold")


def _payloads(number: int) -> str:
    return f"{number:,} payload{'' if number == 1 else 's'}"


def _answers(tally: Tally) -> Iterator[str]:
    counts = tally.counts
    shares = ", ".join(f"{counts[state]:,} {words}" for state, words in VERDICTS.items() if counts[state])
    yield f"{_payloads(counts.total())}: {shares}." if counts else "No payload was found."
    deploy = [paint("yes", "green"), paint("no", "red"), paint("cannot tell", "yellow")][tally.status]
    yield f"Safe to deploy: {deploy}."
    if tally.reliances or tally.status == 0:
        yield f"Safe to retire old formats: {paint('not yet', 'yellow') if tally.reliances else deploy}."

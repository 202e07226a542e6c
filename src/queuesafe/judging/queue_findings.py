"""What the findings about queues have in common."""

from queuesafe.finding import Excerpt, Finding, MemberKind
from queuesafe.laravel.framework.configuration import Spot
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.model.source import decode, short
from queuesafe.queues.file_senders import ANY_JOB, CLOSURE, Sender


def queue_finding(
    rule: str, senders: list[Sender], kind: MemberKind, member: str, side: Revision, at: Spot, fate: str
) -> Finding:
    """Its message names the jobs, and goes on with `fate`."""
    lines = decode(side.codebase.snapshot.read(at.path) or b"").removeprefix("\ufeff").split("\n")
    line = "".join(lines[at.line - 1 : at.line]).rstrip()
    start = line.find(member) if member in line else len(line) - len(line.lstrip())
    excerpt = Excerpt(line, start, start + len(member) if member in line else len(line)) if line else None
    affects = tuple(sorted({sender.class_name for sender in senders}))
    message = f"{_jobs(senders[0], affects)} {fate}"
    finding = Finding(
        rule, "breaking", senders[0].class_name, member, affects, *at, message, "", kind, excerpt
    )
    return finding._replace(worker="No error: they wait for ever.")


def in_doubt(finding: Finding, variables: list[str]) -> Finding:
    """As judged by the fallbacks of `env()`, if there are any."""
    message = f"{finding.message} Production may set {', '.join(variables)} otherwise."
    return finding._replace(severity="unverified", message=message) if variables else finding


def _jobs(first: Sender, classes: tuple[str, ...]) -> str:
    if first.class_name in (ANY_JOB, CLOSURE):
        return f"{'Closures' if first.class_name == CLOSURE else 'Jobs'} from {first.at.path}:{first.at.line}"
    return f"{short(first.class_name)}{' and other' if classes[1:] else ''} jobs"

"""What the findings about queues have in common."""

from queuesafe.finding import Excerpt, Finding, MemberKind
from queuesafe.laravel.framework.configuration import Spot
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.model.source import decode, short
from queuesafe.queues.file_senders import ANY_JOB, CLOSURE, Sender

WAITS = "No error: they wait for ever."


def jobs(senders: list[Sender]) -> str:
    names = [*dict.fromkeys(sender.class_name for sender in senders)]
    first = senders[0]
    if first.class_name in (ANY_JOB, CLOSURE):
        return f"{'Closures' if first.class_name == CLOSURE else 'Jobs'} from {first.at.path}:{first.at.line}"
    return f"{short(names[0])}{' and other' if names[1:] else ''} jobs"


def queue_finding(
    rule: str, senders: list[Sender], kind: MemberKind, member: str, side: Revision, at: Spot
) -> Finding:
    lines = decode(side.codebase.snapshot.read(at.path) or b"").removeprefix("\ufeff").split("\n")
    text = "".join(lines[at.line - 1 : at.line]).rstrip()
    start = text.find(member) if member in text else len(text) - len(text.lstrip())
    excerpt = Excerpt(text, start, start + len(member) if member in text else len(text)) if text else None
    affects = tuple(sorted({sender.class_name for sender in senders}))
    return Finding(rule, "breaking", senders[0].class_name, member, affects, *at, "", "", kind, excerpt)

"""The stored classes and the support for old formats, as text or JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from queuesafe.history.support import Support
from queuesafe.laravel.reachability.links import Trail
from queuesafe.listing.entries import Entry, Queue, Workers
from queuesafe.php.model.source import short
from queuesafe.terminal import paint, printable
from queuesafe.wording import counted, listed

_MOST_QUEUES = 3


def as_json(entries: Sequence[Entry], supports: Sequence[Support], workers: Workers) -> str:
    classes = [
        {
            "class": entry.shape.name,
            "kind": entry.kind,
            "path": entry.shape.declared.source.path,
            "line": entry.shape.declared.name_node.start_point.row + 1,
            "queues": [
                {"connection": queue.connection, "queue": queue.name, "has_worker": queue.has_worker}
                for queue in entry.queues
            ],
            "trail": _trail(entry, entry.trails[0]) or None,
            "stored_in": sorted({trail.root.name for trail in entry.trails}),
            "doubt": _doubt(entry) or None,
        }
        for entry in entries
    ]
    old_formats = [
        {
            "class": support.class_name,
            "member": support.member,
            "kind": support.kind,
            "accepts": support.accepts,
            "path": support.path,
            "line": support.line,
            "removable": support.is_free,
            "free_from": support.free_from or None,
            "reason": support.reason or None,
        }
        for support in supports
    ]
    declared = [
        {"connection": w.connection.name, "queue": w.queue.text, "path": w.at.path, "line": w.at.line}
        for w in workers.declared
    ]
    rules = [{"rule": rule, "on": not reason, "reason": reason} for rule, reason in workers.rules.items()]
    report = {"classes": classes, "old_formats": old_formats, "workers": declared, "worker_rules": rules}
    return json.dumps(report, indent=2) + "\n"


def as_text(entries: Sequence[Entry], supports: Sequence[Support], workers: Workers) -> str:
    if not entries:
        return (
            "No class of this project is stored in a queue. Is one missing? See `queued` in queuesafe.toml.\n"
        )
    by_kind = sorted(entries, key=lambda entry: (entry.kind != "job", entry.kind))
    queued = [(e.kind, e.shape.name, _queues(e)) for e in by_kind if e.is_queued_itself]
    held = [(e.kind, e.shape.name, _trail(e, e.trails[0])) for e in by_kind if not e.is_queued_itself]
    kinds = listed(
        [counted(number, kind) for kind, number in Counter(row[0] for row in queued + held).items()]
    )
    return _paragraphs(
        _table("Queued, with the connection and queue", queued),
        _table("Stored inside or beside those, with the shortest trail", held),
        _table("Support for old formats", [*map(_support, supports)]),
        [*_workers(workers)],
        [f"{kinds}. `queuesafe list CLASS` shows every trail of one."],
    )


def in_detail(entries: Sequence[Entry], supports: Sequence[Support]) -> str:
    described = ([*_described(entry)] for entry in entries)
    return _paragraphs(*described, _table("Support for old formats", [*map(_support, supports)]))


def _described(entry: Entry) -> Iterator[str]:
    yield f"{paint(printable(entry.shape.name), 'bold')}  {entry.kind}"
    trails = dict.fromkeys(filter(None, (_trail(entry, trail) for trail in entry.trails)))
    rows = [("file:", entry.shape.declared.source.path), *(("queue:", _queue(q)) for q in entry.queues)]
    rows += [*(("via:", trail) for trail in trails), ("doubt:", _doubt(entry))]
    yield from (f"  {paint(f'{label:<7}', 'dim')} {printable(text)}" for label, text in rows if text)


def _workers(workers: Workers) -> Iterator[str]:
    queues: dict[str, dict[str, None]] = {}
    for worker in workers.declared:
        queue = _queue(Queue(worker.connection.name, worker.queue.text, True))
        queues.setdefault(worker.at.path, {})[queue] = None
    yield paint("Production workers:", "bold")
    yield from (printable(f"  {path}  {', '.join(names)}") for path, names in queues.items())
    for rule, reason in workers.rules.items():
        yield printable(f"  {rule} is off: {reason}." if reason else f"  {rule} is on.")


def _paragraphs(*paragraphs: list[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _table(title: str, rows: Sequence[tuple[str, str, str]]) -> list[str]:
    rows = [(printable(first), printable(second), printable(third)) for first, second, third in rows]
    one, two = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    lines = [f"  {first:<{one}}  {second:<{two}}  {third}".rstrip() for first, second, third in rows]
    return [paint(f"{title}:", "bold"), *lines] if lines else []


def _trail(entry: Entry, trail: Trail) -> str:
    own = entry.shape.declared.short
    is_elsewhere = trail.root != entry.shape
    if trail.first.role == "name":
        return "a package queues its name"
    return trail.spelt(own) or (f"{trail.root.declared.short} -> {own}" if is_elsewhere else "")


def _doubt(entry: Entry) -> str:
    return entry.trails[0].doubt if all(trail.doubt for trail in entry.trails) else ""


def _queues(entry: Entry) -> str:
    return listed([*map(_queue, entry.queues)], _MOST_QUEUES) + (" (if queued)" if _doubt(entry) else "")


def _queue(queue: Queue) -> str:
    place = ":".join(filter(None, (queue.connection, queue.name or "?")))
    return f"{place} (no worker)" if queue.has_worker is False else place


def _support(support: Support) -> tuple[str, str, str]:
    subject = short(support.class_name) + (f"::${support.member}" if support.member else "")
    if support.is_free:
        fate = "can go now"
    else:
        fate = f"can go from {support.free_from}" if support.free_from else f"stays: {support.reason}"
    return f"{support.path}:{support.line}", f"{subject} {support.kind}, for {support.accepts}", fate

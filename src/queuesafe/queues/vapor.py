"""The queues that vapor.yml has Vapor create and read in production."""

import re
from collections.abc import Iterator

from queuesafe.laravel.framework.configuration import UNKNOWN, Setting, Spot
from queuesafe.queues.work_arguments import Command

_SQS = Setting("sqs")
Lines = list[tuple[int, str]]


def vapor_queues(path: str, text: str) -> Iterator[Command]:
    """The first is the default queue."""
    numbered = enumerate((re.sub(r"(?:^|\s)#.*", "", line).rstrip() for line in text.split("\n")), 1)
    lines = [(number, line) for number, line in numbered if line]
    production = _block(_block(lines, "environments")[1:], "production")
    if not production:
        return
    queues = _block(production[1:], "queues")
    start = Spot(path, production[0][0])
    if any(re.search(r"(?:^|\s)\*\w", line) for _, line in queues or production):
        yield Command(start, False, _SQS, UNKNOWN)
    elif not queues:
        project = "".join(line.partition(":")[2].strip(" \"'") for _, line in _block(lines, "name"))
        yield Command(start, False, _SQS, Setting(f"{project}-production", at=start))
    for number, line in queues:
        listed = re.sub(r"^\s*(?:queues:|-)|:.*", "", line)
        for name in re.findall(r"[\w.-]+", listed):
            at = Spot(path, number)
            if name != "false":
                yield Command(at, False, _SQS, Setting(name, at=at))


def _block(lines: Lines, key: str) -> Lines:
    """The line of one of a mapping's own keys, with the lines that belong to it."""
    depths = [len(line) - len(line.lstrip(" -")) for _, line in lines]
    for start, (_, line) in enumerate(lines):
        if depths[start] == min(depths) and line.strip().replace('"', "").startswith(f"{key}:"):
            ends = (n for n in range(start + 1, len(lines)) if depths[n] <= depths[start])
            return lines[start : next(ends, len(lines))]
    return []

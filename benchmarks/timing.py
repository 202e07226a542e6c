"""Times whole processes, each beside a bare Python start."""

import os
import subprocess
import sys
from statistics import median
from typing import NamedTuple


class Sample(NamedTuple):
    seconds: float
    starts: float
    megabytes: float
    status: int


# A small process starts the command, since a child's peak memory begins at its parent's.
_MEASURE = """import os, sys, time
began = time.perf_counter()
output = [(os.POSIX_SPAWN_OPEN, n, path, os.O_WRONLY, 0) for n, path in ((1, sys.argv[1]), (2, os.devnull))]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ, file_actions=output), 0)
print(time.perf_counter() - began, usage.ru_maxrss, os.waitstatus_to_exitcode(status))"""
_MEGABYTE = 1 << (20 if sys.platform == "darwin" else 10)


def _once(command, output=os.devnull, **options):
    seconds, peak, status = subprocess.check_output(
        [sys.executable, "-Sc", _MEASURE, output, *command], **options
    ).split()
    return float(seconds), int(peak) / _MEGABYTE, int(status)


def bare_start(python):
    return median(_once([python, "-c", "pass"])[0] for _ in range(3))


def sample(python, command, output=os.devnull, **options):
    start = bare_start(python)
    seconds, megabytes, status = _once(command, output, **options)
    return Sample(seconds, seconds / start, megabytes, status)


def row(label, samples):
    starts = [each.starts for each in samples]
    statuses = "/".join(map(str, sorted({each.status for each in samples})))
    milliseconds = 1000 * median(each.seconds for each in samples)
    memory = max(each.megabytes for each in samples)
    cells = (
        label,
        f"{median(starts):.1f}",
        f"{max(starts):.1f}",
        f"{milliseconds:.0f}",
        f"{memory:.0f}" if memory else "",
        statuses,
    )
    return "| " + " | ".join(cells) + " |"


HEADER = "| Run | Starts, median | Worst | ms | Peak MB | Exit |\n| --- | --: | --: | --: | --: | --- |"

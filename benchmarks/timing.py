"""Times whole processes, each beside a bare Python start."""

import os
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple


class Sample(NamedTuple):
    seconds: float
    starts: float
    megabytes: float
    status: int


def _once(command, **options):
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return time.perf_counter() - began, kilobytes / 1024, process.returncode


def sample(python, command, **options):
    start = median(_once([python, "-c", "pass"])[0] for _ in range(3))
    seconds, megabytes, status = _once(command, **options)
    return Sample(seconds, seconds / start, megabytes, status)


def row(label, samples):
    starts = [each.starts for each in samples]
    statuses = "/".join(map(str, sorted({each.status for each in samples})))
    milliseconds = 1000 * median(each.seconds for each in samples)
    memory = max(each.megabytes for each in samples)
    cells = (label, f"{median(starts):.1f}", f"{max(starts):.1f}", f"{milliseconds:.0f}", f"{memory:.0f}", statuses)
    return "| " + " | ".join(cells) + " |"


HEADER = "| Run | Starts, median | Worst | ms | Peak MB | Exit |\n| --- | --: | --: | --: | --: | --- |"

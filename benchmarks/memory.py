"""The memory of a check that forks. The system's own peak is that of the larger process alone."""

import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from subprocess import DEVNULL, Popen


def _kilobytes(pid):
    """Of a process and its forks, with each page that they share counted once. Linux only."""
    folder = Path("/proc", str(pid))
    with suppress(OSError, IndexError):
        children = (folder / "task" / str(pid) / "children").read_text().split()
        forks = [child for child in children if Path("/proc", child, "exe").samefile(folder / "exe")]
        own = int((folder / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
        return own + sum(map(_kilobytes, forks))
    return 0


def with_forks(sample, command, **options):
    """Runs the command again, untimed, since watching it slows it down."""
    readings = []
    with Popen(command, stdout=DEVNULL, stderr=DEVNULL, **options) as process:
        while process.poll() is None:
            readings.append(_kilobytes(process.pid))
            time.sleep(0.01)
    # For an instant, a child that is about to become git looks like a fork.
    peak = max(map(min, pairwise(readings)), default=0)
    return sample._replace(megabytes=max(sample.megabytes, peak / 1024))

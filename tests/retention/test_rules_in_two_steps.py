"""Each rule's own cases, after a release five days ago that stopped queueing what they break.

The expected findings are those of a plain check of the release before it.
"""

import re

import pytest

from queuesafe.check.examine import find_findings
from queuesafe.git.snapshot import compare
from queuesafe.settings import Settings
from tests.retention.conftest import dated
from tests.rules.test_cases import CASES

STOPS = {
    "run at once": (r"::dispatch\(", "::dispatchSync("),
    "run at once by the helper": (r" dispatch\(", " dispatch_sync("),
    "sent at once": (r"(->|::)queue\(", r"\1send("),
    "notified at once": (r"->notify\(", "->notifyNow("),
    "no longer ShouldQueue": (
        r"implements ShouldQueue \{|(?<=implements )ShouldQueue,",
        lambda m: m[0][-1].strip(","),
    ),
    "no longer dispatched": (r"(?:\w+::|Bus::)(?:dispatch|batch|chain)\([^;{}]*;", ""),
}
STEPS = [
    pytest.param(case, path, STOPS[stop], id=f"{case.name}: {path} {stop}")
    for case in CASES
    if any(line.startswith("breaking") and "queue-unserved" not in line for line in case.expected)
    for path, text in case.before.items()
    for stop, (pattern, _) in STOPS.items()
    if re.search(pattern, text) and re.search(pattern, case.after.get(path, text))
]


@pytest.mark.parametrize(("case", "path", "stop"), STEPS)
def test_an_older_release_counts_as_the_base_would(here, case, path, stop):
    def commit(files, ago, *parents):
        here.stage({name: None for name in here.git("ls-files").splitlines() if name not in files} | files)
        options = (word for parent in parents for word in ("-p", parent))
        made = here.run(
            "git", "commit-tree", "-m", "A release", here.git("write-tree"), *options, env=dated(ago)
        )
        return made.stdout.strip()

    def broken(base, files):
        found = find_findings(compare(base, commit(files, 0, base)), Settings())
        of_old_jobs = (f for f in found if f.severity != "rollout" and f.rule != "queue-unserved")
        # Any job that goes to a queue may lend its name to the finding.
        return {(f.is_about_workers or f.class_name, f.member) for f in of_old_jobs}

    stopped, edited = (
        {name: re.sub(*stop, text) if name == path else text for name, text in side.items()}
        for side in (case.before, case.after)
    )
    older = commit(case.before, 400)
    expected = broken(older, edited) - broken(older, stopped)
    base = commit(stopped, 5, commit(case.before, 6, commit(stopped, 400)))

    assert broken(base, edited) >= expected

"""Once a changed default is merged, only a payload's age shows that it meant the old one."""

import json
import time

import pytest

from tests.support.app import classes, job, release
from tests.support.stores import asked, use_sqlite

DAY = 86400


@pytest.fixture
def merged(repo, laravel, monkeypatch):
    """The default was 10 from nine days ago, and has been 20 for five days."""
    for days, size in ((9, 10), (5, 20)):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) - days * DAY} +0000")
        release(repo, laravel, job(f"public int $size = {size};", "$this->size"))
    repo.commit(classes("class Other {}"))
    return repo


def verdicts(report):
    return [(found["rule"], found["severity"], found["ids"]) for found in report["findings"]]


def test_a_row_that_is_older_than_the_edit(merged, laravel):
    laravel.run(
        merged.path,
        r"""foreach ([1, 7, 20] as $days) {
            Carbon\Carbon::setTestNow(Carbon\Carbon::createFromTimestamp(time() - $days * 86400));
            dispatch(new App\Report);
        }""",
    )
    live = asked(merged, "--from", use_sqlite(laravel).url)
    assert verdicts(live) == [("default-changed", "breaking", ["jobs:2"])]
    exported = asked(merged, "-", stdin=json.dumps(laravel.rows("jobs")))
    assert verdicts(exported) == [("default-changed", "breaking", ["2"])]


@pytest.mark.parametrize(("field", "spelt"), [("createdAt", int), ("pushedAt", str)])
def test_the_time_in_the_envelope(merged, laravel, field, spelt):
    """Newer versions of Laravel write the first, and Horizon the second."""
    [payload] = laravel.dispatch(merged.path, r"dispatch(new App\Report);")
    for days, status in ((1, 0), (7, 1)):
        dated = json.loads(payload) | {field: spelt(time.time() - days * DAY)}
        assert asked(merged, "-", stdin=json.dumps(dated))["status"] == status

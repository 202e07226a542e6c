import os
import signal

import pytest

from queuesafe.aside import FILES_BEFORE_SECOND_PROCESS, aside
from queuesafe.errors import CannotCheck
from tests.support.php import BROKEN_JOB, COMPOSER, PLAIN_JOB, REPORT, job


def test_work_runs_in_another_process_only_if_asked():
    with aside(os.getpid, at_once=True) as other, aside(os.getpid, at_once=False) as own:
        assert other() != own() == os.getpid()


def test_an_error_in_the_second_process_is_raised_in_the_first():
    def work():
        raise CannotCheck("composer.lock is not valid JSON.")

    with aside(work, at_once=True) as result, pytest.raises(CannotCheck, match=r"composer\.lock"):
        result()


def test_a_second_process_that_is_killed_is_no_pass():
    killed = aside(lambda: os.kill(os.getpid(), signal.SIGKILL), at_once=True)
    with killed as result, pytest.raises(CannotCheck, match="was killed"):
        result()


def test_a_failure_in_the_first_process_does_not_wait_for_the_second():
    with pytest.raises(KeyboardInterrupt), aside(signal.pause, at_once=True):
        raise KeyboardInterrupt


@pytest.mark.parametrize("flags", [("--staged",), ()], ids=["index", "work tree"])
def test_a_very_large_change_gets_the_findings_of_both_halves(repo, flags):
    others = {
        f"app/Reports/Page{n}.php": f"<?php\nnamespace App\\Reports;\nclass Page{n} {{}}\n"
        for n in range(10 * FILES_BEFORE_SECOND_PROCESS)
    }
    old = {"app/Jobs/Old.php": job("", "Old"), "app/send.php": "<?php App\\Jobs\\Old::dispatch();"}
    repo.commit({"composer.json": COMPOSER, REPORT: PLAIN_JOB} | old)
    repo.stage(
        others
        | {
            REPORT: BROKEN_JOB,
            "app/Jobs/Old.php": None,
            "app/Jobs/Fresh.php": job("", "Fresh", reads="1, 2"),
            "notes.md": "@queuesafe-ignore class-removed Old: its queue was drained",
        }
    )
    found = {(f["severity"], f["rule"], f["class"], f["documented"]) for f in repo.findings(*flags)}

    assert found == {
        ("breaking", "constructor-only-default", "App\\Jobs\\Report", False),
        ("breaking", "class-removed", "App\\Jobs\\Old", True),
        ("rollout", "class-removed", "App\\Jobs\\Fresh", False),
    }

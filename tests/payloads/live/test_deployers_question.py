"""Does this release make anything worse, and what is the next step?"""

import json
import os
import pty
import subprocess
import time

import pytest

from tests.support.app import causes, classes, job, release, takes
from tests.support.laravel import PHP, Outcome
from tests.support.repo import QUEUESAFE
from tests.support.stores import asked, refusal, use_sqlite, via

REPORT = job(takes("public ?int $id"), "$this->id")
NARROWED = classes(REPORT.replace("?int", "int"))
MONEY = f"class Money {{ {takes('public ?int $cents')} }}"
OLD = job(takes("public Money $sum"), "$this->sum->cents", name="Old")
FAIL = """while ($job = Queue::pop()) {
    app('queue.failer')->log('database', 'default', $job->getRawBody(), new Error);
    $job->delete();
}"""


@pytest.fixture(params=["via", "from", "export"])
def ask(request, repo, laravel):
    def ask(*flags):
        if request.param == "export":
            rows = json.dumps(laravel.rows("jobs") + laravel.rows("failed_jobs"))
            return asked(repo, "-", *flags, stdin=rows)
        return asked(
            repo, *(via(laravel) if request.param == "via" else ("--from", use_sqlite(laravel).url)), *flags
        )

    return ask


@pytest.fixture
def long_gone(repo, laravel):
    """Two failed jobs of a class that v2 no longer has."""
    release(repo, laravel, REPORT, OLD, MONEY)
    repo.git("tag", "v1")
    laravel.run(repo.path, r"foreach ([1, 2] as $_) dispatch(new App\Old(new App\Money(null)));" + FAIL)
    repo.commit({"app/Old.php": None, "queuesafe.toml": ""})
    repo.git("tag", "v2")


def run_on_server(laravel, command):
    laravel.install(laravel.home)
    subprocess.run(["sh", "-ec", f'php() {{ command {PHP} "$@"; }}; {command}'], cwd=laravel.home, check=True)


def test_what_the_deployed_code_fails_on_too_does_not_block(repo, laravel, long_gone, ask):
    repo.commit(classes(MONEY.replace("?int", "int")))
    assert (ask()["status"], ask("--base", "v1")["status"]) == (1, 1)
    report = ask("--base", "v2")
    assert (report["status"], report["findings"], report["payloads"]["already_broken"]) == (0, [], 2)
    [step] = report["already_broken"][0]["next"]
    run_on_server(laravel, step["command"])
    assert laravel.rows("failed_jobs") == []


def test_a_new_break_beside_an_old_one(repo, laravel, ask):
    """The chain's first job still runs today."""
    release(repo, laravel, REPORT, OLD, MONEY)
    laravel.run(repo.path, r"Bus::chain([new App\Report(null), new App\Old(new App\Money(1))])->dispatch();")
    deployed = repo.commit({"app/Old.php": None})
    repo.write(NARROWED)
    report = ask("--base", deployed)
    assert (report["status"], causes(report)) == (1, [("type-changed", "Report", "id")])
    assert [found["class"] for found in report["already_broken"]] == ["App\\Old"]


def test_the_newest_release_is_deployed_unless_it_is_the_one_at_hand(repo, laravel, long_gone):
    def answer():
        report = asked(repo, *via(laravel))
        return report["status"], report["deployed"]

    v1, v2 = (repo.git("rev-parse", tag) for tag in ("v1", "v2"))
    repo.write({"queuesafe.toml": 'released = ["v*"]'})
    assert answer() == (1, v1)
    repo.write(NARROWED)
    assert answer() == (0, v2)
    repo.commit({})
    repo.git("tag", "v3")
    assert answer() == (0, v2)
    repo.git("tag", "-d", "v1", "v2")
    assert answer() == (1, None)


def test_the_base_is_the_deployed_hotfix_and_not_the_merge_base(repo, laravel):
    release(repo, laravel, REPORT, MONEY)
    repo.git("switch", "-qc", "hotfix")
    repo.commit(classes(OLD))
    laravel.run(repo.path, r"dispatch(new App\Old(new App\Money(1)));")
    repo.git("switch", "-q", "main")
    assert causes(asked(repo, *via(laravel), "--base", "hotfix")) == [("class-removed", "Old", None)]


@pytest.fixture
def mixed(repo, laravel):
    """A failed, a waiting and a delayed job that the work tree breaks. Returns when the last is due."""
    release(repo, laravel, REPORT)
    report = r"dispatch(new App\Report(null))"
    laravel.run(repo.path, f"{report}; {FAIL} {report}; {report}->onQueue('mail')->delay(7200);")
    repo.write(NARROWED)
    return time.gmtime(laravel.rows("jobs")[-1]["available_at"])


def test_each_finding_has_its_queues_and_next_steps(laravel, mixed, ask):
    [finding], [failed] = ask()["findings"], laravel.rows("failed_jobs")
    assert [{key: value for key, value in queue.items() if value} for queue in finding["queues"]] == [
        {"queue": "default", "waiting": 1, "failed": 1},
        {"queue": "mail", "delayed": 1, "delayed_until": time.strftime("%Y-%m-%dT%H:%M:%SZ", mixed)},
    ]
    assert failed["uuid"] in finding["ids"]
    assert [step["action"] for step in finding["next"]] == ["wait", "retry", "forget"]
    assert finding["next"][1]["command"] == f"php artisan queue:retry {failed['uuid']}"


def test_the_text(repo, laravel, mixed):
    due, uuid = time.strftime("%Y-%m-%d %H:%M:%S UTC", mixed), laravel.rows("failed_jobs")[0]["uuid"]
    printed = repo.queuesafe("payloads", *via(laravel), "--base", "HEAD").stdout
    assert f"  queue:   default  1 waiting, 1 failed\n           mail     1 delayed until {due}\n" in printed
    assert printed.endswith(f"""\
  next:    wait until {due} for the deployed workers to run them
           retry the failed job before you deploy:
             php artisan queue:retry {uuid}
           or give it up:
             php artisan queue:forget {uuid}

note: This repository declares no worker, so see that each queue has one.

3 payloads: 3 would fail.
Safe to deploy: no.
""")


def test_a_loss_is_accepted_by_class_or_by_id(laravel, mixed, ask):
    for name in ("App\\Report", "\\app\\report", "Report"):
        report = ask("--accept-loss", name)
        assert (report["status"], report["payloads"]["accepted"], report["accepted"][0]["count"]) == (0, 3, 3)
    uuid, printed_id = laravel.rows("failed_jobs")[0]["uuid"], ask()["findings"][0]["ids"][0]
    report = ask("--accept-loss", uuid, "--accept-loss", printed_id, "--accept-loss", "Repor")
    assert (report["status"], report["payloads"]["accepted"], report["payloads"]["failing"]) == (1, 2, 1)
    assert "`Repor`" in report["notes"][-1]


def test_waiting_ends_at_once_where_it_cannot_help(repo, laravel, mixed, source):
    flags = (*source(use_sqlite(laravel)), "--wait", "1h")
    assert "a failed job stays" in asked(repo, *flags)["notes"][-1]
    report = asked(repo, *flags, "--accept-loss", laravel.rows("failed_jobs")[0]["uuid"])
    assert (report["status"], "a job is delayed until" in report["notes"][-1]) == (1, True)


def test_waiting_ends_when_the_time_is_up_or_the_queue_has_drained(repo, laravel, source):
    release(repo, laravel, REPORT)
    laravel.run(repo.path, r"dispatch(new App\Report(null));")
    repo.commit(NARROWED)
    repo.git("switch", "-q", "--detach", "HEAD~")
    flags = (*source(use_sqlite(laravel)), "--head", "main", "--wait")
    report = asked(repo, *flags, "1s")
    assert (report["status"], report["notes"][-1]) == (1, "The time of --wait is up.")

    screen, terminal = pty.openpty()
    options = {"cwd": repo.path, "stdout": subprocess.PIPE, "stderr": terminal, "text": True}
    with subprocess.Popen([QUEUESAFE, "payloads", *flags, "5m"], **options) as waiting:
        os.close(terminal)
        assert b"Waiting for 1 payload; 4m" in os.read(screen, 100)
        assert laravel.queue_work(repo.path) == [Outcome([[None]], None)]
        assert "Safe to deploy: yes." in waiting.stdout.read()
    os.close(screen)
    assert waiting.returncode == 0


def test_flags_that_make_no_sense(repo):
    assert "such as 90s" in refusal(repo, "--via", "php", "--wait", "10")
    assert "an export never changes" in refusal(repo, "jobs.csv", "--wait", "10m")
    assert "once for each" in refusal(repo, "--via", "php", "--via", "php")

"""One checklist for all that was merged between two releases."""

import json

import pytest
from markdown_it import MarkdownIt

from tests.support.app import classes, job, takes
from tests.support.migrations import APP, MAILS, RESHAPED, SENT, dispatching, edited, horizon
from tests.support.paperwork import ANSWERS, plan

WORKER = "[program:{0}]\ncommand=php artisan queue:work redis --queue={0}\n"
DAILY = "Daily::dispatch(1)->onQueue('default');"


def release(repo, *flags, base="v1"):
    result = repo.queuesafe("release", "--base", base, *flags)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout) if "json" in flags else result.stdout


def tagged(repo, files=APP):
    repo.commit(files)
    repo.git("tag", "v1")
    return repo


def merge(repo, files):
    repo.git("switch", "-qC", "pull-request")
    repo.commit(files)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "pull-request")


@pytest.fixture
def four_merges(repo):
    tagged(repo, APP | MAILS | dispatching(SENT + DAILY))
    merge(repo, RESHAPED | {"docs/report.md": plan()})
    merge(repo, {"app/Daily.php": None, **dispatching(SENT), "docs/daily.md": plan("Daily is gone")})
    export = classes(job(takes("public string $disk"), "$this->disk", "Export"))
    sent = dispatching(SENT + "Export::dispatch(1)->onQueue('exports');")
    merge(repo, export | sent | {"deploy/exports.conf": WORKER.format("exports")})
    merge(repo, {"README.md": "Shop\n"})
    return repo


def test_four_pull_requests_make_one_list(four_merges):
    text = release(four_merges)
    base, head = (four_merges.git("rev-parse", name)[:7] for name in ("v1", "HEAD"))
    in_order = [
        "1. Start the worker for the `exports` queue of `redis`, which `deploy/exports.conf` declares.",
        "2. Read `docs/daily.md` and `docs/report.md`",
        "3. Pause what dispatches `Daily` and `Report`.",
        "on the `default` and `reports` queues of `redis`. They are delayed by up to 2 hours.",
        f"--base {base} --head {head}",
        "restart the workers with `php artisan horizon:terminate`",
        "Resume dispatching",
        "Planned in `docs/report.md:1`",
        "A rollback is unsafe",
        "The old code declares no worker for the `exports` queue",
        "Queue migration: Daily is gone (`docs/daily.md:1`)",
        "Queue migration: Report gains $format (`docs/report.md:1`)\n  - Old payloads: the reports queue is",
    ]
    places = [text.index(part) for part in in_order]
    assert places == sorted(places)
    assert text.count("Deploy, and restart") == 1


def test_json_gives_the_same_as_data(four_merges):
    report = release(four_merges, "--format", "json")
    assert report["pause"] == ["App\\Daily", "App\\Report"]
    assert report["drain"] == [
        {"connection": "redis", "queue": "default", "delay": 0},
        {"connection": "redis", "queue": "reports", "delay": 7200},
    ]
    assert [(each["queue"], each["starts_itself"]) for each in report["start"]] == [("exports", False)]
    # Export looks like a new name for Daily, which is no reason to leave it out.
    assert "Export" in report["rollback"][0] and "`exports`" in report["rollback"][-1]
    assert all(step in release(four_merges) for step in report["steps"])


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_nothing_to_do_is_one_line(repo, form):
    tagged(repo, APP | {"docs/old.md": plan()}).commit(dispatching(SENT + "logger('sent');"))
    (line,) = release(repo, "--format", form).splitlines()
    assert "needs only the usual restart" in line
    assert release(repo, "--format", "json")["steps"] == []


def test_an_edit_that_was_taken_back_before_the_release_needs_nothing(repo):
    tagged(repo).commit(RESHAPED)
    repo.commit(APP)
    assert len(release(repo).splitlines()) == 1


def test_horizon_starts_its_own_workers(repo):
    tagged(repo).commit(horizon("default", "reports", "exports"))
    text = release(repo)
    assert "Start" not in text
    assert "declares no worker for the `exports` queue" in text


@pytest.mark.parametrize("kind", ["deletion", "queue-move", "new-queue", "revert"])
def test_no_step_is_left_to_the_author_or_an_earlier_release(repo, kind):
    edited(repo, kind).commit({})
    text = release(repo, base="main")
    assert "No finished plan covers this." in text
    assert "earlier release" not in text and "below" not in text
    assert ("Start a worker that reads" if kind == "new-queue" else "Pause what dispatches `Report`") in text


def test_a_false_alarm_is_shown_and_gets_no_step(repo):
    comment = "// @queuesafe-ignore property-missing Report: only ever run at once\n"
    tagged(repo).commit({path: text + comment for path, text in RESHAPED.items()})
    text = release(repo)
    assert "no step covers it: only ever run at once" in text
    assert "Pause" not in text


def test_a_hotfix_that_was_not_merged_back_is_what_wrote_the_jobs(repo):
    repo.commit(APP)
    repo.git("switch", "-qc", "hotfix")
    tagged(repo, MAILS | dispatching(SENT + DAILY))
    repo.git("switch", "-q", "main")
    assert "App\\Daily" in release(repo, "--format", "json")["pause"]


def test_a_deployed_commit_counts_though_it_is_no_release(repo):
    tagged(repo, APP | {"queuesafe.toml": 'released = ["v*"]'})
    deployed = repo.commit(MAILS | dispatching(SENT + DAILY))
    repo.commit({"app/Daily.php": None, **dispatching(SENT)})
    assert release(repo, "--format", "json", base=deployed)["pause"] == ["App\\Daily"]


def test_a_plan_for_what_no_rule_sees_is_shown_whole_and_as_text(repo):
    answer = "ask @ops, <b>see</b> #1 \x1b[2J" + " and wait" * 200 + " until done."
    tagged(repo).commit({"ops.md": plan("the API changes", ANSWERS.replace("drain again.", answer))})
    text, markdown = release(repo), release(repo, "--format", "markdown")
    assert "until done." in text and "\x1b" not in text + markdown
    html = MarkdownIt().render(markdown)
    assert "until done." in html and "<code>@ops</code>" in html and "<b>" not in html


def test_it_names_what_is_missing(repo):
    tagged(repo)
    for flags, reason in (((), "--base"), (("--base", "v9"), "git knows no commit `v9`")):
        result = repo.queuesafe("release", *flags)
        assert (result.returncode, result.stdout) == (2, "")
        assert reason in result.stderr

"""`queuesafe github` as a whole process, from the event to the comment."""

import json
from pathlib import Path

import pytest

from tests.github.fake import TOKEN
from tests.github.hub import Event
from tests.support.php import BROKEN_JOB, PLAIN_JOB, REPORT, job

PAPERWORK = {
    "CHANGELOG.md": "- Report gains a format.\n",
    "docs/report.md": """## Queue migration: Report gains $format

- Old payloads: the reports queue is drained before the deploy.
- Workers: restarted on every host before dispatching resumes.
- Rollback: drain again, because the old code ignores the format.
- Retire when: failed_jobs holds no Report from before the deploy.
""",
}
NEW_JOB = {"app/Jobs/Export.php": job("public function __construct(public int $id) {}", name="Export")}


@pytest.fixture
def propose(hub):
    def propose(files, **options):
        hub.commit("feature", files)
        return hub.pull_request(**options)

    return propose


def comment(hub):
    [only] = hub.api.comments
    return only["body"]


def test_a_break_closes_the_gate_and_says_so_everywhere(hub, propose):
    event = propose({REPORT: BROKEN_JOB})
    outcome = hub.run(event)
    assert outcome.status == 1
    [annotation] = outcome.commands
    assert annotation.startswith(f"::error file={REPORT},line=12,")
    assert f"{hub.api.url}/acme/shop/blob/{event.commit}/{REPORT}#L12" in outcome.summary
    assert comment(hub).endswith(outcome.summary)
    assert (outcome.outputs["passed"], outcome.outputs["blocking"]) == ("false", "1")
    findings = json.loads(Path(outcome.outputs["report"]).read_bytes())["findings"]
    assert [f["member"] for f in findings if f["severity"] == "breaking"] == ["format"]
    assert outcome.outputs["breaking"] == "1"
    assert json.loads(Path(outcome.outputs["sarif"]).read_bytes())["runs"][0]["results"]
    assert len(hub.api.requests) == 3
    assert TOKEN not in outcome.log + outcome.summary


def test_one_comment_follows_the_pull_request(hub, propose):
    hub.run(propose({REPORT: BROKEN_JOB}))
    assert comment(hub).count("- [ ]") == 2

    assert hub.run(propose({"README.md": "unrelated"})).status == 1
    assert hub.api.requests == ["GET issues/7/comments"]

    assert hub.run(propose({"CHANGELOG.md": PAPERWORK["CHANGELOG.md"]})).status == 1
    assert comment(hub).count("- [ ]") == 1

    assert hub.run(propose(PAPERWORK)).status == 0
    assert "Documented" in comment(hub)

    assert hub.run(propose({REPORT: PLAIN_JOB})).status == 0
    assert "resolved" in comment(hub)


def test_a_rollout_finding_is_one_line_of_the_summary_and_no_comment(hub, propose):
    outcome = hub.run(propose(NEW_JOB))
    assert (outcome.status, outcome.outputs["rollout"]) == (0, "1")
    assert sum("Export" in line for line in outcome.summary.splitlines()) == 1
    assert outcome.commands == hub.api.comments == []


@pytest.mark.parametrize("event", [{}, {"name": "pull_request_target", "mergeable": False}])
def test_the_base_branch_can_make_rollout_findings_gate_even_for_an_older_branch(hub, propose, event):
    hub.commit("feature", {})
    hub.commit("main", {"queuesafe.toml": "rolling = true\n"})
    assert hub.run(propose(NEW_JOB, **event)).status == 1
    assert "Export" in comment(hub)


def test_a_pull_request_cannot_loosen_its_own_settings(hub, propose):
    assert hub.run(propose({REPORT: BROKEN_JOB, "queuesafe.toml": 'exclude = ["app/**"]\n'})).status == 1


def test_a_repair_of_the_bases_settings_can_merge(hub, propose):
    hub.commit("main", {"queuesafe.toml": "roling = true\n"})
    outcome = hub.run(propose({"queuesafe.toml": "rolling = true\n"}))
    assert outcome.status == 0
    assert "The default settings apply" in outcome.summary


def test_an_ignore_comment_shows_in_the_comment(hub, propose):
    ignore = (
        "// @queuesafe-ignore constructor-only-default: never dispatched\n    public function __construct"
    )
    assert hub.run(propose({REPORT: BROKEN_JOB.replace("public function __construct", ignore)})).status == 0
    assert "never dispatched" in comment(hub)


@pytest.mark.parametrize(("files", "status"), [({}, 1), (PAPERWORK, 0)])
def test_a_forks_token_costs_only_the_comment_and_status(hub, propose, files, status):
    hub.api.read_only = True
    outcome = hub.run(propose({REPORT: BROKEN_JOB} | files), "--status=payloads")
    assert outcome.status == status
    assert "Report::$format" in outcome.summary
    for permission in ("statuses: write", "pull-requests: write"):
        assert permission in outcome.summary
        assert any(line.startswith("::warning") and permission in line for line in outcome.commands)


def test_the_verdict_is_out_before_the_first_api_call(hub, propose, monkeypatch):
    run, answer, seen = hub.job(propose({REPORT: BROKEN_JOB})), hub.api.answer, []

    def spy(*request):
        seen.append([(run.temp / name).read_text("utf-8") for name in ("summary", "output")])
        return answer(*request)

    monkeypatch.setattr(hub.api, "answer", spy)
    run.run()
    assert "Report::$format" in seen[0][0] and "passed=false" in seen[0][1]


def test_the_status_goes_on_the_head_within_three_requests(hub, propose):
    hub.run(propose({REPORT: BROKEN_JOB}), "--status=payloads")
    assert len(hub.api.requests) == 3
    assert hub.api.statuses == [
        {
            "sha": hub.tip("feature"),
            "context": "payloads",
            "state": "failure",
            "description": "1 edit can break queued jobs",
            "target_url": f"{hub.api.url}/acme/shop/actions/runs/42",
        }
    ]
    hub.run(propose(PAPERWORK), "--status=payloads")
    assert (hub.api.statuses[-1]["state"], len(hub.api.requests)) == ("success", 3)


def test_a_merge_group_gets_its_status_and_no_comment(hub):
    head = hub.commit("queue", {REPORT: BROKEN_JOB})
    event = Event("merge_group", {"merge_group": {"base_sha": hub.tip("main"), "head_sha": head}}, head)
    assert hub.run(event, "--status=payloads").status == 1
    assert hub.api.requests == [f"POST statuses/{head}"]


def test_a_later_push_does_not_turn_a_branch_green(hub):
    hub.push("feature", {REPORT: BROKEN_JOB})
    assert hub.run(hub.push("feature", {"README.md": "unrelated"})).status == 1
    assert hub.api.requests == []


def test_the_comment_can_be_turned_off(hub, propose):
    assert hub.run(propose({REPORT: BROKEN_JOB}), "--comment=False").status == 1
    assert hub.api.requests == []


def assert_could_not_check(outcome, reason):
    assert (outcome.status, outcome.outputs) == (2, {"passed": "false"})
    [annotation] = outcome.commands
    assert annotation.startswith("::error") and reason in annotation
    assert reason in outcome.summary


def test_a_failure_to_check_replaces_a_green_comment_and_status(hub, propose):
    assert hub.run(propose({REPORT: BROKEN_JOB} | PAPERWORK), "--status=payloads").status == 0
    outcome = hub.run(propose({"queuesafe.toml": "roling = true\n"}), "--status=payloads")
    assert_could_not_check(outcome, "unknown key `roling`")
    assert "could not check" in comment(hub)
    assert [status["state"] for status in hub.api.statuses] == ["success", "error"]


def test_an_event_with_no_base_is_red(hub):
    outcome = hub.run(Event("schedule", {}, hub.tip("main")), "--status=payloads")
    assert_could_not_check(outcome, "`schedule` event has no base")
    assert [status["state"] for status in hub.api.statuses] == ["error"]


def test_a_job_with_no_checkout_is_red(hub, propose):
    run = hub.job(propose({}))
    (run.workspace.path / ".git").rename(run.temp / "moved")
    assert_could_not_check(run.run(GIT_CEILING_DIRECTORIES=str(hub.folder)), "run `actions/checkout` first")


def test_outside_a_workflow_it_points_to_check(repo):
    result = repo.queuesafe("github")
    assert result.returncode == 2
    assert "run `queuesafe check`" in result.stdout


def test_users_text_gives_the_runner_no_command(hub, propose):
    path = "app/Jobs/a\n::warning::b ##[error]c\x1b[2J.php"
    hub.commit("main", {REPORT: None, path: PLAIN_JOB})
    outcome = hub.run(propose({path: BROKEN_JOB.replace("'csv'", "'##[error]@octocat'")}))
    assert outcome.status == 1
    assert [command.split()[0] for command in outcome.commands] == ["::error"]
    assert "\x1b" not in outcome.log + comment(hub)

"""Stand-ins for GitHub, such as local runners, give less than GitHub does."""

from tests.github.hub import NO_COMMIT, push_event
from tests.support.php import BROKEN_JOB, REPORT


def test_a_sparse_event_and_sparse_answers_still_get_the_comment(hub):
    hub.commit("feature", {REPORT: BROKEN_JOB})
    pull = {"head": {"sha": hub.tip("feature")}, "base": {"sha": hub.tip("main")}}
    event = hub.pull_request()._replace(payload={"number": 7, "pull_request": pull})
    hub.api.pull = {"number": 7}
    outcome = hub.run(event, GITHUB_BASE_REF="main")
    assert (outcome.status, len(hub.api.comments)) == (1, 1) and "::warning" not in outcome.log


def test_a_missing_field_is_named(hub):
    outcome = hub.run(hub.pull_request("main")._replace(payload={}))
    assert outcome.status == 2 and "since it lacks 'pull_request'" in outcome.log


def test_without_a_remote_the_local_branch_is_the_base(hub):
    head = hub.commit("feature", {REPORT: BROKEN_JOB})
    job = hub.job(push_event("refs/heads/feature", NO_COMMIT, head), depth=0)
    job.workspace.git("branch", "main", "origin/main")
    job.workspace.git("remote", "remove", "origin")
    assert job.run().status == 1


def test_a_file_that_cannot_be_written_is_not_called_a_bug(hub):
    outcome = hub.run(hub.pull_request("main"), GITHUB_STEP_SUMMARY=str(hub.folder))
    assert outcome.status == 2 and "Is a directory" in outcome.log and "Traceback" not in outcome.log

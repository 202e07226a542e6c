"""From a checkout of depth 1, the Action fetches history only when a verdict depends on it."""

import pytest

from tests.retention.conftest import Past, day
from tests.retention.projects import GUARDED, IDLE, OLD, UNGUARDED, job, settings

TAGS = settings('released = ["v*"]')


@pytest.fixture
def past(hub):
    past = Past(hub.origin)
    past.write(IDLE + "--- old.txt\nNo verdict needs this file.\n")
    past.git(1000, "commit", "-q", "--amend", "--no-edit")
    return past


def propose(hub, past, project, **checkout):
    hub.origin.git("switch", "-qc", "feature")
    past.commit(0, project)
    return hub.job(hub.pull_request(), **checkout)


def commits(job):
    return job.workspace.git("cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").count("commit")


@pytest.mark.parametrize(("edit", "status"), [(UNGUARDED, 1), (GUARDED, 0)])
def test_most_edits_need_no_history(hub, past, edit, status):
    past.commit(200, OLD)
    checkout = propose(hub, past, edit)
    assert checkout.run().status == status
    assert commits(checkout) == 2


@pytest.mark.parametrize("options", [{}, {"partial": True}, {"depth": 0}, {"depth": 0, "partial": True}])
def test_a_guard_is_judged_by_the_releases_before_it(hub, past, options):
    past.commit(200, OLD)
    past.commit(3, GUARDED)
    hub.pad("main", 1100)
    hub.origin.git("reset", "-q", "--hard")
    outcome = propose(hub, past, UNGUARDED, **options).run()
    assert outcome.status == 1
    assert day(-87) in outcome.summary.replace("\\", "")


def test_an_unused_job_is_free_and_no_other_file_is_fetched(hub, past):
    unneeded = hub.tip("main:old.txt")
    past.commit(200, job() + IDLE)
    past.commit(3)
    checkout = propose(hub, past, IDLE)
    outcome = checkout.run()
    assert outcome.status == 0
    assert "is free" in outcome.summary
    assert unneeded not in checkout.workspace.git("cat-file", "--batch-all-objects", "--batch-check")


@pytest.mark.parametrize(("shipped", "status"), [(IDLE, 0), (OLD, 1)])
@pytest.mark.parametrize("pattern", ["v*", "production"])
def test_releases_are_fetched(hub, past, shipped, status, pattern):
    released = settings(f'released = ["{pattern}"]')
    past.commit(20, shipped + released)
    past.git(20, "tag", "-m", "release", "v1")
    hub.origin.git("branch", "production")
    past.commit(10, OLD + released)
    past.commit(5)
    assert propose(hub, past, UNGUARDED + released).run().status == status


def test_a_harmless_edit_fetches_no_tag(hub, past):
    past.commit(20, OLD + TAGS)
    hub.origin.git("tag", "v1")
    checkout = propose(hub, past, OLD.replace("record(", "log(1); record(") + TAGS)
    assert checkout.run().status == 0
    assert checkout.workspace.git("tag") == ""


def test_a_new_property_is_judged_by_a_release_that_had_its_name(hub, past):
    as_array = GUARDED.replace("string $format", "array $format").replace("(1, 'a')", "(1, [])")
    past.commit(20, as_array + TAGS)
    past.git(20, "tag", "v1")
    past.commit(10, OLD + TAGS)
    outcome = propose(hub, past, GUARDED + TAGS).run()
    assert outcome.status == 1
    assert "type-changed" in outcome.summary.replace("\\", "")


def test_a_pattern_that_the_remote_does_not_know_is_an_error(hub, past):
    past.commit(20, OLD + TAGS)
    outcome = propose(hub, past, GUARDED + TAGS).run()
    assert outcome.status == 2
    assert "no tag or branch matches `v*`" in outcome.log


def test_nothing_expires_if_history_cannot_be_fetched(hub, past):
    past.commit(200, job() + IDLE)
    past.commit(3)
    checkout = propose(hub, past, IDLE, depth=2)
    checkout.workspace.git("remote", "set-url", "origin", str(hub.folder / "gone"))
    outcome = checkout.run()
    assert outcome.status == 1
    assert "History could not be fetched" in outcome.summary


@pytest.mark.parametrize("setting", ["", TAGS])
@pytest.mark.parametrize(("first", "status"), [(OLD, 1), (GUARDED, 0)])
def test_a_job_that_lives_on_is_judged_by_its_first_release(hub, past, setting, first, status):
    first, guarded, unguarded = (
        each.replace("record(", "dispatch(clone $this); record(") + setting
        for each in (first, GUARDED, UNGUARDED)
    )
    for number, (ago, project) in enumerate([(900, first), (800, guarded), (3, None)]):
        past.commit(ago, project)
        past.git(ago, "tag", f"v{number + 1}")
    outcome = propose(hub, past, unguarded).run()
    assert outcome.status == status
    assert "could not be fetched" not in outcome.summary

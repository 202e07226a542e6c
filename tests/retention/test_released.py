"""With `released`, only what was deployed has queued anything."""

import pytest

from tests.retention.conftest import day
from tests.retention.projects import GUARDED, IDLE, OLD, UNGUARDED, caller, job, settings

TAGS = settings('released = ["v*"]')
MISSING = ["breaking property-missing"]


def release(past, ago, project, tag, *flags):
    past.commit(ago, project + TAGS)
    past.git(ago, "tag", *flags, tag)


@pytest.mark.parametrize("flags", [(), ("-m", "annotated")])
@pytest.mark.parametrize("edit", [UNGUARDED, IDLE])
def test_a_job_that_never_shipped_is_free_to_reshape(past, edit, flags):
    release(past, 10, IDLE, "v1.0", *flags)
    past.commit(5, OLD + TAGS)
    report = past.check(edit + TAGS)
    assert report.summary == []
    assert "is free: no release (`v*`) in the last 90 days queued" in report.notes


@pytest.mark.parametrize("since", [OLD, OLD.replace("record(", "keep("), job() + IDLE])
def test_a_job_that_shipped_is_not(past, since):
    release(past, 400, OLD, "v1.0")
    past.commit(200, since + TAGS)
    report = past.check(UNGUARDED + TAGS)
    assert report.summary == MISSING
    assert "free" not in report.messages


def test_a_property_that_never_shipped_is_free_to_rename(past):
    release(past, 10, OLD, "v1.0")
    past.commit(5, GUARDED + TAGS)
    assert past.check(GUARDED.replace("$format", "$kind").replace("->format", "->kind") + TAGS).summary == []


def test_a_guard_is_needed_for_as_long_as_the_release_before_it_is_deployed(past):
    release(past, 400, OLD, "v1.0")
    past.commit(300, GUARDED + TAGS)
    report = past.check(UNGUARDED + TAGS)
    assert report.summary == MISSING
    assert "free" not in report.messages


@pytest.mark.parametrize("ago", [30, 120])
def test_the_window_starts_with_the_next_release(past, ago):
    release(past, 400, OLD, "v1.0")
    past.commit(300, GUARDED + TAGS)
    release(past, ago, GUARDED, "v1.1")
    assert (f"free from {day(-60)}" in past.check(UNGUARDED + TAGS).messages) == (ago == 30)


def test_a_fix_for_an_old_version_does_not_replace_the_newer_one(past):
    release(past, 400, IDLE, "v1.0")
    release(past, 300, OLD, "v2.0")
    past.repo.git("switch", "-q", "--detach", "v1.0")
    release(past, 200, caller("patched();"), "v1.0.1")
    past.repo.git("switch", "-q", "main")
    past.commit(5, OLD.replace("record(", "keep(") + TAGS)
    assert past.check(UNGUARDED + TAGS).summary == MISSING


def test_git_flow_takes_its_writers_from_the_deployed_branch(past):
    flow = settings('released = ["main"]\nbase-branch = "develop"')
    past.commit(400, OLD + flow)
    past.repo.git("switch", "-qc", "develop")
    extra = job(name="Export") + "--- routes/console.php\n<?php \\App\\Jobs\\Export::dispatch(1);\n"
    past.commit(5, OLD + extra + flow)
    assert past.check(OLD + flow).summary == []
    assert past.check(UNGUARDED + extra + flow).summary == MISSING


def test_a_push_to_the_deployed_branch_is_not_its_own_writer(past):
    flow = settings('released = ["main"]')
    past.commit(400, job() + IDLE + flow)
    past.commit(0, UNGUARDED + flow)
    findings = past.repo.findings("--base", "HEAD^", "--head", "HEAD")
    assert [finding for finding in findings if finding["severity"] != "rollout"] == []


def test_a_branch_whose_name_fits_a_pattern_for_tags_is_no_release(past):
    release(past, 10, IDLE, "v1.0")
    past.commit(5, OLD + TAGS)
    past.repo.git("branch", "validate-input")
    assert past.check(IDLE + TAGS).summary == []


@pytest.mark.parametrize("edit", [UNGUARDED, OLD.replace("record(", "keep(")])
def test_a_pattern_that_matches_nothing_is_an_error(past, edit):
    mistyped = settings('released = ["v*", "prod"]')
    past.commit(10, OLD + mistyped)
    past.repo.git("tag", "v1")
    past.write(edit + mistyped)
    result = past.repo.queuesafe("check", "--staged")
    assert result.returncode == 2
    assert "no tag or branch matches `prod`" in result.stderr
    assert past.check(OLD + TAGS).summary == [], "the repair can be committed"

"""Clones that lack history. The hook never fetches it."""

import pytest

from tests.retention.conftest import Past, day
from tests.retention.projects import GUARDED, IDLE, OLD, UNGUARDED, caller, job, settings
from tests.support.repo import Repo


@pytest.fixture
def clone(past, tmp_path):
    def clone(*flags):
        past.repo.git("config", "uploadpack.allowFilter", "true")
        past.repo.git("clone", "-q", *flags, past.repo.path.as_uri(), str(tmp_path / "clone"))
        return Past(Repo(tmp_path / "clone"))

    return clone


def test_nothing_expires_in_a_shallow_clone(past, clone):
    past.commit(400, job() + IDLE)
    past.commit(1)
    report = clone("--depth=1").check(IDLE)
    assert report.summary == ["breaking class-removed"]
    assert "run `git fetch --unshallow --tags`" in report.notes


def test_a_shallow_clone_that_spans_the_window_will_do(past, clone):
    for ago in (400, 100, 1):
        past.commit(ago, job() + IDLE)
    assert clone("--depth=2").check(IDLE).summary == []


@pytest.mark.parametrize(
    ("work", "expected"), [("dispatch(clone $this);", ["unverified property-missing"]), ("", [])]
)
def test_only_a_job_that_lives_on_needs_more_than_the_window(past, clone, work, expected):
    guarded, unguarded = (each.replace("record(", f"{work} record(") for each in (GUARDED, UNGUARDED))
    for ago in (400, 300, 100, 1):
        past.commit(ago, guarded)
    assert clone("--depth=3").check(unguarded).summary == expected


@pytest.mark.parametrize("flag", ["--depth=1", "--filter=blob:none"])
def test_a_guard_is_in_doubt_where_the_releases_before_it_are_missing(past, clone, flag):
    past.commit(400, OLD)
    past.commit(1, GUARDED)
    partial = clone(flag)
    partial.write(UNGUARDED)
    objects = partial.repo.git("count-objects", "-v")
    report = partial.check(UNGUARDED)
    assert report.summary == ["unverified property-missing"]
    assert "This clone lacks part of the history" in report.notes
    assert partial.repo.git("count-objects", "-v") == objects


@pytest.mark.parametrize("flag", ["--depth=1", "--filter=blob:none"])
def test_the_advice_makes_the_clone_whole(past, clone, flag):
    past.commit(400, OLD)
    past.commit(1, GUARDED)
    partial = clone(flag)
    partial.repo.git(*partial.check(UNGUARDED).notes.split("`")[1].split()[1:])
    assert f"free from {day(-89)}" in partial.check(UNGUARDED).messages


def test_a_member_of_a_union_is_in_doubt_too(past, clone):
    past.commit(400)
    past.commit(1, OLD.replace("int $id", "array|int $id"))
    assert clone("--depth=1").check(OLD).summary == ["unverified type-changed"]


def test_an_edit_that_needs_no_history_is_judged_as_ever(past, clone):
    past.commit(400, OLD)
    past.commit(1)
    shallow = clone("--depth=1")
    report = shallow.check(UNGUARDED)
    assert (report.summary, report.notes) == (["breaking property-missing"], "")
    assert shallow.check(GUARDED).summary == []


def test_one_tag_of_a_shallow_clone_does_not_show_that_a_job_never_shipped(past, clone):
    tags = settings('released = ["v*"]')
    for ago, project, tag in ((20, OLD, "v1"), (10, IDLE, "v2")):
        past.commit(ago, project + tags)
        past.repo.git("tag", tag)
    past.commit(1, OLD + tags)
    assert clone("--depth=2").check(IDLE + tags).summary == ["breaking class-removed"]


def test_a_lost_file_of_an_older_release_is_named(past):
    past.commit(400, OLD)
    lost = past.repo.git("rev-parse", "HEAD:app/Jobs/Report.php")
    past.commit(1, GUARDED)
    (past.repo.path / ".git/objects" / lost[:2] / lost[2:]).unlink()
    past.write(UNGUARDED)
    run = past.repo.queuesafe("check", "--staged")
    assert run.returncode == 2
    assert f"this repository lacks {lost}" in run.stderr


def test_a_listeners_former_method_is_in_doubt_in_a_shallow_clone(past, clone):
    def project(registered, methods):
        bodies = "".join(f"function {name}(Paid $event) {{ record($event); }} " for name in methods)
        return (
            f"--- Paid\nclass Paid {{}}\n--- Thank\nclass Thank implements ShouldQueue {{ {bodies} }}\n"
        ) + caller(f"Event::listen(Paid::class, [Thank::class, '{registered}']); event(new Paid);")

    past.commit(400, project("onPaid", ["onPaid"]))
    past.commit(1, project("thank", ["onPaid", "thank"]))
    assert clone("--depth=1").check(project("thank", ["thank"])).summary == ["unverified method-removed"]

"""Which commits are compared, in checkouts built as actions/checkout builds them."""

import pytest

from queuesafe.errors import CannotCheck
from queuesafe.git.snapshot import compare
from queuesafe.github.comparison import choose_pair
from queuesafe.github.credentials import prepare_git
from queuesafe.github.event import read_event
from tests.github.fake import GIT_AUTHORIZATION, TOKEN
from tests.github.hub import NO_COMMIT, Event, push_event

OURS = {"ours.txt": "the change under review"}
THEIRS = {"theirs.txt": "what the base gained meanwhile"}


@pytest.fixture
def changed(enter):
    """The paths that the job's event is blamed for."""

    def changed(job, **env):
        enter(job, **env)
        prepare_git()
        pair = choose_pair(read_event())
        change = compare(pair.base, pair.head)
        return {path: (change.head.read(path) or b"").decode() for path in change.paths}

    return changed


@pytest.fixture
def overtaken(hub):
    """A pull request whose base has moved on since the event's `base.sha`."""

    def overtaken(**options):
        stale = hub.tip("main")
        hub.commit("feature", OURS)
        hub.commit("main", THEIRS)
        return hub.pull_request(base_sha=stale, **options)

    return overtaken


@pytest.mark.parametrize("checkout", [{}, {"persist": True}, {"partial": True}, {"depth": 2}, {"depth": 0}])
@pytest.mark.parametrize("ref", [None, "feature", "main"])
def test_a_pull_request_is_not_blamed_for_its_base(hub, overtaken, changed, ref, checkout):
    event = overtaken()
    assert changed(hub.job(event, commit=ref and hub.tip(ref), **checkout)) == OURS


@pytest.mark.parametrize("depth", [2, 0])
def test_nothing_is_fetched_when_nothing_is_missing(hub, overtaken, changed, depth):
    assert changed(hub.job(overtaken(), depth=depth)) == OURS
    assert hub.api.git_requests == []


def test_a_default_checkout_fetches_one_commit(hub, overtaken, changed):
    job = hub.job(overtaken())
    changed(job)
    objects = job.workspace.git("cat-file", "--batch-all-objects", "--batch-check=%(objecttype)")
    assert objects.split().count("commit") == 2


def test_a_full_clone_stays_full_and_keeps_its_refs(hub, overtaken, changed):
    event = overtaken()
    job = hub.job(event, commit=hub.tip("feature"), depth=0)
    refs = job.workspace.git("show-ref", "--head")
    assert changed(job) == OURS
    assert job.workspace.git("rev-parse", "--is-shallow-repository") == "false"
    assert job.workspace.git("show-ref", "--head") == refs


def test_the_token_is_left_nowhere_on_disk(hub, overtaken, changed):
    job = hub.job(overtaken())
    changed(job)
    assert hub.api.git_requests
    saved = b"".join(file.read_bytes() for file in job.temp.parent.rglob("*") if file.is_file())
    assert TOKEN.encode() not in saved
    assert GIT_AUTHORIZATION.split()[1].encode() not in saved


def test_a_container_job_may_read_a_checkout_that_another_user_owns(hub, overtaken, changed):
    assert changed(hub.job(overtaken()), GIT_TEST_ASSUME_DIFFERENT_OWNER="1") == OURS


def test_a_path_inside_the_repository_hides_nothing(hub, overtaken, changed):
    job = hub.job(overtaken())
    job.workspace.path /= "app"
    assert changed(job) == OURS


def test_the_jobs_own_git_settings_are_kept(hub, overtaken, changed):
    job = hub.job(overtaken())
    job.workspace.git("remote", "set-url", "origin", "hub:acme/shop")
    settings = {"GIT_CONFIG_KEY_0": f"url.{hub.api.url}/.insteadOf", "GIT_CONFIG_VALUE_0": "hub:"}
    assert changed(job, GIT_CONFIG_COUNT="1", **settings) == OURS


def test_a_stacked_pull_request_is_not_blamed_for_the_one_below(hub, changed):
    hub.commit("below", THEIRS)
    hub.commit("feature", OURS, start="below")
    assert changed(hub.job(hub.pull_request(base="below"))) == OURS


def test_a_new_base_branch_is_not_judged_by_the_merge_into_the_old_one(hub, changed):
    hub.commit("below", THEIRS)
    hub.commit("feature", OURS, start="below")
    event = hub.pull_request(base="below")
    event.payload["pull_request"]["base"] = {"ref": "main", "sha": hub.tip("main")}
    event.payload["changes"] = {"base": {"ref": {"from": "below"}}}
    assert changed(hub.job(event)) == OURS | THEIRS


def test_a_head_that_is_itself_a_merge_is_not_taken_for_the_test_merge(hub, overtaken, changed):
    event = overtaken()
    head = event.payload["pull_request"]["head"]["sha"] = hub.merge("feature", "main")
    assert changed(hub.job(event._replace(commit=head))) == OURS


def test_a_merge_of_an_earlier_head_is_not_used(hub, overtaken, changed):
    event = overtaken()
    event.payload["pull_request"]["head"]["sha"] = hub.commit("feature", {"later.txt": "pushed since"})
    assert changed(hub.job(event)) == OURS | {"later.txt": "pushed since"}


def test_a_full_checkout_of_the_head_needs_no_remote(hub, overtaken, changed):
    event = overtaken()
    assert changed(hub.job(event, commit=hub.tip("feature"), depth=0), GITHUB_TOKEN="") == OURS


@pytest.mark.parametrize("mergeable", [True, False])
def test_pull_request_target_reads_the_pull_request_without_checking_it_out(
    hub, overtaken, changed, mergeable
):
    job = hub.job(overtaken(name="pull_request_target", mergeable=mergeable))
    assert changed(job) == OURS
    assert not (job.workspace.path / "ours.txt").exists()
    assert job.workspace.git("rev-parse", "HEAD") == hub.tip("main")


def test_a_rerun_after_the_merge_still_sees_the_change(hub, overtaken, changed):
    event = overtaken(name="pull_request_target", mergeable=False)
    hub.merge("main", "feature")
    assert changed(hub.job(event)) == OURS


def test_a_merge_group_is_compared_with_its_parent(hub, changed):
    hub.commit("feature", OURS)
    ahead = hub.commit("queue", THEIRS)
    head = hub.merge("queue", "feature")
    event = Event("merge_group", {"merge_group": {"base_sha": ahead, "head_sha": head}}, head)
    assert changed(hub.job(event)) == OURS


def test_a_push_to_the_default_branch_covers_all_its_commits(hub, changed):
    before = hub.commit("main", THEIRS)
    hub.commit("main", OURS)
    after = hub.commit("main", {"last.txt": "last"})
    assert changed(hub.job(push_event("refs/heads/main", before, after))) == OURS | {"last.txt": "last"}


def test_the_first_push_adds_everything(hub, changed):
    event = push_event("refs/heads/main", NO_COMMIT, hub.tip("main"))
    assert set(changed(hub.job(event))) == {"composer.json", "app/Jobs/Report.php"}


@pytest.mark.parametrize(("commits", "depth"), [(1, 1), (40, 1), (600, 1), (40, 0)])
def test_a_later_push_to_a_branch_still_sees_the_earlier_ones(hub, changed, commits, depth):
    hub.commit("feature", OURS)
    hub.commit("main", THEIRS)
    hub.pad("feature", commits)
    event = hub.push("feature", {"later.txt": "later"})
    assert changed(hub.job(event, depth=depth)) == OURS | {"later.txt": "later"}


def test_an_older_common_ancestor_does_not_stand_in_for_one_behind_the_cut(hub, changed):
    hub.commit("side", {})
    hub.commit("main", THEIRS)
    event = hub.push("feature", OURS)
    hub.pad("main", 60)
    hub.merge("main", "side")
    assert changed(hub.job(event)) == OURS


def test_base_branch_is_taken_from_the_default_branch(hub, changed):
    hub.commit("main", {"queuesafe.toml": 'base-branch = "develop"\n'})
    hub.commit("develop", THEIRS)
    hub.commit("feature", OURS, start="develop")
    own_choice = {"queuesafe.toml": 'base-branch = "feature"\n'}
    assert changed(hub.job(hub.push("feature", own_choice))) == OURS | own_choice


def test_a_push_to_the_base_branch_is_compared_with_what_it_was(hub, changed):
    hub.commit("main", {"queuesafe.toml": 'base-branch = "develop"\n'})
    hub.commit("develop", THEIRS)
    assert changed(hub.job(hub.push("develop", OURS))) == OURS


def test_an_annotated_tag_is_compared_like_a_branch(hub, changed):
    commit = hub.commit("hotfix", OURS)
    hub.origin.git("tag", "-m", "release", "v1")
    assert changed(hub.job(push_event("refs/tags/v1", NO_COMMIT, hub.tip("v1"), commit))) == OURS


def test_deleting_a_branch_changes_nothing(hub, changed):
    event = push_event("refs/heads/feature", hub.commit("feature", OURS), NO_COMMIT, hub.tip("main"))
    assert changed(hub.job(event)) == {}


def test_a_base_lost_to_a_force_push_cannot_be_checked(hub, changed):
    with pytest.raises(CannotCheck, match="force push removed 111111111111"):
        changed(hub.job(push_event("refs/heads/main", "1" * 40, hub.tip("main"))))


def test_unrelated_history_cannot_be_checked(hub, changed):
    hub.origin.git("switch", "-q", "--orphan", "pages")
    event = push_event("refs/heads/pages", NO_COMMIT, hub.origin.commit(OURS))
    with pytest.raises(CannotCheck, match="shares no history"):
        changed(hub.job(event))


def test_a_refused_fetch_says_what_to_change(hub, overtaken, changed):
    with pytest.raises(CannotCheck, match=r"`contents: read`.*`fetch-depth: 0`"):
        changed(hub.job(overtaken()), GITHUB_TOKEN="expired")


@pytest.mark.parametrize("payload", ["", "[]", "{}", '{"pull_request": {"head": {"sha": "main"}}}'])
def test_a_broken_event_file_cannot_be_checked(hub, overtaken, changed, payload):
    job = hub.job(overtaken())
    (job.temp / "event.json").write_text(payload)
    with pytest.raises(CannotCheck, match="does not hold a pull_request event"):
        changed(job)

"""The comment and the status: real PyGithub against the fake."""

import pytest

from queuesafe.github import api
from queuesafe.github.event import read_event
from queuesafe.github.outcome import Outcome
from queuesafe.github.publish import post_comment, post_status
from tests.github.fake import BOT, PREFIX, TOKEN
from tests.github.hub import NO_COMMIT, push_event

CLOSED = Outcome(1, "closed", "the gate is closed", opens_comment=True)
RESOLVED = Outcome(0, "clean", "resolved")
LIST, CREATE, PULL = "GET issues/7/comments", "POST issues/7/comments", "GET pulls/7"


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(api, "sleep", taken.append)
    return taken


@pytest.fixture
def post(hub, enter, capsys, pauses):
    """Posts an outcome's comment, and returns the log."""
    hub.commit("feature", {})
    job = hub.job(hub.pull_request())

    def post(outcome, key="", author=BOT, with_status=False, **env):
        enter(job, **env)
        hub.api.requests.clear()
        post_comment(read_event(), outcome, key, author, with_status)
        return capsys.readouterr().out

    return post


def texts(hub):
    return [comment["body"].partition("-->\n")[2] for comment in hub.api.comments]


def test_one_comment_is_opened_and_then_edited(hub, post):
    assert post(CLOSED) == ""
    assert (texts(hub), hub.api.requests) == ([CLOSED.comment], [LIST, PULL, CREATE])
    assert post(RESOLVED) == ""
    assert (texts(hub), hub.api.requests) == (["resolved"], [LIST, PULL, "PATCH issues/comments/1"])


def test_a_clean_pull_request_gets_no_comment(hub, post):
    post(RESOLVED)
    assert hub.api.requests == [LIST]


def test_a_push_that_changes_only_the_links_makes_no_edit(hub, post):
    post(CLOSED._replace(comment=f"see\n/blob/{'a' * 40}/Job.php#L3\n"))
    hub.api.comments[0]["body"] = hub.api.comments[0]["body"].strip().replace("\n", "\r\n")
    post(CLOSED._replace(comment=f"see\n/blob/{'b' * 40}/Job.php#L3\n"))
    assert hub.api.requests == [LIST]
    post(CLOSED._replace(comment=f"see\n/blob/{'b' * 40}/Job.php#L4\n"))
    assert texts(hub)[0].endswith("#L4\n")


def test_the_comment_is_found_on_a_later_page_among_lookalikes(hub, post):
    post(CLOSED)
    body = hub.api.comments.pop()["body"]
    for copy, login in [(body, "someone"), (body, None), (f"> {body}", BOT), ("hello", BOT)] * 60:
        hub.api.add_comment(copy, login)
    ours = hub.api.add_comment(body, BOT)
    post(RESOLVED)
    assert hub.api.requests == [LIST, LIST, LIST, PULL, f"PATCH issues/comments/{ours['id']}"]


@pytest.mark.parametrize(
    "other", [{"key": "a -->"}, {"GITHUB_JOB": "b"}, {"GITHUB_ACTION": "__acme_queuesafe_2"}]
)
def test_two_uses_keep_separate_comments(hub, post, other):
    post(CLOSED)
    post(CLOSED, **other)
    post(RESOLVED, **other)
    assert texts(hub) == [CLOSED.comment, "resolved"]


def test_a_duplicate_from_two_simultaneous_runs_is_removed(hub, post):
    post(CLOSED)
    hub.api.add_comment(hub.api.comments[0]["body"], BOT)
    post(CLOSED)
    assert [comment["id"] for comment in hub.api.comments] == [1]


def test_another_login_is_named_and_can_be_set(hub, post):
    hub.api.login = "Release-Bot"
    assert "comment-author: Release-Bot" in post(CLOSED)
    assert post(RESOLVED, author="release-bot") == ""
    assert texts(hub) == ["resolved"]


@pytest.mark.parametrize("run", [{}, {"with_status": True, "GITHUB_RUN_ATTEMPT": "2"}])
@pytest.mark.parametrize("newer", [{"head": {"sha": "1" * 40}}, {"base": {"ref": "develop"}}])
def test_an_older_run_does_not_overwrite_a_newer_one(hub, post, newer, run):
    post(CLOSED)
    hub.api.pull |= newer
    assert "left to the newer run" in post(RESOLVED, **run)
    assert texts(hub) == [CLOSED.comment]


@pytest.mark.parametrize("stored", [True, False])
def test_a_502_is_retried_without_a_duplicate(hub, post, stored):
    hub.api.fail("POST", 502, stored=stored)
    assert post(CLOSED) == ""
    assert texts(hub) == [CLOSED.comment]


def test_an_outage_is_given_up_after_three_tries(hub, post, pauses):
    hub.api.fail("GET", 503, times=10)
    assert "GitHub answered 503" in post(CLOSED)
    assert (hub.api.requests, pauses) == ([LIST] * 3, [1, 2])


@pytest.mark.parametrize("status", [403, 429])
def test_a_short_rate_limit_is_waited_out(hub, post, pauses, status):
    hub.api.fail("POST", status, "You have exceeded a secondary rate limit", [("Retry-After", "4")])
    post(CLOSED)
    assert (texts(hub), pauses) == ([CLOSED.comment], [4])


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize("headers", [[("Retry-After", "3600")], [("X-RateLimit-Reset", "9999999999")], []])
def test_a_long_rate_limit_is_not(hub, post, pauses, status, headers):
    hub.api.fail("GET", status, "API rate limit exceeded", headers)
    assert "rate limit is used up" in post(CLOSED)
    assert (hub.api.requests, pauses) == ([LIST], [])


def test_a_server_that_never_answers_is_left(hub, post, monkeypatch):
    monkeypatch.setattr(api, "_DEADLINE_SECONDS", 0.2)
    monkeypatch.setattr(api, "_ATTEMPTS", 1)
    hub.api.fail("GET", 0)
    assert "took too long" in post(CLOSED)


def test_a_redirect_that_pygithub_refuses_costs_only_the_comment(hub, post):
    hub.api.fail("GET", 301, headers=[("Location", hub.api.url.replace("http", "https") + PREFIX)])
    assert "(RuntimeError)" in post(CLOSED)


def test_a_page_link_that_pygithub_refuses_costs_only_the_comment(hub, post):
    hub.api.add_comment("hello", "someone")
    hub.api.page_links = f"{hub.api.url}/elsewhere"
    hub.api.comments *= 101
    assert "(AssertionError)" in post(CLOSED)


@pytest.mark.parametrize(
    ("token", "warning"), [("", "there is no token"), ("old", "401"), (f"{TOKEN}\nx", "InvalidHeader")]
)
def test_a_bad_token_is_reported_and_not_printed(post, token, warning):
    log = post(CLOSED, GITHUB_TOKEN=token)
    assert warning in log
    assert TOKEN not in log


def test_a_tag_does_not_replace_the_status_of_its_commit(hub, enter):
    enter(hub.job(push_event("refs/tags/v1", NO_COMMIT, hub.tip("main"))))
    post_status(read_event(), RESOLVED, "payloads")
    assert hub.api.requests == []

"""Queues follow the same writers as classes."""

import pytest

from tests.retention.conftest import day
from tests.retention.projects import IDLE, caller, job, settings

ABANDONED = ["breaking queue-abandoned"]
NAMES = "--- Queues\nclass Queues { const OLD = 'emails'; }\n"


def workers(queues):
    return f"--- deploy/worker.conf\n[program:worker]\ncommand=php artisan queue:work --queue={queues}\n"


def sends_to(queue, then=""):
    return job() + NAMES + caller(f"Report::dispatch(1)->onQueue({queue}){then};")


@pytest.mark.parametrize("old", ["'emails'", "Queues::OLD"])
@pytest.mark.parametrize("ago", [10, 90])
def test_an_old_queue_is_served_for_the_window_after_its_last_use(past, old, ago):
    past.commit(400, sends_to(old) + workers("default,emails"))
    past.commit(ago, sends_to("'mail'") + workers("default,emails,mail"))
    report = past.check(sends_to("'mail'") + workers("default,mail"))
    assert report.summary == (ABANDONED if ago == 10 else [])
    assert f"free from {day(-80)}" in report.messages if ago == 10 else "is free" in report.notes


def test_a_queue_with_long_delayed_jobs_does_not_expire(past):
    past.commit(400, sends_to("'emails'", "->delay(now()->addYear())") + workers("default,emails"))
    past.commit(200, sends_to("'mail'") + workers("default,emails,mail"))
    assert past.check(sends_to("'mail'") + workers("default,mail")).summary == ABANDONED


def test_a_queue_that_was_never_used_goes_without_a_word(past):
    past.commit(400, sends_to("'mail'") + workers("emails,mail"))
    past.commit(5)
    report = past.check(sends_to("'mail'") + workers("mail"))
    assert (report.summary, report.notes) == ([], "")


@pytest.mark.parametrize(("ago", "expected"), [(100, []), (50, ABANDONED)])
def test_a_queue_whose_only_job_is_never_dispatched_is_free(past, ago, expected):
    idle = job("public function __construct() { $this->onQueue('emails'); }", "") + IDLE
    past.commit(ago, idle + workers("default,emails"))
    assert ("breaking queue-abandoned" in past.check(IDLE + workers("default")).summary) == bool(expected)


@pytest.mark.parametrize(("shipped", "expected"), [("default", []), ("emails", ABANDONED)])
def test_a_queue_that_never_shipped_is_free_to_rename(past, shipped, expected):
    tags = settings('released = ["v*"]')
    past.commit(20, sends_to(f"'{shipped}'") + workers(shipped) + tags)
    past.repo.git("tag", "v1")
    past.commit(10, sends_to("'emails'") + workers("default,emails") + tags)
    assert past.check(sends_to("'mail'") + workers("default,mail") + tags).summary == expected


def test_the_default_queue_is_served_after_its_last_job_got_a_queue_of_its_own(past):
    past.commit(400, job() + NAMES + caller() + workers("default,mail"))
    past.commit(10, sends_to("'mail'") + workers("default,mail"))
    assert past.check(sends_to("'mail'") + workers("mail")).summary == ABANDONED


@pytest.mark.parametrize(
    ("queue", "elsewhere"),
    [
        ("Names::KIND . '-high'", "--- Names\nclass Names { const KIND = '%s'; }\n"),
        ("config('shop.kind') . '-high'", "--- config/shop.php\n<?php return ['kind' => '%s'];\n"),
        (
            "config()->string('shop.kind') . '-high'",
            "--- m/config/shop.php\n<?php return ['kind' => '%s'];\n",
        ),
        ("Names::of('high')", "--- Names\nclass Names { static function of($n) { return '%s-' . $n; } }\n"),
        ("\\queue_for('high')", "--- app/helpers.php\n<?php function queue_for($n) { return '%s-high'; }\n"),
        ("\\kind() . '-high'", "--- app/helpers.php\n<?php function kind() { return '%s'; }\n"),
        ("\\KIND . '-high'", "--- app/helpers.php\n<?php const KIND = '%s';\n"),
    ],
)
def test_a_name_that_was_joined_from_pieces_is_served_for_the_window(past, queue, elsewhere):
    both = workers("emails-high,mail-high")
    past.commit(400, sends_to(queue) + elsewhere % "emails" + both)
    past.commit(10, sends_to(queue) + elsewhere % "mail" + both)
    assert past.check(sends_to(queue) + elsewhere % "mail" + workers("mail-high")).summary == ABANDONED

"""Classes that nothing has built or dispatched within the window."""

import pytest

from queuesafe.git.snapshot import compare
from tests.retention.conftest import day
from tests.retention.projects import GUARDED, IDLE, OLD, UNGUARDED, WITH_FORMAT, caller, job, settings
from tests.support.cases import agreed_findings

GONE = ["breaking class-removed"]
EVENT = "--- Events/Paid\nclass Paid { public function __construct(public int $id) {} }\n"
LISTENER = """--- Listeners/Thank
class Thank implements ShouldQueue { public function handle(Paid $event) { record($event->id); } }
"""
LISTEN = """--- Providers/Events
class Events extends ServiceProvider
{
    protected $listen = [Paid::class => [Thank::class]];
    public function boot() { Event::listen(Paid::class, Thank::class); }
}
"""


@pytest.mark.parametrize(
    "other",
    [
        IDLE,
        caller("/* Report::dispatch(1); */ // new Report(1)\n"),
        caller("$this->report(); logger('Report failed');"),
        caller("$class = 'App\\\\Models\\\\' . $name; new $class;"),
        caller("$class = 'App\\\\Exports\\\\' . $name; dispatch(new $class);"),
        caller("event(new $name); return app($name)->run();"),
        caller("$class = 'App\\\\Other'; dispatch(new $class);"),
        "--- Jobs/Heir\nabstract class Heir extends Report {}\n",
        "--- tests/ReportTest.php\n<?php \\App\\Jobs\\Report::dispatch(1);\n",
        "--- CHANGELOG.md\nAdded App\\Jobs\\Report.\n",
        "--- app/Other.php\n<?php namespace App;\nuse Vendor\\Jobs\\Report;\nReport::dispatch(1);\n",
    ],
)
def test_a_job_that_nothing_builds_is_free_to_delete(past, other):
    past.commit(100, job() + other)
    report = past.check(IDLE)
    assert report.summary == []
    assert "The edit to Report is free: no code built or dispatched the class in the last 90" in report.notes


@pytest.mark.parametrize(
    "other",
    [
        caller(),
        caller("return [Report::class];"),
        caller("return 'App\\\\Jobs\\\\Report';"),
        caller("$class = 'App\\\\Jobs\\\\' . $name; dispatch(new $class);"),
        caller('dispatch(app("App\\\\Jobs\\\\{$name}"));'),
        caller("dispatch(app(sprintf('App\\Jobs\\%s', $name)));"),
        caller("$name::dispatch(1);"),
        caller("config('jobs.' . $name)::dispatch(1);"),
        caller("Bus::batch(array_map(fn ($class) => new $class, $name))->dispatch();"),
        caller("dispatch(app()->make($name));"),
        caller("dispatch((new \\ReflectionClass($name))->newInstance(1));"),
        caller("Later::run(new $name);")
        + "--- Later\nclass Later { static function run($j) { dispatch($j); } }\n",
        caller("dispatch(Factory::job($name));")
        + "--- Factory\nclass Factory { static function job($name) { return app($name); } }\n",
        caller("dispatch(Factory::job($name));")
        + "--- Factory\nclass Factory { static function job($name) { return Maker::one($name); } }\n"
        + "--- Maker\nclass Maker { static function one($name) { return new $name; } }\n",
        "--- Http/Injected\nclass Injected { function store(Report $job) { dispatch($job); } }\n",
        "--- app/Other.php\n<?php\nuse App\\Jobs\\Report as Task;\nTask::dispatch(1);\n",
        "--- config/tasks.yml\nnightly: App\\Jobs\\Report\n",
        "--- resources/views/a.blade.php\n@php \\App\\Jobs\\Report::dispatch(1) @endphp\n",
        settings('exclude = ["legacy"]') + "--- legacy/run.php\n<?php \\App\\Jobs\\Report::dispatch(1);\n",
        settings('retention = "forever"'),
    ],
)
def test_any_other_mention_may_build_it(past, other):
    past.commit(100, job() + other)
    assert past.check(IDLE).summary == GONE


def test_a_job_that_dispatches_itself_lives_on(past):
    past.commit(100, job(work="self::dispatch(1);") + IDLE)
    assert past.check(IDLE).summary == GONE


def test_nothing_expires_in_a_history_shorter_than_the_window(past):
    past.commit(89, job() + IDLE)
    past.commit(1)
    assert past.check(IDLE).summary == GONE


def test_a_job_is_needed_for_the_window_after_its_last_dispatch(past):
    past.commit(400, job() + IDLE)
    past.commit(31, OLD)
    past.commit(30, job() + IDLE)
    assert f"free from {day(-60)}" in past.check(IDLE).messages


@pytest.mark.parametrize(("delay", "expected"), [("60", []), ("now()->addYear()", GONE)])
def test_a_dispatch_before_the_window_counts_only_with_a_long_delay(past, delay, expected):
    past.commit(400, job() + caller(f"Report::dispatch(1)->delay({delay});"))
    past.commit(200, job() + IDLE)
    assert past.check(IDLE).summary == expected


def test_the_change_that_adds_the_first_dispatch_may_reshape_the_job(past):
    past.commit(100, job() + IDLE)
    reshaped = job(WITH_FORMAT, "record($this->format);") + caller("Report::dispatch(1, 'csv');")
    assert past.check(reshaped).summary == []


@pytest.mark.parametrize(("code", "expected"), [("", []), ("Report::dispatch(new Money(1));", GONE)])
def test_a_held_object_follows_the_job_that_holds_it(past, code, expected):
    money = "--- Money\nclass Money { public function __construct(public int $cents) {} }\n"
    project = job("public function __construct(public Money $id) {}") + money
    past.commit(100, project + caller(f"new Money(1); {code}"))
    assert past.check(project.replace("Money", "Amount") + IDLE).summary == expected


@pytest.mark.parametrize("registration", ["", LISTEN])
@pytest.mark.parametrize(("code", "stands"), [("", False), ("event(new Paid(1));", True)])
def test_a_listener_and_its_event_are_queued_only_if_the_event_is_fired(past, registration, code, stands):
    project = EVENT + LISTENER + registration + caller(code)
    past.commit(100, project)
    assert bool(past.check(project.replace("Thank", "Greet")).findings) == stands
    assert bool(past.check(project.replace("int $id", "array $id")).findings) == stands


def test_a_listener_for_the_frameworks_event_needs_no_mention(past):
    past.commit(100, LISTENER.replace("Paid", "\\Illuminate\\Auth\\Events\\Login"))
    assert past.check(IDLE).summary == GONE


def test_a_listener_for_an_unknown_event_needs_no_mention(past):
    past.commit(100, LISTENER.replace("Paid ", ""))
    assert past.check(IDLE).summary == GONE


def test_a_parent_is_free_only_if_none_of_its_heirs_is_dispatched(past):
    heirs = "".join(f"--- Jobs/{name}\nclass {name} extends Report {{}}\n" for name in ("Daily", "Weekly"))
    rest = heirs + caller("Weekly::dispatch(1);")
    past.commit(100, job() + rest)
    [finding] = past.check(job(WITH_FORMAT, "record($this->format);") + rest).findings
    assert "App\\Jobs\\Weekly" in finding["affects"]


@pytest.mark.parametrize("dispatched", ["A", "H"])
def test_each_of_many_heirs_is_asked_about(past, dispatched):
    heirs = "".join(f"--- Jobs/{name}\nclass {name} extends Report {{}}\n" for name in "ABCDEFGH")
    old, guarded, unguarded = (
        each.replace("Report::dispatch", f"{dispatched}::dispatch") + heirs
        for each in (OLD, GUARDED, UNGUARDED)
    )
    past.commit(400, old)
    past.commit(5, guarded)
    assert "this edit is free from" in past.check(unguarded).messages


def test_a_job_that_nothing_builds_has_queued_no_closure_either(past):
    body = "use Queueable; public function handle() { dispatch(function () { record(1); }); }"
    past.commit(100, f"--- Jobs/Report\nclass Report implements ShouldQueue {{ {body} }}\n{IDLE}")
    assert past.check(IDLE).summary == []


def test_a_change_too_large_to_keep_in_memory_is_still_judged_by_history(past, here):
    def jobs(members, work="record($this->id);"):
        return "".join(job(members, work, f"Job{n}") for n in range(12))

    before = jobs("public function __construct(public int $id) {}")
    past.commit(400, before + caller("Job3::dispatch(1); Job7::dispatch(1);"))
    past.commit(100, before + caller("Job3::dispatch(1);"))
    past.commit(10, before + IDLE)
    base, head = past.commit(1), past.commit(0, jobs(WITH_FORMAT, "record($this->format);") + IDLE)

    found = agreed_findings(compare(base, head))

    assert [(f.class_name, f.free_from) for f in found if f.severity != "rollout"] == [
        ("App\\Jobs\\Job3", day(-80))
    ]

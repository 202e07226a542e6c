"""Taking away what only older payloads need."""

import pytest

from tests.retention.conftest import day
from tests.retention.projects import GUARDED, OLD, UNGUARDED, WITH_FORMAT, caller, job, settings

NATIVE = """--- Jobs/Report
class Report implements ShouldQueue
{{
    public string $format{};
    public function __construct(public int $id) {{ $this->format = config('format'); }}
    public function handle() {{ record($this->id, $this->format); }}
}}
""" + caller("dispatch(new Report(1));").replace("{", "{{").replace("}", "}}")
UNION = "public {} $id;\n    public function __construct(string $id) {{ $this->id = $id; }}"
OPTIONS = "public function __construct(public array $options) {}"
MAPPING = """public function __construct(public int $number) {}
    public function __unserialize(array $values): void { $this->number = $values['number']%s; }"""
EVENT = """--- Events/Paid
class Paid {{ public function __construct(public int $id{}) {{}} }}
--- Listeners/Thank
class Thank implements ShouldQueue
{{
    public function handle(Paid $event)
    {{
        record($event->id{});
    }}
}}
""" + caller("event(new Paid(1));").replace("{", "{{").replace("}", "}}")
RENAMED = job(name="Summary") + caller("Summary::dispatch(1);")
ALIAS = "--- app/Jobs/Report.php\n<?php\nclass_alias(\\App\\Jobs\\Summary::class, 'App\\Jobs\\Report');\n"
PROVIDER = """--- Providers/AppServiceProvider
class AppServiceProvider extends ServiceProvider
{
    public function register() { class_alias(Summary::class, 'App\\Jobs\\Report'); }
}
"""
SUMMARISING = caller("Summary::dispatch(1, 'a');")
SHIM = "--- Jobs/Report\nclass Report extends Summary {}\n"
MOVED = job().replace("Jobs/Report", "Jobs/Billing/Report") + caller()
VERSIONED = """public int $version = 1;
    public string $format;
    public function __construct(public int $id) { $this->version = 2; $this->format = config('format'); }"""
OLD_BRANCH = "if ($this->version < 2) { return record($this->id); }\n        "
USES_FORMAT = "record($this->id, $this->format);"

# The old format, the release that reads both, the one that no longer does, and the rule.
STEPS = {
    "a guard": (OLD, GUARDED, UNGUARDED, "property-missing"),
    "the worker's own assignment": (
        OLD,
        UNGUARDED.replace("record(", "$this->format ??= 'csv';\n        record("),
        UNGUARDED,
        "property-missing",
    ),
    "a member of a union": (
        OLD.replace("int $id", "array $id").replace("dispatch(1)", "dispatch([1])"),
        job(UNION.format("array|string")) + caller(),
        job(UNION.format("string")) + caller(),
        "type-changed",
    ),
    "a member of a promoted union": (
        OLD.replace("int $id", "array $id").replace("dispatch(1)", "dispatch([1])"),
        OLD.replace("int $id", "array|int $id"),
        OLD,
        "type-changed",
    ),
    "a guard on an array's key": (
        job(OPTIONS, "record($this->options['id']);") + caller("Report::dispatch(['id' => 1]);"),
        job(OPTIONS, "record($this->options['as'] ?? 'csv');") + caller("Report::dispatch(['as' => 'a']);"),
        job(OPTIONS, "record($this->options['as']);") + caller("Report::dispatch(['as' => 'a']);"),
        "array-key-missing",
    ),
    "a declared default": (
        "--- Jobs/Report\nclass Report implements ShouldQueue "
        "{ public function __construct(public int $id) {} public function handle() {} }\n"
        + caller("dispatch(new Report(1));"),
        NATIVE.format(" = 'csv'"),
        NATIVE.format(""),
        "property-missing",
    ),
    "a branch on a version": (
        OLD,
        job(VERSIONED, OLD_BRANCH + USES_FORMAT) + caller(),
        job(VERSIONED, USES_FORMAT) + caller(),
        "property-missing",
    ),
    "a key mapping": (
        OLD,
        job(MAPPING % " ?? $values['id']", "record($this->number);") + caller(),
        job(MAPPING % "", "record($this->number);") + caller(),
        "key-mapping-removed",
    ),
    "a listener's guard": (
        EVENT.format("", ""),
        EVENT.format(", public string $note", ", $event->note ?? ''"),
        EVENT.format(", public string $note", ", $event->note"),
        "property-missing",
    ),
    "an alias": (OLD, RENAMED + ALIAS, RENAMED, "class-removed"),
    "an alias in a provider": (OLD, RENAMED + PROVIDER, RENAMED, "class-removed"),
    "an alias after a move": (
        OLD,
        MOVED + ALIAS.replace("Summary", "Billing\\Report"),
        MOVED,
        "class-removed",
    ),
    "a shim": (OLD, RENAMED + SHIM, RENAMED, "class-removed"),
    "a guard behind an alias": (
        OLD,
        GUARDED.replace("Report", "Summary") + ALIAS,
        UNGUARDED.replace("Report", "Summary") + ALIAS,
        "property-missing",
    ),
    "a guard for a job that was merged into this one": (
        OLD + job(WITH_FORMAT, "record($this->format ?? 'csv');", "Summary"),
        job(WITH_FORMAT, "record($this->format ?? 'csv');", "Summary") + SUMMARISING + ALIAS,
        job(WITH_FORMAT, "record($this->format);", "Summary") + SUMMARISING + ALIAS,
        "property-missing",
    ),
    "a job that is no longer queued": (
        OLD,
        OLD.replace(" implements ShouldQueue", "").replace(
            "Report::dispatch(1)", "(new Report(1))->handle()"
        ),
        caller(""),
        "class-removed",
    ),
}


@pytest.mark.parametrize("name", STEPS)
def test_support_is_needed_until_the_day_that_the_finding_names(past, name):
    old, both, new, rule = STEPS[name]
    past.commit(400, old)
    past.commit(89, both)
    past.commit(2)
    report = past.check(new)
    assert report.summary == [f"breaking {rule}"]
    assert f"queued until {day(89)}, so this edit is free from {day(-1)}." in report.messages


@pytest.mark.parametrize("name", STEPS)
def test_support_is_free_with_a_note_from_that_day(past, name):
    old, both, new, _ = STEPS[name]
    past.commit(400, old)
    past.commit(90, both)
    report = past.check(new)
    assert report.summary == []
    assert "is free" in report.notes


@pytest.mark.parametrize("argument", ["[1]", "$name"])
def test_a_union_keeps_a_member_for_as_long_as_a_call_may_pass_it(past, argument):
    both = OLD.replace("int $id", "array|int $id")
    past.commit(400, both.replace("dispatch(1)", f"dispatch({argument})"))
    assert "free" not in past.check(OLD).messages != ""
    past.commit(10, both)
    assert f"free from {day(-80)}" in past.check(OLD).messages


def test_a_guard_that_no_release_needed_goes_without_a_word(past):
    past.commit(3, GUARDED)
    past.commit(2)
    report = past.check(UNGUARDED)
    assert (report.summary, report.notes) == ([], "")


def test_a_change_is_not_blamed_for_what_the_base_already_breaks(past):
    past.commit(400, OLD)
    past.commit(5, UNGUARDED)
    assert past.check(UNGUARDED.replace("$this->format)", "$this->format->value)")).summary == []


def test_a_wrong_value_at_the_base_does_not_excuse_a_failure(past):
    past.commit(400, OLD.replace("record($this->id", "record($this->id, 'pdf'"))
    past.commit(5, GUARDED.replace("(1, 'a')", "(1, 'pdf')"))
    assert past.check(UNGUARDED.replace("(1, 'a')", "(1, 'pdf')")).summary == ["breaking property-missing"]


def test_a_mapping_is_needed_for_the_name_before_last(past):
    def mapping(*keys):
        return (
            job(MAPPING % "".join(f" ?? $values['{k}']" for k in keys), "record($this->number);") + caller()
        )

    past.commit(400, OLD.replace("id", "first"))
    past.commit(20, OLD)
    past.commit(10, mapping("id", "first"))
    assert f"free from {day(20 - 90)}" in past.check(mapping("id")).messages


@pytest.mark.parametrize(("retention", "stands"), [("30", False), ("200", True), ('"forever"', True)])
def test_retention_sets_the_window(past, retention, stands):
    chosen = settings(f"retention = {retention}")
    past.commit(4000, OLD + chosen)
    past.commit(3000 if "forever" in retention else 45, GUARDED + chosen)
    report = past.check(UNGUARDED + chosen)
    assert bool(report.findings) == stands
    assert ("free from" in report.messages) == (retention == "200")


def test_a_change_cannot_shorten_its_own_window(past):
    past.commit(400, OLD)
    past.commit(5, GUARDED)
    assert past.check(UNGUARDED + settings("retention = 1")).findings


@pytest.mark.parametrize(("chosen", "stands"), [("", True), (settings("retention = 90"), False)])
def test_a_package_keeps_its_support_for_ever_unless_it_says_otherwise(past, chosen, stands):
    manifest = '{"autoload": {"psr-4": {"App\\\\": "app/"}}, "extra": {"laravel": {"providers": []}}}'
    package = f"--- composer.json\n{manifest}\n{chosen}"
    past.commit(400, job() + package)
    past.commit(200, job(name="Summary") + ALIAS + package)
    assert bool(past.check(job(name="Summary") + package).findings) == stands
    assert past.check(package).findings, "other projects dispatch a package's jobs"


@pytest.mark.parametrize("delay", ["now()->addYear()", "$name"])
@pytest.mark.parametrize("step", ["a guard", "an alias"])
def test_a_long_or_unknown_delay_keeps_support_from_expiring(past, step, delay):
    old, both, new, _ = STEPS[step]
    past.commit(400, old.replace("dispatch(1)", f"dispatch(1)->delay({delay})"))
    past.commit(200, both)
    assert "so this does not expire" in past.check(new).messages


def test_a_short_delay_does_not(past):
    past.commit(400, OLD.replace("dispatch(1)", "dispatch(1)->delay(now()->addHours(2))"))
    past.commit(200, GUARDED)
    assert past.check(UNGUARDED).findings == []


def test_the_window_is_counted_back_from_the_new_commit(past):
    past.commit(900, OLD)
    past.commit(500, GUARDED)
    past.commit(499, UNGUARDED)
    [finding] = past.repo.findings("--base", "HEAD^", "--head", "HEAD")
    assert day(410) in finding["message"]


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_branch_takes_effect_on_the_day_that_it_is_merged(past, how):
    past.commit(400, OLD)
    past.repo.git("switch", "-qc", "feature")
    past.commit(210, OLD.replace("int $id", "array $id"))
    past.commit(200, GUARDED)
    past.repo.git("switch", "-q", "main")
    past.git(10, "merge", "-q", how, "--no-commit", "feature")
    past.commit(10)
    report = past.check(UNGUARDED)
    assert report.summary == ["breaking property-missing"]
    assert f"free from {day(-80)}" in report.messages


def test_a_commit_with_a_wrong_clock_does_not_end_the_window(past):
    past.commit(400, OLD)
    past.commit(10, GUARDED)
    past.commit(9000)
    assert f"free from {day(-80)}" in past.check(UNGUARDED).messages


@pytest.mark.parametrize(
    ("code", "lasts"),
    [
        ("(new Report(1, 'a'))->handle();", False),
        ("Cache::lock(Report::key());", False),
        ("Report::dispatch(1, 'a')->delay($soon ? 0 : 30);", False),
        ("Report::dispatch(1, 'a')->delay(match ($soon) { true => 5, false => now()->addHour() });", False),
        ("$wait = 5; if ($soon) { $wait = 1; } Report::dispatch(1, 'a')->delay($wait);", False),
        ("$at = now(); $at->addYear(); Report::dispatch(1, 'a')->delay($at);", True),
        ("Scheduler::add(Report::make());", True),
    ],
)
def test_only_an_object_that_may_be_queued_has_an_unknown_delay(past, code, lasts):
    factory = "static function make() { return new self(1, 'a'); }" * lasts

    def project(files):
        members = f"use Queueable; static function key() {{ return class_basename(self::class); }} {factory}"
        return (
            files.replace("use Queueable;", members)
            + f"--- Other\nclass Other {{ function run($soon) {{ {code} }} }}\n"
        )

    past.commit(400, project(OLD))
    past.commit(200, project(GUARDED))
    assert ("does not expire" in past.check(project(UNGUARDED)).messages) == lasts


FACTORY = "--- Jobs/Factory\nclass Factory { function make() { return new Report(1, 'a'); } }\n"


@pytest.mark.parametrize(
    ("code", "lasts"),
    [
        ("dispatch($factory->make());", False),
        ("dispatch($factory->make())->delay(now()->addYear());", True),
        ("Scheduler::add($factory->make());", True),
    ],
)
def test_a_job_is_followed_out_of_its_factory(past, code, lasts):
    others = FACTORY + f"--- Other\nclass Other {{ function run(Factory $factory) {{ {code} }} }}\n"
    past.commit(400, OLD + others)
    past.commit(200, GUARDED + others)
    assert ("does not expire" in past.check(UNGUARDED + others).messages) == lasts


@pytest.mark.parametrize(
    ("code", "lasts"),
    [
        ("\\Route::get('/preview', fn () => new Welcome);", False),
        ("return new Welcome;", False),
        ("Scheduler::add(new Welcome);", True),
    ],
)
def test_a_mail_that_is_rendered_as_a_preview_has_no_delay(past, code, lasts):
    def project(members, read):
        body = f"{members} function build() {{ record({read}); }}"
        mail = f"--- Mail/Welcome\nclass Welcome extends Mailable implements ShouldQueue {{ {body} }}\n"
        other = f"--- Other\nclass Other {{ function show() {{ {code} }} }}\n"
        return mail + other + caller("Mail::to($name)->send(new Welcome);")

    stored = "private string $tone; function __construct() { $this->tone = 'en'; }"
    past.commit(400, project("", "1"))
    past.commit(200, project(stored, "$this->tone ?? 'en'"))
    assert ("does not expire" in past.check(project(stored, "$this->tone")).messages) == lasts


def test_a_factory_that_a_trait_reaches_in_two_calls_may_give_the_job(past):
    others = """--- Makes
trait Makes
{
    static function usual() { return static::make(); }
    static function make() { return new static(1, 'a'); }
}
--- Other
class Other { function run() { Scheduler::add(Report::usual()); } }
"""
    old, guarded, unguarded = (
        files.replace("use Queueable;", "use Queueable, Makes;") + others
        for files in (OLD, GUARDED, UNGUARDED)
    )
    past.commit(400, old)
    past.commit(200, guarded)
    assert "does not expire" in past.check(unguarded).messages

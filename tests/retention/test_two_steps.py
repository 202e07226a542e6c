"""A class that the base no longer stores, and support that is no property's text."""

import re

import pytest

from tests.retention.conftest import day
from tests.retention.projects import GUARDED, IDLE, OLD, UNGUARDED, WITH_FORMAT, caller, job, settings

WELCOME = """--- Mail/Welcome
class Welcome extends Mailable
{
    use SerializesModels;
    public function __construct(public string $name) {}
    public function build() { return $this->view('mail.welcome'); }
}
--- resources/views/mail/welcome.blade.php
Hello {{ $name }} @include('mail.footer')
--- resources/views/mail/footer.blade.php
Bye
"""
QUEUED, SENT = (caller(f"Mail::to($name)->{how}(new Welcome('Ada'));") for how in ("queue", "send"))
WITH_PLAN = WELCOME.replace("$name)", "$name, public string $plan = 'free')") + QUEUED
MONEY = "--- Money\nclass Money { public function __construct(public Currency $currency) {} }\n"
CURRENCY = "--- Currency\nenum Currency { case Euro; case Mark; }\n"
WITH_MONEY = job("public function __construct(public int $id, private Money $price) {}") + caller()
PAID = """--- Notifications/Paid
class Paid extends Notification implements ShouldQueue
{
    public function via($user) { return ['%s']; }
    public function toArray($user) { return []; }
    %s
}
""" + caller("$name->notify(new Paid);")
TO_MAIL = "public function toMail($user) {}"
LISTENER = """--- Events/Paid
class Paid {}
--- Listeners/Thank
class Thank implements ShouldQueue { public function handle(Paid $event) {} %s }
--- Providers/Events
class Events extends ServiceProvider
{
    public function boot() { Event::listen(Paid::class, [Thank::class, '%s']); }
}
""" + caller("event(new Paid);")
ON_PAID = "public function onPaid(Paid $event) {}"
RENAMED = OLD.replace("$id", "$number").replace("->id", "->number")
POST = "--- Post\nclass Post { static function out($mail) { Mail::to('a')->%s($mail); } }\n"
POST += caller("Post::out(new Welcome('Ada'));")
HEIR = """--- Events/Paid
class Paid { public function __construct(public int $%s) {} }
--- Listeners/Base
abstract class Base%s {}
--- Listeners/Thank
class Thank extends Base { public function handle(Paid $event) { record($event->%s); } }
""" + caller("event(new Paid(1));")
SYNC = OLD.replace("dispatch(", "dispatchSync(")
HELPER = "--- Later\nclass Later { static function run($job, $at) { dispatch($job)->delay($at); } }\n"
MORE_HELPERS = r"""--- Timer
class Timer { function run($job, $at) { dispatch($job)->delay($at); } }
--- Soon
class Soon extends \Illuminate\Support\Facades\Facade
{
    static function getFacadeAccessor() { return Timer::class; }
}
--- Outbox
class Outbox
{
    private Collection $jobs;
    function add($job): static { $this->jobs->push($job); return $this; }
    function flush($at) { foreach ($this->jobs as $job) { dispatch($job)->delay($at); } }
}
"""
PUSHED = "--- Export\nclass Export { function start($job, $data) {} %s }\n"
PUSHED += caller(r"Queue::push('App\Export@%s', []);")
RUN = "function run($queued, $data) {}"
KEYED = """--- Events/Paid
class Paid { public function __construct(public array $data) {} }
--- Listeners/Thank
class Thank implements ShouldQueue { public function handle(Paid $event) { record($event->data['%s']); } }
""" + caller("event(new Paid(['id' => 1%s]));")
WHOLE_USER = """--- User
class User extends Model { %s }
--- Jobs/Greet
class Greet implements ShouldQueue
{
    use Dispatchable;
    public function __construct(public User $user) {}
    public function handle() { %s }
}
""" + caller("Greet::dispatch(User::first());")
MIGRATION = """--- database/migrations/2027_01_01_000000_rename.php
<?php return new class extends Illuminate\\Database\\Migrations\\Migration {
    public function up() { Schema::table('users', fn ($t) => $t->renameColumn('name', 'full_name')); }
};
"""
WITH_DATA = """--- Mail/Welcome
class Welcome extends Mailable implements ShouldQueue
{
    public function __construct(array $data) { $this->view('hello', $data); }
}
--- resources/views/hello.blade.php
Hello %s
""" + caller("Mail::to($name)->send(new Welcome(['name' => 1%s]));")
GIVEN_ARRAY = job("function __construct(public array $data) {}", "%s") + caller("Report::dispatch(%s);")
GIVEN_ARRAY += "--- Billing\nclass Billing { function run(array $data) { record($data['plan']); } }\n"
AS_FORMAT = job("function __construct(public string $as) {}", "%s") + caller("Report::dispatch(%s);")
PRUNE = """--- Prune
class Prune { use \\Spatie\\QueueableAction\\QueueableAction; function execute(int $id%s) {} }
--- Nightly
class Nightly { function run(Prune $prune) { $prune->onQueue()->execute(1%s); } }
"""
FROM_HELPER = job("function __construct(public %s $as) {}") + caller(
    "$as = Formats::usual(); Report::dispatch($as);"
)
FROM_HELPER += "--- Formats\nclass Formats { static function usual(): %s { return %s; } }\n"
FROM_TWO_HELPERS = job("function __construct(public array $data) {}", "%s") + caller(
    "Report::dispatch(Formats::usual());"
)
FROM_TWO_HELPERS += """--- Formats
class Formats { static function usual() { return Defaults::all(); } }
--- Defaults
class Defaults { static function all() { return %s; } }
"""
GREETER = "--- Greeter\nclass Greeter { function greet(User $user) { record($user->%s); } }\n"
FROM_CONSTANT = job("function __construct(public array $data) {}", "%s") + caller(
    "Report::dispatch(Plans::FREE);"
)
FROM_CONSTANT += "--- Plans\nclass Plans { const FREE = ['id' => 1, %s]; }\n"
GATEWAYS = """--- Old
class Old { function %s() {} }
--- Next
class Next { function pay() {} }
--- Checkout
class Checkout { function run() { MAKE dispatch(static fn () => $gateway->pay()); } }
"""
CLOSURES = {
    "a local": GATEWAYS.replace("MAKE", "$gateway = new %s;"),
    "a factory": GATEWAYS.replace("MAKE", "$gateway = Gateways::usual();")
    + "--- Gateways\nclass Gateways { static function usual(): %s {} }\n",
}
SKIPPING = job("function __construct(public User $user) {}").replace("Queueable", "Queueable%s") + caller()
SKIPPING += """--- User
class User extends Model {}
--- Skips
trait Skips { public $deleteWhenMissingModels = true; }
--- composer.json
{"require": {"laravel/framework": "^%s.0"}, "autoload": {"psr-4": {"App\\\\": "app/"}}}
"""
FILLED = job("function __construct(public array $data) {} private function fill() { %s }", "%s")
FILLED += caller("Report::dispatch(['id' => 1, %s]);")
FILL = "$this->data['plan'] = 2;"
ANY_MODEL = job("function __construct(public Model $id) {}")
POST_MODEL = "--- Post\nclass Post extends Model {}\n"
BY_COLUMN = job("function __construct(public %s $id) {}") + caller("Report::dispatch($name->%s);")
FULL_NAME = "record($this->user->full_name);"
FALLBACKS = {
    "??": ("", "record($this->user->full_name ?? $this->user->name);"),
    "refresh()": ("", "$this->user->refresh(); " + FULL_NAME),
    "accessor": ("function getFullNameAttribute($value) { return $value ?? $this->name; }", FULL_NAME),
}

# What wrote the payloads, the first step, the second, and the rule.
STEPS = {
    "a job that is now run at once": (OLD, SYNC, IDLE, "class-removed"),
    **{
        f"a job that now runs {how}": (
            OLD,
            OLD.replace("(1)", f"(1){how}"),
            RENAMED.replace("(1)", f"(1){how}"),
            "property-renamed",
        )
        for how in ("->afterResponse()", "->onConnection('sync')")
    },
    "a mail that a helper now sends at once": (
        WELCOME + POST % "queue",
        WELCOME + POST % "send",
        WELCOME.replace("$name", "$fullName") + POST % "send",
        "property-renamed",
    ),
    "a listener whose parent is no longer queued": (
        HEIR % ("id", " implements ShouldQueue", "id"),
        HEIR % ("id", "", "id"),
        HEIR % ("number", "", "number"),
        "property-renamed",
    ),
    "a mail that is now sent at once": (
        WELCOME + QUEUED,
        WELCOME + SENT,
        WELCOME.replace("$name", "$fullName") + SENT,
        "property-renamed",
    ),
    "an object that a job no longer holds": (
        WITH_MONEY + MONEY + CURRENCY,
        OLD + MONEY + CURRENCY,
        OLD + MONEY + CURRENCY.replace("case Mark;", ""),
        "enum-case-removed",
    ),
    "a channel's method": (
        PAID % ("mail", TO_MAIL),
        PAID % ("database", TO_MAIL),
        PAID % ("database", ""),
        "method-removed",
    ),
    "a listener's method": (
        LISTENER % (ON_PAID, "onPaid"),
        LISTENER % (ON_PAID, "handle"),
        LISTENER % ("", "handle"),
        "method-removed",
    ),
    "a method that was pushed by name": (
        PUSHED % (RUN, "run"),
        PUSHED % (RUN, "start"),
        PUSHED % ("", "start"),
        "method-removed",
    ),
    "a key that a listener starts to read": (
        KEYED % ("id", ""),
        KEYED % ("id", ", 'locale' => 'en'"),
        KEYED % ("locale", ", 'locale' => 'en'"),
        "array-key-missing",
    ),
    **{
        f"the {name} for a renamed column": (
            WHOLE_USER % ("", "record($this->user->name);"),
            WHOLE_USER % fallback + MIGRATION,
            WHOLE_USER % ("", FULL_NAME) + MIGRATION,
            "column-renamed",
        )
        for name, fallback in FALLBACKS.items()
    },
    "a renamed column that the worker starts to read": (
        WHOLE_USER % ("", ""),
        WHOLE_USER % ("", "") + MIGRATION,
        WHOLE_USER % ("", FULL_NAME) + MIGRATION,
        "column-renamed",
    ),
    "a key that a view starts to read": (
        WITH_DATA % ("", ""),
        WITH_DATA % ("", ", 'plan' => 2"),
        WITH_DATA % ("{{ $plan }}", ", 'plan' => 2"),
        "view-data-missing",
    ),
    "an array that a service is now given": (
        GIVEN_ARRAY % ("", "[]"),
        GIVEN_ARRAY % ("", "['plan' => 2]"),
        GIVEN_ARRAY % ("(new Billing)->run($this->data);", "['plan' => 2]"),
        "array-key-missing",
    ),
    "a match on a value that is no longer queued": (
        AS_FORMAT % ("", "'xls'"),
        AS_FORMAT % ("", "'csv'"),
        AS_FORMAT % ("record(match ($this->as) { 'csv' => 1 });", "'csv'"),
        "value-unhandled",
    ),
    "a surplus argument": (
        PRUNE % ("", ", true"),
        PRUNE % ("", ""),
        PRUNE % (", bool $force = false", ""),
        "signature-changed",
    ),
    "a renamed column in a service that the worker starts to call": (
        WHOLE_USER % ("", "") + GREETER % "name",
        WHOLE_USER % ("", "") + GREETER % "full_name" + MIGRATION,
        WHOLE_USER % ("", "(new Greeter)->greet($this->user);") + GREETER % "full_name" + MIGRATION,
        "column-renamed",
    ),
    "a value that a helper's helper gave": (
        FROM_TWO_HELPERS % ("", "['id' => 1]"),
        FROM_TWO_HELPERS % ("", "['id' => 1, 'as' => 2]"),
        FROM_TWO_HELPERS % ("record($this->data['as']);", "['id' => 1, 'as' => 2]"),
        "array-key-missing",
    ),
    "a value that a helper gave": (
        FROM_HELPER % ("", "array", "[]"),
        FROM_HELPER % ("", "string", "'csv'"),
        FROM_HELPER % ("string", "string", "'csv'"),
        "type-changed",
    ),
    "a constant that had other keys": (
        FROM_CONSTANT % ("", ""),
        FROM_CONSTANT % ("", "'plan' => 2"),
        FROM_CONSTANT % ("record($this->data['plan']);", "'plan' => 2"),
        "array-key-missing",
    ),
    **{
        f"a closure that {how} gave another class": (
            *(
                project % (method, gateway)
                for method, gateway in (("pay", "Old"), ("pay", "Next"), ("buy", "Next"))
            ),
            "closure-broken",
        )
        for how, project in CLOSURES.items()
    },
    "a mail that a helper no longer sends": (
        WELCOME + POST % "queue",
        WELCOME + POST.replace("Mail::to('a')->%s($mail);", ""),
        WELCOME.replace("$name", "$fullName") + POST.replace("Mail::to('a')->%s($mail);", ""),
        "property-renamed",
    ),
    "an upgrade, after a job lost the trait that it concerns": (
        SKIPPING % (", Skips", 12),
        SKIPPING % ("", 12),
        SKIPPING % ("", 13),
        "upgrade-breaks",
    ),
    **{
        f"a key that the worker filled in {how}": (
            FILLED % ("", "", ""),
            FILLED % (FILL, "$this->fill(); record($this->data['plan']);", "'plan' => 1"),
            FILLED % (*left, "'plan' => 1"),
            "array-key-missing",
        )
        for how, left in {
            "a statement that is gone": ("", "$this->fill(); record($this->data['plan']);"),
            "a helper that is not called": (FILL, "record($this->data['plan']);"),
        }.items()
    },
    "a model that only a dispatch named": (
        ANY_MODEL + POST_MODEL + caller("Report::dispatch(Post::where('id', 1)->first());"),
        ANY_MODEL + POST_MODEL + IDLE,
        ANY_MODEL + IDLE,
        "class-removed",
    ),
    "a union whose calls gave another column": (
        BY_COLUMN % ("int|string", "slug"),
        BY_COLUMN % ("int|string", "id"),
        BY_COLUMN % ("int", "id"),
        "type-changed",
    ),
    "a guard in an included view": (
        WELCOME + QUEUED,
        WITH_PLAN.replace("Bye", "{{ $plan ?? 'free' }}"),
        WITH_PLAN.replace("Bye", "{{ $plan }}"),
        "constructor-only-default",
    ),
    "a helper that filled the property": (
        OLD,
        UNGUARDED.replace("record(", "$this->fill(); record(").replace(
            "use Queueable;", "use Queueable; private function fill() { $this->format ??= 'csv'; }"
        ),
        UNGUARDED.replace(
            "use Queueable;", "use Queueable; private function fill() { $this->format ??= 'csv'; }"
        ),
        "property-missing",
    ),
    "a property that the worker did not read": (
        OLD.replace("public int", "private int"),
        GUARDED.replace("public int", "private int")
        .replace("public string", "private string")
        .replace(", $this->format ?? 'csv'", ""),
        UNGUARDED.replace("public int", "private int").replace("public string", "private string"),
        "property-missing",
    ),
}


@pytest.mark.parametrize("ago", [5, 200])
@pytest.mark.parametrize("name", STEPS)
def test_the_second_step_waits_for_the_window(past, name, ago):
    old, first, second, rule = STEPS[name]
    past.commit(400, old)
    past.commit(ago, first)
    report = past.check(second)
    assert report.summary == ([f"breaking {rule}"] if ago == 5 else [])
    assert (f"free from {day(-85)}" in report.messages) == (ago == 5)


def test_an_expired_mapping_does_not_free_a_second_rename(past):
    def renamed(to):
        hook = "if (isset($values['id'])) { $values['number'] = $values['id']; } $this->restore($values);"
        members = (
            f"function __construct(public int ${to}) {{}} function __unserialize(array $values) {{ {hook} }}"
        )
        trait = "use SerializesModels { __unserialize as restore; }"
        return job(members, f"record($this->{to});").replace("use Queueable;", trait) + caller(
            "dispatch(new Report(1));"
        )

    past.commit(400, OLD)
    past.commit(200, renamed("number"))
    report = past.check(renamed("reference"))
    assert report.summary and "free" not in report.messages + report.notes


@pytest.mark.parametrize(
    "work", ["static::dispatch(1);", "dispatch(new static(1));", "dispatch(clone $this);"]
)
def test_a_job_that_queues_itself_through_a_trait_lives_on(past, work):
    trait = f"--- Jobs/Recurs\ntrait Recurs {{ function again() {{ {work} }} }}\n"
    recurring = job(work="$this->again();").replace("use Queueable;", "use Queueable, Recurs;")
    past.commit(400, recurring + trait + IDLE)
    assert past.check(trait + IDLE).summary == ["breaking class-removed"]


@pytest.mark.parametrize(
    "work", ["dispatch(clone $this);", "$next = clone $this; dispatch($next)->delay(60);", "dispatch($this);"]
)
def test_a_job_that_queues_its_own_state_keeps_its_guard(past, work):
    old, both, new = (each.replace("record(", f"{work} record(") for each in (OLD, GUARDED, UNGUARDED))
    past.commit(400, old)
    past.commit(200, both)
    assert "queues itself again with the same state, so this does not expire" in past.check(new).messages


@pytest.mark.parametrize(("delay", "lasts"), [("now()->addYear()", True), ("$name", True), ("60", False)])
@pytest.mark.parametrize(
    "call",
    [
        "Later::run(new Report(1), %s);",
        "Soon::run(new Report(1), %s);",
        "(new Outbox)->add(new Report(1))->flush(%s);",
        "$all = []; array_push($all, new Report(1)); foreach ($all as $job) { dispatch($job)->delay(%s); }",
        "Bus::chain([(new First)->delay(%s), new Report(1)])->dispatch();",
        "First::withChain([new Report(1)])->dispatch()->delay(%s);",
    ],
)
def test_a_delay_counts_wherever_it_is_given(past, call, delay, lasts):
    others = HELPER + MORE_HELPERS + job("", "", "First")
    past.commit(400, OLD.replace("Report::dispatch(1);", call % delay) + others)
    past.commit(200, GUARDED + others)
    assert ("so this does not expire" in past.check(UNGUARDED + others).messages) == lasts


@pytest.mark.parametrize(("delay", "expected"), [("$name", ["breaking class-removed"]), ("60", [])])
def test_a_long_delay_is_found_in_a_busy_year_before_the_window(past, delay, expected):
    past.commit(400, OLD.replace("dispatch(1)", f"dispatch(1)->delay({delay})"))
    past.commit(399, job() + IDLE)
    for hours in range(320):
        past.commit(398 - hours / 24)
    assert past.check(IDLE).summary == expected


LASTING = {
    "a job that queues its own state": lambda text: text.replace("record(", "dispatch(clone $this); record("),
    "an unknown delay": lambda text: text.replace("); }\n}", ")->delay($name); }\n}"),
    "a job that expires": lambda text: text,
}


@pytest.mark.parametrize("setting", ["", 'released = ["v*"]'])
@pytest.mark.parametrize("name", LASTING)
def test_no_release_is_too_old_for_a_payload_that_never_expires(past, name, setting):
    old, guarded, unguarded = (LASTING[name](each) + settings(setting) for each in (OLD, GUARDED, UNGUARDED))
    for ago in range(1000, 880, -1):
        past.commit(ago, {1000: old, 999: guarded}.get(ago))
        past.git(ago, "tag", f"v1.{1000 - ago}")
    report = past.check(unguarded)
    assert report.summary == ([] if name == "a job that expires" else ["breaking property-missing"])
    assert (f"queued until {day(999)}" in report.messages) == bool(report.summary)


def test_a_long_delay_is_found_however_many_releases_lie_in_between(past):
    past.commit(900, job() + IDLE)
    past.commit(800, OLD.replace("dispatch(1)", "dispatch(1)->delay($name)"))
    for ago in range(799, 750, -1):
        past.commit(ago, job() + IDLE if ago == 799 else None)
    assert past.check(IDLE).summary == ["breaking class-removed"]


@pytest.mark.parametrize(
    ("code", "may_queue"),
    [
        (r"if (str_starts_with($name, 'App\\Events')) { $name::dispatch(); }", False),
        (r"if (! str($name)->startsWith('App\\Events')) { return; } $name::dispatch();", False),
        (r"if (str_starts_with($name, 'App\\Jobs')) { $name::dispatch(); }", True),
        (r"if (! str_starts_with($name, 'App\\Events')) { $name::dispatch(); }", True),
        (r"if (str_starts_with($name, 'App\\Events') || $x) { $name::dispatch(); }", True),
        (r"if (str_starts_with($name, 'App\\Events')) { $name = $x; $name::dispatch(); }", True),
    ],
)
def test_a_computed_name_starts_as_it_was_tested_to(past, code, may_queue):
    past.commit(400, job() + caller(code))
    assert past.check(caller(code)).summary == ["breaking class-removed"] * may_queue


@pytest.mark.parametrize(("listed", "may_queue"), [("Other", False), ("Report", True)])
def test_a_name_from_a_constant_is_one_of_its_items(past, listed, may_queue):
    rest = caller("$class = Table::JOBS[$name]; $class::dispatch();")
    rest += f"--- Table\nclass Table {{ const JOBS = ['First', 'App\\\\Jobs\\\\' . '{listed}']; }}\n"
    past.commit(400, job() + rest)
    assert past.check(rest).summary == ["breaking class-removed"] * may_queue


def test_a_dispatch_by_name_counts_for_the_window_after_it_went(past):
    past.commit(400, job() + caller("dispatch(new $name);"))
    past.commit(5, job() + IDLE)
    assert f"free from {day(-85)}" in past.check(IDLE).messages


def test_a_method_that_moved_to_a_trait_is_one_finding(past):
    trait = "--- Mails\ntrait Mails { %s }\n"
    in_trait = "use \\App\\Mails;"
    past.commit(400, PAID % ("mail", TO_MAIL) + trait % "")
    past.commit(20, PAID % ("mail", in_trait) + trait % TO_MAIL)
    past.commit(5, PAID % ("database", in_trait) + trait % TO_MAIL)
    report = past.check(PAID % ("database", in_trait) + trait % "")
    assert report.summary == ["breaking method-removed"]
    assert f"free from {day(-85)}" in report.messages


OPTIONS = "--- Options\nclass Options { public function __construct(public int $id%s) {} }\n"


@pytest.mark.parametrize(
    ("type_", "old", "new", "read"),
    [
        ("Options", "new Options(1)", "new Options(1, 2)", "$this->options->page"),
        ("array", "['id' => 1]", "['id' => 1, 'page' => 2]", "$this->options['page']"),
    ],
)
def test_what_a_job_hands_to_its_next_run_does_not_expire(past, type_, old, new, read):
    def project(given, work):
        held = OPTIONS % (", public int $page" * (given == new))
        members = f"public function __construct(public {type_} $options) {{}}"
        polling = job(members, f"record({work}); self::dispatch($this->options)->delay(60);")
        return held + polling + caller(f"Report::dispatch({given});")

    past.commit(400, project(old, "1"))
    past.commit(200, project(new, f"{read} ?? 1"))
    assert "queues itself again with the same state" in past.check(project(new, read)).messages


def test_a_read_that_is_only_supposed_at_the_base_does_not_excuse_a_real_one(past):
    past.commit(400, job(work="audit($this);") + caller())
    guarded = GUARDED.replace("record(", "audit($this); record(")
    past.commit(5, guarded)
    assert past.check(guarded.replace(" ?? 'csv'", "")).summary == ["breaking property-missing"]


def test_a_listeners_middleware_is_needed_after_it_is_no_longer_returned(past):
    listener = LISTENER % ("public function middleware() { return [%s]; }", "handle")
    slow = "--- Slow\nclass Slow { public function handle($job, $next) { $next($job); } }\n"
    past.commit(400, listener % "new Slow" + slow)
    past.commit(5, listener % "" + slow)
    assert past.check(listener % "").summary == ["breaking class-removed"]


def test_a_case_of_a_switch_is_needed_after_its_last_dispatch(past):
    def project(given, cases):
        work = f"switch ($this->mode) {{ {cases} case 'part': export(); }}"
        return job("public function __construct(public string $mode) {}", work) + caller(
            f"Report::dispatch({given});"
        )

    full = "case 'full': exportAll(); break;"
    past.commit(400, project("'full'", full))
    past.commit(5, project("'part'", full))
    assert past.check(project("'part'", "")).summary == ["unverified value-unhandled"]


SERVICE = "--- Exporter\nclass Exporter { function run(array $data) { record(%s); } }\n"
WITH_ARRAY = job("public function __construct(public array $data) {}", "(new Exporter)->run($this->data);")
FUNCTION = "--- app/helpers.php\n<?php function export($job) { record(%s); }\n"
BATCHED = job("use Batchable;", "") + "--- Exports\nclass Exports { %s }\n"
DONE = "static function done($batch) {}"
SUBSCRIBER = """--- Events/Paid
class Paid {}
--- Listeners/Thank
class Thank implements ShouldQueue
{
    public function subscribe($events) { return [Paid::class => '%s']; }
    public function paid($event) {}
    %s
}
""" + caller("event(new Paid);")
NULLABLE = job("public function __construct(public ?Carbon $at) {}", "record(($this->at ?? now())->year);")


@pytest.mark.parametrize(
    ("earlier", "base", "removed", "rule"),
    [
        (
            WITH_ARRAY + SERVICE % "1" + caller("Report::dispatch(['id' => 1]);"),
            WITH_ARRAY + SERVICE % "$data['page'] ?? 1" + caller("Report::dispatch(['page' => 2]);"),
            " ?? 1",
            "array-key-missing",
        ),
        (
            job(work="export($this);") + FUNCTION % "1" + caller(),
            job(WITH_FORMAT, "export($this);") + FUNCTION % "$job->format ?? 'csv'" + caller(),
            " ?? 'csv'",
            "property-missing",
        ),
        (
            BATCHED % DONE + caller("Bus::batch([new Report])->finally([Exports::class, 'done']);"),
            BATCHED % DONE + caller("Bus::batch([new Report]);"),
            DONE,
            "method-removed",
        ),
        (SUBSCRIBER % ("onPaid", ON_PAID), SUBSCRIBER % ("paid", ON_PAID), ON_PAID, "method-removed"),
        (
            NULLABLE + caller("Report::dispatch(null);"),
            NULLABLE + caller("Report::dispatch(now());"),
            " ?? now()",
            "value-unhandled",
        ),
    ],
    ids=["a service's guard", "a function's guard", "a batch's callback", "a subscriber", "null"],
)
def test_support_outside_the_jobs_properties_is_needed_too(past, earlier, base, removed, rule):
    past.commit(400, earlier)
    past.commit(5, base)
    assert past.check(base.replace(removed, "")).summary == [f"breaking {rule}"]


@pytest.mark.parametrize(("delay", "lasts"), [("now()->addYear()", True), ("60", False)])
def test_a_delay_counts_where_the_job_gives_it_to_itself(past, delay, lasts):
    def project(text):
        method = f"function later() {{ return $this->delay({delay}); }} public function handle"
        sending = text.replace("public function handle", method)
        return re.sub(r"Report::dispatch(\(.*?\));", r"dispatch((new Report\1)->later());", sending)

    past.commit(400, project(OLD))
    past.commit(200, project(GUARDED))
    assert ("so this does not expire" in past.check(project(UNGUARDED)).messages) == lasts


def test_a_job_that_queued_itself_is_needed_after_its_caller_runs_it_at_once(past):
    def project(called):
        sends = "--- Sends\ntrait Sends { public function go() { dispatch($this); } }\n"
        return job("use Sends;", "") + sends + caller(f"(new Report)->{called}();")

    past.commit(400, project("go"))
    past.commit(5, project("handle"))
    assert past.check(caller("")).summary == ["breaking class-removed"]


@pytest.mark.parametrize("added", ["userName", "customer"])
@pytest.mark.parametrize("base_has_it", [True, False])
def test_a_new_property_replaces_only_what_the_base_restores(past, added, base_has_it):
    def project(name):
        members = f"""public ?string ${name} = null;
            function to(?string $given) {{ $this->{name} = $given; return $this; }}
            function show() {{ return ['for' => $this->{name} ?? null]; }}"""
        address = f"--- Address\nclass Address {{ {members if name else 'function show() {}'} }}\n"
        held = job("function __construct(public Address $address) {}", "record($this->address->show());")
        return address + held + caller(f"Report::dispatch((new Address){name and '->to($name)'});")

    past.commit(400, project("user"))
    past.commit(5, project("user" if base_has_it else ""))
    assert bool(past.check(project(added)).summary) == base_has_it

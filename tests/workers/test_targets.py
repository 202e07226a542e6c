"""Every way in which Laravel lets code choose a queue, a connection and a delay."""

import pytest

from queuesafe.change.opening import opened
from queuesafe.git.snapshot import compare
from queuesafe.queues.targets import targets
from queuesafe.settings import Settings
from tests.support.cases import findings_between, sides, summary

CONFIG = """--- config/queue.php
<?php return ['default' => 'redis', 'connections' => [
    'redis' => ['driver' => 'redis', 'queue' => 'default'],
    'slow' => ['driver' => 'redis', 'queue' => 'later'],
    'inline' => ['driver' => 'deferred'],
    'sync' => ['driver' => 'database'],
]];
--- config/lanes.php
<?php return ['main' => env('LANE', 'a')];
--- Lane
enum Lane: string { case Main = 'a'; const NAME = 'a'; }
--- Other
class Other implements ShouldQueue { use Queueable; public function handle() {} }
"""
ON_A = "public function __construct() { $this->onQueue('a'); }"
ATTRIBUTES = "\\Illuminate\\Queue\\Attributes"


def job(members="", site="Report::dispatch();", head="class Report implements ShouldQueue"):
    return (
        f"--- Report\n{head} {{ use Queueable; {members} public function handle() {{}} }}\n"
        f"--- Sender\nclass Sender {{ public function send($x, $schedule) {{ {site} }} }}\n"
    )


def other(parent, members, site):
    head = f"class Report {parent}"
    return job(members, site, head).replace("public function handle() {}", "")


MAILABLE, NOTIFICATION = (
    "extends Mailable implements ShouldQueue",
    "extends Notification implements ShouldQueue",
)
LISTENER = """--- Paid
class Paid {}
--- Listeners/Report
class Report implements ShouldQueue { %s public function handle(Paid $event) {} }
"""
SETTINGS = """--- Option
class Option
{
    static function get($key, $default = 'c') { return DB::value($key) ?? $default; }
    static function lane($fallback) { return self::get('lane', $fallback); }
    static function again($lane) { return rand() ? self::again($lane) : $lane; }
    function theme() { return Option::get('theme', 'dark'); }
}
--- app/helpers.php
<?php function either($one, $other) { return rand() ? $one : $other; } either('x', 86400);
"""
# Each sends Report to the queue `a` of the default connection.
BY_ARGUMENT = "function __construct(string $lane) { $this->onQueue($lane); }"
TO_A = {
    "a constructor's argument": job(BY_ARGUMENT, "Report::dispatch('a');"),
    "a constructor's default": job(BY_ARGUMENT.replace("$lane)", "$lane = 'a')", 1)),
    "a promoted argument that is handed on": job(
        "function __construct(private string $lane) { $this->onQueue($this->lane); }"
        " function again() { self::dispatch($this->lane); }",
        "dispatch(new Report(lane: 'a'));",
    ),
    "a parent's argument": job(
        "function __construct() { parent::__construct('a'); }", head="class Report extends OnLane"
    )
    + f"--- OnLane\nabstract class OnLane implements ShouldQueue {{ {BY_ARGUMENT} }}\n",
    "a helper's argument": job(
        site="$this->on('a'); } private function on($lane) { Report::dispatch()->onQueue($lane);"
    ),
    "constructor": job(ON_A),
    "in a finally block": job(site="try { return 1; } finally { Report::dispatch()->onQueue('a'); }"),
    "in parentheses": job("public function __construct() { ($this->onQueue('b'))->onQueue('a'); }"),
    "assignment": job("public function __construct() { $this->queue = 'a'; }"),
    "property": job("public $queue = 'a';"),
    "attribute": job(head=f"#[{ATTRIBUTES}\\Queue('a')] class Report implements ShouldQueue"),
    "attribute beats default": job(
        "public $queue = 'b';", head=f"#[{ATTRIBUTES}\\Queue(Lane::Main)] class Report implements ShouldQueue"
    ),
    "parent": job(
        "public function __construct() { parent::__construct(); }", head="class Report extends Base"
    )
    + f"--- Base\nabstract class Base implements ShouldQueue {{ {ON_A} }}\n",
    "enum": job(site="Report::dispatch()->onQueue(Lane::Main);"),
    "enum value": job(site="Report::dispatch()->onQueue(Lane::Main->value);"),
    "constant": job(site="dispatch(new Report)->onQueue(Lane::NAME);"),
    "config": job(site="dispatch((new Report)->onQueue(config('lanes.main')));"),
    "variable": job(site="$name = 'a'; $job = new Report; $job->onQueue($name); dispatch($job);"),
    "assigned at the site": job(site="$job = new Report; $job->queue = 'a'; dispatch($job);"),
    "method": job(
        "function __construct() { $this->onQueue($this->lane()); } function lane() { return 'a'; }"
    ),
    "site beats class": job("public $queue = 'b';", "Report::dispatchIf($x)->onQueue('a');"),
    "chain": job(site="Bus::chain([new Other, new Report])->onQueue('a')->dispatch();"),
    "member beats chain": job(ON_A, "Bus::chain([new Other, new Report])->onQueue('b')->dispatch();"),
    "allOnQueue": job(site="Other::dispatch()->chain([new Report])->allOnQueue('a');"),
    "withChain": job(site="Other::withChain([new Report])->dispatch()->allOnQueue('a');"),
    "batch beats member": job("public $queue = 'b';", "Bus::batch([new Report])->onQueue('a')->dispatch();"),
    "batch from a loop": job(
        site="foreach ($x as $y) { $all[] = new Report; } Bus::batch($all)->onQueue('a')->dispatch();"
    ),
    "scheduler": job(site="$schedule->job(new Report, 'a')->daily();"),
    "scheduler by name": job(
        site="\\Illuminate\\Support\\Facades\\Schedule::job(Report::class, queue: 'a');"
    ),
    "pushOn": job(site="Queue::pushOn('a', new Report);"),
    "push": job(site="Queue::push(new Report, '', 'a');"),
    "route": job(site="Queue::route(Report::class, 'a'); Report::dispatch();"),
    "route by interface": job(
        site="Queue::route([Urgent::class => [null, 'a']]); Report::dispatch();",
        head="class Report implements ShouldQueue, Urgent",
    )
    + "--- Urgent\ninterface Urgent {}\n",
    "forward": job("public $queue = 'b';", "Queue::forward('b', 'a'); Report::dispatch();"),
    "mailable": other(MAILABLE, "", "Mail::to($x)->queue((new Report)->onQueue('a'));"),
    "Mail::queueOn": other(MAILABLE, "", "Mail::queueOn('a', new Report);"),
    "notification": other(NOTIFICATION, "", "$x->notify((new Report)->onQueue('a'));"),
    "viaQueues": other(
        NOTIFICATION,
        "function via() { return ['mail']; } function viaQueues() { return ['mail' => 'a']; }",
        "$x->notify(new Report);",
    ),
    "broadcast": other(
        "implements ShouldBroadcast", "function broadcastQueue() { return 'a'; }", "event(new Report);"
    ),
    "listener property": LISTENER % "public $queue = 'a';",
    "viaQueue": LISTENER % "public $queue = 'b'; function viaQueue() { return 'a'; }",
}
OTHERS = {
    "default": (job(), "redis default 0"),
    "the connection's own queue": (job("public $connection = 'slow';"), "slow later 0"),
    "Queue::connection": (job(ON_A, "Queue::connection('slow')->later(60, new Report);"), "slow later 60"),
    "scheduler": (job(site="$schedule->job(new Report, 'a', 'slow');"), "slow a 0"),
    "viaConnection": (
        LISTENER % "public $delay = 5; function viaConnection() { return 'slow'; }",
        "slow later 5",
    ),
    "stores nothing": (job(site="Report::dispatch()->onConnection('inline');"), ""),
    "its driver counts, not its name": (
        job(site="Report::dispatch()->onConnection('sync');"),
        "sync default 0",
    ),
    "only the first of a chain": (
        job(site="Other::dispatch()->chain([new Report])->onQueue('a');"),
        "redis default 0",
    ),
    "either": (job(site="Report::dispatch()->onQueue($x ? 'a' : 'b');"), "redis a 0, redis b 0"),
    "sometimes": (
        job("function __construct($x) { if ($x) { $this->onQueue('a'); } }"),
        "redis a 0, redis default 0",
    ),
    "a parameter": (
        job("function __construct($lane = 'a') { $this->onQueue($lane); }", "app(Report::class);"),
        "redis None 0, redis a 0",
    ),
    "each of a list": (
        job(site="foreach (['a', 'b'] as $lane) { Report::dispatch()->onQueue($lane); }"),
        "redis a 0, redis b 0",
    ),
    "the keys of a list": (
        job(site="foreach (['a' => 'b'] as $lane => $size) { Report::dispatch()->onQueue($lane); }"),
        "redis None 0",
    ),
    "a table": (
        job(
            "const BY_PLAN = ['free' => 'a', 'paid' => 'b'];",
            "Report::dispatch()->onQueue(Report::BY_PLAN[$x]);",
        ),
        "redis a 0, redis b 0",
    ),
    "one key of an array": (
        job(site="$given = ['lane' => $x, 'name' => 'b']; Report::dispatch()->onQueue($given['lane']);"),
        "redis None 0",
    ),
    "a local's fallback": (
        job(site="$lane = $x->lane; $lane ??= 'a'; Report::dispatch()->onQueue($lane);"),
        "redis None 0, redis a 0",
    ),
    "an argument that is tested first": (
        job(
            "function __construct($lane) { if (in_array($lane, ['a'])) { $this->onQueue($lane); } }",
            "Report::dispatch('b');",
        ),
        "redis None 0, redis default 0",
    ),
    "a call that may be of another method": (
        job("static function lane($lane) { self::dispatch()->onQueue($lane); }", "$x->lane('b');"),
        "redis None 0",
    ),
    **{
        name: (job(site=f"Report::dispatch()->{choice};") + SETTINGS, expected)
        for name, choice, expected in [
            ("this call's fallback", "onQueue(Option::get('lane', 'a'))", "redis None 0, redis a 0"),
            ("a named fallback", "onQueue(Option::get(default: 'a', key: $x))", "redis None 0, redis a 0"),
            ("the helper's own fallback", "onQueue(Option::get('lane'))", "redis None 0, redis c 0"),
            ("spread arguments", "onQueue(Option::get(...$x))", "redis None 0"),
            (
                "two calls through two helpers",
                "onQueue($x ? Option::lane('a') : Option::lane('b'))",
                "redis None 0, redis a 0, redis b 0",
            ),
            ("a helper that calls itself", "onQueue(Option::again('a'))", "redis None 0, redis a 0"),
            ("a function's arguments", "onQueue(either('a', 'b'))", "redis a 0, redis b 0"),
            ("a delay from this call", "delay(either(5, 60))", "redis default 60"),
        ]
    },
    "a delay in a property": (
        job(
            "function __construct(private int $wait) { $this->delay($this->wait); }", "Report::dispatch(60);"
        ),
        "redis default 60",
    ),
    "a delay in a property that grows": (
        job(
            "function __construct(private int $wait) { $this->delay($this->wait); }"
            " function again() { $this->wait *= 2; self::dispatch($this->wait); }",
            "Report::dispatch(60);",
        ),
        "redis default None",
    ),
    "computed": (job(site='Report::dispatch()->onQueue("tenant-$x");'), "redis None 0"),
    "a date": (job(site="Report::dispatch()->delay(now()->addDays(2)->addHour());"), "redis default 176400"),
    "random": (job(site="Report::dispatch()->delay(now()->plus(minutes: rand(1, 5)));"), "redis default 300"),
    "a time of day": (
        job(site="Report::dispatch()->delay(now()->addDay()->setTime(9, 0));"),
        "redis default 172800",
    ),
    "a product": (job(site="Report::dispatch()->delay(max(1, 5 * rand(1, 9) + 2));"), "redis default 47"),
    "unknown delay": (job(site="Report::dispatch()->delay($x->due_at);"), "redis default None"),
    "Mail::later": (other(MAILABLE, "", "Mail::to($x)->later(10 * 60, new Report);"), "redis default 600"),
    "delayed in a helper": (
        job(site="$this->plan(new Report); } function plan($job) { dispatch($job)->delay(90)->onQueue('a');"),
        "redis a 90",
    ),
    "behind a delayed job": (
        job(site="Bus::chain([(new Other)->delay(90), new Report])->dispatch();"),
        "redis default 90",
    ),
    "chained to a delayed job": (
        job(site="Other::dispatch()->chain([new Report])->delay(90);"),
        "redis default 90",
    ),
    "ahead of a delayed job": (
        job(site="Bus::chain([new Report, (new Other)->delay(90)])->dispatch();"),
        "redis default 0",
    ),
    "handed to other code": (job(site="$x->plan(new Report);"), "redis default None"),
}


def ask(repo, text, question):
    repo.commit(sides(CONFIG + text)[0])
    with opened(compare("HEAD", "HEAD"), Settings(), "") as (program,):
        return question(program.head)


def report_goes_to(revision):
    shape = revision.codebase.shape("App\\Report") or revision.codebase.shape("App\\Listeners\\Report")
    found = {f"{d.connection.name} {d.queue.text} {d.delay}" for d in targets(revision, shape)}
    return ", ".join(sorted(found))


@pytest.mark.parametrize("text", TO_A.values(), ids=TO_A)
def test_finds_the_queue(here, text):
    assert ask(here, text, report_goes_to) == "redis a 0"


@pytest.mark.parametrize(("text", "expected"), OTHERS.values(), ids=OTHERS)
def test_finds_the_connection_and_the_delay(here, text, expected):
    assert ask(here, text, report_goes_to) == expected


@pytest.mark.parametrize("text", TO_A.values(), ids=TO_A)
def test_the_search_from_a_lost_queue_finds_the_class(here, text):
    worker = "--- w.conf\ncommand=php artisan queue:work --queue=default«,a→»\n"
    found = findings_between(here, *sides(CONFIG + text + worker))
    assert [(finding.rule, finding.member) for finding in found] == [("queue-abandoned", "a")]
    assert any(name.endswith("\\Report") for name in found[0].affects)


@pytest.mark.parametrize("name", [name for name in TO_A if name not in ("config", "forward")])
def test_each_way_to_an_unread_queue_is_noticed(here, name):
    worker = "--- w.conf\ncommand=php artisan queue:work --queue=default,b\n"
    text = (CONFIG + TO_A[name]).replace("'a'", "'«default→a»'")
    (line,) = summary(findings_between(here, *sides(text + worker)))
    assert line.startswith("breaking queue-unserved") and line.endswith("(queue a)")

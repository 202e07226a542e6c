"""An earlier release differed only in code that stands away from the job's property, queue or delay.

Each `«a→b→c»` gives one version for each release, and then the staged edit. The last one is repeated.
"""

import re

import pytest

from tests.retention.projects import caller, job


def version(text, number):
    return re.sub("(?s)«(.*?)»", lambda found: found[1].split("→")[: number + 1][-1], text)


def lanes(members):
    return f"--- Lanes\nclass Lanes {{ {members} }}\n"


def config(name, array):
    return f"--- config/{name}.php\n<?php return {array};\n"


def mail(members, built="new Welcome"):
    views = "--- resources/views/old.blade.php\n«Hi→Hi→»\n--- resources/views/fresh.blade.php\nHi\n"
    names = lanes("const OLD = 'old', FRESH = 'fresh'; static function pick() { return self::«OLD→FRESH»; }")
    welcome = f"--- Welcome\nclass Welcome extends Mailable implements ShouldQueue {{ {members} }}\n"
    return welcome + caller(f"Mail::to($name)->queue({built});") + names + views


WORKERS = "--- worker.conf\ncommand=php artisan queue:work --queue=default«,mail→,mail→»\n"
NAMES = "const POST = 'mail', MAIN = 'default';"
ON_MAIL = "function __construct() { $this->onQueue('mail'); }"
BASE = "--- Base\nabstract class Base implements ShouldQueue { use Queueable; %s }\n"
HEIR = "--- Report\nclass Report extends Base { %s }\n" + caller("Report::dispatch($name);")
QUEUES = {
    "a constant as an argument": job("function __construct($lane) { $this->onQueue($lane); }", "")
    + caller("Report::dispatch(Lanes::«POST→MAIN»);")
    + lanes(NAMES),
    "a constant in a local": job()
    + caller("$lane = Lanes::«POST→MAIN»; Report::dispatch(1)->onQueue($lane);")
    + lanes(NAMES),
    "a helper": job()
    + caller("Report::dispatch(1)->onQueue(Lanes::pick());")
    + lanes(NAMES + " static function pick() { return self::«POST→MAIN»; }"),
    "a setting": job()
    + caller("$lane = config('lanes.«post→main»'); Report::dispatch(1)->onQueue($lane);")
    + config("lanes", "['post' => 'mail', 'main' => 'default']"),
    "a trait": job("«use OnMail;→»", "") + caller() + f"--- OnMail\ntrait OnMail {{ {ON_MAIL} }}\n",
    "a parent's constructor": BASE % ON_MAIL + HEIR % "function __construct() { «parent::__construct();→» }",
    "a call that comes to choose": job(ON_MAIL, "") + caller("Report::dispatch()«→->onQueue('default')»;"),
}

READ = "record(«1→$this->format ?? 'csv'→$this->format»);"
SET = "$this->format = 'pdf';"
FILLED = {
    "a method that is now called": "function __construct() { «→$this->boot();» } function boot() { %s }",
    "a method's method": "function __construct() { $this->boot(); } function boot() { «→$this->fill();» }"
    " function fill() { %s }",
    "a method that returned early": "function __construct($id) { $this->boot($id); }"
    " function boot($id) { «if ($id) { return; }→» record(1); %s }",
}

OLD, NEW = "['size' => 1]", "['size' => 1, 'format' => 'pdf']"
ARRAY = f"«{OLD}→{NEW}»"
READ_KEY = "record(«1→$this->options['format'] ?? 'csv'→$this->options['format']»);"
KEYED = {
    "a local": (f"function __construct() {{ $all = {ARRAY}; $this->options = $all; }}", ""),
    "a method": (
        f"function __construct() {{ $this->options = $this->all(); }} function all() {{ return {ARRAY}; }}",
        "",
    ),
    "a default": (f"function __construct($given = {ARRAY}) {{ $this->options = $given; }}", ""),
    "the other argument": ("function __construct(«$a, $b→$b, $a») { $this->options = $a; }", f"{OLD}, {NEW}"),
    "a setting": ("function __construct($given) { $this->options = $given; }", "config('report.options')"),
}

GROWN = "function __construct(public int $id«→→, public int $size») { %s }"
READ_SIZE = "record($this->id«→→, $this->size»);"
STORES = config("queue", "['default' => 'redis', 'connections' => ['redis' => ['driver' => 'redis'], %s]]")
IN_PROCESS = {
    "a constant": job(GROWN % "$this->onConnection(Lanes::STORE);", READ_SIZE)
    + caller()
    + lanes("const STORE = '«redis→sync»';"),
    "a local": job(GROWN % "", READ_SIZE)
    + caller("$to = '«redis→sync»'; Report::dispatch(1)->onConnection($to);"),
    "its driver": job(GROWN % "", READ_SIZE)
    + caller("Report::dispatch(1)->onConnection('slow');")
    + STORES % "'slow' => ['driver' => '«redis→sync»']",
}


def deleted(text):
    """In the staged edit."""
    return f"«{text}→{text}→»"


SYNC = "--- Jobs/SyncXero\n" + deleted("class SyncXero implements ShouldQueue { use Queueable; }") + "\n"
PREFIX = r"'App\\Jobs\\«Sync→Push»'"
STORED = {
    "a prefix in a local": SYNC + caller(f"$class = {PREFIX} . $name; dispatch(new $class);"),
    "a prefix in a constant": SYNC
    + caller("$class = Lanes::PREFIX . $name; dispatch(new $class);")
    + lanes(f"const PREFIX = {PREFIX};"),
    "a method that lists channels": "--- Hello\nclass Hello extends Notification implements ShouldQueue {"
    " function via() { return $this->all(); } function all() { return ['database'«, Sms::class→»]; } }\n"
    + f"--- Sms\n{deleted('class Sms { function send($to, $notification) {} }')}\n"
    + caller("$name->notify(new Hello);"),
    "a holder without __sleep": "--- Report\nclass Report implements ShouldQueue {"
    " use Dispatchable; public $id, $sum; function __construct() { $this->sum = «new Sum→new Sum→null»; }"
    " «→function __sleep() { return ['id']; }» function handle() {} }\n"
    + f"--- Sum\n{deleted('class Sum { public $cents = 1; }')}\n"
    + caller(),
}

LINES = deleted("function lines() { return $this->hasMany(Line::class); }")
ORDER = f"--- Order\nclass Order extends Model {{ {LINES} %s }}\n--- Line\nclass Line extends Model {{}}\n"
EAGER = ORDER % deleted("protected $with = ['lines'];")
HOLDS = "function __construct(%s public Order $order) {}"
WITHOUT = r"«→#[\Illuminate\Queue\Attributes\WithoutRelations]»"
LOADED = {
    "withoutRelations()": EAGER
    + job(HOLDS % "", "")
    + caller("Report::dispatch(Order::first()«→->withoutRelations()»);"),
    "an attribute": EAGER + job(HOLDS % WITHOUT, "") + caller("Report::dispatch(Order::first());"),
    "another relation": ORDER % "" + "--- User\nclass User extends Model {"
    " function orders() { return $this->hasMany(Order::class)«->with('lines')→»; } }\n"
    + job("function __construct(public User $user) {}", "")
    + caller("Report::dispatch(User::first()->load('orders'));"),
}

NOTICE = (
    "--- Hello\nclass Hello extends Notification implements ShouldQueue { function via($to) { return %s; } %s"
    + deleted("function toSlack($to) {}")
    + " function toMail($to) {} }\n"
    + caller("$name->notify(new Hello);")
)
BOTH = "['mail'«, 'slack'→»]"
CHANNELS = {
    "its constant": NOTICE % ("self::VIA", f"const VIA = {BOTH};"),
    "its method": NOTICE % ("$this->all()", f"function all() {{ return {BOTH}; }}"),
    "another class's constant": NOTICE % ("Lanes::VIA", "") + lanes(f"const VIA = {BOTH};"),
    "another class's method": NOTICE % ("Lanes::of($to)", "")
    + lanes(f"static function of($to) {{ if ($to->muted) {{ return []; }} return {BOTH}; }}"),
    "a setting": NOTICE % ("config('lanes.via')", "") + config("lanes", f"['via' => {BOTH}]"),
    "a switch": NOTICE % ("Lanes::CHATS ? ['mail', 'slack'] : ['mail']", "")
    + lanes("const CHATS = «true→false»;"),
}

TWO_STEPS = {
    **{f"a channel, by {way}": (text, "method-removed") for way, text in CHANNELS.items()},
    **{f"a class, by {way}": (text, "class-removed") for way, text in STORED.items()},
    **{f"a relation, by {way}": (text, "relation-removed") for way, text in LOADED.items()},
    "a value, by new static": (
        job(
            "function __construct(public string $mode) {}"
            " static function make() { return new static('«full→half»'); }",
            "match ($this->mode) { 'half' => record(1), " + deleted("'full' => record(2),") + " };",
        )
        + caller("dispatch(Report::make());"),
        "value-unhandled",
    ),
    **{f"a queue, by {way}": (text + WORKERS, "queue-abandoned") for way, text in QUEUES.items()},
    "a view, by a helper": (mail("function __construct() { $this->view(Lanes::pick()); }"), "view-removed"),
    "a view, by the caller": (mail("", "(new Welcome)->view(Lanes::«OLD→FRESH»)"), "view-removed"),
    **{
        f"a property, by {way}": (
            job(f"public string $format; {code % SET}", READ) + caller(),
            "constructor-only-default",
        )
        for way, code in FILLED.items()
    },
    "a property, by a parent": (
        BASE % f"public string $format; function __construct() {{ {SET} }}"
        + HEIR
        % f"function __construct($x) {{ «if ($x)→» parent::__construct(); }} function handle() {{ {READ} }}",
        "constructor-only-default",
    ),
    **{
        f"a key, by {way}": (
            job(f"public array $options; {code}", READ_KEY)
            + caller(f"Report::dispatch({given});")
            + config("report", f"['options' => {ARRAY}]"),
            "array-key-missing",
        )
        for way, (code, given) in KEYED.items()
    },
    **{f"run at once, by {way}": (text, "property-missing") for way, text in IN_PROCESS.items()},
}


@pytest.mark.parametrize("ago", [5, 200])
@pytest.mark.parametrize("name", TWO_STEPS)
def test_the_second_step_waits_for_the_window(past, name, ago):
    text, rule = TWO_STEPS[name]
    past.commit(400, version(text, 0))
    past.commit(ago, version(text, 1))
    assert past.check(version(text, 2)).summary == ([f"breaking {rule}"] if ago == 5 else [])


WAIT = "«%s→60»"
SENDER = "--- Sender\nclass Sender { function send($wait) { Report::dispatch(1)->delay($wait); } }\n"
DELAYS = {
    "a constant": caller("Report::dispatch(1)->delay(Lanes::WAIT);") + lanes(f"const WAIT = {WAIT};"),
    "a setting": caller("Report::dispatch(1)->delay(config('lanes.wait'));")
    + config("lanes", f"['wait' => {WAIT}]"),
    "a helper": caller("Report::dispatch(1)->delay(Lanes::wait());")
    + lanes(f"static function wait() {{ return {WAIT}; }}"),
    "a local": caller(f"$wait = {WAIT}; Queue::later($wait, new Report(1));"),
    "a property below the methods": lanes(
        f"function send() {{ Report::dispatch(1)->delay($this->wait); }} private $wait = {WAIT};"
    ),
    "an argument": SENDER + caller(f"(new Sender)->send({WAIT});"),
    "a call that is gone": SENDER
    + caller("(new Sender)->send(60);")
    + lanes("«function run(Sender $by) { $by->send(%s); }→»"),
    "the job before it": job(f"function __construct() {{ $this->delay({WAIT}); }}", "", "First")
    + caller("Bus::chain([new First, new Report(1)])->dispatch();"),
}


@pytest.mark.parametrize(("seconds", "lasts"), [(365 * 86400, True), (600, False)])
@pytest.mark.parametrize("name", DELAYS)
def test_a_delay_that_was_shortened_still_counts(past, name, seconds, lasts):
    built = "function __construct(public int $id«→→, public string $format») {}"
    text = job(built, "record(«1→1→$this->format ?? 'csv'→$this->format»);") + DELAYS[name] % seconds
    for number, ago in enumerate((400, 300, 200)):
        past.commit(ago, version(text, number))
    assert ("so this does not expire" in past.check(version(text, 3)).messages) == lasts

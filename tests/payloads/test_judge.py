"""Payloads that real Laravel wrote, judged after an edit, beside what its worker then does."""

import json
from typing import NamedTuple

import pytest

from tests.support.app import causes, classes, job, judged, merge, release, takes
from tests.support.php import COMPOSER

PLAIN = job(takes("public int $id"), "$this->id")
NEXT = job(takes("public int $id"), "$this->id", "Next")
NEXT_BROKEN = job(takes("public int $id, public int $n"), "$this->n", "Next")
STATUS = "enum Status { case Draft; case Paid; case Void; }"
MONEY = "class Money { public function __construct(public int $cents) {} }"
MONEY_BROKEN = "class Money { public function __construct(public int $cents, public string $unit) {} }"
USER = "class User extends Model { public function peers() { return $this->hasMany(User::class, 'id'); } }"
A_USER = "DB::statement('create table users (id int)'); DB::insert('insert into users values (1)');"
PAID = "class Paid { use SerializesModels; public function __construct(public int $id) {} }"
LEDGER = r"class Ledger implements ShouldQueue { public function onPaid(Paid $e) { record($e->id); } }"
LISTEN = r"Event::listen(App\Paid::class, [App\Ledger::class, 'onPaid']); event(new App\Paid(7));"
MAIL = """class Bill extends Mailable implements ShouldQueue { use Queueable, SerializesModels;
    public function __construct(%s) {} public function build() { return $this->html("$this->%s"); } }"""
NOTICE = """class Notice extends Notification implements ShouldQueue { use Queueable;
    public function __construct(%s) {} public function via() { return [%s]; }
    public function %s() { return (new Mailable)->html("$this->%s")->to('a@example.com'); } }"""
NOTIFY = r"Notification::route('mail', 'a@example.com')->notify(new App\Notice(7));"
SHIPPED = """class Shipped implements ShouldBroadcast {
    public function __construct(%s) {} public function broadcastOn() { return ['orders']; } }"""


class Story(NamedTuple):
    before: list
    code: str
    # Declarations, or the bare name of a class to delete.
    after: list
    causes: list
    # Whether the worker throws, as opposed to silently doing something else.
    throws: bool = True
    # Whether the payloads show it even when the base no longer has the old code.
    needs_base: bool = False
    since: int = 10
    # What `check` adds for the classes that the payloads hold.
    of_check: tuple = ()


STORIES = {
    "new promoted default": Story(
        [PLAIN],
        r"dispatch(new App\Report(7));",
        [job(takes("public int $id, public string $format = 'csv'"), "$this->format")],
        [("constructor-only-default", "Report", "format")],
    ),
    "visibility": Story(
        [PLAIN],
        r"dispatch(new App\Report(7));",
        [job(takes("private int $id"), "$this->id")],
        [("visibility-changed", "Report", "id")],
    ),
    "type": Story(
        [job(takes("public string $id"), "$this->id")],
        r"dispatch(new App\Report('x'));",
        [PLAIN],
        [("type-changed", "Report", "id")],
    ),
    "null that is not there": Story(
        [job(takes("public ?int $id"), "$this->id")], r"dispatch(new App\Report(7));", [PLAIN], [], False
    ),
    "changed default": Story(
        [job("public int $size = 10;", "$this->size")],
        r"dispatch(new App\Report);",
        [job("public int $size = 20;", "$this->size")],
        [("default-changed", "Report", "size")],
        throws=False,
        needs_base=True,
    ),
    "changed default that was not relied on": Story(
        [job("public int $size = 10;", "$this->size")],
        r"$job = new App\Report; $job->size = 15; dispatch($job);",
        [job("public int $size = 20;", "$this->size")],
        [],
        False,
    ),
    "deleted job": Story(
        [PLAIN, NEXT], r"dispatch(new App\Report(7));", ["Report"], [("class-removed", "Report", None)]
    ),
    "abstract job": Story(
        [PLAIN],
        r"dispatch(new App\Report(7));",
        [f"abstract {PLAIN}"],
        [("class-not-instantiable", "Report", None)],
    ),
    "only the stored enum case": Story(
        [STATUS, job(takes("public array $all"))],
        r"dispatch(new App\Report([App\Status::Paid, App\Status::Paid]));",
        ["enum Status { case Draft; }", job("")],
        [("enum-case-removed", "Status", "Paid")],
    ),
    "object in a collection": Story(
        [MONEY, job(takes("public Collection $sums"), "$this->sums[0]->cents")],
        r"dispatch(new App\Report(collect([new App\Money(5)])));",
        [MONEY_BROKEN, job(takes("public Collection $sums"), "$this->sums[0]->unit")],
        [("property-missing", "Money", "unit")],
    ),
    "lost class in a property that is gone too": Story(
        [MONEY, job(takes("public Money $sum"))],
        r"dispatch(new App\Report(new App\Money(5)));",
        ["Money", job("")],
        [],
        False,
    ),
    "lost interface": Story(
        ["interface Sum {}", "class Money implements Sum {}", job(takes("public Sum $sum"))],
        r"dispatch(new App\Report(new App\Money));",
        ["class Money {}"],
        [("type-changed", "Report", "sum")],
        of_check=(("interface-removed", "Money", None),),
    ),
    "chain": Story(
        [PLAIN, NEXT],
        r"Bus::chain([new App\Report(7), new App\Report(8), new App\Next(9)])->dispatch();",
        [NEXT_BROKEN],
        [("property-missing", "Next", "n")],
    ),
    "chain without its trait": Story(
        [PLAIN],
        r"Bus::chain([new App\Report(7), new App\Report(8)])->dispatch();",
        [PLAIN.replace("Queueable, ", "")],
        [("queue-trait-removed", "Report", None)],
        throws=False,
    ),
    "batch in a chain": Story(
        [PLAIN, NEXT.replace("use ", "use Batchable, ")],
        r"Bus::chain([new App\Report(7), Bus::batch([new App\Next(9)])])->dispatch();",
        [NEXT_BROKEN.replace("use ", "use Batchable, ")],
        [("property-missing", "Next", "n")],
    ),
    "listener's class": Story([PAID, LEDGER], LISTEN, ["Ledger"], [("class-removed", "Ledger", None)]),
    "listener's method": Story(
        [PAID, LEDGER], LISTEN, [LEDGER.replace("onPaid", "paid")], [("method-removed", "Ledger", "onPaid")]
    ),
    "listener's parameters": Story(
        [PAID, LEDGER],
        LISTEN,
        [LEDGER.replace("Paid $e", "Paid $e, int $more")],
        [("signature-changed", "Ledger", "onPaid")],
    ),
    "listener's event": Story(
        [PAID, LEDGER],
        LISTEN,
        [PAID.replace("$id", "$id, public int $n"), LEDGER.replace("->id", "->n")],
        [("property-missing", "Paid", "n")],
    ),
    "event's property that its listener guards": Story(
        [PAID, LEDGER],
        LISTEN,
        [PAID.replace("$id", "$id, public int $n"), LEDGER.replace("->id", "->id, $e->n ?? 1")],
        [],
        False,
    ),
    "mailable": Story(
        [MAIL % ("public int $id", "id")],
        r"Mail::to('a@example.com')->send(new App\Bill(7));",
        [MAIL % ("public int $id, public int $n", "n")],
        [("property-missing", "Bill", "n")],
    ),
    "notification": Story(
        [NOTICE % ("public int $n", "'mail'", "toMail", "n")],
        NOTIFY,
        [NOTICE % ("protected int $n", "'mail'", "toMail", "n")],
        [("visibility-changed", "Notice", "n")],
    ),
    "notification's channel": Story(
        [NOTICE % ("public int $n", "'mail'", "toMail", "n")],
        NOTIFY,
        [NOTICE % ("public int $n", "'database'", "toArray", "n")],
        [("method-removed", "Notice", "toMail")],
    ),
    "broadcast": Story(
        [SHIPPED % "public int $id"],
        r"event(new App\Shipped(7));",
        [SHIPPED % "public int $id, public int $n"],
        [("property-missing", "Shipped", "n")],
    ),
    "model": Story(
        [USER, job(takes("public User $user"))],
        A_USER + r"dispatch(new App\Report(App\User::first()));",
        ["User", "class Member extends Model {}", job(takes("public Member $user"))],
        [("class-removed", "User", None)],
    ),
    "loaded relation": Story(
        [USER, job(takes("public User $user"))],
        A_USER + r"dispatch(new App\Report(App\User::with('peers')->first()));",
        ["class User extends Model {}"],
        [("relation-removed", "User", "peers")],
    ),
    "relation that is not loaded": Story(
        [USER, job(takes("public User $user"))],
        A_USER + r"dispatch(new App\Report(App\User::first()));",
        ["class User extends Model {}"],
        [],
        False,
    ),
    "identifier without SerializesModels": Story(
        [USER, job(takes("public User $user"))],
        A_USER + r"dispatch(new App\Report(App\User::first()));",
        [job(takes("public User $user"), traits="Queueable")],
        [("serialization-changed", "Report", "user")],
    ),
    "middleware": Story(
        [PLAIN, "class Gate { public function handle($job, $next) { $next($job); } }"],
        r"dispatch((new App\Report(7))->through([App\Gate::class]));",
        ["Gate"],
        [("class-removed", "Gate", None)],
    ),
    "string job": Story(
        ["class Old { public function go($job) { $job->delete(); } }"],
        r"Queue::push('App\Old@go', ['id' => 7]);",
        ["class Old {}"],
        [("method-removed", "Old", "go")],
    ),
    "closure": Story(
        [
            MONEY,
            "class Till { static function go($sum) {\n dispatch(fn () => $sum->cents);\n} }",
        ],
        r"App\Till::go(new App\Money(5));",
        ["Till"],
        [("class-removed", "Till", None)],
    ),
    "Serializable": Story(
        [
            "class Money implements \\Serializable { function serialize() { return 'x'; } "
            "function unserialize($text) {} }",
            job(takes("public Money $sum")),
        ],
        r"dispatch(new App\Report(new App\Money));",
        ["class Money {}"],
        [("serialization-changed", "Money", None)],
    ),
    "context": Story(
        [PLAIN, MONEY],
        r"Context::addHidden('sum', new App\Money(5)); dispatch(new App\Report(7));",
        ["Money"],
        [("class-removed", "Money", None)],
        since=11,
    ),
}


def edit(repo, after):
    repo.write({f"app/{name}.php": None for name in after if name.isalpha()})
    repo.write(classes(*(code for code in after if not code.isalpha())))


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_the_verdict_is_what_the_worker_does(repo, laravel, story):
    if int(laravel.versions.laravel.partition(".")[0]) < story.since:
        pytest.skip(f"needs Laravel {story.since}")
    release(repo, laravel, *story.before)
    payloads = laravel.dispatch(repo.path, story.code)
    assert judged(repo, payloads)["payloads"]["current"] == len(payloads)

    edit(repo, story.after)
    report = judged(repo, payloads)
    assert (causes(report), report["status"]) == ([*story.of_check, *story.causes], int(bool(story.causes)))
    assert any(outcome.error for outcome in laravel.work(repo.path)) == story.throws

    merge(repo)
    assert causes(judged(repo, payloads)) == ([] if story.needs_base else story.causes)


def test_a_default_that_either_side_may_have_left_out_is_unverified(repo, laravel):
    story = STORIES["changed default"]
    release(repo, laravel, *story.before)
    payloads = laravel.dispatch(repo.path, story.code)
    edit(repo, story.after)
    assert [found["severity"] for found in judged(repo, payloads)["findings"]] == ["unverified"]


def test_a_rename_behind_a_default_needs_the_old_code_and_is_a_note_without(repo, laravel):
    members = "public int $size = 1; function __construct(int $given) { $this->size = $given; }"
    release(repo, laravel, job(members, "$this->size"))
    payloads = laravel.dispatch(repo.path, r"dispatch(new App\Report(7));")
    edit(repo, [job(members, "$this->size").replace("size", "limit")])
    assert causes(judged(repo, payloads)) == [("property-renamed", "Report", "size")]
    merge(repo)
    assert causes(judged(repo, payloads)) == [("property-renamed", "Report", "size")]
    repo.git("reset", repo.git("commit-tree", "HEAD^{tree}", "-m", "No history"))
    report = judged(repo, payloads)
    assert (report["status"], report["dropped_keys"]) == (0, {"App\\Report": 1})


def test_an_action_is_judged_by_its_signature(repo):
    action = r"class Ship { use \Lorisleiva\Actions\Concerns\AsJob; function handle(int $id%s) {} }"
    repo.commit({"composer.json": COMPOSER, **classes(action % "")})
    payload = (
        'O:42:"Lorisleiva\\Actions\\Decorators\\JobDecorator":2:{s:14:"\0*\0actionClass";s:8:"App\\Ship";'
        's:13:"\0*\0parameters";a:1:{i:0;i:7;}}'
    )
    assert judged(repo, [payload])["status"] == 0
    edit(repo, [action % ", int $more"])
    assert causes(judged(repo, [payload])) == [("signature-changed", "Ship", "handle")]


def test_causes_have_counts_and_ids(repo, laravel):
    release(repo, laravel, job(takes("public ?int $id"), "$this->id"))
    laravel.run(repo.path, r"foreach ([1, null, 3, null] as $id) dispatch(new App\Report($id));")
    edit(repo, [PLAIN])
    result = repo.queuesafe("payloads", "-", stdin=json.dumps(laravel.rows("jobs")))
    assert result.returncode == 1
    assert result.stdout.startswith("2 payloads  breaking  type-changed  Report::$id\n")
    assert (
        "App\\Report\n  queue:   default  2 waiting\n  ids:     2 and 4\n  at:      app/Report.php:"
        in result.stdout
    )
    assert "\n4 payloads: 2 would fail, 2 restored.\nSafe to deploy: no.\n" in result.stdout


MAPPING = """use SerializesModels { __unserialize as restore; }
    public function __construct(public int $number) {}
    public function __unserialize(array $values): void
    { $values['number'] ??= $values['id']; $this->restore($values); }"""
VERSIONED = (
    "public int $payloadVersion = 1; function __construct(public int $id) { $this->payloadVersion = %d; }"
)
SUPPORTS = {
    "alias": (PLAIN, [NEXT], ("App\\Report", None)),
    "key mapping": (PLAIN, [job(MAPPING, "$this->number", traits="Queueable")], ("App\\Report", "number")),
    "default": (
        PLAIN,
        [job(VERSIONED % 2, "$this->id, $this->payloadVersion")],
        ("App\\Report", "payloadVersion"),
    ),
    "guard": (
        PLAIN,
        [job(takes("public int $id, public int $n"), "$this->id, $this->n ?? 1")],
        ("App\\Report", "n"),
    ),
    "version": (job(VERSIONED % 2), [job(VERSIONED % 3)], ("App\\Report", "payloadVersion")),
}


@pytest.mark.parametrize("needs", SUPPORTS)
def test_an_old_format_can_be_retired_once_no_payload_needs_it(repo, laravel, needs):
    before, after, subject = SUPPORTS[needs]
    release(repo, laravel, before)
    old = laravel.dispatch(repo.path, r"dispatch(new App\Report(7));")
    edit(repo, after)
    if needs == "alias":
        repo.write({"app/Report.php": r"<?php class_alias(App\Next::class, 'App\Report');"})
    new = laravel.dispatch(repo.path, r"dispatch(new App\Report(7, 8));")[1:]

    for _ in ("before the merge", "after it"):
        report = judged(repo, old + new)
        found = [
            (each["needs"], each["class"], each["member"], each["count"]) for each in report["old_format"]
        ]
        assert (report["status"], report["retirable"], found) == (0, False, [(needs, *subject, 1)])
        assert judged(repo, new)["retirable"]
        merge(repo)
    assert [outcome.error for outcome in laravel.work(repo.path)] == [None, None]


def test_dropping_a_mapping_fails_only_the_payloads_that_need_it(repo, laravel):
    release(repo, laravel, PLAIN)
    laravel.run(repo.path, r"dispatch(new App\Report(7));")
    release(repo, laravel, job(MAPPING, "$this->number", traits="Queueable"))
    old, new = laravel.dispatch(repo.path, r"dispatch(new App\Report(7));")
    edit(repo, [job(takes("public int $number"), "$this->number")])
    assert (judged(repo, [old])["status"], judged(repo, [new])["status"]) == (1, 0)


def test_code_out_of_sight_is_never_called_missing(repo, laravel):
    hidden = {
        "vendor/acme/Thing.php": "<?php namespace Acme; class Thing {}",
        "vendor/acme/Stored.php": r"<?php namespace Acme; trait Stored { public $extra = 1, $more;"
        r" use \Illuminate\Queue\SerializesModels; }",
        ".gitignore": "vendor/\n",
        "queuesafe.toml": "exclude = ['app/Money.php']\n",
    }
    repo.write(hidden)
    members = "public int $size = 5; /** @param int $note */" + takes(
        "public array $all, public $note = null"
    )
    bag = "class Bag extends \\ArrayObject { public function __construct(public int $size = 1) {} }"
    release(
        repo,
        laravel,
        MONEY,
        bag,
        job(members, "$this->size, $this->note", traits="Queueable, \\Acme\\Stored"),
    )
    payloads = laravel.dispatch(
        repo.path,
        r"""require 'vendor/acme/Thing.php'; require 'vendor/acme/Stored.php';
        $job = new App\Report([new Acme\Thing, new App\Money(1), new App\Bag, now(), new ArrayObject]);
        $job->extra = $job; dispatch($job);""",
    )
    report = judged(repo, payloads)
    assert (report["status"], report["out_of_sight"]) == (0, {"Acme\\Thing": 1, "App\\Money": 1})


def test_encrypted_and_unreadable_payloads_are_named_and_never_pass(repo, laravel):
    release(repo, laravel, PLAIN, job("", name="Secret", implements="ShouldQueue, ShouldBeEncrypted"))
    plain, secret = laravel.dispatch(repo.path, r"dispatch(new App\Report(7)); dispatch(new App\Secret);")
    report = judged(repo, [plain, secret, plain.replace("i:7;", "i:7"), plain[:-9], plain])
    assert (report["status"], report["passed"], report["retirable"]) == (2, False, False)
    assert [report["payloads"][state] for state in ("current", "encrypted", "unreadable")] == [2, 1, 2]
    named = {(each["reason"], *each["affects"], *each["ids"]) for each in report["unchecked"]}
    assert ("The payload is encrypted.", "App\\Secret", json.loads(secret)["uuid"]) in named

    edit(repo, ["Secret"])
    assert causes(judged(repo, [secret])) == [("class-removed", "Secret", None)]


@pytest.mark.parametrize("format_", ["text", "json"])
def test_no_stored_value_is_printed(repo, laravel, format_):
    members = takes("public $a, public $b, public $c, public $d, public $e, public $f, public $g")
    members += " public function displayName() { return 'canary'; }"
    spread = "class Bag { function __serialize() { return $GLOBALS['row']; } function __unserialize($d) {} }"
    release(repo, laravel, STATUS, spread, job(members))
    payloads = laravel.dispatch(
        repo.path,
        r"""$GLOBALS['row'] = ['canary' => 1];
        dispatch(new App\Report('canary', 918273, 9182.73, ['canary' => 'canary'], (object) ['canary' => 1],
            App\Status::Void, new App\Bag));""",
    )
    typed = takes(", ".join(f"public Report ${name}" for name in "abcdefg"))
    # Even a value that the source happens to spell is data.
    edit(repo, [job(f"public $other = 'canary', $number = 918273; {typed}"), "readonly class Bag {}"])
    damaged = [payloads[0].replace("s:6:", "s:7:"), payloads[0][:-20], "canary", '{"id": "canary"}']
    for _ in ("with the old code in sight", "without"):
        result = repo.queuesafe("payloads", "-", "--format", format_, stdin="\n".join(payloads + damaged))
        assert result.stdout.count("type-changed") == 7
        assert not [value for value in ("canary", "9182", "Void") if value in result.stdout + result.stderr]
        merge(repo)

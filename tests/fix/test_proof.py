"""`fix` writes unasked only what the source proves. Most edits here look harmless, and are not."""

# ruff: noqa: E501

import re
import tomllib
from pathlib import Path

import pytest

from tests.fix.scenarios import (
    ROW,
    Scenario,
    assert_left_alone,
    ctor,
    job,
    prove,
    replaced,
)
from tests.support.cases import sides
from tests.support.php import COMPOSER

OBSERVED = tomllib.loads(Path(__file__).with_name("unprovable.toml").read_text())["case"]
ID = "public int $id"
RENAME = ("$secs", "$mins"), ("->secs", "->mins")
WAITS = job(ctor("public int $secs"), "(new Clock)->wait($this->secs)")
CLOCK = "class Clock { function wait($n) { return Unit::of($n); } }"
UNIT = "class Unit { const SIZE = 1; static function of($n) { return $n * self::SIZE; } }"
CALLER = "class Caller { function run($order) { Job::dispatch($order->grace); } }"
OLD = "record($this->id);"
NEXT = "record(%s); if ($this->id < 2) dispatch(new self($this->id + 1));"


def check_change(repo, before, after):
    repo.commit(before)
    repo.commit(dict.fromkeys(before) | after)
    return "--base", "HEAD~", "--head", "HEAD"


@pytest.mark.parametrize("case", OBSERVED, ids=lambda case: case["name"])
def test_a_patch_that_went_wrong_on_real_laravel_is_not_written(repo, case):
    revisions = check_change(repo, case["both"] | case["before"], case["both"] | case["after"])
    result = repo.queuesafe("fix", "--diff", *revisions)
    assert (result.returncode, result.stdout) == (1, "")
    assert not any(finding["mendable"] for finding in repo.findings(*revisions))
    assert "```diff" not in repo.queuesafe("check", "--format", "markdown", *revisions).stdout


def gains(parameter, body, was=OLD, **rest):
    def worker(parameters, code):
        return job(ctor(parameters) + f"\n    function handle() {{ {code} }}")

    return Scenario([worker(ID, was)], [worker(f"{ID}, public {parameter}", body)], **rest)


def test_what_is_proved(repo, laravel):
    flag = "bool $zip = false"
    listener = "class Heard implements ShouldQueue { function handle(Paid $e) { record($e->secs); } }"
    paid = "class Paid { " + ctor("public int $secs") + " }"
    queued = "new \\Illuminate\\Events\\CallQueuedListener(Heard::class, 'handle', [new Paid(5)])"
    scenarios = {
        "AddedBranch": gains(flag, f"if ($this->zip) {{ record('zip'); }} {OLD}"),
        "AddedGuard": gains(flag, f"if ($this->zip && time()) return; {OLD}"),
        "OldWorkInElse": gains(flag, f"if ($this->zip) {{ record('zip'); }} else {{ {OLD} }}"),
        "OldWorkInIf": gains("bool $mail = true", f"if ($this->mail) {{ {OLD} }}"),
        "AddedOperand": gains(
            "bool $mail = true", f"if ($this->id && $this->mail) {OLD}", was=f"if ($this->id) {OLD}"
        ),
        "Fallback": gains("?int $other = null", "record($this->other ? $this->other : $this->id);"),
        "AddedLoop": gains("array $also = []", f"foreach ($this->also as $x) {{ record($x); }} {OLD}"),
        "TwoFlags": gains(f"{flag}, public ?int $n = null", f"if ($this->zip || $this->n) return; {OLD}"),
        "Respelt": replaced(
            [job(ctor("public int $secs") + "function handle() { $a = 'x'; record($a, $this->secs); }")],
            *RENAME,
            ("$a = 'x'; record($a,", '/* why */ $text = "x";\n record($text,'),
        ),
        "NamedArgument": replaced(
            [WAITS, CALLER.replace("($order->", "(secs: $order->")],
            *RENAME,
            ("secs:", "mins:"),
            kept=[CLOCK, UNIT],
        ),
        "UnrelatedEdit": replaced(
            [WAITS, "class Page { function show() { return 1; } }"],
            *RENAME,
            ("return 1", "return 2"),
            kept=[CLOCK, UNIT, CALLER],
        ),
        "ListenerFollows": replaced(
            [paid, listener],
            *RENAME,
            old=[queued],
            new=[queued],
            kept=["class S { function f() { event(new Paid(1)); } }"],
        ),
        "InParentAndChild": replaced(
            [
                "abstract " + job(ctor("protected int $secs"), name="Base"),
                "class Job extends Base { "
                + ctor("private int $file", "parent::__construct($file + 1);")
                + " function handle() { record($this->secs, $this->file); } }",
            ],
            *RENAME,
            ("$file", "$path"),
            ("->file", "->path"),
        ),
        "KeepsTheOrderOfProperties": replaced(
            ["class Line { " + ctor("public int $n/**/") + " function unit() { return 'kg'; } }"],
            ("/**/", ", public string $unit = 'kg'"),
            ("return 'kg'", "return $this->unit"),
            kept=[job(ctor("public Line $line, public $json = ''"), "$this->line->unit(), $this->json")],
            old=["new Job(new Line(1))"],
            new=["new Job($line = new Line(1, 'g'), json_encode($line))"],
        ),
        "Reordered": Scenario(
            [job(ctor("public $from, public $to"), "$this->from, $this->to")],
            [job(ctor("public $recipient, public $sender"), "$this->sender, $this->recipient")],
            old=["new Job('ann', 'bob')"],
            new=["new Job('bob', 'ann')"],
        ),
    }
    prove(repo, laravel, scenarios)


def test_a_rename_whose_meaning_may_have_changed_elsewhere(repo):
    whole = [WAITS, CLOCK, UNIT, CALLER]
    base = "abstract " + job("const UNIT = 1; function wait($n) { record($n * static::UNIT); }", name="Base")
    child = (
        "class Job extends Base { "
        + ctor("public int $secs")
        + " function handle() { $this->wait($this->secs); } }"
    )
    trait = "trait Waits { function wait($n) { record($n); } }"
    with_trait = job("use Waits;" + ctor("public int $secs"), "$this->wait($this->secs)")
    port = "interface Timer { function wait($n); }"
    injected = job(ctor("public int $secs") + "function handle(Timer $t) { $t->wait($this->secs); }")
    cases = {
        "Caller": replaced(whole, *RENAME, ("$order->grace", "$order->grace / 60")),
        "Service": replaced(whole, *RENAME, ("of($n); }", "of($n * 60); }")),
        "ServiceBehindIt": replaced(whole, *RENAME, ("$n * self", "$n * 60 * self")),
        "Constant": replaced(whole, *RENAME, ("SIZE = 1", "SIZE = 60")),
        "Import": replaced(whole, *RENAME, ("class Job", "use Acme\\Clock;\nclass Job")),
        "Parent": replaced([base, child], *RENAME, ("record($n *", "record(60 * $n *")),
        "ParentsConstant": replaced([base, child], *RENAME, ("UNIT = 1", "UNIT = 60")),
        "NewConstant": replaced(
            [base, child], *RENAME, ("extends Base {", "extends Base { const UNIT = 60;")
        ),
        "NewOverride": replaced(
            [base, child],
            *RENAME,
            ("extends Base {", "extends Base { function wait($n) { record($n * 60); }"),
        ),
        "InTrait": replaced([trait, with_trait], *RENAME, ("record($n)", "record($n * 60)")),
        "Implementation": replaced(
            [port, "class Real implements Timer { function wait($n) { sleep($n); } }", injected],
            *RENAME,
            ("sleep($n)", "sleep($n * 60)"),
        ),
        "BehindABinding": replaced(
            [job(ctor("public int $secs"), "app('clock')->wait($this->secs)"), CLOCK],
            *RENAME,
            ("of($n); }", "of($n * 60); }"),
            kept=[
                "class Bindings extends \\Illuminate\\Support\\ServiceProvider { public $bindings = ['clock' => Clock::class]; }"
            ],
        ),
        "WholeObject": replaced([job(ctor("public int $secs"), "$this->secs, json_encode($this)")], *RENAME),
        "Compact": replaced(
            [
                job(
                    ctor("public int $secs")
                    + "function handle() { $secs = $this->secs; record(compact('secs')); }"
                )
            ],
            *RENAME,
        ),
    }
    assert_left_alone(
        repo, {name: (case, "Is $mins the same value as $secs?") for name, case in cases.items()}
    )


def test_a_default_that_may_not_be_what_old_jobs_did(repo):
    flag, asks = "bool $zip = false", "Should every job"
    exporter = "class Exporter { static function run($id, $as = 'a') { record($as); } }"
    service = gains(
        "string $as = 'x'", "Exporter::run($this->id, $this->as);", "Exporter::run($this->id, 'a');"
    )
    timed = job("public int $wait = 60;", "$this->wait")
    assert_left_alone(
        repo,
        {
            "AlsoEdited": (gains(flag, "if ($this->zip) return; record($this->id + 1);"), asks),
            "SideEffect": (gains(flag, f"if (pay() && $this->zip) return; {OLD}"), asks),
            "AddedArgument": (gains(flag, "record($this->id, $this->zip);"), asks),
            "Assigned": (gains(flag, f"$this->zip = ! $this->zip; if ($this->zip) return; {OLD}"), "$zip"),
            "NewHook": (gains(flag, f"if ($this->zip) return; {OLD} }} function failed() {{ undo();"), asks),
            "ServiceToo": (
                service._replace(
                    before=[*service.before, exporter],
                    after=[*service.after, exporter.replace("record($as)", "record(strrev($as))")],
                ),
                asks,
            ),
            "NextPage": (gains("int $size = 50", NEXT % "$this->size", NEXT % "100"), "queues itself again"),
            "NextPageByDefault": (
                replaced(
                    [
                        job(
                            f"public int $size = 100; function handle() {{ {NEXT % '$this->size'} }}"
                            + ctor(ID)
                        )
                    ],
                    ("= 100", "= 50"),
                ),
                "queues itself again",
            ),
            "NeverStored": (
                replaced(
                    ["abstract " + job("private int $size = 100;", "$this->size", name="Base")],
                    ("= 100", "= 50"),
                    kept=["class Job extends Base {}"],
                ),
                "Job never stores $size",
            ),
            "OtherUnit": (
                replaced([timed], ("= 60", "= 1"), ("record(", "record(60 * ")),
                "Does `60` in $wait",
            ),
        },
    )


def test_a_key_that_may_not_find_the_same_row(repo):
    whole = job(ctor("public Row $row"), "$this->row->name")
    by_id = job(ctor("public int $rowId"), "Row::findOrFail($this->rowId)->name")

    def edit(passed, model=ROW, was="$row"):
        caller = "class Caller { function run($row, $other) { Job::dispatch(%s); } }"
        return Scenario([whole, caller % was], [by_id, caller % passed], [model])

    soft = ROW.replace("{", "{ use \\Illuminate\\Database\\Eloquent\\SoftDeletes;", 1)
    scoped = ROW.replace("{", "{ static function booted() { static::addGlobalScope(new Tenant); }", 1)
    assert_left_alone(
        repo,
        {
            "AnotherRow": (edit("$other->id"), "the primary key"),
            "AnotherColumn": (edit("$row->parent_id"), "left alone"),
            "AnotherKey": (
                edit("$row->id", ROW.replace("{", "{ protected $primaryKey = 'uuid';", 1)),
                "$rowId",
            ),
            "KeyByAttribute": (edit("$row->id", f"#[Table(key: 'uuid')] {ROW}"), "the primary key"),
            "UnknownKey": (
                edit("$row->id", ROW.replace("{", "{ protected $primaryKey = \\Acme\\Keys::MAIN;", 1)),
                "the primary key",
            ),
            "KeySetWhileRunning": (
                edit("$row->id", ROW.replace("{", "{" + ctor("", "$this->primaryKey = 'uuid';"), 1)),
                "the primary key",
            ),
            "DroppedIfMissing": (
                Scenario(
                    *(
                        [
                            text.replace("use Int", "public $deleteWhenMissingModels = true; use Int")
                            for text in side
                        ]
                        for side in edit("$row->id")[:3]
                    )
                ),
                "the same row",
            ),
            "SoftDeleted": (edit("$row->id", soft), "the same row"),
            "Scoped": (edit("$row->id", scoped), "the same row"),
        },
    )


MOVED = "--- «Jobs→Tasks»/Send\nclass Send %s { use Queueable; function __construct(public int $id) {} %s }\n"
HANDLE = "function handle() { record($this->id%s); }"
QUEUED = "implements ShouldQueue"
SENDER = "--- S\nclass S { function f($a) { dispatch(new Send(%s)); } }\n"
MOVES = {
    "the same": (MOVED % (QUEUED, HANDLE % "") + SENDER % "$a", None),
    "with its service": (
        MOVED % (QUEUED, HANDLE % ", Gate::open()") + "--- «Jobs→Tasks»/Gate\nclass Gate { static function open() { return 1; } }\n",
        None,
    ),
    "static::class": (MOVED % (QUEUED, HANDLE % ", static::class"), "Their code differs"),
    "its own name": (MOVED % (QUEUED, HANDLE % ", Send::class"), "Their code differs"),
    "class_basename": (MOVED % (QUEUED, HANDLE % ", class_basename($this)"), "Their code differs"),
    "__DIR__": (MOVED % (QUEUED, HANDLE % ", __DIR__"), "Their code differs"),
    "a neighbour of the same name": (MOVED % (QUEUED, HANDLE % ", Helper::name()"), "Their code differs"),
    "another service of the same name": (
        MOVED % (QUEUED, HANDLE % ", Gate::open()") + "--- «Jobs→Tasks»/Gate\nclass Gate { static function open() { return «1→2»; } }\n",
        "Gate is replaced",
    ),
    "a parent that uses the name": (
        MOVED % ("extends Base", HANDLE % ", $this->key()") + "--- Base\nabstract class Base implements ShouldQueue { function key() { return get_called_class(); } }\n",
        "code of Base changes",
    ),
    "middleware that uses the name": (
        MOVED % (QUEUED, HANDLE % "" + " function middleware() { return [new Paused]; }") + "--- Paused\nclass Paused { function handle($job, $next) { cache($job::class) || $next($job); } }\n",
        "may matter to Paused",
    ),
    "another argument": (MOVED % (QUEUED, HANDLE % "") + SENDER % "$a->«id→team_id»", "edits app/S.php"),
    "a unique lock": (MOVED % (f"{QUEUED}, ShouldBeUnique", HANDLE % ""), "unique lock"),
    "a broadcast": (MOVED % ("implements ShouldBroadcast", "function broadcastOn() { return []; }"), "broadcast"),
    "a notification": (MOVED % (f"extends Notification {QUEUED}", "function toArray() { return []; }"), "`type`"),
}  # fmt: skip


@pytest.mark.parametrize(("text", "doubt"), MOVES.values(), ids=MOVES)
def test_a_moved_class(repo, text, doubt):
    revisions = check_change(repo, *sides(text))
    [finding] = [found for found in repo.findings(*revisions) if found["blocks"]]
    assert finding["mendable"] if doubt is None else doubt in finding["question"]
    assert ("class_alias" in repo.queuesafe("fix", "--diff", *revisions).stdout) == (doubt is None)
    assert "class_alias" in repo.queuesafe("fix", "--diff", "--accept", "Send", *revisions).stdout


ELSEWHERE = {
    "config": ("config('shop.unit')", "--- config/shop.php\n<?php return ['unit' => «1→60»];\n"),
    "function": ("unit()", "--- app/helpers.php\n<?php function unit() { return «1→60»; }\n"),
    "view": ("view('pdf.bill')", "--- resources/views/pdf/bill.blade.php\n{{ «1→60» }}\n"),
    "listener": (
        "event(new Waited)",
        "--- Listeners/Log\nclass Log { function handle(Waited $e) { record(«1→60»); } }\n--- Waited\nclass Waited {}\n",
    ),
}


@pytest.mark.parametrize(("call", "file"), ELSEWHERE.values(), ids=ELSEWHERE)
def test_a_rename_beside_an_edit_to_what_is_no_class_of_the_job(repo, call, file):
    text = "--- Jobs/Wait\nclass Wait implements ShouldQueue { use Queueable; function __construct(public int $«secs→mins») {}"
    text += f" function handle() {{ record($this->«secs→mins», {call}); }} }}\n{file}"
    [finding] = [found for found in repo.findings(*check_change(repo, *sides(text))) if found["blocks"]]
    assert "The same change edits" in finding["question"] and not finding["mendable"]


def test_a_class_of_the_same_code_that_is_fired_at_another_moment(repo):
    text = """--- Events/«Deleting→ForceDeleting»
class «Deleting→ForceDeleting» { function __construct(public int $id) {} }
--- Listeners/Tidy
class Tidy implements ShouldQueue { function handle(«Deleting→ForceDeleting» $event) { record($event->id); } }
--- Song
class Song { function «delete→forceDelete»() { event(new «Deleting→ForceDeleting»(1)); } }
"""
    result = repo.queuesafe("fix", "--diff", *check_change(repo, *sides(text)))
    assert result.stdout == "" and "edits app/Song.php" in result.stderr


def test_check_counts_what_fix_then_mends(repo):
    def jobs(folder, edit):
        code = "class J%d implements ShouldQueue { use Queueable; function __construct(private int $id) {}"
        return "".join(
            f"--- {folder}/J{n}\n{code % n} function handle() {{ record({n}, $this->id{edit * (n % 4 == 0)}); }} }}\n"
            for n in range(60)
        )

    repo.commit({"composer.json": COMPOSER})
    revisions = check_change(repo, *sides(jobs("«Jobs→Tasks»", "«→ + 1»")))
    assert "does that for 45 of the 60" in repo.queuesafe("check", *revisions).stdout
    assert "15 findings left" in repo.queuesafe("fix", "--base", "HEAD~").stdout


def test_each_question_names_the_doubt_about_its_own_property(repo):
    text = """
--- J
class J implements ShouldQueue {
    use Queueable;
    function __construct(public int $id«→, public string $via = 'web', public array $payment = []») {}
    function handle() { \\Vendor\\Audit::record($this); }
}
"""
    shown = repo.queuesafe("check", *check_change(repo, *sides(text))).stdout
    assert re.findall(r"as (\$\w+)\? .* may read (\$\w+)", shown) == [("$payment",) * 2, ("$via",) * 2]

"""Payloads that break by what they hold, where the edit is in a caller and in the code that reads them."""

import pytest

from tests.support.app import causes, classes, job, judged, merge, release, takes
from tests.support.cases import sides

TILL = "class Till { static function go() { %s; } }"
MATCHES = job(takes("public string $mode"), "match ($this->mode) { 'a' => 1, «'full'→'all'» => 2 }")
SWITCHES = job(takes("public string $mode"), "$this->mode === «'full'→'all'»")
BOTH_MODES = "dispatch(new Report('a')); dispatch(new Report(«'full'→'all'»))"
FORMAT = """enum Format { case Csv; case Pdf;
    function ext() { return match ($this) { self::Csv => 'csv', «self::Pdf => 'pdf',→» }; } }"""
NOTICE = """class Notice extends Notification implements ShouldQueue { use Queueable;
    function via() { return [«Sms::class→»]; } «function toSms() { return 1; }→» }"""
# The classes, what the caller does, and the cause.
EDITS = {
    "an arm of a match": ([MATCHES], BOTH_MODES, ("value-unhandled", "Report", "mode")),
    "a comparison": ([SWITCHES], BOTH_MODES, ("value-unhandled", "Report", "mode")),
    "an arm in the enum": (
        [FORMAT, job(takes("public Format $format"), "$this->format->ext()")],
        "dispatch(new Report(Format::Csv)); «dispatch(new Report(Format::Pdf))→»",
        ("value-unhandled", "Report", "format"),
    ),
    "a key that a service reads": (
        [
            job(takes("public array $row"), "(new Export)->run($this->row)"),
            "class Export { function run(array $row) { return $row[«'ref'→'number'»]; } }",
        ],
        "dispatch(new Report([«'ref'→'number'» => 1]))",
        ("array-key-missing", "Report", "row.number"),
    ),
    "a key behind a guard": (
        [job(takes("public array $row"), "$this->row[«'ref'→'number'»] ?? null")],
        "dispatch(new Report([«'ref'→'number'» => 1]))",
        ("array-key-missing", "Report", "row.number"),
    ),
    "a class that a string names": (
        [job(takes("public string $class"), "(new $this->class)->n"), "class «Old→Young» { public $n = 1; }"],
        "dispatch(new Report(«Old→Young»::class))",
        ("class-removed", "Old", None),
    ),
    "a key that is read through a local": (
        [job(takes("public array $row"), "($row = $this->row) ? 1 : 2, $row[«'ref'→'number'»]")],
        "dispatch(new Report([«'ref'→'number'» => 1]))",
        ("array-key-missing", "Report", "row.number"),
    ),
    "a class that a string in an array names": (
        [
            job(takes("public array $by"), "(new $this->by['class'])->n"),
            "class «Old→Young» { public $n = 1; }",
        ],
        "dispatch(new Report(['class' => «Old→Young»::class]))",
        ("class-removed", "Old", None),
    ),
    "a test of an untyped value": (
        [job(takes("public $format"), "«is_string($this->format) ? 1 : →»$this->format->name")],
        "dispatch(new Report(«'csv'→new \\Exception»))",
        ("value-unhandled", "Report", "format"),
    ),
    "a class that a closure takes": (
        ["class «Old→Young» {}"],
        "dispatch(\nfunction («Old→Young» $service) { record(1); }\n)",
        ("class-removed", "Old", None),
    ),
    "a class that a closure resolves": (
        ["class «Old→Young» { public $n = 1; }"],
        "dispatch(\nfunction () { record(app(«Old→Young»::class)->n); }\n)",
        ("class-removed", "Old", None),
    ),
    "the method of a channel": (
        [NOTICE, "class Sms { function send($to, $notice) { record($notice->toSms()); } }"],
        r"\Notification::route('sms', 1)->notify(new Notice)",
        ("method-removed", "Notice", "toSms"),
    ),
    "a view that the constructor now chooses": (
        [
            "class Bill extends Mailable implements ShouldQueue { "
            "function «build→__construct»() { $this->html('a'); } }"
        ],
        r"\Mail::to('a@example.com')->send(new Bill)",
        ("view-data-missing", "Bill", None),
    ),
    "an event that is no longer broadcast": (
        ["class Moved «implements ShouldBroadcast→» { «function broadcastOn() { return ['a']; }→» }"],
        "event(new Moved)",
        ("method-removed", "Moved", "broadcastOn"),
    ),
}


def both_sides(declarations):
    return zip(
        *((side["a.php"] for side in sides(f"--- a.php\n{each}")) for each in declarations), strict=True
    )


@pytest.mark.parametrize("name", EDITS)
def test_only_the_payloads_that_hold_it_fail(repo, laravel, name):
    declarations, call, cause = EDITS[name]
    before, after = both_sides([*declarations, TILL % call])
    release(repo, laravel, *before)
    laravel.run(repo.path, r"App\Till::go();")
    was = laravel.work(repo.path)
    payloads = laravel.dispatch(repo.path, r"App\Till::go();")
    repo.commit(dict.fromkeys(classes(*before)) | classes(*after))

    differing = sum(one != other for one, other in zip(was, laravel.work(repo.path), strict=True))
    for flags in (("--base", "HEAD~"), ()):
        report = judged(repo, payloads, *flags)
        assert (causes(report), report["findings"][0]["count"], differing) == ([cause], 1, 1)


def test_a_read_in_a_rare_branch_is_not_broken_already(repo, laravel):
    release(repo, laravel, job(takes("public int $id"), "$this->id"))
    payloads = laravel.dispatch(repo.path, r"dispatch(new App\Report(7));")
    both = takes("public int $id, public int $n")
    release(repo, laravel, job(both, "$this->id > time() ? $this->n : 0"))
    assert laravel.fire_many(repo.path, payloads)[0].error is None

    repo.write(classes(job(both, "$this->n")))
    assert judged(repo, payloads, "--base", "HEAD")["payloads"]["failing"] == 1


def test_a_constructor_that_alone_gets_a_type_breaks_nothing(repo, laravel):
    untyped = job("protected $id; function __construct(%s $id) { $this->id = $id; }", "$this->id")
    release(repo, laravel, untyped % "")
    payloads = laravel.dispatch(repo.path, r"dispatch(new App\Report('7'));")
    repo.write(classes(untyped % "int"))
    assert judged(repo, payloads, "--base", "HEAD")["status"] == 0
    assert laravel.work(repo.path)[0].recorded == [["7"]]


@pytest.mark.parametrize(
    ("declarations", "call", "needs"),
    [
        ([job(""), job("", name="Next")], "dispatch(new «Report→Next»)", "class"),
        (
            [FORMAT.replace("→»", "→self::Pdf => 'pdf',»"), job(takes("public Format $as"), "$this->as")],
            "dispatch(new Report(Format::«Pdf→Csv»))",
            "value",
        ),
    ],
    ids=["a job that nothing dispatches", "a case that no call gives"],
)
def test_what_the_calls_gave_up_is_an_old_format(repo, laravel, declarations, call, needs):
    before, after = both_sides([*declarations, TILL % call])
    release(repo, laravel, *before)
    laravel.run(repo.path, r"App\Till::go();")
    repo.write(classes(*after))
    merge(repo)
    old, new = laravel.dispatch(repo.path, r"App\Till::go();")
    assert [each["needs"] for each in judged(repo, [old])["old_format"]] == [needs]
    assert judged(repo, [new])["retirable"]

"""Any value that today's code accepts and no longer writes is an old format."""

import pytest

from tests.support.app import classes, job, judged, merge, release, takes

FORMAT = "enum Format: string { case Csv = 'csv'; case Pdf = 'pdf'; }"
READ = r"$this->format instanceof Format ? $this->format->value : $this->format"


def sets(declaration, parameter, value="$format"):
    return job(f"{declaration}; function __construct({parameter}) {{ $this->format = {value}; }}", READ)


TEXT = job(takes("public string $format"), READ)
# The old class and its argument, the new class and its argument, and what old payloads need.
EDITS = {
    "a member of a union": (
        *(TEXT, "'csv'"),
        *(sets("public Format|string $format", "Format $format"), r"App\Format::Csv", "type"),
    ),
    "a scalar beside another": (TEXT, "'7'", sets("public int|string $format", "int $format"), "7", "type"),
    "null": (
        *(job(takes("public ?string $format"), READ), "null"),
        *(sets("public ?string $format", "string $format"), "'csv'", "type"),
    ),
    "a constant": (TEXT, "'pdf'", sets("public string $format", "", "'csv'"), "", "value"),
    "an enum case": (
        *(job(takes("public Format $format"), READ), r"App\Format::Pdf"),
        *(sets("public Format $format", "", "Format::Csv"), "", "value"),
    ),
    "a property that is kept for old jobs": (
        *(TEXT, "'pdf'"),
        *(job("public ?string $format = null; function __construct() {}", READ), "", "value"),
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_a_value_that_is_no_longer_written_is_an_old_format(repo, laravel, name):
    before, given, after, now_given, needs = EDITS[name]
    release(repo, laravel, FORMAT, before)
    laravel.run(repo.path, rf"dispatch(new App\Report({given}));")
    repo.write(classes(after))
    old, new = laravel.dispatch(repo.path, rf"dispatch(new App\Report({now_given}));")
    for _ in ("before the merge", "after it"):
        report = judged(repo, [old, new])
        found = [(each["needs"], each["member"], each["count"]) for each in report["old_format"]]
        assert (report["status"], report["retirable"], found) == (0, False, [(needs, "format", 1)])
        assert judged(repo, [new])["retirable"]
        merge(repo)
    assert [outcome.error for outcome in laravel.work(repo.path)] == [None, None]


@pytest.mark.parametrize(
    ("members", "caller"),
    [
        (takes("public Format|string $format"), "new Report('pdf')"),
        ("public $format; function __construct() { $this->format = 'csv'; }", "new Report; $j->format = 1"),
        (
            "public $format = 'csv'; function __construct() {} "
            "function as($format) { $this->format = $format; return $this; }",
            "(new Report)->as('pdf')",
        ),
        ("public $format, $queue; function __construct() { $this->onQueue('mail'); }", "new Report"),
    ],
    ids=["the constructor takes it", "a caller assigns it", "a setter", "the framework sets it"],
)
def test_a_value_that_is_still_written_is_not(repo, laravel, members, caller):
    till = f"class Till {{ static function go() {{ $j = {caller}; dispatch($j); }} }}"
    release(repo, laravel, FORMAT, job(members, READ), till)
    assert judged(repo, laravel.dispatch(repo.path, r"App\Till::go();"))["retirable"]

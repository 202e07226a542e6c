import pytest

from tests.fix.scenarios import (
    NATIVE,
    Scenario,
    assert_left_alone,
    contents,
    ctor,
    edit,
    job,
    prove,
    release,
    replaced,
)

RENAME = "class Job", "class Export"
EXPORTS = {"new": ["new Export(2)"]}
PRIVATE = ctor("private readonly int $id, private ?string $as = null, protected int $page = 3")
ALL = "$this->id, $this->as, $this->page"
MONEY = (
    "final class Money\n{\n    "
    + ctor("private int $cents")
    + "\n    function get() { return $this->cents; }\n}"
)
ENUM = "enum Format: string\n{\n    case Csv = 'csv';\n    case Pdf = 'pdf';\n}"
STEPS = job(ctor("public int $id") + "function f() { strlen('a'); strlen('b'); strlen('c'); }", "$this->id")
CALLER = "class Caller { function run() { dispatch(new %s(1)); } }"


def similar(name):
    return STEPS.replace("class Job", f"class {name}").replace("record($this->id)", f"record('{name}')")


RENAMES = {
    "Plain": replaced([job(ctor("public int $id"), "$this->id")], RENAME, **EXPORTS),
    "PrivateState": replaced([job(PRIVATE, ALL)], RENAME, old=["new Job(1)", "new Job(1, 'a')"], **EXPORTS),
    "NativeJob": replaced([job(PRIVATE, ALL, traits=NATIVE)], RENAME, **EXPORTS),
    "NativeValue": replaced(
        [MONEY, job(ctor("public Money $sum"), "$this->sum->get()")],
        ("Money", "Amount"),
        old=["new Job(new Money(1))"],
        new=["new Job(new Amount(2))"],
    ),
    "Enumeration": replaced(
        [ENUM, job(ctor("public Format $as"), "$this->as->value")],
        ("Format", "Kind"),
        old=["new Job(Format::Pdf)"],
        new=["new Job(Kind::Csv)"],
    ),
    "BesideSimilar": Scenario(
        [STEPS], [STEPS.replace(*RENAME), similar("Import"), similar("Share")], **EXPORTS
    ),
    "CallerDecides": Scenario(
        [STEPS, CALLER % "Job"],
        [STEPS.replace(*RENAME).replace("strlen('c')", "trim('c')"), similar("Import"), CALLER % "Export"],
        **EXPORTS,
    ),
    "SuffixAndEdit": Scenario(
        [job(ctor("public int $id"), "$this->id"), CALLER % "Job"],
        [job(ctor("public int $id"), "+$this->id", "QueuedJob"), CALLER % "QueuedJob"],
        new=["new QueuedJob(1)"],
    ),
}


@pytest.mark.parametrize("name", RENAMES)
def test_the_old_name_stays_alive(repo, laravel, name):
    assert "kept App\\" in prove(
        repo, laravel, {name: RENAMES[name]}, asked={name} & {"CallerDecides", "SuffixAndEdit"}
    )


PADDED = ctor("public int $id") + "\n    public $tries = 3;\n    public $timeout = 9;"
OLD = job(PADDED, "$this->id")
UNCLEAR = {
    "Deleted": (Scenario([OLD], []), "no one new class"),
    "Unrelated": (Scenario([OLD], [job(PADDED, "'bye'", "Goodbye")]), "no one new class"),
    "Split": (Scenario([OLD], [job(PADDED, "$this->id", name) for name in ("A", "B")]), "no one new class"),
    "OtherCaller": (Scenario([STEPS, CALLER % "Job"], [similar("Import")]), "no one new class"),
    "OtherType": (replaced([OLD], RENAME, ("int $id", "array $id")), "would leave type-changed"),
}


@pytest.mark.parametrize("name", UNCLEAR)
def test_what_is_not_clear_is_left_alone(repo, name):
    assert_left_alone(repo, {name: UNCLEAR[name]})


def test_a_deleted_job_does_not_get_the_code_of_a_similar_one_that_was_renamed(repo):
    renamed = similar("Import").replace("class Import", "class Load")
    scenarios = {"Jobs": Scenario([STEPS, similar("Import")], [renamed])}
    release(repo, scenarios)
    edit(repo, scenarios)
    said = repo.queuesafe("check").stdout
    assert " ".join(said.split()).count("App\\Jobs\\Load may be its new name") == 1
    assert repo.queuesafe("fix").returncode == 1
    assert [path.name for path in sorted(contents(repo))] == ["Import.php", "Load.php"]

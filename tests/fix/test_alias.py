import pytest

from tests.fix.scenarios import NATIVE, Scenario, assert_left_alone, ctor, job, prove, replaced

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
}


@pytest.mark.parametrize("name", RENAMES)
def test_the_old_name_stays_alive(repo, laravel, name):
    assert "kept App\\" in prove(repo, laravel, {name: RENAMES[name]})


PADDED = ctor("public int $id") + "\n    public $tries = 3;\n    public $timeout = 9;"
OLD = job(PADDED, "$this->id")
UNCLEAR = {
    "Deleted": (Scenario([OLD], []), "no new class"),
    "Unrelated": (Scenario([OLD], [job(PADDED, "'bye'", "Goodbye")]), "not certain that Goodbye"),
    "Split": (Scenario([OLD], [job(PADDED, "$this->id", name) for name in ("A", "B")]), "not certain"),
    "OtherType": (replaced([OLD], RENAME, ("int $id", "array $id")), "would leave type-changed"),
}


@pytest.mark.parametrize("name", UNCLEAR)
def test_what_is_not_clear_is_left_alone(repo, name):
    assert_left_alone(repo, {name: UNCLEAR[name]})

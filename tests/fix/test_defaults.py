from tests.fix.scenarios import MODELS, NATIVE, Scenario, assert_left_alone, ctor, job, prove, replaced

ID, BOTH = "public int $id", "$this->id, $this->format"
NEW_JOBS = ["new Job(1)", "new Job(1, 'csv')", "new Job(1, 'pdf')"]
DECLARED = "public string $format = 'csv';"
TO_PDF = "= 'csv';", "= 'pdf';"


def gains(members, reads=BOTH, record=(1, "csv"), traits=MODELS, **rest):
    before = job(ctor(ID), "$this->id", traits=traits)
    rest = {"new": NEW_JOBS, "old_records": [list(record)]} | rest
    return Scenario([before], [job(members, reads, traits=traits)], **rest)


def holding(before, after, **rest):
    holder = job(ctor("public Money $money"), "$this->money->cents, $this->money->f()")
    return Scenario([before], [after], [holder], ["new Job(new Money(1))"], ["new Job(new Money(1))"], **rest)


def test_a_constructors_default_becomes_a_declared_one(repo, laravel):
    trait = "trait Exports { %s function handle() { record(%s); } }"
    money = "readonly class Money { function __construct(public int $cents%s) {} function f() { %s } }"
    scenarios = {
        "Promoted": gains(ctor(f"{ID}, public string $format = 'csv'")),
        "Native": gains(ctor(f"{ID}, protected string $format = 'csv'"), traits=NATIVE),
        "Untyped": gains(ctor(f"{ID}, private $format = 'csv'"), new=[*NEW_JOBS, "new Job(1, null)"]),
        "Frozen": gains(ctor(f"{ID}, readonly string $format = 'csv'")),
        "Several": gains(
            ctor(f"{ID}, public string $format = 'csv', private ?int $limit = null, public float $rate = 2"),
            f"{BOTH}, $this->limit, $this->rate",
            (1, "csv", None, 2.0),
        ),
        "Documented": gains(
            "/** @param  array<int, string>  $format */" + ctor(f"{ID}, public array $format = []"),
            record=(1, []),
            new=["new Job(1, ['a'])"],
        ),
        "UsedAtOnce": gains(ctor(f"{ID}, public string $format = 'csv'", "strlen($this->format);")),
        "Attributes": gains(
            ctor(
                f"{ID}, /** @var string */ #[\\SensitiveParameter] #[WithoutRelations] "
                "public string $format = 'csv'"
            )
        ),
        "Assigned": gains(
            "public string $other = 'x', $format, $last = 'z';\n"
            + ctor(f"{ID}, string $format = 'csv'", "$this->format = $format;")
        ),
        "AssignedReadonly": gains(
            "private readonly string $format;\n"
            + ctor(f"{ID}, ?string $as = null", "$this->format = $as ?? 'csv';")
        ),
        "Constant": gains("private const CSV = 'csv';\n" + ctor(f"{ID}, public string $format = self::CSV")),
        "LateConstant": gains(
            "const CSV = 'csv';\n public string $format;\n" + ctor(ID, "$this->format = self::CSV;"),
            new=["new Job(1)"],
        ),
        "EnumCase": gains(
            ctor(f"{ID}, public Format $format = Format::Csv"),
            "$this->id, $this->format->name",
            (1, "Csv"),
            kept=["enum Format { case Csv; case Pdf; }"],
            new=["new Job(1)", "new Job(1, Format::Pdf)"],
        ),
        "InParent": Scenario(
            ["abstract " + job(ctor(ID), "$this->id", "Base")],
            ["abstract " + job(ctor(f"{ID}, protected string $format = 'csv'"), BOTH, "Base")],
            ["class Job extends Base {}"],
            new=NEW_JOBS,
            old_records=[[1, "csv"]],
        ),
        "InTrait": Scenario(
            [trait % (ctor(ID), "$this->id")],
            [trait % (ctor(f"{ID}, private string $format = 'csv'"), BOTH)],
            [job("use Exports;"), job("use Exports;", name="Other")],
            new=NEW_JOBS,
            old_records=[[1, "csv"]],
        ),
        "ReadonlyClass": holding(
            money % ("", "return 'EUR';"),
            money % (", public string $unit = 'EUR'", "return $this->unit;"),
            old_records=[[1, "EUR"]],
        ),
    }
    said = prove(repo, laravel, scenarios, asked=scenarios.keys() - {"ReadonlyClass"})
    assert said.count("is no longer readonly") == 3
    assert "public readonly int $cents" in repo.read("app/ReadonlyClass/Money.php")
    assert "/** @var array<int, string> */\n    public array $format = [];" in repo.read(
        "app/Documented/Job.php"
    )
    attributes = repo.read("app/Attributes/Job.php")
    assert "/** @var string */\n    #[WithoutRelations]\n    public string $format = 'csv';" in attributes
    assert "(public int $id, #[\\SensitiveParameter] string $format = 'csv')" in attributes


def test_a_changed_default_goes_back(repo, laravel):
    setter = "public function as($format) { $this->format = $format; return $this; }"
    both = ["new Job(1)", "(new Job(1))->as('csv')", "(new Job(1))->as('pdf')"]
    simple = job(f"{DECLARED}\n{ctor(ID)}\n{setter}", BOTH)
    base = "abstract " + job(f"{DECLARED}\n{ctor(ID)}", BOTH, "Base")
    scenarios = {
        "Simple": replaced([simple], TO_PDF, old=both, new=both),
        "NoConstructor": replaced([job(DECLARED, "$this->format")], TO_PDF),
        "Conditional": replaced(
            [job(DECLARED + ctor(ID, "if ($id > 1) { $this->format = 'xls'; }"), BOTH)],
            TO_PDF,
            new=["new Job(1)", "new Job(2)"],
        ),
        "Overwritten": replaced(
            [job(DECLARED + ctor("string $format", "$this->format = $format;"), "$this->format")],
            TO_PDF,
            old=["new Job('csv')"],
            new=["new Job('csv')", "new Job('pdf')"],
        ),
        "TwoInOneStatement": replaced(
            [job("public $a = 1, $b = [1, 'x' => 2], $c = 3;", "$this->a, $this->b, $this->c")],
            ("$a = 1", "$a = 7"),
            ("[1, 'x' => 2]", "[\n        8,\n        'two\n lines',\n    ]"),
        ),
        "ThroughConstant": replaced(
            ["class Limits { const ROWS = [10, Format::Csv]; }"],
            ("10", "20"),
            kept=[job("public array $rows = Limits::ROWS;", "$this->rows"), "enum Format { case Csv; }"],
        ),
        "ImplicitNull": replaced([job("public $format;", "$this->format")], ("$format;", "$format = 'pdf';")),
        "Removed": replaced([job("public $format = 'csv';", "$this->format")], (" = 'csv'", "")),
        "NowPromoted": Scenario(
            [job(DECLARED + ctor(ID), BOTH)],
            [job(ctor(f"{ID}, public string $format = 'pdf'"), BOTH)],
            new=NEW_JOBS,
        ),
        "ParentsConstructor": replaced(
            [job(DECLARED, f"{BOTH}, $this->rest, $this->size", traits="", extends="Base")],
            TO_PDF,
            kept=[
                "abstract "
                + job(
                    "const SIZE = 3; public $rest;"
                    + ctor(
                        f"{ID}, protected int $size = self::SIZE, string ...$rest", "$this->rest = $rest;"
                    ),
                    name="Base",
                )
            ],
            new=["new Job(1)", "new Job(size: 5, id: 2)", "new Job(1, 2, 'a', 'b')"],
        ),
        "InParent": replaced(
            [base],
            TO_PDF,
            kept=[
                "class Job extends Base {}",
                f"class Calls extends Base {{ {ctor('', 'parent::__construct(2); $this->format .= 1;')} }}",
                f"class Skips extends Base {{ {ctor('', '$this->id = 3;')} }}",
            ],
            old=["new Job(1)", "new Calls", "new Skips"],
            new=["new Job(1)", "new Calls", "new Skips"],
        ),
        "NewOverride": Scenario(
            ["class Job extends Base {}"],
            ["class Job extends Base { public string $format = 'pdf'; }"],
            [base],
        ),
        "InTrait": replaced(
            ["trait Formats { private string $format = 'csv'; }"],
            TO_PDF,
            kept=[job("use Formats;" + ctor(ID), BOTH), job("use Formats;", "$this->format", "Other")],
            old=["new Job(1)", "new Other"],
            new=["new Job(1)", "new Other"],
        ),
        "Notice": replaced([job(DECLARED, "$this->format", traits="", extends="Notification")], TO_PDF),
    }
    prove(repo, laravel, scenarios, asked={"ThroughConstant"})
    assert repo.read("app/Overwritten/Job.php").count("$this->format = ") == 1


def test_what_is_not_clear_is_left_alone(repo):
    base = "abstract " + job(DECLARED + ctor(ID), BOTH, "Base")
    plain_child = "class Job extends Base {}"
    early = ctor("", "$this->format = 'xls'; parent::__construct(1);")
    assert_left_alone(
        repo,
        {
            "NoDefault": (gains(ctor(f"{ID}, public string $format")), "nothing shows one value"),
            "Reworked": (
                gains(ctor(f"{ID}, public ?string $format = null", "$this->format ??= config('format');")),
                "$format",
            ),
            "Reassigned": (
                gains(
                    "public ?string $format;" + ctor(f"{ID}, $as = null", "$as ??= f(); $this->format = $as;")
                ),
                "nothing shows one value",
            ),
            "MaybeRenamed": (
                Scenario(
                    [job(ctor(f"public string $kind, {ID}"), "$this->kind . $this->id")],
                    [job(ctor(f"{ID}, public string $format = 'csv'"), BOTH)],
                ),
                "whatever it holds in $kind?",
            ),
            "ByReference": (gains(ctor(f"{ID}, public string &$format = 'csv'")), "by reference"),
            "SharedReadonly": (
                gains("public readonly string $a, $format;" + ctor(ID, "$this->format = 'csv';")),
                "split it first",
            ),
            "TraitsOwn": (
                gains(
                    "use Formats;" + ctor(f"{ID}, public string $format = 'csv'"),
                    kept=["trait Formats { public string $format; }"],
                ),
                "Formats declares $format too",
            ),
            "NullRefused": (
                replaced([job("public $format;", "$this->format")], ("$format;", "string $format = 'pdf';")),
                "does not admit `null`",
            ),
            "ChildOverrides": (
                replaced(
                    [base],
                    TO_PDF,
                    kept=[plain_child, "class Own extends Base { public string $format = 'x'; }"],
                ),
                "the default that Own declares",
            ),
            "ChildSetsEarly": (
                replaced([base], TO_PDF, kept=[plain_child, f"class Early extends Base {{ {early} }}"]),
                "before it calls its parent's constructor",
            ),
            "OverrideRemoved": (
                Scenario(["class Job extends Base { public string $format = 'x'; }"], [plain_child], [base]),
                "whose default others may share",
            ),
            "UnseenParent": (
                replaced([job(DECLARED, "$this->format", extends="\\Acme\\Base")], TO_PDF),
                "may have a `__construct`",
            ),
            "FinalConstructor": (
                replaced(
                    [job(DECLARED, "$this->format", extends="Base")],
                    TO_PDF,
                    kept=[f"class Base {{ final {ctor('')} }}"],
                ),
                "cannot be overridden",
            ),
        },
    )

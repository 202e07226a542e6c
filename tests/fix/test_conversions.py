"""An old payload holds the same thing in another form."""

from tests.fix.scenarios import FIRST_ROW, ROW, ROWS, Scenario, assert_left_alone, ctor, job, prove

IDS = [f"new Job(({FIRST_ROW})->id)"]
FORMAT = "enum Format: string\n{\n    case Csv = 'csv';\n\n    case Pdf = 'pdf';\n}"
LEVEL = "enum Level: int { case Low = 1; case High = 2; }"
WHOLE = job(ctor("public Row $row"), "$this->row->name")
BY_ID = job(ctor("public int $rowId"), "Row::findOrFail($this->rowId)->name")


def caller(*passed):
    calls = " ".join(f"Job::dispatch({argument});" for argument in passed)
    return f"class Caller {{ function run($row, $x) {{ {calls} }} }}"


def test_a_model_becomes_its_id_and_back(repo, laravel):
    to_id, to_row = ({"kept": [ROW], "old": old, "new": new} for old, new in [(ROWS, IDS), (IDS, ROWS)])
    hidden = ROW.replace(
        "{", "{ static function booted() { static::addGlobalScope('a', fn ($q) => $q->whereKey(0)); }", 1
    )
    elsewhere = ROW.replace("{", "{ protected $connection = 'stats';", 1)
    in_stats = FIRST_ROW.replace("app('db')", "app('db')->connection('stats')").replace("first'", "other'")
    stats = {"driver": "sqlite", "database": str(laravel.home / "stats.sqlite")}
    (laravel.home / "stats.sqlite").touch()
    laravel.configure({"database.connections.stats": stats})
    unscoped = [f"new Job(({FIRST_ROW.replace('Row::', 'Row::withoutGlobalScopes()->')})%s)"]
    scenarios = {
        "LookedUp": Scenario([WHOLE], [BY_ID], **to_id),
        "SameName": Scenario([WHOLE], [BY_ID.replace("rowId", "row")], **to_id),
        "Passed": Scenario(
            [job(ctor("private Row $row"), "...[$this->row->id]"), caller("$row")],
            [job(ctor("protected $key"), "$this->key"), caller("$row->getKey()")],
            **to_id,
        ),
        "Kept": Scenario(
            [WHOLE],
            [
                job(
                    "public int $key;" + ctor("Row $row", "$this->key = $row->id;"),
                    "Row::find($this->key)->name",
                )
            ],
            [ROW],
            ROWS,
            ROWS,
        ),
        "Optional": Scenario(
            [job(ctor("public ?Row $row"), "$this->row?->name")],
            [job(ctor("public ?int $rowId = null"), "Row::find($this->rowId)?->name")],
            [ROW],
            [*ROWS, "new Job(null)"],
            [*IDS, "new Job"],
        ),
        "Back": Scenario([BY_ID], [WHOLE], **to_row),
        "BackSameName": Scenario([BY_ID.replace("rowId", "row")], [WHOLE], **to_row),
        "BackOptional": Scenario(
            [job(ctor("public ?int $rowId"), "Row::find($this->rowId)?->name")],
            [job(ctor("public ?Row $row"), "$this->row?->name")],
            [ROW],
            [*IDS, "new Job(null)"],
            ROWS,
        ),
        "BackOnItsConnection": Scenario(
            [BY_ID], [WHOLE], [elsewhere], [f"new Job(({in_stats})->id)"], [f"new Job({in_stats})"]
        ),
        "BackUnscoped": Scenario(
            [BY_ID.replace("Row::", "Row::withoutGlobalScopes()->")],
            [WHOLE],
            [hidden],
            [unscoped[0] % "->id"],
            [unscoped[0] % ""],
        ),
    }
    prove(repo, laravel, scenarios, asked=scenarios)


def test_a_string_or_an_int_becomes_an_enum(repo, laravel):
    both = {
        "old": ["new Job('csv')", "new Job('pdf')"],
        "new": ["new Job(Format::Csv)", "new Job(Format::Pdf)"],
    }

    def edit(before, after, reads="$this->as->value", **rest):
        return Scenario([job(before, "$this->as")], [job(after, reads)], [FORMAT], **both | rest)

    page = "final class Page { function __construct(public readonly %s $as) {} }"
    holder = ctor("public Page $page")
    scenarios = {
        "Promoted": edit(ctor("public string $as"), ctor("public Format $as")),
        "Untyped": edit(
            "private $as;" + ctor("string $as", "$this->as = $as;"),
            "private $as;" + ctor("Format $as", "$this->as = $as;"),
        ),
        "Nullable": edit(
            ctor("public ?string $as"),
            ctor("public ?Format $as"),
            "$this->as?->value",
            old=["new Job(null)", "new Job('pdf')"],
        ),
        "Renamed": edit(
            ctor("public string $as = 'pdf'"), ctor("public Format $format"), "$this->format->value"
        ),
        "Number": Scenario(
            [job(ctor("public int $level"), "$this->level"), caller("2")],
            [job(ctor("public Level $level"), "$this->level->value"), caller("Level::High")],
            [LEVEL],
            new=["new Job(Level::High)"],
        ),
        "InValue": Scenario(
            [
                page % "string",
                job(holder, "$this->page->as"),
                "class Use1 { function f() { new Page('csv'); } }",
            ],
            [page % "Format", job(holder, "$this->page->as->value")],
            [FORMAT],
            ["new Job(new Page('pdf'))"],
            ["new Job(new Page(Format::Csv))"],
        ),
        "Back": Scenario(
            [job(ctor("public Format $as"), "$this->as->value")],
            [job(ctor("public string $as"), "$this->as")],
            [FORMAT],
            both["new"],
            both["old"],
        ),
    }
    prove(repo, laravel, scenarios, asked=scenarios)


def test_what_is_not_clear_is_left_alone(repo):
    text, enum = job(ctor("public string $as"), "$this->as"), job(ctor("public Format $as"), "$this->as")
    assert_left_alone(
        repo,
        {
            "Default": (
                Scenario(
                    [job("public string $as = 'csv';" + ctor("string $as", "$this->as = $as;"), "$this->as")],
                    [enum],
                    [FORMAT],
                ),
                "does not admit `'csv'`",
            ),
            "Unrelated": (Scenario([text], [enum], [FORMAT]), "Is every string"),
            "OtherRow": (Scenario([WHOLE], [BY_ID.replace("rowId", "parentId")], [ROW]), "$parentId"),
            "NotTheKey": (
                Scenario(
                    [job(ctor("public int $rowId"), "$this->rowId"), caller("$row->remote_id")],
                    [WHOLE, caller("$row")],
                    [ROW],
                ),
                "$row",
            ),
            "Scoped": (
                Scenario([BY_ID.replace("Row::", "Row::where('a', $a)->")], [WHOLE], [ROW]),
                "with no scope",
            ),
            "NullRefused": (
                Scenario([job(ctor("public ?Row $row"), "$this->row?->name")], [BY_ID], [ROW]),
                "may hold null",
            ),
        },
    )

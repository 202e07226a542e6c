"""A new property gets what the old code did, or what the constructor derives."""

from tests.fix.scenarios import MODELS, NATIVE, ROW, ROWS, Scenario, assert_left_alone, ctor, job, prove

ID, FORMAT = "public int $id", "public string $format = 'csv'"


def exports(before, members, after="$this->format", **rest):
    return Scenario([job(ctor(ID), before)], [job(members, after)], **rest)


def test_old_jobs_get_what_the_old_code_used(repo, laravel):
    new = {"new": ["new Job(1)", "new Job(1, 'pdf')", "new Job(1, 'xls')"]}
    constant = "const KIND = 'pdf';"
    scenarios = {
        "Promoted": exports("'pdf'", ctor(f"{ID}, {FORMAT}"), **new),
        "Required": exports("'pdf'", ctor(f"{ID}, public string $format"), new=new["new"][1:]),
        "Untyped": exports("'pdf'", ctor(f"{ID}, public $format = 'csv'"), **new),
        "InString": exports("'a.pdf'", ctor(f"{ID}, {FORMAT}"), "'a.' . $this->format", **new),
        "Constant": Scenario(
            [job(constant + ctor(ID), "self::KIND")],
            [job(constant + ctor(f"{ID}, {FORMAT}"), "$this->format")],
            **new,
        ),
        "DerivedToo": exports("'pdf'", "public string $format;" + ctor(ID, '$this->format = "v$id";')),
        "Declared": exports(
            "'pdf'", f"{FORMAT};" + ctor(f"{ID}, string $format = 'csv'", "$this->format = $format;"), **new
        ),
    }
    assert "declared `'pdf'` as the default of $format, which is what the old code used" in prove(
        repo, laravel, scenarios
    )
    assert "public string $format = self::KIND;" in repo.read("app/Constant/Job.php")


def derives(declaration, body, reads="$this->x", parameters=ID, traits=MODELS, **rest):
    """The read is in a method of its own, so that the old code shows nothing about it."""
    more = f"function more() {{ return {reads}; }}"
    before = job(ctor(parameters), "0", traits=traits)
    after = job(declaration + ctor(parameters, body) + more, "0", traits=traits)
    return Scenario([before], [after.replace("record(0);", "record(...[$this->more()]);")], **rest)


def test_old_jobs_derive_it_as_the_constructor_does(repo, laravel):
    rows = {"parameters": "public Row $row", "kept": [ROW], "old": ROWS, "new": ROWS}
    base = "abstract " + job("%s", "%s", "Base")
    scenarios = {
        "Collection": derives(
            "private Collection $x;", "$this->x = collect();", "$this->x->count()", old_records=[[0]]
        ),
        "Parameter": derives("private readonly int $x;", "$this->x = $id * 2;", old_records=[[2]]),
        "Untyped": derives("protected $x;", '$this->x = "no. {$id} or $id";', old_records=[["no. 1 or 1"]]),
        "Local": derives("public int $x;", "$y = $id + 1; $this->x = $y * 3;", old_records=[[6]]),
        "Arrow": derives(
            "public array $x;", "$this->x = array_map(fn ($n) => $n + $id, [1]);", old_records=[[[2]]]
        ),
        "Chained": derives(
            "public int $x, $y;", "$this->y = $id + 1; $this->x = $this->y + 1;", old_records=[[3]]
        ),
        "Native": derives("public int $x;", "$this->x = -$id;", traits=NATIVE, old_records=[[-1]]),
        "Attribute": derives("public string $x;", "$this->x = $row->name;", **rows, old_records=[["first"]]),
        "InString": derives(
            "public string $x;", '$this->x = "$row->name!";', **rows, old_records=[["first!"]]
        ),
        "Nullable": derives("public ?string $x;", "$this->x = $row->name;", **rows, old_records=[["first"]]),
        "Anything": derives("public $x;", "$this->x = $this->row->name;", **rows, old_records=[["first"]]),
        "ObjectDefault": Scenario(
            [job(ctor(ID), "0")],
            [job(ctor(f"{ID}, public Collection $all = new Collection"), "...[$this->all->count()]")],
        ),
        "InParent": Scenario(
            [base % (ctor(ID), "2")],
            [base % ("protected int $x;" + ctor(ID, "$this->x = $id * 2;"), "...[$this->x]")],
            ["class Job extends Base {}", "class Again extends Base { use SerializesModels; }"],
            old=["new Job(1)", "new Again(1)"],
        ),
    }
    prove(repo, laravel, scenarios)

    # A new job that stored null keeps it, though its model has a name by now.
    for name in ("Nullable", "Anything"):
        [payload] = laravel.write_many(
            repo.path, [f"new App\\{name}\\Job(App\\{name}\\Row::first()->fill(['name' => null]))"]
        )
        assert laravel.fire_many(repo.path, [payload]) == [([[None]], None)]


def test_what_is_not_clear_is_left_alone(repo):
    def of_row(expression, name="x", model=ROW):
        return derives(
            f"public string ${name};",
            f"$this->{name} = {expression};",
            f"$this->{name}",
            "public Row $row",
            kept=[model],
        )

    stamps = ROW.replace("{", "{ function stamp() { return $this->at(); } function at() { return now(); }", 1)
    assert_left_alone(
        repo,
        {
            "Computed": (
                exports("format_of($this->id)", ctor(f"{ID}, {FORMAT}")),
                "the old code computed `format_of($this->id)`",
            ),
            "Replaced": (
                Scenario(
                    [job(ctor("public array $to"), "count($this->to)")],
                    [job(ctor("public ?int $team = null") + "function f() { g($this->team); }", "0")],
                ),
                "$to is gone, and $team may be its new name",
            ),
            "SignedIn": (of_row("auth()->user()->name"), "comes from `auth()`"),
            "Time": (of_row("$row->stamp()", model=stamps), "comes from `$row->stamp()`"),
            "Chance": (of_row("(string) new \\Acme\\Cuid"), "comes from `new \\Acme\\Cuid`"),
            "Unsaved": (of_row("$row->getOriginal('name')"), "a worker may not repeat"),
            "Writes": (of_row("$row->tokens()->create()->name"), "a worker may not repeat"),
            "Counted": (of_row("$row->lines_count"), "the database may not hold"),
            "InMemory": (
                of_row("$row->pin", model=ROW.replace("{", "{ public $pin;", 1)),
                "the database may not hold",
            ),
            "Snapshot": (of_row("$row->name", "previousName"), "a record of how things were"),
            "NotStored": (
                derives("public int $x;", "$this->x = $size * 2;", parameters="int $size"),
                "comes from $size, which old payloads do not hold",
            ),
            "ChangedLater": (
                derives("public int $x;", "$this->x = $this->id * 2; $this->id++;"),
                "comes from $id, which changes afterwards",
            ),
        },
    )

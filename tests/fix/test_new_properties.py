"""A new property gets what the old code did."""

from tests.fix.scenarios import MODELS, Scenario, assert_left_alone, ctor, job, prove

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
    assert "declared `'pdf'` as the default of $format" in prove(repo, laravel, scenarios)
    assert "public string $format = self::KIND;" in repo.read("app/Constant/Job.php")


def derives(declaration, body, reads="$this->x", parameters=ID, traits=MODELS, **rest):
    """The read is in a method of its own, so that the old code shows nothing about it."""
    more = f"function more() {{ return {reads}; }}"
    before = job(ctor(parameters), "0", traits=traits)
    after = job(declaration + ctor(parameters, body) + more, "0", traits=traits)
    return Scenario([before], [after.replace("record(0);", "record(...[$this->more()]);")], **rest)


def test_what_is_not_clear_is_left_alone(repo):
    assert_left_alone(
        repo,
        {
            "Computed": (
                exports("format_of($this->id)", ctor(f"{ID}, {FORMAT}")),
                "nothing shows one value",
            ),
            "Replaced": (
                Scenario(
                    [job(ctor("public array $to"), "count($this->to)")],
                    [job(ctor("public ?int $team = null") + "function f() { g($this->team); }", "0")],
                ),
                "whatever it holds in $to?",
            ),
            "Failing": (
                Scenario(
                    [job(ctor(ID), "0")],
                    [job(ctor(f"{ID}, public ?object $by = null"), "0); record($this->by->email")],
                ),
                "is not made for `null` as $by",
            ),
            "Derived": (derives("public int $x;", "$this->x = $id * 2;"), "nothing shows one value"),
            "FromTheRequest": (derives("public $x;", "$this->x = request('x');"), "nothing shows one value"),
        },
    )

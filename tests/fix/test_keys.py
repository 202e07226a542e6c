import pytest

from tests.fix.scenarios import (
    MODELS,
    NATIVE,
    ROW,
    ROWS,
    Scenario,
    assert_left_alone,
    ctor,
    job,
    prove,
    replaced,
)

RENAME = ("$size", "$limit"), ("->size", "->limit")
SIZED = job(ctor("public int $size"), "$this->size")
HOLDER = job(ctor("public Page $page"), "$this->page->show()")
PAGES = {"old": ["new Job(new Page(1))"], "new": ["new Job(new Page(2))"]}
FOUNDATION = "use \\Illuminate\\Foundation\\Queue\\Queueable;"


def page(parameters, shown="$this->size", extra="", head="class Page"):
    return f"{head}\n{{\n    {ctor(parameters)}\n{extra}\n    function show() {{ return [{shown}]; }}\n}}"


def test_serializes_models_gets_the_old_keys(repo, laravel):
    optional = job("public ?int $size = 5;" + ctor("?int $size", "$this->size = $size;"), "$this->size")
    values = ["new Job(1)", "new Job(5)", "new Job(null)", "new Job(9)"]
    mapping = """use SerializesModels { __unserialize as restore; }

    public function __unserialize(array $data): void
    {
        if (isset($data['count'])) {
            $data['size'] = $data['count'];
        }
        $this->restore($data);
    }
    """
    children = {"old": ["new Job(1)", "new Again(2)"], "new": ["new Job(3)", "new Again(4)"]}
    scenarios = {
        "Renamed": replaced([SIZED], *RENAME),
        "NullAndDefault": replaced([optional], *RENAME, old=values, new=values),
        "DefaultToo": replaced([optional], *RENAME, ("= 5", "= 9"), old=values, new=values),
        "Hidden": replaced([SIZED], ("public int", "private readonly int")),
        "Shown": replaced([SIZED.replace("public int", "protected int")], ("protected int", "public int")),
        "TwoAndANewOne": replaced(
            [job(ctor("public int $size, private $as = 'a'"), "$this->size, $this->as")],
            *RENAME,
            ("private $as = 'a'", "protected $as = 'a', public bool $zip = false"),
            ("record(", "if ($this->zip) return; record("),
        ),
        "InParent": replaced(
            ["abstract " + job(ctor("protected int $size"), "$this->size", "Base")],
            *RENAME,
            kept=["class Job extends Base {}", "class Again extends Base { use SerializesModels; }"],
            **children,
        ),
        "InTrait": replaced(
            ["trait Sized { " + ctor("private int $size") + " function handle() { record($this->size); } }"],
            *RENAME,
            kept=[job("use Sized;"), job("use Sized;", name="Again")],
            **children,
        ),
        "Notice": replaced(
            [job(ctor("public int $size"), "$this->size", "Job", "", "Notification")], *RENAME
        ),
        "TraitBlock": replaced([SIZED.replace("Models;", "Models { release as putBack; }")], *RENAME),
        "NameTaken": replaced([SIZED.replace("{}", "{}\nfunction restoreProperties() {}")], *RENAME),
        "MappedBefore": replaced(
            [job(mapping + ctor("public int $size"), "$this->size", traits=NATIVE)], *RENAME
        ),
    }
    prove(repo, laravel, scenarios)
    assert "__unserialize" not in repo.read("app/InParent/Job.php")


def test_php_itself_gets_the_old_keys(repo, laravel):
    wakeup = "public $woke = false; function __wakeup() { $this->woke = $this->size; }"
    own = """function __serialize() { return ['size' => $this->size]; }
    function __unserialize($data) { $this->size = $data['size']; }"""
    scenarios = {
        "Value": replaced([page("private ?int $size")], *RENAME, kept=[HOLDER], **PAGES),
        "Frozen": replaced(
            [page("public int $size", head="final readonly class Page")], *RENAME, kept=[HOLDER], **PAGES
        ),
        "HiddenToo": replaced(
            [page("public int $size, public string $sort = 'a'", "$this->size, $this->sort")],
            *RENAME,
            ("public string", "private string"),
            kept=[HOLDER],
            **PAGES,
        ),
        "Wakes": replaced(
            [page("public int $size", "$this->size, $this->woke", wakeup)], *RENAME, kept=[HOLDER], **PAGES
        ),
        "OwnKeys": replaced(
            [page("public int $size", extra=own)], *RENAME, ("'size'", "'limit'"), kept=[HOLDER], **PAGES
        ),
        "WasPublic": replaced([job(ctor("public int $size"), "$this->size", traits=NATIVE)], *RENAME),
        "BareJob": replaced([job(ctor("public int $size"), "$this->size", traits="")], *RENAME),
        "WithTraits": replaced(
            [job(ctor("private readonly int $size"), "$this->size, $this->queue", traits=NATIVE)],
            *RENAME,
            old=["(new Job(1))->onQueue('slow')"],
        ),
    }
    prove(repo, laravel, scenarios, asked={"OwnKeys"})


def test_an_own_wakeup_sees_the_value_that_is_moved(repo, laravel):
    parent = "class Sheet { private $secret = 1; }"
    wakeup = "public $woke = false; function __wakeup() { $this->woke = $this->size; }"
    heir = page("public int $size", "$this->size, $this->woke", wakeup, "class Page extends Sheet")
    said = prove(repo, laravel, {"Wakes": replaced([heir], *RENAME, kept=[HOLDER, parent], **PAGES)})
    assert "moved $size to $limit in `__wakeup`" in said


def test_a_property_that_is_added_later_is_restored_too(repo, laravel):
    prove(repo, laravel, {"Later": replaced([page("private int $size")], *RENAME, kept=[HOLDER], **PAGES)})
    later = repo.read("app/Later/Page.php").replace("$limit)", "$limit, private int $from)")
    repo.write({"app/Later/Page.php": later.replace("[$this->limit]", "[$this->from]")})
    payloads = laravel.write_many(repo.path, ["new App\\Later\\Job(new App\\Later\\Page(1, 2))"])
    assert laravel.fire_many(repo.path, payloads) == [([[[2]]], None)]


def test_models_are_still_fetched(repo, laravel):
    holder = job(ctor("public Row $row"), "$this->row->name")
    scenario = replaced([holder], ("$row", "$line"), ("->row", "->line"), kept=[ROW], old=ROWS, new=ROWS)
    prove(repo, laravel, {"Rows": scenario})


def test_the_trait_of_newer_jobs(repo, laravel):
    if laravel.versions.laravel.startswith("10."):
        pytest.skip("Laravel 10 has no Foundation Queueable")
    alone, both = (SIZED.replace(MODELS, FOUNDATION + more) for more in ("", " use SerializesModels;"))
    prove(repo, laravel, {"Alone": replaced([alone], *RENAME), "Both": replaced([both], *RENAME)})


def test_what_is_not_clear_is_left_alone(repo):
    caller = "class Caller { function run($order) { Job::dispatch($order->size); } }"
    made_up = """use SerializesModels { __unserialize as restore; }
    function __unserialize($data) { $data['size'] ??= 5; $this->restore($data); }"""
    opaque = "function __unserialize($data) { unpack_state($this, $data); }"
    assert_left_alone(
        repo,
        {
            "OtherMeaning": (
                replaced([SIZED], *RENAME, ("record(", "wait(60 * ")),
                "Is $limit the same value as $size?",
            ),
            "OtherArgument": (
                replaced([SIZED, caller], ("$order->size", "$order->team->id"), *RENAME),
                "edits app/OtherArgument/Caller.php",
            ),
            "OtherType": (
                replaced([SIZED], ("public int", "protected array")),
                "may not take what old payloads hold",
            ),
            "ChildKeepsTheName": (
                replaced([SIZED], *RENAME, kept=["class Child extends Job { public int $size = 0; }"]),
                "Child uses the key 'size'",
            ),
            "PrivateToParent": (
                replaced(
                    ["abstract " + job(ctor("protected int $size"), "$this->size", "Base")],
                    ("protected", "private"),
                    kept=["class Job extends Base {}"],
                ),
                "no longer stored",
            ),
            "NativeNullable": (
                replaced([job(ctor("public ?int $size"), "$this->size", traits=NATIVE)], *RENAME),
                "could not restore all",
            ),
            "MadeUp": (
                replaced([job(made_up + ctor("public int $size"), "$this->size", traits=NATIVE)], *RENAME),
                "makes up a value",
            ),
            "Opaque": (
                Scenario([SIZED], [job(ctor("public int $size") + opaque, "$this->size")]),
                "does not settle",
            ),
        },
    )

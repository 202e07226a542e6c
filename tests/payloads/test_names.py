"""What lies inside a value: commands, views, relations, closures, array keys, aliases and arguments."""

import json
from typing import NamedTuple

import pytest

from tests.support.app import causes, classes, job, judged, merge, release, takes
from tests.support.laravel import APP
from tests.support.php import COMPOSER

COMMAND = r"""class Prune extends \Illuminate\Console\Command {
    protected $signature = '%s'; function handle() {} }"""
PRUNE = COMMAND % "logs:prune {--days=}"
PROVIDER = r"Artisan::registerCommand(new App\Prune);"
MAIL = "class Bill extends Mailable implements ShouldQueue { use Queueable, SerializesModels; %s }"
SEND = r"Mail::to('a@example.com')->send(new App\Bill(%s));"
NAMES_IT = MAIL % "function __construct($view) { $this->view($view, ['sum' => 1]); }"
KEEPS_IT = MAIL % (takes("private string $name") + "function build() { $this->view($this->name); }")
DECLARES_IT = MAIL % "public $view = 'bill'; function __construct() { $this->with(['sum' => 1]); }"
BILL, MOVED = "resources/views/bill.blade.php", "resources/views/moved.blade.php"
TABLES = """foreach (['users', 'teams'] as $table) {
    DB::statement("create table $table (id int)"); DB::insert("insert into $table values (1)"); }"""
USER = "class User extends Model { function team() { return $this->hasOne(Team::class, 'id'); } }"
TEAM = "class Team extends Model { function %s() { return $this->hasOne(User::class, 'id'); } }"
TILL = "class Till { static function go($team) {\n dispatch(fn () => $team->owner());\n} }"
ROW = job(takes("public array $row"), "%s")
WITH_ROW = r"dispatch(new App\Report(['id' => 1, 'canary' => 2, 'to' => ['name' => 'canary']]));"
FORMAT = "enum Format: string { case Csv = 'csv'; }"
WIDE = "public Format|string $format; function __construct(Format $format) { $this->format = $format; }"


class Story(NamedTuple):
    before: dict
    code: str
    after: dict
    cause: tuple | None


def command(given, signature, member=None):
    cause = member and ("command-changed", "Prune", member)
    return Story(classes(PRUNE), f"Artisan::queue({given});", classes(COMMAND % signature), cause)


def mail(mailable, given, after, cause=None):
    return Story(classes(mailable) | {BILL: "Hello", MOVED: "Hello"}, SEND % given, after, cause)


def row(reads, member=None):
    cause = member and ("array-key-missing", "Report", member)
    return Story(classes(ROW % "$this->row['id']"), WITH_ROW, classes(ROW % reads), cause)


GONE = ("view-removed", "Bill", "bill")
STORIES = {
    "command renamed": command("'logs:prune'", "logs:clear", "logs:prune"),
    "option removed": command("'logs:prune', ['--days' => 'canary']", "logs:prune", "logs:prune --days"),
    "option on a line": command("'logs:prune --days=canary'", "logs:prune", "logs:prune --days"),
    "option that is not given": command("'logs:prune'", "logs:prune"),
    "new argument": command("'logs:prune'", "logs:prune {disk}", "logs:prune disk"),
    "a command of the framework's": command("'list'", "logs:clear"),
    "view deleted": mail(NAMES_IT, "'bill'", {BILL: None}, GONE),
    "another view deleted": mail(NAMES_IT, "'moved'", {BILL: None}),
    "view kept in a property": mail(KEEPS_IT, "'bill'", {BILL: None}, GONE),
    "view that the worker now replaces": mail(
        NAMES_IT, "'bill'", {BILL: None} | classes(MAIL % "function build() { $this->view('moved'); }")
    ),
    "view data": mail(
        DECLARES_IT,
        "",
        {BILL: "{{ $tax }}"} | classes(DECLARES_IT.replace("1]", "1, 'tax' => 2]")),
        ("view-data-missing", "Bill", "tax"),
    ),
    "view data that is guarded": mail(
        DECLARES_IT, "", {BILL: "{{ $tax ?? $sum }}"} | classes(DECLARES_IT.replace("1]", "1, 'tax' => 2]"))
    ),
    "second step of a relation": Story(
        classes(USER, TEAM % "owner", job(takes("public User $user"))),
        TABLES + r"dispatch(new App\Report(App\User::with('team.owner')->first()));",
        classes(TEAM % "boss"),
        ("relation-removed", "Team", "owner"),
    ),
    "second step that is not loaded": Story(
        classes(USER, TEAM % "owner", job(takes("public User $user"))),
        TABLES + r"dispatch(new App\Report(App\User::with('team')->first()));",
        classes(TEAM % "boss"),
        None,
    ),
    "method of what a closure captured": Story(
        classes(USER, TEAM % "owner", TILL),
        TABLES + r"App\Till::go(App\Team::first());",
        classes(TEAM % "boss", TILL.replace("owner", "boss")),
        ("method-removed", "Team", "owner"),
    ),
    "array key": row("$this->row['mode']", "row.mode"),
    "array key further down": row("$this->row['to']['mail']", "row.to.mail"),
    "array key that is there": row("$this->row['to']['name']"),
    "array key that is guarded": row("$this->row['mode'] ?? 1"),
    "scalar parameter of handle": Story(
        classes(job("")),
        r"dispatch(new App\Report);",
        classes(job("").replace("handle()", "handle(int $id)")),
        ("signature-changed", "Report", "handle"),
    ),
    "handle removed": Story(
        classes(job("")),
        r"dispatch(new App\Report);",
        classes(job("").replace("handle()", "run()")),
        ("method-removed", "Report", "handle"),
    ),
    "string read as an enum": Story(
        classes(FORMAT, job(takes("public string $format"), "$this->format")),
        r"dispatch(new App\Report('csv'));",
        classes(job(WIDE, "$this->format->value")),
        ("value-unhandled", "Report", "format"),
    ),
}


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_the_verdict_is_what_the_worker_does(repo, laravel, story):
    repo.write(story.before)
    release(repo, laravel)
    payloads = laravel.dispatch(repo.path, story.code)
    assert judged(repo, payloads)["payloads"]["current"] == len(payloads) == 1

    repo.write(story.after)
    for _ in ("before the merge", "after it"):
        report = judged(repo, payloads)
        assert (causes(report), "canary" in str(report)) == ([story.cause] if story.cause else [], False)
        merge(repo)
    boot = PROVIDER if "app/Prune.php" in story.before else ""
    printed = laravel.run(repo.path, f"{boot} require '{APP / 'work.php'}';")
    assert bool(json.loads(printed)[0]["error"]) == bool(story.cause), printed


def test_a_value_that_is_lost_behind_a_default(repo, laravel):
    by_id = "public ?int $userId = null; function __construct(int $userId) { $this->userId = $userId; }"
    release(repo, laravel, USER, job(takes("public User $user"), "$this->user->id"))
    payloads = laravel.dispatch(repo.path, TABLES + r"dispatch(new App\Report(App\User::first()));")
    repo.write(classes(job(by_id, "User::findOrFail($this->userId)->id")))
    for _ in ("before the merge", "after it"):
        assert judged(repo, payloads)["payloads"]["failing"] == 1
        merge(repo)
    assert laravel.work(repo.path)[0].error


def test_a_shim_is_an_old_format(repo, laravel):
    release(repo, laravel, job(""))
    payloads = laravel.dispatch(repo.path, r"dispatch(new App\Report);")
    repo.write(classes(job("", name="Export"), "class Report extends Export {}"))
    assert [(each["needs"], each["class"]) for each in judged(repo, payloads)["old_format"]] == [
        ("class", "App\\Report")
    ]
    repo.write(classes("class Till { function go() { dispatch(new Report); } }"))
    assert judged(repo, payloads)["retirable"]


def text(value):
    return f's:{len(value)}:"{value}";'


def an_object(name, **members):
    body = "".join(text(key.replace("_", "\0*\0")) + value for key, value in members.items())
    return f'O:{len(name)}:"{name}":{len(members)}:{{{body}}}'


def morph_map(**models):
    entries = ", ".join(f"'{alias}' => {model}::class" for alias, model in models.items())
    return rf"""class Boot extends \Illuminate\Support\ServiceProvider {{ function boot() {{
        \Illuminate\Database\Eloquent\Relations\Relation::enforceMorphMap([{entries}]);
        \Illuminate\Contracts\Database\ModelIdentifier::useMorphMap(); }} }}"""


@pytest.mark.parametrize(
    ("after", "rule"),
    [
        ([morph_map(member="User")], "morph-alias-removed"),
        ([morph_map(user="Team"), TEAM % "team", job(takes("public $user"))], "morph-alias-removed"),
        (["class User extends Model {}"], "relation-removed"),
        ([job(takes("public Team $user"))], "type-changed"),
        ([morph_map(member="User", user="User")], None),
        (["User", USER.replace("class User", "class Member"), morph_map(user="Member")], None),
    ],
    ids=["renamed", "another model", "its relation", "its type", "kept", "the model moved"],
)
def test_a_morph_alias(repo, after, rule):
    """Laravel 12.50 brought these, so the payload is written by hand."""
    report = job(takes("public User $user"))
    repo.commit({"composer.json": COMPOSER, **classes(USER, TEAM % "owner", report, morph_map(user="User"))})
    members = {"class": text("user"), "id": "i:1;", "relations": f"a:1:{{i:0;{text('team')}}}"}
    payload = an_object(
        "App\\Report", user=an_object(r"Illuminate\Contracts\Database\ModelIdentifier", **members)
    )
    assert judged(repo, [payload])["retirable"]
    if after[0] == "User":
        repo.write({"app/User.php": None})
        after = [*after[1:], report.replace("User", "Member")]
    repo.write(classes(*after))
    assert [found["rule"] for found in judged(repo, [payload])["findings"]] == ([rule] if rule else [])


@pytest.mark.parametrize(
    ("stored", "signature", "severity"),
    [
        (["i:7;", "b:1;"], "int $id, bool $prune = false", "unverified"),
        (["i:7;", "b:0;"], "int $id, bool $prune = false", None),
        (["i:7;"], "int $id, bool $prune = false", None),
        (["i:7;"], "int $id, bool $prune", "breaking"),
        (["i:7;"], "array $id", "breaking"),
        (["a:0:{}"], "array $id", None),
    ],
)
def test_an_action_is_judged_by_the_arguments_that_it_holds(repo, stored, signature, severity):
    action = r"class Ship { use \Lorisleiva\Actions\Concerns\AsJob; function handle(%s) {} }"
    repo.commit({"composer.json": COMPOSER, **classes(action % "int $id")})
    given = f"a:{len(stored)}:{{{''.join(f'i:{at};{value}' for at, value in enumerate(stored))}}}"
    name = r"Lorisleiva\Actions\Decorators\JobDecorator"
    payload = an_object(name, _actionClass=text("App\\Ship"), _parameters=given)
    repo.write(classes(action % signature))
    report = judged(repo, [payload])
    assert [found["severity"] for found in report["findings"]] == ([severity] if severity else [])
    assert "`true`" not in str(report)
    merge(repo)
    assert judged(repo, [payload])["status"] == (severity == "breaking")

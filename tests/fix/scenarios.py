"""Small edits, each in a namespace of its own, so that many share one repository and one run."""

import re
from typing import NamedTuple

from tests.support.php import COMPOSER

IMPORTS = [
    r"Illuminate\Bus\Queueable",
    r"Illuminate\Contracts\Queue\ShouldQueue",
    r"Illuminate\Database\Eloquent\Model",
    r"Illuminate\Notifications\Notification",
    r"Illuminate\Queue\Attributes\WithoutRelations",
    r"Illuminate\Queue\InteractsWithQueue",
    r"Illuminate\Queue\SerializesModels",
    r"Illuminate\Support\Collection",
]
MODELS = "use InteractsWithQueue, Queueable, SerializesModels;"
NATIVE = "use InteractsWithQueue, Queueable;"
ROW = "class Row extends Model { protected $guarded = []; public $timestamps = false; }"
_TABLE = "app('db')->statement('create table if not exists rows (id integer primary key, name text)')"
FIRST_ROW = f"{_TABLE} ? Row::firstOrCreate(['name' => 'first']) : null"
ROWS = [f"new Job({FIRST_ROW})"]


class Scenario(NamedTuple):
    """Classes as source text. `kept` are the same on both sides."""

    before: list
    after: list
    kept: list = ()
    # Expressions that the old code and the new code queue.
    old: list = ("new Job(1)",)
    new: list = ("new Job(1)",)
    # What old payloads must record, if the new code records more than the old did.
    old_records: list | None = None


def job(members, reads="", name="Job", traits=MODELS, extends=""):
    head = f"class {name}{extends and ' extends '}{extends} implements ShouldQueue"
    handle = f"public function handle()\n    {{\n        record({reads});\n    }}" if reads else ""
    return f"{head}\n{{\n" + "\n\n".join(f"    {part}" for part in (traits, members, handle) if part) + "\n}"


def ctor(parameters, body=""):
    return f"public function __construct({parameters})" + (
        f"\n    {{\n        {body}\n    }}" if body else " {}"
    )


def replaced(classes, *pairs, **rest):
    """The scenario in which some text of these classes is replaced."""
    after = classes
    for old, new in pairs:
        assert any(old in text for text in after), old
        after = [text.replace(old, new) for text in after]
    return Scenario(classes, after, **rest)


def files(folder, classes):
    def whole(text):
        imports = "".join(f"use {name};\n" for name in IMPORTS if name.rpartition("\\")[2] in text)
        return f"<?php\n\nnamespace App\\{folder};\n\n{imports}\n{text}\n"

    named = ((re.search(r"(?:class|trait|enum|interface) (\w+)", text)[1], text) for text in classes)
    return {f"app/{folder}/{name}.php": whole(text) for name, text in named}


def side(scenarios, which):
    listed = (files(name, [*getattr(s, which), *s.kept]) for name, s in scenarios.items())
    return {path: text for found in listed for path, text in found.items()}


def release(repo, scenarios, composer=COMPOSER):
    repo.commit({"composer.json": composer, **side(scenarios, "before")})


def edit(repo, scenarios):
    repo.write(dict.fromkeys(side(scenarios, "before")) | side(scenarios, "after"))


def contents(repo):
    return {path: path.read_bytes() for path in (repo.path / "app").rglob("*") if path.is_file()}


def breaking(repo):
    return [found for found in repo.findings() if found["severity"] != "rollout"]


def folder(finding):
    return finding["class"].split("\\")[1]


def accepting(findings):
    return [word for found in findings if found["question"] for word in ("--accept", found["class"])]


def prove(repo, laravel, scenarios, asked=()):
    """On real Laravel, old payloads give the old result and new jobs the new one.

    The scenarios in `asked` take `--accept`, and no others. Returns what `fix` says.
    """

    def write(which):
        jobs = {
            (name, code): re.sub(r"\b(new (?=[A-Z])|(?=[A-Z]\w+::))", rf"\1App\\{name}\\", code)
            for name, scenario in scenarios.items()
            for code in getattr(scenario, which)
        }
        payloads = dict(zip(jobs, laravel.write_many(repo.path, [*jobs.values()]), strict=True))
        assert all(payloads.values()), [key for key, payload in payloads.items() if not payload]
        return payloads

    def fire(payloads):
        outcomes = laravel.fire_many(repo.path, [*payloads.values()])
        return {
            key: outcome.error or outcome.recorded for key, outcome in zip(payloads, outcomes, strict=True)
        }

    release(repo, scenarios, laravel.versions.composer_json())
    queued = write("old")
    old_results = fire(queued)
    for name, scenario in scenarios.items():
        for code, record in zip(scenario.old, scenario.old_records or (), strict=False):
            old_results[name, code] = [record]
    edit(repo, scenarios)
    new_results = fire(write("new"))
    assert all(
        result and isinstance(result, list) for result in [*old_results.values(), *new_results.values()]
    )
    broken = {name for (name, code), result in fire(queued).items() if result != old_results[name, code]}
    assert broken == set(scenarios)

    found = breaking(repo)
    assert all(each["mendable"] or each["question"] for each in found), repo.queuesafe("fix").stdout
    questions = {folder(each): each["question"] for each in found if each["question"]}
    assert questions.keys() == set(asked), {
        name: questions.get(name) for name in questions.keys() ^ set(asked)
    }
    fixed = repo.queuesafe("fix", *accepting(found))
    assert fixed.returncode == 0, fixed.stdout + fixed.stderr
    assert fire(queued) == old_results
    assert fire(write("new")) == new_results
    saved = contents(repo)
    assert repo.queuesafe("fix").stdout == "Nothing to fix: no finding closes the gate.\n"
    assert contents(repo) == saved
    return fixed.stdout


def assert_left_alone(repo, cases):
    """Each case is a scenario, and a part of the reason or of the question."""
    scenarios = {name: scenario for name, (scenario, _) in cases.items()}
    release(repo, scenarios)
    edit(repo, scenarios)
    saved = contents(repo)
    found = breaking(repo)
    mendable = {folder(each) for each in found if each["mendable"]}
    assert not mendable, mendable
    result = repo.queuesafe("fix")
    assert result.returncode == 1, result.stdout + result.stderr
    said = {name: [line for line in result.stdout.splitlines() if f" app/{name}/" in line] for name in cases}
    wrong = {name: said[name] for name, (_, why) in cases.items() if why not in "".join(said[name])}
    assert not wrong, wrong
    assert contents(repo) == saved

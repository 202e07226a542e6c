"""On real Laravel, with event discovery on, each recipe keeps old jobs right and runs new ones once."""

# ruff: noqa: E501

import json
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from queuesafe.judging.registry import rule_names
from queuesafe.lessons import lesson_for
from tests.rules.lessons.test_lessons import files_of

TABLES = """
    create table users (id integer primary key, uuid text, name text);
    create table orders (id integer primary key);
    create table lines (id integer primary key, order_id integer);
    insert into users values (7, 'u7', 'Ann');
    insert into orders values (7);
    insert into lines values (1, 7), (2, 7);
"""
LINE = "<?php namespace App\\Models; class Line extends \\Illuminate\\Database\\Eloquent\\Model {}"
CLASSES = {
    "Jobs": "Report Export Greet SnapshotReport",
    "Models": "User Order",
    "Events": "OrderPaid UserJoined TagSaved",
    "Services": "Reports Sender",
    "Http": "Checkout",
    "Actions": "StartReports",
    "Enums": "Format",
    "Values": "Money",
    "Mail": "Welcome",
}
IMPORTS = "".join(
    f"use App\\{folder}\\{name};" for folder, names in CLASSES.items() for name in names.split()
)


class Run(NamedTuple):
    """What the old code and the recipe's code queue, and for each job what it then records."""

    old: str
    old_records: list
    new: str = ""
    new_records: list | None = None


def report(old, old_sees, new=None, new_sees=None, name="Report"):
    new_run = (f"{name}::dispatch({new})", [[new_sees]]) if new else ()
    return Run(f"Report::dispatch({old})", [[old_sees]], *new_run)


def mail(old, new):
    queue = "Mail::to('a@example.com')->queue(new Welcome('Ann'))"
    return Run(queue, [[[old]]], queue, [[[new]]])


PAID = Run("event(new OrderPaid(7))", [[[7]]])
OLD_FORMAT = "Queue::pushRaw(json_encode(['uuid' => 'a', 'job' => 'Illuminate\\Queue\\CallQueuedHandler@call', 'data' => ['commandName' => Report::class, 'command' => 'O:15:\"App\\Jobs\\Report\":1:{s:2:\"id\";i:7;}']]))"
USER = Run("Report::dispatch(User::first())", [[]])
RUNS = {
    "array-key-missing": Run(
        "(new Reports)->request(7, 'de')", [[[7, "en"]]], "Report::dispatch(['id' => 8, 'locale' => 'de'])", [[[8, "de"]]]
    ),
    "class-not-instantiable": report("7", [7]),
    "class-removed": report("7", [7], "8", [8], "Export"),
    "class-unreadable": report("7", [7]),
    "closure-broken": Run("(new Checkout)->pay(7)", [[]]),
    "column-renamed": Run("event(new UserJoined(User::first()))", [[["Ann"]]]),
    "command-changed": Run("Artisan::queue('tidy', ['--deep' => true])", [[[True]]], "Artisan::queue('reports:clean')", [[[False]]]),
    "connection-removed": Run("(new Sender)->send()", [[], []]),
    "constructor-only-default": report("7", [7, "csv"], "8, 'pdf'", [8, "pdf"]),
    "default-changed": report("7", [7, "csv"], "8", [8, "pdf"]),
    "enum-case-removed": report("7, Format::Xls", [7, "xls"], "8, Format::Xlsx", [8, "xlsx"]),
    "fixture-broken": Run(OLD_FORMAT, [[[7, "csv"]]], "Report::dispatch(8)", [[[8, "pdf"]]]),
    "interface-removed": Run("event(new TagSaved)", [[]], "event(new TagSaved)", []),
    "key-mapping-removed": Run(OLD_FORMAT, [[[7]]], "Report::dispatch(8)", [[[8]]]),
    "method-removed": PAID,
    "model-connection-removed": USER,
    "model-key-changed": USER,
    "morph-alias-removed": USER,
    "private-state-lost": report("7", [7], "8", [8], "Export"),
    "property-missing": report("7", [7, "csv"], "8, 'pdf'", [8, "pdf"]),
    "property-not-restorable": report("new Money(7, 'a')", [7], "new Money(8)", [8]),
    "property-renamed": report("7", [7]),
    "queue-abandoned": Run("Report::dispatch(7)", [[]]),
    "queue-trait-removed": Run("(new StartReports)()", [[[1]], [[2]]]),
    "queue-unserved": Run("Report::dispatch(7)", [[]]),
    "relation-removed": report("Order::first()", [2]),
    "serialization-changed": report("Order::first()", [7], "Order::first()", [7], "SnapshotReport"),
    "signature-changed": PAID,
    "type-changed": report("7", [[7]], "[8, 9]", [[8, 9]]),
    "value-ignored": report("7", [7, False]),
    "value-lost": Run("Greet::dispatch(User::first())", [[[7]]], "Greet::dispatch(7)", [[[7]]]),
    "value-unhandled": report("'csv'", ["csv"], "Format::Csv", ["csv"]),
    "view-data-missing": mail("Hello, Ann.", "Hello, Ann. Your plan is gold."),
    "view-removed": mail("Hello, Ann.", "Hello, Ann."),
    "visibility-changed": report("7", [7]),
    "wrong-default": report("7", [7, "pdf"], "8, 'csv'", [8, "csv"]),
}  # fmt: skip
# These recipes change no code that a worker runs, or need a second Laravel or a package.
NOT_RUN = {"fixture-changed", "package-removed", "upgrade-breaks"}
# Here the edit harms something else than an old job's result: a new job, an old worker or a batch's count.
OLD_JOB_RUNS_ANYWAY = {"queue-unserved", "value-ignored", "queue-trait-removed"}


class App:
    def __init__(self, repo, laravel):
        self.repo, self.laravel = repo, laravel
        composer = json.loads(laravel.versions.composer_json())
        composer["autoload"]["files"] = ["application.php"]
        support = Path(__file__).with_name("application.php").read_text()
        repo.commit({"composer.json": json.dumps(composer), "application.php": support})
        laravel.configure({"app.providers.999": "LessonProvider"})

    def reset(self, files):
        self.repo.git("clean", "-fdq")
        self.run(
            "Schema::dropIfExists('users'); Schema::dropIfExists('orders'); Schema::dropIfExists('lines')"
        )
        self.run(f'DB::table("jobs")->delete(); DB::unprepared("{TABLES}")')
        self.deploy({"app/Models/Line.php": LINE} | files)

    def deploy(self, files):
        self.repo.write(files)
        shutil.rmtree(self.laravel.home / "views", ignore_errors=True)
        if any("migrations" in path for path in files):
            self.run("DB::statement('alter table users rename column name to full_name')")

    def run(self, code):
        return self.laravel.run(self.repo.path, f"{IMPORTS} {code};")

    def work(self):
        """With the queues of the project's own worker, if it declares one."""
        file = self.repo.path / "deploy/worker.conf"
        if file.exists():
            outcomes = self.laravel.queue_work(self.repo.path, re.search(r"--queue=\S+", file.read_text())[0])
        else:
            outcomes = self.laravel.work(self.repo.path)
        return [outcome.error or outcome.recorded for outcome in outcomes]


def test_every_recipe_is_listed():
    assert {*RUNS, *NOT_RUN} == {*rule_names()}


@pytest.mark.parametrize("rule", RUNS)
def test_the_recipe_on_real_laravel(repo, laravel, rule):
    app, lesson, run = App(repo, laravel), lesson_for(rule), RUNS[rule]
    new, new_records = run.new or run.old, run.old_records if run.new_records is None else run.new_records
    if rule == "morph-alias-removed":
        has_it = "method_exists(Illuminate\\Contracts\\Database\\ModelIdentifier::class, 'useMorphMap')"
        if not app.run(f"echo {has_it}"):
            pytest.skip("payloads hold morph aliases from Laravel 12.50")

    def after_old_jobs(code):
        app.reset(files_of(lesson.before, lesson))
        app.run(run.old)
        app.deploy(files_of(code, lesson))
        return app.work()

    assert (after_old_jobs(lesson.after) == run.old_records) == (rule in OLD_JOB_RUNS_ANYWAY)
    assert after_old_jobs(lesson.releases[0].code) == run.old_records
    # What one release queues runs on that release, and on the next.
    for release in [None, *lesson.releases[1:]]:
        app.run(new)
        app.deploy(files_of(release.code, lesson) if release else {})
        assert app.work() == new_records
    app.run(new)
    assert app.work() == new_records


@pytest.mark.parametrize("old", ["Listeners/Receipt", "Listeners/Old/SendReceipt"])
def test_a_moved_listener_gets_no_alias_and_the_advised_binding_works(repo, laravel, old):
    app, lesson = App(repo, laravel), lesson_for("method-removed")
    now = files_of(lesson.before, lesson)
    folder, _, name = old.rpartition("/")
    was = now["app/Listeners/SendReceipt.php"].replace("class SendReceipt", f"class {name}")
    was = was.replace("namespace App\\Listeners", "namespace App\\" + folder.replace("/", "\\"))
    repo.commit({"app/Events/OrderPaid.php": now["app/Events/OrderPaid.php"], f"app/{old}.php": was})
    app.run(PAID.old)
    repo.write({f"app/{old}.php": None} | now)

    refused = repo.queuesafe("fix", "--diff", "--accept", name)
    assert refused.stdout == "" and "every new event twice" in refused.stderr
    [finding] = [found for found in repo.findings() if found["blocks"]]
    [binding] = re.findall(r"`(\$this->app->bind.*?)`", json.dumps(finding).encode().decode("unicode_escape"))
    provider = "class AppServiceProvider extends \\Illuminate\\Support\\ServiceProvider"
    code = f"<?php namespace App\\Providers; {provider} {{ function register() {{ {binding} }} }}"
    repo.write({"app/Providers/AppServiceProvider.php": code})
    assert repo.queuesafe("check").returncode == 0
    app.run(PAID.old)
    assert app.work() == [[[7]], [[7]]]

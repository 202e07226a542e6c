import json

import pytest

from tests.retention.conftest import Past, day
from tests.retention.test_support import STEPS
from tests.support.cases import sides

PROJECT = """
--- Money
class Money { public function __construct(public Currency $currency) {} }
--- Currency
enum Currency { case Euro; }
--- Unused
class Unused { public Money $money; }
--- Jobs/Charge
class Charge implements ShouldQueue { use Queueable;
    public function __construct(public Money $amount) { $this->onQueue('billing'); }
    public function handle() {} }
--- Jobs/Sweep
class Sweep implements ShouldQueue { use Queueable; public function handle() {} }
--- Events/Paid
class Paid { public function __construct(public Money $total) {} }
--- Listeners/Receipt
class Receipt implements ShouldQueue { public function handle(Paid $event) {} }
--- deploy/worker.conf
command=php artisan queue:work
"""


@pytest.fixture
def project(repo):
    repo.commit(sides(PROJECT)[0])
    return repo


def listed(repo, *args, **options):
    return json.loads(repo.queuesafe("list", *args, "--format", "json", **options).stdout)


def test_the_text(project):
    assert project.queuesafe("list").stdout == (
        "Queued, with the connection and queue:\n"
        "  job       App\\Jobs\\Charge        database:billing (no worker)\n"
        "  job       App\\Jobs\\Sweep         database:default\n"
        "  listener  App\\Listeners\\Receipt  database:default\n"
        "\n"
        "Stored inside or beside those, with the shortest trail:\n"
        "  enum    App\\Currency     Charge -> $amount -> $currency -> Currency\n"
        "  event   App\\Events\\Paid  Receipt -> (event) -> Paid\n"
        "  object  App\\Money        Charge -> $amount -> Money\n"
        "\n"
        "Production workers:\n"
        "  deploy/worker.conf  database:default\n"
        "  queue-abandoned is on.\n"
        "  queue-unserved is on.\n"
        "\n"
        "2 jobs, 1 listener, 1 enum, 1 event and 1 object. `queuesafe list CLASS` shows every trail of one.\n"
    )


@pytest.mark.parametrize("name", ["Money", "money", "App\\Money", "\\App\\Money", "App/Money"])
def test_one_class_comes_with_every_trail(project, name):
    assert project.queuesafe("list", name).stdout == (
        "App\\Money  object\n"
        "  file:   app/Money.php\n"
        "  queue:  database:billing (no worker)\n"
        "  queue:  database:default\n"
        "  via:    Charge -> $amount -> Money\n"
        "  via:    Receipt -> (event) -> $total -> Money\n"
    )


def test_the_json(project):
    assert listed(project, "Currency") == {
        "classes": [
            {
                "class": "App\\Currency",
                "kind": "enum",
                "path": "app/Currency.php",
                "line": 6,
                "queues": [
                    {"connection": "database", "queue": "billing", "has_worker": False},
                    {"connection": "database", "queue": "default", "has_worker": True},
                ],
                "trail": "Charge -> $amount -> $currency -> Currency",
                "stored_in": ["App\\Jobs\\Charge", "App\\Listeners\\Receipt"],
                "doubt": None,
            }
        ],
        "old_formats": [],
        "workers": [{"connection": "database", "queue": "default", "path": "deploy/worker.conf", "line": 1}],
        "worker_rules": [
            {"rule": "queue-abandoned", "on": True, "reason": None},
            {"rule": "queue-unserved", "on": True, "reason": None},
        ],
    }


def test_no_shortcut_changes_the_list(project):
    assert listed(project, env={"QUEUESAFE_EXHAUSTIVE": "1"}) == listed(project)


def test_the_work_tree_counts_unless_a_commit_is_named(project):
    project.write({"app/Jobs/Sweep.php": None})
    counts = [len(listed(project, *flags)["classes"]) for flags in ((), ("--head", "HEAD"))]
    assert counts == [5, 6]


def test_it_works_before_the_first_commit(repo):
    repo.write(sides(PROJECT)[0])
    assert len(listed(repo)["classes"]) == 6


@pytest.mark.parametrize(
    ("name", "status", "text"),
    [("Unused", 1, "puts Unused in a queue"), ("Mony", 2, "declares no class `Mony`"), ("", 2, "no class")],
)
def test_a_class_that_is_not_stored(project, name, status, text):
    result = project.queuesafe("list", name)
    assert result.returncode == status and text in result.stdout + result.stderr


@pytest.mark.parametrize(("ago", "fate"), [(10, f"can go from {day(-80)}"), (100, "can go now")])
def test_old_support_comes_with_its_day(repo, ago, fate):
    old, both, _, _ = STEPS["an alias"]
    Past(repo).commit(400, old)
    Past(repo).commit(ago, both)
    assert f"alias, for the name App\\Jobs\\Report  {fate}\n" in repo.queuesafe("list").stdout
    assert [each["removable"] for each in listed(repo)["old_formats"]] == [ago == 100]


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (
            {"deploy/worker.conf": None},
            "queue-abandoned is off: this repository declares no production worker.",
        ),
        (
            {"deploy/worker.conf": "command=php artisan queue:work --queue=$QUEUES"},
            "queue-abandoned is off: the worker at deploy/worker.conf:1 may read any queue.",
        ),
        (
            {"queuesafe.toml": 'disable = ["queue-unserved"]'},
            "queue-unserved is off: the settings disable it.",
        ),
    ],
)
def test_says_why_a_rule_about_workers_is_off(project, files, line):
    project.commit(files)
    assert f"  {line}\n" in project.queuesafe("list").stdout


def test_a_queued_command_is_listed(project):
    command = """
--- Console/Tidy
class Tidy extends \\Illuminate\\Console\\Command { protected $signature = 'app:tidy'; }
--- routes/web.php
<?php Illuminate\\Support\\Facades\\Artisan::queue('app:tidy')->onQueue('chores');
"""
    project.commit(sides(command)[0])

    assert project.queuesafe("list", "Tidy").stdout == (
        "App\\Console\\Tidy  command\n  file:   app/Console/Tidy.php\n  queue:  database:chores (no worker)\n"
    )
    assert "App\\Console\\Tidy" in project.queuesafe("list").stdout

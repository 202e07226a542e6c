"""The cases about closures and stored models, on a real worker: all but the `safe` ones go wrong there."""

import json
from pathlib import Path

import pytest

from tests.support.cases import read_cases

FILES = [Path(__file__).with_name("cases") / name for name in ("queued_closures.txt", "stored_models.txt")]
CASES = [case for file in FILES for case in read_cases(file.read_text("utf-8"))]
TABLES = """
DB::statement('create table users (id, name text)');
DB::statement('create table teams (id, title text)');
DB::insert("insert into users values (1, 'Ada')");
"""
MIGRATE = "foreach (glob('database/migrations/*.php') as $file) { (require $file)->up(); }"
GO = r"app(App\Flow::class)->go();"


def deploy(repo, laravel, files):
    composer = json.loads(laravel.versions.composer_json())
    composer["autoload"]["files"] = [path for path in files if path.endswith("helpers.php")]
    repo.write(files | {"composer.json": json.dumps(composer)})
    if "config/database.php" in files:
        # Every connection leads to the one database.
        settings = json.loads(laravel.run(repo.path, "echo json_encode(require 'config/database.php');"))
        sqlite = {"driver": "sqlite", "database": str(laravel.home / "database.sqlite")}
        laravel.configure(
            {"database": settings | {"connections": dict.fromkeys(settings["connections"], sqlite)}}
        )
    laravel.run(repo.path, MIGRATE)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_label_is_what_the_worker_does(repo, laravel, case):
    deploy(repo, laravel, case.before)
    laravel.dispatch(repo.path, TABLES + GO)
    meant = laravel.work(repo.path)
    laravel.dispatch(repo.path, GO)

    deploy(repo, laravel, case.after)

    assert not any(outcome.error for outcome in meant)
    assert (laravel.work(repo.path) == meant) == (case.expected == ["safe"])

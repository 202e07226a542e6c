"""Real PHP and real Laravel, with a database queue in SQLite.

A project is any folder with a composer.json. Each call is a new process that loads the project as it is then:

    laravel.dispatch(repo.path, r"dispatch(new App\\Jobs\\Report(7));")
    repo.write({REPORT: EDITED_JOB})
    assert laravel.work(repo.path) == [Outcome(recorded=[[7]], error=None)]

QUEUESAFE_LARAVEL names the vendor/autoload.php of a Composer install (Laravel 10 or later) to use in place of
what scripts/fetch-laravel gets, and QUEUESAFE_PHP names another interpreter.
"""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.repo import ROOT

APP = Path(__file__).with_name("laravel_app")
AUTOLOAD = Path(os.environ.get("QUEUESAFE_LARAVEL") or ROOT / ".cache/laravel/autoload.php").absolute()
PHP = os.environ.get("QUEUESAFE_PHP") or "php"
EXTENSIONS = ("dom", "mbstring", "pdo_sqlite")


class Unavailable(Exception):
    """PHP or Laravel is missing."""


class Versions(NamedTuple):
    laravel: str
    php: str

    def composer_json(self):
        """For a project in app/ that requires exactly these versions."""
        php = ".".join(self.php.split(".")[:2]) + ".*"
        require = {"php": php, "laravel/framework": self.laravel}
        return json.dumps({"require": require, "autoload": {"psr-4": {"App\\": "app/"}}}) + "\n"


class Outcome(NamedTuple):
    """One try of one job: the arguments of each call to `record(...)`, and `Class: message` if it threw."""

    recorded: list
    error: str | None


@cache
def versions_under_test():
    if not shutil.which(PHP):
        raise Unavailable(f"{PHP} is not installed; install PHP 8.2 or later, or set QUEUESAFE_PHP")
    if not AUTOLOAD.is_file():
        raise Unavailable(f"{AUTOLOAD} is missing; run scripts/fetch-laravel, or set QUEUESAFE_LARAVEL")
    probe = r"require $argv[1]; echo json_encode([Illuminate\Foundation\Application::VERSION, PHP_VERSION,"
    probe += " get_loaded_extensions()]);"
    result = subprocess.run([PHP, "-r", probe, AUTOLOAD], capture_output=True, text=True)
    if result.returncode:
        raise Unavailable(f"{PHP} cannot load {AUTOLOAD}: {result.stdout}{result.stderr}")
    framework, php, loaded = json.loads(result.stdout)
    if missing := [name for name in EXTENSIONS if name not in loaded]:
        raise Unavailable(f"{PHP} lacks these extensions: {', '.join(missing)}")
    return Versions(framework, php)


@cache
def require_extension(name):
    versions_under_test()
    if subprocess.run([PHP, "--ri", name], capture_output=True).returncode:
        raise Unavailable(f"{PHP} lacks the extension {name}")


class Laravel:
    """One application, whose database and caches live in the new folder `home`."""

    def __init__(self, home):
        self.versions = versions_under_test()
        self.home = home
        (home / "bootstrap/cache").mkdir(parents=True)
        self._config = {}
        self.configure({})
        with self._database() as database:
            database.executescript((APP / "schema.sql").read_text())

    def configure(self, values):
        """Sets configuration by dotted key, such as `queue.default`, for every later call."""
        self._config |= values
        (self.home / "config.json").write_text(json.dumps(self._config))

    def install(self, folder):
        """Makes a folder start as a deployed app does, with this configuration as its cached one."""
        shutil.copytree(APP / "skeleton", folder, dirs_exist_ok=True)
        variables = f"putenv('QUEUESAFE_LARAVEL={AUTOLOAD}'); putenv('LARAVEL_HOME={self.home}');"
        files = {
            "vendor/autoload.php": f"<?php {variables} require '{APP}/autoload.php';",
            "bootstrap/cache/config.php": "<?php return laravel_config()->all();",
            "storage/framework/.gitignore": "*",
        }
        files |= {} if (folder / "composer.json").exists() else {"composer.json": "{}"}
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content)

    def run(self, project, code):
        """Runs PHP statements in the booted application, and returns what they print."""
        script = self.home / "script.php"
        script.write_text(f"<?php\n{code}\n", encoding="utf-8", errors="surrogateescape")
        return self.run_file(project, script)

    def run_file(self, project, script, *args):
        result = self._php(project, APP / "run.php", script, *args)
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
        return result.stdout

    def dispatch(self, project, code):
        """Runs statements that queue something, and returns the raw payload of every waiting job."""
        self.run(project, code)
        return [row["payload"] for row in self.rows("jobs")]

    def rows(self, table):
        """The rows of `jobs`, `failed_jobs` or `job_batches`."""
        with self._database() as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(f"SELECT * FROM {table} ORDER BY rowid")]

    def work(self, project):
        """Empties the queue with Laravel's worker."""
        return [Outcome(**outcome) for outcome in json.loads(self.run_file(project, APP / "work.php"))]

    def queue_work(self, project, *args):
        """Runs `php artisan queue:work ARGS` until it finds no job."""
        printed = self.run_file(project, APP / "queue_work.php", *args)
        return [Outcome(**outcome) for outcome in json.loads(printed)]

    def write_many(self, project, expressions):
        """The payload of each job expression, or None where it throws. Quick, since nothing is queued."""
        return self._map(project, "write_many.php", expressions)

    def fire_many(self, project, payloads):
        """What comes of each raw payload. Quick, since nothing is queued."""
        return [Outcome(**outcome) for outcome in self._map(project, "fire_many.php", payloads)]

    def phpunit(self, project, *args):
        """Runs PHPUnit in the project. A test that needs a booted application calls `laravel_app()`."""
        return self._php(project, APP / "phpunit.php", "--do-not-cache-result", "--colors=never", *args)

    def _map(self, project, script, items):
        file = self.home / "items.json"
        file.write_text(json.dumps(items))
        return json.loads(self.run_file(project, APP / script, file))

    def _database(self):
        return closing(sqlite3.connect(self.home / "database.sqlite"))

    def _php(self, project, *args):
        return subprocess.run(
            [PHP, "-d", "memory_limit=-1", *args],
            cwd=project,
            env=os.environ | {"QUEUESAFE_LARAVEL": str(AUTOLOAD), "LARAVEL_HOME": str(self.home)},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )


@contextmanager
def or_skip():
    try:
        yield
    except Unavailable as reason:
        give_up = pytest.fail if os.environ.get("QUEUESAFE_REQUIRE_LARAVEL") == "1" else pytest.skip
        give_up(str(reason))


@pytest.fixture
def laravel(tmp_path_factory):
    with or_skip():
        return Laravel(tmp_path_factory.mktemp("laravel"))

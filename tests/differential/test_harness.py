"""The harness shows what Laravel does, which every other test on real Laravel takes on trust."""

import json

import pytest

from tests.support.laravel import Outcome

REPORT = "app/Report.php"
DISPATCH = r"dispatch(new App\Report(7))"


def report(members):
    return f"""<?php
namespace App;
class Report implements \\Illuminate\\Contracts\\Queue\\ShouldQueue
{{
    use \\Illuminate\\Bus\\Queueable, \\Illuminate\\Queue\\SerializesModels;
    public function __construct(public int $id) {{}}
    {members}
}}
"""


@pytest.fixture
def project(repo, laravel):
    job = report("public $format = 'csv'; public function handle() { record($this->id, $this->format); }")
    repo.write({"composer.json": laravel.versions.composer_json(), REPORT: job})
    return repo


def test_a_job_makes_the_round_trip_from_any_queue(project, laravel):
    laravel.dispatch(project.path, f"{DISPATCH}->onQueue('reports')->delay(600); {DISPATCH};")

    assert laravel.work(project.path) == [Outcome([[7, "csv"]], None)] * 2
    assert laravel.rows("jobs") == []


def test_the_laravel_under_test_leaves_defaults_out(project, laravel):
    [payload] = laravel.dispatch(project.path, f"{DISPATCH};")

    assert json.loads(payload)["data"]["command"] == r'O:10:"App\Report":1:{s:2:"id";i:7;}'


def test_a_warning_fails_the_job_as_in_production(project, laravel):
    [payload] = laravel.dispatch(project.path, f"{DISPATCH};")
    project.write({REPORT: report("public function handle() { record($this->format); }")})

    assert laravel.work(project.path) == [
        Outcome([], r"ErrorException: Undefined property: App\Report::$format")
    ]
    assert [row["payload"] for row in laravel.rows("failed_jobs")] == [payload]


def test_phpunit_sees_the_project_and_its_autoloaded_files(project, laravel):
    autoload = {"psr-4": {"App\\": "app/"}, "files": ["aliases.php"]}
    test = r"""<?php
class ReportTest extends PHPUnit\Framework\TestCase
{
    public function testRight() { $this->assertSame(7, (new OldReport(7))->id); }
    public function testWrong() { $this->assertSame(8, (new OldReport(7))->id); }
}
"""
    aliases = r"<?php class_alias(App\Report::class, 'OldReport');"
    project.write(
        {"composer.json": json.dumps({"autoload": autoload}), "aliases.php": aliases, "ReportTest.php": test}
    )

    assert "Tests: 2, Assertions: 2, Failures: 1." in laravel.phpunit(project.path, "ReportTest.php").stdout

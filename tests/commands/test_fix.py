import os
import re
import sys

import pytest

from tests.support.php import BROKEN_JOB, MENDABLE_JOB, PLAIN_JOB, REPORT, job
from tests.support.project import clone, released

DECLARED = "public string $format = 'csv';"
EXPORT = "app/Exports/Report.php"
MOVED = {REPORT: None, EXPORT: PLAIN_JOB.replace("App\\Jobs", "App\\Exports")}


@pytest.fixture
def project(repo):
    return released(repo)


def test_it_says_what_it_did_and_check_then_passes(project):
    project.write({REPORT: MENDABLE_JOB})
    (project.path / REPORT).chmod(0o750)
    result = project.queuesafe("fix", cwd="app")
    assert (result.returncode, result.stdout) == (
        0,
        f"fixed {REPORT}: declared `'csv'` as the default of $format, so old payloads get it.\n"
        "Edited 1 file; review and `git add`.\n",
    )
    assert project.queuesafe("check").returncode == 0
    assert project.git("status", "--short") == f"M {REPORT}"
    assert (project.path / REPORT).stat().st_mode & 0o777 == 0o750


def test_staged_keeps_unstaged_edits_and_the_index(project):
    project.stage({REPORT: MENDABLE_JOB})
    project.write({REPORT: MENDABLE_JOB + "// not staged\n"})
    assert project.queuesafe("fix", "--staged").returncode == 0
    fixed = project.read(REPORT)
    assert DECLARED in fixed and fixed.endswith("// not staged\n")
    assert project.git("show", f":{REPORT}") == MENDABLE_JOB.strip()
    assert "is not a finding in the work tree" in project.queuesafe("fix", "--staged").stdout
    assert project.read(REPORT) == fixed


def test_another_commit_is_never_written_over_the_work_tree(project):
    project.commit({REPORT: MENDABLE_JOB})
    project.git("switch", "-q", "main")
    assert "Nothing was changed" in project.queuesafe("fix", "--head", "feature").stdout
    assert project.read(REPORT) == PLAIN_JOB


def test_a_diff_needs_no_work_tree(project):
    project.commit({REPORT: MENDABLE_JOB})
    bare = clone(project, "--bare")
    result = bare.queuesafe("fix", "--diff", "--base", "main", "--head", "feature")
    assert result.stdout.startswith(f"--- a/{REPORT}\n") and f"+    {DECLARED}\n" in result.stdout
    assert "would fix" in result.stderr
    refused = bare.queuesafe("fix", "--base", "main", "--head", "feature")
    assert refused.returncode == 2 and "no work tree" in refused.stderr


def test_a_diff_creates_the_alias(project):
    project.commit(MOVED)
    assert project.run("git", "apply", stdin=project.queuesafe("fix", "--diff").stdout).returncode == 0
    assert "class_alias(\\App\\Exports\\Report::class, Report::class);" in project.read(REPORT)
    assert project.queuesafe("check").returncode == 0


def test_line_ends_that_git_converts_are_kept(project):
    project.git("config", "core.autocrlf", "true")
    project.write({REPORT: MENDABLE_JOB.replace("\n", "\r\n")})
    os.utime(project.path / REPORT, (1e9, 1e9))  # Git then trusts its index, which has line feeds.
    project.commit({})
    assert project.queuesafe("fix").returncode == 0
    fixed = project.read(REPORT)
    assert DECLARED in fixed and fixed.count("\n") == fixed.count("\r\n")


def test_an_edit_that_git_does_not_see_is_not_lost(project):
    project.commit({REPORT: MENDABLE_JOB})
    project.git("update-index", "--assume-unchanged", REPORT)
    project.write({REPORT: MENDABLE_JOB + "// mine\n"})
    assert "is not the file that was checked" in project.queuesafe("fix").stdout
    assert project.read(REPORT) == MENDABLE_JOB + "// mine\n"


@pytest.mark.parametrize("target", ["../outside", "inside"])
def test_it_never_writes_through_a_link(project, target):
    project.write(MOVED)
    folder = project.path / target
    folder.mkdir()
    (project.path / "app/Jobs").rmdir()
    (project.path / "app/Jobs").symlink_to(folder)
    result = project.queuesafe("fix")
    assert result.returncode == 1 and "leads through a symbolic link" in result.stdout
    assert not list(folder.iterdir())


def test_it_never_writes_outside_the_repository(project):
    autoload = (
        '{"autoload": {"psr-4": {"App\\\\Exports\\\\": "app/Exports", "App\\\\Jobs\\\\": "../outside"}}}'
    )
    project.write(MOVED | {"composer.json": autoload})
    assert "outside the repository" in project.queuesafe("fix").stdout
    assert not (project.path / "../outside").exists()


def test_an_alias_that_git_would_ignore_is_not_written(project):
    project.commit(MOVED | {".gitignore": "/app/Jobs/\n"})
    assert f"git ignores {REPORT}" in project.queuesafe("fix").stdout
    assert not (project.path / REPORT).exists()


def test_what_the_author_let_through_is_not_touched(project):
    ignore = "// @queuesafe-ignore constructor-only-default: never deployed\n    public function __construct"
    source = MENDABLE_JOB.replace("public function __construct", ignore)
    project.write({REPORT: source})
    assert project.queuesafe("fix").stdout == "Nothing to fix: no finding closes the gate.\n"
    assert project.read(REPORT) == source


def test_a_rolling_deploy_still_needs_its_two_releases(repo):
    repo.commit({"queuesafe.toml": "rolling = true\n"})
    released(repo).write({REPORT: MENDABLE_JOB})
    result = repo.queuesafe("fix")
    assert DECLARED in repo.read(REPORT)
    assert result.returncode == 1 and "it concerns old workers" in result.stdout


def test_the_markdown_report_shows_the_edit(project):
    project.commit({REPORT: MENDABLE_JOB})
    report = project.queuesafe("check", "--format", "markdown").stdout
    assert f"```diff\n{project.queuesafe('fix', '--diff').stdout}```" in report


def test_a_preview_that_fails_costs_no_verdict(project):
    project.commit({REPORT: MENDABLE_JOB})
    without_remedies = """import sys; from queuesafe.commands.main import run
sys.modules["queuesafe.fix.remedies"] = None; sys.exit(run(["check", "--format", "markdown"]))"""
    result = project.run(sys.executable, "-c", without_remedies)
    assert result.returncode == 1 and "$format" in result.stdout and "```diff" not in result.stdout


def test_the_hook_loads_only_the_remedy_that_it_asks_about(project):
    project.stage({REPORT: MENDABLE_JOB})
    result = project.queuesafe("check", "--staged", env={"PYTHONVERBOSE": "1"})
    assert result.returncode == 1 and "import 'queuesafe.rules'" in result.stderr
    unneeded = ("fix.draft", "fix.restoring", "fix.constructor", "lessons")
    assert [name for name in unneeded if f"import 'queuesafe.{name}'" in result.stderr] == []


def test_the_markdown_report_shows_one_edit_of_a_mass_move(repo):
    def jobs(folder):
        job = PLAIN_JOB.replace("App\\Jobs", f"App\\{folder}").replace("public int", "private int")
        return {f"app/{folder}/R{n}.php": job.replace("class Report", f"class R{n}") for n in range(22)}

    repo.write(jobs("Jobs"))
    released(repo).commit(dict.fromkeys(jobs("Jobs")) | jobs("Exports"))
    report = repo.queuesafe("check", "--format", "markdown").stdout
    diffs = re.findall(r"(?s)```diff\n(.*?)```", report)
    assert len(diffs) == 1 and all("class_alias" in diff and "__unserialize" in diff for diff in diffs)
    repo.run("git", "apply", stdin="".join(diffs)).check_returncode()
    assert "21 more like it" in report and "21 classes moved" in repo.queuesafe("check").stdout


def test_what_is_not_proved_takes_a_yes(project):
    project.write({REPORT: BROKEN_JOB})
    command = "queuesafe fix --accept 'Report::$format'"
    for said in (
        project.queuesafe("check"),
        project.queuesafe("fix"),
        project.queuesafe("check", "--format", "markdown"),
    ):
        assert said.returncode == 1 and command in said.stdout and "does that for" not in said.stdout
    assert project.read(REPORT) == BROKEN_JOB
    assert project.run("sh", "-c", command).returncode == 0
    assert DECLARED in project.read(REPORT)


@pytest.mark.parametrize("name", ["Report", "App\\Jobs\\Report", "\\App\\Jobs\\Report::$format"])
def test_a_class_is_accepted_by_either_name(project, name):
    project.write({REPORT: BROKEN_JOB})
    assert project.queuesafe("fix", "--accept", name).returncode == 0


def test_a_yes_is_for_one_property_alone(project):
    project.write(
        {
            REPORT: job(
                "function __construct(public int $id, public $a = 1, public $b = 2) {}",
                reads="$this->id, $this->a, $this->b",
            )
        }
    )
    result = project.queuesafe("fix", "--accept", "Report::$a")
    assert result.returncode == 1 and "--accept 'Report::$b'" in result.stdout
    assert "public $a = 1;" in project.read(REPORT) and "public $b = 2)" in project.read(REPORT)


@pytest.mark.parametrize(
    ("name", "said"), [("Report::$formt", "Report::$format"), ("Report::", "single quotes")]
)
def test_a_name_that_matches_nothing_is_an_error(project, name, said):
    project.write({REPORT: BROKEN_JOB})
    result = project.queuesafe("fix", "--accept", name)
    assert result.returncode == 2 and said in result.stderr
    assert project.read(REPORT) == BROKEN_JOB


def test_a_short_name_of_two_classes_is_refused(repo):
    def both(text):
        return {REPORT: text, EXPORT: text.replace("App\\Jobs", "App\\Exports")}

    repo.write(both(PLAIN_JOB))
    released(repo).write(both(BROKEN_JOB))
    result = repo.queuesafe("fix", "--accept", "Report")
    assert result.returncode == 2 and "give the full name" in result.stderr


def test_a_file_that_is_left_alone_does_not_hold_up_the_others(project):
    invoice = REPORT.replace("Report", "Invoice")
    project.git("switch", "-q", "main")
    project.commit({invoice: PLAIN_JOB.replace("Report", "Invoice"), ".gitignore": "/app/Jobs/Report.php\n"})
    project.write(MOVED | {invoice: MENDABLE_JOB.replace("Report", "Invoice")})
    project.git("add", "-A")
    result = project.queuesafe("fix")
    assert (result.returncode, f"git ignores {REPORT}" in result.stdout) == (1, True), result.stdout
    assert DECLARED in project.read(invoice)

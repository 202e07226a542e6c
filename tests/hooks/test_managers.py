"""The hook under the real pre-commit and prek."""

import shutil

import pytest
import yaml

from tests.support.paperwork import paperwork
from tests.support.php import BROKEN_JOB, PLAIN_JOB, REPORT, job
from tests.support.project import add_remote, clone, is_stopped, released, try_commit
from tests.support.repo import ROOT, Repo

BREAK = {REPORT: BROKEN_JOB}
UNRELATED = {"README.md": "More\n"}
CONFIG = ".pre-commit-config.yaml"
STAGES = ["pre-commit", "pre-merge-commit", "pre-push"]

DECLARED = job("public $id = 1;")
EDITS = {
    "default-changed": (DECLARED, job("public $id = 2;")),
    "class-removed": (PLAIN_JOB, None),
    "visibility-changed": (PLAIN_JOB, PLAIN_JOB.replace("public int", "private int")),
    "constructor-only-default": (PLAIN_JOB, BROKEN_JOB),
}


@pytest.fixture(params=["pre-commit", "prek"])
def manager(request):
    return request.param


@pytest.fixture
def project(repo, manager):
    """Uses the published manifest, but with the installed command in place of a new environment."""
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    return installed(repo, manager, {"repo": "local", "hooks": [hook | {"language": "system"}]})


def installed(repo, manager, source):
    repo.write({CONFIG: yaml.safe_dump({"default_install_hook_types": STAGES, "repos": [source]})})
    released(repo)
    assert repo.run(manager, "install").returncode == 0
    return repo


def test_as_installed_by_pre_commit_each_edit_is_stopped_until_documented(repo, tmp_path):
    published = Repo.create(tmp_path / "queuesafe")
    shutil.copytree(ROOT / "src", published.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    files = (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE")
    revision = published.commit({name: (ROOT / name).read_bytes() for name in files})
    installed(
        repo, "pre-commit", {"repo": str(published.path), "rev": revision, "hooks": [{"id": "queuesafe"}]}
    )

    for rule, (before, after) in EDITS.items():
        repo.git("switch", "-q", "main")
        repo.commit({REPORT: before})
        repo.git("switch", "-qc", rule)
        assert is_stopped(try_commit(repo, {REPORT: after}), rule)
        assert not is_stopped(try_commit(repo, paperwork("Report, its $id and its $format")), rule)

    packages = {path.name.lower() for path in (tmp_path / "pre-commit").glob("**/site-packages/*")}
    assert "queuesafe" in packages
    assert "github" not in packages


def test_commits(project):
    assert is_stopped(try_commit(project, {REPORT: None}), "class-removed")
    project.stage({REPORT: PLAIN_JOB})
    project.write(BREAK)
    assert is_stopped(project.run("git", "commit", "-am", "edit"))
    project.commit({})
    assert not is_stopped(try_commit(project, UNRELATED))


def test_a_clean_merge_is_not_blamed_for_what_main_gained(project):
    project.commit(UNRELATED)
    project.git("switch", "-q", "main")
    project.commit(BREAK)
    project.git("switch", "-q", "feature")
    result = project.run("git", "merge", "--no-edit", "main")
    assert not is_stopped(result)
    assert "Passed" in result.stdout + result.stderr


def test_pushes(project):
    add_remote(project)
    assert not is_stopped(project.run("git", "push", "origin", "main"))
    project.commit(BREAK)
    project.git("switch", "-q", "main")
    assert is_stopped(project.run("git", "push", "origin", "feature"))
    project.git("switch", "-q", "feature")
    project.commit(paperwork())
    assert not is_stopped(project.run("git", "push", "origin", "feature:main"))


def test_a_range_of_commits(project, manager):
    project.commit(BREAK)
    project.commit(UNRELATED)
    assert is_stopped(project.run(manager, "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD~1"))
    assert not is_stopped(project.run(manager, "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD"))


def test_all_files_checks_the_whole_branch(project, manager):
    project.write(BREAK)
    assert is_stopped(project.run(manager, "run", "--all-files"))
    project.commit({})
    project.stage(UNRELATED)
    assert is_stopped(project.run(manager, "run", "--all-files"))
    project.commit(paperwork())
    assert not is_stopped(project.run(manager, "run", "--all-files"))


def test_all_files_never_passes_having_checked_nothing(project, manager):
    project.git("switch", "-q", "main")
    project.commit(BREAK)
    result = project.run(manager, "run", "--all-files")
    assert is_stopped(result)
    assert "its last commit was checked" in result.stdout

    result = clone(project, "--depth", "1").run(manager, "run", "--all-files")
    assert result.returncode != 0
    assert "git fetch --unshallow" in result.stdout

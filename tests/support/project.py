"""A project with one job on main, and the git commands that fire hooks."""

from tests.support.php import COMPOSER, PLAIN_JOB, REPORT
from tests.support.repo import Repo


def released(repo, branch="feature"):
    """Commits the job on main, then starts a branch."""
    repo.commit({"composer.json": COMPOSER, REPORT: PLAIN_JOB, "README.md": "Reports\n"})
    if branch:
        repo.git("switch", "-qc", branch)
    return repo


def clone(repo, *flags):
    path = repo.path.with_name(f"{repo.path.name}-clone")
    repo.git("clone", "-q", *flags, repo.path.as_uri(), path)
    return Repo(path)


def add_remote(repo, name="origin"):
    path = repo.path.with_name(f"{name}.git")
    repo.git("init", "-q", "--bare", "-b", "main", path)
    repo.git("remote", "add", name, path)


def try_commit(repo, files, *flags):
    repo.stage(files)
    return repo.run("git", "commit", "-q", "-m", "edit", *flags)


def is_stopped(result, rule="constructor-only-default"):
    """Tells a closed gate from a pass. Any other failure fails the test."""
    output = result.stdout + result.stderr
    assert result.returncode == 0 or (rule in output and "The gate is closed" in output), output
    return result.returncode != 0

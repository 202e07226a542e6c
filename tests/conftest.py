import os

import pytest

from queuesafe.git.run import work_tree_root
from tests.support.laravel import laravel  # noqa: F401
from tests.support.repo import Repo


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch):
    """Keeps the developer's git settings, and any surrounding hook or workflow, out of the tests."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "PRE_COMMIT")) or name in ("NO_COLOR", "FORCE_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "queuesafe tests")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tests@example.com")


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "project")


@pytest.fixture
def here(repo, monkeypatch):
    """A repository that is the current folder, for tests that call the checker in this process."""
    monkeypatch.chdir(repo.path)
    work_tree_root.cache_clear()
    yield repo
    work_tree_root.cache_clear()

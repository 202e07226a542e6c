import pytest

from queuesafe.gate.judge import judge
from queuesafe.git.snapshot import INDEX, compare
from queuesafe.settings import Settings
from tests.support.paperwork import FINDING


@pytest.fixture
def gate(repo, here):
    """The verdict on some findings, when a change turns the `before` files into the `after` files."""

    def verdict(after, before=None, findings=(FINDING,), **settings):
        repo.stage(before or {})
        base = repo.git("write-tree")
        repo.stage(after)
        return judge(findings, compare(base, INDEX), Settings(**settings))

    return verdict

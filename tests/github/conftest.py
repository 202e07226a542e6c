import os

import pytest

from tests.github.fake import TOKEN
from tests.github.hub import Hub


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")])))
    hub = Hub(tmp_path)
    yield hub
    hub.api.close()
    assert hub.api.invalid_requests == []


@pytest.fixture
def enter(monkeypatch):
    """Makes this process the job's step, for tests that call into the package."""
    before = dict(os.environ)

    def enter(job, **env):
        monkeypatch.chdir(job.workspace.path)
        os.environ.update(job.env | {"GITHUB_TOKEN": TOKEN} | env)
        return job

    yield enter
    os.environ.clear()
    os.environ.update(before)

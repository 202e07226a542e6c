import pytest


@pytest.fixture(autouse=True)
def own_caches(monkeypatch, tmp_path):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "prek"))
    for name in ("HUSKY", "LEFTHOOK", "SKIP"):
        monkeypatch.delenv(name, raising=False)

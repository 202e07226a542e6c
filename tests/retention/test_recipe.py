"""Read both, wait, remove: through the real commit hook, with no paperwork at any step."""

import pytest

from tests.retention.conftest import dated, day
from tests.retention.projects import GUARDED, OLD, UNGUARDED
from tests.support.repo import ROOT


def commit(repo, ago):
    repo.git("add", "-A")
    return repo.run("git", "-c", f"core.hooksPath={ROOT / 'hooks'}", "commit", "-m", "edit", env=dated(ago))


@pytest.mark.parametrize(
    "renamed",
    [OLD.replace("Report", "Summary"), OLD.replace("$id", "$number").replace("->id", "->number")],
    ids=["class", "property"],
)
@pytest.mark.parametrize("waited", [89, 90])
def test_what_fix_writes_for_a_rename_is_free_to_remove_after_the_window(past, renamed, waited):
    repo = past.repo
    past.commit(400, OLD)
    past.write(renamed)
    assert commit(repo, waited).returncode == 1
    assert repo.queuesafe("fix").returncode == 0
    assert commit(repo, waited).returncode == 0

    past.write(renamed)
    removal = commit(repo, 0)
    if waited < 90:
        assert removal.returncode == 1
        assert f"free from {day(-1)}" in " ".join(removal.stderr.split())
    else:
        assert removal.returncode == 0
        assert "is free" in removal.stderr
        assert repo.git("ls-files", "*.md") == ""


def test_plan_and_fix_see_what_check_sees(past):
    past.commit(400, OLD)
    past.commit(1, GUARDED)
    past.write(UNGUARDED)
    assert "Report" in past.repo.queuesafe("fix").stdout
    past.write(UNGUARDED)
    assert "Drafted a migration plan" in past.repo.queuesafe("plan").stdout


def test_plan_and_fix_leave_a_free_edit_alone(past):
    idle = OLD.replace("Report::dispatch(1);", "")
    past.commit(400, idle)
    past.write(idle.replace("Report", "Summary"))
    past.repo.queuesafe("fix")
    assert "Nothing to write" in past.repo.queuesafe("plan").stdout
    assert past.repo.git("diff") == past.repo.git("ls-files", "--others") == ""

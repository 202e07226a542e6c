"""The draft for each kind of change, and drafts that earlier releases made."""

import json
import os
from pathlib import Path

import pytest

from tests.support.migrations import ANSWERS, APP, CHANGES, MAILS, NAMES, answered, edited

HERE = Path(__file__).parent


@pytest.mark.parametrize("kind", CHANGES)
def test_the_draft_fits_the_change_and_opens_the_gate_once_answered(repo, kind):
    assert edited(repo, kind).queuesafe("plan").returncode == 0
    (path,) = (repo.path / "docs/queue-migrations").iterdir()
    draft = path.read_text()
    shown = draft.replace(repo.git("rev-parse", "main")[:7], "1a2b3c4")
    snapshot = HERE / "drafts" / f"{kind}.md"
    # The part on what changes is in the rules' own words.
    steps = shown[: shown.index("### What")] + shown[shown.index("### Steps") :]
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(steps)
    assert steps == snapshot.read_text()
    assert "&#" not in draft
    assert "--base 1a2b3c4" not in shown
    assert repo.queuesafe("check").returncode == 1
    path.write_text(answered(draft))
    assert repo.queuesafe("check").returncode == 0


@pytest.mark.parametrize(
    "stored", sorted(HERE.glob("paperwork_*/*.json")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_paperwork_drafted_by_an_earlier_release_opens_the_gate_and_is_read_whole(repo, stored):
    files = json.loads(stored.read_text())
    edited(repo, stored.stem).commit({path: answered(text) for path, text in files.items()})
    assert repo.queuesafe("check").returncode == 0
    release = json.loads(repo.queuesafe("release", "--base", "main", "--format", "json").stdout)
    (plan,) = release["plans"]
    assert tuple(plan["answers"].values()) == ANSWERS
    assert {finding["plan"]["path"] for finding in release["findings"]} == {plan["path"]}


def test_without_a_changelog_the_plan_alone_opens_the_gate(repo):
    repo.commit({"queuesafe.toml": "changelogs = []", "CHANGELOG.md": "Generated.\n"})
    assert "changelog" not in edited(repo, "reshape").queuesafe("check").stdout
    assert "For the changelog" not in repo.queuesafe("check", "--format", "markdown").stdout
    assert "changelog" not in repo.queuesafe("plan").stdout
    assert repo.read("CHANGELOG.md") == "Generated.\n"
    assert repo.queuesafe("check").returncode == 1
    (path,) = (repo.path / "docs/queue-migrations").iterdir()
    path.write_text(answered(path.read_text()))
    assert repo.queuesafe("check").returncode == 0


def test_a_reverted_addition_is_a_revert_only_if_git_calls_it_so(repo):
    repo.commit(APP)
    added = repo.commit(MAILS)
    repo.git("switch", "-qc", "feature")
    repo.git("revert", "--no-edit", added)
    assert f"This undoes `{added[:7]}`" in repo.queuesafe("check", "--format", "markdown").stdout
    repo.git("commit", "--amend", "-qm", "Drop the digests")
    assert "This undoes" not in repo.queuesafe("check", "--format", "markdown").stdout


@pytest.mark.parametrize(("kind", "name"), [("moved-folder", "`App\\Mails`"), ("base-class", "`BaseJob`")])
def test_one_cause_is_shown_once_and_asks_for_two_things(repo, kind, name):
    output = edited(repo, kind).queuesafe("check").stdout
    assert (output.count("  breaking  "), output.count("\n  - ")) == (1, 2)
    assert f"a changelog entry that names {name}\n" in output
    assert len(output.splitlines()) < 25
    assert repo.queuesafe("check", "--all").stdout.count("  breaking  ") == len(NAMES)
    assert sum(finding["blocks"] for finding in repo.findings()) == len(NAMES)

"""action.yml: its own steps run in bash, and linters read it and the documented workflows."""

import os
import re
import shutil
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.github.fake import TOKEN
from tests.github.runner import run_action
from tests.support.php import BROKEN_JOB, REPORT
from tests.support.repo import ROOT


def test_the_steps_install_check_and_comment_without_running_the_project(hub):
    lookalikes = ("github.py", "pip.py", "ssl.py", "sitecustomize.py", "queuesafe/__init__.py")
    hub.commit("feature", {REPORT: BROKEN_JOB} | dict.fromkeys(lookalikes, "raise SystemExit('imported')"))
    job = hub.job(hub.pull_request())
    status = '--my "payloads" $(echo no)'
    outcome = run_action(job, {"status": status}, PYTHONPATH=str(job.workspace.path))

    assert outcome.status == 1, outcome.log
    assert all(outcome.outputs.values()) and outcome.outputs["breaking"] == "1"
    assert "Report::$format" in hub.api.comments[0]["body"]
    assert hub.api.statuses[0]["context"] == status
    assert job.workspace.git("status", "--porcelain", "--ignored") == ""
    assert not (job.temp / "path").exists()
    assert not any(TOKEN.encode() in file.read_bytes() for file in job.temp.rglob("*") if file.is_file())


def test_a_runner_without_python_gets_one_and_a_failed_install_is_red(hub, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("bash", "mktemp"):
        (tools / name).symlink_to(shutil.which(name))
    nothing_to_install = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tools), "PIP_CONFIG_FILE": os.devnull}
    outcome = run_action(hub.job(hub.push("main", {})), PATH=str(tools), **nothing_to_install)

    assert (outcome.status, outcome.outputs["passed"]) == (2, "false")
    assert "No matching distribution" in outcome.log
    assert outcome.commands[0].startswith("::error")
    assert "could not install" in outcome.summary and "firewall" not in outcome.summary


def without_a_wheel(package, folder):
    """Settings under which pip finds no wheel of the package, as on a platform that has none."""
    (folder / "constraints.txt").write_text(f"{package}<0\n")
    return {"PIP_CONSTRAINT": str(folder / "constraints.txt")}


@pytest.mark.parametrize(("package", "comments"), [("cryptography", 1), ("pynacl", 0)])
def test_the_verdict_needs_none_of_the_comments_packages(hub, tmp_path, package, comments):
    hub.commit("feature", {REPORT: BROKEN_JOB})
    outcome = run_action(hub.job(hub.pull_request()), **without_a_wheel(package, tmp_path))

    assert (outcome.status, outcome.outputs["blocking"]) == (1, "1"), outcome.log
    assert len(hub.api.comments) == comments
    assert ("nothing was posted" in outcome.summary) == (not comments)


@pytest.mark.parametrize(("file", "extra"), [("requirements.txt", None), ("comment.txt", "github")])
def test_the_pins_cover_the_projects_dependencies(file, extra):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pinned = (ROOT / "action" / file).read_text("utf-8")
    pins = dict(re.findall(r"(?m)^([\w-]+)==(\S+).* \\\n +--hash=sha256:", pinned))
    for wanted in map(
        Requirement, project["optional-dependencies"][extra] if extra else project["dependencies"]
    ):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"run the command in action/{file} to pin {wanted}"
    assert "://" not in pinned

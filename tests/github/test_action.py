"""action.yml: its own steps run in bash, and linters read it and the documented workflows."""

import os
import re
import shutil
import subprocess
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.github.fake import TOKEN
from tests.github.runner import ACTION, run_action
from tests.support.php import BROKEN_JOB, REPORT
from tests.support.repo import ROOT, SCRIPTS

WORKFLOWS = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, block in enumerate(re.findall(r"(?ms)^```ya?ml\n(.*?)^```", page.read_text("utf-8")))
    if re.search(r"(?m)^jobs:", block)
]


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
    assert "could not install" in outcome.summary


def test_the_pins_cover_the_projects_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pinned = (ROOT / "action/requirements.txt").read_text("utf-8")
    pins = dict(re.findall(r"(?m)^([\w-]+)==(\S+).* \\\n +--hash=sha256:", pinned))
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["github"]):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"run the command in action/requirements.txt to pin {wanted}"
    assert "://" not in pinned


def lint(path, schema, *zizmor_options):
    for tool, *options in (
        ("check-jsonschema", "--builtin-schema", schema),
        ("zizmor", "--offline", "--strict-collection", *zizmor_options),
    ):
        result = subprocess.run([SCRIPTS / tool, *options, path], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr


def test_the_action_passes_the_linters():
    lint(ROOT / "action.yml", "vendor.github-actions", "--persona=pedantic")


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_a_documented_workflow_passes_the_linters_and_uses_real_inputs(workflow, tmp_path):
    path = tmp_path / ".github/workflows/queuesafe.yml"
    path.parent.mkdir(parents=True)
    path.write_text(workflow, "utf-8")
    # The docs name releases by tag, since a page cannot hold the hash of its own commit.
    config = tmp_path / "zizmor.yml"
    config.write_text('rules: {unpinned-uses: {config: {policies: {"*": ref-pin}}}}\n')
    lint(path, "vendor.github-workflows", "--config", config)
    steps = [step for job in yaml.safe_load(workflow)["jobs"].values() for step in job["steps"]]
    for step in steps:
        if "/queuesafe@" in step.get("uses", ""):
            assert set(step.get("with", {})) <= set(ACTION["inputs"])


def test_the_manual_has_a_workflow_and_every_input_and_output():
    manual = (ROOT / "docs/action.md").read_text("utf-8")
    assert any(workflow.id.startswith("action.md") for workflow in WORKFLOWS)
    for name in [*ACTION["inputs"], *ACTION["outputs"]]:
        assert f"`{name}`" in manual

"""action.yml, the documented workflows and this repository's own, as linters and GitHub's rules see them."""

import re
import shutil
import subprocess

import pytest
import yaml

from tests.github.runner import ACTION, BASH, run_action
from tests.support.repo import ROOT, SCRIPTS

OWN = ROOT / ".github/workflows/ci.yml"
WORKFLOWS = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, block in enumerate(re.findall(r"(?ms)^```ya?ml\n(.*?)^```", page.read_text("utf-8")))
    if re.search(r"(?m)^jobs:", block)
]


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


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_only_the_verdict_decides_the_required_job(workflow):
    parsed = yaml.safe_load(workflow)
    for name, job in parsed["jobs"].items():
        actions = [step["uses"].partition("@")[0] for step in job["steps"]]
        if name == "queuesafe":
            assert actions == ["actions/checkout", "OWNER/queuesafe"]
            # YAML 1.1 reads the key `on` as true.
            assert {"pull_request", "merge_group"} <= set(parsed[True])
        if "github/codeql-action/upload-sarif" in actions:
            assert {"actions": "read", "security-events": "write"}.items() <= job["permissions"].items()


def test_the_repositorys_own_workflow_passes_the_linters():
    lint(OWN, "vendor.github-workflows", "--persona=pedantic")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize("workflow", [*WORKFLOWS, pytest.param(OWN.read_text("utf-8"), id=OWN.name)])
def test_a_workflow_passes_actionlint(workflow):
    result = subprocess.run(["actionlint", "-"], input=workflow, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_repositorys_own_workflow_sees_the_example_close_the_gate(hub):
    job = hub.job(hub.push("main", {}))
    for folder in (".github", "example"):
        shutil.copytree(ROOT / folder, job.workspace.path / folder)
    *_, prepare, action, verify = yaml.safe_load(OWN.read_bytes())["jobs"]["action"]["steps"]

    assert job.step(BASH, "-ec", prepare["run"], env={}).status == 0
    startup = action["env"]["BASH_ENV"].replace("${{ runner.temp }}", str(job.temp))
    outcome = run_action(job, action["with"], BASH_ENV=startup)

    seen = {"OUTCOME": "failure" if outcome.status else "success", "BLOCKING": outcome.outputs["blocking"]}
    assert set(seen) == set(verify["env"])
    assert job.step(BASH, "-ec", verify["run"], env=seen).status == 0, outcome.log

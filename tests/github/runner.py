"""Runs action.yml's own steps as GitHub's runner does."""

import re
import shutil
import sys

import yaml

from tests.github.fake import TOKEN
from tests.support.repo import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
BASH = shutil.which("bash")


def evaluate(template, context):
    """As much of the expression language as action.yml uses: names, literals and `||`."""

    def value(match):
        terms = (term[1:-1] if term[0] == "'" else context.get(term) for term in match[1].split(" || "))
        return next(filter(None, terms), "")

    return re.sub(r"\$\{\{ (.+?) \}\}", value, template)


def run_action(job, inputs=None, **env):
    """Follows the runner, which exports no INPUT_* variable. Returns the last step's outcome."""
    context = {"github.token": TOKEN}
    for name, about in ACTION["inputs"].items():
        context[f"inputs.{name}"] = (inputs or {}).get(name, evaluate(about["default"], context))
    env = {"GITHUB_ACTION_PATH": str(ROOT), "GITHUB_PATH": str(job.temp / "path")} | env
    for step in ACTION["runs"]["steps"]:
        if "uses" in step:
            assert step["if"] == "steps.find.outputs.python == ''"
            if not context.get("steps.find.outputs.python"):
                context["steps.setup.outputs.python-path"] = sys.executable
            continue
        assert "${{" not in step["run"]
        script = job.temp / "step.sh"
        script.write_text(step["run"])
        mapped = {name: evaluate(value, context) for name, value in step.get("env", {}).items()}
        folder = evaluate(step.get("working-directory", ""), context)
        outcome = job.step(
            BASH, "--noprofile", "--norc", "-eo", "pipefail", script, env=env | mapped, cwd=folder
        )
        context |= {f"steps.{step['id']}.outputs.{name}": value for name, value in outcome.outputs.items()}
        if outcome.status:
            break
    outputs = {name: evaluate(about["value"], context) for name, about in ACTION["outputs"].items()}
    return outcome._replace(outputs=outputs)

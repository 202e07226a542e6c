"""The GitLab job of docs/deploy.md, run with the variables that GitLab sets."""

import re

import pytest
import yaml

from tests.support.php import BROKEN_JOB, REPORT
from tests.support.project import is_stopped, released
from tests.support.repo import ROOT

JOB = re.search(r"(?ms)^```yaml\n(.*?)^```", (ROOT / "docs/deploy.md").read_text("utf-8"))[1]


def test_the_gitlab_job_fits_the_schema(repo):
    repo.write({".gitlab-ci.yml": JOB})
    result = repo.run("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", ".gitlab-ci.yml")
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("merged_results", [False, True])
@pytest.mark.parametrize("breaker", ["feature", "main"])
def test_the_gitlab_job_judges_only_the_merge_request(repo, merged_results, breaker):
    start = released(repo).git("rev-parse", "HEAD")
    for branch in ("main", "feature"):
        repo.git("switch", "-q", branch)
        repo.commit({REPORT: BROKEN_JOB} if branch == breaker else {"README.md": "More"})
    repo.git("switch", "-q", "--detach")
    if merged_results:
        repo.git("merge", "-q", "--no-edit", "main")
    variables = {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": start,
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": repo.git("rev-parse", "main") if merged_results else "",
    }
    command = yaml.safe_load(JOB)["queuesafe"]["script"][-1]
    assert is_stopped(repo.run("sh", "-c", command, env=variables)) == (breaker == "feature")

"""Rebuilds openapi.json: `python cut_down.py api.github.com.json`, from npm's @octokit/openapi."""

import json
import re
import sys
from pathlib import Path

OPERATIONS = {
    "/repos/{owner}/{repo}/issues/{issue_number}/comments": ("get", "post"),
    "/repos/{owner}/{repo}/issues/comments/{comment_id}": ("patch", "delete"),
    "/repos/{owner}/{repo}/pulls/{pull_number}": ("get",),
    "/repos/{owner}/{repo}/statuses/{sha}": ("post",),
}


def requests_only(operation):
    kept = {key: operation[key] for key in ("operationId", "parameters", "requestBody") if key in operation}
    return kept | {"responses": {"default": {"description": "Left out"}}}


whole = json.loads(Path(sys.argv[1]).read_bytes())
paths = {
    path: {method: requests_only(whole["paths"][path][method]) for method in methods}
    for path, methods in OPERATIONS.items()
}
used = sorted(set(re.findall(r"#/components/parameters/([\w-]+)", json.dumps(paths))))
parameters = {name: whole["components"]["parameters"][name] for name in used}
cut = {"openapi": whole["openapi"], "info": whole["info"], "paths": paths}
cut["components"] = {"parameters": parameters}
Path(__file__).with_name("openapi.json").write_text(json.dumps(cut, indent=1) + "\n")

"""Both ways through docs/blocked.md, on a real database queue. Each line of output there must be printed."""

import re
import shlex
import time

import pytest

from tests.support.laravel import Outcome
from tests.support.repo import ROOT
from tests.support.stores import via

PAGE = (ROOT / "docs/blocked.md").read_text(encoding="utf-8")
PATH = "app/Jobs/GenerateReport.php"
OLD = """<?php

namespace App\\Jobs;

use Illuminate\\Bus\\Queueable;
use Illuminate\\Contracts\\Queue\\ShouldQueue;
use Illuminate\\Foundation\\Bus\\Dispatchable;
use Illuminate\\Queue\\SerializesModels;

class GenerateReport implements ShouldQueue
{
    use Dispatchable, Queueable, SerializesModels;

    public function __construct(public int $id) {}

    public function handle()
    {
        record($this->id);
    }
}
"""
RENAMED = OLD.replace("$id", "$reportId").replace("->id", "->reportId")
DISPATCH = r"App\Jobs\GenerateReport::dispatch(7)->onQueue('reports')"


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d|\b[0-9a-f]{7}\b|sqlite:///\S+", "", text)


def shown(block):
    """The commands and the lines of the page's code block that has this number."""
    return re.findall(r"(?ms)^```\w+\n(.*?)^```", PAGE)[block].splitlines()


def follow(repo, block):
    """Runs each `$ queuesafe` of a block. `...` stands for lines left out."""
    output = ""
    for line in shown(block):
        if line.startswith("$ queuesafe "):
            result = repo.queuesafe(*(repo.app if w.endswith(" php") else w for w in shlex.split(line)[2:]))
            output = undated(result.stdout + result.stderr)
        elif line.strip() != "...":
            assert undated(line) in output.splitlines(), output


def deploy(repo, days_ago, *flags):
    repo.git("add", "-A")
    date = {"GIT_COMMITTER_DATE": f"{int(time.time()) - days_ago * 86_400} +0000"}
    repo.run("git", "commit", "-qm", "Release", *flags, env=date).check_returncode()


@pytest.fixture
def blocked(repo, laravel):
    """A job waits, and the edit that renames its property is staged."""
    composer = laravel.versions.composer_json()
    route = f"<?php\n\nRoute::post('/reports', function () {{\n    {DISPATCH}->delay(600);\n}});\n"
    repo.write({"composer.json": composer, PATH: OLD, "routes/web.php": route})
    deploy(repo, days_ago=400)
    laravel.dispatch(repo.path, f"{DISPATCH};")
    repo.app = via(laravel)[1]
    repo.stage({PATH: RENAMED})
    follow(repo, 0)
    return repo


def test_the_compatible_way_ends_in_a_free_removal(blocked, laravel):
    follow(blocked, 1)
    follow(blocked, 5)
    deploy(blocked, days_ago=30)
    assert laravel.queue_work(blocked.path, "--queue=reports") == [Outcome([[7]], None)]

    blocked.write({PATH: RENAMED})
    follow(blocked, 6)
    blocked.git("stash", "-q")
    deploy(blocked, 91, "--amend")
    blocked.git("stash", "pop", "-q")
    follow(blocked, 7)


def test_the_documented_way_waits_for_the_queue(blocked, laravel):
    follow(blocked, 2)
    (plan,) = (blocked.path / "docs/queue-migrations").iterdir()
    draft = plan.read_text()
    steps, answers = (
        [line for line in shown(3) if line.startswith(start)] for start in (tuple("123456"), "- ")
    )
    assert {undated(step) for step in steps} <= set(undated(draft).splitlines()), draft
    plan.write_text(draft.partition("- Old payloads")[0] + "\n".join(answers) + "\n")
    assert blocked.queuesafe("check").returncode == 0
    follow(blocked, 4)

    blocked.git("stash", "-q")
    assert laravel.queue_work(blocked.path, "--queue=reports") == [Outcome([[7]], None)]
    blocked.git("stash", "pop", "-q")
    assert "Safe to deploy: yes." in blocked.queuesafe("payloads", "--via", blocked.app).stdout

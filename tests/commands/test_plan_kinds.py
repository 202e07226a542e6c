"""The draft for each kind of change, and drafts that 0.1.0 made."""

import json
import os
from pathlib import Path

import pytest

from tests.support.app import classes, job, takes
from tests.support.php import COMPOSER

HERE = Path(__file__).parent
ANSWERS = (
    "the queue is drained first.",
    "`php artisan queue:restart`",
    "none needed",
    "2027-03-01",
)


def dispatching(code):
    return classes(f"class Controller {{ public function store() {{ {code} }} }}")


def config(path, array):
    return {f"config/{path}.php": f"<?php\n\nreturn {array};\n"}


def horizon(*queues):
    supervisor = f"['connection' => 'redis', 'queue' => {list(queues)}]"
    return config("horizon", f"['environments' => ['production' => ['main' => {supervisor}]]]")


def within(namespace, files):
    folder = namespace.replace("\\", "/")
    return {
        path.replace("app/", f"app/{folder}/"): text.replace("namespace App;", f"namespace App\\{namespace};")
        for path, text in files.items()
    }


REPORT = classes(job(takes("public int $id"), "$this->id"))
SENT = "Report::dispatch(1)->onQueue('reports')->delay(now()->addHours(2));"
APP = {
    "composer.json": COMPOSER.replace('^13.0"', '^11.0", "php": "^8.2"'),
    **config("queue", "['default' => 'redis', 'connections' => ['redis' => ['driver' => 'redis']]]"),
    **horizon("default", "reports"),
    **REPORT,
    **dispatching(SENT),
}
RESHAPED = classes(job(takes("public int $id, public string $format"), "$this->id, $this->format"))
NAMES = ["Daily", "Weekly", "Monthly", "Yearly"]
MAILS = classes(*(job(takes("public int $id"), "$this->id", name) for name in NAMES))
BASE = "abstract class BaseJob { public function __construct(public readonly int $id) {} }"
ALIAS = {"app/Old.php": "<?php\n\nclass_alias(App\\Report::class, 'App\\Old');\n"}

# The commits on main after the app's first, and the edit.
CHANGES = {
    "reshape": ([], RESHAPED),
    "deletion": ([], {"app/Report.php": None, **dispatching("")}),
    "rename": ([], classes(job(takes("public int $reportId"), "$this->reportId"))),
    "revert": ([classes(job(takes("public array $ids"), "$this->ids"))], REPORT),
    "retirement": ([ALIAS], dict.fromkeys(ALIAS)),
    "queue-move": ([], horizon("default", "exports") | dispatching(SENT.replace("reports", "exports"))),
    "new-queue": ([], dispatching(SENT.replace("reports", "exports"))),
    "moved-folder": (
        [within("Mails", MAILS)],
        dict.fromkeys(within("Mails", MAILS)) | within("Digests", MAILS),
    ),
    "base-class": (
        [MAILS],
        classes(
            BASE, *(job("", "$this->id", name).replace(" impl", " extends BaseJob impl") for name in NAMES)
        ),
    ),
}


def edited(repo, kind):
    commits, edit = CHANGES[kind]
    for files in (APP, *commits):
        repo.commit(files)
    repo.git("switch", "-qc", "feature")
    repo.stage(edit)
    return repo


def answered(draft):
    for answer in ANSWERS:
        draft = draft.replace("TODO", answer, 1)
    return draft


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
    assert repo.queuesafe("check").returncode == 1
    path.write_text(answered(draft))
    assert repo.queuesafe("check").returncode == 0


@pytest.mark.parametrize("kind", ["reshape", "deletion", "rename", "moved-folder", "base-class"])
def test_paperwork_drafted_by_0_1_0_still_opens_the_gate(repo, kind):
    files = json.loads((HERE / "paperwork_0_1_0" / f"{kind}.json").read_text())
    edited(repo, kind).write({path: answered(text) for path, text in files.items()})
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

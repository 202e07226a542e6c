"""Where a finding about a queue points, and how it passes the gate."""

import pytest

from tests.support.php import COMPOSER, REPORT, job

ON_MAIL = job("public function __construct(public int $id) { $this->onQueue('mail'); }")
HORIZON = """<?php

return [
    'defaults' => [
        'main' => [
            'connection' => 'redis',
            'queue' => [
                'high',%s
                'default',
            ],
        ],
    ],
];
"""
COMMAND = "php artisan queue:work --queue=%s\n"
WORKERS = {
    "deploy/worker.conf": ("command=" + COMMAND, "; %s\n"),
    "Procfile": ("worker: " + COMMAND, "# %s\n"),
    "compose.yaml": ("    command: " + COMMAND, "    # %s\n"),
}


def start(repo, files, folder=""):
    app = {"composer.json": COMPOSER, REPORT: ON_MAIL, "artisan": "<?php\n"}
    repo.commit({**{folder + path: text for path, text in app.items()}, **files})


def test_points_at_the_end_of_horizons_list(repo):
    start(repo, {"config/horizon.php": HORIZON % " 'mail',"})
    repo.stage({"config/horizon.php": HORIZON % ""})

    [finding] = repo.findings("--staged")

    assert (finding["path"], finding["line"]) == ("config/horizon.php", 9)
    assert (finding["class"], finding["member"]) == ("App\\Jobs\\Report", "mail")


@pytest.mark.parametrize("path", WORKERS)
def test_a_commit_of_the_worker_file_alone_is_stopped_until_it_has_a_comment(repo, path):
    line, comment = WORKERS[path]
    start(repo, {path: line % "default,mail"})
    repo.stage({path: line % "default"})
    assert repo.queuesafe("check", "--staged").returncode == 1

    repo.stage({path: comment % "@queuesafe-ignore queue-abandoned: Forge reads it now" + line % "default"})
    assert repo.queuesafe("check", "--staged").returncode == 0


def on_three_stores(repo, queue):
    connections = "".join(
        f"'{name}' => ['driver' => 'database', 'table' => '{name}_jobs'],"
        for name in ("database", "slow", "bulk")
    )
    config = f"<?php return ['default' => env('QUEUE_CONNECTION', 'sync'), 'connections' => [{connections}]];"
    workers = [COMMAND % "default,mail,post database", COMMAND % "videos slow", COMMAND % "imports bulk"]
    start(repo, {"config/queue.php": config, "Procfile": "".join(workers)})
    repo.stage({"app/Jobs/Other.php": ON_MAIL.replace("Report", "Other").replace("'mail'", f"'{queue}'")})
    return [finding for finding in repo.findings("--staged") if finding["severity"] != "rollout"]


def test_an_added_connection_is_not_taken_for_the_default(repo):
    assert on_three_stores(repo, "post") == []


def test_a_queue_that_is_read_on_another_connection_is_reported_once_with_both_names(repo):
    [finding] = on_three_stores(repo, "videos")

    assert finding["message"].endswith(
        "which no production worker in Procfile reads on the `database` connection."
    )
    assert "`slow`" in finding["remedy"]


def test_a_worker_file_beside_the_apps_folder_counts(repo):
    start(repo, {"Procfile": COMMAND % "mail"}, "backend/")
    repo.stage({"Procfile": COMMAND % "default"})
    assert [finding["member"] for finding in repo.findings("--staged")] == ["mail"]


def test_a_file_that_is_saved_on_windows_reads_the_same(repo):
    def saved(queue):
        return "\ufeff" + f"[program:w]\ncommand={COMMAND % queue}".replace("\n", "\r\n")

    start(repo, {"worker.ini": saved("mail")})
    repo.stage({"worker.ini": saved("post")})
    assert [(f["member"], f["line"]) for f in repo.findings("--staged")] == [("mail", 2)]


def test_only_the_released_code_has_used_a_queue(repo):
    def files(queue, served):
        return {REPORT: ON_MAIL.replace("'mail'", f"'{queue}'"), "Procfile": COMMAND % served}

    start(repo, {"queuesafe.toml": 'released = ["v*"]\n', **files("mail", "mail")})
    repo.git("tag", "v1")
    repo.commit(files("post", "mail,post"))

    repo.stage(files("letters", "mail,letters"))
    assert repo.findings("--staged") == []


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"Procfile": COMMAND % "$QUEUES"}, "the queues of the worker at Procfile:1 cannot be worked out"),
        ({"Procfile": None}, "Procfile had the last workers"),
        (
            {"Procfile": COMMAND % "default", "infra/stack.ts": COMMAND % "mail"},
            "infra/stack.ts starts workers",
        ),
    ],
)
def test_says_so_when_it_cannot_judge_an_edit_to_the_workers(repo, files, reason):
    start(repo, {"Procfile": COMMAND % "default,mail"})
    repo.stage(files)

    result = repo.queuesafe("check", "--staged")

    assert result.returncode == 0
    assert f"Could not check that every queue keeps a worker: {reason}" in " ".join(result.stdout.split())


def test_an_edit_elsewhere_gets_no_note_about_the_workers(repo):
    start(repo, {"Procfile": COMMAND % "$QUEUES"})
    repo.stage({"config/queue.php": "<?php return ['default' => 'database'];"})
    assert "Could not check" not in repo.queuesafe("check", "--staged").stdout


def test_many_workers_on_one_renamed_queue_are_one_finding(repo):
    def files(queue):
        return {f"deploy/worker-{number}.conf": "command=" + COMMAND % queue for number in range(200)}

    start(repo, files("mail"))
    repo.stage(files("post"))
    assert [finding["member"] for finding in repo.findings("--staged")] == ["mail"]

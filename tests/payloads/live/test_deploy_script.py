"""The deploy script of docs/deploy.md, as it stands, on a real app behind a real sshd."""

import re
import subprocess
from contextlib import ExitStack

import pytest

from tests.support import servers
from tests.support.app import classes, job, takes
from tests.support.laravel import PHP, or_skip
from tests.support.repo import ROOT, SCRIPTS, Repo

BLOCKS = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs/deploy.md").read_text("utf-8"))
SCRIPT = next(block for block in BLOCKS if "queuesafe payloads" in block)
DONE = "file_put_contents('../done', \"%s {$this->%s}\\n\", FILE_APPEND)"
V1 = job(takes("public int $id"), DONE % ("v1", "id"))
V2 = job(takes("public int $orderId"), DONE % ("v2", "orderId"))


@pytest.fixture
def shop(repo, redis_queue, tmp_path):
    """The server, which runs v1. The work tree is at v2, which renames the job's property."""
    laravel, home = redis_queue.laravel, tmp_path / "home"
    laravel.configure(
        {"cache.default": "file", "cache.stores.file": {"driver": "file", "path": f"{home}/cache"}}
    )
    repo.commit({"composer.json": laravel.versions.composer_json(), **classes(V1)})
    repo.git("clone", "-q", ".", home / "current")
    laravel.install(home / "current")
    repo.commit(classes(V2))
    repo.git("tag", "v2")
    (tmp_path / "deploy.sh").write_text(SCRIPT)
    with or_skip(), servers.sshd(home) as path:
        # The app's vendor folder is in place already.
        (home / ".profile").write_text(f'composer() {{ :; }}; php() {{ command {PHP} "$@"; }}')
        yield Repo(home / "current"), ("env", f"PATH={SCRIPTS}:{path}", "bash", tmp_path / "deploy.sh", "v2")


def start(stack, command, **options):
    process = stack.enter_context(subprocess.Popen(command, text=True, **options))
    stack.callback(process.kill)
    return process


def test_no_job_is_lost(repo, redis_queue, shop):
    (server, deploy), laravel = shop, redis_queue.laravel
    done = server.path.parent / "done"
    work = [PHP, "artisan", "queue:work", "--sleep=0.1", "--quiet"]
    laravel.run(server.path, r"foreach (range(1, 20) as $id) dispatch(new App\Report($id));")
    with ExitStack() as stack:
        deploying = start(stack, deploy, cwd=repo.path, stdout=subprocess.PIPE)
        # No worker runs until the script has read the queue twice, and so is seen to wait.
        servers.wait_until(
            lambda: re.search("cmdstat_scan:calls=(?![1-3],)", redis_queue.server.ask("info", "all"))
        )
        assert (deploying.poll(), server.git("tag")) == (None, "")
        laravel.run(server.path, r"dispatch(new App\Report(21))->delay(2);")
        old_worker = start(stack, work, cwd=server.path)
        printed = deploying.communicate(timeout=240)[0]
        assert deploying.returncode == 0, printed
        assert old_worker.wait(60) == 0
    assert "`Report`" in printed.partition("Environment: production")[0]
    assert server.git("rev-parse", "HEAD") == repo.git("rev-parse", "v2")

    laravel.run(server.path, r"dispatch(new App\Report(22));")
    assert server.run(*work, "--stop-when-empty").returncode == 0
    assert done.read_text().splitlines() == [*(f"v1 {id_}" for id_ in range(1, 22)), "v2 22"]
    assert laravel.rows("failed_jobs") == []


def test_a_job_that_would_be_lost_stops_the_deploy(repo, redis_queue, shop):
    server, deploy = shop
    redis_queue.laravel.run(server.path, r"dispatch(new App\Report(1))->delay(86400);")
    result = repo.run(*deploy)
    assert (result.returncode, result.stdout.endswith("Safe to deploy: no.\n")) == (1, True), result
    assert server.git("rev-parse", "HEAD") == repo.git("rev-parse", "v2~")
    assert not (server.path / "storage/framework/down").exists()

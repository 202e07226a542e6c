"""A job is stranded and rescued on real Laravel with real Redis, by the workers that the checker reads."""

import shlex

from tests.support.laravel import Outcome
from tests.support.php import REPORT
from tests.support.redis_queue import redis_queue  # noqa: F401

WORKER = "deploy/worker.conf"
COMMAND = "command=php /app/artisan queue:work "


def release(queue, served):
    return {
        REPORT: f"""<?php

namespace App\\Jobs;

class Report implements \\Illuminate\\Contracts\\Queue\\ShouldQueue
{{
    use \\Illuminate\\Bus\\Queueable;

    public function __construct(public int $id)
    {{
        $this->onQueue('{queue}');
    }}

    public function handle()
    {{
        record($this->id);
    }}
}}
""",
        WORKER: f"[program:worker]\n{COMMAND}redis --queue={served}\n",
    }


def test_a_renamed_queue_strands_a_job_and_serving_both_rescues_it(repo, redis_queue):  # noqa: F811
    laravel = redis_queue.laravel

    def work():
        arguments = (repo.path / WORKER).read_text().partition(COMMAND)[2]
        return laravel.queue_work(repo.path, *shlex.split(arguments))

    repo.commit({"composer.json": laravel.versions.composer_json(), **release("emails", "default,emails")})
    laravel.run(repo.path, r"dispatch(new App\Jobs\Report(1));")

    repo.stage(release("mail", "default,mail"))
    laravel.run(repo.path, r"dispatch(new App\Jobs\Report(2));")
    assert work() == [Outcome([[2]], None)]
    assert (redis_queue.waiting("emails"), laravel.rows("failed_jobs")) == (1, [])
    [finding] = repo.findings("--staged")
    assert (finding["rule"], finding["member"], finding["path"]) == ("queue-abandoned", "emails", WORKER)

    repo.stage(release("mail", "default,emails,mail"))
    assert repo.findings("--staged") == []
    assert work() == [Outcome([[1]], None)]
    assert redis_queue.waiting("emails") == 0

"""From a breaking edit to a finished job, on a real database queue."""

import json

from tests.support.app import classes, job, release, takes
from tests.support.laravel import Outcome


def test_an_old_job_is_rescued(repo, laravel):
    release(repo, laravel, job(takes("public int $id"), "$this->id"))
    [waiting] = laravel.dispatch(repo.path, r"dispatch(new App\Report(7));")
    export = json.dumps(laravel.rows("jobs"))

    repo.git("switch", "-qc", "formats")
    edited = job(takes("public int $id, public string $format = 'csv'"), "$this->id, $this->format")
    repo.write(classes(edited))
    [doomed] = laravel.fire_many(repo.path, [waiting])
    assert "$format must not be accessed before initialization" in doomed.error
    for objection in (repo.queuesafe("check"), repo.queuesafe("payloads", "-", stdin=export)):
        assert (objection.returncode, "constructor-only-default" in objection.stdout) == (1, True)

    assert repo.queuesafe("fix", "--accept", "Report::$format").returncode == 0
    assert repo.queuesafe("check").returncode == 0
    laravel.run(repo.path, r"dispatch(new App\Report(8, 'pdf'));")
    verdict = repo.queuesafe("payloads", "-", stdin=json.dumps(laravel.rows("jobs")))
    assert (verdict.returncode, "2 payloads: 2 restored." in verdict.stdout) == (0, True)

    assert laravel.work(repo.path) == [Outcome([[7, "csv"]], None), Outcome([[8, "pdf"]], None)]
    assert laravel.rows("failed_jobs") == []

"""Times `queuesafe payloads` on 100,000 varied payloads that real Laravel has queued, in exports and stores.

python -m benchmarks.payloads [COUNT [RUNS]]

The budget is 1,000 starts and 100 MB, on each side of `--via`.
"""

import csv
import json
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.timing import HEADER, row, sample
from queuesafe.payloads.live.deployed_app import php_script
from tests.support import servers, stores
from tests.support.app import classes, job, takes
from tests.support.laravel import Laravel
from tests.support.redis_queue import use_redis
from tests.support.repo import QUEUESAFE, Repo

KINDS = 10
PARAMETERS = {
    "Plain": "public int $id, private string $note, protected bool $urgent, public ?int $retry",
    "Loaded": "public User $user, public Status $status, public Carbon $at",
    "Nested": "public Money $total, public array $lines, public array $options",
}
AROUND = (
    "enum Status { case Draft; case Paid; case Void; }",
    f"class Money {{ {takes('public int $cents, private string $unit')} }}",
    "class User extends Model {}",
    f"class Paid {{ use SerializesModels; {takes('public User $user, public Money $sum')} }}",
    "class Ledger implements ShouldQueue { public function handle(Paid $event) {} }",
    "class Bill extends Mailable implements ShouldQueue { use Queueable, SerializesModels; "
    "function __construct(public User $user) {} }",
)
DISPATCH = r"""
mt_srand(1);
Event::listen(App\Paid::class, App\Ledger::class);
$money = fn () => new App\Money(mt_rand(), 'EUR');
$user = fn () => (new App\User)->forceFill(['id' => mt_rand()]);
$plain = fn () => new ('App\Plain'.mt_rand(0, 9))(
    mt_rand(), Str::random(mt_rand(0, 80)), mt_rand() %% 2, [null, 3][mt_rand(0, 1)],
);
DB::beginTransaction();
for ($i = 0; $i < %d; $i++) {
    $kind = mt_rand(0, 9);
    match ($i %% 10) {
        0, 1, 2 => dispatch($plain()),
        3, 4 => dispatch(new ("App\Loaded$kind")(
            $user(), App\Status::cases()[$i %% 3], now()->addSeconds($i),
        )),
        5, 6 => dispatch(new ("App\Nested$kind")(
            $money(), array_map($money, range(0, mt_rand(0, 4))), ["key$i" => $i, 'rate' => $i / 7],
        )),
        7 => Bus::chain([$plain(), $plain(), $plain()])->dispatch(),
        8 => event(new App\Paid($user(), $money())),
        9 => Mail::to("user$i@example.com")->send(new App\Bill($user())),
    };
}
DB::commit();
"""
EACH_PAGE = "DB::connection('sqlite')->table('jobs')->chunkById(500, function ($rows) { %s });"
ENCRYPT = """foreach ($rows as $row) {
    $job = json_decode($row->payload);
    $job->data->command = encrypt($job->data->command);
    Queue::pushRaw(json_encode($job));
}"""


def export(rows, folder):
    (folder / "lines.jsonl").write_text("".join(each["payload"] + "\n" for each in rows))
    (folder / "rows.json").write_text(json.dumps(rows))
    with open(folder / "rows.csv", "w", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(each.values() for each in rows)])
    escaped = (f"{each['id']}\t" + each["payload"].replace("\\", "\\\\") + "\n" for each in rows)
    (folder / "mysql.tsv").write_text("".join(escaped))
    return [folder / name for name in ("lines.jsonl", "rows.json", "rows.csv", "mysql.tsv")]


def fill_stores(laravel, project, stack):
    """Copies the jobs into each kind of store. Yields its URL, while the app is set to use it alone."""
    yield "SQLite", stores.use_sqlite(laravel).url
    for name, use in (("PostgreSQL", stores.use_postgresql), ("MariaDB", stores.use_mariadb)):
        url = use(laravel, stack.enter_context(getattr(servers, name.lower())())).url
        laravel.run(
            project, EACH_PAGE % "DB::table('jobs')->insert($rows->map(get_object_vars(...))->all());"
        )
        yield name, url
    laravel.configure({"queue.connections.database.driver": "null"})
    queue = use_redis(laravel, stack.enter_context(servers.redis()))
    laravel.run(project, EACH_PAGE % "foreach ($rows as $row) Queue::pushRaw($row->payload);")
    yield "Redis", queue.url
    laravel.configure({"database.redis.default.database": 1})
    laravel.run(project, EACH_PAGE % ENCRYPT)
    yield "Redis, encrypted", f"{queue.url}/1"


def main(folder, stack, count=100_000, runs=3):
    laravel, repo = Laravel(folder / "laravel"), Repo.create(folder / "app")
    jobs = [job(takes(given), name=f"{name}{n}") for name, given in PARAMETERS.items() for n in range(KINDS)]
    repo.commit({"composer.json": laravel.versions.composer_json(), **classes(*AROUND, *jobs)})
    laravel.run(repo.path, DISPATCH % count)
    files = export(laravel.rows("jobs"), folder)
    repo.write(classes(AROUND[1].replace("$unit", "$currency"), jobs[0].replace("?int", "int")))
    script = folder / "script.php"
    script.write_bytes(php_script())

    def measure(name, *command):
        options = {"cwd": repo.path, "env": os.environ | {"APP_KEY": "k" * 32}}
        samples = [sample(sys.executable, command, **options) for _ in range(runs)]
        print(row(f"{count:,} payloads in {name}", samples), flush=True)

    # With a known base, each payload that fails is judged against the deployed code too.
    payloads = (QUEUESAFE, "payloads", "--base", "HEAD")
    print(HEADER)
    for file in files:
        measure(f"{file.name}, {os.path.getsize(file) / 1e6:.0f} MB", *payloads, file)
    for name, url in fill_stores(laravel, repo.path, stack):
        flag, command = stores.via(laravel)
        measure(f"{name}, --from", *payloads, "--from", url)
        measure(f"{name}, --via", *payloads, flag, command)
        measure(f"{name}, --via, the server's side", "sh", "-c", f"{command} < {script}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, ExitStack() as running:
        main(Path(name), running, *map(int, sys.argv[1:]))

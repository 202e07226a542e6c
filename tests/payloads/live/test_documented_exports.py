"""Each export command of docs/payloads.md, run as it stands with an account that may only read."""

import re
import shlex

from tests.support import servers, stores
from tests.support.app import job, release, takes
from tests.support.repo import ROOT
from tests.support.stores import PASSWORD, asked

[BLOCK] = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs/payloads.md").read_text("utf-8"))
COMMANDS = {command.split()[0]: command for command in re.findall(r"(?s).*? > \S+\n", BLOCK)}
FILL = r"""foreach (['ä "b"', "c\nd", 'e\\'] as $note) dispatch(new App\Report($note));
dispatch(new App\Report('f'))->onQueue('mail')->delay(3600);
Queue::pop();"""


def exported(repo, laravel, client, *login):
    release(repo, laravel, job(takes("private string $note")))
    laravel.run(repo.path, FILL)
    function = f'{client}() {{ command {shlex.join([servers.program(client), *map(str, login)])} "$@"; }}'
    env = {"PGPASSWORD": PASSWORD, "MYSQL_PWD": PASSWORD, "REDISCLI_AUTH": PASSWORD}
    result = repo.run("bash", "-eo", "pipefail", "-c", f"{function}\n{COMMANDS[client]}", env=env)
    assert result.returncode == 0, result.stderr
    report = asked(repo, COMMANDS[client].split()[-1])
    return report["status"], report["payloads"]["current"]


def test_no_command_goes_untested():
    assert list(COMMANDS) == ["psql", "mariadb", "sqlite3", "redis-cli"]


def test_psql(repo, laravel, postgresql):
    name = stores.use_postgresql(laravel, postgresql).name
    assert exported(repo, laravel, "psql", "-Xh", servers.HOST, "-p", postgresql.port, "-U", name) == (0, 4)


def test_mariadb(repo, laravel, mariadb):
    name = stores.use_mariadb(laravel, mariadb).name
    login = ("--no-defaults", "-h", servers.HOST, "-P", mariadb.port, "-u", name, "-D", name)
    assert exported(repo, laravel, "mariadb", *login) == (0, 4)


def test_sqlite3(repo, laravel):
    (repo.path / "database").symlink_to(laravel.home)
    assert exported(repo, laravel, "sqlite3") == (0, 4)


def test_redis_cli(repo, redis_queue):
    redis_queue.server.ask("acl", "setuser", "reader", "on", f">{PASSWORD}", "~*", "+@read")
    login = ("-h", servers.HOST, "-p", redis_queue.server.port, "--user", "reader")
    assert exported(repo, redis_queue.laravel, "redis-cli", *login) == (0, 4)

"""Real Redis, PostgreSQL, MariaDB and SSH servers, each on a free loopback port with a folder of its own."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from glob import glob
from pathlib import Path
from typing import NamedTuple

from tests.support.laravel import Unavailable, require_extension

HOST = "127.0.0.1"
# Debian keeps these servers off the PATH.
_SEARCH_PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *glob("/usr/lib/postgresql/*/bin")])


class Server(NamedTuple):
    port: int
    # The server's own client, logged in with every right.
    client: tuple[str, ...]

    def ask(self, *args, stdin=None):
        result = subprocess.run([*self.client, *args], input=stdin, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        return result.stdout


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def wait_until(is_done):
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def program(name):
    if path := shutil.which(name, path=_SEARCH_PATH):
        return path
    raise Unavailable(f"{name} is not installed; .ci/run lists Debian's packages")


@contextmanager
def redis(*flags):
    require_extension("redis")
    port = free_port()
    server = Server(port, (program("redis-cli"), "-h", HOST, "-p", str(port)))
    command = [program("redis-server"), "--bind", HOST, "--port", str(port), "--save", "", *flags]
    with tempfile.TemporaryDirectory() as folder, _running(command, [*server.client, "ping"], cwd=folder):
        yield server


@contextmanager
def postgresql():
    require_extension("pdo_pgsql")
    port = free_port()
    server = Server(port, (program("psql"), "-X", "-h", HOST, "-p", str(port), "-U", "postgres"))
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        create = [program("initdb"), "-D", folder, "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, cwd=folder, user=user)
        Path(folder, "pg_hba.conf").write_text(
            f"host all postgres {HOST}/32 trust\nhost all all {HOST}/32 scram-sha-256\n"
        )
        command = [program("postgres"), "-D", folder, "-h", HOST, "-p", str(port), "-k", "", "-F"]
        with _running(command, [*server.client, "-c", "select 1"], signal.SIGINT, cwd=folder, user=user):
            yield server


@contextmanager
def mariadb():
    require_extension("pdo_mysql")
    port = free_port()
    server = Server(port, (program("mariadb"), "--no-defaults", "-h", HOST, "-P", str(port), "-u", "root"))
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        flags += ["--user=root"] if os.geteuid() == 0 else []
        accounts = ["--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve"]
        subprocess.run([program("mariadb-install-db"), *flags, *accounts], check=True, capture_output=True)
        address = [f"--bind-address={HOST}", f"--port={port}", f"--socket={folder}/socket"]
        command = [program("mariadbd"), *flags, *address, "--innodb-flush-log-at-trx-commit=0"]
        with _running(command, [*server.client, "-e", "select 1"]):
            yield server


@contextmanager
def sshd(home):
    """Yields a PATH whose `ssh shop` shows a banner, logs in to `home` and runs the .profile there."""
    port = free_port()
    with tempfile.TemporaryDirectory() as name:
        folder, ssh = Path(name), program("ssh")
        for key in ("host", "user"):
            subprocess.run(
                [program("ssh-keygen"), "-qt", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        login = f'cd {home} && PATH="{os.environ["PATH"]}" && . ./.profile && eval "$SSH_ORIGINAL_COMMAND"'
        (home / ".profile").touch()
        files = {
            "banner": "Authorized use only.",
            "known_hosts": f"[{HOST}]:{port} {(folder / 'host.pub').read_text()}",
            "server": f"ListenAddress {HOST}:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {folder}/user.pub\nAuthenticationMethods publickey\nBanner {folder}/banner\n"
            f"ForceCommand {login}",
            "client": f"HostName {HOST}\nPort {port}\nUser {getpass.getuser()}\nIdentityFile {folder}/user\n"
            f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {folder}/known_hosts\nBatchMode yes",
            "ssh": f'#!/bin/sh\nexec {ssh} -F {folder}/client "$@"',
        }
        for file, content in files.items():
            (folder / file).write_text(content + "\n")
        (folder / "ssh").chmod(0o755)
        if os.geteuid() == 0:
            # Run as root, sshd needs this empty folder, which its service would have made.
            os.makedirs("/run/sshd", exist_ok=True)
        with _running([program("sshd"), "-Def", folder / "server"], [folder / "ssh", "-n", "shop", "true"]):
            yield f"{folder}{os.pathsep}{os.environ['PATH']}"


@contextmanager
def _running(command, probe, stop=signal.SIGTERM, **options):
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=log, stderr=log, **options) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while subprocess.run(probe, capture_output=True).returncode:
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read()}")
                time.sleep(0.05)
            yield
        finally:
            process.send_signal(stop)

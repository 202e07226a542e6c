"""Reads blobs through one long-lived `git cat-file`."""

import subprocess

from queuesafe.errors import CannotCheck
from queuesafe.git.run import ask, start


def unreadable(path: str) -> CannotCheck:
    return CannotCheck(
        f"git has no content for {path}; in a partial clone, reach the remote or run `git fetch --refetch`."
    )


def fetch_promised(blobs: list[str]) -> bool:
    """Gets the blobs that a partial clone lacks, in one request. Says whether that worked."""
    promisors = ask("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$")
    if not promisors:
        return False
    remote = promisors.splitlines()[0].removeprefix("remote.").removesuffix(".promisor")
    options = (
        "--no-tags",
        "--no-write-fetch-head",
        "--recurse-submodules=no",
        "--filter=blob:none",
        "--stdin",
    )
    fetch = start(
        "-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, "--", remote, stdin=subprocess.PIPE
    )
    fetch.communicate("".join(f"{blob}\n" for blob in blobs).encode())
    return not fetch.returncode


class Objects:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, blob: str, path: str) -> bytes:
        if self._process is None:
            self._process = start("cat-file", "--batch", stdin=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(f"{blob}\n".encode())
        self._process.stdin.flush()
        header = self._process.stdout.readline().split()
        if len(header) != 3:
            self.close()  # A failed fetch ends git, so the next read needs another.
            raise unreadable(path)
        return self._process.stdout.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    __del__ = close

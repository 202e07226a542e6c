"""Reads blobs through one long-lived `git cat-file`."""

import subprocess
from contextlib import suppress

from queuesafe.errors import CannotCheck
from queuesafe.git.run import ask, failure, start


class NoContent(CannotCheck):
    """git works, but this clone lacks the blob."""


def unreadable(path: str) -> NoContent:
    return NoContent(
        f"git has no content for {path}; in a partial clone, reach the remote or run `git fetch --refetch`."
    )


def promisor() -> str | None:
    """The remote from which a partial clone gets the blobs that it lacks."""
    keys = ask("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$")
    return keys.splitlines()[0].removeprefix("remote.").removesuffix(".promisor") if keys else None


def fetch_promised(blobs: list[str]) -> bool:
    """Gets the blobs that a partial clone lacks, in one request. Says whether that worked."""
    remote = promisor()
    if not remote:
        return False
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
            self._process = start("cat-file", "--batch", stdin=subprocess.PIPE, env={"LANGUAGE": "en"})
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):  # Then no answer comes either.
            self._process.stdin.write(f"{blob}\n".encode())
            self._process.stdin.flush()
        header = self._process.stdout.readline().split()
        if header[1:] == [b"missing"]:
            raise unreadable(path)
        if len(header) == 3:
            size = int(header[2])
            content = self._process.stdout.read(size + 1)
            if len(content) > size:
                return content[:size]
        errors = self.close()
        # A failed fetch ends git too.
        raise unreadable(path) if b"promisor remote" in errors else failure("cat-file", errors)

    def close(self) -> bytes:
        """Returns what git wrote to standard error."""
        process, self._process = self._process, None
        if process is None:
            return b""
        process.kill()
        return process.communicate()[1]

    def __del__(self) -> None:
        # The garbage collector may have closed the pipes already.
        if self._process:
            self._process.kill()
            self._process.wait()

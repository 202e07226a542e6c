"""Reads blobs through one long-lived `git cat-file`."""

import subprocess

from queuesafe.errors import CannotCheck
from queuesafe.git.run import start


def unreadable(path: str) -> CannotCheck:
    return CannotCheck(
        f"git has no content for {path}; in a partial clone, reach the remote or run `git fetch --refetch`."
    )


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
            raise unreadable(path)
        return self._process.stdout.read(int(header[2]) + 1)[:-1]

    def __del__(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()

"""The content of many blobs at once, unpacked by git in the background."""

import os
import tempfile
from collections.abc import Sequence
from functools import cached_property

from queuesafe.errors import CannotCheck
from queuesafe.git.objects import fetch_promised, promisor
from queuesafe.git.run import FATAL, failure, start

_LONGEST_HEADER = 100


class Unpacked:
    """Starts git at once, so that it works while Python is still loading the parser."""

    def __init__(self, blobs: Sequence[str]) -> None:
        self._blobs = blobs
        self._start()

    @property
    def is_ready(self) -> bool:
        return self._git.poll() is not None

    def read(self, blob: str, most: int) -> bytes | None:
        if blob not in self._extents:
            return None
        offset, size = self._extents[blob]
        return self._read_at(offset, min(size, most))

    def _read_at(self, offset: int, size: int) -> bytes:
        self._output.seek(offset)
        return self._output.read(size)

    def close(self) -> None:
        with self._git, self._output:
            self._git.kill()

    def _start(self) -> None:
        # A file, unlike a pipe, lets git finish without anyone reading.
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryFile() as request:
            request.write("".join(f"{blob}\n" for blob in self._blobs).encode())
            request.seek(0)
            # A partial clone would otherwise fetch what it lacks one file at a time.
            no_fetch = {"GIT_NO_LAZY_FETCH": "1"}
            self._git = start(
                "cat-file", "--batch", "--buffer", stdin=request, stdout=self._output, env=no_fetch
            )

    @cached_property
    def _extents(self) -> dict[str, tuple[int, int]]:
        """Where each blob starts in git's output, and its size."""
        extents = self._read_extents()
        if len(extents) < len(self._blobs) and fetch_promised([b for b in self._blobs if b not in extents]):
            self.close()
            self._start()
            extents = self._read_extents()
        return extents

    def _read_extents(self) -> dict[str, tuple[int, int]]:
        _, errors = self._git.communicate()
        if self._git.returncode:
            self._blame_machine(errors)
        extents, at, answers = {}, 0, 0
        while line := self._read_at(at, _LONGEST_HEADER).partition(b"\n")[0]:
            at, answers = at + len(line) + 1, answers + 1
            if len(header := line.split()) == 3:
                extents[header[0].decode()] = at, (size := int(header[2]))
                at += size + 1
        is_cut = at != self._output.seek(0, os.SEEK_END)
        is_whole = not self._git.returncode and answers == len(self._blobs)
        # Some versions of git stop at the first blob that a partial clone lacks.
        if is_cut or not (is_whole or (self._git.returncode == FATAL and promisor())):
            raise failure("cat-file", errors)
        return extents

    def _blame_machine(self, errors: bytes) -> None:
        """git also fails on a blob that a partial clone lacks, so the disk is tried before it is blamed."""
        try:
            end = self._output.seek(0, os.SEEK_END)
            for _ in range(2):  # The first may be cut short without an error.
                os.write(self._output.fileno(), bytes(1 << 16))
            self._output.truncate(end)
        except OSError as error:
            raise CannotCheck(
                f"cannot unpack the project's PHP in {tempfile.gettempdir()}: {error.strerror}; "
                "free some room there, or set TMPDIR."
            ) from None
        if b"memory" in errors or b"alloc" in errors:
            raise MemoryError

"""What the command line names: exports, URLs and a .env."""

import os
import sys
from collections.abc import Iterator
from typing import TextIO

from queuesafe.change.programs import Program
from queuesafe.errors import CannotCheck
from queuesafe.laravel.framework.configuration import environment
from queuesafe.payloads.exports import records
from queuesafe.payloads.live.address import store_at
from queuesafe.payloads.live.app_settings import AppSettings
from queuesafe.payloads.live.app_stores import AppStores, names_a_store
from queuesafe.payloads.live.stores import stored_records
from queuesafe.payloads.record import Record


class Inputs:
    def __init__(self, files: list[str], urls: list[str], env_file: str | None, allow_empty: bool) -> None:
        if not (files or urls or env_file):
            raise CannotCheck("name what to read: `--env-file .env`, `--from URL`, or an exported file.")
        if any("://" in name for name in (*files, env_file or "")):
            raise CannotCheck("a URL goes after --from.")
        self._streams = {name: _open(name) for name in dict.fromkeys(files)}
        self._env_file, self._allow_empty = env_file, allow_empty
        self.stores = [store_at(url) for url in dict.fromkeys(urls)]
        # The queue connections in use that cannot be read, each with its driver.
        self.unreadable: dict[str, str] = {}
        self.env = dict(os.environ)
        if env_file:
            from queuesafe.payloads.live.env_file import read_env_file

            self.env = read_env_file(env_file)

    def close(self) -> None:
        for stream in self._streams.values():
            stream.close()

    def find_stores(self, program: Program) -> None:
        """A .env that names no store only gives the key."""
        if not self._env_file:
            return
        for revision in (program.base, program.head):
            environment(revision).update(self.env)
        if names_a_store(self.env):
            named = AppStores(AppSettings(program.base, self.env, self._env_file))
            given = {store.address.label for store in self.stores}
            self.stores += [store for store in named.stores if store.address.label not in given]
            self.unreadable = named.unreadable
        if not (self.stores or self._streams or self.unreadable):
            raise CannotCheck(f"{self._env_file} names no Redis and no database; use --from URL.")

    def records(self, notes: list[str]) -> Iterator[tuple[str, Record]]:
        """Each with what goes before its id, to tell where it is from."""
        has_several = len(self._streams) + len(self.stores) > 1
        for name, stream in self._streams.items():
            for record in records(stream, "standard input" if name == "-" else name, self._allow_empty):
                yield f"{name}:" if has_several else "", record
        for record in stored_records(self.stores, notes, self._allow_empty):
            yield f"{record.place.table}:" if record.place and record.place.table else "", record


def _open(name: str) -> TextIO:
    if name == "-" and sys.stdin.isatty():
        raise CannotCheck("`-` stands for standard input; pipe an export into the command, or name a file.")
    file = sys.stdin.fileno() if name == "-" else name
    return open(file, encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=name != "-")

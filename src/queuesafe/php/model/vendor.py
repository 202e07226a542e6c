"""Classes from an installed vendor folder, where there is one."""

import json
import os
import posixpath
from collections.abc import Iterator
from functools import cached_property

from queuesafe.git.run import work_tree_root
from queuesafe.php.model.composer import Autoload, section
from queuesafe.php.model.source import Source


class Vendor:
    def __init__(self, package_root: str) -> None:
        self._folder = posixpath.join(package_root, "vendor")

    def sources(self, name: str) -> Iterator[Source]:
        for path in (path for autoload in self._autoloads for path in autoload.paths_for(name)):
            if content := _read(path):
                yield Source(path, content)

    @cached_property
    def _autoloads(self) -> list[Autoload]:
        try:
            installed = json.loads(_read(f"{self._folder}/composer/installed.json") or "{}")
        except ValueError:
            return []  # A half-written install leaves its classes unknown, as if it were absent.
        packages = installed if isinstance(installed, list) else section(installed).get("packages") or []
        return [
            Autoload(f"{self._folder}/{p.get('name')}", section(p, "autoload"))
            for p in map(section, packages)
        ]


def _read(path: str) -> bytes | None:
    root = work_tree_root()
    if root is None or not os.path.isfile(os.path.join(root, path)):
        return None
    with open(os.path.join(root, path), "rb") as file:
        return file.read()

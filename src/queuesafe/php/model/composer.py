"""What composer.json and composer.lock say: where classes load from, and which versions may run."""

import json
import posixpath
import re
from functools import cached_property
from typing import Any, NamedTuple

from queuesafe.errors import CannotCheck
from queuesafe.git.snapshot import Snapshot

Version = tuple[int, ...]
_UNBOUNDED: Version = (999,)


class Versions(NamedTuple):
    """From `lowest` up to, but not including, `limit`."""

    lowest: Version
    limit: Version


NEWEST = Versions((998,), _UNBOUNDED)


def versions(constraint: str) -> Versions:
    """The span of a Composer constraint, or of one version. A branch name counts as the newest."""
    spans = [_span(alternative) for alternative in constraint.split("|") if alternative.strip()] or [NEWEST]
    return Versions(min(span.lowest for span in spans), max(span.limit for span in spans))


def _span(constraint: str) -> Versions:
    constraint = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", constraint.rpartition(" as ")[2])
    bounds = re.findall(r"(?:^|[\s,])([<>=^~!]*)\s*v?(\d+(?:\.\d+)*)", constraint)
    if not bounds and "*" not in constraint:
        return NEWEST
    lowest: Version = (0,)
    limit = _UNBOUNDED
    for sign, digits in bounds:
        version = tuple(map(int, digits.split(".")))
        fixed = version[:1] if sign == "^" else version[:-1] or version if sign == "~" else version
        if sign not in ("<", "<=", "!="):
            lowest = max(lowest, version)
        if sign not in (">", ">=", "!="):
            limit = min(limit, _trimmed(version) if sign == "<" else (*fixed[:-1], fixed[-1] + 1))
    return Versions(lowest, limit)


def _trimmed(version: Version) -> Version:
    return _trimmed(version[:-1]) if len(version) > 1 and not version[-1] else version


def section(data: Any, *keys: str) -> dict[str, Any]:
    """A nested JSON object, empty where it is absent. Composer writes an empty one as `[]`."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def items(value: Any) -> list[Any]:
    """A JSON list, or a single value where Composer takes either."""
    return value if isinstance(value, list) else [value]


class Autoload:
    def __init__(self, root: str, rules: dict[str, Any]) -> None:
        def paths(value: Any) -> list[str]:
            return [
                posixpath.normpath(posixpath.join(root, path))
                for path in items(value)
                if isinstance(path, str)
            ]

        self.prefixes = {prefix: paths(folders) for prefix, folders in section(rules, "psr-4").items()}
        self.files = paths(rules.get("files"))
        self._paths: dict[str, list[str]] = {}
        self.scanned = paths(rules.get("classmap")) + paths(list(section(rules, "psr-0").values()))

    def paths_for(self, name: str) -> list[str]:
        """Where PSR-4 looks for a class."""
        if name not in self._paths:
            self._paths[name] = [
                posixpath.normpath(posixpath.join(folder, name[len(prefix) :].replace("\\", "/") + ".php"))
                for prefix, folders in self.prefixes.items()
                if name.startswith(prefix)
                for folder in folders
            ]
        return self._paths[name]

    def finds(self, name: str, path: str) -> bool:
        scanned = any(folder in (".", path) or path.startswith(folder + "/") for folder in self.scanned)
        return scanned or path in self.files or path in self.paths_for(name)


class Package:
    """A folder with a composer.json. Only a `strict` one refuses files that cannot be read."""

    def __init__(self, snapshot: Snapshot, root: str, strict: bool) -> None:
        self.root = root
        self._snapshot = snapshot
        self._strict = strict
        self.manifest = self._read("composer.json")
        self.autoload = Autoload(root, section(self.manifest, "autoload"))

    def holds(self, path: str) -> bool:
        return not self.root or path.startswith(self.root + "/")

    @cached_property
    def lock(self) -> dict[str, Any]:
        return self._read("composer.lock")

    @property
    def lock_entries(self) -> list[dict[str, Any]]:
        listed = (entry for key in ("packages-dev", "packages") for entry in items(self.lock.get(key)))
        return [entry for entry in map(section, listed) if entry]

    @cached_property
    def locked(self) -> dict[str, str]:
        return {str(entry.get("name")): str(entry.get("version")) for entry in self.lock_entries}

    @cached_property
    def required(self) -> dict[str, str]:
        listed = section(self.manifest, "require-dev") | section(self.manifest, "require")
        return {name.lower(): str(constraint) for name, constraint in listed.items()}

    def _read(self, name: str) -> dict[str, Any]:
        path = posixpath.join(self.root, name)
        content = self._snapshot.read(path)
        try:
            data = {} if content is None else json.loads(content.decode("utf-8-sig", "replace"))
            if not isinstance(data, dict):
                raise ValueError("it holds no object")
        except (ValueError, RecursionError) as error:
            if self._strict:
                raise CannotCheck(f"{path} is not valid JSON ({error}); mend it and run again.") from None
            return {}
        return data

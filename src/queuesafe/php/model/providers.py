"""Where the worker may get a class from that this repository does not declare."""

import posixpath
import re
from functools import cached_property
from typing import Any, Literal

from queuesafe.git.run import FATAL, ask, work_tree_root
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.composer import Package, items, section

# `unsure` is for want of a composer.lock, or because a locked package does not list its namespaces.
Provided = Literal["yes", "no", "unsure"]

_OF_PHP = ("BcMath\\", "Decimal\\", "Dom\\", "Ds\\", "MongoDB\\BSON\\", "Random\\", "Uri\\")
# Every Laravel app has these packages, whose class maps hold nothing but their own vendor's namespace.
_WELL_KNOWN = ("nette/",)


class Providers:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._packages = [p for p in codebase.packages if not codebase.hides(f"{p.root}/")]

    def provide(self, name: str) -> Provided:
        if "\\" not in name or name.startswith(_OF_PHP) or self._is_mapped_elsewhere(name):
            return "yes"
        own = max((len(p) for p in self._own_prefixes if name.startswith(p)), default=0)
        if any(len(prefix) > own and name.startswith(prefix) for prefix in self._locked_prefixes):
            return "yes"
        if own:
            return "no"
        if any(_is_named_after(package, name) for package in self._unlisted):
            return "yes"
        return "unsure" if not self.is_locked or self.class_maps else "no"

    def is_own_namespace(self, name: str) -> bool:
        """Whether it starts as some of the project's classes do, as `Modules\\Shop\\Job` may."""
        return any(prefix.partition("\\")[0] == name.partition("\\")[0] for prefix in self._own_prefixes)

    @cached_property
    def is_locked(self) -> bool:
        return any(package.lock for package in self._packages)

    @cached_property
    def class_maps(self) -> list[str]:
        """The deployed packages that may hold a class of any name."""
        deployed = (section(e) for package in self._packages for e in items(package.lock.get("packages")))
        scanned = (e for e in deployed if {"classmap", "psr-4", "psr-0"} & section(e, "autoload").keys())
        names = (str(entry.get("name")) for entry in scanned if not any(_prefixes(entry)))
        return [name for name in names if not name.startswith(_WELL_KNOWN)]

    @cached_property
    def _own_prefixes(self) -> list[str]:
        return [prefix for package in self._packages for prefix in package.autoload.prefixes]

    @cached_property
    def _entries(self) -> list[dict[str, Any]]:
        return [e for package in self._packages for e in package.lock_entries if not self._is_own(package, e)]

    @cached_property
    def _locked_prefixes(self) -> list[str]:
        return [prefix for entry in self._entries for prefix in _prefixes(entry)]

    @cached_property
    def _unlisted(self) -> list[str]:
        """The packages of which no list of namespaces, or no complete one, is at hand."""
        if not self.is_locked:
            return [name for package in self._packages for name in package.required if "/" in name]
        return [
            str(entry.get("name"))
            for entry in self._entries
            if "classmap" in section(entry, "autoload") or not any(_prefixes(entry))
        ]

    def _is_own(self, package: Package, entry: dict[str, Any]) -> bool:
        """A module that Composer links from a folder of this repository has only what is in that folder."""
        dist = section(entry, "dist")
        folder = posixpath.normpath(posixpath.join(package.root, str(dist.get("url"))))
        return dist.get("type") == "path" and not self._is_elsewhere(posixpath.join(folder, "composer.json"))

    def _is_mapped_elsewhere(self, name: str) -> bool:
        homes = [path for package in self._packages for path in package.autoload.paths_for(name)]
        scanned = (path for package in self._packages for path in package.autoload.scanned)
        return any(map(self._is_elsewhere, homes)) or any(map(_is_outside, scanned))

    def _is_elsewhere(self, path: str) -> bool:
        """Outside the repository, excluded by the settings, ignored by git, or in a submodule or link."""
        snapshot = self._codebase.snapshot
        if _is_outside(path) or path.startswith("vendor/"):
            return True
        if path in snapshot.blobs:
            return path.endswith(".php") and path not in self._codebase.library.search.paths
        root = work_tree_root()
        if root and ask("-C", root, "check-ignore", "--no-index", "--", path, no=FATAL):
            return True
        revision = "HEAD" if snapshot.revision.startswith("<") else snapshot.revision
        steps = ["/".join(path.split("/")[:end]) for end in range(1, path.count("/") + 2)]
        entries = (ask("ls-tree", "--full-tree", revision, "--", step, no=FATAL) or "" for step in steps)
        return any(entry.startswith(("120000", "160000")) for entry in entries)


def _is_outside(path: str) -> bool:
    return path == ".." or path.startswith(("../", "/"))


def _prefixes(entry: dict[str, Any]) -> list[str]:
    return [*section(entry, "autoload", "psr-4"), *section(entry, "autoload", "psr-0")]


def _is_named_after(package: str, name: str) -> bool:
    """As `Spatie\\WebhookServer\\Job` is after spatie/laravel-webhook-server, but not spatie/laravel-data."""
    vendor, _, title = package.lower().partition("/")
    words = [word for word in re.split(r"[-_.]", title) if word not in ("laravel", "php")]
    first, *rest = name.lower().split("\\")
    same_vendor = first.startswith(re.sub(r"[-_.]", "", vendor))
    in_name = all(word in name.lower() for word in words)
    return (same_vendor and (in_name or len(rest) == 1)) or first == "".join(words)

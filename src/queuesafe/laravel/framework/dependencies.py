"""The Composer packages of the app, and where it asks for them."""

import posixpath
from typing import NamedTuple

from queuesafe.laravel.framework.configuration import app_root
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.versions import named_version
from queuesafe.php.model.composer import NEWEST, Versions, versions


class Dependency(NamedTuple):
    # As composer.lock has it, else composer.json. Empty if the app does not have the package.
    version: str

    @property
    def versions(self) -> Versions | None:
        """None also for a branch, and for a constraint with no upper end."""
        span = versions(self.version)
        return None if span.limit == NEWEST.limit else span


def dependency(revision: Revision, name: str) -> Dependency:
    return Dependency(named_version(revision, manifest_path(revision), name).removeprefix("v"))


def manifest_path(revision: Revision) -> str:
    return posixpath.join(app_root(revision) or "", "composer.json")


def requirement(revision: Revision, name: str) -> tuple[str, int]:
    """composer.json, with the line that asks for a package, or else its first."""
    path = manifest_path(revision)
    lines = (revision.codebase.snapshot.read(path) or b"").splitlines()
    return path, next((number for number, line in enumerate(lines, 1) if f'"{name}"'.encode() in line), 1)

"""The app's versions of Laravel, PHP and other packages, and what differs between versions."""

import posixpath
from typing import NamedTuple

from queuesafe.laravel.framework.helpers import app_folder
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.model.composer import NEWEST, Package, Versions, section, versions

LARAVEL = "laravel/framework"
_FRAMEWORK = (
    *(LARAVEL, "illuminate/queue", "illuminate/bus"),
    *("illuminate/support", "illuminate/contracts", "laravel/lumen-framework"),
)


class Platform(NamedTuple):
    laravel: Versions
    php: Versions

    def may_be_from(self, *version: int) -> bool:
        return self.laravel.limit > version

    def may_be_before(self, *version: int) -> bool:
        return self.laravel.lowest < version

    @property
    def may_omit_defaults(self) -> bool:
        return self.may_be_from(9, 4)

    @property
    def may_store_defaults(self) -> bool:
        return self.may_be_before(9, 4)

    @property
    def skips_unset_view_data(self) -> bool:
        return not self.may_be_before(10, 43)

    @property
    def may_refuse_inherited_readonly(self) -> bool:
        return self.php.lowest < (8, 4)


def platform(revision: Revision, path: str) -> Platform:
    return _platform(revision, _around(revision, path))


def in_package(revision: Revision, path: str) -> bool:
    """A package's events and classes are used by apps that are out of sight."""
    around = _around(revision, path)
    return bool(around) and "providers" in section(around[-1].manifest, "extra", "laravel")


def _named_version(around: tuple[Package, ...], name: str) -> str:
    """A package's locked version, else its constraint. Empty if the code lacks it."""
    names = _FRAMEWORK if name == LARAVEL else (name,)
    locked = [package.locked.get(each) for package in around for each in names]
    required = [package.required.get(each) for package in around for each in names]
    return next(filter(None, locked + required), "")


def _around(revision: Revision, path: str) -> tuple[Package, ...]:
    return tuple(package for package in revision.codebase.packages if package.holds(path))


@remembered
def _platform(revision: Revision, around: tuple[Package, ...]) -> Platform:
    laravel = versions(_named_version(around, LARAVEL))
    # Laravel 10 and older do not run on PHP 8.4.
    php = next(filter(None, map(_php_constraint, around)), "8.3" if laravel.limit <= (11,) else "")
    return Platform(laravel, versions(php))


def _php_constraint(package: Package) -> str:
    return str(section(package.manifest, "config", "platform").get("php") or package.required.get("php", ""))


class Dependency(NamedTuple):
    # As composer.lock has it, else composer.json. Empty if the app does not have the package.
    version: str

    @property
    def versions(self) -> Versions | None:
        """None also for a branch, and for a constraint with no upper end."""
        span = versions(self.version)
        return None if span.limit == NEWEST.limit else span


def dependency(revision: Revision, name: str) -> Dependency:
    return Dependency(_named_version(_around(revision, manifest_path(revision)), name).removeprefix("v"))


def manifest_path(revision: Revision) -> str:
    return posixpath.join(app_folder(revision.codebase) or "", "composer.json")


def requirement(revision: Revision, name: str) -> tuple[str, int]:
    """composer.json, with the line that asks for a package, or else its first."""
    path = manifest_path(revision)
    lines = (revision.codebase.snapshot.read(path) or b"").splitlines()
    return path, next((number for number, line in enumerate(lines, 1) if f'"{name}"'.encode() in line), 1)

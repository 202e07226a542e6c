"""Which files are the project's own code."""

import re

from queuesafe.git.snapshot import Change
from queuesafe.laravel.worker.declaring_files import may_declare_workers
from queuesafe.settings import Settings

FIXTURE_SUFFIX = ".queuesafe.json"
# An app may have a domain of its own called Tests, so below app/ only the lower-case name is left out.
_NEVER = re.compile(r"^vendor/|(?:^|/)(?:tests?|node_modules)/|^(?!app/|.*/app/)(?:.*/)?Tests/")


class Scope:
    def __init__(self, change: Change, settings: Settings) -> None:
        self._change = change
        self._excluded = None
        if settings.exclude:
            from fnmatch import translate

            globs = [glob.removeprefix("./").strip("/") for glob in settings.exclude]
            globs += [glob.removeprefix("**/") for glob in globs]
            self._excluded = re.compile(
                "|".join(translate(glob + below) for glob in globs for below in ("", "/*"))
            )

    def is_code(self, path: str) -> bool:
        return path.endswith(".php") and not path.endswith(".blade.php") and self._is_own(path)

    def is_manifest(self, path: str) -> bool:
        return (path == "composer.json" or path.endswith("/composer.json")) and self._is_own(path)

    def may_matter(self, path: str) -> bool:
        """Whether an edit to a file can concern a queue."""
        if path.endswith(".blade.php"):
            return self._is_own(path)
        return (
            self.is_code(path) or self.is_manifest(path) or (may_declare_workers(path) and self._is_own(path))
        )

    def _is_own(self, path: str) -> bool:
        if _NEVER.search(path) or (self._excluded and self._excluded.match(path)):
            return False
        folder, vendored, _ = path.partition("/vendor/")
        return not vendored or f"{folder}/composer.json" not in self._change.head.blobs

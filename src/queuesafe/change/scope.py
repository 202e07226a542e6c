"""Which files are the project's own code."""

import posixpath
import re
from functools import cached_property

from queuesafe.change.worker_files import may_declare_workers, may_hold_a_worker
from queuesafe.git.snapshot import Change, Snapshot
from queuesafe.settings import Settings

FIXTURE_SUFFIX = ".queuesafe.json"
# Translations are arrays of prose, and can outweigh all the code.
_TRANSLATIONS = r"(?:^|/)lang/(?:vendor/[^/]+/)?[a-z]{2,3}(?:[_-]\w+)*/[a-z]"
# These repeat the framework and the models for autocompletion, and are never loaded.
_FOR_EDITORS = ("_ide_helper", ".phpstorm")
_TEST_FOLDERS = ("test", "tests", "Tests")


class OwnFiles:
    def __init__(self, change: Change, settings: Settings) -> None:
        self._change = change
        self._base, self._head = _Folders(change.base), _Folders(change.head)
        self._excluded = None
        if settings.exclude:
            from fnmatch import translate

            globs = [glob.removeprefix("./").strip("/") for glob in settings.exclude]
            globs += [glob.removeprefix("**/") for glob in globs]
            self._excluded = re.compile(
                "|".join(translate(glob + below) for glob in globs for below in ("", "/*"))
            )

    def is_code(self, path: str) -> bool:
        return path.endswith(".php") and not path.endswith(".blade.php") and self.is_own(path)

    def is_manifest(self, path: str) -> bool:
        return (path == "composer.json" or path.endswith("/composer.json")) and self.is_own(path)

    def may_matter(self, path: str) -> bool:
        """Whether an edit to a file can concern a queue."""
        if path.endswith(FIXTURE_SUFFIX):
            return True
        if path.endswith(".php") or posixpath.basename(path) in ("composer.json", "composer.lock"):
            return self.is_own(path)
        sides = self._change.base, self._change.head
        is_likely = may_declare_workers(path) and self.is_own(path)
        return is_likely and any(may_hold_a_worker(path, side.read(path) or b"") for side in sides)

    def is_own(self, path: str) -> bool:
        if self._excluded and self._excluded.match(path):
            return False
        folder, _, name = path.rpartition("/")
        if name.startswith(_FOR_EDITORS) or ("lang/" in path and re.search(_TRANSLATIONS, path)):
            return False
        if (is_own := self._head.is_own(folder)) == self._base.is_own(folder):
            return is_own
        # A file counts if a side that has it says so, so an edit to composer.json takes none away.
        sides = (self._change.base, self._base), (self._change.head, self._head)
        return any(path in snapshot.blobs and folders.is_own(folder) for snapshot, folders in sides)


class _Folders:
    """Tells the folders of one revision's own code from those of its dependencies and tests."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._own: dict[str, bool] = {"": True}

    def is_own(self, folder: str) -> bool:
        if folder not in self._own:
            above, _, name = folder.rpartition("/")
            self._own[folder] = self.is_own(above) and not (
                name == "node_modules"
                or (name == "vendor" and (not above or self._has(above, "composer.json")))
                # Composer's `vendor-dir` may be anywhere.
                or self._has(folder, "composer/autoload_real.php")
                or (name in _TEST_FOLDERS and self._holds_tests(folder))
            )
        return self._own[folder]

    def _holds_tests(self, folder: str) -> bool:
        """The name alone does not settle it: an app may live in test/, or have a domain called Tests."""
        if self._has(folder, "artisan") or "/app/" in f"/{folder}":
            return False
        root = folder
        while root and not self._has(root := posixpath.dirname(root), "composer.json"):
            pass
        if not self._has(root, "composer.json"):
            return not any(path.startswith(f"{folder}/") for path in self._project_files)
        return not any(f"{loaded}/".startswith(f"{folder}/") for loaded in self._autoloaded(root))

    def _has(self, folder: str, name: str) -> bool:
        return posixpath.join(folder, name) in self._snapshot.blobs

    @cached_property
    def _project_files(self) -> list[str]:
        return [path for path in self._snapshot.blobs if path.endswith(("/composer.json", "/artisan"))]

    def _autoloaded(self, root: str) -> list[str]:
        """The folders of a project's production code."""
        from queuesafe.php.model.composer import Package

        prefixes = Package(self._snapshot, root, strict=False).autoload.prefixes
        return [
            folder for prefix, folders in prefixes.items() if "Tests\\" not in prefix for folder in folders
        ]

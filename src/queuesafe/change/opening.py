"""Opens a change for analysis. Cheap to import: the parser loads only if a file that matters changed."""

import gc
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from queuesafe import limits
from queuesafe.change.scope import OwnFiles
from queuesafe.errors import CannotCheck
from queuesafe.git.run import current_folder
from queuesafe.git.snapshot import Change
from queuesafe.settings import Settings
from queuesafe.wording import listed

if TYPE_CHECKING:
    from queuesafe.change.programs import Program
    from queuesafe.php.model.library import Shared


@contextmanager
def opened(
    change: Change, settings: Settings, folder: str | None = None, shared: "Shared | None" = None
) -> "Iterator[list[Program]]":
    """Both sides of each program that a change touches, or else of the one in a folder, touched or not."""
    scope = OwnFiles(change, settings)
    paths = [path for path in change.paths if scope.may_matter(path)]
    if not paths and folder is None:
        yield []
        return

    change.base.list_ahead()
    from queuesafe.php.index.search import Search

    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.RECURSION))
    with closing(Search(change, scope.is_code, scope.is_own, shared.stock if shared else None)) as search:
        from queuesafe.change.programs import programs

        try:
            yield list(programs(change, settings, search, paths, folder, shared))
        except RecursionError:
            raise CannotCheck(
                "the code nests expressions or classes about a thousand deep, which is past the limit; "
                "list the file under `exclude` in queuesafe.toml."
            ) from None
        finally:
            gc.unfreeze()  # See `Program.at`.


@contextmanager
def opened_app(change: Change, settings: Settings) -> "Iterator[Program]":
    """The one app that the current folder belongs to."""
    with opened(change, settings, current_folder()) as [program]:
        codebase = program.head.codebase
        if not codebase.library.search.paths:
            raise CannotCheck("this repository has no PHP; run it in that of the app that works the queue.")
        visible = (package for package in codebase.packages if not codebase.hides(f"{package.root}/"))
        apps = {tuple(found): p.root or "." for p in visible if (found := p.autoload.prefixes.get("App\\"))}
        if len(apps) > 1:
            names = listed(sorted(apps.values()), 3)
            raise CannotCheck(f"{names} are separate apps; run it in the folder of one.")
        yield program

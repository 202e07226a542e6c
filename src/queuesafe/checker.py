"""From a change to its findings. Cheap to import: the parser loads only if PHP changed."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from queuesafe import limits
from queuesafe.errors import CannotCheck
from queuesafe.finding import Finding
from queuesafe.fixtures import SUFFIX
from queuesafe.git.snapshot import Change
from queuesafe.scope import Scope
from queuesafe.settings import Settings

if TYPE_CHECKING:
    from queuesafe.laravel.programs import Program
    from queuesafe.php.codebase import File
    from queuesafe.rules.common.findings import Case

    Parsed = dict[tuple[str, str], File]


def find_findings(
    change: Change,
    settings: Settings,
    parsed: "Parsed | None" = None,
    seen: "Callable[[Case], Case]" = lambda case: case,
) -> list[Finding]:
    """`parsed` carries files from one run to the next, and `seen` is shown each case behind a finding."""
    found: list[Finding] = []
    with opened(change, settings) as programs:
        if "fixture-changed" not in settings.disable and any(path.endswith(SUFFIX) for path in change.paths):
            from queuesafe.rules import fixture_changed

            found += fixture_changed.findings(change)
        for program in programs:
            from queuesafe.rules import fixture_broken
            from queuesafe.rules.common.compare import cases
            from queuesafe.rules.common.findings import merge

            if parsed is not None:
                program.head.codebase.library.parsed = parsed
            found += merge(map(seen, cases(program)))
            found += list(fixture_broken.findings(program, found))
    return sorted(
        found, key=lambda f: (f.severity == "rollout", f.path, f.line, f.class_name, f.member or "")
    )


@contextmanager
def opened(change: Change, settings: Settings, folder: str | None = None) -> "Iterator[list[Program]]":
    """Both sides of each program that a change touches, or else of the one in a folder, touched or not."""
    scope = Scope(change, settings)
    paths = [path for path in change.paths if scope.is_code(path) or scope.is_manifest(path)]
    if not paths and folder is None:
        yield []
        return

    from queuesafe.git.search import Search

    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.RECURSION))
    with closing(Search(change, scope.is_code)) as search:
        from queuesafe.laravel.programs import programs

        try:
            yield list(programs(change, settings, search, paths, folder))
        except RecursionError:
            raise CannotCheck(
                "the code nests expressions or classes about a thousand deep, which is past the limit; "
                "list the file under `exclude` in queuesafe.toml."
            ) from None

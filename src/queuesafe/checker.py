"""From a change to its findings. Cheap to import: the parser loads only if PHP changed."""

import sys

from queuesafe import limits
from queuesafe.errors import CannotCheck
from queuesafe.finding import Finding
from queuesafe.git.snapshot import Change
from queuesafe.scope import Scope
from queuesafe.settings import Settings


def find_findings(change: Change, settings: Settings) -> list[Finding]:
    scope = Scope(change, settings)
    paths = [path for path in change.paths if scope.is_code(path) or scope.is_manifest(path)]
    if not paths:
        return []

    from queuesafe.git.search import Search

    search = Search(change, scope.is_code)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.RECURSION))
    try:
        from queuesafe.laravel.programs import programs
        from queuesafe.rules.common.compare import compare_revisions

        found = [
            f for program in programs(change, settings, search, paths) for f in compare_revisions(program)
        ]
    except RecursionError:
        raise CannotCheck(
            "the code nests expressions or classes about a thousand deep, which is past the limit; "
            "list the file under `exclude` in queuesafe.toml."
        ) from None
    finally:
        search.close()
    return sorted(
        found, key=lambda f: (f.severity == "rollout", f.path, f.line, f.class_name, f.member or "")
    )

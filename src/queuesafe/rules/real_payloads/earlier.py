"""The code from before the base. Once a change is merged, only that shows what an older payload meant."""

from collections.abc import Iterator

from queuesafe.analysis.programs import Program
from queuesafe.git.run import ask
from queuesafe.git.snapshot import compare
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load

_EDITS_LOOKED_AT, _DAYS_SEARCHED = 12, 180


class Earlier:
    def __init__(self, program: Program, uses_history: bool) -> None:
        self._program, self._uses_history = program, uses_history
        self._commits: dict[tuple[str, ...], list[str]] = {}
        self._opened: dict[str, Revision] = {}

    def of_class(self, name: str) -> Iterator[Revision]:
        """The base, and then the code before each of the last edits to a class."""
        shape = load(self._program.base, name) or load(self._program.head, name)
        lineage = (c for c in shape.lineage if not c.source.is_stub) if shape else ()
        return self._before("--", *(f":(top,literal){declared.source.path}" for declared in lineage))

    def of_command(self, name: str) -> Iterator[Revision]:
        """This compares the text of every commit, which is too slow for all of a long history."""
        since = f"--since={_DAYS_SEARCHED}.days"
        return self._before(f"-S{name}", since, "--", ":(top)*.php")

    def _before(self, *choice: str) -> Iterator[Revision]:
        yield self._program.base
        if not self._uses_history or choice == ("--",):
            return
        if choice not in self._commits:
            options = ("--first-parent", "--format=%P", "--no-patch", f"-{_EDITS_LOOKED_AT}")
            parents = ask("log", *options, self._program.base.codebase.snapshot.revision, *choice) or ""
            self._commits[choice] = [line.split()[0] for line in parents.splitlines() if line]
        for commit in self._commits[choice]:
            if commit not in self._opened:
                self._opened[commit] = self._program.at(compare(commit, commit).base)
            yield self._opened[commit]

"""The code from before the base. Once a change is merged, only that shows what an older payload meant."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from queuesafe.change.programs import Program
from queuesafe.git.run import ask
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.model.source import decode

_EDITS_LOOKED_AT, _DAYS_SEARCHED = 12, 180


class _Edit(NamedTuple):
    seconds: int
    # The commit before it, unless it is the first.
    parent: str


class Earlier:
    def __init__(self, program: Program, uses_history: bool) -> None:
        self._program, self._uses_history = program, uses_history
        self._edits, self._of_class = cache(self._log), cache(self._edits_of_class)
        self._at = cache(program.at)

    def of_class(self, name: str, skipped: int = 0) -> Iterator[Revision]:
        """The base, and then the code before each of the last edits to a class."""
        if not skipped:
            yield self._program.base
        yield from self._before(self._of_class(name)[max(0, skipped - 1) :])

    def naming(self, name: str) -> Iterator[Revision]:
        """Before a name came or went. That compares the text of every commit, so only recent ones count."""
        yield self._program.base
        yield from self._before(self._edits(f"-S{name}", f"--since={_DAYS_SEARCHED}.days", "--", ":/*.php"))

    def edits_since(self, name: bytes, seconds: float) -> int:
        """How many of the last edits to a class were committed after a payload was queued."""
        edits = self._of_class(decode(name))
        return next((at for at, edit in enumerate(edits) if edit.seconds <= seconds), 0)

    def _edits_of_class(self, name: str) -> list[_Edit]:
        shape = load(self._program.base, name) or load(self._program.head, name)
        paths = [
            f":(top,literal){c.source.path}" for c in (shape.lineage if shape else ()) if not c.source.is_stub
        ]
        return self._edits("--", *paths) if paths else []

    def _before(self, edits: list[_Edit]) -> Iterator[Revision]:
        return (self._at(edit.parent) for edit in edits if edit.parent)

    def _log(self, *choice: str) -> list[_Edit]:
        if not self._uses_history:
            return []
        options = ("--first-parent", "--format=%ct %P", "--no-patch", "--no-show-signature", "--no-follow")
        base = self._program.base.codebase.snapshot.revision
        lines = (ask("log", *options, f"-{_EDITS_LOOKED_AT}", base, *choice) or "").splitlines()
        return [_Edit(int(seconds), "".join(parents[:1])) for seconds, *parents in map(str.split, lines)]

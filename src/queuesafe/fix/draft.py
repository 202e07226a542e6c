"""A change with patches laid over it in memory, and what the checker says of the result."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from queuesafe.check.examine import find_findings
from queuesafe.fix.horizon import keep_queue
from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.fix.remedies import remedy
from queuesafe.git.objects import Objects
from queuesafe.git.snapshot import ON_DISK, Change, Snapshot
from queuesafe.judging.findings import Case
from queuesafe.php.model.library import Shared
from queuesafe.settings import Settings

Identity = tuple[str, str, str | None]


class Trouble(NamedTuple):
    """One finding, in one of the stored classes that it reaches."""

    identity: Identity
    stored_class: str


class _Overlay(Snapshot):
    def __init__(self, under: Snapshot, files: dict[str, bytes]) -> None:
        # Whatever has no blob is asked for through `read`.
        super().__init__(under.revision, lambda: under.blobs | dict.fromkeys(files, ON_DISK), Objects())
        self._under = under
        self._files: dict[str, bytes | None] = dict(files)

    def read(self, path: str) -> bytes | None:
        """Reads a file once, so that every round sees the same bytes, even if an editor saves meanwhile."""
        if path not in self._files:
            self._files[path] = self._under.read(path)
        return self._files[path]


class Draft:
    def __init__(
        self,
        original: Change,
        settings: Settings,
        patches: Sequence[tuple[Trouble, Patch]] = (),
        shared: Shared | None = None,
    ) -> None:
        original = original if patches else original._replace(head=_Overlay(original.head, {}))
        self.original, self.settings, self.patches = original, settings, patches
        self.files = {path: content for _, patch in patches for path, content in patch.files.items()}
        paths = tuple(dict.fromkeys([*original.paths, *self.files]))
        self.change = Change(original.base, _Overlay(original.head, self.files), paths)
        # For all that still breaks old payloads: the next patch, or why there is none.
        self.proposals: dict[Trouble, Patch | str] = {}
        self._shared = shared or Shared()
        self.findings = find_findings(self.change, settings, self._shared, self._propose)
        for finding in (f for f in self.findings if f.mendable and f.member_kind == "queue"):
            content = self.change.head.read(finding.path) or b""
            self.proposals[Trouble(finding.identity, "")] = _proposal(partial(keep_queue, finding, content))

    def patched(self, patches: Sequence[tuple[Trouble, Patch]]) -> "Draft":
        stale = {(path, ON_DISK) for _, patch in patches for path in patch.files}
        parsed = {key: file for key, file in self._shared.parsed.items() if key not in stale}
        return Draft(self.original, self.settings, [*self.patches, *patches], Shared(parsed))

    def _propose(self, case: Case) -> Case:
        if not case.restoration.rollback:
            self.proposals[_trouble(case)] = _proposal(partial(remedy, case))
        return case


def _trouble(case: Case) -> Trouble:
    return Trouble((case.rule, case.problem.class_name, case.problem.member), case.restoration.name)


def _proposal(make: Callable[[], Patch]) -> Patch | str:
    try:
        return make()
    except LeftAlone as reason:
        return str(reason)

"""A change with patches laid over it in memory, and what the checker says of the result."""

from collections.abc import Sequence
from typing import NamedTuple

from queuesafe.check.examine import find_findings
from queuesafe.fix.mendable import Identity, Proposals
from queuesafe.fix.patch import Patch
from queuesafe.git.objects import Objects
from queuesafe.git.snapshot import ON_DISK, Change, Snapshot
from queuesafe.php.model.library import Shared
from queuesafe.settings import Settings


class FindingInClass(NamedTuple):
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
        patches: Sequence[tuple[FindingInClass, Patch]] = (),
        shared: Shared | None = None,
    ) -> None:
        original = original if patches else original._replace(head=_Overlay(original.head, {}))
        self.original, self.settings, self.patches = original, settings, patches
        self.files = {path: content for _, patch in patches for path, content in patch.files.items()}
        paths = tuple(dict.fromkeys([*original.paths, *self.files]))
        self.change = Change(original.base, _Overlay(original.head, self.files), paths)
        self._shared, proposals = shared or Shared(), Proposals()
        found = find_findings(self.change, settings, self._shared, proposals.seen)
        self.findings = proposals.marked(found, self.change)
        # For all that still breaks old payloads: the next patch, or why there is none.
        self.proposals = {
            FindingInClass(identity, stored_class): proposal
            for identity, each in proposals.by_finding.items()
            for stored_class, proposal in each.items()
        }

    def patched(self, patches: Sequence[tuple[FindingInClass, Patch]]) -> "Draft":
        stale = {(path, ON_DISK) for _, patch in patches for path in patch.files}
        parsed = {key: file for key, file in self._shared.parsed.items() if key not in stale}
        return Draft(self.original, self.settings, [*self.patches, *patches], Shared(parsed))

"""A change with patches laid over it in memory, until they are shown as a diff or saved."""

import difflib
import io
import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from queuesafe.check.examine import find_findings
from queuesafe.errors import CannotCheck
from queuesafe.files import read_file, write_files
from queuesafe.fix.mendable import Identity, Proposals
from queuesafe.fix.patch import LeftAlone, Patch
from queuesafe.git.objects import Objects
from queuesafe.git.run import ask
from queuesafe.git.snapshot import ON_DISK, Change, Snapshot, on_disk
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
    """`findings` and `proposals` are what the checker says with the patches in place."""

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

    def diff(self, paths: Iterable[str]) -> bytes:
        """The edits to these files, as a patch that `git apply` takes."""
        read = self.original.head.read
        return b"".join(_unified(path, read(path), self.files[path]) for path in sorted(paths))

    def save(self) -> None:
        """All files or none, so that an alias never stands without the mapping for its private state."""
        try:
            line_ends = {path: self.line_end_on_disk(path) for path in self.files}
        except LeftAlone as reason:
            raise CannotCheck(f"{reason}, so nothing was written; run it again.") from None
        write_files({path: content.replace(b"\n", line_ends[path]) for path, content in self.files.items()})

    def line_end_on_disk(self, path: str) -> bytes:
        """CRLF if git converts the file. Refuses an unsafe path, and other bytes than were checked."""
        checked = self.original.head.read(path)
        location = os.path.join(os.path.realpath(on_disk("")), *path.split("/"))
        if os.path.realpath(location) != location:
            raise LeftAlone(f"{path} leads through a symbolic link")
        if checked is None and ask("check-ignore", "--quiet", "--", location) is not None:
            raise LeftAlone(f"git ignores {path}")
        saved = read_file(path)
        for line_end in (b"\n", b"\r\n"):
            if saved == (checked and checked.replace(b"\n", line_end)):
                return line_end
        raise LeftAlone(f"{path} on disk is not the file that was checked")


def _unified(path: str, before: bytes | None, after: bytes) -> bytes:
    old, new = (io.BytesIO(content).readlines() for content in (before or b"", after))
    names = b"/dev/null" if before is None else _quoted(f"a/{path}"), _quoted(f"b/{path}")
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, *names)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped

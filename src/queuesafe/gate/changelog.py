"""The changelog entries that a change adds."""

import re
from collections.abc import Iterable
from functools import cached_property

from queuesafe.finding import Finding
from queuesafe.gate.markdown import blocks, decode, fingerprint, refuse_if_too_long, without_comments
from queuesafe.gate.names import Names, is_named
from queuesafe.gate.placeholders import is_written
from queuesafe.gate.places import is_changelog, is_prose
from queuesafe.gate.touch_ups import TouchUps
from queuesafe.gate.verdict import Missing
from queuesafe.git.links import links, other_names
from queuesafe.git.snapshot import Change, Snapshot
from queuesafe.settings import Settings


class Changelog:
    def __init__(self, change: Change, settings: Settings, names: Names) -> None:
        self._change, self._settings, self._names = change, settings, names
        self._linked = self._behind_links(change)
        self._all = self._entries(change.head, change.paths)

    def missing_for(self, finding: Finding) -> Missing | None:
        naming = [entry for entry in self._all if self._names.has_class(entry, finding)]
        added = filter(is_written, map(self.new_part, naming))
        if self._settings.changelogs == () or any(is_named(text, finding) for text in added):
            return None
        why = "(one with a placeholder, or that the base already had, does not count)" if naming else ""
        return Missing("a changelog entry that names", self._names.asked_for(finding), why)

    def new_part(self, entry: str) -> str:
        """Lines count too, since in a changelog without bullets a new line joins the old paragraph."""
        if fingerprint(entry) in self._old:
            return ""
        lines = (line for line in entry.split("\n") if fingerprint(line) not in self._old)
        return "\n".join(lines) if (words := self._touch_ups.new_words(entry)) is None else words

    @cached_property
    def _old(self) -> set[str]:
        entries = self._entries(self._change.base, self._change.base.blobs)
        return {fingerprint(part) for entry in entries for part in (entry, *entry.split("\n"))}

    @cached_property
    def _touch_ups(self) -> TouchUps:
        return TouchUps(self._entries(self._change.base, self._change.paths), self._all)

    def _behind_links(self, change: Change) -> set[str]:
        """The changed files that a changelog's name links to."""
        others = [path for path in change.paths if is_prose(path) and not is_changelog(path, self._settings)]
        targets = links(change.head.revision) if others else {}
        return {
            path
            for path in others
            if any(is_changelog(name, self._settings) for name in other_names(path, targets))
        }

    def _entries(self, snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
        changelogs = (path for path in paths if path in self._linked or is_changelog(path, self._settings))
        return [entry for path in changelogs for entry in self._entries_in(decode(snapshot.read(path)), path)]

    def _entries_in(self, source: str, path: str) -> list[str]:
        """Those that may name a class. Only these are parsed, since a changelog may hold thousands."""
        pieces = re.split(r"\n(?=#+ |[-*+] )", without_comments(source))
        relevant = list(filter(self._names.may_be_in, pieces))
        refuse_if_too_long("\n".join(relevant), path)
        parsed = (block for piece in relevant for block in blocks(piece, path))
        return [block.text for block in parsed if self._names.may_be_in(block.markup)]

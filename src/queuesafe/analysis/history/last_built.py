"""The last release that built a class, from one reading of each version of each file."""

import posixpath
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import chain
from typing import NamedTuple

from queuesafe import limits
from queuesafe.analysis.history.builders import Wanted, builds, spells_out
from queuesafe.analysis.history.computed_names import ComputedNames
from queuesafe.analysis.history.writers import Writers
from queuesafe.git.history import steps
from queuesafe.git.releases import Release
from queuesafe.php.source import Source, encode, fold, short
from queuesafe.scope import Scope
from queuesafe.settings import Settings

_SETTINGS_FILES = (".yaml", ".yml", ".ini", ".toml", ".conf", ".sh", ".env", ".env.example")
_DATA_FILES = (".json", ".xml", ".csv")
_FILES_AT_ONCE = 4000


class LastBuilt(NamedTuple):
    # In the timeline.
    position: int
    # Whether it only may have, by putting the name together.
    is_computed: bool = False


def last_built(writers: Writers, wanted: Collection[Wanted], first: int = 0) -> dict[Wanted, LastBuilt]:
    """Among the releases from a position in the timeline on. Leaves out a class that none of them built."""
    releases, window = writers.timeline.releases[first:], writers.timeline.writers - first
    left = {each: encode(short(fold(each.name))) for each in wanted}
    found: dict[Wanted, LastBuilt] = {}
    # An object built through an alias is stored under the name of its class.
    computed = ComputedNames([each.name for each in wanted if each.path])
    for position, path, content in _versions(writers, releases):
        if content is None:
            # No older release has the class, so none can have dispatched it with a long delay.
            settled = [each for each in left if each.path == path and position >= window]
        else:
            lowered = content.lower()
            named = [each for each, word in left.items() if word in lowered]
            hits = dict.fromkeys(_built_in(path, content, lowered, named), LastBuilt(first + position))
            if position < window and path.endswith(".php"):
                names = computed.in_file(path, content, lowered)
                hits = {e: LastBuilt(first + position, True) for e in left if e.name in names} | hits
            found |= hits
            settled = list(hits)
        for each in settled:
            del left[each]
        if not left:
            break
    return found


def _built_in(path: str, content: bytes, lowered: bytes, named: list[Wanted]) -> list[Wanted]:
    if named and path.endswith(".php") and len(content) <= limits.FILE_BYTES:
        source = Source(path, content)
        return [each for each in named if builds(source, each)]
    return [each for each in named if spells_out(lowered, each.name)]


def _versions(writers: Writers, releases: list[Release]) -> Iterator[tuple[int, str, bytes | None]]:
    """Each version once, with the position of the first release that has it. None where a file is gone."""
    for batch in _batches(writers, releases):
        with closing(writers.contents([blob for _, _, blob in batch if blob])) as contents:
            yield from ((position, path, next(contents) if blob else None) for position, path, blob in batch)


def _batches(writers: Writers, releases: list[Release]) -> Iterator[list[tuple[int, str, str]]]:
    base, scope = writers.change.base, Scope(writers.change, Settings())
    first = dict(steps([base.revision, releases[0].commit])).get(1, {})
    seen: set[tuple[str, str]] = set()
    batch: list[tuple[int, str, str]] = []
    with closing(steps([release.commit for release in releases])) as older:
        for position, files in chain([(0, base.blobs | first)], older):
            fresh = [file for file in files.items() if not (file[1] and file in seen)]
            seen.update(fresh)
            # Deletions go first, since they may end the search before the rest is read.
            fresh.sort(key=lambda file: bool(file[1]))
            batch += [(position, path, blob) for path, blob in fresh if _may_name_classes(path, scope)]
            if len(batch) >= _FILES_AT_ONCE:
                yield batch
                batch = []
    yield batch


def _may_name_classes(path: str, scope: Scope) -> bool:
    """Code, views, settings and seed data; not tests, documents, translations or what tools generate."""
    folder, name = posixpath.split(path)
    folders = folder.split("/")
    is_data = name.endswith(_DATA_FILES) and ("config" in folders or "database" in folders)
    is_text = "lang" in folders and "app" not in folders and "src" not in folders
    is_generated = name.startswith(("_ide_helper", ".phpstorm", "rector.")) or "baseline" in name
    if not (name.endswith((".php", *_SETTINGS_FILES)) or is_data) or is_text or is_generated:
        return False
    return scope.is_code(posixpath.join(folder, "code.php"))

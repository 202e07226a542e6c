"""The last release that built a class."""

from collections.abc import Collection
from typing import NamedTuple

from queuesafe import limits
from queuesafe.history.builders import Wanted, builds, spells_out
from queuesafe.history.computed_names import ComputedNames
from queuesafe.history.old_files import old_files
from queuesafe.history.writers import Writers
from queuesafe.php.model.source import Source, encode, fold, short


class LastBuilt(NamedTuple):
    # In the timeline.
    position: int
    # Whether it only may have, by putting the name together.
    is_computed: bool = False


def last_built(writers: Writers, wanted: Collection[Wanted], first: int) -> dict[Wanted, LastBuilt]:
    """Among the releases from a position in the timeline on. Leaves out a class that none of them built."""
    left = {each: encode(short(fold(each.name))) for each in wanted}
    found: dict[Wanted, LastBuilt] = {}
    # An object that is built through an alias is stored under the name of its class.
    computed = ComputedNames([each.name for each in wanted if each.path])
    for position, path, content in old_files(writers, first):
        is_writer = position < writers.timeline.writers
        if content is None:
            # No older release has the class, so none can have dispatched it with a long delay.
            settled = [each for each in left if each.path == path and not is_writer]
        else:
            lowered = content.lower()
            named = [each for each, word in left.items() if word in lowered]
            hits = dict.fromkeys(_built_in(path, content, lowered, named), LastBuilt(position))
            if is_writer and path.endswith(".php") and (names := computed.in_file(path, content, lowered)):
                hits = {each: LastBuilt(position, True) for each in left if each.name in names} | hits
            found |= hits
            settled = list(hits)
        for each in settled:
            del left[each]
        if not left:
            break
    return found


def _built_in(path: str, content: bytes, lowered: bytes, named: list[Wanted]) -> list[Wanted]:
    if named and path.endswith(".php") and len(content) <= limits.FILE_BYTES:
        source = Source(path, content, lazy=True)
        return [each for each in named if builds(source, each)]
    return [each for each in named if spells_out(lowered, each.name)]

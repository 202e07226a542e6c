"""Until when a case stands: for the length of the window after the last release that built its class."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from queuesafe.analysis.history.builders import Wanted, a_builder
from queuesafe.analysis.history.last_built import LastBuilt, last_built
from queuesafe.analysis.history.needs import needs
from queuesafe.analysis.history.writers import Writers
from queuesafe.git.history import DAY
from queuesafe.git.releases import NOT_YET
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.rules.common.findings import Case
from queuesafe.rules.retention.older_writers import Written
from queuesafe.settings import FOREVER

# current     what is deployed writes it
# recent      a release within the window did
# delayed     an older one did, with a delay that is longer than the window or unknown
# computed    some code may put the class's name together
# unproven    history is too short to tell
# expired     only releases before the window wrote it
# unbuilt     no release built the class
# unreleased  no release has it
Why = Literal["current", "recent", "delayed", "computed", "unproven", "expired", "unbuilt", "unreleased"]
# Where nothing can expire, history would only supply a date, which is not worth reading more commits for.
_MOST_READ_FOR_A_DATE = 2000


class Fate(NamedTuple):
    case: Case
    why: Why
    # The day on which the last release that wrote it was replaced, and that from which the case is free.
    replaced: int = 0
    free_from: int = 0

    @property
    def stands(self) -> bool:
        return self.why not in ("expired", "unbuilt", "unreleased")


def fates(writers: Writers, found: Sequence[Written]) -> Iterator[Fate]:
    unsettled: dict[int, list[tuple[Case, list[Wanted]]]] = {}
    can_be_dated = writers.days != FOREVER and 1 < writers.timeline.writers < _MOST_READ_FOR_A_DATE
    for case, position in found:
        writer = case.restoration.writer
        wanted = needs(writer, case.restoration.name, case.restoration.old, case.trails)
        is_own = writer.codebase.snapshot.revision == writers.timeline.releases[position].commit
        if wanted is None or (is_own and any(each.path and a_builder(writer, each) for each in wanted)):
            yield _fate(writers, case, LastBuilt(position))
        elif writers.spans_window or can_be_dated:
            unsettled.setdefault(position, []).append((case, wanted))
        else:
            yield Fate(case, "unproven")
    for position, cases in unsettled.items():
        built = last_built(writers, {each for _, wanted in cases for each in wanted}, position)
        for case, wanted in cases:
            if last := [built[each] for each in wanted if each in built]:
                yield _fate(writers, case, min(last))
            else:
                yield Fate(case, "unbuilt" if writers.spans_window else "unproven")


def _fate(writers: Writers, case: Case, last: LastBuilt) -> Fate:
    replaced = writers.timeline.releases[last.position].replaced
    if last.is_computed:
        return Fate(case, "computed")
    if replaced == NOT_YET:
        return Fate(case, "current")
    if writers.days == FOREVER:
        return Fate(case, "recent", replaced)
    if _outlasts(writers.at(last.position), case.restoration.name, writers.days):
        return Fate(case, "delayed", replaced)
    if replaced > writers.start:
        return Fate(case, "recent", replaced, replaced + writers.days)
    return Fate(case, "expired" if writers.spans_window else "unproven", replaced)


def _outlasts(revision: Revision, name: str, days: int) -> bool:
    """Whether a payload that holds a class may be delayed for longer than the window."""
    from queuesafe.laravel.worker.destinations import destinations

    shape = load(revision, name)
    delays = [destination.delay for destination in destinations(revision, shape)] if shape else []
    return any(delay is None or delay > days * DAY for delay in delays)

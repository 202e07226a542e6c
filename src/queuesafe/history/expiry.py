"""Until when a finding stands: for the length of the window after the last release that built its class."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from queuesafe.git.history import DAY
from queuesafe.git.releases import NOT_YET
from queuesafe.history.builders import Wanted, a_builder
from queuesafe.history.last_built import LastBuilt, last_built
from queuesafe.history.writers import Writers
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.settings import FOREVER

# current     what is deployed writes it
# recent      a release within the window did
# delayed     an older one did, with a delay that is longer than the window or unknown
# computed    some code may put the class's name together
# unproven    history does not tell
# expired     only releases before the window wrote it
# unbuilt     no release built the class
# unreleased  no release has it
Why = Literal["current", "recent", "delayed", "computed", "unproven", "expired", "unbuilt", "unreleased"]
# Where nothing can expire, history would only supply a date, which is not worth reading more commits for.
_MOST_READ_FOR_A_DATE = 2000


class Payloads(NamedTuple):
    """Those that meet a finding."""

    # In the timeline: the last release that could write them. `writer` is that one, or one just like it.
    position: int
    writer: Revision
    # The stored classes, and those of which one must have been built. None if none need have been.
    names: tuple[str, ...]
    wanted: list[Wanted] | None


class Fate(NamedTuple):
    why: Why
    # The day on which the last release that wrote it was replaced, and that from which it is free.
    replaced: int = 0
    free_from: int = 0

    @property
    def stands(self) -> bool:
        return self.why not in ("expired", "unbuilt", "unreleased")

    @property
    def length(self) -> tuple[bool, int, int]:
        """Greater for one that stands longer."""
        return self.stands, self.free_from or NOT_YET, self.replaced or NOT_YET


def fates(writers: Writers, all_payloads: Sequence[Payloads]) -> list[Fate]:
    """One for each."""
    timeline = writers.timeline
    is_worth_reading = writers.spans_window or (
        writers.days != FOREVER and 1 < timeline.writers < _MOST_READ_FOR_A_DATE
    )
    are_built = [_is_visibly_built(writers, payloads) for payloads in all_payloads]
    sought: dict[int, set[Wanted]] = {}
    for payloads, is_built in zip(all_payloads, are_built, strict=True):
        if not is_built and is_worth_reading and payloads.position < timeline.writers:
            sought.setdefault(payloads.position, set()).update(payloads.wanted or ())
    built = {position: last_built(writers, wanted, position) for position, wanted in sought.items()}

    def fate(payloads: Payloads, is_built: bool) -> Fate:
        known = built.get(payloads.position, {})
        last = (
            [LastBuilt(payloads.position)]
            if is_built
            else [known[w] for w in payloads.wanted or () if w in known]
        )
        return (
            _fate(writers, payloads, min(last))
            if last
            else Fate("unbuilt" if writers.spans_window else "unproven")
        )

    return list(map(fate, all_payloads, are_built))


def _is_visibly_built(writers: Writers, payloads: Payloads) -> bool:
    position, writer, _, wanted = payloads
    if wanted is None:
        return True
    is_that_release = writer.codebase.snapshot.revision == writers.timeline.releases[position].commit
    # Before the window only the delay matters, which is not worth a search for other builders.
    is_before_window = position >= writers.timeline.writers
    return is_before_window or (is_that_release and any(w.path and a_builder(writer, w) for w in wanted))


def _fate(writers: Writers, payloads: Payloads, last: LastBuilt) -> Fate:
    replaced = writers.timeline.releases[last.position].replaced
    if last.is_computed:
        return Fate("computed")
    if replaced == NOT_YET:
        return Fate("current")
    if writers.days == FOREVER:
        return Fate("recent", replaced)
    if any(_outlasts(writers.at(last.position), name, writers.days) for name in payloads.names):
        return Fate("delayed", replaced)
    if replaced > writers.start:
        return Fate("recent", replaced, replaced + writers.days)
    return Fate("expired" if writers.spans_window else "unproven", replaced)


def _outlasts(revision: Revision, name: str, days: int) -> bool:
    """Whether a payload that holds a class may be delayed for longer than the window."""
    from queuesafe.queues.destinations import destinations

    shape = load(revision, name)
    delays = [destination.delay for destination in destinations(revision, shape)] if shape else []
    return any(delay is None or delay > days * DAY for delay in delays)

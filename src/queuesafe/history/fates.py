"""Whether the payloads that one release wrote may still be waiting, and why."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from queuesafe.git.history import DAY, NOT_YET, Release
from queuesafe.history.builders import classes_that_must_be_built, is_built, queues_its_own_state
from queuesafe.history.window import Window
from queuesafe.laravel.framework.queue_calls import CALL_NAMES
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.reachability.queued_classes import concrete_heirs, is_made_for_a_queue
from queuesafe.laravel.serialization.given_values import is_handed_on
from queuesafe.php.index.signs import handing_on_itself
from queuesafe.php.model.shape import Shape
from queuesafe.settings import FOREVER

# current     what is deployed writes it
# computed    the same, if code that queues classes by a computed name builds this one
# recent      a release of the window wrote it
# delayed     some release wrote it, with a delay that is unknown or longer than the window
# recurring   some release wrote it, and the job queues its own state again
# unproven    history does not tell
# expired     only releases before the window wrote it
# unbuilt     no release of the window built the class
# unreleased  no release has it
Why = Literal[
    "current", "computed", "recent", "delayed", "recurring", "unproven", "expired", "unbuilt", "unreleased"
]


class Fate(NamedTuple):
    why: Why
    # The day on which the last release that wrote it was replaced.
    replaced: int = 0

    @property
    def stands(self) -> bool:
        return self.why not in ("expired", "unbuilt", "unreleased")


def fate_of(
    window: Window, release: Release, writer: Revision, held: Sequence[Trail], needs_builder: bool
) -> Fate:
    expires = window.days != FOREVER
    roots = dict.fromkeys(trail.root for trail in held)
    is_past = expires and release.replaced != NOT_YET
    lasting = is_past and (_handed_on(writer, held) or outlasts(writer, roots, window.days))
    why: Why = (
        "current"
        if release.replaced == NOT_YET
        else "recent"
        if release.replaced > window.start
        else "expired"
    )
    needed = classes_that_must_be_built(writer, held) if needs_builder and expires else None
    if needed and not any(is_built(writer, each) for each in needed):
        from queuesafe.history.by_name import is_named_outside_code, may_be_queued_by_name

        if why == "expired" and not lasting:
            return Fate("unbuilt")
        if not any(is_named_outside_code(window, writer, each.shape.name) for each in needed):
            if not any(may_be_queued_by_name(writer, *each) for each in needed):
                return Fate("unbuilt")
            why = "computed" if why == "current" else why
    return Fate(lasting or why, 0 if release.replaced == NOT_YET else release.replaced)


def _handed_on(writer: Revision, held: Sequence[Trail]) -> Why | None:
    """Whether a queued class gives what holds the old value to its own next run."""
    lasts = {link for trail in held for link in trail.links if link.holder == trail.root}
    is_kept = any(link.prop and is_handed_on(writer, link.holder, link.prop) for link in lasts)
    return "recurring" if is_kept else None


def outlasts(writer: Revision, roots: Collection[Shape], days: int) -> Why | None:
    """Why a payload may be waiting for longer than the window, if it may."""
    from queuesafe.queues.targets import own_targets

    if any(queues_its_own_state(writer, root) for root in roots):
        return "recurring"
    delays = (to.delay for root in roots for to in own_targets(writer, root))
    return "delayed" if any(_is_long(delay, days) for delay in delays) else None


def gives_a_long_delay(writer: Revision, days: int) -> bool:
    """Whether any code gives any job one that is unknown or longer than the window."""
    from queuesafe.queues.targets import longest_delay

    return _is_long(longest_delay(writer), days)


def has_a_recurring_job(revision: Revision) -> bool:
    codebase = revision.codebase
    hosts = (c for file in codebase.files_with("php", handing_on_itself(CALL_NAMES)) for c in file.classes)
    likely = (
        s for s in codebase.shapes_of(hosts) if is_made_for_a_queue(revision, s) or not s.declared.concrete
    )
    heirs = (heir for shape in likely for heir in concrete_heirs(revision, shape.declared))
    return any(is_made_for_a_queue(revision, heir) and queues_its_own_state(revision, heir) for heir in heirs)


def _is_long(delay: int | None, days: int) -> bool:
    return delay is None or delay > days * DAY

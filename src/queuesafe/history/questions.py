"""Puts questions to the writers, newest first, and says until when each break that they show stands."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from queuesafe.finding import Finding
from queuesafe.git.history import DAY, NOT_YET, Release
from queuesafe.history.builders import classes_that_must_be_built, is_built, queues_its_own_state
from queuesafe.history.watches import Version, Watch
from queuesafe.history.window import Window
from queuesafe.judging.findings import Case
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.settings import FOREVER

# A class and its member, or a queue's name.
Subject = tuple[str, str | None]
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
# Before the window so many versions are asked, for the note that says why an edit is free.
_ASKED_FOR_A_NOTE = 2


class Break(NamedTuple):
    """Payloads of one writer that the base restores and the head does not."""

    subject: Subject
    # How they get into the queue.
    trails: Sequence[Trail]
    report: Case | Finding | None = None
    # Whether there are none unless some code builds the queued class.
    needs_builder: bool = True


class Question(NamedTuple):
    # A writer's breaks, which may leave out the subjects given. None if it stores nothing of the class.
    ask: Callable[[Revision, Container[Subject]], list[Break] | None]
    # Worked out only if another writer than the base is asked.
    watch: Callable[[Container[Subject]], Watch]
    # It is answered once each of these has a break that stands.
    subjects: Collection[Subject]
    # What the change shows by itself. It stands unless history frees it.
    shown: Sequence[Break] = ()
    # Whether releases before the window are asked too.
    looks_back: bool = True


class Fate(NamedTuple):
    why: Why
    # The day on which the last release that wrote it was replaced.
    replaced: int = 0

    @property
    def stands(self) -> bool:
        return self.why not in ("expired", "unbuilt", "unreleased")


class Answer(NamedTuple):
    found: Break
    fate: Fate


def answers(window: Window, questions: Sequence[Question]) -> dict[Subject, Answer]:
    """For each subject, the newest break that stands, or else the newest that does not."""
    found: dict[Subject, Answer] = {}
    inquiries = [_Inquiry(window, question, found) for question in questions]
    with window.reading():
        for inquiry in () if window.released else inquiries:
            inquiry.ask_base()
        if (waiting := [each for each in inquiries if each.is_open]) and window.writers:
            _ask_older_writers(window, waiting)
    shown = {each.subject: each for question in questions for each in question.shown}
    for subject, each in shown.items():
        found.setdefault(subject, Answer(each, Fate("unreleased" if window.released else "expired")))
    for subject, (each, fate) in found.items():
        # To have found nothing proves nothing, unless every writer was there to be asked.
        rests_on_absence = fate.why == "unbuilt" or (subject in shown and not fate.stands)
        if rests_on_absence and (window.is_cut or not (fate.why == "unreleased" or window.is_whole)):
            found[subject] = Answer(each, Fate("unproven"))
    return found


class _Inquiry:
    """One question on its way back through the writers. What they show goes into `found`."""

    def __init__(self, window: Window, question: Question, found: dict[Subject, Answer]) -> None:
        self._window, self.question, self._found = window, question, found
        # The versions that were asked, each with whether another state could have made a difference.
        self.asked: list[tuple[Version, bool]] = []
        self._asked_before_window = 0

    @property
    def _settled(self) -> set[Subject]:
        return {s for s in self.question.subjects if s in self._found and self._found[s].fate.stands}

    @property
    def is_open(self) -> bool:
        return len(self._settled) < len(self.question.subjects)

    @cached_property
    def watch(self) -> Watch:
        return self.question.watch(self._settled)

    def ask_base(self) -> None:
        self.ask(Release("", NOT_YET, NOT_YET), self._window.program.base, Version())

    def ask(self, release: Release, writer: Revision, version: Version) -> None:
        breaks = self.question.ask(writer, self._settled)
        for each in breaks or ():
            known = self._found.get(each.subject)
            if not (known and known.fate.stands):
                fate = _fate(self._window, release, writer, each)
                if fate.stands or not known or fate.replaced > known.fate.replaced:
                    self._found[each.subject] = Answer(each, fate)
        minds_state = breaks is not None
        self._asked_before_window += release.replaced != NOT_YET and release not in self._window.writers
        if minds_state and self._asked_before_window >= _ASKED_FOR_A_NOTE:
            held = [trail for name in self.watch.classes[:1] for trail in trails_of(writer, name)]
            minds_state = bool(_outlasts(writer, held, self._window.days))
        self.asked.append((version, minds_state))


def _ask_older_writers(window: Window, inquiries: list[_Inquiry]) -> None:
    """Each question goes to each release whose watched code is not covered by one that was asked."""
    from queuesafe.history.versions import Versions

    versions, asks_all = (
        Versions(window, [each.watch for each in inquiries]),
        window.program.base.settings.exhaustive,
    )
    for is_within in (True, False):
        inquiries = [each for each in inquiries if is_within or each.question.looks_back]
        releases = window.writers if is_within else window.earlier if inquiries else []
        for release, changed in versions.walk(releases, is_whole=is_within) if releases else ():
            writer = None
            for each in (each for each in inquiries if asks_all or not each.asked or each.watch in changed):
                version = versions.of(release, each.watch)
                if asks_all or not any(other.covers(version, minds) for other, minds in each.asked):
                    writer = writer or window.open(release)
                    each.ask(release, writer, version)
            if writer:
                writer.codebase.library.forget_all_but(writer.codebase.snapshot)
                inquiries = [each for each in inquiries if each.is_open]
                versions.watches = {each.watch for each in inquiries}
            if not inquiries:
                return


def _fate(window: Window, release: Release, writer: Revision, found: Break) -> Fate:
    needs_builder = found.needs_builder and window.days != FOREVER
    needed = classes_that_must_be_built(writer, found.trails) if needs_builder else None
    why: Why = "current"
    if needed and not any(is_built(writer, each) for each in needed):
        from queuesafe.history.by_name import is_named_outside_code, may_be_queued_by_name

        if not any(is_named_outside_code(window, writer, each.shape.name) for each in needed):
            if not any(may_be_queued_by_name(writer, *each) for each in needed):
                return Fate("unbuilt")
            why = "computed"
    if release.replaced == NOT_YET:
        return Fate(why)
    lasting = window.days != FOREVER and _outlasts(writer, found.trails, window.days)
    return Fate(lasting or ("recent" if release.replaced > window.start else "expired"), release.replaced)


def _outlasts(writer: Revision, held: Sequence[Trail], days: int) -> Why | None:
    """Why a payload may be waiting for longer than the window, if it may."""
    from queuesafe.queues.targets import own_targets

    roots = dict.fromkeys(trail.root for trail in held)
    if any(queues_its_own_state(writer, root) for root in roots):
        return "recurring"
    delays = (to.delay for root in roots for to in own_targets(writer, root))
    return "delayed" if any(delay is None or delay > days * DAY for delay in delays) else None


def trails_of(revision: Revision, name: str) -> Iterator[Trail]:
    shape = load(revision, name)
    yield from trails(revision, shape) if shape and revision.codebase.owns(shape.declared) else ()

"""Puts questions to the writers, newest first, and says until when each break that they show stands."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from queuesafe.finding import Finding
from queuesafe.git.history import DAY, NOT_YET, Release
from queuesafe.history.builders import classes_that_must_be_built, is_built, queues_its_own_state
from queuesafe.history.window import Watch, Window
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
    # A writer's breaks. None if it stores nothing of the class, whatever its state.
    ask: Callable[[Revision], list[Break] | None]
    # Worked out only if another writer than the base is asked.
    watch: Callable[[], Watch]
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

    def is_open(question: Question) -> bool:
        return not all(subject in found and found[subject].fate.stands for subject in question.subjects)

    def put(question: Question, release: Release, writer: Revision) -> bool:
        breaks = question.ask(writer)
        for each in breaks or ():
            if each.subject not in found or not found[each.subject].fate.stands:
                fate = _fate(window, release, writer, each)
                known = found.get(each.subject)
                if fate.stands or not known or fate.replaced > known.fate.replaced:
                    found[each.subject] = Answer(each, fate)
        return breaks is not None

    base = Release(window.change.base.revision, NOT_YET, NOT_YET)
    with window.reading():
        asked = [] if window.released else [q for q in questions if q.shown or is_open(q)]
        stores = {id(question): put(question, base, window.program.base) for question in asked}
        if waiting := [*filter(is_open, questions)]:
            _ask_older_writers(window, waiting, stores, put, is_open)
    for each in (each for question in questions for each in question.shown):
        found.setdefault(each.subject, Answer(each, Fate("unreleased" if window.released else "expired")))
    shown = {each.subject for question in questions for each in question.shown}
    for subject, (each, fate) in found.items():
        # To have found nothing proves nothing, unless every writer was there to be asked.
        rests_on_absence = fate.why == "unbuilt" or (subject in shown and not fate.stands)
        if rests_on_absence and (window.is_cut or not (fate.why == "unreleased" or window.is_whole)):
            found[subject] = Answer(each, Fate("unproven"))
    return found


def _ask_older_writers(
    window: Window,
    questions: list[Question],
    stores: dict[int, bool],
    put: Callable[[Question, Release, Revision], bool],
    is_open: Callable[[Question], bool],
) -> None:
    """Each question goes to each release whose watched code is not covered by one that was asked."""
    if not window.writers:
        return
    from queuesafe.history.versions import Version, Versions

    watches = {id(question): question.watch() for question in questions}
    versions = Versions(window, watches.values())
    # The versions that were asked, and whether another state would have made a difference.
    asked = {key: [(Version(), stores[key])] if key in stores else [] for key in watches}
    before_window = dict.fromkeys(watches, 0)
    for is_writer in (True, False):
        questions = [question for question in questions if is_writer or question.looks_back]
        releases = window.writers if is_writer else window.earlier if questions else []
        for release, changed in versions.walk(releases, is_whole=is_writer) if releases else ():
            writer = None
            for question in questions:
                key = id(question)
                watch = watches[key]
                if not window.program.base.settings.exhaustive and asked[key]:
                    version = versions.of(release, watch) if watch in changed else None
                    if not version or any(other.covers(version, minds) for other, minds in asked[key]):
                        continue
                writer = writer or window.open(release)
                minds_state = put(question, release, writer)
                before_window[key] += not is_writer
                if minds_state and before_window[key] >= _ASKED_FOR_A_NOTE:
                    held = (trail for name in watch.classes[:1] for trail in trails_of(writer, name))
                    minds_state = bool(_outlasts(writer, [*held], window.days))
                asked[key].append((versions.of(release, watch), minds_state))
            questions = [*filter(is_open, questions)] if writer else questions
            versions.watches = {watches[id(question)] for question in questions}
            if not questions:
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

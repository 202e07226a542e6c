"""Puts questions to the writers, newest first, and says until when each break that they show stands."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain
from math import inf
from operator import or_
from typing import NamedTuple

from queuesafe.finding import Finding
from queuesafe.git.history import NOT_YET, Release
from queuesafe.history.at_base import Subject
from queuesafe.history.builders import classes_that_must_be_built, queues_its_own_state
from queuesafe.history.dispatch_watches import behind_delays, delays_given, who_queues
from queuesafe.history.fates import Fate, fate_of, gives_a_long_delay, has_a_recurring_job, outlasts
from queuesafe.history.former_names import declarations_lacking, stored_as
from queuesafe.history.past_code import PastCode, back_to_the_first, before_the_window, in_the_window
from queuesafe.history.watches import Watch
from queuesafe.history.window import Window
from queuesafe.judging.findings import Case
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.links import Link, Trail
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.php.model.shape import Shape
from queuesafe.settings import FOREVER

# To ask so many releases costs less than a search of the past for long delays.
_ASKED_BEFORE_SEARCH = 4
_Watches = Callable[[], Iterable[Watch]]


class Break(NamedTuple):
    """Payloads of one writer that the base restores and the head does not."""

    subject: Subject
    # How they get into the queue.
    trails: Sequence[Trail]
    report: Case | Finding | None = None
    # Whether there are none unless some code builds the queued class.
    needs_builder: bool = True


class Reply(NamedTuple):
    breaks: list[Break]
    # The code that it rests on, for the subjects that are not among those given.
    watches: Callable[[Container[Subject]], Iterable[Watch]]


class Question(NamedTuple):
    # A writer's reply, which may leave out the subjects given.
    ask: Callable[[Revision, Container[Subject]], Reply]
    # It is answered once each of these has a break that stands.
    subjects: Collection[Subject]
    # What the change shows by itself. It stands unless history frees it.
    shown: Sequence[Break] = ()
    # Whether releases before the window are asked too.
    looks_back: Callable[[], bool] = lambda: True
    # The stored class, if it is about one.
    name: str = ""
    # The subjects for which to find out since when their payloads have expired.
    dated: Collection[Subject] = ()
    # How many releases that is worth opening, where it would only give a note.
    most_for_a_date: float = inf


class DatedBreak(NamedTuple):
    found: Break
    fate: Fate


def answers(window: Window, questions: Sequence[Question]) -> dict[Subject, DatedBreak]:
    """For each subject, the newest break that stands, or else the newest that does not."""
    found: dict[Subject, DatedBreak] = {}
    inquiries = [_Inquiry(window, question, found) for question in questions]
    with window.reading():
        at_base = {inquiry: inquiry.ask_base() for inquiry in inquiries}
        if any(inquiry.is_open for inquiry in inquiries) and window.writers:
            _ask_each_kind(window, at_base, in_the_window)
            older = (each for each in inquiries if each.is_open and each.question.looks_back())
            _look_back(window, {each: at_base[each] for each in older})
    shown = {each.subject: each for question in questions for each in question.shown}
    for subject, each in shown.items():
        found.setdefault(subject, DatedBreak(each, Fate("unreleased" if window.released else "expired")))
    for subject, (each, fate) in found.items():
        # To have found nothing proves nothing, unless every writer was there to be asked.
        rests_on_absence = fate.why == "unbuilt" or (subject in shown and not fate.stands)
        if rests_on_absence and (window.is_cut or not (fate.why == "unreleased" or window.is_whole)):
            found[subject] = DatedBreak(each, Fate("unproven"))
    return found


class _Inquiry:
    """One question on its way back through the writers. What they show goes into `found`."""

    def __init__(self, window: Window, question: Question, found: dict[Subject, DatedBreak]) -> None:
        self._window, self.question, self._found = window, question, found
        self._asked = 0

    @property
    def _settled(self) -> set[Subject]:
        return {subject for subject, answer in self._found.items() if answer.fate.stands}

    @property
    def is_open(self) -> bool:
        return not all(s in self._found and self._found[s].fate.stands for s in self.question.subjects)

    def ask_base(self) -> _Watches | None:
        """With `released`, the base is no writer. It still speaks for those that are as harmless as it is."""
        base = self._window.program.base
        if not self._window.released:
            return self.ask(Release("", NOT_YET, NOT_YET), base)
        reply = self.question.ask(base, ())
        return None if reply.breaks else lambda: reply.watches(self._settled)

    @property
    def answered(self) -> list[DatedBreak]:
        return [self._found[subject] for subject in self.question.subjects if subject in self._found]

    @property
    def undated(self) -> set[Subject]:
        dated = (s for s, answer in self._found.items() if answer.fate.replaced or answer.fate.stands)
        return {*self.question.dated}.difference(dated)

    def for_a_date(self) -> "_ForADate":
        return _ForADate(self._window, self.question, self._found)

    def if_any_is_delayed(self) -> "_Inquiry":
        return _IfAnyIsDelayed(self._window, self.question, self._found)

    def roots(self) -> dict[str, Shape]:
        """The queued classes whose payloads it is known to be about. Empty unless it is about a class."""
        if not self.question.name:
            return {}
        found = (trail for answer in self.answered for trail in answer.found.trails)
        held = trails_of(self._window.program.base, self.question.name)
        return {trail.root.name: trail.root for trail in (*found, *held)}

    def ask(self, release: Release, writer: Revision) -> _Watches:
        window, question = self._window, self.question
        self._asked += not writer.settings.exhaustive
        reply, freed = question.ask(writer, self._settled), list[DatedBreak]()
        for each in reply.breaks:
            known = self._found.get(each.subject)
            if not (known and known.fate.stands):
                answer = DatedBreak(
                    each, fate := fate_of(window, release, writer, each.trails, each.needs_builder)
                )
                freed += [] if fate.stands else [answer]
                if fate.stands or not known or fate.replaced > known.fate.replaced:
                    self._found[each.subject] = answer
        return lambda: chain(reply.watches(self._settled), *(_what_frees(writer, each) for each in freed))


class _ForADate(_Inquiry):
    """Any break settles it, whether or not it stands."""

    @property
    def _settled(self) -> set[Subject]:
        return {*self.question.subjects} - self.undated

    @property
    def is_open(self) -> bool:
        return bool(self.undated) and self._asked < self.question.most_for_a_date

    @property
    def has_asked_all(self) -> bool:
        """Once it has run: whether no release had a break for any subject."""
        return self.is_open and not self._settled


class _IfAnyIsDelayed(_Inquiry):
    """It does not know which queued classes it is about, so any job with a long delay keeps it open."""

    @property
    def is_open(self) -> bool:
        return super().is_open and (self._asked < _ASKED_BEFORE_SEARCH or _is_any_delayed(self._window))


def _look_back(window: Window, at_base: Mapping[_Inquiry, _Watches | None]) -> None:
    """A payload from before the window counts only with a long delay. Else it tells when it expired."""
    dating = {each: each.for_a_date() for each in at_base}
    _ask_each_kind(window, {dating[each]: at_base[each] for each in dating}, before_the_window)
    base, roots = window.program.base, {each: each.roots() for each in at_base if each.is_open}
    delayed = _ever_delayed(window, roots)
    lasting = {each: at_base[each] for each, own in roots.items() if not own or not delayed.isdisjoint(own)}
    unasked = (each for each in lasting if not dating[each].has_asked_all)
    asking = {(each if roots[each] else each.if_any_is_delayed()): lasting[each] for each in unasked}
    _ask_each_kind(window, asking, before_the_window)
    unbounded = {
        each: lasting[each] for each in lasting if _has_no_horizon(window, each, roots[each].values())
    }
    replies = (find() for each, find in unbounded.items() if find and each.is_open)
    queueing = (who_queues(base, roots[each].values(), is_built=True) for each in unbounded)
    _ask_each_kind(window, unbounded, lambda _: back_to_the_first(window, chain(*replies, *queueing)))


def _has_no_horizon(window: Window, inquiry: _Inquiry, roots: Collection[Shape]) -> bool:
    """For payloads that outlast the window: they do live on, or the edit takes away their support."""
    is_recurring = any(queues_its_own_state(window.program.base, root) for root in roots)
    return window.days == FOREVER or is_recurring or bool(roots and inquiry.question.dated)


def _is_any_delayed(window: Window) -> bool:
    def ask(writer: Revision, _: object) -> Reply:
        return Reply(
            [Break(("", None), [], needs_builder=False)] * gives_a_long_delay(writer, window.days),
            lambda _: (*(w._replace(is_decisive=True) for w in delays_given()), *behind_delays(writer)),
        )

    def find() -> bool:
        inquiry = _ForADate(window, Question(ask, [("", None)], dated=[("", None)]), {})
        _ask_each_kind(window, {inquiry: inquiry.ask_base()}, before_the_window)
        return not inquiry.is_open or has_a_recurring_job(window.program.base)

    library = window.program.base.codebase.library
    return window.days == FOREVER or library.fact((_is_any_delayed, window), find)


def _ever_delayed(window: Window, roots: Mapping[_Inquiry, dict[str, Shape]]) -> set[str]:
    """Those whose payloads outlast the window at the base or before it. Each is asked about once."""
    found: dict[Subject, DatedBreak] = {}
    # Where an edit is free only for want of a delay, every file that named the class is read.
    decisive = {name for each, own in roots.items() if each.answered for name in own}
    distinct = {name: root for own in roots.values() for name, root in own.items()}
    questions = (_long_delay(window, root, name in decisive) for name, root in distinct.items())
    inquiries = (_Inquiry(window, question, found) for question in questions)
    _ask_each_kind(window, {each: each.ask_base() for each in inquiries}, before_the_window)
    return {name for name, _ in found}


def _long_delay(window: Window, root: Shape, is_decisive: bool) -> Question:
    base = window.program.base

    def ask(writer: Revision, _: object) -> Reply:
        own = stored_as(writer, base, root.name, root)
        held = [Trail((Link("job", each),)) for each in own]
        lasts = window.days == FOREVER or outlasts(writer, own, window.days)
        watches = [
            *who_queues(writer, own or [root], is_built=True),
            *declarations_lacking(writer, base, root.name, root),
        ]
        return Reply(
            [Break((root.name, None), held, needs_builder=False)] if lasts else [],
            lambda _: (watch._replace(is_decisive=is_decisive and watch.is_decisive) for watch in watches),
        )

    return Question(ask, [(root.name, None)])


def _what_frees(writer: Revision, answer: DatedBreak) -> Iterator[Watch]:
    held = answer.found.trails
    needed = (each.shape for each in classes_that_must_be_built(writer, held) or ())
    return who_queues(writer, {*needed, *(trail.root for trail in held)}, answer.fate.why != "unbuilt")


def _ask_each_kind(
    window: Window, at_base: Mapping[_Inquiry, _Watches | None], span: Callable[[Window], PastCode]
) -> None:
    """Newest first, each release that has watched code which all that were asked lack."""
    if not any(inquiry.is_open for inquiry in at_base):
        return
    past, asks_all = span(window), window.program.base.settings.exhaustive
    # For each question, the releases that no reply speaks for yet.
    waiting = dict.fromkeys(at_base, past.all ^ 1)

    def strike_off(at: int, replies: Mapping[_Inquiry, _Watches | None]) -> None:
        watches = {
            inquiry: [*map(past.narrowed, find())]
            for inquiry, find in replies.items()
            if find and inquiry.is_open and not asks_all
        }
        past.read([watch for own in watches.values() for watch in own])
        for inquiry, own in watches.items():
            waiting[inquiry] &= reduce(or_, (past.unlike(at, watch) for watch in own), 0)

    strike_off(0, at_base if past.releases else {})
    for at, release in enumerate(past.releases, 1):
        if asked := [each for each, unspoken in waiting.items() if unspoken >> at & 1 and each.is_open]:
            writer = window.program.at(release.commit)
            strike_off(at, {each: each.ask(release, writer) for each in asked if each.is_open})
            kept = window.change.base, window.change.head, writer.codebase.snapshot
            writer.codebase.library.forget_all_but(*kept)


def trails_of(revision: Revision, name: str) -> Iterator[Trail]:
    shape = load(revision, name)
    yield from trails(revision, shape) if shape and revision.codebase.owns(shape.declared) else ()

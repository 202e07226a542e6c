"""Asks the writers about a name that payloads hold, such as a view's, a command's or a queue's."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.at_base import Subject
from queuesafe.history.notes import standing
from queuesafe.history.questions import Break, Question, Reply, answers, trails_of
from queuesafe.history.searches import watches_for
from queuesafe.history.watches import Watch, behind_worked_out, word_in_use
from queuesafe.history.window import Window
from queuesafe.laravel.framework.revision import Revision, Searches
from queuesafe.laravel.framework.routing import Option, choosing_words
from queuesafe.laravel.framework.stand_ins import uses_of_names
from queuesafe.laravel.reachability.queued_classes import concrete_heirs, is_made_for_a_queue
from queuesafe.php.body.references import class_at


def for_each_writer(
    program: Program,
    judge: Callable[[Revision], Iterable[Finding]],
    watched: Iterable[str | Watch],
    subjects: Collection[Subject] = (("", None),),
    looks_back: bool = True,
    is_dated: bool = False,
    options: Sequence[Option] = (),
) -> list[Finding]:
    """Judges the base, and each release with other code around a watched name, or for what `judge` searches.

    Given the `subjects` of all that can be found, it stops once each has a finding.
    The `options` are those whose names it works out, perhaps from pieces.
    """
    window, base = Window.of(program), program.base
    listed = list(watched)
    at_base, searched = base.with_searches(partial(judge, base))
    # A queue whose only jobs are never dispatched is free.
    senders = tuple(name for finding in at_base if finding.is_about_workers for name in finding.affects)

    def ask(writer: Revision, _: object = ()) -> Reply:
        found, searches = (
            (at_base, searched) if writer is base else writer.with_searches(partial(judge, writer))
        )
        breaks = [_break(writer, finding, senders) for finding in found]

        def watches(_: object) -> Iterator[Watch]:
            yield from (*_watches(writer, listed), *watches_for(writer, searches))
            yield from (watch for option in options for watch in behind_worked_out(writer, option))

        return Reply(breaks, watches)

    shown = ask(base).breaks
    question = Question(
        ask,
        {*subjects, *(each.subject for each in shown)},
        shown,
        lambda: looks_back,
        dated=[*subjects] * is_dated,
    )
    found = [(a.found.report, a.fate) for a in answers(window, [question]).values()]
    return standing([(finding, fate) for finding, fate in found if isinstance(finding, Finding)], window)


def for_each_sender(
    program: Program,
    judge: Callable[[Program], Iterable[Finding]],
    lost: Mapping[Subject, Collection[str]],
    is_default: bool = False,
) -> list[Finding]:
    """For the queues or connections that are `lost`, each with its names. One may be the default."""
    names = sorted({name for each in lost.values() for name in each} - {""})
    watches = [*map(word_in_use, choosing_words())]
    if is_default:  # A job went there for want of an `onQueue()`.
        watches = [watch._replace(minds_absence=True) for watch in (*map(word_in_use, names), *watches)]
        watches += map(word_in_use, ("ShouldQueue", "dispatch"))

    def as_base(writer: Revision) -> Iterator[Finding]:
        return (f for f in judge(program._replace(base=writer)) if f.member in names)

    if not lost:
        return []
    return for_each_writer(
        program, as_base, [*names, *watches], lost, is_dated=True, options=("queue", "connection")
    )


def _watches(writer: Revision, watched: list[str | Watch]) -> Iterator[Watch]:
    yield from (each for each in watched if not isinstance(each, str))
    names = tuple(each for each in watched if isinstance(each, str))
    for spelling, uses in uses_of_names(writer, names).items():
        yield word_in_use(spelling.word, spelling.owner)
        # A class may give the name and yet not store it, as when each call chooses another queue.
        hosts = filter(None, {class_at(file, use) for file, use in uses})
        queued = (h for h in writer.codebase.shapes_of(hosts) if is_made_for_a_queue(writer, h))
        heirs = {heir for host in queued for heir in concrete_heirs(writer, host.declared)}
        yield from watches_for(writer, Searches.none()._replace(built=heirs))


def _break(writer: Revision, finding: Finding, senders: tuple[str, ...]) -> Break:
    own = [[t for t in trails_of(writer, name) if len(t.links) == 1] for name in finding.affects]
    # Each release may name another class as the first that goes to a queue.
    subject = finding.member_kind if finding.is_about_workers else finding.class_name, finding.member
    needs_builder = all(own) and set(finding.affects) <= set(senders)
    return Break(subject, [trail for trails in own for trail in trails], finding, needs_builder)

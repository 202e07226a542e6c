"""The ordinary check of a class, with each writer in the base's place."""

from collections.abc import Callable, Collection, Container, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.builders import classes_that_must_be_built
from queuesafe.history.edited_uses import is_open
from queuesafe.history.notes import dated, notes
from queuesafe.history.questions import Break, Fate, Question, Subject, answers
from queuesafe.history.suspects import (
    MAPPING_RULE,
    Suspect,
    code_about,
    is_made_for_a_queue,
    is_never_queued,
    members_of,
    newly_broken,
    suspects,
)
from queuesafe.history.watches import Watch
from queuesafe.history.window import Window
from queuesafe.judging.findings import Case, merge
from queuesafe.judging.judge import judge
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import in_constructor, kind, on_worker
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.call_sites import handed_to, uses
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.reachability.queued_classes import own_links
from queuesafe.laravel.serialization.autoloading import aliases, load
from queuesafe.laravel.serialization.stored_state import Slot, slot_for
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.php.body.following import Origin
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import enclosing, field
from queuesafe.queues.waiting import may_wait

# Of a class that the base does not store, so many possible holders are watched.
_MOST_HOLDERS = 10
_DOUBT = "That holds only if an older release queued such jobs, and this clone lacks the history to tell."


def old_payload_findings(
    window: Window, restorations: Iterable[Restoration], seen: Callable[[Case], Case]
) -> list[Finding]:
    """`restorations` are the base's. `seen` is shown each case behind a finding."""
    program = window.program
    # By the name in the payload, which for an alias is not the class's own.
    shown = {(each.name, each.old): _cases_shown(each) for each in restorations}
    edited = (shape for name, shape in shown if not _is_alias(name, shape))
    suspected = {(suspect.shape.name, suspect.shape): suspect for suspect in suspects(program, edited)}
    keys = (key for key in {**shown, **suspected} if shown.get(key) or key in suspected)
    found = answers(
        window, [_question(program, *key, shown.get(key, []), suspected.get(key)) for key in keys]
    )

    cases: dict[Subject, list[Case]] = {}
    for case in (case for each in shown.values() for case in each):
        cases.setdefault(_subject(case), []).append(case)
    fates = {subject: answer.fate for subject, answer in found.items()}
    for subject, (each, _) in found.items():
        cases.setdefault(subject, [each.report] if isinstance(each.report, Case) else [])
    for suspect in suspected.values() if window.is_cut else ():
        for case in suspect.cases if is_made_for_a_queue(program.base, suspect.shape) else ():
            if not fates.get(subject := _subject(case), Fate("expired")).stands:
                cases[subject], fates[subject] = [case.in_doubt(_DOUBT)], Fate("unproven")
    if window.is_cut and any(is_made_for_a_queue(program.base, shape) for _, shape in suspected):
        window.notes.append(window.how_to_fetch())
    settled = [
        (finding, fates[subject])
        for subject, each in cases.items()
        for finding in merge(map(seen, each) if fates[subject].stands else each)
    ]
    window.notes += notes(settled, window)
    return [dated(finding, fate, window) for finding, fate in settled if fate.stands]


def _cases_shown(restoration: Restoration) -> list[Case]:
    """A lost key mapping never hides what the base's own payloads meet."""
    cases = list(judge(restoration, skipped=(MAPPING_RULE,)))
    if _restores_itself(restoration.old):
        known = set(map(_subject, cases))
        cases += (case for case in judge(restoration) if _subject(case) not in known)
    return cases


def _question(
    program: Program, name: str, shape: Shape, shown: Sequence[Case], suspect: Suspect | None = None
) -> Question:
    base = program.base
    supposed = suspect.cases if suspect else []
    members = {*(suspect.members if suspect else ()), *(m for case in shown for m in members_of(case))}
    only_lacking = suspect.only_lacking if suspect and not base.settings.exhaustive else frozenset()
    only_lacking = only_lacking.difference(*map(members_of, shown))
    owners = {prop.name: prop.owner.name for prop in shape.properties}
    subjects = {
        m: {_subject(case) for case in (*shown, *supposed) if m in members_of(case)}
        or {(owners.get(m or "", name), m)}
        for m in members
    }

    def open_members(settled: Container[Subject]) -> set[str | None]:
        return {m for m in members if not all(subject in settled for subject in subjects[m])}

    def as_break(case: Case) -> Break:
        """Under the base's name for the member, so that one cause is one finding."""
        same = (other for other in shown if case not in shown and members_of(other) & members_of(case))
        return Break(_subject(next(same, case)), case.trails, case)

    def ask(writer: Revision, settled: Container[Subject]) -> list[Break] | None:
        if writer is base:
            written = [] if _is_alias(name, shape) else [c for c in shown if c.rule != MAPPING_RULE]
            return [*map(as_break, written)] if written or trails(base, shape) else None
        stored, cases = stored_in(writer, base, name, shape), list[Case]()
        for old in stored:
            readers = shape, load(program.head, name)
            kept = [m for m in only_lacking if _always_stores(writer, old, base, shape, m)]
            asked = open_members(settled).difference(kept)
            keys = {m: (_written(writer, old, m), code_about(m, *readers)) for m in asked}
            fresh = {member for member, key in keys.items() if key not in _harmless(base)}
            to_head, to_base = (_OfRelease(writer, side, old.name, old) for side in (program.head, base))
            found = newly_broken(to_head, to_base, fresh) if fresh else []
            _harmless(base).update(
                keys[m] for m in fresh.difference(*map(members_of, found)) if m or not found
            )
            cases += found
        return [*map(as_break, cases)] if stored else None

    def watch(settled: Container[Subject]) -> Watch:
        minds_builders = any(_subject(case) not in settled for case in shown)
        return watch_of(base, name, shape, open_members(settled), minds_builders, only_lacking)

    looks_back = bool(shown or is_made_for_a_queue(base, shape) or trails(base, shape))
    return Question(ask, watch, set().union(*subjects.values()), [*map(as_break, shown)], looks_back)


def _always_stores(writer: Revision, old: Shape, base: Revision, shape: Shape, member: str | None) -> bool:
    """As the base does: under the same key, and left out only for the same default."""
    was, now = _slot_named(writer, old, member), _slot_named(base, shape, member)
    if not (was and was.prop and now and was.key == now.key and was.omitted in (None, now.omitted)):
        return False
    return assigned(writer, old, was.prop).always


def _slot_named(revision: Revision, shape: Shape, member: str | None) -> Slot | None:
    prop = next((prop for prop in shape.properties if prop.name == member), None)
    return slot_for(revision, shape, prop) if prop else None


class _OfRelease(Restoration):
    @cached_property
    def trails(self) -> list[Trail]:
        return _waiting(self.writer, self.old)


def _waiting(writer: Revision, old: Shape) -> list[Trail]:
    return [trail for trail in _ways(writer, old) if may_wait(writer, trail)]


def _ways(writer: Revision, old: Shape) -> list[Trail]:
    """A job that is queued itself spares searching each older release for what else holds it."""
    own = own_links(writer, old)
    is_job = any(link.role == "job" and not link.doubt for link in own)
    return [Trail((link,)) for link in own] if is_job else trails(writer, old)


@remembered
def _harmless(base: Revision) -> set[Hashable]:
    """What was written, with the code that reads it, where the two were found to agree."""
    return set()


def _written(writer: Revision, old: Shape, member: str | None) -> Hashable:
    """The same for each writer and heir that stores the same in a member, as far as its class alone tells."""
    slot = _slot_named(writer, old, member)
    is_union = slot and slot.prop and len(slot.prop.type or ()) > 1
    if slot is None or is_union or any(value.kind in ("mixed", "unknown", "array") for value in slot.values):
        return writer.codebase.snapshot.revision, code_about(member, old)
    return slot._replace(prop=None), frozenset(trail.first.role for trail in _waiting(writer, old))


def watch_of(
    base: Revision,
    name: str,
    shape: Shape,
    members: Collection[str | None],
    minds_builders: bool = False,
    only_lacking: Collection[str | None] = (),
) -> Watch:
    held = trails(base, shape)
    holders = [link.holder for trail in held for link in trail.links] or [
        *islice(_possible_holders(base, shape), _MOST_HOLDERS)
    ]
    needed = (each.shape for each in classes_that_must_be_built(base, held) or ())
    lineages = (c.name for each in (shape, *holders, *needed) for c in each.lineage if not c.source.is_stub)
    classes = tuple(dict.fromkeys([*_names(base, name, shape), *lineages]))
    helpers = frozenset(_helpers(base, shape) if is_made_for_a_queue(base, shape) else ())
    if not held:
        return Watch(classes, None, helpers=helpers)
    words = {*filter(None, members), *(link.prop.name for trail in held for link in trail.links if link.prop)}
    # A class that restores itself may take a member from a key of any name.
    words |= {""} if _restores_itself(shape) else set()
    props = [prop for prop in shape.properties if prop.name in members]
    are_set = {prop.name for prop in props if assigned(base, shape, prop).always}
    minds_values = (
        _restores_itself(shape)
        or not are_set.issuperset(members)
        or any(is_open(prop) and prop.name not in only_lacking for prop in props)
    )
    # Any method of a plain object may be a setter.
    idle = set() if kind(shape) == "object" else on_worker(base, shape) - {*in_constructor(base, shape)}
    idle_names = frozenset(fold(method.name) for method in idle if not method.name.startswith("__"))
    return Watch(
        classes,
        frozenset(map(fold, words)),
        minds_values,
        idle_names,
        helpers,
        minds_builders=minds_builders,
    )


def _helpers(base: Revision, shape: Shape) -> Iterator[tuple[str, str]]:
    starts = (Origin(each.node, each.context) for each in uses(base, shape) if each.kind == "new")
    for destination, context, _, depth in (
        reached for start in starts for reached in handed_to(base, start, shape)
    ):
        if depth and (function := enclosing(destination.node, "method_declaration", "function_definition")):
            yield context.source.path, context.source.text(field(function, "name"))


def _possible_holders(base: Revision, shape: Shape) -> Iterator[Shape]:
    """The classes that keep it in a property or listen to it, nearest first."""
    found = [shape]
    for held in found:
        for declared in (each for file in base.codebase.files_naming(held.name) for each in file.classes):
            methods = filter(None, map(declared.methods.get, ("__construct", "handle", "__invoke")))
            types = [p.type for method in methods for p in method.parameters]
            types += (prop.type for prop in declared.properties.values())
            holder = base.codebase.shape_of(declared) if any(held.name in (t or ()) for t in types) else None
            if holder and holder not in found and not is_never_queued(holder):
                found.append(holder)
                yield holder


def _names(base: Revision, name: str, shape: Shape) -> list[str]:
    """The name, and each that the class had before."""
    if _is_alias(name, shape):
        return [name]
    return [name, *(a.name for a in aliases(base).values() if a.works and fold(a.target) == fold(name))]


def stored_in(writer: Revision, base: Revision, name: str, shape: Shape) -> list[Shape]:
    """The classes that a writer stores under the names that lead to a class of the base."""
    found = (
        old for each in _names(base, name, shape) if (old := load(writer, each)) and not _is_alias(each, old)
    )
    return [
        old
        for old in found
        if old.declared.concrete and writer.codebase.owns(old.declared) and _ways(writer, old)
    ]


def _restores_itself(shape: Shape) -> bool:
    hooks = map(shape.methods.get, ("__unserialize", "__wakeup"))
    return any(hook and not hook.source.is_stub for hook in hooks)


def _is_alias(name: str, shape: Shape) -> bool:
    """An object that is built through an alias is stored under the name of its class."""
    return fold(name) != shape.declared.key


def _subject(case: Case) -> Subject:
    return case.problem.class_name, case.problem.member

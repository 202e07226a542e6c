from collections.abc import Container, Iterator, Sequence

from queuesafe.change.programs import Program
from queuesafe.change.withdrawn import withdrawn
from queuesafe.finding import Finding
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Problem
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.closures import has_queued_closure
from queuesafe.php.model.source import fold, short
from queuesafe.php.model.syntax import field, parts


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    # A method or a case that is stored in another way too has its finding already.
    known = {finding.identity[1:] for finding in reported}
    for finding in (*_of_old_closures(program), *_of_new_closures(program)):
        if finding.identity[1:] not in known:
            known.add(finding.identity[1:])
            yield finding


def _of_old_closures(program: Program) -> list[Finding]:
    """An older release may have queued a closure in any file that could use what is withdrawn."""
    gone = withdrawn(program.base.codebase, program.head.codebase, program.code_paths)
    if not gone:
        return []
    from queuesafe.history.stored_names import for_each_writer
    from queuesafe.history.watches import Watch, closures_using, declarations_behind, supertypes_in
    from queuesafe.laravel.worker.closure_code import members_in_closures

    def near(writer: Revision) -> list[str]:
        writer.codebase.library.search.expect(len(gone))
        naming = (path for word, own in gone.items() if not own for path in writer.codebase.paths_with(word))
        return _with_closures(writer, {*program.code_paths, *naming})

    def judge(writer: Revision) -> list[Finding]:
        return _findings(writer, program, near(writer), gone)

    def watched() -> Iterator[Watch]:
        yield from (
            closures_using(word)._replace(paths=(*own,) if own else None) for word, own in gone.items()
        )
        # What the same closure is given may have been of another class.
        for path in near(program.base):
            for node, context in members_in_closures(program.base, path):
                if context.source.text(field(node, "name")) in gone:
                    yield from declarations_behind(program.base, parts(node)[0], context)
                    yield from map(supertypes_in, program.code_paths)

    return for_each_writer(program, judge, watched(), looks_back=bool(near(program.base)))


def _of_new_closures(program: Program) -> list[Finding]:
    """Only a closure in an edited file can use what is new."""
    base, head = program.base, program.head
    paths = _with_closures(head, set(program.code_paths))
    new = withdrawn(head.codebase, base.codebase, program.code_paths) if paths else {}
    return _findings(head, program, paths, new) if new else []


def _with_closures(revision: Revision, paths: set[str]) -> list[str]:
    blobs = revision.codebase.snapshot.blobs
    return [path for path in sorted(paths) if path in blobs and has_queued_closure(revision, path)]


def _findings(writer: Revision, program: Program, paths: list[str], gone: Container[str]) -> list[Finding]:
    """What the writer's closures use, if it works on one side of the change and fails on the other."""
    from queuesafe.judging.closure_calls import problem_with
    from queuesafe.laravel.worker.closure_code import closure_uses

    rollback = writer is program.head
    accepting, reader = program.sides(rollback)
    found: dict[tuple[str, str | None], tuple[Problem, list[str]]] = {}
    # An old worker already runs what the base's own closures have.
    familiar = {use.code for path in paths for use in closure_uses(reader, path)} if rollback else set()
    for use in (use for path in paths for use in closure_uses(writer, path) if use.code not in familiar):
        is_edited = use.how != "function" or fold(short(use.name)) in gone
        problem = problem_with(use, writer, reader) if is_edited else None
        if problem and not problem_with(use, writer, accepting):
            _, hosts = found.setdefault((problem.class_name, problem.member), (problem, []))
            hosts.append(use.context.host.name if use.context.host else "Closure")
    return [finding_of(RULE.name, *pair, rollback=rollback) for pair in found.values()]


RULE = ChangeRule(
    "closure-broken",
    "The old code of a queued closure no longer runs",
    """A queued closure is stored as its source text. Editing it changes only new jobs: the worker runs the
old text against the new classes. So each method, property, function, constant and enum case that it names
must still exist, and take the arguments that it passes. The same goes for the callbacks of a batch or a
chain.""",
    check,
)

from collections.abc import Iterator, Sequence
from itertools import chain

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.history.stored_names import for_each_writer
from queuesafe.judging.findings import finding_of
from queuesafe.judging.rule import ChangeRule, Problem, place_of
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stand_ins import uses_of_names
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.stored_trails import trails
from queuesafe.laravel.worker.blade import names_in_includes
from queuesafe.laravel.worker.mail_content import stored_views
from queuesafe.laravel.worker.views import included, view_path
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode
from queuesafe.php.model.syntax import FUNCTIONS, NAMES, descendants, enclosing, part


def check(program: Program, reported: Sequence[Finding]) -> Iterator[Finding]:
    views = _with_views_that_include(program.head, program.deleted_views)
    edited = program.base.codebase.shapes_of(program.base.codebase.classes_in(program.code_paths))
    paths = [shape.declared.source.path for shape in edited if shape.is_a(names.MAILABLE)]

    def judge(writer: Revision) -> Iterator[Finding]:
        for mailable in _mailables(writer, paths, views):
            for problem in _problems(writer, mailable, program):
                yield finding_of(RULE.name, problem, (trail.root.name for trail in problem.trails or ()))

    yield from for_each_writer(program, judge, views)


def _with_views_that_include(head: Revision, deleted: list[str]) -> list[str]:
    """The names of some views, and of those that are left and still name one of them."""
    snapshot, found = head.codebase.snapshot, [name for path in deleted for name in _names_of(path)]
    views = (path for path in (snapshot.blobs if found else ()) if path.endswith(".blade.php"))
    quoted = {path: names_in_includes(decode(snapshot.read(path) or b"")) for path in views}
    for name in found:
        including = (path for path in quoted if name in quoted[path])
        found += [each for path in including for each in _names_of(path) if each not in found]
    return found


def _names_of(path: str) -> list[str]:
    file = path[path.lower().rfind("views/") + len("views/") :].removesuffix(".blade.php")
    return [*dict.fromkeys([file, file.replace("/", ".")])]


def _mailables(writer: Revision, paths: list[str], deleted: list[str]) -> list[Shape]:
    """Those that the change edits, and those that are declared or built where a deleted view is named."""
    codebase = writer.codebase
    found = [*codebase.classes_in(paths)]
    uses = chain.from_iterable(uses_of_names(writer, (*deleted,)).values())
    for around, file in {enclosing(use, *FUNCTIONS) or use: file for file, use in uses}.items():
        built = descendants(around, "object_creation_expression")
        names_built = filter(None, (part(new, *NAMES) for new in built))
        found += (*file.classes, *filter(None, (codebase.find(file.source.resolve(n)) for n in names_built)))
    shapes = codebase.shapes_of(dict.fromkeys(found))
    mailables = (s.declared for s in shapes if s.is_a(names.MAILABLE) and codebase.owns(s.declared))
    heirs = dict.fromkeys(
        heir for declared in mailables for heir in codebase.descendants(declared) if heir.concrete
    )
    return [*codebase.shapes_of(heirs)]


def _problems(writer: Revision, old: Shape, program: Program) -> Iterator[Problem]:
    base, head, user, short = program.base, program.head, old.declared.source.path, old.declared.short
    new = load(head, old.name)
    writer.searches.built.add(old)
    for setting in {s.name: s for s in stored_views(writer, old, head, new)}.values() if new else ():
        needed = included(head, setting.name, user)
        gone = next((n for n in needed if view_path(base, n, user) and not view_path(head, n, user)), None)
        if gone and (carrying := [trail for trail in trails(writer, old) if trail.first.state]):
            which = "which is gone" if gone == setting.name else f"which includes {gone}, and that is gone"
            yield Problem(
                old.name,
                gone,
                f"{short} mails already in the queue name the view {setting.name}, {which}.",
                f"View [{gone}] not found.",
                f"keep {view_path(base, gone, user)}, or choose the view on the worker, in `content()`",
                read_at=place_of(new.declared) if new else None,
                member_kind="view",
                certain=not all(trail.doubt for trail in carrying),
                trails=carrying,
            )


RULE = ChangeRule(
    "view-removed",
    "A view that queued mails name was deleted or renamed",
    """A view that is chosen in a mailable's constructor, or by the code that queues it, is stored by its
name and rendered on the worker. One that `content()` or `build()` chooses is not stored, and may change.""",
    check,
)

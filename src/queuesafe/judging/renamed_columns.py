"""The columns that a migration renames, and that the worker reads from a model that a payload holds whole."""

from collections.abc import Iterable, Iterator

from queuesafe.change.programs import Program
from queuesafe.judging.affected_classes import restoration_of
from queuesafe.judging.rule import Place, Problem
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.migrations import Rename, is_migration
from queuesafe.laravel.framework.model_settings import table_of
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.reachability.listeners import handled
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.model_uses import ModelUse, accessor, model_uses
from queuesafe.laravel.serialization.stored_trails import holds_whole
from queuesafe.php.body.access import classify
from queuesafe.php.body.context import context_of
from queuesafe.php.body.following import Origin, parameter_of
from queuesafe.php.index.signs import as_string
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import field


def lost_columns(program: Program, renamed: Iterable[Rename]) -> Iterator[tuple[Problem, list[str]]]:
    """Each with the queued classes that it concerns."""
    for rename in renamed:
        for old in _models_of(program.base, rename.table):
            new = load(program.head, old.name)
            # An accessor may fall back on the old column.
            if not new or accessor(new, rename.new):
                continue
            trails = [trail for trail in restoration_of(program, old.name, old).trails if holds_whole(trail)]
            reads = {
                link: _lost_read(program, link, old, new, rename) for link in {t.first: t for t in trails}
            }
            if read := next(filter(None, reads.values()), None):
                yield _problem(old, rename, read), [trail.root.name for trail in trails if reads[trail.first]]


def _models_of(revision: Revision, table: str) -> Iterator[Shape]:
    """A model is named after its table, or else quotes it."""
    codebase, plural = revision.codebase, table.replace("_", "")
    stems = (plural, plural[:-1], plural[:-2], plural[:-3] + "y")
    paths = [path for stem in stems for path in codebase.library.search.paths_by_stem.get(stem, ())]
    quoting = codebase.files_with(
        table, lambda mention: as_string(mention) and not is_migration(mention.path)
    )
    classes = (
        declared for file in (*map(codebase.file, paths), *quoting) if file for declared in file.classes
    )
    for shape in codebase.shapes_of(dict.fromkeys(classes)):
        if kind(shape) == "model" and shape.declared.concrete and table_of(revision, shape) == table:
            yield shape


def _lost_read(program: Program, link: Link, old: Shape, new: Shape, rename: Rename) -> ModelUse | None:
    """Where the worker reads the new column, unless it refreshes the model or reads the old one too."""
    found = _uses_on_worker(program, link, new, program.head)
    names = {use.name for use in found}
    if "refresh" in names or rename.old in names:
        return None
    named = [use for use in found if use.name == rename.new and not use.is_call]
    if not named or any(classify(use.node, use.context.source).kind == "assign" for use in named):
        return None
    earlier = {use.name for use in _uses_on_worker(program, link, old, program.base)}
    # If the old worker read the new name too, the property holds another model.
    return named[0] if rename.new not in earlier and (rename.is_stated or rename.old in earlier) else None


def _uses_on_worker(program: Program, link: Link, model: Shape, worker: Revision) -> list[ModelUse]:
    return [
        use for origin in _origins(program, link, model, worker) for use in model_uses(worker, model, origin)
    ]


def _origins(program: Program, link: Link, model: Shape, worker: Revision) -> Iterator[Origin]:
    """Where the worker gets the model: from a property, or as the argument of a queued observer."""
    holder = load(worker, link.holder.name)
    if link.prop:
        restoration = restoration_of(program._replace(head=worker), link.holder.name, link.holder)
        arrivals = (a for a in restoration.arrivals if a.slot and a.slot.prop == link.prop)
        is_wrapped = not any(map(model.is_a, link.prop.type or [model.name]))
        for read in (read for arrival in arrivals for read in restoration.reads(arrival) if read.method):
            yield Origin(read.access.node, read.context, is_wrapped)
    elif holder and link.role == "event":
        for name, events in handled(program.base, link.holder).items():
            method = holder.methods.get(name)
            if method and method.parameters and any(map(model.is_a, events)):
                yield parameter_of(method, method.parameters[0], context_of(method))


def _problem(model: Shape, rename: Rename, read: ModelUse) -> Problem:
    change = "renames it to" if rename.is_stated else "seems to replace it with"
    return Problem(
        model.name,
        rename.new,
        f"Payloads already in the queue hold a whole {model.declared.short} with its `{rename.old}`. "
        f"A migration {change} `{rename.new}`, which the worker reads.",
        f"no error, but ->{rename.new} is null",
        f"call `refresh()` on the model first, or read `->{rename.new} ?? ->{rename.old}`",
        read_at=Place(read.context.source, field(read.node, "name")),
        certain=rename.is_stated,
    )

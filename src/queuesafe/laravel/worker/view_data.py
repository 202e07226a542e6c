"""What a mail's views make of the data that they are given, or are not."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import MAILS, kind, on_worker
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.worker.mail_content import (
    ContentCall,
    rendered,
    set_by_constructor,
    set_on_worker,
    stored,
)
from queuesafe.laravel.worker.views import is_view_data, variable_reads, view_reads
from queuesafe.php.body.calls import call_taking
from queuesafe.php.body.context import context_of
from queuesafe.php.body.flow import Read
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import METHOD_CALLS, arguments, descendants, enclosing, parts
from queuesafe.php.model.values import Value

_WORK_WHEN_UNDEFINED = ("guarded", "fill", "append")
_TAKE_VIEWS = ("view", "markdown", "text")


class Undefined(NamedTuple):
    key: str
    # Such as `the view mail.welcome`.
    where: str
    # Where the reader stores it for new mails, if it does.
    setting: ContentCall | None


def data_in(settings: Iterable[ContentCall]) -> dict[str, ContentCall]:
    """By key. The empty key stands for those that cannot be worked out."""
    return {setting.name: setting for setting in settings if setting.prop == "viewData"}


def given_on_worker(revision: Revision, shape: Shape) -> set[str]:
    public = (p.name for p in shape.properties if p.visibility == "public" and not p.source.is_stub)
    return {*data_in(set_on_worker(revision, shape)), *public}


def undefined_variables(
    reader: Revision, shape: Shape, in_payload: list[ContentCall], once_given: Iterable[str] = ()
) -> Iterator[Undefined]:
    """`once_given` is what the writer's own worker gave the view."""
    given = given_on_worker(reader, shape) | data_in(in_payload).keys()
    if "" in given:
        return
    now, on_worker = stored(reader, shape), set_on_worker(reader, shape)
    current = {setting.name for setting in rendered(now, on_worker)}
    for view in dict.fromkeys(setting.name for setting in rendered(in_payload, on_worker)):
        # What nothing gives a view that is still in use must come from a view composer.
        absent = sorted({*data_in(now), *(() if view in current else once_given)} - {"", *given})
        for key in absent:
            reads = variable_reads(reader, view, shape.declared.source.path, key, absent) or ()
            failing = (r for r in reads if not r.checked and r.access.kind not in _WORK_WHEN_UNDEFINED)
            if read := next(failing, None):
                yield Undefined(key, read.where, data_in(now).get(key))


def as_views_see_it(revision: Revision, shape: Shape, read: Read) -> Read:
    """`'spam' => $this->spam` is a mere test where the views have only `@if ($spam)`."""
    seen = [each.access for each in _reads_behind(revision, shape, read) or ()]
    if not seen or not all(access.truth_only and not access.other for access in seen):
        return read
    return read._replace(access=read.access._replace(kind="test", truth_only=True))


def reached_in_views(
    revision: Revision, shape: Shape, prop: Property, value: Value, own: Iterable[Read]
) -> list[Read]:
    """Where views get a property's value: from one of its `own` reads, or because it is public."""
    found = [each for read in own for each in _reads_behind(revision, shape, read, value) or ()]
    if is_view_data(shape, prop) and not behaviour(revision, shape).writes(on_worker(revision, shape), prop):
        found += view_reads(revision, shape, prop, holds=value) or ()
    return [read._replace(is_in_view=True) for read in found if not read.checked]


def _reads_behind(
    revision: Revision, shape: Shape, read: Read, holds: Value | None = None
) -> list[Read] | None:
    """Those in the views, where a read gives them a variable. None if it does not, or a view is not found."""
    is_mail = kind(shape) in MAILS and read.method and read.access.kind == "read"
    written = _variable_given(read) if is_mail else None
    if not (key := written and revision.evaluator.text(written, read.context)):
        return None
    views, path = dict.fromkeys(views_of(revision, shape)), shape.declared.source.path
    found = [variable_reads(revision, view, path, key, holds=holds) if view else None for view in views]
    return None if None in found else [each for reads in found for each in reads or ()]


def _variable_given(read: Read) -> Node | None:
    """The `'spam'` of `with('spam', $this->spam)`, or of `'spam' => $this->spam` among a view's data."""
    node, source = read.access.node, read.source
    item, call = node.parent or node, enclosing(node, *METHOD_CALLS, "object_creation_expression")
    if call and call == call_taking(node) and source.called(call) == "with":
        return arguments(call)[0]
    given = item.parent.parent if item.type == "array_element_initializer" and item.parent else None
    if not given or given.type != "argument" or not call:
        return None
    is_data = source.called(call) in (*_TAKE_VIEWS, "with") or source.word(given).startswith("with:")
    return parts(item)[0] if is_data else None


def views_of(revision: Revision, shape: Shape) -> Iterator[str | None]:
    """Of a mailable or a notification. None stands for one whose name cannot be worked out."""
    if kind(shape) == "mailable":
        settings = (*set_by_constructor(revision, shape), *set_on_worker(revision, shape))
        yield from (setting.name for setting in settings if setting.prop not in ("viewData", "html"))
        return
    for method in behaviour(revision, shape).methods:
        calls = descendants(method.node, *METHOD_CALLS)
        for call in (call for call in calls if method.source.called(call) in _TAKE_VIEWS):
            context = context_of(method)
            yield from (revision.evaluator.text(given, context) for given in arguments(call)[:1])

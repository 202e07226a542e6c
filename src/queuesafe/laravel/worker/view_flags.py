"""A property that a mail only hands to its views, which only ask whether it is true."""

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.worker.mail_content import set_by_constructor, set_on_worker
from queuesafe.laravel.worker.views import variable_reads
from queuesafe.php.body.context import Context
from queuesafe.php.body.flow import Read
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.syntax import METHOD_CALLS, arguments, descendants, enclosing, parts

_TAKE_VIEWS = ("view", "markdown", "text")


def as_views_see_it(revision: Revision, shape: Shape, read: Read) -> Read:
    """`'spam' => $this->spam` is a mere test where the views have only `@if ($spam)`."""
    item, source = read.access.node.parent, read.source
    if kind(shape) not in ("mailable", "notification") or not read.method or read.access.kind != "read":
        return read
    if not item or item.type != "array_element_initializer" or not _is_view_data(item, read):
        return read
    key = revision.evaluator.text(parts(item)[0], Context(source, read.method.host))
    views, path = set(_views(revision, shape)), shape.declared.source.path
    found = [variable_reads(revision, view, path, key) if key and view else None for view in views]
    seen = [each.access for reads in found for each in reads or ()]
    if None in found or not seen or not all(access.truth_only and not access.other for access in seen):
        return read
    return read._replace(access=read.access._replace(kind="test", truth_only=True))


def _is_view_data(item: Node, read: Read) -> bool:
    given = item.parent and item.parent.parent
    call = enclosing(item, *METHOD_CALLS, "object_creation_expression")
    if not given or given.type != "argument" or not call:
        return False
    return read.source.called(call) in (*_TAKE_VIEWS, "with") or read.source.word(given).startswith("with:")


def _views(revision: Revision, shape: Shape) -> Iterator[str | None]:
    if kind(shape) == "mailable":
        settings = (*set_by_constructor(revision, shape), *set_on_worker(revision, shape))
        yield from (setting.name for setting in settings if setting.prop not in ("viewData", "html"))
        return
    for method in behaviour(revision, shape).methods:
        calls = descendants(method.node, *METHOD_CALLS)
        for call in (call for call in calls if method.source.called(call) in _TAKE_VIEWS):
            context = Context(method.source, method.host)
            yield from (revision.evaluator.text(given, context) for given in arguments(call)[:1])

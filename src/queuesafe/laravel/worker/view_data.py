"""The variables that a mailable's view reads, and that neither the payload nor the worker gives it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.worker.mail_content import ContentCall, rendered, set_on_worker, stored
from queuesafe.laravel.worker.views import variable_reads
from queuesafe.php.model.shape import Shape

_WORK_WHEN_UNDEFINED = ("guarded", "fill", "append")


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

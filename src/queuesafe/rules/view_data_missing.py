from collections.abc import Iterator
from typing import TYPE_CHECKING

from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.framework import names
from queuesafe.php.shape import Shape
from queuesafe.rules.common.rule import Place, Problem, Rule

if TYPE_CHECKING:
    from queuesafe.laravel.worker.view_data import Undefined


def check(restoration: Restoration) -> Iterator[Problem]:
    old, writer, reader = restoration.old, restoration.writer, restoration.reader
    if restoration.rollback or not old.is_a(names.MAILABLE) or not (new := restoration.new):
        return
    from queuesafe.laravel.worker.mail_content import set_by_constructor, stored
    from queuesafe.laravel.worker.view_data import data_in, given_on_worker, undefined_variables

    once = given_on_worker(writer, old) - given_on_worker(reader, new)
    keys = data_in(set_by_constructor(reader, new)).keys()
    if once or "" in keys or keys - data_in(set_by_constructor(writer, old)).keys():
        for undefined in undefined_variables(reader, new, stored(writer, old), once):
            yield describe(old, undefined)._replace(trails=restoration.carrying)


def describe(mailable: Shape, undefined: "Undefined") -> Problem:
    key, where, setting = undefined
    return Problem(
        mailable.name,
        key,
        f"{mailable.declared.short} mails already in the queue have no `{key}` in their view data, "
        f"and {where} reads ${key}.",
        f"Undefined variable ${key}",
        f"give the view `{key}` in `content()`, which runs on the worker, or read it with `??`",
        read_at=Place(setting.context.source, setting.node) if setting else None,
        member_kind="key",
    )


RULE = Rule(
    "view-data-missing",
    "A mail's view reads data that old payloads do not have",
    """What a mailable's constructor passes to `with()` or `view()` is stored, and the constructor never runs
again. A view that needs a new key fails for the mails that were queued without it.""",
    check,
)

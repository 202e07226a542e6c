from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule
from queuesafe.judging.wording import no_view, undefined_in_view
from queuesafe.laravel.worker.mail_content import (
    set_by_constructor,
    set_on_worker,
    stored,
    view_left_to_payloads,
    views_among,
)
from queuesafe.laravel.worker.view_data import data_in, given_on_worker, undefined_variables


def check(restoration: Restoration) -> Iterator[Problem]:
    old, writer, reader = restoration.old, restoration.writer, restoration.reader
    if restoration.rollback or not (new := restoration.new):
        return
    chosen = view_left_to_payloads(reader, new)
    if chosen and views_among(set_on_worker(writer, old)) and not views_among(stored(writer, old)):
        yield no_view(old, chosen)._replace(trails=restoration.carrying)
    once = given_on_worker(writer, old) - given_on_worker(reader, new)
    keys = data_in(set_by_constructor(reader, new)).keys()
    if once or "" in keys or keys - data_in(set_by_constructor(writer, old)).keys():
        for undefined in undefined_variables(reader, new, stored(writer, old), once):
            yield undefined_in_view(old, undefined)._replace(trails=restoration.carrying)


RULE = Rule(
    "view-data-missing",
    "A mail's view reads data that old payloads do not have",
    """What a mailable's constructor passes to `with()` or `view()` is stored, and the constructor never runs
again. A view that needs a new key fails for the mails that were queued without it. So does a mail whose
view is now chosen by the constructor, where `build()` chose it.""",
    check,
)

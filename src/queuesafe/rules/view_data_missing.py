from collections.abc import Iterator

from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.framework import names
from queuesafe.php.shape import Shape
from queuesafe.rules.common.rule import Place, Problem, Rule

_HARMLESS = ("guarded", "fill", "append")


def check(restoration: Restoration) -> Iterator[Problem]:
    old, writer, reader = restoration.old, restoration.writer, restoration.reader
    if restoration.rollback or not old.is_a(names.MAILABLE) or not (new := restoration.new):
        return
    from queuesafe.laravel.worker import mail_content as content
    from queuesafe.laravel.worker.views import variable_reads

    def keys(settings: list[content.Setting]) -> dict[str, content.Setting]:
        return {setting.name: setting for setting in settings if setting.prop == "viewData"}

    on_worker = content.set_on_worker(reader, new)
    always = {*keys(on_worker), *_public(new)}
    once = {*keys(content.set_on_worker(writer, old)), *_public(old)} - always
    if "" in always or not (once or keys(content.set_by_constructor(reader, new))):
        return
    before, now = content.stored(writer, old), content.stored(reader, new)
    if "" in keys(before):
        return
    added = [key for key in keys(now) if key and key not in (*always, *keys(before))]
    current = {setting.name for setting in content.rendered(now, on_worker)}
    for view in dict.fromkeys(setting.name for setting in content.rendered(before, on_worker)):
        # What nothing gives a view that is still in use must come from a view composer.
        absent = added if view in current else sorted({*added, *once} - {"", *keys(before)})
        for key in absent:
            reads = variable_reads(reader, view, new.declared.source.path, key, absent) or ()
            if failing := [read for read in reads if not read.checked and read.access.kind not in _HARMLESS]:
                setting = keys(now).get(key)
                yield Problem(
                    old.name,
                    key,
                    f"{old.declared.short} mails already in the queue have no `{key}` in their view data, "
                    f"and {failing[0].where} reads ${key}.",
                    f"Undefined variable ${key}",
                    f"give the view `{key}` in `content()`, which runs on the worker, or read it with `??`",
                    read_at=Place(setting.context.source, setting.node) if setting else None,
                    member_kind="key",
                    trails=restoration.carrying,
                )


def _public(shape: Shape) -> list[str]:
    return [prop.name for prop in shape.properties if prop.visibility == "public" and not prop.source.is_stub]


RULE = Rule(
    "view-data-missing",
    "A mail's view reads data that old payloads do not have",
    """What a mailable's constructor passes to `with()` or `view()` is stored, and the constructor never runs
again. A view that needs a new key fails for the mails that were queued without it.""",
    check,
)

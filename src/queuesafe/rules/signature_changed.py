from collections.abc import Iterator

from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.framework.actions import contract, stored_parameters
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.php.constants import Context
from queuesafe.php.declarations import Method, Parameter
from queuesafe.php.syntax import part, parts
from queuesafe.php.types import spell
from queuesafe.php.values import Value, show, values_of
from queuesafe.rules.common.rule import Place, Problem, Rule


def check(restoration: Restoration) -> Iterator[Problem]:
    old, new = restoration.old, restoration.new
    for name, before in old.methods.items() if new else ():
        after = new and (contract(new) if before == contract(old) else new.methods.get(name))
        if not after or after.head == before.head:
            continue
        trails = [
            r
            for r in restoration.calls
            if r.first.role in ("listener", "action") and before.name in r.first.methods
        ]
        for reason in (
            list(_mismatches(restoration, before, after, trails[0].first.role == "action"))[:1]
            if trails
            else ()
        ):
            subject = f"{before.owner.short}::{before.name}()"
            yield Problem(
                before.owner.name,
                before.name,
                f"Payloads already in the queue hold the arguments of {subject}, and {reason}.",
                "it passes the stored arguments as they are, and injects nothing",
                "keep the parameters in their places, and add new ones at the end with a default",
                f"An old worker's {subject} does not take the new arguments.",
                Place(before.source, before.name_node),
                Place(after.source, after.name_node),
                "method",
                trails=trails,
            )


def _mismatches(restoration: Restoration, before: Method, after: Method, is_action: bool) -> Iterator[str]:
    old, new = stored_parameters(before), stored_parameters(after)
    # A listener always gets its event, and only that.
    fewest = sum(p.required for p in old) if is_action else max(1, sum(p.required for p in old))
    yield from (f"they may lack ${p.name}, which is now required" for p in new[fewest:] if p.required)
    for was, now in zip(old if is_action else old[:fewest], new, strict=False):
        if was.name != now.name and is_action:
            if was.name in [p.name for p in new] or now.name in [p.name for p in old]:
                yield f"the value for ${was.name} now goes to ${now.name}"
            elif _is_passed_by_name(restoration, was):
                yield f"they may name ${was.name}, which is now ${now.name}"
        for value in values_of(was.type) if now.type and was.type else ():
            gone = (
                value.class_name
                and restoration.writer.codebase.find(value.class_name)
                and not load(restoration.reader, value.class_name)
            )
            if (
                now.type
                and not gone
                and fit(value, now.type, restoration.reader, coerces=True) in ("converted", "refused")
            ):
                yield f"${now.name} is now `{spell(now.type)}`, where they may hold `{show(value)}`"
        if (
            is_action
            and was.default
            and _default(restoration.writer, before, was) != _default(restoration.reader, after, now)
        ):
            yield f"those that leave out ${was.name} get its new default"


def _default(revision: Revision, method: Method, parameter: Parameter) -> Value | None:
    return parameter.default and revision.constants.value(
        parameter.default, Context(method.source, method.host)
    )


def _is_passed_by_name(restoration: Restoration, parameter: Parameter) -> bool:
    calls = [site.reference for site in sites(restoration.writer, restoration.old) if site.sinks]
    labels = (
        (call, a.child_by_field_name("name")) for call in calls for a in parts(part(call.node, "arguments"))
    )
    return any(label and call.file.source.text(label) == parameter.name for call, label in labels)


RULE = Rule(
    "signature-changed",
    "A queued listener or action no longer takes the stored arguments",
    """A queued listener is stored with its event, and a queued action (laravel-actions, queueable-action)
with the arguments of the call. The worker passes exactly those. Unlike a job's `handle()`, these methods
get nothing from the container, so their signature is part of the payload's format.""",
    check,
)

from collections.abc import Iterator

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Place, Problem, Rule
from queuesafe.laravel.reachability.links import Trail
from queuesafe.laravel.serialization.stored_trails import slot_of
from queuesafe.php.body.comparisons import cases_by_backing
from queuesafe.php.model.values import Value


def check(restoration: Restoration) -> Iterator[Problem]:
    old, new = restoration.old.declared, restoration.new and restoration.new.declared
    if not new or new.kind != "enum" or new.damaged:
        return
    for name, node in old.cases.items():
        if name not in new.cases:
            backing = restoration.writer.evaluator.named.backing(Value("case", (old.name, name)))
            same = cases_by_backing(restoration.reader.evaluator, new).get(backing)
            renamed = [
                case
                for case in new.cases
                if case not in old.cases
                if case.lower() == name.lower() or (same and same.case[1] == case)
            ]
            yield Problem(
                old.name,
                name,
                f"Payloads already in the queue name {old.short}::{name}, "
                f"and it is {f'now {renamed[0]}' if renamed else 'gone'}.",
                f"unserialize(): Undefined constant {old.name}::{name}",
                f"keep the name `case {name}`; `const {renamed[0]} = self::{name};` gives it a second one"
                if renamed
                else f"keep `case {name}` until no queued, delayed or failed job holds it; a constant of "
                "that name does not work",
                f"{old.short}::{name} is new, so an old worker cannot restore it.",
                Place(old.source, node),
                Place(new.source, new.cases[renamed[0]]) if renamed else None,
                "case",
                fatal=True,
                trails=[
                    trail
                    for trail in restoration.trails
                    if _may_store(restoration, trail, Value("case", (old.name, name)))
                ],
                successor=(new.name, renamed[0]) if renamed else None,
            )


def _may_store(restoration: Restoration, trail: Trail, case: Value) -> bool:
    slot = slot_of(restoration.writer, trail.first) if trail.first.prop else None
    if slot is None:
        return trail.first.state
    # A case that is the property's default is left out, and never stored.
    is_left_out = (
        slot.omitted == case
        and case not in slot.values
        and not restoration.stores_defaults(trail.first.holder)
    )
    return not is_left_out and any(value == case or not value.exact for value in slot.values)


RULE = Rule(
    "enum-case-removed",
    "A stored enum case was deleted or renamed",
    """Enum cases are stored by name, whatever their backing value. A name that no longer exists fails the
whole payload, even if the property that held it is gone too.""",
    check,
)

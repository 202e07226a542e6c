"""Judges an action by the arguments that its payload really holds."""

from queuesafe.change.programs import Program
from queuesafe.judging.rule import Problem, place_of
from queuesafe.judging.stored_arguments import Call, changes_of_meaning, refusals
from queuesafe.laravel.framework.actions import contract, stored_parameters
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.model.source import decode
from queuesafe.php.model.values import Value
from queuesafe.real_payloads.named import Found
from queuesafe.real_payloads.parts import Action
from queuesafe.real_payloads.restorations import OfName

_EITHER = " The new code takes the same arguments, so this holds only for payloads that it did not write."


def of_action(program: Program, action: Action) -> Found:
    name = decode(action.name)
    old, new = load(program.base, name), load(program.head, name)
    before, after = old and contract(old), new and contract(new)
    if not after:
        return
    call = Call(
        [value for key, value in action.arguments if isinstance(key, int)],
        {decode(key): value for key, value in action.arguments if isinstance(key, bytes)},
    )
    refused = next(refusals(program.head, stored_parameters(after), call), None)
    changed = None
    if (
        old
        and before
        and before.head != after.head
        and not any(refusals(program.base, stored_parameters(before), call))
    ):
        restoration = OfName(program.base, program.head, name, Link("action", old, False, (before.name,)), [])
        if any(changes_of_meaning(restoration, before, after, [call])):
            # The values decide, but the words come from a run without them.
            vague = Call([Value(v.kind) if v.kind == "bool" else v for v in call.positional], call.named)
            changed = next(changes_of_meaning(restoration, before, after, [vague]), None)
    if found := refused or changed:
        problem = Problem(
            name,
            (before or after).name,
            f"Payloads already in the queue hold the arguments of {after.owner.short}::{after.name}(), "
            f"and {found.reason}.{'' if refused else _EITHER}",
            "it passes the stored arguments as they are, and injects nothing",
            found.remedy,
            read_at=place_of(after),
            member_kind="method",
            certain=bool(refused),
        )
        yield "signature-changed", problem

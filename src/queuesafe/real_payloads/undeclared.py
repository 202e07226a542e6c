"""Judges what a payload holds that no class declares: commands, views, morph aliases and arguments."""

from collections.abc import Iterator

from queuesafe.change.programs import Program
from queuesafe.finding import Finding
from queuesafe.judging.refused_commands import refused_by
from queuesafe.judging.rule import Place, Problem, place_of
from queuesafe.judging.stored_arguments import Call, changes_of_meaning, refusals
from queuesafe.judging.wording import no_view, undefined_in_view
from queuesafe.laravel.framework.actions import contract, stored_parameters
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.morph_aliases import morph_map, morphed_model
from queuesafe.laravel.worker.commands import command
from queuesafe.laravel.worker.mail_content import (
    ContentCall,
    rendered,
    set_by_constructor,
    set_on_worker,
    view_left_to_payloads,
    views_among,
)
from queuesafe.laravel.worker.queued_commands import Invocation, refusal
from queuesafe.laravel.worker.view_data import undefined_variables
from queuesafe.laravel.worker.views import included, view_path
from queuesafe.php.body.context import Context
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode
from queuesafe.php.model.syntax import contains
from queuesafe.php.model.values import Value
from queuesafe.real_payloads.earlier import Earlier
from queuesafe.real_payloads.mentions import Mentions
from queuesafe.real_payloads.parts import Action, AliasedModel, Mail, Undeclared
from queuesafe.real_payloads.restorations import OfName
from queuesafe.real_payloads.stored_names import IDENTIFIER

# A rule's name, and what it finds.
Found = Iterator[tuple[str, Problem]]
_EITHER = " The new code takes the same arguments, so this holds only for payloads that it did not write."


def findings(program: Program, earlier: Earlier, mentions: Mentions, part: Undeclared) -> frozenset[Finding]:
    if isinstance(part, Action):
        found = _of_action(program, part)
    elif isinstance(part, Mail):
        found = _of_mail(program, part)
    elif isinstance(part, AliasedModel):
        found = _of_morph_alias(program, decode(part.alias))
    else:
        found = _of_command(program, earlier, mentions, part.invocation)
    off = program.head.settings.disable
    return frozenset(_finding(rule, problem) for rule, problem in found if rule not in off)


def _finding(rule: str, problem: Problem) -> Finding:
    place = problem.read_at
    return Finding(
        rule,
        "breaking" if problem.certain else "unverified",
        problem.class_name,
        problem.member,
        (),
        place.source.path if place else "",
        place.node.start_point.row + 1 if place else 0,
        problem.message,
        problem.remedy,
        problem.member_kind,
        worker=problem.worker,
    )


def _of_command(program: Program, earlier: Earlier, mentions: Mentions, given: Invocation) -> Found:
    """A command that this repository never had is a package's, unless its class is missing."""
    if refused := refusal(program.head, given):
        new = command(program.head, given.name)
        writers = [program.base] if new else earlier.naming(given.name)
        old = next(filter(None, (command(writer, given.name) for writer in writers)), None)
        if old or new or ("\\" in given.name and mentions.is_missing(given.name)):
            yield "command-changed", refused_by(given, refused, old, new)._replace(written_at=None)


def _of_mail(program: Program, mail: Mail) -> Found:
    head, shape = program.head, load(program.head, decode(mail.name))
    assert shape
    held, user = _held(program, shape, mail), shape.declared.source.path
    # A name that the worker cannot be seen to choose may be one that it takes from the payload.
    late = [setting for setting in set_on_worker(head, shape) if setting.name or setting.prop == "html"]
    for name in sorted({view.name for view in rendered(held, late) if view in held} - {""}):
        for gone in (view for view in included(head, name, user) if not view_path(head, view, user)):
            path = view_path(program.base, gone, user)
            # A package brings views of its own, and Blade may make up the name of one that it includes.
            if path or (gone == name and "::" not in gone):
                yield "view-removed", _view_gone(shape, name, gone, path)
    if not views_among(held) and (chosen := view_left_to_payloads(head, shape)):
        yield "view-data-missing", no_view(shape, chosen)
    for undefined in undefined_variables(head, shape, held):
        yield "view-data-missing", undefined_in_view(shape, undefined)


def _held(program: Program, shape: Shape, mail: Mail) -> list[ContentCall]:
    """What the payload leaves out comes back as the class declares it."""
    place = shape.declared.name_node, Context(shape.declared.source)
    held = [ContentCall(prop, decode(name), *place) for prop, name in mail.views]
    held += [ContentCall("viewData", decode(key), *place) for key in sorted(mail.keys or ())]
    stored = {prop for prop, _ in mail.views} | (set() if mail.keys is None else {"viewData"})
    defaults = [prop for prop in shape.properties if prop.name not in stored and not prop.source.is_stub]
    settings = set_by_constructor(program.head, shape)
    return held + [
        s for s in settings if any(p.name == s.prop and contains(p.default, s.node) for p in defaults)
    ]


def _view_gone(mailable: Shape, name: str, gone: str, path: str | None) -> Problem:
    which = "which is" if gone == name else f"which includes {gone}, and that is"
    return Problem(
        mailable.name,
        gone,
        f"{mailable.declared.short} mails already in the queue name the view {name}, "
        f"{which} {'gone' if path else 'not in this repository'}.",
        f"View [{gone}] not found.",
        f"keep {path or 'that view'} until no queued or failed mail names it",
        read_at=place_of(mailable.declared),
        member_kind="view",
        certain=bool(path),
    )


def _of_morph_alias(program: Program, alias: str) -> Found:
    now = morph_map(program.head)
    entry, meant = now.aliases.get(alias), morphed_model(program.head, alias)
    old = morphed_model(program.base, alias)
    # An alias may follow its model to a new name.
    same = load(program.head, old.name) if old else None
    if meant and same and not meant.is_a(same.name):
        what, worker = f"that now means {meant.name}", f"it fetches the {meant.declared.short} with that id"
    elif not entry and not load(program.head, alias):
        what, worker = "the morph map does not have it", f'Class "{alias}" not found'
    else:
        return
    problem = Problem(
        old.name if old else decode(IDENTIFIER),
        None if old else alias,
        f"Payloads already in the queue name a model by the morph alias '{alias}', and {what}.",
        worker,
        f"keep `useMorphMap()`, and '{alias}' after any new alias for its model",
        read_at=Place(entry.source, entry.node) if entry else None,
        member_kind="key",
        certain=not meant and now.complete and bool(old or now.aliases),
    )
    yield "morph-alias-removed", problem


def _of_action(program: Program, action: Action) -> Found:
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
    is_edited = before and before.head != after.head
    if old and before and is_edited and not any(refusals(program.base, stored_parameters(before), call)):
        restoration = OfName(program.base, program.head, name, Link("action", old, False, (before.name,)))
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

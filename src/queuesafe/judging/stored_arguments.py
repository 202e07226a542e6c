"""Why the stored arguments of a listener, an action or a closure's call no longer suit the method."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.judging.old_meaning import does_as_before, meaning_at
from queuesafe.judging.restoration import Restoration
from queuesafe.judging.wording import code
from queuesafe.laravel.framework.actions import stored_parameters
from queuesafe.laravel.framework.queue_calls import BUILDERS
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.reachability.listeners import only_events
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.laravel.serialization.type_fit import fit
from queuesafe.laravel.worker.value_reads import reached_in
from queuesafe.php.body.calls import is_spread, places
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.references import context_at, references
from queuesafe.php.model.declarations import Method, Parameter
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.spelling import show
from queuesafe.php.model.syntax import METHOD_CALLS, contains, part, parts
from queuesafe.php.model.types import spell
from queuesafe.php.model.values import MIXED, Value, Values, values_of

_IN_PLACE = "keep the parameters in their places, and add new ones at the end with a default"
_FROM_THE_CONTAINER = "keep the one parameter, and get any service from the constructor or `app()`"


class Mismatch(NamedTuple):
    reason: str
    remedy: str = _IN_PLACE
    certain: bool = True


class Call(NamedTuple):
    """The arguments of one dispatch."""

    positional: list[Value]
    named: dict[str, Value]


def mismatches(restoration: Restoration, before: Method, after: Method, role: str) -> Iterator[Mismatch]:
    old, new, is_action = stored_parameters(before), stored_parameters(after), role == "action"
    calls = _calls(restoration.writer, restoration.old) if is_action else []
    # A listener always gets its event, and a notification its notifiable.
    fewest = sum(p.required for p in old) if is_action else max(1, sum(p.required for p in old))
    lacking = _lacking(new, fewest, calls)
    yield from lacking if is_action else (each._replace(remedy=_FROM_THE_CONTAINER) for each in lacking)
    is_one_event = role == "listener" and fewest == 1
    events = frozenset(only_events(restoration.writer, restoration.old, before.name) if is_one_event else ())
    for was, now in zip(old if is_action else old[:fewest], new, strict=False):
        if role == "notification" and not all(
            _is_own_class(restoration.writer, name) for name in was.type or ()
        ):
            continue  # A type such as `object` does not say who was notified.
        yield from _of_type(restoration, was._replace(type=events or was.type), now)
    if is_action:
        for at, (was, now) in enumerate(zip(old, new, strict=False)):
            yield from _of_added_type(restoration, at, was, now) if now.type and not was.type else ()
        yield from changes_of_meaning(restoration, before, after, calls)


def _is_own_class(revision: Revision, name: str) -> bool:
    declared = revision.codebase.find(name)
    return bool(declared and declared.concrete and revision.codebase.owns(declared))


def hook_mismatches(
    restoration: Restoration, receiver: Method, before: Method | None, after: Method
) -> Iterator[Mismatch]:
    """A hook gets the arguments that were stored for the receiver. What the old hook took, they suit."""
    stored, old, new = (
        stored_parameters(receiver),
        stored_parameters(before) if before else [],
        stored_parameters(after),
    )
    calls = _calls(restoration.writer, restoration.old)
    yield from _lacking(new, max(sum(p.required for p in each) for each in (stored, old)), calls)
    for at, (was, now) in enumerate(zip(stored, new, strict=False)):
        if at >= len(old) or old[at].type != now.type:
            yield from _of_type(restoration, was, now)
    yield from moves(old or stored, new, len(stored))
    yield from _unknown_names(new, calls)


def _lacking(parameters: list[Parameter], fewest: int, calls: list[Call]) -> Iterator[Mismatch]:
    for at, parameter in enumerate(parameters):
        is_passed = calls and all(_passed(call, at, parameter) for call in calls)
        if at >= fewest and parameter.required and not is_passed:
            yield Mismatch(f"they may lack ${parameter.name}, which is now required")


def _unknown_names(parameters: list[Parameter], calls: list[Call]) -> Iterator[Mismatch]:
    if not any(p.variadic for p in parameters):
        for name in sorted({name for call in calls for name in call.named} - {p.name for p in parameters}):
            yield Mismatch(f"they may name ${name}, which it no longer takes")


def changes_of_meaning(
    restoration: Restoration, before: Method, after: Method, calls: list[Call]
) -> Iterator[Mismatch]:
    yield from _of_places(restoration, before, after, calls)
    yield from _of_additions(restoration, before, after, calls)


def refusals(revision: Revision, parameters: list[Parameter], call: Call) -> Iterator[Mismatch]:
    """Why PHP throws when a function gets these arguments."""
    for at, parameter in enumerate(parameters):
        value = _passed(call, at, parameter)
        if value is None and parameter.required:
            yield Mismatch(f"they lack ${parameter.name}, which is required")
        elif value and parameter.type and fit(value, parameter.type, revision, coerces=True) == "refused":
            held = Value("instance", value.class_name) if value.class_name else value
            # If the value's class is gone, that is the finding.
            if not value.class_name or load(revision, value.class_name):
                what = "bool" if value.kind == "bool" else show(held)
                yield Mismatch(
                    f"${parameter.name} is now `{spell(parameter.type)}`, where they hold `{what}`"
                )
    if call.named.keys() - {p.name for p in parameters} and not any(p.variadic for p in parameters):
        yield Mismatch("they name an argument that it does not take")


def moves(old: list[Parameter], new: list[Parameter], passed: int) -> Iterator[Mismatch]:
    """Where the argument for one parameter now goes to another. A parameter that is only renamed stays."""
    for was, now in zip(old[:passed], new, strict=False):
        if was.name != now.name and (was.name in [p.name for p in new] or now.name in [p.name for p in old]):
            yield Mismatch(f"the value for ${was.name} now goes to ${now.name}")


def call_at(node: Node, source: Source, value_of: Callable[[Node], Value], skipped: int = 0) -> Call | None:
    """None if the arguments cannot be told apart, as in `run(...$all)`."""
    if is_spread(node) or part(part(node, "arguments") or node, "variadic_placeholder"):
        return None
    call = Call([], {})
    for place, argument in places(node, source, skipped):
        value = value_of(parts(argument)[-1])
        if isinstance(place, str):
            call.named[place] = value
        else:
            call.positional.append(value)
    return call


def _of_type(restoration: Restoration, was: Parameter, now: Parameter) -> Iterator[Mismatch]:
    for value in values_of(was.type) if now.type and was.type else ():
        name = value.class_name
        is_gone = name and restoration.writer.codebase.find(name) and not load(restoration.reader, name)
        how = fit(value, now.type, restoration.reader, True) if now.type and not is_gone else "fits"
        # One class of a package gives way to another, which may be its parent.
        is_swapped = how == "unknown" and "\\" in (name or "")
        if now.type and (how in ("converted", "refused") or is_swapped):
            yield Mismatch(
                f"${now.name} is now `{spell(now.type)}`, where they may hold `{show(value)}`",
                f"let ${now.name} take the old values too, and handle them as before",
                certain=not is_swapped,
            )


def _of_added_type(restoration: Restoration, at: int, was: Parameter, now: Parameter) -> Iterator[Mismatch]:
    """What the same code still passes fits as well as it does in new payloads."""
    assert now.type and restoration.new
    still = _given(restoration.reader, restoration.new, at, now)
    for spelling, values in _given(restoration.writer, restoration.old, at, was).items():
        fits = {fit(value, now.type, restoration.reader, True) for value in values}
        if spelling not in still and not fits.isdisjoint(("refused", "unknown")):
            yield Mismatch(
                f"${now.name} is now `{spell(now.type)}`, where they hold what `{spelling}` gave",
                f"let ${now.name} take the old values too, and handle them as before",
                certain="refused" in fits,
            )


def _given(revision: Revision, shape: Shape, at: int, parameter: Parameter) -> dict[str, Values]:
    """By its code, what each dispatch gives a parameter."""
    return {
        context.source.code(parts(argument)[-1]): revision.documented.values(parts(argument)[-1], context)
        for node, context, skipped in _dispatches(revision, shape)
        for place, argument in places(node, context.source, skipped)
        if place in (at, parameter.name)
    }


def _of_places(
    restoration: Restoration, before: Method, after: Method, calls: list[Call]
) -> Iterator[Mismatch]:
    old, new = stored_parameters(before), stored_parameters(after)
    yield from moves(old, new, max((len(call.positional) for call in calls), default=len(old)))
    for at, (was, now) in enumerate(zip(old, new, strict=False)):
        kept = next((p for p in new if p.name == was.name), now)
        is_left_out = not calls or not all(_passed(call, at, was) for call in calls)
        defaults = _default(restoration.writer, before, was), _default(restoration.reader, after, kept)
        if was.default and is_left_out and defaults[0] != defaults[1]:
            yield Mismatch(f"those that leave out ${was.name} get its new default")
    yield from _unknown_names(new, calls)


def _of_additions(
    restoration: Restoration, before: Method, after: Method, calls: list[Call]
) -> Iterator[Mismatch]:
    old, new = stored_parameters(before), stored_parameters(after)
    if any(parameter.variadic for parameter in old):
        return
    for at, parameter in list(enumerate(new))[len(old) :]:
        default = _default(restoration.reader, after, parameter)
        surplus = [call.positional[at] for call in calls if len(call.positional) > at]
        for value in (value for value in surplus if value != default):
            what = f"a surplus {code(value)}" if value.exact else "a surplus argument"
            yield Mismatch(
                f"{what}, which it used to ignore, now goes to ${parameter.name}",
                f"keep an unused parameter in that place, and add ${parameter.name} after it",
            )
        if default and default.exact and (not calls or len(surplus) < len(calls)):
            yield from _of_default(restoration, after, parameter, at, default)


def _of_default(
    restoration: Restoration, after: Method, parameter: Parameter, at: int, default: Value
) -> Iterator[Mismatch]:
    """A new parameter's default is what old payloads get, so it must be what the old code did."""
    reader = restoration.reader
    mentions = list(after.source.variables(f"${parameter.name}", after.body or after.node))
    meaning = meaning_at(restoration, reached_in(reader, after, mentions, default), parameter.type, [default])
    if (
        not meaning
        or not restoration.new
        or all(does_as_before(reader, use, default) for use in meaning.uses)
    ):
        return
    for value in (_passed(call, at, parameter) for call in _calls(reader, restoration.new)):
        is_old = value and all(does_as_before(reader, use, value) for use in meaning.uses)
        if value and value != default and (is_old or not value.exact or not meaning.value):
            old = code(meaning.value) if meaning.value else "null, and work the value out as before"
            yield Mismatch(
                f"they lack ${parameter.name}, whose default {code(default)} is not what the old code did",
                f"let ${parameter.name} default to {old}",
            )


def _passed(call: Call, at: int, parameter: Parameter) -> Value | None:
    return call.positional[at] if at < len(call.positional) else call.named.get(parameter.name)


def _default(revision: Revision, method: Method, parameter: Parameter) -> Value | None:
    context = context_of(method)
    return parameter.default and revision.evaluator.value(parameter.default, context)


def _calls(revision: Revision, shape: Shape) -> list[Call]:
    """Empty unless the arguments of every dispatch can be told apart."""
    revision.searches.built.add(shape)
    calls = [
        call_at(node, context.source, partial(_constant, revision, context), skipped)
        for node, context, skipped in _dispatches(revision, shape)
    ]
    return [] if None in calls else [call for call in calls if call]


def _constant(revision: Revision, context: Context, node: Node) -> Value:
    value = revision.evaluator.value(node, context)
    return value if value.exact else MIXED


def _dispatches(revision: Revision, shape: Shape) -> Iterator[tuple[Node, Context, int]]:
    """`Action::dispatch(...)`, and queueable-action's `$action->onQueue()->execute(...)`."""
    for reference in (site.reference for site in sites(revision, shape) if site.sinks.keys() != {"now"}):
        if reference.kind == "call" and (name := reference.file.source.called(reference.node)) in BUILDERS:
            yield reference.node, reference.context, BUILDERS[name]
    for file in revision.codebase.files_naming(shape.name):
        for word in file.source.nodes_named("onQueue"):
            call, context = word.parent and word.parent.parent, context_at(file, word)
            if word.parent and call and call.type in METHOD_CALLS and file.source.called(call) == "execute":
                receiver = parts(word.parent)[0]
                values = revision.documented.values(receiver, context)
                # As in `app(Action::class)`.
                is_named = any(contains(receiver, found.node) for found in references(file, shape.name))
                if is_named or any(value.class_name == shape.name for value in values):
                    yield call, context, 0

from collections.abc import Iterator

from tree_sitter import Node

from queuesafe.judging.restoration import Restoration
from queuesafe.judging.rule import Problem, Rule, place_of
from queuesafe.judging.state import about, losses
from queuesafe.judging.wording import already_queued, outcome
from queuesafe.laravel.framework.revision import Revision, behaviour
from queuesafe.laravel.framework.stubs import foreign_parents
from queuesafe.laravel.serialization.custom_methods import steps
from queuesafe.laravel.serialization.restored_state import restore_hook
from queuesafe.laravel.serialization.stored_state import stored_state
from queuesafe.laravel.worker.reads import OPTIONS, fails_when_unset
from queuesafe.php.model.declarations import Property
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.spelling import spell_string
from queuesafe.php.model.syntax import tokens

_HOOKS = ("__serialize", "__unserialize", "__sleep", "serialize", "unserialize")
_KEEP = "keep reading the old format until no queued, delayed or failed job holds it"


def check(restoration: Restoration) -> Iterator[Problem]:
    if new := restoration.restorable:
        yield from _keys(restoration)
        if restoration.restored.mechanism != "models":
            from queuesafe.judging.restoring_by_hand import slips

            yield from slips(restoration, new)
        yield from _meanings(restoration, new)
        yield from _refills(restoration, new)
        yield from _whole_format(restoration, new)


def _keys(restoration: Restoration) -> Iterator[Problem]:
    rollout = f"New {restoration.old.declared.short} payloads have other keys than an old worker reads."
    for arrival in restoration.arrivals:
        if arrival.origin.required and (not arrival.slot or arrival.slot.optional):
            key = spell_string(arrival.origin.keys[-1])
            message = f"{already_queued(restoration)} may lack the key {key}, which `__unserialize` requires."
            yield about(
                restoration,
                arrival,
                message,
                f"Undefined array key {key}",
                f"read the key with `??`, and {_KEEP}",
                rollout,
            )
    for arrival, slot, read in (loss[:3] for loss in losses(restoration) if loss.cause == "mechanism"):
        message = (
            f"{already_queued(restoration)} store ${slot.name} under {spell_string(slot.key)}, "
            "which is no longer restored."
        )
        yield about(
            restoration, arrival, message, outcome(arrival.prop, arrival.fallback), _KEEP, rollout, read
        )


def _meanings(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    """A key of the class's own that is kept, but now stands for something else."""
    if (
        restoration.stored.mechanism != "custom"
        or stored_state(restoration.reader, new).mechanism != "custom"
    ):
        return
    was, now = (
        steps(restoration.writer, restoration.old, "__serialize"),
        steps(restoration.reader, new, "__serialize"),
    )
    names = {prop.name for prop in new.properties}
    for arrival in restoration.arrivals:
        slot = arrival.slot
        before, after = (was.written.get(slot.key), now.written.get(slot.key)) if slot else (None, None)
        if not slot or not before or not after:
            continue
        # The properties' names may change freely, as long as they do not change places.
        crossed = slot.prop is not None and slot.name != arrival.prop.name and slot.name in names
        if crossed or _encoding(before, was.method.source) != _encoding(after, now.method.source):
            what = (
                f"is now ${arrival.prop.name} and not ${slot.name}"
                if crossed
                else "is now encoded in another way"
            )
            message = (
                f"{already_queued(restoration)} hold a value under {spell_string(slot.key)}, which {what}."
            )
            rollout = f"In new {new.declared.short} payloads {spell_string(slot.key)} has another meaning."
            yield about(restoration, arrival, message, "", f"use a new key, and {_KEEP}", rollout)._replace(
                certain=crossed
            )


def _encoding(node: Node, source: Source) -> list[bytes]:
    """An expression's tokens, without the names of the properties that it reads."""
    found = tokens(node, source.content)
    return [token for at, token in enumerate(found) if found[max(at - 3, 0) : at] != [b"$", b"this", b"->"]]


def _refills(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    """A property that payloads lack, and that the class used to rebuild on restoring."""
    old = restoration.old
    for arrival in restoration.arrivals:
        slot = arrival.slot or arrival.earlier
        if not slot or not slot.prop or not _is_refilled(restoration.writer, old, slot.prop):
            continue
        is_stored = slot.key and restoration.assigned(slot).always
        if is_stored or _is_refilled(restoration.reader, new, arrival.prop):
            continue
        for read in [*filter(fails_when_unset, restoration.reads(arrival))][:1]:
            yield about(
                restoration,
                arrival,
                f"{already_queued(restoration)} lack ${slot.name}, and restoring no longer fills it.",
                outcome(arrival.prop, arrival.fallback),
                "keep filling it on restoring; under SerializesModels `__wakeup` never runs",
                f"New payloads lack {old.declared.short}::${slot.name}, which an old worker does not fill.",
                read,
            )


def _is_refilled(revision: Revision, shape: Shape, prop: Property) -> bool:
    code = behaviour(revision, shape)
    return bool(code.writes(code.reach([restore_hook(shape)]), prop))


def _whole_format(restoration: Restoration, new: Shape) -> Iterator[Problem]:
    old, stored, restored = restoration.old, restoration.stored, restoration.restored
    is_readable = (
        new.is_a("Serializable")
        if stored.mechanism == "serializable"
        else restored.mechanism != "serializable"
    )
    parents = [name for name in foreign_parents(new) if name not in old.unknown]
    if not is_readable:
        what = "The class gains or loses Serializable, whose format no other mechanism reads"
    elif (stored.opaque or restored.opaque) and _may_differ(old, new):
        what = "Its own serialization code cannot be followed, and that code or its properties changed"
    elif parents:
        what = f"It now extends {parents[0]}, whose properties are not in this repository"
    else:
        return
    hook = next(
        (m for m in map(new.methods.get, _HOOKS[1:] + _HOOKS[:1]) if m and not m.source.is_stub), None
    )
    yield Problem(
        restoration.name,
        None,
        f"{already_queued(restoration)} {'may not' if is_readable else 'cannot'} be restored. {what}.",
        "" if is_readable else f"unserialize(): Erroneous data format for unserializing '{new.name}'",
        _KEEP + ", and prove it with `queuesafe fixture`",
        f"An old worker may not read the new format of {old.declared.short}.",
        None,
        place_of(hook) if hook else None,
        certain=not is_readable,
        fatal=True,
        trails=restoration.carrying,
    )


def _may_differ(old: Shape, new: Shape) -> bool:
    """Anything but a new property with a default of its own."""
    was, now = _declarations(old), _declarations(new)
    return _hooks(old) != _hooks(new) or bool(was - now) or any(not default for *_, default in now - was)


def _hooks(shape: Shape) -> object:
    return {name: tokens(m.node, m.source.content) for name in _HOOKS if (m := shape.methods.get(name))}


def _declarations(shape: Shape) -> set[tuple[object, ...]]:
    return {
        (p.name, p.visibility, p.type, p.default and tuple(tokens(p.default, p.source.content)))
        for p in shape.properties
        if not p.source.is_stub and p.name not in OPTIONS
    }


RULE = Rule(
    "serialization-changed",
    "The way that an object is stored or restored changed",
    """SerializesModels, PHP's own serialization, `Serializable` and a class's own `__serialize` each
write keys that the others may not read. Without SerializesModels, for one, a stored model stays a
`ModelIdentifier`.

Literal keys in `__serialize`, `__unserialize` and `__sleep` are followed. A branch that no old payload
takes converts nothing: there a model is a `ModelIdentifier`, and not a `User`. Code that cannot be followed
is `unverified` when it, or the class's properties, change.""",
    check,
)

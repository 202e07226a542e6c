"""Which stored scalars can change a verdict. The fewer, the more payloads share one."""

from collections.abc import Container, Iterator

from queuesafe.change.programs import Program
from queuesafe.judging.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.reachability.property_values import default_of
from queuesafe.laravel.serialization.restored_state import restore
from queuesafe.laravel.serialization.stored_state import stored_state
from queuesafe.php.index.signs import possible_keys, subscripted_properties
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import decode, encode
from queuesafe.php.model.types import Type, admits_array
from queuesafe.php.model.values import Value
from queuesafe.real_payloads.mentions import own_class
from queuesafe.real_payloads.old_formats import is_version, written_values
from queuesafe.real_payloads.parts import TellingValues
from queuesafe.real_payloads.splitting import ANY_SCALAR


def stateful(revision: Revision, name: str) -> Shape | None:
    """The project's class of that name, if its properties are judged."""
    shape = own_class(revision, name)
    return shape if shape and shape.declared.concrete and kind(shape) not in ("model", "enum") else None


def telling_values_of(program: Program, concerned: Container[str], name: bytes) -> TellingValues | None:
    if not stateful(program.head, decode(name)):
        return None
    sides = [(side, s) for side in (program.base, program.head) if (s := stateful(side, decode(name)))]
    defaults = (default_of(side, prop) for side, shape in sides for prop in shape.properties)
    head = sides[-1][1]
    written = {
        encode(slot.key): values
        for slot in stored_state(program.head, head).slots
        if slot.prop and (values := written_values(program.head, head, slot.prop)) is not None
    }
    compared = _compared(program, *sides[0]) if decode(name) in concerned else {}
    spelt = (*defaults, *(value for values in (*written.values(), *compared.values()) for value in values))
    scalars = {value.data for value in spelt if value and value.exact and value.kind != "array"}
    slots = (slot for side, shape in sides for slot in stored_state(side, shape).slots)
    numbered = frozenset(encode(slot.key) for slot in slots if is_version(slot))
    settled: dict[tuple[bytes, type], Value] = {}
    for key, type_ in set.intersection(*(set(_typed_keys(side, shape)) for side, shape in sides)):
        declared = {python: value for python, value in ANY_SCALAR.items() if value.kind in type_}
        admitted = [python for python in declared if key not in written or declared[python] in written[key]]
        if admitted != [type(None)] and key not in numbered and key not in compared:
            settled |= {(key, python): declared[admitted[0]] for python in admitted}
    indexed = _indexed(program.head, head, is_edited=decode(name) in concerned)
    words = _strings(program.head, program.base) if indexed else ()
    views = _view_keys(program.head, head) if kind(head) == "mailable" else None
    return TellingValues(frozenset({True, False, *scalars}), numbered, settled, indexed, words, views)


def model_of(program: Program, alias: bytes) -> bytes:
    from queuesafe.laravel.serialization.morph_aliases import morph_map

    entry = morph_map(program.head).aliases.get(decode(alias))
    return encode(entry.model) if entry else b""


def _compared(program: Program, writer: Revision, shape: Shape) -> dict[bytes, list[Value]]:
    """By key, the values that the old worker or the new one tells apart, as in a `match`."""
    restoration, found = Restoration(writer, program.head, shape.name, shape), {}
    for arrival in restoration.arrivals:
        slot = arrival.slot
        if slot and slot.prop and not all(v.class_name or v.kind == "array" for v in slot.values):
            uses = restoration.earlier_use(slot.prop), restoration.use(arrival)
            if tested := [value for use in uses for value in use.tested()]:
                found[encode(slot.key)] = tested
    return found


def _indexed(revision: Revision, shape: Shape, is_edited: bool) -> set[bytes]:
    """The keys of the properties that the class, or code that names it, follows with a `[`.

    Edited code may also get at the elements of any array through a local or a helper.
    """
    texts = [declared.source.lowered for declared in shape.lineage if not declared.source.is_stub]
    texts += [mention.text for mention in revision.codebase.mentions(shape.name)]
    names = {decode(name) for text in texts for name in subscripted_properties(text)}
    if is_edited:
        names |= {prop.name.lower() for prop in shape.app_properties if admits_array(prop.type)}
    return {encode(slot.key) for slot in stored_state(revision, shape).slots if slot.name.lower() in names}


@remembered
def _strings(head: Revision, base: Revision) -> set[bytes]:
    """Each word that either side has in quotes. A key may be spelt far from its use, in a constant."""
    search, snapshots = head.codebase.library.search, (base.codebase.snapshot, head.codebase.snapshot)
    files = {
        (path, each.blobs[path]): each for each in snapshots for path in search.paths if path in each.blobs
    }
    return {word for (path, _), each in files.items() for word in possible_keys(search.read(path, each))}


def _view_keys(revision: Revision, shape: Shape) -> dict[bytes, str]:
    """Laravel's own, and those that the worker takes a name from, as in `$this->view($this->template)`."""
    from queuesafe.laravel.worker.mail_content import rendered, set_on_worker

    holders = {f"$this->{prop}": prop for prop in ("view", "markdown", "textView", "html")}
    holders |= {s.context.source.code(s.node): s.prop for s in rendered([], set_on_worker(revision, shape))}
    slots = stored_state(revision, shape).slots
    return {encode(s.key): holders[f"$this->{s.name}"] for s in slots if f"$this->{s.name}" in holders}


def _typed_keys(revision: Revision, shape: Shape) -> Iterator[tuple[bytes, Type]]:
    """The keys that come straight back to the typed property which wrote them."""
    for arrival in restore(revision, shape, stored_state(revision, shape).slots).arrivals:
        slot, prop = arrival.slot, arrival.prop
        if slot and slot.prop == prop and prop.type and not arrival.origin.converted:
            yield encode(slot.key), prop.type

"""The views and the view data that code gives a mailable."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import in_constructor, on_worker
from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.reachability.property_values import assigned
from queuesafe.laravel.serialization.given_values import by_builders, passed_to
from queuesafe.laravel.serialization.restored_state import restore_hook
from queuesafe.laravel.serialization.stored_state import stored_state
from queuesafe.php.body.calls import argument, parameter_named
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.destinations import destinations
from queuesafe.php.body.locals import only_assignment
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.literals import literal_in
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import short
from queuesafe.php.model.syntax import (
    METHOD_CALLS,
    NAMES,
    PROPERTY_FETCHES,
    arguments,
    chain_start,
    contains,
    descendants,
    field,
    part,
    parts,
    unwrap,
)

# The mailable's property that each of its methods sets.
_SETTERS = {"view": "view", "markdown": "markdown", "text": "textView", "html": "html"}
# The same for the parameters of `new Content()`, in their order.
_CONTENT = {"view": "view", "html": "view", "text": "textView", "markdown": "markdown", "with": "viewData"}
_CONTENT |= {"htmlString": "html"}
_PROPERTIES = (*_SETTERS.values(), "viewData")


class ContentCall(NamedTuple):
    # One of the mailable's own properties: `view`, `markdown`, `textView`, `html` or `viewData`.
    prop: str
    # A view's name or a key of the data. Empty where it cannot be worked out.
    name: str
    node: Node
    context: Context


@remembered
def set_on_worker(revision: Revision, shape: Shape) -> list[ContentCall]:
    methods = behaviour(revision, shape).reach(map(shape.methods.get, ("build", "content", "envelope")))
    return list(_set_by(revision, shape, methods))


@remembered
def set_by_constructor(revision: Revision, shape: Shape) -> list[ContentCall]:
    found = list(_set_by(revision, shape, in_constructor(revision, shape)))
    replaced = {setting.prop for setting in found} - {"viewData"}
    return found + [setting for setting in _declared(revision, shape) if setting.prop not in replaced]


def _declared(revision: Revision, shape: Shape) -> Iterator[ContentCall]:
    """Such as `public $view = 'mail.welcome'`."""
    for prop in shape.properties:
        if prop.name in _PROPERTIES and prop.default and not prop.source.is_stub:
            yield from _settings(revision, prop.name, prop.default, context_of(prop))


@remembered
def stored(revision: Revision, shape: Shape) -> list[ContentCall]:
    """What a payload holds: what the constructor sets, and what its callers add."""
    omitted = {
        slot.prop.default for slot in stored_state(revision, shape).slots if slot.prop and slot.omitted
    }
    found = [s for s in set_by_constructor(revision, shape) if s.node not in omitted or s.prop == "viewData"]
    for reference in (site.reference for site in sites(revision, shape) if site.reference.kind == "new"):
        for call, given, _ in destinations(reference.node, reference.file.source):
            if given is None and call.type in METHOD_CALLS:
                method = shape.methods.get(reference.file.source.called(call))
                own = _set_by(revision, shape, behaviour(revision, shape).reach([method]))
                found += own if method else _set_by_call(revision, call, reference.context)
    return [named for setting in found for named in _from_callers(revision, shape, setting)]


def views_among(settings: Iterable[ContentCall]) -> list[ContentCall]:
    return [setting for setting in settings if setting.prop != "viewData"]


def view_left_to_payloads(revision: Revision, shape: Shape) -> ContentCall | None:
    """The constructor's choice of view, where a mail that was stored without one would have none."""
    chosen = views_among(set_by_constructor(revision, shape))
    if not chosen or shape.unknown or restore_hook(shape):
        return None
    code = behaviour(revision, shape)
    if any(code.accesses(method, chosen[0].prop) for method in on_worker(revision, shape)):
        return None  # As in `$this->view ??= 'mail.old'`.
    return None if views_among([*set_on_worker(revision, shape), *_declared(revision, shape)]) else chosen[0]


def rendered(before: Iterable[ContentCall], later: Iterable[ContentCall]) -> list[ContentCall]:
    """The views that are rendered in the end. HTML comes before Markdown, and that before a plain view."""
    late = views_among(later)
    found = late + [s for s in before if s.prop not in ("viewData", *(other.prop for other in late))]
    first = next((prop for prop in ("html", "markdown") if any(s.prop == prop for s in found)), "view")
    # The worker may well choose between kinds of view.
    return [s for s in found if s.prop != "html" and (s in late or s.prop in (first, "textView"))]


def stored_views(writer: Revision, old: Shape, reader: Revision, new: Shape) -> list[ContentCall]:
    """The views that the reader renders because a payload names them."""
    before, late = stored(writer, old), set_on_worker(reader, new)
    found = [setting for setting in rendered(before, late) if setting in before]
    # The worker may take the name from a property, as in `$this->view($this->template)`.
    for setting in rendered([], late):
        fetched = setting.node.type in PROPERTY_FETCHES and setting.context.source.code(setting.node)
        for slot in stored_state(writer, old).slots:
            if slot.prop and fetched == f"$this->{slot.name}":
                parameter = assigned(writer, old, slot.prop).parameter
                given = passed_to(writer, old, parameter) if parameter else slot.values
                place = slot.prop.node, Context(slot.prop.source, slot.prop.host)
                names = {value.string for value in given if value.string and value != slot.omitted}
                found += (ContentCall(setting.prop, name, *place) for name in sorted(names))
    return [setting for setting in found if setting.name]


def _from_callers(revision: Revision, shape: Shape, setting: ContentCall) -> list[ContentCall]:
    """A view's name, or its data, may be an argument of the constructor."""
    constructor = shape.methods.get("__construct")
    if not constructor or constructor.source != setting.context.source:
        return [setting]
    parameter = contains(constructor.node, setting.node) and parameter_named(setting.node, constructor)
    found: list[ContentCall] = []
    for node, context, _ in by_builders(revision, shape, parameter) if parameter else ():
        found += _settings(revision, setting.prop, node, context) if node else ()
    if setting.prop != "viewData":
        found = [setting._replace(name=each.name) for each in found if each.name]
    return found or [setting]


def _set_by(revision: Revision, shape: Shape, methods: Iterable[Method]) -> Iterator[ContentCall]:
    for method in (method for method in methods if not method.source.is_stub):
        source, context = method.source, context_of(method, shape.declared)
        for node in descendants(
            method.node, *METHOD_CALLS, "assignment_expression", "object_creation_expression"
        ):
            if node.type == "assignment_expression":
                yield from _set_by_assignment(revision, node, context)
            elif _is_content(node, context):
                for position, (name, prop) in enumerate(_CONTENT.items()):
                    if given := argument(node, source, position, name):
                        yield from _settings(revision, prop, given, context)
            elif node.type in METHOD_CALLS and source.called(node) not in shape.methods:
                on_content = _is_content(start := chain_start(node), context)
                if on_content or source.is_this(start):
                    yield from _set_by_call(revision, node, context, on_content)


def _is_content(node: Node, context: Context) -> bool:
    name = part(node, *NAMES) if node.type == "object_creation_expression" else None
    return name is not None and short(context.class_named(name)) == "Content"


def _set_by_assignment(revision: Revision, assignment: Node, context: Context) -> Iterator[ContentCall]:
    target = field(assignment, "left")
    fetch, *key = parts(target) if target.type == "subscript_expression" else [target]
    prop = context.source.code(fetch).removeprefix("$this->")
    if prop == "viewData" and key:
        yield ContentCall(prop, revision.evaluator.text(key[0], context) or "", key[0], context)
    elif prop in _PROPERTIES:
        yield from _settings(revision, prop, field(assignment, "right"), context)


def _set_by_call(
    revision: Revision, call: Node, context: Context, on_content: bool = False
) -> Iterator[ContentCall]:
    name, given = context.source.text(field(call, "name")), arguments(call)
    if given and (prop := (_CONTENT if on_content else _SETTERS).get(name)) and prop != "viewData":
        yield from _settings(revision, prop, given[0], context)
        for data in given[1:]:
            yield from _settings(revision, "viewData", data, context)
    elif name == "with" and len(given) == 2:
        yield ContentCall("viewData", revision.evaluator.text(given[0], context) or "", given[0], context)
    elif name == "with" and given:
        yield from _settings(revision, "viewData", given[0], context)
    elif name.startswith("with") and given and not name.endswith(("Message", "Locale")):
        yield ContentCall("viewData", name[4].lower() + name[5:], given[0], context)


def _settings(revision: Revision, prop: str, node: Node, context: Context) -> Iterator[ContentCall]:
    node = unwrap(node)
    if node.type == "variable_name" and (given := only_assignment(node, context.source)):
        node = given
    if node.type == "conditional_expression":
        for branch in parts(node)[-2:]:
            yield from _settings(revision, prop, branch, context)
    elif prop != "viewData":
        if node.type != "null":
            yield ContentCall(prop, revision.evaluator.text(node, context) or "", node, context)
    else:
        entries = revision.evaluator.value(node, context).entries
        for key, _ in entries.items if entries else ():
            yield ContentCall(prop, key.string or "", literal_in(node, key, context.source) or node, context)
        if entries is None or entries.is_open:
            yield ContentCall(prop, "", node, context)

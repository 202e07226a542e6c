"""The Artisan commands that a revision defines, with their arguments and options."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.laravel.framework.stubs import foreign
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.body.calls import argument
from queuesafe.php.body.context import Context, context_of
from queuesafe.php.body.references import context_at
from queuesafe.php.index.mentions import alongside
from queuesafe.php.model.declarations import attribute
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import (
    CLOSURES,
    METHOD_CALLS,
    ancestors,
    arguments,
    descendants,
    field,
    parts,
    returned,
)

_CLOSURE = "Illuminate\\Foundation\\Console\\ClosureCommand"
_Text = tuple[Node, Context]


class Definition(NamedTuple):
    """Options are spelt with their dashes, as a caller gives them."""

    # Its own name first, then its aliases.
    names: tuple[str, ...]
    arguments: tuple[str, ...] = ()
    required: frozenset[str] = frozenset()
    options: frozenset[str] = frozenset()
    # The options that take no value.
    flags: frozenset[str] = frozenset()
    # Whether it may have more arguments and options than these.
    open: bool = False


class Command(NamedTuple):
    definition: Definition
    class_name: str
    source: Source
    node: Node


@remembered
def command(revision: Revision, name: str) -> Command | None:
    """The command of this repository that has a name, an alias or a class."""
    if "\\" in name:
        shape = load(revision, name.lstrip("\\"))
        return _of_class(revision, shape) if shape else None
    # A name that is put together from a constant has only its last part in the command's file.
    for word in dict.fromkeys([name, name.rpartition(":")[2]]):
        for file in revision.codebase.files_with(word, alongside(b"command", b"signature")):
            found = [c for c in commands_in(revision, file.source.path) if name in c.definition.names]
            if found:
                return found[0]
    return None


@remembered
def commands_in(revision: Revision, path: str) -> list[Command]:
    file = revision.codebase.file(path)
    if file is None:
        return []
    shapes = revision.codebase.shapes_of(file.classes)
    return [*filter(None, (_of_class(revision, shape) for shape in shapes)), *_of_closures(revision, file)]


def parse_signature(signature: str) -> Definition:
    """As Illuminate\\Console\\Parser does."""
    found = Definition(tuple("".join(signature.split()[:1]).split("|")))
    for token in re.findall(r"\{\s*(.*?)\s*\}", signature):
        token = re.split(r"\s+:\s+", token)[0]
        name, takes_value, _ = token.partition("=")
        if token.startswith("--"):
            *shortcuts, long = re.split(r"\s*\|\s*", name.lstrip("-"), maxsplit=1)
            spellings = {f"--{long}", *(f"-{shortcut}" for shortcut in shortcuts)}
            flags = found.flags if takes_value else found.flags | spellings
            found = found._replace(options=found.options | spellings, flags=flags)
        else:
            found = _with_argument(found, name.strip("?*"), not takes_value and "?" not in name)
    return found


def _with_argument(found: Definition, name: str, is_required: bool) -> Definition:
    required = found.required | {name} if is_required else found.required
    return found._replace(arguments=(*found.arguments, name), required=required)


def _of_closures(revision: Revision, file: File) -> Iterator[Command]:
    for call in file.source.calls_to("command"):
        given, context = arguments(call), context_at(file, call)
        is_closure = len(given) == 2 and given[1].type in CLOSURES
        if is_closure and (signature := revision.evaluator.text(given[0], context)):
            chained = takewhile(lambda outer: outer.type in METHOD_CALLS, ancestors(call))
            setters = (outer for outer in chained if file.source.called(outer) == "setaliases")
            aliases = _texts(revision, [(node, context) for setter in setters for node in arguments(setter)])
            found = parse_signature(signature)
            yield Command(found._replace(names=(*found.names, *aliases)), _CLOSURE, file.source, given[0])


def _of_class(revision: Revision, shape: Shape) -> Command | None:
    is_action = "ascommand" in shape.methods or bool(_declared(shape, "commandSignature"))
    if not (is_action or any((c.parent or "").endswith("Command") for c in shape.lineage)):
        return None
    signatures = [
        *_in_attribute(shape, "Signature", 0, "signature"),
        *_declared(shape, "signature"),
        *_declared(shape, "commandSignature"),
        *_results(shape, "getcommandsignature"),
    ]
    attributed = _in_attribute(shape, "AsCommand", 0, "name")
    plain_names = [*_passed(shape, "setname"), *_declared(shape, "name"), *attributed]
    aliases = [
        *_in_attribute(shape, "Aliases", 0, "aliases"),
        *_in_attribute(shape, "Signature", 1, "aliases"),
        *_declared(shape, "aliases"),
        *_passed(shape, "setaliases"),
    ]
    if attributed:
        # Laravel then builds the command only when it is asked for a name that the attribute has.
        aliases = _in_attribute(shape, "AsCommand", 2, "aliases")
    node, context = next(iter(signatures + plain_names), (shape.declared.name_node, None))
    text = revision.evaluator.text(node, context) if context else None
    found = parse_signature(text) if text else Definition((), open=True)
    if not signatures:
        found = _with_listed(revision, shape, found)
    if shape.is_a("Illuminate\\Contracts\\Console\\Isolatable"):
        found = found._replace(options=found.options | {"--isolated"})
    # Only Laravel's own Command is known to add nothing.
    unseen = (c.parent for c in shape.lineage if c.parent and c.parent in shape.unknown)
    inherits_more = foreign(shape) or any(not parent.endswith("Console\\Command") for parent in unseen)
    adds_more = any(_passed(shape, m) for m in ("addoption", "addoptions", "addargument", "setdefinition"))
    found = found._replace(
        names=(*found.names, *_texts(revision, aliases)), open=bool(found.open or inherits_more or adds_more)
    )
    return Command(found, shape.name, context.source if context else shape.declared.source, node)


def _with_listed(revision: Revision, shape: Shape, found: Definition) -> Definition:
    """Without a signature, `getArguments()` and `getOptions()` list rows such as `[name, mode]`."""
    for method in ("getarguments", "getoptions"):
        for listing, context in _results(shape, method):
            is_list = listing.type == "array_creation_expression"
            for row in (parts(element)[-1] for element in parts(listing)) if is_list else [listing]:
                is_array = row.type == "array_creation_expression"
                cells = [parts(cell)[-1] for cell in parts(row)] if is_array else arguments(row)
                name, shortcut, *_ = *(revision.evaluator.text(c, context) for c in cells[:2]), None, None
                if not name or not (is_array or row.type == "object_creation_expression"):
                    found = found._replace(open=True)
                elif method == "getarguments":
                    modes = (parts(mode)[-1] for mode in descendants(row, "class_constant_access_expression"))
                    found = _with_argument(found, name, "REQUIRED" in map(context.source.text, modes))
                else:
                    spellings = {f"--{name.lstrip('-')}", *([f"-{shortcut.lstrip('-')}"] if shortcut else ())}
                    found = found._replace(options=found.options | spellings)
    return found


def _in_attribute(shape: Shape, name: str, position: int, parameter: str) -> list[_Text]:
    declared = shape.declared
    found = attribute(declared.node, declared.source, name)
    given = found and argument(found, declared.source, position, parameter)
    return [(given, Context(declared.source, declared))] if given else []


def _declared(shape: Shape, name: str) -> list[_Text]:
    """What the constructor assigns to a property, and else its default."""
    found = [
        (field(assignment, "right"), context_of(method, shape.declared))
        for method in filter(None, [shape.methods.get("__construct")])
        for assignment in descendants(method.node, "assignment_expression")
        if method.source.code(field(assignment, "left")) == f"$this->{name}"
    ]
    defaults = (p for p in shape.properties if p.name == name)
    return found + [(p.default, context_of(p, shape.declared)) for p in defaults if p.default]


def _results(shape: Shape, name: str) -> list[_Text]:
    method = shape.methods.get(name)
    return [(node, context_of(method)) for node in returned(method.node)] if method else []


def _passed(shape: Shape, name: str) -> list[_Text]:
    """The first argument of each call to a method, in the class or in those that it inherits from."""
    return [
        (given, Context(declared.source, declared, shape.declared))
        for declared in shape.lineage
        for call in declared.source.calls_to(name, within=declared.node)
        for given in arguments(call)[:1]
    ]


def _texts(revision: Revision, expressions: list[_Text]) -> list[str]:
    values = [revision.evaluator.value(*expression) for expression in expressions]
    values += [item for value in values if value.kind == "array" for _, item in value.items]
    return [value.string for value in values if value.string]

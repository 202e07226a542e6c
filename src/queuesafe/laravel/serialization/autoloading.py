"""Which class a worker gets when it asks for a stored name."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import is_provider
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.calls import argument
from queuesafe.php.body.destinations import destinations, receiver_text
from queuesafe.php.body.references import class_at, context_at, references
from queuesafe.php.index.mentions import alongside
from queuesafe.php.model.library import File
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, fold
from queuesafe.php.model.syntax import arguments, descendants, enclosing, parts

_BINDINGS = ("bind", "singleton", "scoped", "alias")


class Alias(NamedTuple):
    name: str
    target: str
    source: Source
    node: Node
    # Whether a worker has run the alias by the time that it needs the name.
    works: bool


@remembered
def load(revision: Revision, name: str, strict: bool = False) -> Shape | None:
    """With `strict`, a class counts only if Composer's autoloader finds it under this spelling."""
    seen = set()
    while fold(name) not in seen:
        seen.add(fold(name))
        declared = revision.codebase.find(name)
        if declared and strict and not revision.codebase.autoloads(name, declared.source.path):
            declared = None
        # Beside an alias, a declaration in `if (false)` serves only the class map.
        if declared and not any(declared.source.offsets("class_alias")):
            return revision.codebase.shape_of(declared)
        alias = aliases(revision).get(fold(name))
        if not alias or not alias.works:
            return revision.codebase.shape_of(declared) if declared else None
        name = alias.target
    return None


@remembered
def aliases(revision: Revision) -> dict[str, Alias]:
    files = [*revision.codebase.files_with("class_alias"), *revision.codebase.files_with("AliasLoader")]
    files += filter(
        None,
        (
            revision.codebase.file(posixpath.join(p.root, "config/app.php"))
            for p in revision.codebase.packages
        ),
    )
    found = [alias for file in files for alias in _aliases_in(revision, file)]
    return {fold(alias.name): alias for alias in sorted(found, key=lambda alias: alias.works)}


@remembered
def bound(revision: Revision, name: str) -> Shape | None:
    """What a provider has the container give for a name. Only a listener is asked for in that way."""
    for file in revision.codebase.files_naming(name, alongside(b"serviceprovider")):
        for reference in references(file, name):
            for call, *_ in destinations(reference.node, file.source):
                given = arguments(call) if file.source.called(call) in _BINDINGS else []
                others = [node for node in given if node != reference.node]
                if len(given) == 2 and (target := revision.evaluator.text(others[0], reference.context)):
                    return load(revision, target)
    return None


def _aliases_in(revision: Revision, file: File) -> Iterator[Alias]:
    for node, name_node, target_node in _pairs(file.source):
        loop, outer = enclosing(node, "foreach_statement"), context_at(file, node)
        for context in revision.evaluator.rounds(loop, outer) if loop else [outer]:
            name = (revision.evaluator.text(name_node, context) or "").lstrip("\\")
            if "\\" in name and (target := revision.evaluator.text(target_node, context)):
                works = revision.codebase.autoloads(name, file.source.path) or _runs_at_boot(file, node)
                yield Alias(name, target.lstrip("\\"), file.source, node, works)


def _pairs(source: Source) -> Iterator[tuple[Node, Node, Node]]:
    """Each declaration of an alias, with the expressions for its name and its target."""
    for call in source.calls_to("class_alias", "alias"):
        is_function = source.called(call) == "class_alias"
        if is_function or "loader" in receiver_text(call, source):
            # `class_alias($class, $alias)`, but `$loader->alias($alias, $class)`.
            name = argument(call, source, int(is_function), "alias")
            target = argument(call, source, int(not is_function), "class")
            if name and target:
                yield call, name, target
    for word in source.nodes_named("aliases") if source.path.endswith("config/app.php") else ():
        entry = word.parent and word.parent.parent
        for element in descendants(entry, "array_element_initializer") if entry else ():
            if len(pair := parts(element)) == 2:
                yield element, pair[0], pair[1]


def _runs_at_boot(file: File, node: Node) -> bool:
    is_loaded_first = file.source.path.endswith(("bootstrap/app.php", "config/app.php"))
    return is_loaded_first or is_provider(class_at(file, node))


def is_alias(name: str, shape: Shape) -> bool:
    """An object that is built through an alias is stored under the name of its class."""
    return fold(name) != shape.declared.key

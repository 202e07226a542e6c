"""The `#[Attributes]` of a declaration."""

from tree_sitter import Node

from queuesafe.php.model.source import Source, fold, short
from queuesafe.php.model.syntax import descendants, part, parts


def attribute(declaration: Node, source: Source, name: str) -> Node | None:
    """By the attribute's short name, whatever it is imported as."""
    groups = part(declaration, "attribute_list")
    found = (node for node in (descendants(groups, "attribute") if groups else ()) if parts(node))
    return next((node for node in found if fold(short(source.resolve(parts(node)[0]))) == fold(name)), None)

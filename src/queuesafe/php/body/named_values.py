"""The values of constants and enum cases, in whichever file they are declared."""

import posixpath
from collections.abc import Hashable

from tree_sitter import Node

from queuesafe.php.body.context import Context, Evaluate
from queuesafe.php.index.mentions import preceded_by
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import read_constants
from queuesafe.php.model.literals import BUILT_IN_CONSTANTS, literal
from queuesafe.php.model.source import Source, encode, fold, short
from queuesafe.php.model.syntax import (
    arguments,
    operator,
)
from queuesafe.php.model.values import Value, unknown


class NamedValues:
    def __init__(self, codebase: Codebase, value: Evaluate) -> None:
        self._codebase, self._value = codebase, value
        self._named: dict[Hashable, Value] = {}
        self._definitions: dict[str, tuple[Node, Context] | None] = {}
        # How many constants are being worked out, each for the one before.
        self.depth = 0

    def of_class(self, class_name: str, name: str, context: Context) -> Value:
        if name.lower() == "class":
            return Value("string", encode(class_name))
        shape = self._codebase.shape(class_name)
        if shape and name in shape.declared.cases:
            return Value("case", (shape.name, name))
        found = shape and shape.constant(name)
        if not shape or not found:
            return unknown(fold(class_name), name)
        owner, node = found
        return self.once(
            (shape, name), node, Context(owner.source, shape.declared if owner.kind == "trait" else owner)
        )

    def of_name(self, node: Node, context: Context) -> Value:
        written, scope = context.source.text(node), context.source.scope(node)
        magic = {
            "__class__": context.host.name if context.host else "",
            "__namespace__": scope.namespace,
            "__dir__": posixpath.dirname(f"/{context.source.path}"),
        }
        if written.lower() in magic:
            return Value("string", encode(magic[written.lower()]))
        if built_in := BUILT_IN_CONSTANTS.get(short(written).upper()):
            return built_in
        is_class = node.parent is not None and operator(node.parent) == "instanceof"
        names = () if is_class else (scope.resolve(written, "const"), written)
        return next(filter(None, map(self._defined, names)), None) or unknown(written.lstrip("\\"))

    def _defined(self, name: str) -> Value | None:
        if name not in self._definitions:
            files = self._codebase.files_with(short(name), preceded_by(b"const", b"define"))
            found = ((global_constants(file.source).get(name), Context(file.source)) for file in files)
            self._definitions[name] = next(((node, context) for node, context in found if node), None)
        definition = self._definitions[name]
        return self.once(name, *definition) if definition else None

    def backing(self, value: Value) -> Value:
        """An enum's value, or its name if it has none. Anything else is itself."""
        return self.case_property(value, "value") if value.kind == "case" else value

    def case_property(self, case: Value, name: str) -> Value:
        enum = self._codebase.find(case.case[0]) if case.kind == "case" else None
        if enum is None or name not in ("name", "value") or case.case[1] not in enum.cases:
            return unknown(case, name)
        backing = enum.cases[case.case[1]].child_by_field_name("value") if name == "value" else None
        return (
            self.once(case, backing, Context(enum.source, enum))
            if backing
            else Value("string", encode(case.case[1]))
        )

    def once(self, key: Hashable, node: Node, context: Context, meanwhile: Value | None = None) -> Value:
        """A value that has a name. Where it refers to itself, that counts as `meanwhile`."""
        if key not in self._named:
            self._named[key] = meanwhile or unknown("cycle")
            self.depth += 1
            self._named[key] = self._value(node, context)
            self.depth -= 1
        return self._named[key]


def global_constants(source: Source) -> dict[str, Node]:
    """The constants that a file declares with `const` or `define()`, by full name."""
    found = {
        source.scope(statement).qualify(name): node
        for statement in source.declarations
        for name, node in read_constants(source, [statement]).items()
    }
    for given in map(arguments, source.calls_to("define")):
        if len(given) > 1 and (name := literal(given[0], source)) and name.string:
            found[name.string] = given[1]
    return found

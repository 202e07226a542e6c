"""A class with everything that it takes from its parents and traits."""

from collections.abc import Callable, Iterator
from functools import cached_property

from tree_sitter import Node

from queuesafe.php.model.declarations import Class, Method, Property, methods_not_in
from queuesafe.php.model.source import fold
from queuesafe.php.model.syntax import NAMES, part, parts


class Shape:
    def __init__(self, declared: Class, shape_of: Callable[[str], "Shape | None"]) -> None:
        self.declared = declared
        self.name = declared.name
        found = {name: shape_of(name) for name in declared.supertypes}
        self.parent = found.get(declared.parent or "")
        self.traits = [trait for name in declared.traits if (trait := found[name])]
        known = [shape for shape in found.values() if shape]
        # This class first, then each supertype that could be found.
        self.lineage: list[Class] = list(dict.fromkeys([declared, *(c for s in known for c in s.lineage)]))
        self.stubs = tuple(c for c in self.lineage if c.source.is_stub)
        self.keys: set[str] = {declared.key, *map(fold, found)}.union(*(shape.keys for shape in known))
        # Parents and traits that could not be found. An interface brings no state, so it is not listed.
        missing = [name for name, shape in found.items() if not shape and name not in declared.interfaces]
        self.unknown: list[str] = list(dict.fromkeys(missing + [name for s in known for name in s.unknown]))

    def __repr__(self) -> str:
        return f"<shape {self.name}>"

    def is_a(self, name: str) -> bool:
        """Whether this is, extends, implements or uses the named class, interface or trait."""
        return fold(name) in self.keys

    @cached_property
    def properties(self) -> list[Property]:
        """Own properties first. A parent's private one is listed even beside another of the same name."""
        own = {p.name: p._replace(host=self.declared) for trait in self.traits for p in trait.properties}
        own = self.declared.properties | {
            name: p for name, p in own.items() if name not in self.declared.properties
        }
        inherited = self.parent.properties if self.parent else []
        return [*own.values(), *(p for p in inherited if p.name not in own or p.visibility == "private")]

    @cached_property
    def app_properties(self) -> list[Property]:
        """Without those that only the framework or a known package declares."""
        return [prop for prop in self.properties if not prop.source.is_stub]

    def property_named(self, name: str | None) -> Property | None:
        return next((prop for prop in self.properties if prop.name == name), None)

    @cached_property
    def methods(self) -> dict[str, Method]:
        """By folded name, under PHP's precedence: own, then from traits, then inherited."""
        taken = {name: m for trait in self.traits for name, m in trait.methods.items() if not m.is_abstract}
        taken |= dict(self._adapted_methods())
        taken = {name: method._replace(host=self.declared) for name, method in taken.items()}
        return (self.parent.methods if self.parent else {}) | taken | self.declared.methods

    @property
    def damaged(self) -> bool:
        """Whether a syntax error hides some of its members."""
        return any(declared.damaged for declared in self.lineage)

    def methods_not_in(self, other: "Shape") -> list[Method]:
        """With those of its parents and traits, against the same class in another revision."""
        own, others = (
            [m for c in one.lineage if c not in two.lineage for m in c.methods.values()]
            for one, two in ((self, other), (other, self))
        )
        return [method for method in methods_not_in(own, others) if not method.source.is_stub]

    @property
    def constant_texts(self) -> list[bytes]:
        return [c.source.raw(node) for c in self.lineage for node in c.constants.values()]

    def constant(self, name: str) -> tuple[Class, Node] | None:
        return next(((c, c.constants[name]) for c in self.lineage if name in c.constants), None)

    def _adapted_methods(self) -> Iterator[tuple[str, Method]]:
        """The methods that `as` and `insteadof` clauses name."""
        source = self.declared.source
        for use in self.declared.members("use_declaration"):
            for clause in parts(part(use, "use_list")):
                subject, *rest = parts(clause) or [clause]
                *trait_name, method_name = parts(subject) or [subject]
                traits = [t for t in self.traits if all(t.is_a(source.resolve(name)) for name in trait_name)]
                method = next(filter(None, (t.methods.get(source.word(method_name)) for t in traits)), None)
                aliases = [name for name in rest if name.type in NAMES and clause.type == "use_as_clause"]
                if method and (aliases or clause.type == "use_instead_of_clause"):
                    yield source.word(aliases[0] if aliases else method_name), method

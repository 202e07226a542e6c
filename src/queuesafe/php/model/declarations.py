"""Classes and their members, as one file declares them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.php.index.headings import has_conflict_marker
from queuesafe.php.model.source import CLASS_LIKES, Source, fold, short
from queuesafe.php.model.syntax import NAMES, ancestors, descendants, field, part, parts
from queuesafe.php.model.types import Type, declared_type

_EXITS = ("return_statement", "exit_statement", "throw_expression")


class Parameter(NamedTuple):
    name: str
    type: Type | None
    default: Node | None
    node: Node

    @property
    def variadic(self) -> bool:
        return self.node.type == "variadic_parameter"

    @property
    def required(self) -> bool:
        return self.default is None and not self.variadic


class Class:
    """A class, interface, trait or enum. Members are read when first asked for."""

    def __init__(self, source: Source, node: Node) -> None:
        self.source = source
        self.node = node
        self.name_node = field(node, "name")
        self.name = source.scope(node).qualify(source.text(self.name_node))
        self.key = fold(self.name)
        self.short = short(self.name)
        self.kind = node.type.removesuffix("_declaration")
        self.modifiers = {child.type.removesuffix("_modifier") for child in node.named_children}
        extended, implemented = (
            self._names(part(node, c)) for c in ("base_clause", "class_interface_clause")
        )
        self.parent = extended[0] if extended and self.kind == "class" else None
        self.interfaces = implemented if self.parent else extended + implemented
        self._parameters: dict[Node, list[Parameter]] = {}

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"

    @property
    def concrete(self) -> bool:
        return self.kind in ("class", "enum") and "abstract" not in self.modifiers

    def resolve(self, name: str) -> str:
        """A class name as written inside this class."""
        if name.lower() in ("self", "static"):
            return self.name
        return self.parent or name if name.lower() == "parent" else self.source.scope(self.node).resolve(name)

    def parameters_of(self, method: Node) -> list[Parameter]:
        if method not in self._parameters:
            self._parameters[method] = read_parameters(method, self.source, self)
        return self._parameters[method]

    def members(self, kind: str) -> list[Node]:
        return self._members.get(kind, [])

    @cached_property
    def _members(self) -> dict[str, list[Node]]:
        members: dict[str, list[Node]] = {}
        for member in field(self.node, "body").named_children:
            members.setdefault(member.type, []).append(member)
        return members

    @cached_property
    def traits(self) -> list[str]:
        return [name for use in self.members("use_declaration") for name in self._names(use)]

    @property
    def supertypes(self) -> list[str]:
        return [*filter(None, [self.parent]), *self.interfaces, *self.traits]

    @cached_property
    def constants(self) -> dict[str, Node]:
        return read_constants(self.source, self.members("const_declaration"))

    @cached_property
    def cases(self) -> dict[str, Node]:
        return {self.source.text(field(case, "name")): case for case in self.members("enum_case")}

    @cached_property
    def methods(self) -> "dict[str, Method]":
        """By folded name. Property hooks are among them, as `$name::get`."""
        named = [(self.source.text(field(node, "name")), node) for node in self.members("method_declaration")]
        for statement in self.members("property_declaration"):
            for hook in parts(part(statement, "property_hook_list")):
                variable = self.source.text(next(descendants(statement, "variable_name"), hook))
                named.append((f"{variable}::{self.source.word(part(hook, 'name'))}", hook))
        return {fold(name): Method(name, node, self, self) for name, node in named}

    @cached_property
    def hidden_methods(self) -> set[Node]:
        """The declarations of those that are private or protected."""
        modifiers = ((node, part(node, "visibility_modifier")) for node in self.members("method_declaration"))
        return {node for node, modifier in modifiers if self.source.word(modifier) not in ("", "public")}

    @cached_property
    def properties(self) -> "dict[str, Property]":
        """Instance properties, promoted ones included."""
        return {found.name: found for found in self._read_properties()}

    @cached_property
    def damaged(self) -> bool:
        """Whether the members cannot be trusted. An error inside a method's body leaves them whole."""
        if self.source.is_outline or not self.source.root.has_error:
            return self.source.is_outline
        if has_conflict_marker(self.source.content):
            return True
        # An error beside the class may be members that spilled out of it, or an import that it needs.
        beside = (node for node in (self.node.parent or self.node).children if node.has_error)
        is_spoilt = any(node.is_error or node.type == "namespace_use_declaration" for node in beside)
        return is_spoilt or _has_error_outside_bodies(self.node)

    @cached_property
    def conditions(self) -> set[str]:
        """The code around it that may keep PHP from declaring it: an `if`, or an earlier `return`."""
        found, inner = set(), self.node
        for around in ancestors(self.node):
            if around.type in ("if_statement", "else_if_clause"):
                found.add(f"{inner.type} of {self.source.code(field(around, 'condition'))}")
            earlier = (each for each in around.named_children if each.end_byte <= inner.start_byte)
            code = (
                each for each in earlier if each.type in ("if_statement", "expression_statement", *_EXITS)
            )
            found.update(self.source.code(each) for each in code if any(descendants(each, *_EXITS)))
            inner = around
        return found

    def _names(self, clause: Node | None) -> list[str]:
        return [self.source.resolve(name) for name in parts(clause) if name.type in NAMES]

    def _read_properties(self) -> "Iterator[Property]":
        for statement in self.members("property_declaration"):
            if not part(statement, "static_modifier"):
                for element in (e for e in statement.named_children if e.type == "property_element"):
                    yield self._property(
                        field(element, "name"), statement, element.child_by_field_name("default_value")
                    )
        constructor = self.methods.get("__construct")
        for parameter in parts(constructor.node.child_by_field_name("parameters")) if constructor else ():
            # A parameter that only a hook promotes reaches the grammar without its hook.
            hooked = (
                self.source.content[parameter.end_byte : parameter.end_byte + 80].lstrip().startswith(b"{")
            )
            if parameter.type == "property_promotion_parameter" or hooked:
                name = next(descendants(field(parameter, "name"), "variable_name"), parameter)
                yield self._property(name, parameter, None, "promoted")

    def _property(self, variable: Node, declaration: Node, default: Node | None, *extra: str) -> "Property":
        name = self.source.text(variable)[1:]
        flags = {*extra, *self.modifiers & {"readonly"}}
        for child in declaration.named_children:
            if child.type.endswith("_modifier"):
                flags.add("".join(self.source.word(child).split()))
            elif child.type == "property_hook_list":
                flags |= self._hook_flags(name, child, promoted=bool(extra))
        visibility = "private" if "private" in flags else "protected" if "protected" in flags else "public"
        type_ = _read_type(declaration, self.source, self)
        return Property(name, visibility, type_, default, variable, declaration, self, self, frozenset(flags))

    def _hook_flags(self, name: str, hooks: Node, promoted: bool) -> set[str]:
        by_name = {self.source.word(part(hook, "name")): hook for hook in parts(hooks)}
        short_setter = "set" in by_name and field(by_name["set"], "body").type != "compound_statement"
        fetches = map(self.source.code, descendants(hooks, "member_access_expression"))
        backed = promoted or short_setter or f"$this->{name}" in fetches
        return set(by_name) if backed else {*by_name, "virtual"}


class Method(NamedTuple):
    name: str
    # It spans the whole method, but its body may be empty; `node` has the body.
    declaration: Node
    # The class or trait that declares it, and the class that it belongs to once traits are applied.
    owner: Class
    host: Class

    @property
    def source(self) -> Source:
        return self.owner.source

    @property
    def node(self) -> Node:
        return self.source.whole(self.declaration)

    @property
    def is_abstract(self) -> bool:
        return self.declaration.child_by_field_name("body") is None

    @property
    def body(self) -> Node | None:
        return self.node.child_by_field_name("body")

    @property
    def name_node(self) -> Node:
        return field(self.declaration, "name")

    @property
    def text(self) -> bytes:
        return self.source.raw(self.declaration)

    @property
    def head(self) -> bytes:
        """Its text up to the body."""
        start, end = self.declaration.byte_range
        body = self.declaration.child_by_field_name("body")
        return self.source.content[start : body.start_byte if body else end]

    @property
    def return_type(self) -> Type | None:
        """With `static` as the class that declares it."""
        node = self.declaration.child_by_field_name("return_type")
        return declared_type(self.source.text(node), self.owner.resolve) if node else None

    @property
    def public(self) -> bool:
        return self.declaration not in self.owner.hidden_methods

    @property
    def parameters(self) -> list[Parameter]:
        return self.owner.parameters_of(self.declaration)


class Property(NamedTuple):
    name: str
    visibility: str
    type: Type | None
    default: Node | None
    # The `$name`, and the statement or promoted parameter that it stands in.
    node: Node
    declaration: Node
    owner: Class
    host: Class
    # Further modifiers, among them `promoted`, `dynamic`, `virtual`, and `get` or `set` for a hook.
    flags: frozenset[str] = frozenset()

    @property
    def source(self) -> Source:
        return self.owner.source


def methods_not_in(methods: Iterable[Method], others: Iterable[Method]) -> list[Method]:
    """Those that another revision lacks, or has edited."""
    texts = {other.text for other in others}
    return [method for method in methods if method.text not in texts]


def read_classes(source: Source) -> list[Class]:
    return [Class(source, node) for node in source.declarations if node.type in CLASS_LIKES]


def read_constants(source: Source, statements: list[Node]) -> dict[str, Node]:
    elements = (parts(e) for statement in statements for e in parts(statement) if e.type == "const_element")
    return {source.text(element[0]): element[-1] for element in elements if len(element) > 1}


def read_parameters(function: Node, source: Source, owner: Class | None) -> list[Parameter]:
    return [
        Parameter(
            source.text(field(node, "name")).lstrip("& ")[1:],
            _read_type(node, source, owner),
            node.child_by_field_name("default_value"),
            node,
        )
        for node in parts(function.child_by_field_name("parameters"))
    ]


def docblock(node: Node, source: Source) -> str:
    comment = node.prev_named_sibling
    return source.text(comment) if comment and comment.type == "comment" else ""


def _read_type(declaration: Node, source: Source, owner: Class | None) -> Type | None:
    node = declaration.child_by_field_name("type")
    resolve = owner.resolve if owner else source.scope(declaration).resolve
    return declared_type(source.text(node), resolve) if node else None


def _has_error_outside_bodies(node: Node) -> bool:
    if node.is_error or node.is_missing:
        return True
    body = node.child_by_field_name("body") if node.type == "method_declaration" else None
    if body and body.has_error and not body.children[-1].is_missing:
        return any(child.has_error for child in node.children if child != body)
    return any(_has_error_outside_bodies(child) for child in node.children if child.has_error)


def attribute(declaration: Node, source: Source, name: str) -> Node | None:
    """By the attribute's short name, whatever it is imported as."""
    groups = part(declaration, "attribute_list")
    found = (node for node in (descendants(groups, "attribute") if groups else ()) if parts(node))
    return next((node for node in found if fold(short(source.resolve(parts(node)[0]))) == fold(name)), None)

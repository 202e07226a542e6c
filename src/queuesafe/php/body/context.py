"""Where an expression stands, and what is known there."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.php.model.declarations import Class, Method, Property
from queuesafe.php.model.source import Source
from queuesafe.php.model.values import Value


class Context(NamedTuple):
    """Where an expression stands. `known` gives values to `$name` and `$this->name`."""

    source: Source
    # The class that `self` means, and the one that `static` means if that is another.
    host: Class | None = None
    runtime: Class | None = None
    known: Mapping[str, Value] | None = None
    # In a helper whose result is followed: the call that asks for it, and where that stands.
    called_by: "tuple[Node, Context] | None" = None

    @property
    def calls(self) -> tuple[Node, ...]:
        """Those that lead here, the last first."""
        return (self.called_by[0], *self.called_by[1].calls) if self.called_by else ()

    def class_named(self, node: Node) -> str:
        word = self.source.word(node)
        if self.host and word in ("self", "static", "parent", "$this"):
            return (
                (self.runtime or self.host).name if word in ("static", "$this") else self.host.resolve(word)
            )
        return self.source.resolve(node)


# `Evaluator.value`, for the parts that it is made of.
Evaluate = Callable[[Node, Context], Value]


def context_of(member: Method | Property, runtime: Class | None = None) -> Context:
    return Context(member.source, member.host, runtime)

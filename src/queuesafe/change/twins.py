"""One class in two revisions: which parts of it read the same in both."""

from tree_sitter import Node

from queuesafe.laravel.framework.lifecycle import is_hook
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.body.behaviour import text_of
from queuesafe.php.body.members import class_words, documented_span
from queuesafe.php.index.layout import is_same_code
from queuesafe.php.index.words import word_offsets
from queuesafe.php.model.declarations import Class, Method, Property, docblock
from queuesafe.php.model.parser import Span
from queuesafe.php.model.source import encode
from queuesafe.php.model.syntax import field


def twin_in(other: Revision, declared: Class) -> Class | None:
    return next((c for c in other.codebase.classes_in([declared.source.path]) if c.key == declared.key), None)


class Twins:
    def __init__(self, was: Class, now: Class) -> None:
        self.was, self.now = was, now
        before, after = (declared.source.scope(declared.node).imports.items() for declared in (was, now))
        # The words that an added, dropped or edited import gives another meaning.
        self.rebound = {encode(alias) for (_, alias), _ in before ^ after}

    def has_rebound_word(self, declared: Class, span: Span) -> bool:
        text = declared.source.lowered
        return any(any(word_offsets(text, alias, *span)) for alias in self.rebound)

    def names_in(self, declared: Class, span: Span) -> set[str]:
        """The classes that a part of either names, as far as the same text could name others."""
        return class_words(declared, span) if self.has_rebound_word(declared, span) else set()

    def is_kept(self, was: Method | Property | None, now: Method | Property | None) -> bool:
        """Whether a member means the same in both."""
        if was is None or now is None or self._meaning(was) != self._meaning(now):
            return False
        return is_same_code(was.source.raw(was.declaration), now.source.raw(now.declaration))

    def _meaning(self, member: Method | Property) -> object:
        node, source = member.declaration, member.source
        # A method's docblock tells only what it puts in a property, or what a payload holds for it.
        is_told = isinstance(member, Property) or member.name.startswith("__") or is_hook(member.name.lower())
        doc = docblock(node, source)
        tags = (
            doc.partition("@")[2].split()
            if doc and (is_told or (isinstance(member, Method) and text_of(member).written))
            else []
        )
        return tags, self.names_in(member.owner, documented_span(node))

    def are_alike(self, was: list[Node], now: list[Node]) -> bool:
        """Whether their headings and these members are."""
        return self._spelt(self.was, was) == self._spelt(self.now, now)

    def _spelt(self, declared: Class, members: list[Node]) -> object:
        heading = declared.node.start_byte, field(declared.node, "body").start_byte
        spans = [heading, *(node.byte_range for node in members)]
        return [(declared.source.content[slice(*span)], self.names_in(declared, span)) for span in spans]

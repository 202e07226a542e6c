"""What a method's text shows without its tree, which is the same for every class that inherits it."""

import re
from typing import cast

from queuesafe.php.body.access import Access, may_be_written
from queuesafe.php.index.words import word_offsets
from queuesafe.php.model.declarations import Method
from queuesafe.php.model.source import decode, encode, fold

# Candidates are found in the text, which is far quicker than a walk, and then confirmed in the tree.
_MEMBER = re.compile(rb"(?:->|::|\$this\s*,\s*['\"])\s*([\w\x80-\xff]+)")
_BY_COMPUTED_NAME = re.compile(rb"\$this\s*->\s*(?:\$\w+|\{[^}]*\})\s*(\(|=(?!=))?")
_ALL_AT_ONCE = rb"get_object_vars\s*\(\s*\$this"


class MethodText:
    def __init__(self, method: Method) -> None:
        self._span = start, end = method.declaration.byte_range
        self._content, self._lowered = content, lowered = method.source.content, method.source.lowered
        # The names that may be members of `$this`, with their offsets.
        self.fetched: dict[str, list[int]] = {}
        for found in _MEMBER.finditer(content, start, end):
            self.fetched.setdefault(decode(found[1]), []).append(found.start(1))
        self.folded = set(map(fold, self.fetched))
        # Whether it may `call`, `write` or `read` a member whose name is not in the source.
        uses = _BY_COMPUTED_NAME.finditer(content, start, end)
        self.computed = {{b"(": "call", b"=": "write", None: "read"}[use[1]] for use in uses}
        if content.find(b"get_object_vars", start, end) >= 0 and re.search(_ALL_AT_ONCE, content[start:end]):
            self.computed.add("read")
        self.scopes = {word for word in (b"parent", b"self") if any(word_offsets(lowered, word, start, end))}
        # Filled in from the tree, as they are asked for.
        self.accesses: dict[str, list[Access]] = {}
        self._written: dict[str, bool] = {}

    def may_write(self, name: str) -> bool:
        """Spares parsing the many methods that only read a property."""
        if name not in self._written:
            size, offsets = len(encode(name)), self.fetched.get(name, ())
            self._written[name] = any(may_be_written(self._content, at, at + size) for at in offsets)
        return self._written[name]


def text_of(method: Method) -> MethodText:
    known = method.owner.source.remembered
    found = known.get(method.declaration)
    if found is None:
        found = known[method.declaration] = MethodText(method)
    return cast("MethodText", found)

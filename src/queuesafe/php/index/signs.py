"""Where text may have a closure or a call. Each errs towards yes."""

import re
from collections.abc import Iterator

from queuesafe.php.index.mentions import Test, alongside
from queuesafe.php.index.words import word_offsets


def closure_keywords(text: bytes, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Each `function` or `fn` in lower-case text that no name follows."""
    for word in (b"function", b"fn"):
        for at in word_offsets(text, word, start, stop):
            end = at + len(word)
            if not text[end : end + 2].lstrip().isalpha():
                yield at, end


def calling(*names: str) -> Test:
    """In a file where a bracket, or a comment before one, follows one of these lower-case names."""
    return alongside(*(rb"%s\s*[(/#]" % re.escape(name.encode()) for name in names))

"""Where a file's lower-case text may choose a queue or a connection. It errs towards yes."""

import re
from collections.abc import Iterator

from queuesafe.queues.class_options import METHODS, PROPERTIES

_PROPERTIES = "|".join(name.lower() for name, option in PROPERTIES.items() if option != "delay")
_QUEUES = "|".join(name.lower() for name, option in PROPERTIES.items() if option == "queue")
_METHODS = "|".join(name for name, option in METHODS.items() if option != "delay")
_PROPERTY = r"(?:->\s*|public\s[\w\s?|]*\$)"
_BY_THE_CLASS = rf"(?:{_METHODS})\s*\(|{_PROPERTY}(?:{_PROPERTIES})\s*=(?![=>])|attributes\\[{{qc]"
_OWN_CHOICE = re.compile(rf"\$this->on|{_BY_THE_CLASS}".encode())
# Where the queue is given as a plain string, that is the first group.
_CHOICE = re.compile(
    rf"""(?:onqueue\s*\(|{_PROPERTY}(?:{_QUEUES})\s*=)\s*['"]([^'"$]*)['"]\s*[);]|{_BY_THE_CLASS}"""
    r"|(?:onqueue|onconnection|pushon|lateron|queueon|later|[>:]job|[>:]queue)\s*\("
    r"""|queue(?:::|['"]\)\s*->|\s*->)(?:connection|push|bulk)""".encode()
)
_CHOICE_WORDS = (
    *(rb"queue(?=s?\s*[(=:'\"-]|on)", rb"connection(?=s?\s*[(=])"),
    *(rb"job\s*\(", rb"later", rb"pushon", rb"attributes\\"),
)


def may_choose_for_itself(text: bytes) -> bool:
    """Or leave it to the settings, as a class that is queued."""
    own = (_OWN_CHOICE.search(text, max(0, c.start() - len("$this->")), c.end()) for c in choices_in(text))
    return b"shouldqueue" in text or any(own)


def choices_in(text: bytes) -> Iterator[re.Match[bytes]]:
    """The pattern is slow, so it is tried only around the words of which each choice has one."""
    for word in _CHOICE_WORDS:
        for found in re.finditer(word, text):
            yield from _CHOICE.finditer(text, max(0, found.start() - 60), found.end() + 200)

"""Which arrays text may read by key, and by which keys. Each errs towards yes."""

import re

# A comment may hide whatever follows a name.
_SUBSCRIPTED = re.compile(rb"->\s*(\w+)[\s)]*[\[/#]")
_QUOTED = re.compile(rb"""['"\[]([^'"\[\]\n]{0,60})(?=['"\]])""")


def subscripted_properties(text: bytes) -> list[bytes]:
    return _SUBSCRIPTED.findall(text)


def possible_keys(text: bytes) -> list[bytes]:
    """Each short text in quotes, or in brackets as in `"$row[name]"`."""
    return _QUOTED.findall(text)

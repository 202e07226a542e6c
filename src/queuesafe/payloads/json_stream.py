"""The records of JSON lines, of a JSON array, and of redis-cli's lists, one at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from queuesafe import limits
from queuesafe.payloads.escapes import QUOTED, unescaped
from queuesafe.real_payloads.serialized import Unreadable

DAMAGED = "is cut short, damaged or in no known form"
TOO_LARGE = f"is larger than the limit of {limits.PAYLOAD_BYTES >> 20} MB"

# Between records stand commas, redis-cli's numbering, the scores of a sorted set, and Markdown's fences.
_GAP = re.compile(r'(?:[\s,\ufeff]++|\d+\) |"?[\d.]++"?(?=[\s,\]])|```\w*|\(empty [a-z ]+\))*+').match
# An object around the list, as phpMyAdmin, DBeaver and the AWS command line write it.
_OPENING = re.compile(r'\[|\{\s*(?:"type":\s*"table",[^\[{]{0,500}"data"|"[^"]{1,500}")\s*:\s*\[').match
_NEXT_RECORD = re.compile(r"\n(?=[ \t]{0,4}(?:\{|\d+\) ))").search
_LOOKAHEAD = 2000
_decode = json.JSONDecoder().raw_decode


def json_values(chunks: Iterator[str]) -> Iterator[Any]:
    """Objects and strings, with an Unreadable in place of whatever is neither."""
    text, at, open_brackets, ended = "", 0, 0, False

    def read_more() -> None:
        """Doubles what is held, so that a long record is not scanned again for every chunk."""
        nonlocal text, at, ended
        pieces, wanted = [text[at:]], len(text) - at
        while wanted >= 0 and not ended:
            pieces.append(next(chunks, ""))
            wanted, ended = wanted - len(pieces[-1]), not pieces[-1]
        text, at = "".join(pieces) + ("\n" if ended else ""), 0

    while True:
        gap = _GAP(text, at)
        at = gap.end() if gap else at
        if not ended and len(text) - at < _LOOKAHEAD:
            read_more()
        elif at == len(text):
            break
        elif opening := _OPENING(text, at):
            at, open_brackets = opening.end(), open_brackets + 1 + (text[at] == "{")
        elif text[at] in "]}" and open_brackets:
            at, open_brackets = at + 1, open_brackets - 1
        elif found := _value(text, at):
            value, at = found
            yield value
        elif following := _NEXT_RECORD(text, at) if ended or _is_broken(text, at) else None:
            at = following.end()
            yield Unreadable(DAMAGED)
        elif ended or len(text) - at > limits.PAYLOAD_BYTES:
            yield Unreadable(DAMAGED if ended else f"{DAMAGED}, or {TOO_LARGE}; the rest was not read")
            return
        else:
            read_more()
    if open_brackets:
        yield Unreadable("is missing, since the file ends in the middle of a list")


def _value(text: str, at: int) -> tuple[Any, int] | None:
    try:
        return _decode(text, at)
    except (ValueError, RecursionError):
        quoted = QUOTED.match(text, at)
        return (unescaped(quoted[1]), quoted.end()) if quoted else None


def _is_broken(text: str, at: int) -> bool:
    """Whether more input could not complete the value, since its fault lies before a line's end."""
    try:
        _decode(text, at)
    except json.JSONDecodeError as error:
        return text.find("\n", error.pos) >= 0
    except (ValueError, RecursionError):
        pass
    return True

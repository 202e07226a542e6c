"""Users' text as GitHub Markdown that stays text: no markup, HTML, mention, link, emoji or maths.

Backslashes and entities would not do, since GitHub finds mentions after it has undone them.
It leaves only code alone, so every word that is not plainly a word is set as code.
"""

import re
from itertools import count

from queuesafe.terminal import printable

_WORD = re.compile(
    r"""
    (?P<before>[("]*)
    (?: `(?P<code>.+?)` | (?P<bare>\S+?) )
    (?P<after>(?:'s)?[)".,;:!?]*) (?=\s|$)
    """,
    re.VERBOSE,
)
# Letters joined as in "doesn't" or "and/or", or a number such as 9.4 or 1,000. Not GH-1, which is a link.
_PLAIN = re.compile(r"[^\W_]+(?:['/-][^\W\d_]+)*'?|\d+(?:[.,]\d+)+")
_BACKTICKS = re.compile("`+")
# GitHub's parser counts no further than 255 backticks in a fence.
_ENDLESS_BACKTICKS = re.compile("(`{200})`+")
_LONGEST_TEXT = 800


def clip(text: str, length: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def prose(text: str) -> str:
    """One line of plain text in which backticks mark code. It must not start a line of Markdown."""
    return whole_prose(clip(printable(" ".join(text.splitlines()))))


def whole_prose(text: str) -> str:
    """The same, however long it is."""
    return _WORD.sub(_word, printable(text))


def code(text: str) -> str:
    text = clip(printable(text))
    taken = {len(run) for run in _BACKTICKS.findall(text)}
    ticks = "`" * next(length for length in count(1) if length not in taken)
    padding = " " if taken else ""
    return f"{ticks}{padding}{text or ' '}{padding}{ticks}"


def code_block(text: str, language: str) -> str:
    lines = ("\t".join(map(printable, line.split("\t"))) for line in re.split(r"\r?\n", text.rstrip("\r\n")))
    text = _ENDLESS_BACKTICKS.sub(r"\1…", "\n".join(lines))
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
    return f"{fence}{language}\n{text}\n{fence}"


def folded(title: str, *blocks: str) -> str:
    """A closed section. The title is HTML, so it holds our own words only."""
    return "\n\n".join([f"<details><summary>{title}</summary>", *blocks, "</details>"])


def _word(match: re.Match[str]) -> str:
    before, bare, after = match["before"], match["bare"], match["after"]
    if bare is None:
        return before + code(match["code"]) + after
    if _PLAIN.fullmatch(bare):
        return match[0]
    while bare.count("(") > bare.count(")") and after.startswith(")"):
        bare, after = bare + ")", after[1:]
    return before + code(bare) + after

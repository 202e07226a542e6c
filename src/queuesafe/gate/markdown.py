"""Markdown as its reader sees it: a flat list of blocks, without markup or comments."""

import re
from collections.abc import Iterator
from functools import cache
from json import detect_encoding
from typing import TYPE_CHECKING, Literal, NamedTuple
from unicodedata import normalize

from queuesafe.errors import CannotCheck

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Emphasis is kept as these two marks, because it may set off a label.
STRESS, UNSTRESS = "\x02", "\x03"

MAX_CHARACTERS = 2_000_000
MAX_LINES = 25_000
# Inline parsing is slow on hostile text, so a longer block is read as it is written.
_MAX_INLINE = 10_000
# The HTML that people put in Markdown. Anything else between angle brackets may be a placeholder.
_TAG_NAMES = (
    "[bipsu]|br|hr|em|strong|code|kbd|pre|su[bp]|[ou]l|li|t[drh]|table|div|span|details|summary|mark|ins|del"
)
_TAG = rf"(?i)<(?:/|\w+\s[^>]*=|(?:{_TAG_NAMES})(?: open)?\W*>)"
# Code is matched too, since `<!--` opens nothing there.
_COMMENT = r"(?ms)(?P<code>^```[^`\n]*$.*?(?:^```|\Z)|`[^`\n]*`)|<!--.*?(?P<end>-->|\Z)"


class Block(NamedTuple):
    kind: Literal["heading", "text", "code"]
    markup: str
    # The lines that it spans, from 0, the end excluded.
    start: int
    end: int
    level: int = 0
    # The list items and table rows around it, outermost first, each by a number of its own.
    items: tuple[int, ...] = ()

    @property
    def text(self) -> str:
        return self.markup if self.kind == "code" else _plain(self.markup)


def decode(content: bytes | None) -> str:
    """Pasted text brings no-break spaces, and some editors split accents from their letters."""
    content = content or b""
    return normalize("NFC", content.decode(detect_encoding(content), "replace")).replace("\xa0", " ")


def fingerprint(text: str) -> str:
    """The words alone, which survive rewrapping, other bullets and other line ends."""
    return " ".join(re.findall(r"\w+", text.lower()))


def without_comments(source: str) -> str:
    """Also drops a comment that runs across blocks, which Markdown would show."""
    return re.sub(_COMMENT, r"\g<code>", source) if "<!--" in source else source


def with_comments_folded(source: str, line_end: str) -> str:
    """Each comment on one line, so that nothing can be put inside it."""
    return re.sub(_COMMENT, lambda found: found["code"] or found[0].replace("\n", line_end), source)


def line_with_comments(source: str, line: int) -> int:
    """The number, from 1, of what is line `line`, from 0, once comments are dropped."""
    above = with_comments_folded(source, "\0").split("\n", line)[:line]
    return line + 1 + sum(text.count("\0") for text in above)


def split_at_open_comment(source: str) -> tuple[str, str]:
    """The second part starts with the line of a comment that never ends, and so hides all that is added."""
    folded = with_comments_folded(source, " ")
    is_open = any(found["end"] == "" for found in re.finditer(_COMMENT, source))
    at = folded.rfind("\n") + 1 if is_open else len(source)
    return source[:at], source[at:]


def refuse_if_too_long(source: str, path: str) -> None:
    if len(source) > MAX_CHARACTERS or source.count("\n") > MAX_LINES:
        raise CannotCheck(
            f"{path} is past the limit of {MAX_CHARACTERS:,} characters or {MAX_LINES:,} lines; "
            "move its older part to another file."
        )


def blocks(source: str, path: str) -> list[Block]:
    refuse_if_too_long(source, path)
    return list(_flatten(_parser(inline=False).parse(source)))


def _flatten(tokens: "list[Token]") -> Iterator[Block]:
    items: list[int] = []
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type in ("list_item_open", "tr_open"):
            items.append(index)
        elif token.type == "list_item_close":
            items.pop()
        elif token.type == "tr_close":
            row = items.pop()
            cells = (cell.content for cell in tokens[row:index] if cell.type == "inline")
            start, end = tokens[row].map or (0, 0)
            yield Block("text", ": ".join(cells), start, end, items=(*items, row))
        elif token.type == "heading_open":
            yield Block("heading", tokens[index + 1].content, start, end, int(token.tag[1]), tuple(items))
        elif token.type == "paragraph_open":
            yield Block("text", tokens[index + 1].content, start, end, items=tuple(items))
        elif token.type in ("fence", "code_block", "html_block"):
            is_html = token.type == "html_block"
            yield Block("text" if is_html else "code", token.content, start, end, items=tuple(items))


@cache
def _plain(markup: str) -> str:
    if len(markup) > _MAX_INLINE:
        return markup
    (inline,) = _parser(inline=True).parseInline(markup)
    return "".join(map(_shown, inline.children or ())).strip()


def _shown(token: "Token") -> str:
    if token.type in ("strong_open", "em_open"):
        return STRESS
    if token.type in ("strong_close", "em_close"):
        return UNSTRESS
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    if token.type == "code_inline":
        return f"`{token.content}`"
    return " " if token.type == "html_inline" and re.match(_TAG, token.content) else token.content


@cache
def _parser(*, inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    return parser if inline else parser.disable("inline")

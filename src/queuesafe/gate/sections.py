"""Finds the "Queue migration" sections of a Markdown file, and the answers in each."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from queuesafe.gate.markdown import STRESS, UNSTRESS, Block, blocks, line_with_comments, without_comments

QUESTIONS = {
    "Old payloads": r"old[-\s]+payloads?",
    "Workers": r"workers?",
    "Rollback": r"roll[-\s]?backs?",
    "Retire when": r"retire[-\s]+when",
}

# What may stand before a title or a label: an emoji, a number, a checkbox.
_ORNAMENT = r"\W{0,12}(?:(?:\d{1,3}[.):]){1,3}|[xX]\]|:\w{1,30}:)?\W{0,12}"
# Not after another word, which spares a parse of every file that merely speaks of "the queue migration".
_TITLE = r"queue(?<![a-z] queue)[-\W_]{1,9}migration"
_LABEL = "(?:" + "|".join(f"({spelling})" for spelling in QUESTIONS.values()) + ")"
_QUALIFIER = r"(?:\s(?:plan|steps|strategy))?(?:\s\([^()]{0,80}\))?"
_SEPARATOR = rf"\.?{UNSTRESS}|`?\s*(?:[:?\u2013\u2014\uff1a]|--?\s)"


class Answer(NamedTuple):
    question: str
    label: Block
    lines: list[str]

    @property
    def text(self) -> str:
        """On one line, without emphasis or what is left of the label."""
        return _on_one_line(self.lines).lstrip(":.-\u2013\u2014 ")


class Section(NamedTuple):
    path: str
    blocks: Sequence[Block]
    # The whole file.
    source: str
    # What stands above it and may say what it is about: its page's title or introduction.
    above: Sequence[Block] = ()

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in (*self.above, *self.blocks))

    @property
    def own_text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    @property
    def line(self) -> int:
        return line_with_comments(self.source, self.blocks[0].start)

    @property
    def title(self) -> str:
        return _on_one_line([self.blocks[0].text])

    def answers(self) -> list[Answer]:
        answers: list[Answer] = []
        current = None
        for block in self.blocks[1:]:
            if current and _ends(current, block):
                current = None
            for question, text in _labelled_lines(block):
                if question and not (current and _is_part_of(current, question, block, answers)):
                    current = Answer(question, block, [])
                    answers.append(current)
                if current and (question or block.kind != "heading"):
                    current.lines.append(text)
        return answers


def sections(source: str, path: str) -> list[Section]:
    if not re.search(_TITLE, source.lower()):
        return []
    found: list[Section] = []
    current: list[Block] = []
    headings: list[Block] = []
    for block in blocks(without_comments(source), path):
        if block.kind == "heading":
            headings = [*(each for each in headings if each.level < block.level), block]
            if _is_title(block):
                above = [each for each in headings[-2:-1] if not _is_title(each)]
                found.append(Section(path, current := [], source, above))
            # Underlined headings have only two levels, so a label may share that of its title.
            elif current and block.level <= current[0].level and not _heading_label(block.text)[0]:
                current = []
        if current or _is_title(block):
            current.append(block)
    return [plan for section in found for plan in _plans_on_page(section)]


def _is_title(block: Block) -> bool:
    return block.kind == "heading" and bool(re.match(_ORNAMENT + _TITLE, block.text, re.IGNORECASE))


def _plans_on_page(page: Section) -> list[Section]:
    """Where several subsections each ask all the questions, each subsection is a plan of its own."""
    headings = {at: block.level for at, block in enumerate(page.blocks) if at and block.kind == "heading"}
    top = min(headings.values(), default=0)
    starts = [*(at for at, level in headings.items() if level == top), len(page.blocks)]
    parts = [page._replace(blocks=page.blocks[a:b]) for a, b in pairwise(starts)]
    whole = [each for each in parts if {answer.question for answer in each.answers()} == QUESTIONS.keys()]
    if len(whole) < 2:
        return [page]
    introduction = page.blocks[: page.blocks.index(whole[0].blocks[0])]
    return [each._replace(above=introduction if each in whole else ()) for each in parts]


def _on_one_line(lines: Sequence[str]) -> str:
    return " ".join(" ".join(lines).replace(STRESS, "").replace(UNSTRESS, "").split())


def _ends(answer: Answer, block: Block) -> bool:
    """An answer stays inside its list item or under its heading, so that it borrows no later text."""
    label = answer.label
    if label.kind == "heading":
        return block.kind == "heading" and block.level <= label.level
    if label.items:
        return label.items[-1] not in block.items and block.kind != "code"
    return block.kind == "heading"


def _is_part_of(current: Answer, question: str, block: Block, answers: Sequence[Answer]) -> bool:
    """Under the heading "Rollback", a line "Workers: ..." is prose if Workers has its answer already."""
    nested = block.kind != "heading" and (
        current.label.kind == "heading" or len(block.items) > len(current.label.items)
    )
    return question == current.question or (nested and any(known.question == question for known in answers))


def _labelled_lines(block: Block) -> Iterator[tuple[str | None, str]]:
    """Each line without its label, and the question that the label asks."""
    if block.kind == "code":
        yield from ((None, f"`{line}`") for line in map(str.strip, block.text.split("\n")) if line)
    elif block.kind == "heading":
        yield _heading_label(block.text)
    else:
        # After rewrapping, a bold label may stand in the middle of a line.
        mid_line = rf"(?<=\s)(?={STRESS}[^{STRESS}{UNSTRESS}\n]{{1,40}}(?::{UNSTRESS}|{UNSTRESS}:))"
        for number, line in enumerate(re.sub(mid_line, "\n", block.text).split("\n")):
            separator = _SEPARATOR if number else rf"{_SEPARATOR}|\W*$"
            yield _label(rf"{_QUALIFIER}(?:{separator})", line)


def _heading_label(text: str) -> tuple[str | None, str]:
    return _label(r"\b[^:]*:?", text)


def _label(ending: str, line: str) -> tuple[str | None, str]:
    match = re.match(_ORNAMENT + _LABEL + ending, line, re.IGNORECASE)
    if match is None or match.lastindex is None:
        return None, line
    return list(QUESTIONS)[match.lastindex - 1], line[match.end() :]

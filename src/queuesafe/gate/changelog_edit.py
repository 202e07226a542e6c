"""Adds an entry under "Unreleased", in the changelog's own style and without touching the rest."""

import re
from collections.abc import Sequence

from queuesafe.gate.markdown import Block, blocks, with_comments_folded

_UNRELEASED = r"(?i)\b(?:un-?released|not yet released|upcoming|next (?:release|version))\b"
_VERSION = r"\d+[.-]\d+"
_TITLE = r"(?i)change ?log"
_CATEGORY = r"(?i)(?:added|changed|deprecated|removed|fixed|security)$"


def with_entry(changelog: str, entry: str, path: str) -> str:
    """`entry` is one list item. Both texts have plain line feeds, and no NUL."""
    return _with_entry(with_comments_folded(changelog, "\0"), entry, path).replace("\0", "\n")


def _with_entry(changelog: str, entry: str, path: str) -> str:
    changelog = changelog.removesuffix("\n") if changelog.strip() else "# Changelog"
    parsed = blocks(changelog, path)
    lines = changelog.split("\n")
    headings = [block for block in parsed if block.kind == "heading"]
    item = _bullet(parsed, lines) + entry.removeprefix("- ")
    category = next((heading for heading in headings if re.match(_CATEGORY, heading.text)), None)
    changed = [*_heading_like(category, "Changed"), "", item] if category else [item]

    release_level = next((heading.level for heading in headings if re.search(_VERSION, heading.text)), 6)
    releases = (heading for heading in headings if heading.level <= release_level)
    unreleased = next((heading for heading in releases if re.search(_UNRELEASED, heading.text)), None)
    if unreleased is None:
        at, heading = _new_release(parsed, lines)
        return _inserted(lines, at, [*heading, "", *changed])
    section = _below(unreleased, parsed)
    for block in section:
        if block.kind == "heading" and re.search(r"(?i)\b(?:change|update)[ds]\b", block.text):
            return _under(block, parsed, lines, item)
    if category and not (section and section[0].items):
        following = next((block.start for block in section if block.kind == "heading"), unreleased.end)
        return _inserted(lines, following, changed)
    return _under(unreleased, parsed, lines, item)


def _new_release(parsed: Sequence[Block], lines: list[str]) -> tuple[int, list[str]]:
    """Where the Unreleased heading goes, above the newest release, and how it is written."""
    for block in parsed:
        if block.kind == "heading" and re.search(_VERSION, block.text):
            name = "[Unreleased]" if block.markup.startswith("[") else "Unreleased"
            return block.start, _heading_like(block, name)
    title = next((block for block in parsed if block.level == 1), None)
    for block in parsed[parsed.index(title) + 1 if title else 0 :]:
        if block.kind == "heading" and re.match(_TITLE, block.text):
            continue
        if block.kind == "heading":
            return block.start, _heading_like(block, "Unreleased")
        if block.items or re.match(rf"\D{{0,10}}{_VERSION}", block.text):
            return block.start, ["## Unreleased"]
    return len(lines), ["## Unreleased"]


def _below(heading: Block, parsed: Sequence[Block]) -> list[Block]:
    section = []
    for block in parsed[parsed.index(heading) + 1 :]:
        if block.kind == "heading" and (block.level <= heading.level or re.search(_VERSION, block.text)):
            break
        section.append(block)
    return section


def _under(heading: Block, parsed: Sequence[Block], lines: list[str], item: str) -> str:
    """At the top of the heading's own list, or as a new list."""
    for block in _below(heading, parsed):
        if block.kind == "heading":
            break
        if block.items and re.match(r"\s*[-*+]\s", lines[block.start]):
            bullet = _bullet([block], lines)
            return "\n".join([*lines[: block.start], bullet + item.lstrip(" -*+"), *lines[block.start :], ""])
    return _inserted(lines, heading.end, [item])


def _inserted(lines: list[str], at: int, paragraph: list[str]) -> str:
    before, after = lines[:at], lines[at:]
    gap_before = [""] if before and before[-1].strip() else []
    gap_after = [""] if after and after[0].strip() else []
    return "\n".join([*before, *gap_before, *paragraph, *gap_after, *after, ""])


def _heading_like(model: Block, title: str) -> list[str]:
    if model.end - model.start > 1:
        return [title, ("=" if model.level == 1 else "-") * len(title)]
    return [f"{'#' * model.level} {title}"]


def _bullet(parsed: Sequence[Block], lines: list[str]) -> str:
    starts = (re.match(r" {0,3}[-*+] +", lines[block.start]) for block in parsed if block.items)
    return next((start[0] for start in starts if start), "- ")

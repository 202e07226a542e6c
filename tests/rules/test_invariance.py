"""Layout, comments and the order of members never change a verdict."""

import random
import re

import pytest

from queuesafe.php.model.declarations import read_classes
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import field
from tests.rules.test_cases import CASES
from tests.support.cases import findings_between, summary

# These must keep their text: a string's parts, the pieces of a name, and `$` before a variable's name.
WHOLE = (
    "string",
    "encapsed_string",
    "heredoc",
    "nowdoc",
    "qualified_name",
    "namespace_name",
    "variable_name",
)
COMMENTS = ("/* $this->format = 1; class Report {} */", "// ShouldQueue dispatch(new Report); $this->id\n")


def leaves(node):
    if node.type in (*WHOLE, "visibility_modifier", "cast_expression") or not node.child_count:
        return [node]
    return [leaf for child in node.children for leaf in leaves(child)]


def respaced(source, gaps):
    pieces = [source.text(leaf) for leaf in leaves(source.root)]
    pieces = [f"{piece}\n" if piece.startswith(("//", "# ")) else piece for piece in pieces]
    # A docblock speaks of what follows it, so nothing may come between them.
    text = "".join(piece + (" " if piece.startswith("/**") else gaps()) for piece in pieces)
    return re.sub(r"\s+\\\s+\{", r"\\{", text)


def reformat(source, draw):
    return respaced(source, lambda: draw.choice((" ", " ", "\n", "\t", "\r\n    ")))


def comment(source, draw):
    text = source.content.decode()
    ends = [leaf.end_byte for leaf in leaves(source.root) if leaf.type in (";", "{", "}", ",", "(")]
    content = bytearray(text.encode())
    for end in reversed(ends):
        if draw.random() < 0.4:
            content[end:end] = f" {draw.choice(COMMENTS)}".encode()
    return content.decode()


def reorder(source, draw):
    content = source.content
    for declared in reversed(read_classes(source)):
        body = field(declared.node, "body")
        members, docblock = [], b""
        for node in body.named_children:
            members += [] if node.type == "comment" else [docblock + source.raw(node)]
            docblock = docblock + source.raw(node) + b"\n" if node.type == "comment" else b""
        draw.shuffle(members)
        content = content[: body.start_byte + 1] + b"\n".join(members) + content[body.end_byte - 1 :]
    return content.decode()


def disguised(files, disguise, draw):
    def one(path, text):
        source = Source(path, text.encode())
        # What the grammar cannot read as it stands cannot be taken apart by it either.
        is_plain = not source.unreadable and not re.search(r"halt_compiler|STATIC|\(void\)|set =>", text)
        return (
            disguise(source, draw)
            if is_plain and path.endswith(".php") and text.startswith("<?php")
            else text
        )

    return {path: one(path, text) for path, text in files.items()}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_disguise_changes_no_verdict(here, case):
    draw = random.Random(case.name)
    expected = summary(findings_between(here, case.before, case.after))
    for disguise in (reformat, comment, reorder):
        before, after = (disguised(files, disguise, draw) for files in (case.before, case.after))
        assert summary(findings_between(here, before, after)) == expected, disguise.__name__
        assert findings_between(here, case.before, before) == [], disguise.__name__

"""Layout, comments, strings, quotes, the names of locals and the order of members change no verdict."""

import random
import re

import pytest

from queuesafe.php.body.locals import local
from queuesafe.php.model.declarations import read_classes
from queuesafe.php.model.source import Source
from queuesafe.php.model.syntax import descendants, enclosing, field, only_result, parts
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
STRING = (
    b""" $aside = 'return; $this->id = 1; $job->format = 2; dispatch(new Report)->onQueue("x"); isset('; """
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


def requote(source, draw):
    content = bytearray(source.content)
    for string in reversed([*descendants(source.root, "string")]):
        text = source.raw(string)[1:-1]
        if (
            not {*text} & {*b'"$\\{'}
            and not enclosing(string, "encapsed_string", "heredoc")
            and draw.random() < 0.7
        ):
            content[slice(*string.byte_range)] = b'"%s"' % text
    return content.decode()


def add_strings(source, draw):
    """To the start of each method that has more than a `return` in it."""
    content = bytearray(source.content)
    for method in reversed([*descendants(source.root, "method_declaration")]):
        body = method.child_by_field_name("body")
        if body and parts(body) and not only_result(method):
            content[body.start_byte + 1 : body.start_byte + 1] = STRING
    return content.decode()


def rename_locals(source, draw):
    """The same on both sides, since one side alone would be an edit. Parameters have named arguments."""
    content, variables = bytearray(source.content), [*descendants(source.root, "variable_name")]
    if re.search(rb"compact|extract|\$\$|global", source.content):
        return content.decode()
    for variable in reversed(variables):
        found = local(variable, source)
        is_own = found.function.type == "method_declaration" and variable in found.mentions
        if is_own and found.writes and not found.parameter and source.text(variable) != "$this":
            content[slice(*variable.byte_range)] = b"$returnUrl" + source.raw(variable)[1:].hex().encode()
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
    before, after = case.before, case.after
    for disguise in (rename_locals, add_strings, reorder):
        before, after = (disguised(files, disguise, draw) for files in (before, after))
    assert summary(findings_between(here, before, after)) == expected, "locals, strings or order"
    before, after = case.before, case.after
    for disguise in (requote, reformat, comment):
        before, after = (disguised(files, disguise, draw) for files in (before, after))
    assert summary(findings_between(here, before, after)) == expected, "quotes, layout or comments"
    assert findings_between(here, case.before, before) == []

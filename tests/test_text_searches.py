"""PHP is searched as text only in php/index/, to choose what to parse. Everywhere else the tree decides."""

import ast
from pathlib import Path

import pytest

import queuesafe

SOURCE = Path(queuesafe.__file__).parent
PACKAGES = (
    "php",
    "laravel",
    "change",
    "queues",
    "judging",
    "real_payloads",
    "history",
    "rules",
    "check",
    "fix",
)
# What these search is no PHP code, or they write code and judge none.
EXEMPT = {
    "php/model/parser.py": "the bytes that are shown to the parser",
    "php/model/literals.py": "the escapes inside one string",
    "php/model/operators.py": "a string's value",
    "php/model/imports.py": "generated code",
    "real_payloads/serialized.py": "a payload",
    "real_payloads/splitting.py": "a payload",
    "real_payloads/stored_names.py": "a payload",
    "change/worker_files.py": "a deployment file",
    "queues/environment.py": "an .env file",
    "queues/stranded_jobs.py": "a deployment file",
    "fix/layout.py": "the indentation that a patch copies",
}
MODULES = sorted(
    name
    for package in PACKAGES
    for path in (SOURCE / package).rglob("*.py")
    if not (name := path.relative_to(SOURCE).as_posix()).startswith("php/index/") and name not in EXEMPT
)
_SOURCE_TEXT = ("content", "lowered", "raw", "code")
_SEARCHES = ("search", "match", "fullmatch", "findall", "finditer", "compile")


def searches_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
            within = node.comparators[0]
            is_text = isinstance(within, ast.Call | ast.Attribute) and _last_name(within) in _SOURCE_TEXT
            if is_text or (isinstance(node.left, ast.Constant | ast.BinOp) and _has_bytes(node.left)):
                yield node
        elif isinstance(node, ast.Call) and _last_name(node) in _SEARCHES:
            names = {_last_name(each) for given in node.args for each in ast.walk(given)}
            if any(map(_has_bytes, node.args)) or names & {*_SOURCE_TEXT}:
                yield node
        elif isinstance(node, ast.Constant) and isinstance(node.value, bytes) and _is_pattern(node.value):
            yield node


def _last_name(node):
    return getattr(getattr(node, "func", node), "attr", None)


def _has_bytes(node):
    return any(isinstance(each, ast.Constant) and isinstance(each.value, bytes) for each in ast.walk(node))


def _is_pattern(text):
    return any(sign in text for sign in (rb"\s", rb"\w", rb"\b", b"(?"))


def test_a_search_is_recognised():
    code = 'b"return" in text; re.search(pattern, source.raw(node)); word in source.lowered; P = rb"a\\s"'

    assert len([*searches_in(ast.parse(code))]) == 4


@pytest.mark.parametrize("name", MODULES)
def test_no_php_is_searched_as_text(name):
    text = (SOURCE / name).read_text("utf-8")

    assert [f"line {node.lineno}: {ast.unparse(node)}" for node in searches_in(ast.parse(text))] == []

"""One word means one thing, so that a search for a class finds one."""

import ast
from collections import Counter
from pathlib import Path

import queuesafe


def test_no_two_public_classes_share_a_name():
    modules = (ast.parse(path.read_text("utf-8")) for path in Path(queuesafe.__file__).parent.rglob("*.py"))
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))

    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []

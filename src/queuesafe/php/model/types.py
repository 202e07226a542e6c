"""Declared and documented types, as sets of alternatives."""

import re
from collections import Counter
from collections.abc import Callable

from queuesafe.php.model.source import fold, short

# Each alternative is a built-in type in lower case, a class name, or class names joined by `&`.
Type = frozenset[str]

BUILT_IN = frozenset(
    (
        "null",
        "bool",
        "true",
        "false",
        "int",
        "float",
        "string",
        "array",
        "iterable",
        "object",
        "callable",
        "mixed",
    )
)
_DOC_SYNONYMS = {
    "integer": "int",
    "boolean": "bool",
    "double": "float",
    "list": "array",
    "void": "null",
    "class-string": "string",
    "non-empty-string": "string",
    "non-empty-array": "array",
    "non-empty-list": "array",
    "positive-int": "int",
}
_DOC_TAG = r"@(?:phpstan-|psalm-)?(var|param)\b((?:[^@$]|\$this\b)*)(\$[^\s*]+)?"
_NO_OBJECT = r"\b(?:value-of|key-of|class-string)<[^<>]*>"
_DOC_TOKEN = r"'[^']*'|\"[^\"]*\"|\[\]|[\w\\-]+(?:\??:(?!:))?|\S"


def declared_type(text: str, resolve: Callable[[str], str]) -> Type:
    if "/" in text or "#" in text:
        text = re.sub(r"(?s:/\*.*?\*/)|(?://|#).*", "", text)
    text = "".join(text.split()).replace("?", "null|").replace("(", "").replace(")", "")
    return frozenset(
        name.lower() if name.lower() in BUILT_IN else "&".join(map(resolve, name.split("&")))
        for name in text.split("|")
    )


def documented_type(doc: str, variable: str, resolve: Callable[[str], str]) -> tuple[Type, Type]:
    """What a docblock says a variable is, and the classes that it says are inside it."""
    outer: set[str] = set()
    inner: set[str] = set()
    for tag, text, name in re.findall(_DOC_TAG, doc):
        if name == variable or (tag == "var" and not name):
            _read_doc_type(re.sub(_NO_OBJECT, "mixed", re.sub(r"\*+/?", " ", text)), resolve, outer, inner)
    return frozenset(outer), frozenset(inner - BUILT_IN)


def _read_doc_type(text: str, resolve: Callable[[str], str], outer: set[str], inner: set[str]) -> None:
    tokens = re.findall(_DOC_TOKEN, text.replace("?", "null|") if "{" not in text else text)
    depth, expecting = 0, True
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token in "<{(":
            depth += 1
        elif token in ">})":
            depth -= 1
        elif token in "|&":
            expecting = True
        elif not depth and not expecting and token != "[]":
            return  # The description has begun.
        elif token[0].isalpha() or token[0] in "\\_":
            name = _DOC_SYNONYMS.get(token.lower(), token)
            name = fold(name) if fold(name) in BUILT_IN else resolve(name) if name[-1] != ":" else "mixed"
            (inner if depth or following == "[]" else outer).add(name)
            expecting = False
        elif token == "[]" and not depth:
            outer.add("array")


def spell(type_: Type, beside: Type = frozenset()) -> str:
    """With short class names, but for those that another class here or `beside` shares."""
    shared = Counter(map(short, {name for each in type_ | beside for name in each.split("&")}))
    alternatives = _without_repeats(type_)

    def spelt(alternative: str) -> str:
        text = "&".join(short(n) if shared[short(n)] == 1 else f"\\{n}" for n in alternative.split("&"))
        return f"({text})" if "&" in text and len(alternatives) > 1 else text

    names = sorted(map(spelt, alternatives), key=lambda name: (name == "null", name))
    is_optional = len(names) == 2 and names[1] == "null" and "&" not in names[0]
    return f"?{names[0]}" if is_optional else "|".join(names)


def _without_repeats(type_: Type) -> Type:
    """PHP refuses a union in which one member covers another, such as `Server|object`."""
    if "mixed" in type_:
        return frozenset(["mixed"])
    names = set(type_) | ({"bool"} if {"true", "false"} <= type_ else set())
    covered = {"bool": {"true", "false"}, "iterable": {"array", "Traversable"}, "object": names - BUILT_IN}
    return frozenset(names.difference(*(covered[name] for name in covered.keys() & names)))


def admits_array(type_: Type | None) -> bool:
    return not type_ or not type_.isdisjoint(("array", "mixed", "iterable"))

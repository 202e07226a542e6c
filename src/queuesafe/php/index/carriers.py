"""The statements of a function that may have an object of some class. Each text is in lower case."""

import re
from collections.abc import Collection, Container, Iterator
from functools import lru_cache

from queuesafe.php.index.words import word_offsets

_REMARKS = (rb"//(?<!://)[^\n]*+", rb"(?s)/\*(?!\*).*?\*/")
_DOCBLOCK, _TYPED_TAG = (
    rb"(?s)/\*\*.*?\*/",
    rb"@(?:\w+-)?(?:var|param|property)\b(?:[^$@/]|/(?<!\*/))*+(?:\$\w+)?",
)
# What is fetched from an object is another value.
_VARIABLE = rb"\$(?:this->\w++(?:\(\))?+|\w++)(?!\??->(?!on|with|set|delay|after|chain|through))"
_GIVEN = (
    rb"(\$\w+)(?:(?:\[[^\]]*\])*\s*(?:\?\?)?=(?![=>])|->(?:push|add|put|prepend)\()"
    rb"|(?:\bas\s+(?:\$\w+\s*=>\s*)?|\b(?:fn|function|array_push|array_unshift)\s*\()(\$\w+)"
)
_DECLARED = rb"(?:public|protected|private|readonly) ([\w\\|?]++) \$(\w+)"
_NAME = b"abcdefghijklmnopqrstuvwxyz0123456789_\\"
_AFTER_A_NAME = rb"""(?:\|[\w\\|]+)?\s+(?:\.\.\.)?(\$\w+)|::|['"@]|"""
_BRACES_AS_SEMICOLONS = bytes.maketrans(b"{}", b";;")
_KEPT = rb"\$this->\w+(?:(?:\[[^\]]*\])*\s*(?:\?\?)?=(?![=>])|->(?:push|add|put)\()"


def carriers(
    code: bytes, word: bytes, only_typed: bool, holders: Collection[bytes] = ()
) -> Iterator[tuple[bytes, bytes]]:
    """Those that name the class or one of its `holders`, or a variable that an earlier one fills.

    The first may be the signature. Each comes with its text up to the last such place.
    """
    variables = {holder for holder in holders if holder in code}
    for statement in _statements(code) if variables or any(_class_uses(code, word, only_typed)) else ():
        uses = [*_class_uses(statement, word, only_typed)] if word in statement else []
        ends = [use.start() for use in uses]
        if any(variable in statement for variable in variables):
            ends += (each.start() for each in re.finditer(_VARIABLE, statement) if each[0] in variables)
        if ends:
            filled = [use[1] for use in uses if use[1]] or map(b"".join, re.findall(_GIVEN, statement))
            variables.update(each for each in filled if each != b"$this")
            yield statement, statement[: max(ends)]


def _statements(code: bytes) -> list[bytes]:
    return code.translate(_BRACES_AS_SEMICOLONS).split(b";")


def _class_uses(code: bytes, word: bytes, only_typed: bool) -> Iterator[re.Match[bytes]]:
    """After `new`, before `::`, at the end of a name in a string, or as the type of a variable."""
    for at in word_offsets(code, word):
        use, before = re.compile(_AFTER_A_NAME).match(code, at + len(word)), code[max(0, at - 200) : at]
        assert use
        is_named = use[0] == b"::" or before.rstrip(_NAME).rstrip().endswith(b"new")
        if use[1] or (not only_typed and (is_named or (use[0] and before.endswith(b"\\")))):
            yield use


def uncommented(code: bytes) -> bytes:
    """Of a docblock the types stay, since they may say what is stored."""
    code = re.sub(_DOCBLOCK, lambda doc: b"/** %s */" % b" ".join(re.findall(_TYPED_TAG, doc[0])), code)
    for remark in _REMARKS:
        code = re.sub(remark, b"", code)
    return code


def writes_property(statement: bytes) -> bool:
    return re.search(_KEPT, statement) is not None


@lru_cache(maxsize=1 << 14)
def names_called(statement: bytes) -> frozenset[bytes]:
    return frozenset(re.findall(rb"\b(\w++)\s*\(", statement))


def members_giving(function: bytes, word: bytes) -> list[bytes]:
    """The properties that are declared as a class, and the function itself if it may return a new one."""
    return [b"$this->" + member for classes, member in _members(function) if word in classes]


@lru_cache(maxsize=1 << 14)
def _members(function: bytes) -> list[tuple[Container[bytes], bytes]]:
    built = re.findall(rb"new (?:\\?\w++\\)*+\\?(\w+)", function) if b"return" in function else []
    return [*re.findall(_DECLARED, function), *((built, b"%s()" % n) for n in re.findall(rb"^\w+", function))]


def filled_by(constructor: bytes) -> set[bytes]:
    """The properties that it may fill."""
    return set(re.findall(rb"(?:\$this->|(?:public|protected|private|readonly)\b[^$,]*\$)(\w+)", constructor))


def leading_to(code: bytes, word: bytes) -> tuple[bytes, ...]:
    """The statements that name a class, and those that may fill the variables in them."""
    found: list[bytes] = []
    variables: set[bytes] = set()
    for statement in reversed(_statements(code)):
        filled = {*map(b"".join, re.findall(_GIVEN, statement)), *re.findall(rb"\w (\$\w+)", statement)}
        if any(_class_uses(statement, word, only_typed=False)) or not variables.isdisjoint(filled):
            found.append(b"".join(statement.split()))
            variables.update(set(re.findall(rb"\$\w+", statement)) - {b"$this"})
    return tuple(found)

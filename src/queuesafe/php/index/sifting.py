"""Cuts the versions of a file into pieces that can be compared unparsed. Each text is in lower case."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache

from queuesafe.php.index.carriers import uncommented
from queuesafe.php.index.headings import first_heading
from queuesafe.php.index.members import may_be_written, own_members
from queuesafe.php.index.words import word_offsets

_METHOD = re.compile(rb"function (?=&?\w+ ?\()")
_BEFORE_A_MEMBER = (
    rb"\}(?=(?:\s|/\*\*.*?\*/|#\[.*?\])*+(?:public|protected|private|readonly|var|const|use)\s)"
)
_ALIAS = re.compile(rb"\s+as\s+(\w+)")
_COMPUTED_SCOPE = rb"(?:[$>]\w+|[)\]])\s*$"
_COMPUTED_ARGUMENT = rb"%s\s*(\()(?!\s*(?:[\w\\]+::class\s*[,)]|'[\w.]*'\s*[,)]|\)))"
_SHORT_DELAY = rb"->delay\((?:now\(\)->add(?:second|minute)s?\(|rand\(\d+, ?)*\d{0,3}\)+(?=;|->on)"
_THIS = rb"\$this(?:\s*[,)\]]|->(?:on|delay|after|through|with)\w*\()"
_ITSELF = rb"\b(?:function|fn|self|static)\b|" + _THIS


class AllLines:
    """The lines that the versions of one file have, each once."""

    def __init__(self) -> None:
        self.blobs: set[str] = set()
        self.text = b""

    def add(self, versions: Iterable[tuple[str, bytes]]) -> None:
        functions: dict[bytes, None] = {}
        for blob, content in versions:
            self.blobs.add(blob)
            functions |= dict.fromkeys(content.split(b"function "))
        lines = b"\nfunction ".join([self.text, *functions]).split(b"\n")
        self.text = b"\n".join(dict.fromkeys(lines)).lower()


def functions_of(text: bytes) -> list[bytes]:
    """What comes before the first named function, and then each from its name up to the next one's."""
    return _METHOD.split(text)


@lru_cache(maxsize=1 << 14)
def name_of(function: bytes) -> bytes:
    """Empty for what comes before the first."""
    found = re.match(rb"&?(\w+) ?\(", function)
    return found[1] if found else b""


def calls(function: bytes, other: bytes) -> bool:
    """Whether one method may call another of its class."""
    name = name_of(other)
    return bool(name) and has_any_of(function, [b"$this->%s(" % name, b"::%s(" % name])


@lru_cache(maxsize=1 << 12)
def parts_of(function: bytes) -> tuple[bytes, bytes, bytes]:
    """Without comments: a class's heading, the code that runs, and the declarations outside any function."""
    if name_of(function := uncommented(function)):
        code, _, rest = function.rpartition(b"}") if b"{" in function else function.partition(b";")
        # After a class's last method, the last brace is the class's own.
        end = None if rest.strip() else re.search(_BEFORE_A_MEMBER, code)
        return b"", code, code[end.end() :] if end else rest
    heading = first_heading(function)
    own = heading[heading.rfind(b";") + 1 :].rpartition(b"*/")[2]
    return (own, b"", function[len(heading) :]) if heading else (b"", function, b"")


def statement_at(text: bytes, at: int) -> bytes:
    """From one semicolon to the next, without its spacing."""
    return b"".join(text[text.rfind(b";", 0, at) + 1 : text.find(b";", at) + 1 or None].split())


def statements_with(text: bytes, *words: bytes) -> set[bytes]:
    return {statement_at(text, at) for word in words for at in word_offsets(text, word)}


def may_set(code: bytes, member: bytes) -> bool:
    """Whether it may write a property."""
    return any(
        may_be_written(code, *each.span()) for each in re.finditer(rb"->%s\b" % re.escape(member), code)
    )


def loads_eagerly(code: bytes) -> bool:
    """By a model's `$with`, or as in `return $this->hasMany(...)->with(...)`."""
    return b"$with" in code or re.search(rb"return \$this->[^;]*->with\(", code) is not None


def may_pass_itself(statement: bytes) -> bool:
    """Whether it may have a closure, `$this` or another object of its own class."""
    return re.search(_ITSELF, statement) is not None


def may_pass_this(statement: bytes) -> bool:
    """Also behind a setter, as in `dispatch($this->onQueue('mail'))`."""
    return re.search(_THIS, statement) is not None


def has_word(text: bytes, word: str) -> bool:
    """Also as a variable, or inside a longer word."""
    return word.encode("utf-8", "surrogateescape").lower() in text


def has_any_of(text: bytes, pieces: Collection[bytes]) -> bool:
    return any(piece in text for piece in pieces)


def spells_out(text: bytes, name: bytes) -> bool:
    """Whether it has a class's full name, with the backslashes doubled or not."""
    pattern = rb"\\+".join(map(re.escape, name.split(b"\\")))
    return re.search(pattern + rb"(?![\w\x80-\xff])", text) is not None


def computed_classes(text: bytes, methods: Collection[str], factories: Collection[str]) -> Iterator[int]:
    """A place in each `new $class`, `$class::method()`, and call of a factory with more than a plain name.

    A factory may be two words, for a method and what it is called on.
    """
    yield from (found.end() - 1 for found in re.finditer(rb"new\s*[$(/]", text))
    for found in re.finditer(rb"::\s*(?:%s)" % "|".join(methods).encode(), text):
        if re.search(_COMPUTED_SCOPE, text[max(0, found.start() - 80) : found.start()]):
            yield found.start()
    for factory in factories:
        name = factory.encode().replace(b" ", rb"[\s():>-]+")
        yield from (found.start(1) for found in re.finditer(_COMPUTED_ARGUMENT % name, text))


def statements_near(text: bytes, *pieces: bytes, test: Callable[[bytes], bool] = bool) -> set[bytes]:
    """Those that have one of the pieces, also inside a longer word, and pass a test."""
    places = (
        found.start() for piece in pieces if piece in text for found in re.finditer(re.escape(piece), text)
    )
    spans = {(text.rfind(b";", 0, at) + 1, text.find(b";", at) + 1 or None) for at in places}
    return {b"".join(text[start:end].split()) for start, end in spans if test(text[start:end])}


def imports_of(function: bytes, word: bytes) -> list[bytes]:
    """The `use` statements with a word."""
    return [each for each in _imports(function) if word in each]


@lru_cache(maxsize=1 << 12)
def _imports(function: bytes) -> list[bytes]:
    return [] if name_of(function) else re.findall(rb"use\s(?<!\wuse.)[\w\\,{}\s]*+;", function)


def having_word(functions: Iterable[bytes], word: bytes) -> list[bytes]:
    """Also inside a longer word."""
    return [code for code in functions if word in code]


def aliases_of(text: bytes, word: bytes) -> list[bytes]:
    following = (_ALIAS.match(text, at + len(word)) for at in word_offsets(text, word))
    return [found[1] for found in following if found]


def lines_with(text: bytes, piece: bytes) -> set[bytes]:
    return {b"".join(line.split()) for line in text.splitlines() if piece in line} if piece in text else set()


@lru_cache(maxsize=1 << 10)
def declared_properties(text: bytes) -> set[bytes]:
    return set(re.findall(rb"(?:public|protected|private|var|readonly)\b[^;(){}$]*+\$(\w+)", text))


def properties_used_by(text: bytes, method: bytes) -> set[bytes]:
    """Of `$this`, by a file's methods of one name and by those that they call in that file."""
    functions, reached, found = functions_of(text), [method], set()
    for name in reached:
        for code in (code for code in functions if code.startswith(name) and name_of(code) == name):
            members = own_members(code, 0, len(code))
            found |= {member for member, is_call in members if not is_call}
            reached += {member for member, is_call in members if is_call} - {*reached}
    return found


def without_short_delays(code: bytes) -> bytes:
    """Those that are plainly under a day, such as `->delay(now()->addMinutes(5))`."""
    return re.sub(_SHORT_DELAY, b"", code)


def without_values(declarations: bytes) -> bytes:
    """No constant or string holds an object. An enum's case may."""
    return re.sub(rb"""const\s[^=;]*+=|'[^'\n]*+'|"[^"\n]*+\"""", b"", declarations)

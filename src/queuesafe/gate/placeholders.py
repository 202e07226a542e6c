"""Tells what an author wrote from what a template left behind."""

import re

_MARKERS = r"TODO|TBD|TBA|TBC|FIXME|XXX+"
_PUT_OFF = r"fill (?:me |this )?in|to be (?:confirmed|decided|determined|written)"
_ALONE = rf"{_MARKERS}|to[- ]do|wip|placeholder|reason|{_PUT_OFF}"
# Not a link, nor a type such as `Collection<Report>`.
PLACEHOLDER = r"(?<!\w)<[a-zA-Z][\w -]*\w>"
_BRACKETED = r"\[[^\[\]]*\]|<[^<>]*>|\{\{?[^{}]*\}\}?"
_EMPTY_WORDS = """
    not applicable apply applies does doesn relevant irrelevant none nothing nil null nope yes yep okay
    fine done same ditto see above below idk unknown sure don know maybe whatever skip ignore
    the this that for and because since here change case
    test foo bar baz blah asdf qwerty abc xyz lorem ipsum answer"""


def is_written(text: str) -> bool:
    """False for nothing but punctuation, for `<describe it>`, and for any text with a TODO left in."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(_BRACKETED, "", text)))
    if not words or re.fullmatch(_ALONE, words, re.IGNORECASE):
        return False
    prose = re.sub(r"`[^`]*`", "", text)
    # In mixed case it is a marker only before a colon, since an app may well have a Todo model.
    marker = rf"(?:{_MARKERS}|(?i:TBD|FIXME))\b|(?i:{_MARKERS}):(?!:)|^(?i:todo),"
    return not re.search(rf"(?<![\w:$])(?:{marker})|{PLACEHOLDER}", prose.lstrip())


def says_something(text: str, prompt: str = "") -> bool:
    """False as well for `x`, `ok`, a question, `n/a` without its reason, and the prompt's own words."""
    if not is_written(text) or re.fullmatch(r"[^.;:!?]*\?\W*", text):
        return False
    words = re.findall(r"\d+(?:[-./:]\d+)+|[^\W_]+", text.lower())
    empty = {*_EMPTY_WORDS.split(), *re.findall(r"[^\W_]+", prompt.lower())}
    return any(_is_word(word) and word not in empty for word in words)


def _is_word(word: str) -> bool:
    """Not `xx` or `123`. A date, `7d` and two Chinese characters are."""
    if word.isdigit():
        return False
    return len(set(word)) > (2 if word.isascii() and word.isalpha() else 1)

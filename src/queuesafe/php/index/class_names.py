"""The names of the classes that a file's text may declare, and the words in a name."""

import re


def declared_names(text: bytes, keyword: bytes) -> list[bytes] | None:
    """What follows a keyword such as `class`. None where only parsing can tell."""
    names = re.findall(keyword + rb"\s+([\w\x80-\xff]+|/)", text)
    return None if b"/" in names or (not names and keyword in text.lower()) else names


def has_all(text: bytes, words: list[bytes]) -> bool:
    return all(word in text for word in words)


def name_parts(name: str) -> list[str]:
    """`sendHTTPReport` and `send_http_report` give send, http and report."""
    return [word.lower() for word in re.findall(r"[A-Z]?[^\WA-Z_]+|[A-Z]+(?![a-z])", name)]

"""Class names in generated PHP, written short and imported, as a code style checker wants them.

Generated code carries each name as `imported(name)`, until it is known which file the code goes into.
"""

import re
from collections.abc import Iterable

from queuesafe.php.model.source import fold, short

# Lone surrogates that no decoded file can hold.
_MARKED = "\ud800([^\ud801]*)\ud801"


def imported(name: str) -> str:
    return f"\ud800{name}\ud801"


class Imports:
    """The names of one namespace block. `code` is what the file holds already."""

    def __init__(self, namespace: str, present: dict[str, str] | None = None, code: str = "") -> None:
        self._namespace, self._code = namespace, code
        # Class names by folded alias.
        self._aliases = dict(present or {})
        self.added: list[str] = []

    def resolved(self, code: str) -> str:
        return re.sub(_MARKED, lambda found: self._spelling(found[1]), code)

    def _spelling(self, name: str) -> str:
        word, is_local = short(name), fold(name.rpartition("\\")[0]) == fold(self._namespace)
        if alias := next((alias for alias, meant in self._aliases.items() if fold(meant) == fold(name)), ""):
            written = re.search(rf"(?i)\bas\s+({re.escape(alias)})\b", self._code)
            return word if alias == fold(word) else written[1] if written else alias
        # A word that the file uses without an import means a class of its own namespace.
        is_used = re.search(rf"(?<![\w\\$>'\"]){re.escape(word)}\b", self._code)
        if fold(word) in self._aliases or (is_used and not is_local):
            return f"\\{name}"
        self._aliases[fold(word)] = name
        self.added += [] if is_local else [name]
        return word


def import_order(name: str) -> str:
    return name.replace("\\", " ").lower()


def use_statements(names: Iterable[str]) -> list[str]:
    return [f"use {name};" for name in sorted(names, key=import_order)]


def is_strict(content: bytes) -> bool:
    return re.search(rb"(?im)^\s*(?:<\?php\s+)?declare\s*\(\s*strict_types\s*=\s*1", content) is not None


def php_file(namespace: str, body: str, strict: bool, declares: str = "") -> str:
    """A whole file. `declares` is the short name of the class in it."""
    imports = Imports(namespace, {fold(declares): f"{namespace}\\{declares}".lstrip("\\")})
    body = imports.resolved(body)
    blocks = [
        "<?php",
        "declare(strict_types=1);" if strict else "",
        f"namespace {namespace};" if namespace else "",
        "\n".join(use_statements(imports.added)),
        body,
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"

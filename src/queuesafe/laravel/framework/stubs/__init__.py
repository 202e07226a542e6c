"""What is known of classes in vendor/, as PHP outlines: one file for each first part of a namespace.

A tag in a docblock holds for every class that extends, implements or uses the tagged one:

    @queued                 it is queued, even with no dispatch in sight
    @action A B             its name and arguments are stored; the first of these methods receives them
    @state-with M           an action's properties are stored too, if it has this method
    @stores public          only its public properties are stored
    @stores name            its name is stored, by a job of the package
    @queued-by-setting F K  but only if key K in config/F.php is on
"""

import os
import re
from functools import cache

from queuesafe.php.declarations import Class, docblock, read_classes
from queuesafe.php.shape import Shape
from queuesafe.php.source import Source, fold

_FOLDER = os.path.dirname(__file__)
_FILES = os.listdir(_FOLDER)


def stub(name: str) -> Class | None:
    vendor, separator, _ = fold(name).partition("\\")
    file_name = f"{vendor if separator else 'php'}.php"
    return _classes(file_name).get(fold(name)) if file_name in _FILES else None


def tag(shape: Shape, name: str) -> list[str] | None:
    """The words after a tag, from the nearest supertype that has it."""
    return next((_tags(c)[name] for c in shape.lineage if c.source.is_stub and name in _tags(c)), None)


@cache
def _classes(file_name: str) -> dict[str, Class]:
    with open(os.path.join(_FOLDER, file_name), "rb") as file:
        source = Source(f"<{file_name}>", file.read())
    return {declared.key: declared for declared in read_classes(source)}


@cache
def _tags(declared: Class) -> dict[str, list[str]]:
    found = re.findall(r"@([\w-]+)([\w ]*)", docblock(declared.node, declared.source))
    return {name: words.lower().split() for name, words in found}


def foreign(shape: Shape) -> list[str]:
    """Parents and traits out of sight. The framework's that matter to a payload all have stubs."""
    return [name for name in shape.unknown if "\\" in name and not name.startswith("Illuminate\\")]

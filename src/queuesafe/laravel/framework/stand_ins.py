"""Where code gives a name, written out or by what stands in for it, such as `Queues::MAIL` for 'mail'."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from queuesafe.laravel.framework.configuration import config_path
from queuesafe.laravel.framework.revision import Revision, remembered
from queuesafe.php.body.references import class_at
from queuesafe.php.index.signs import written_as
from queuesafe.php.model.library import File
from queuesafe.php.model.source import encode
from queuesafe.php.model.syntax import ancestors, enclosing, field, is_result, parts

_DECLARATIONS = ("const_element", "enum_case", "property_element")


class Spelling(NamedTuple):
    word: str
    # A name and a key of the settings are strings. A constant or a helper is not.
    is_string: bool = False
    # The short name of the class that it is a member of. Only a file that has this can mean it.
    owner: str = ""

    @property
    def texts(self) -> tuple[bytes, ...]:
        return tuple(encode(self.word + end) for end in ("'\"" if self.is_string else [""]))


@remembered
def uses_of_names(revision: Revision, names: tuple[str, ...]) -> dict[Spelling, list[tuple[File, Node]]]:
    """Of the names, and of each constant, case, property, setting, helper or parent that gives one."""
    found: dict[Spelling, list[tuple[File, Node]]] = {}
    fresh = [Spelling(name, is_string=True) for name in names]
    while fresh:
        found |= {spelling: [] for spelling in fresh}
        givers: list[Spelling] = []
        for spelling, file, use in _uses(revision, fresh):
            found[spelling].append((file, use))
            givers += _givers(revision, file, use)
        fresh = [each for each in dict.fromkeys(givers) if each not in found]
    return found


def _uses(revision: Revision, spellings: list[Spelling]) -> Iterator[tuple[Spelling, File, Node]]:
    """Hundreds of views may go at once, so those of one folder share a search."""
    by_start: dict[tuple[str, str], list[Spelling]] = {}
    for spelling in spellings:
        start = spelling.word.replace("/", ".").partition(".")[0]
        by_start.setdefault((start, spelling.owner), []).append(spelling)
    for (start, owner), alike in by_start.items():
        among = {*revision.codebase.paths_with(owner)} if owner else None
        test = written_as(text for spelling in alike for text in spelling.texts)
        for file in revision.codebase.files_with(start, test, among):
            source = file.source
            for spelling, at in ((each, at) for each in alike for at in source.offsets(each.word)):
                is_exact = source.content.startswith(spelling.texts, at)
                use = source.node_at(at, at + len(encode(spelling.word))) if is_exact else None
                if use and use.type == ("string_content" if spelling.is_string else "name"):
                    yield spelling, file, use


def _givers(revision: Revision, file: File, use: Node) -> Iterator[Spelling]:
    source, host = file.source, class_at(file, use)
    settings, owner = posixpath.basename(source.path).removesuffix(".php"), host.short if host else ""
    if source.path == config_path(revision, settings):
        items = (parts(each) for each in ancestors(use) if each.type == "array_element_initializer")
        keys = [source.text(item[0]).strip("'\"") for item in items if len(item) == 2]
        yield Spelling(".".join([settings, *reversed(keys)]), is_string=True)
    elif declaration := enclosing(use, *_DECLARATIONS):
        name = declaration.child_by_field_name("name") or parts(declaration)[0]
        yield Spelling(source.text(name).lstrip("$"), owner=owner)
    elif is_result(use) and (function := enclosing(use, "method_declaration", "function_definition")):
        yield Spelling(source.text(field(function, "name")), owner=owner)
    if host and not host.concrete:
        yield Spelling(host.short)

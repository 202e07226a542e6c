"""The members and functions that an edit takes away, or that may refuse an old call."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import Parameter, read_parameters
from queuesafe.php.model.functions import functions_in
from queuesafe.php.model.source import short


class _Form(NamedTuple):
    """One way in which other code can use a member. A constructor goes by the name of its class."""

    owner: str
    word: str
    is_public: bool = True
    # Its attributes and modifiers, and the parameters that a call may fill.
    heading: bytes = b""
    parameters: tuple[object, ...] = ()


def withdrawn(before: Codebase, after: Codebase, paths: Iterable[str]) -> dict[str, list[str]]:
    """By name. One that only its own class can use comes with the files that declare it."""
    found: dict[str, list[str]] = {}
    public = set()
    for path in paths:
        now = set(_forms(after, path))
        kept = {"", *(form.owner for form in now)}
        for form in {*_forms(before, path), *_inherited(before, after, path)} - now:
            # A class that is gone is found by its name.
            if form.is_public or form.owner not in kept:
                public.add(form.word if form.owner in kept else short(form.owner))
            else:
                found.setdefault(form.word, []).append(path)
    return found | {word: [] for word in public}


def _inherited(before: Codebase, after: Codebase, path: str) -> Iterator[_Form]:
    """The methods that a class loses with a parent or a trait."""
    now = {declared.key: declared for declared in after.classes_in([path])}
    for declared in before.classes_in([path]):
        if declared.key in now and declared.supertypes != now[declared.key].supertypes:
            old, new = before.shape_of(declared), after.shape_of(now[declared.key])
            lost = (m for name, m in old.methods.items() if name not in new.methods) if old and new else ()
            yield from (_Form(declared.name, method.name, method.public) for method in lost)


def _forms(codebase: Codebase, path: str) -> Iterator[_Form]:
    file = codebase.file(path)
    if file is None:
        return
    for name, node in functions_in(file.source).items():
        yield from _calls(_Form("", short(name)), read_parameters(node, file.source, None))
    for declared in file.classes:
        yield from (_Form(declared.name, name) for name in (*declared.constants, *declared.cases))
        yield from (
            _Form(declared.name, p.name, p.visibility == "public") for p in declared.properties.values()
        )
        # A class without a constructor takes any arguments, until it gets one.
        yield from [] if "__construct" in declared.methods else [_Form(declared.name, declared.short)]
        for name, method in declared.methods.items():
            is_constructor = name == "__construct"
            heading = b"" if is_constructor else b"".join(method.head.partition(b"function")[0].split())
            word = declared.short if is_constructor else re.sub("^scope(?=[A-Z])", "", method.name)
            yield from _calls(_Form(declared.name, word, method.public, heading), method.parameters)


def _calls(form: _Form, parameters: list[Parameter]) -> Iterator[_Form]:
    """With each number of arguments that it takes."""
    fewest = max((at for at, parameter in enumerate(parameters, 1) if parameter.required), default=0)
    for count in range(fewest, len(parameters) + 1):
        yield form._replace(parameters=tuple((each.name, each.type) for each in parameters[:count]))

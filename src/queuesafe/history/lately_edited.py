"""Narrows the classes that have a member of some name to those that may have stored it otherwise."""

from collections.abc import Iterator

from queuesafe.history.past_code import in_the_window
from queuesafe.history.watches import Watch, format_in, lowered
from queuesafe.history.window import Window
from queuesafe.php.index.sifting import declared_properties, properties_used_by
from queuesafe.php.model.codebase import Codebase
from queuesafe.php.model.declarations import Class
from queuesafe.php.model.source import decode


def lately_edited(window: Window, members: set[str]) -> dict[str, list[Class]]:
    """By member. Only the releases of the window count."""
    codebase = window.program.base.codebase
    codebase.library.search.expect(len(members))
    watches = {member: [*_formats_behind(codebase, member)] for member in members}
    alike: set[Watch] = set()
    with window.reading():
        if (wanted := {watch for each in watches.values() for watch in each}) and window.writers:
            past = in_the_window(window)
            past.read(wanted)
            alike = {watch for watch in wanted if not past.unlike(0, watch)}
    alike = set() if window.is_cut or codebase.library.exhaustive else alike
    return {
        member: [*codebase.classes_in(path for w in each if w not in alike for path in w.paths or ())]
        for member, each in watches.items()
    }


def _formats_behind(codebase: Codebase, member: str) -> Iterator[Watch]:
    """Those of each property of that name, or of each that a method of that name uses."""
    word = lowered(member.removesuffix("()"))
    properties = {word}
    if member.endswith("()"):
        texts = map(codebase.lowered, codebase.paths_with(decode(word)))
        properties = {name for text in texts for name in properties_used_by(text, word)}
    for name in map(decode, sorted(properties)):
        yield from (format_in(path, name) for path in paths_declaring(codebase, name))


def paths_declaring(codebase: Codebase, name: str) -> list[str]:
    """The files that may declare a property."""
    paths = codebase.paths_with(f"${name}")
    return [path for path in paths if lowered(name) in declared_properties(codebase.lowered(path))]

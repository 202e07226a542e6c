"""Finds `queue:work` in a script or a deployment file, and reads its arguments.

Such files are often templates that no parser takes, so this goes by lines and words.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from queuesafe.laravel.framework.configuration import UNKNOWN, UNSET, Setting, Spot
from queuesafe.laravel.worker.declaring_files import is_for_production

_COMMAND = re.compile(r"(?<![\w:./-])(?:queue:(?:work|listen)|horizon)(?![\w:./=-])")
_AFTER_ARTISAN = re.compile(r"""(?:artisan|\$\{?\w*artisan\w*\}?)(?:[\s"',\[\]\\-]|args:|--?\w\S*)*$""", re.I)
_AFTER_VARIABLE = re.compile(r"""(?:\$\w+|\})["']?\s+$""")
_FIRST_ARGUMENT = re.compile(r"""\s*(?:-|"?(?:args|command|cmd)"?\s*[:=]?)?[\s"'\[]*""", re.I)
_ONLY_MENTIONS = re.compile(
    r"""\b(?:p?grep|pkill|killall|sail)\b[^;&]*$|^[\s-]*(?:description|name)\s*[:=]""", re.I
)
_PRINTS = re.compile(r"""\b(?:echo|printf|log|info)\s+(?:-\w\s+)?(?:"[^"]*|'[^']*|[^"';&|]*)$""")
_COMMENT = re.compile(r"^\s*(?:;|//).*|(?:^|\s)#.*")
_VARIABLE = re.compile(
    r"\$\$?\{(?P<braced>\w+)(?::?[-=](?P<fallback>[^{}$]*))?\}|\$\$?(?P<plain>[A-Za-z_]\w*)|%\(ENV_(?P<ini>\w+)\)s"
    r"|\{\{.*?\}\}|\{%.*?%\}|\$\{.*?\}|\$\(.*?\)|\$[@*\d]|%\(\w+\)\w|%[iI]\b|<%.*?%>"
)
_END = re.compile(r"""\s\d?>|[;&|<>`)}]|\\n|,\s*["']?\w+["']?:\s""")
_SEPARATOR = re.compile(r"""["']\s*,|,(?=\s|$|["'])|[\[\]]|\\(?=\s|$)""")
_FLAGS = (
    *("--daemon", "--once", "--stop-when-empty", "--force", "--json"),
    *("--quiet", "--silent", "--verbose", "--ansi", "--no-ansi", "--no-interaction"),
)
# Stand in the text for a value that cannot be worked out, and around the variable that a value rests on.
_HOLE, _MARK = "\0", "\1"
_MOST_LINES = 40


class Command(NamedTuple):
    at: Spot
    is_horizon: bool = False
    # Each is UNSET where the command leaves it to config/queue.php.
    connection: Setting = UNSET
    queues: Setting = UNSET


def commands(path: str, text: str) -> Iterator[Command]:
    lines = [_COMMENT.sub("", line).rstrip() for line in text.split("\n")]
    for number, line in enumerate(lines):
        for found in _COMMAND.finditer(line):
            if _starts_it(lines, number, found):
                pieces = [line[found.end() :], *_continuation(lines, number, ".y" in path)]
                rest = _VARIABLE.sub(lambda variable: _expanded(variable, lines), " ".join(pieces))
                named = (n for n in range(number, number + len(pieces)) if "--queue" in lines[n])
                at = Spot(path, next(named, number) + 1)
                if command := read_arguments(_END.split(rest)[0], at):
                    yield Command(at, is_horizon=True) if found[0] == "horizon" else command


def read_arguments(text: str, at: Spot) -> Command | None:
    """What follows `queue:work`. None if it names an environment that is not production."""
    given = re.sub(r"""\\?["']""", "", _SEPARATOR.sub(" ", text)).split()
    options: dict[str, str] = {}
    positional = []
    while given:
        word = given.pop(0)
        name, equals, value = word.partition("=")
        if name.startswith("--"):
            takes_next = not equals and name not in _FLAGS and given and not given[0].startswith("-")
            options[name] = given.pop(0) if takes_next else value
        elif not word.startswith("-"):
            positional.append(word)
    if not is_for_production(options.get("--env", "")):
        return None
    # A variable that stands alone may hold options as well.
    queues = options.get("--queue", _HOLE if any(_HOLE in word for word in positional) else "")
    return Command(at, False, _setting(positional[0] if positional else "", at), _setting(queues, at))


def as_argument(setting: Setting) -> str:
    """A value as `read_arguments` takes it."""
    marks = "".join(f"{_MARK}{name}{_MARK}" for name in sorted(setting.variables))
    return _HOLE if setting.text is None or (marks and not setting.text) else setting.text + marks


def _setting(word: str, at: Spot) -> Setting:
    pieces = word.split(_MARK)
    return UNKNOWN if _HOLE in word else Setting("".join(pieces[::2]), frozenset(pieces[1::2]), at)


def _starts_it(lines: list[str], number: int, found: re.Match[str]) -> bool:
    line = lines[number]
    before = line[: found.start()][-400:]
    is_written_to_file = re.search(r">\s*[^&\s]|\btee\b|\bcrontab\b", line[found.end() :])
    if _ONLY_MENTIONS.search(before) or (_PRINTS.search(before) and not is_written_to_file):
        return False
    if _AFTER_ARTISAN.search(" ".join([*lines[max(0, number - 2) : number], before])[-400:]):
        return True
    # Artisan may be in a variable, or be the image's entry point.
    return found[0] != "horizon" and bool(_AFTER_VARIABLE.search(before) or _FIRST_ARGUMENT.fullmatch(before))


def _continuation(lines: list[str], number: int, is_yaml: bool) -> Iterator[str]:
    """The arguments on later lines: after a backslash, in a list or a folded string, or under `args:`."""
    previous = lines[number]
    in_list = bool(re.fullmatch(r"""\s*- +["']?queue:\w+["']?""", previous))
    indent = _indent(previous)
    for line in lines[number + 1 : number + _MOST_LINES]:
        text = line.strip()
        more = re.match(r"""(?:"?args"?\s*[:=]|CMD\b)\s*""", text)
        is_item = in_list and text.startswith("- ") and _indent(line) == indent
        is_folded = is_yaml and _indent(line) >= indent and re.fullmatch(r"[\w-]+(?: --.*)?|\{\{.*", text)
        if more and not _COMMAND.search(text):
            text, in_list, indent = text[more.end() :], True, -1
        elif is_item or (indent < 0 and text.startswith("- ")):
            text, indent = text[2:], _indent(line)
        elif text.startswith(("]", "---")):
            text = ""
        elif text and not (previous.endswith(("\\", "[")) or text.startswith("--") or is_folded):
            is_element = previous.endswith(",") and not re.match(r"""["']?\w+["']?\s*[:=]""", text)
            if not is_element:
                return
        yield text
        previous = line if line.strip() else previous


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _expanded(variable: re.Match[str], lines: list[str]) -> str:
    """A variable's fallback, or the one value that the same file gives it."""
    name = variable["braced"] or variable["plain"] or variable["ini"]
    if not name:
        return _HOLE
    assignment = re.compile(rf"""(?:^|[\s"']){name}(?:=|: +|\s*$)("[^"]*"|'[^']*'|[^\s"']*)""")
    given = {found[1].strip("\"'") for line in lines if name in line for found in assignment.finditer(line)}
    if not given and variable["fallback"]:
        return as_argument(Setting(variable["fallback"].strip("\"'"), frozenset([name])))
    value = given.pop() if len(given) == 1 else ""
    return _VARIABLE.sub(lambda inner: _expanded(inner, []), value) or _HOLE

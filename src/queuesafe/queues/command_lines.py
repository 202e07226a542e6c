"""Finds `queue:work` in a script or a deployment file.

Such files are often templates that no parser takes, so this goes by lines and words.
"""

import re
from collections.abc import Iterator

from queuesafe.change.worker_files import is_only_another_environment, words
from queuesafe.laravel.framework.configuration import UNKNOWN, Setting, Spot
from queuesafe.queues.work_command import WorkCommand, as_argument, read_arguments

_COMMAND = re.compile(r"(?<![\w:./-])(?:queue:(?:work|listen)|horizon)(?![\w:./=-])")
_AFTER_ARTISAN = re.compile(
    r"""(?:artisan|\$\{?\w*artisan\w*\}?)(?:[\s"',\[\]\\-]|args:|--?\w\S*+)*$""", re.I
)
_AFTER_VARIABLE = re.compile(r"""(?:\$\w+|\})["']?\s+$""")
_FIRST_ARGUMENT = re.compile(r"""\s*(?:-|"?(?:args|command|cmd)"?\s*[:=]?)?[\s"'\[]*""", re.I)
_ONLY_MENTIONS = re.compile(
    r"""\b(?:p?grep|pkill|killall|sail)\b(?:(?!\|\|)[^;&])*$|^[\s-]*(?:description|name)\s*[:=]""", re.I
)
_SWITCHED_OFF = re.compile(
    r"\s*(?:autostart\s*[=:]\s*(?:false|no|off|0)|numprocs\s*[=:]\s*0)(?:\s+;.*)?", re.I
)
# What starts a command again once it has ended: a setting beside it, or the line or block that it stands in.
_RESTARTS = re.compile(
    r"""\s*(?:autorestart\W+(?:true|yes|on|1)|restart(?:Policy)?\W+(?:always|unless-stopped)"""
    r"|kind:\s*(?:CronJob|Deployment|StatefulSet)|(?:schedule|cron|cron_restart)\s*[:=])",
    re.I,
)
_REPEATS = re.compile(
    r"""(?:^|["'\s])(?:(?:[\d*][\d*/,-]*\s+){2}(?:[\w*/,-]+\s+){3}|@(?:hourly|daily|weekly)\s)"""
    r"|\bwhile\s+(?:true|:|\[|sleep)|^\s*(?:crons?|workers?|queue)\s*[:=]"
)
_PRINTS = re.compile(r"""\b(?:echo|printf|log|info)\s+(?:-\w\s+)?(?:"[^"]*|'[^']*|[^"';&|]*)$""")
_COMMENT = re.compile(r"^\s*(?:;|//).*|(?:^|\s)#.*")
_VARIABLE = re.compile(
    r"\$\$?\{(?P<braced>\w+)(?::?[-=](?P<fallback>[^{}$]*))?\}|\$\$?(?P<plain>[A-Za-z_]\w*)|%\(ENV_(?P<ini>\w+)\)s"
    r"|\{\{.*?\}\}|\{%.*?%\}|\$\{.*?\}|\$\(.*?\)|\$[@*\d]|%\(\w+\)\w|%[iI]\b|<%.*?%>"
    r"|(?<=[=,])[A-Z]+_[A-Z_]+\b"  # A template's bare placeholder, as in `--queue=QUEUE_MAIL`.
)
_END = re.compile(r"""\s\d?>|[;&|<>`)]|(?<![\w-])\}|\\n|,\s*["']?\w+["']?:\s""")
_KEY = re.compile(r"[\s-]*(?P<name>\w[\w-]*):(?!\S)")
# A Supervisor program, or a Dockerfile's stage.
_SECTION = re.compile(r"(?:\[program:|FROM\s.*\s[Aa][Ss]\s+)([\w.-]+)|FROM\s|\[\w")
_PROFILE = re.compile(r"""\s*profiles:\s*\[["']?([\w-]+)["']?\]""")
_ARGUMENTS_OF = {"command": "args", "entrypoint": "command"}
_MOST_LINES = 40


def commands(path: str, text: str) -> Iterator[WorkCommand]:
    lines = uncommented(text)
    for number, line in enumerate(lines):
        for found in _COMMAND.finditer(line):
            if not _starts_it(lines, number, found) or _is_switched_off(lines, number):
                continue
            pieces = [line[found.end() :], *_continuation(lines, number, ".y" in path)]
            given = " ".join([*pieces, *(_arguments_beside(lines, number) if ".y" in path else ())])
            rest = _VARIABLE.sub(lambda variable: _expanded(variable, lines), given)
            named = (n for n in range(number, number + len(pieces)) if "--queue" in lines[n])
            command = read_arguments(_END.split(rest)[0], Spot(path, next(named, number) + 1))
            if command and not _is_for_another_environment(lines, number, command):
                yield command._replace(
                    kind="horizon" if found[0] == "horizon" else "command",
                    runs_once=command.runs_once and not is_repeated(path, lines, number),
                )


def uncommented(text: str) -> list[str]:
    return [_COMMENT.sub("", line).rstrip() for line in text.split("\n")]


def is_repeated(path: str, lines: list[str], number: int) -> bool:
    """Whether cron, a loop or a process manager runs a line again and again."""
    parents, settings = _surroundings(lines, number)
    # s6 and runit restart a script called `run`, and pm2 all that its ecosystem file lists.
    is_service = path.endswith("/run") or not {"cron", "crontab", "ecosystem"}.isdisjoint(words(path))
    return is_service or any(map(_REPEATS.search, parents)) or any(map(_RESTARTS.match, settings))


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


def _is_switched_off(lines: list[str], number: int) -> bool:
    """Whether it belongs to a program that Supervisor does not start."""
    return any(map(_SWITCHED_OFF.fullmatch, _surroundings(lines, number)[1]))


def _is_for_another_environment(lines: list[str], number: int, command: WorkCommand) -> bool:
    """By the name of its program, service, profile or stage, unless that is the name of its queue."""
    parents, settings = _surroundings(lines, number)
    sections = (found[1] or "" for line in lines[number::-1] if (found := _SECTION.match(line)))
    # Another service may take over one that has an anchor.
    keys = (key["name"] for line in parents if (key := _KEY.match(line)) and " &" not in line)
    profiles = (found[1] for line in settings if (found := _PROFILE.fullmatch(line)))
    queues = {*words((command.queues.text or "").replace(",", " "))}
    names = (next(sections, ""), *keys, *profiles)
    return any(is_only_another_environment({*words(name)} - queues) for name in names)


def _surroundings(lines: list[str], number: int) -> tuple[list[str], list[str]]:
    """A line with those that it is nested in, and the other lines of their blocks or of its INI section."""
    parents, settings = [lines[number]], []
    for step, end in ((-1, -1), (1, len(lines))):
        depth = _indent(lines[number])
        for line in filter(None, (lines[n] for n in range(number + step, end, step))):
            if line.lstrip().startswith(("[", "---")):
                break
            if _indent(line) < depth and step < 0:
                parents.append(line)
            if _indent(line) <= depth:
                settings.append(line)
                depth = _indent(line)
    return parents, settings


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


def _arguments_beside(lines: list[str], number: int) -> Iterator[str]:
    """Those under another key of the same container, in whichever order: `args:`, or Compose's `command:`."""
    keys = ((at, _KEY.match(lines[at])) for at in range(number, -1, -1))
    start, own = next(((at, key) for at, key in keys if key), (0, None))
    if not own or own["name"] not in _ARGUMENTS_OF:
        return
    column = own.start("name")
    while not lines[start][:column].strip() and start:  # Up to the container's own dash or name.
        start -= 1
    for at in range(start, len(lines)):
        if at > start and lines[at][:column].strip():
            return
        if lines[at][column:].startswith(f"{_ARGUMENTS_OF[own['name']]}:"):
            block = ["", " " * column + "args:" + lines[at].partition(":")[2], *lines[at + 1 :]]
            yield from _continuation(block, 0, True)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _expanded(variable: re.Match[str], lines: list[str]) -> str:
    """A variable's fallback, or the one value that the same file gives it."""
    name = variable["braced"] or variable["plain"] or variable["ini"]
    if not name:
        return as_argument(UNKNOWN)
    assignment = re.compile(rf"""(?:^|[\s"']){name}(?:=|: +|\s*$)("[^"]*"|'[^']*'|[^\s"']*)""")
    given = {found[1].strip("\"'") for line in lines if name in line for found in assignment.finditer(line)}
    if not given and variable["fallback"]:
        return as_argument(Setting(variable["fallback"].strip("\"'"), frozenset([name])))
    value = given.pop() if len(given) == 1 else ""
    return _VARIABLE.sub(lambda inner: _expanded(inner, []), value) or as_argument(UNKNOWN)

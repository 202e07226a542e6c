"""What starts a worker, and the connection and queues among the arguments of `queue:work`."""

import re
from typing import Literal, NamedTuple

from queuesafe.change.worker_files import is_for_production
from queuesafe.laravel.framework.configuration import UNKNOWN, UNSET, Setting, Spot

_SEPARATOR = re.compile(r"""["']\s*,|,(?=\s|$|["'])|[\[\]]|\\(?=\s|$)""")
ENDS_BY_ITSELF = ("--once", "--stop-when-empty")
_FLAGS = (
    *(*ENDS_BY_ITSELF, "--daemon", "--force", "--json"),
    *("--quiet", "--silent", "--verbose", "--ansi", "--no-ansi", "--no-interaction"),
)
# Stand in the text for a value that cannot be worked out, and around the variable that a value rests on.
_HOLE, _MARK = "\0", "\1"
# Laravel does not trim the names in `--queue="a, b"`, so their spaces are kept.
_QUOTED_QUEUES, _SPACE = re.compile(r"""--queue[= ](["'])[^"'\s][^"']*\1"""), "\2"


WorkerKind = Literal["command", "horizon", "vapor"]


class WorkCommand(NamedTuple):
    at: Spot
    kind: WorkerKind = "command"
    # Each is UNSET where the command leaves it to config/queue.php.
    connection: Setting = UNSET
    queues: Setting = UNSET
    # Whether only some installations run it.
    is_optional: bool = False
    # Whether it ends by itself, and nothing around it starts it again.
    runs_once: bool = False
    # What `--environment` or `--env` gives, which tells Horizon which supervisors to start.
    environment: Setting = UNSET


def read_arguments(text: str, at: Spot) -> WorkCommand | None:
    """What follows `queue:work`. None if it names an environment that is not production."""
    text = _QUOTED_QUEUES.sub(lambda found: found[0].replace(", ", f",{_SPACE}"), text)
    given = re.sub(r"""\\?["']""", "", _SEPARATOR.sub(" ", text)).split()
    options: dict[str, str] = {}
    positional = []
    while given:
        word = given.pop(0)
        name, equals, value = word.partition("=")
        name = name.partition(_MARK)[0]  # A line that rests on a variable ends in its mark.
        if name.startswith("--"):
            takes_next = not equals and name not in _FLAGS and given and not given[0].startswith("-")
            options[name] = given.pop(0) if takes_next else value
        elif not word.startswith("-"):
            positional.append(word)
    environment = options.get("--environment", options.get("--env", ""))
    if not is_for_production(environment):
        return None
    # A variable that stands alone may hold options as well.
    queues = options.get("--queue", _HOLE if any(_HOLE in word for word in positional) else "")
    return WorkCommand(
        at,
        connection=_setting(positional[0] if positional else "", at),
        queues=_setting(queues, at),
        runs_once=any(flag in options for flag in ENDS_BY_ITSELF),
        environment=_setting(environment, at),
    )


def as_argument(setting: Setting) -> str:
    """A value as `read_arguments` takes it."""
    marks = "".join(f"{_MARK}{name}{_MARK}" for name in sorted(setting.variables))
    return _HOLE if setting.text is None or (marks and not setting.text) else setting.text + marks


def _setting(word: str, at: Spot) -> Setting:
    pieces = word.replace(_SPACE, " ").split(_MARK)
    return UNKNOWN if _HOLE in word else Setting("".join(pieces[::2]), frozenset(pieces[1::2]), at)

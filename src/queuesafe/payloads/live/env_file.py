"""A Laravel .env, read as Laravel reads it."""

import os
import re

from dotenv.parser import parse_stream

from queuesafe.errors import CannotCheck

_WORDS = {"null": "", "empty": "", "false": "", "true": "1"}


def read_env_file(path: str) -> dict[str, str]:
    """A variable of this process wins over the file's. Null and false are empty."""
    values: dict[str, str] = {}
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        for name, value, (text, line), is_broken in parse_stream(file):
            if "\0" in text:
                raise CannotCheck(f"{path} is not UTF-8 text; save it as UTF-8.")
            if is_broken:
                line += text[: len(text) - len(text.lstrip())].count("\n")
                raise CannotCheck(f"line {line} of {path} is not `NAME=value`; mend it and run again.")
            if name and value is not None:
                if not text.partition("=")[2].lstrip().startswith("'"):
                    value = re.sub(r"\$\{([\w.]+)\}", lambda v: (values | os.environ).get(v[1], v[0]), value)
                values[name] = value
    values |= {name: os.environ[name] for name in os.environ if name in values or _is_laravels(name)}
    return {name: _WORDS.get(value.lower().strip("()"), value) for name, value in values.items()}


def _is_laravels(name: str) -> bool:
    return name.startswith(("APP_", "DB_", "REDIS_", "QUEUE_", "HORIZON_"))

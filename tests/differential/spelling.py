"""Pieces of PHP text."""

import re
from textwrap import indent

_FRAMEWORK = (
    *(r"Bus\Queueable", r"Contracts\Queue\ShouldQueue", r"Foundation\Bus\Dispatchable"),
    *(r"Queue\SerializesModels", r"Support\Facades\Bus", r"Support\Facades\Queue"),
    r"Support\Facades\Event",
)


def block(heading, lines):
    return "\n".join([heading, "{", *(indent(line, "    ") for line in lines), "}"])


def php_file(namespace, text):
    words = set(re.findall(r"\w+", text))
    imports = "".join(f"use Illuminate\\{name};\n" for name in _FRAMEWORK if name.split("\\")[-1] in words)
    return f"<?php\n\nnamespace {namespace};\n\n{imports}\n{text}\n"

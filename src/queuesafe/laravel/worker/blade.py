"""A Blade view as plain PHP statements, so that its branches can be followed as a method's are."""

import re
from collections.abc import Callable

_TOKEN = r"""(?sx)
    \{\{--.*?--\}\} | @verbatim\b.*?@endverbatim | @\{\{.*?\}\} | @@\w+
  | (?:<\?php\b | @php\b(?!\s*\()) (?P<code>.*?) (?:\?> | @endphp | \Z)
  | <\?=(?P<short>.*?);?\s*\?> | \{!!(?P<raw>.*?)!!\} | \{\{(?P<echo>.*?)\}\}
  | (?<=\s):(?:[\w.:-]+="(?P<bound>[^"]*\$[^"]*)" | (?P<same>\$\w+))
  | \B@(?P<directive>\w+)(?P<opening>[ \t]*\()?
"""
_IN_ARGUMENTS = r"""(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[()]"""
# What each block starts with. `@endNAME` closes it.
_BLOCKS = {
    "if": "if ({})",
    "unless": "if (!({}))",
    "isset": "if (isset({}))",
    "empty": "if (empty({}))",
    "foreach": "foreach ({})",
    "forelse": "foreach ({})",
    "for": "for ({})",
    "while": "while ({})",
    "switch": "switch ({})",
}
_INCLUDES = {"extends": 0, "include": 0, "includeif": 0, "includewhen": 1, "includeunless": 1}


def as_php(view: str, include: Callable[[str, str], str]) -> str:
    """`include` is given the name of an included view, empty if it is computed, and the data passed to it."""
    code: list[str] = []
    layouts: list[str] = []
    blocks: list[str] = []
    at, token = 0, re.compile(_TOKEN)
    closed = set(re.findall(r"@end(\w+)", view.lower()))
    while found := token.search(view, at):
        at = found.end()
        if found["directive"]:
            given, at = _arguments(view, at) if found["opening"] else ("", at)
            name = found["directive"].lower()
            if name in _INCLUDES or name == "includefirst":
                (layouts if name == "extends" else code).append(_include(name, given, include))
            else:
                code.append(_directive(name, given, blocks, closed))
        elif found.lastgroup:
            text = found[found.lastgroup]
            code.append(text if found.lastgroup == "code" else f"echo {text};" if "$" in text else "")
    return "\n".join([*code, "}" * len(blocks), *layouts])


def names_in_includes(view: str) -> set[str]:
    """All that a view may include or extend, without a package's prefix. Far quicker than `as_php`."""
    directives = " ".join(re.findall(r"@(?:include|extends)[^@<]*", view))
    return set(re.findall(r"""([\w./-]++)['"]""", directives))


def _directive(name: str, given: str, blocks: list[str], closed: set[str]) -> str:
    if name in _BLOCKS and given:
        blocks.append(name)
        return _BLOCKS[name].format(given) + " {"
    if name.startswith("end"):
        is_open = blocks and (name[3:] == blocks[-1] or (name == "endif" and blocks[-1] != "foreach"))
        return "}" if is_open and blocks.pop() else ""
    if blocks and name.startswith("else"):
        return (
            "} else {" if name == "else" else f"}} elseif ({given if name == 'elseif' else 'unknown()'}) {{"
        )
    if name == "empty" and blocks[-1:] == ["forelse"]:
        return "} if (unknown()) {"
    if name in ("case", "default") and blocks[-1:] == ["switch"]:
        return f"case {given}:" if given else "default:"
    if name in ("break", "continue") and blocks:
        return f"if ({given}) {name};" if given else f"{name};"
    statement = f"{given};" if name == "php" else f"show({given});" if "$" in given else ""
    # Such as `@auth` and `@can`, or a condition of the app's own.
    if name in ("hassection", "sectionmissing") or (
        not name.startswith(("section", "push", "slot", "php")) and name in closed
    ):
        blocks.append(name)
        return f"{statement} if ({'true' if name == 'component' else 'unknown()'}) {{"
    return statement


def _include(name: str, given: str, include: Callable[[str, str], str]) -> str:
    condition = r"(.*?),\s*" if _INCLUDES.get(name) else "()"
    found = re.fullmatch(rf"""(?s)\s*{condition}['"]([\w./:-]+)['"]\s*(?:,(.*))?""", given)
    if found is None:
        return include("", "")
    statement = f"show({found[3] or ''}); {include(found[2], found[3] or '')}"
    return f"if ({'!' * (name == 'includeunless')}({found[1]})) {{ {statement} }}" if found[1] else statement


def _arguments(view: str, start: int) -> tuple[str, int]:
    """The text up to the closing parenthesis, and where that ends."""
    depth = 1
    for found in re.compile(_IN_ARGUMENTS).finditer(view, start):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if not depth:
            return view[start : found.start()], found.end()
    return "", start

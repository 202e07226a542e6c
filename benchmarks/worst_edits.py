"""Finds the most used classes of each kind, and one-line edits that have to be followed up."""

import re
from collections import Counter

_HEADING = rb"(?m)^(?:final |abstract |readonly )*(class|trait|enum|interface) (\w+)([^{]*)\{"
_PROPERTY = _HEADING, rb"\g<0>\n    public int $addedCount;"
_RENAMED = rb"(?m)^(?:final |abstract |readonly )*(?:class|trait|enum|interface) \w+", rb"\g<0>Renamed"
_RELATION = rb"(function \w+)(\(\)[^{;]*\{\s*return \$this->(?:belongsTo|hasMany))", rb"\1Renamed\2"
_METHOD = rb"(public function (?!__)\w+)\(", rb"\1Renamed("
_CASE = rb"(?m)^\s*case \w+", rb"\g<0>Renamed"
EDITS = {
    "model": {"a relation renamed": _RELATION, "renamed": _RENAMED},
    "trait": {"a property added": _PROPERTY, "a method renamed": _METHOD},
    "enum": {"a case renamed": _CASE},
    "base class": {"a property added": _PROPERTY, "a method renamed": _METHOD},
    "other class": {"a property added": _PROPERTY, "renamed": _RENAMED},
}


def worst_edits(sources, each):
    """A label, a path and its new content, for the `each` most used classes of each kind."""
    named, extended = Counter(), Counter()
    for text in sources.values():
        named.update(set(re.findall(rb"\b[A-Z]\w+", text)))
        extended.update(re.findall(rb"\bextends (\w+)", text))
    ranked = {kind: [] for kind in EDITS}
    for path, text in sources.items():
        if heading := re.search(_HEADING, text):
            kind, name = _kind(path, heading, extended), heading[2]
            ranked.get(kind, []).append(
                ((extended if kind == "base class" else named)[name], name.decode(), path)
            )
    for kind, classes in ranked.items():
        for count, name, path in sorted(classes, reverse=True)[:each]:
            for label, (pattern, replacement) in EDITS[kind].items():
                edited, done = re.subn(pattern, replacement, sources[path], count=1)
                if done:
                    yield f"{kind} {name}, in {count} files: {label}", path, edited


def _kind(path, heading, extended):
    if heading[1] != b"class":
        return heading[1].decode()
    if "/Models/" in path or re.search(rb"extends (?:Model|Authenticatable)\b", heading[3]):
        return "model"
    return "base class" if extended[heading[2]] else "other class"

"""Before/after pairs in a short form. CONTRIBUTING.md describes it."""

import re
from typing import NamedTuple
from unittest.mock import patch

from queuesafe.check.examine import find_findings
from queuesafe.git.snapshot import compare
from queuesafe.settings import Settings
from tests.support.php import COMPOSER

_EDIT = re.compile("«(.*?)→(.*?)»", re.DOTALL)
_FRAMEWORK = {
    name.rpartition("\\")[2]: f"Illuminate\\{name}"
    for name in r"""
    Bus\Batchable Contracts\Broadcasting\ShouldBroadcast Contracts\Queue\ShouldBeUnique
    Contracts\Queue\ShouldQueue Database\Eloquent\Model Foundation\Bus\Dispatchable Foundation\Queue\Queueable
    Mail\Mailable Notifications\Notifiable Notifications\Notification Queue\SerializesModels Support\Carbon
    Support\Collection Support\Facades\Bus Support\Facades\Context Support\Facades\Event Support\Facades\Mail
    Support\Facades\Queue Support\ServiceProvider
    """.split()  # noqa: SIM905
}


class Case(NamedTuple):
    name: str
    expected: list[str]
    before: dict[str, str]
    after: dict[str, str]


def read_cases(text):
    for block in re.split(r"(?m)^=== ", text)[1:]:
        name, _, rest = block.partition("\n")
        expected = re.findall(r"(?m)^> (.*)$", rest)
        yield Case(name, expected, *sides(re.sub(r"(?m)^> .*\n", "", rest)))


def sides(text):
    return [_files(_EDIT.sub(side, text)) for side in (r"\1", r"\2")]


def _files(text):
    _, *pieces = re.split(r"(?m)^--- (.*)\n", text)
    sections = {name: body for name, body in zip(pieces[::2], pieces[1::2], strict=True) if body.strip()}
    classes = {n.rpartition("/")[2]: "App\\" + n.replace("/", "\\") for n in sections if "." not in n}
    files = {"composer.json": COMPOSER}
    for name, body in sections.items():
        if "." in name:
            files[name] = body
            continue
        folder, _, own = name.rpartition("/")
        known = {short: full for short, full in (_FRAMEWORK | classes).items() if short != own}
        imports = [
            f"use {full};\n" for short, full in known.items() if re.search(rf"(?<![\\\w]){short}\b", body)
        ]
        namespace = "\\".join(["App", *filter(None, folder.split("/"))])
        files[f"app/{name}.php"] = f"<?php\n\nnamespace {namespace};\n\n{''.join(imports)}\n{body}"
    return files


def findings_between(repo, before, after, settings=Settings()):  # noqa: B008
    """In this process, which must be in the repository's folder."""
    return find_findings(change_of(repo, before, after), settings)


def change_of(repo, before, after):
    trees = []
    for files, other in ((before, after), (after, before)):
        repo.stage({name: None for name in other if (repo.path / name).exists()} | files)
        trees.append(repo.git("write-tree"))
    return compare(*trees)


def agreed_findings(change, settings=Settings()):  # noqa: B008
    """The findings, which must be the same with no shortcut, and with those that only large projects get."""
    found = find_findings(change, settings)
    exhaustive = find_findings(change, settings._replace(exhaustive=True))
    assert exhaustive == found, f"with no shortcut:\n{exhaustive}\nnormally:\n{found}"
    with (
        patch("queuesafe.laravel.reachability.narrowing.FILES_BEFORE_SURVEY", -1000),
        patch("queuesafe.php.model.library.LAZY_FROM_BYTES", 0),
        patch("queuesafe.php.index.bodies.SHORTEST", 0),
        patch("queuesafe.php.index.words.SCANS_BEFORE_INDEX", 0),
    ):
        hurried = find_findings(change, settings)
    assert hurried == found, f"with every shortcut:\n{hurried}\nnormally:\n{found}"
    return found


def summary(findings):
    return sorted(f"{finding.severity} {finding.rule} {finding.subject}" for finding in findings)

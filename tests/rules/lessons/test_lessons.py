"""Every example and every recipe goes through the checker."""

import re

import pytest

from queuesafe.judging.registry import rule_names
from queuesafe.lessons import lesson_for
from tests.support.php import COMPOSER

FRAMEWORK = [
    r"Illuminate\Bus\Batchable",
    r"Illuminate\Contracts\Database\ModelIdentifier",
    r"Illuminate\Database\Eloquent\Relations\Relation",
    r"Illuminate\Contracts\Mail\Mailer",
    r"Illuminate\Contracts\Queue\ShouldQueue",
    r"Illuminate\Database\Eloquent\Model",
    r"Illuminate\Foundation\Bus\Dispatchable",
    r"Illuminate\Foundation\Queue\Queueable",
    r"Illuminate\Queue\SerializesModels",
    r"Illuminate\Support\Facades\Bus",
]
HEADER = re.compile(r"^// ([\w./-]+\.\w+)( \(deleted\))?\n", re.MULTILINE)
# These concern old workers alone, so they close the gate only for a rolling deploy.
SETTINGS = {"value-ignored": "rolling = true\n"}
FIXED = [
    *("class-removed", "constructor-only-default", "default-changed"),
    *("private-state-lost", "property-renamed", "visibility-changed", "wrong-default"),
]


def files_of(code, lesson):
    """The files of a piece of a lesson, with the first lines that it leaves out."""
    everything = "".join([lesson.before, lesson.after, *(release.code for release in lesson.releases)])
    own = [class_name(path) for path, _ in HEADER.findall(everything) if path.startswith("app/")]
    _, *pieces = HEADER.split(code)
    return {
        path: None if deleted else whole_file(path, text, {*FRAMEWORK, *own})
        for path, deleted, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    }


def class_name(path):
    return "A" + path[1:].removesuffix(".php").replace("/", "\\")


def whole_file(path, text, classes):
    if not path.startswith("app/"):
        return text.rstrip() + "\n"
    namespace = class_name(path).rpartition("\\")[0]
    imports = [
        f"use {name};\n"
        for name in sorted(classes)
        if name.rpartition("\\")[0] != namespace and name.rpartition("\\")[2] in re.findall(r"\w+", text)
    ]
    return f"<?php\n\nnamespace {namespace};\n\n{''.join(imports)}\n{text.rstrip()}\n"


def start(repo, rule):
    lesson = lesson_for(rule)
    settings = {"queuesafe.toml": SETTINGS.get(rule, "")}
    repo.commit({"composer.json": COMPOSER, **settings, **files_of(lesson.before, lesson)})
    return lesson


def blocking_rules(repo, files):
    repo.commit(files)
    return [found["rule"] for found in repo.findings("--base", "HEAD~", "--head", "HEAD") if found["blocks"]]


@pytest.mark.parametrize("rule", rule_names())
def test_the_example_gives_its_rule_and_no_other(repo, rule):
    lesson = start(repo, rule)
    assert set(blocking_rules(repo, files_of(lesson.after, lesson))) == {rule}


@pytest.mark.parametrize("rule", rule_names())
def test_the_recipe_passes_except_where_it_asks_for_a_plan(repo, rule):
    lesson = start(repo, rule)
    assert lesson.releases
    assert not any(release.needs_plan for release in lesson.releases[:-1])
    for release in lesson.releases:
        found = blocking_rules(repo, files_of(release.code, lesson))
        assert bool(found) == release.needs_plan, (release.step, found)


@pytest.mark.parametrize("rule", FIXED)
def test_fix_mends_the_example(repo, rule):
    lesson = start(repo, rule)
    assert "`queuesafe fix` makes this edit" in " ".join(lesson.releases[0].step.split())
    repo.write(files_of(lesson.after, lesson))
    confirmed = ["--accept", "Report"] * ("once you confirm" in lesson.releases[0].step)
    assert repo.queuesafe("fix", *confirmed).returncode == 0
    assert blocking_rules(repo, {}) == []

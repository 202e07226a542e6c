"""A class that an edit names is imported, unless its short name is taken."""

import pytest

from queuesafe.fix.patch import Edit, applied
from queuesafe.php.model.imports import imported
from queuesafe.php.model.source import Source
from tests.support.php import PLAIN_JOB, REPORT
from tests.support.project import released

HEADS = {
    "in order": ("use A\\One;\nuse Z\\Two;\n\n", "use A\\One;\nuse Lib\\Str;\nuse Z\\Two;\n\n", "Str"),
    "last": (
        "use A\\One; // why\n\nuse function f;\n",
        "use A\\One; // why\nuse Lib\\Str;\n\nuse function f;\n",
        "Str",
    ),
    "first of all": ("/** A job. */\n", "use Lib\\Str;\n\n/** A job. */\n", "Str"),
    "already": ("use Lib\\{Arr, Str};\n", None, "Str"),
    "by another name": ("use Lib\\Str as TextTools;\n", None, "TextTools"),
    "taken by an import": ("use Other\\Str;\n", None, "\\Lib\\Str"),
    "taken by a neighbour": ("class B extends Str {}\n", None, "\\Lib\\Str"),
}


@pytest.mark.parametrize("case", HEADS)
def test_the_name_is_short_where_it_can_be(case):
    before, after, spelling = HEADS[case]
    file = "<?php\n\nnamespace App;\n\n%sclass Job { const A = %s; }\n"
    source = Source("Job.php", (file % (before, 0)).encode())
    at = source.content.rindex(b"0")
    edited = applied([Edit(source, at, at + 1, imported("Lib\\Str") + "::A")])
    assert edited["Job.php"].decode() == file % (after or before, f"{spelling}::A")


def test_an_alias_follows_strict_types_and_imports_the_new_class(repo):
    renamed = PLAIN_JOB.replace("App\\Jobs", "App\\Exports").replace("class Report", "class ReportJob")
    strict = renamed.replace("<?php\n", "<?php\n\ndeclare(strict_types=1);\n")
    released(repo).write({REPORT: None, "app/Exports/ReportJob.php": strict})
    assert repo.queuesafe("fix").returncode == 0
    head = "<?php\n\ndeclare(strict_types=1);\n\nnamespace App\\Jobs;\n\nuse App\\Exports\\ReportJob;\n\n"
    assert repo.read(REPORT).startswith(head) and "class_alias(ReportJob::class, " in repo.read(REPORT)

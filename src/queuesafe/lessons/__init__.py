"""The lesson of each rule, as `<rule>.toml`. Only `explain` reads them.

`before` and `after` are the edit that gives the finding, and `worker` says what comes of it. Each
`[[release]]` is one step of the safe recipe, which starts from `before`: a `step` in prose, and its `code`.
A last step that retires the old format has `needs_plan = true`.

Code lists the files that change, each below a line `// path` or `// path (deleted)`. A file under app/
leaves out its opening tag, its namespace and its imports.
"""

import tomllib
from importlib.resources import files
from typing import NamedTuple


class RecipeStep(NamedTuple):
    step: str
    code: str = ""
    needs_plan: bool = False


class Lesson(NamedTuple):
    before: str
    after: str
    worker: str
    releases: list[RecipeStep]


def lesson_for(rule: str) -> Lesson:
    data = tomllib.loads(files(__name__).joinpath(f"{rule}.toml").read_text(encoding="utf-8"))
    releases = [RecipeStep(**release) for release in data.pop("release")]
    return Lesson(**data, releases=releases)

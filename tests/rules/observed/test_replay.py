"""Real Laravel still does what each case says that it did."""

import json
import re
import tomllib
from itertools import chain
from pathlib import Path

import pytest

from tests.support.repo import Repo

HERE = Path(__file__).parent
DIRECTIONS = {
    "old_payload_on_new_code": ("old_dispatch", "before", "after"),
    "new_payload_on_old_code": ("new_dispatch", "after", "before"),
}
REPLAYS = [
    pytest.param(case, field, id=f"{case['name']}-{field}")
    for file in sorted(HERE.glob("*.toml"))
    for case in tomllib.loads(file.read_text("utf-8"))["case"]
    for field in DIRECTIONS
    if field in case
]


def project(folder, case, side):
    files = case["both"] | case[side]
    composer = json.loads(files["composer.json"])
    composer["autoload"].setdefault("files", []).insert(0, "replay.php")
    replay = {"composer.json": json.dumps(composer), "replay.php": (HERE / "replay.php").read_bytes()}
    Repo(folder / side).write(files | replay)
    return folder / side


def outcome(laravel, dispatch, writer, reader):
    """In the words of the cases. The writer's own worker shows what the job was meant to do."""
    if not laravel.dispatch(writer, f"{dispatch};"):
        return "nothing is queued"
    [meant] = laravel.work(writer)
    assert meant.error is None
    laravel.dispatch(writer, f"{dispatch};")
    [seen] = laravel.work(reader)
    if seen.error:
        # Each version of Laravel trips over a missing class in a different place.
        is_incomplete = re.search("incomplete (class|object)", seen.error)
        return "fails on an incomplete object" if is_incomplete else seen.error
    now, then = (", ".join(map(spelled, chain(*each.recorded))) for each in (seen, meant))
    return "same result" if now == then else f"no error, but the job sees {now} instead of {then}"


def spelled(value):
    return json.dumps(value, ensure_ascii=False).replace('"', "'")


@pytest.mark.parametrize(("case", "field"), REPLAYS)
def test_the_outcome_is_what_laravel_does(laravel, tmp_path, case, field):
    dispatch, *sides = DIRECTIONS[field]
    laravel.configure({"app.providers.replay": "ReplayProvider"})

    seen = outcome(laravel, case[dispatch], *(project(tmp_path, case, side) for side in sides))

    assert seen == case[field]
    is_harmless = seen in ("same result", "nothing is queued")
    if field == "old_payload_on_new_code":
        assert is_harmless == (case["expect"] == "safe")
    else:
        assert is_harmless != case["rollout"]

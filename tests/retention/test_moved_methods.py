"""A method that moves between a class and its trait or parent is the same method."""

import pytest

from queuesafe.change.edited_uses import code_edit_of
from queuesafe.change.opening import opened
from queuesafe.settings import Settings
from tests.retention.projects import caller
from tests.support.cases import change_of, sides

HOMES = ("class", "trait", "parent")
MOVES = [(old, new) for old in HOMES for new in HOMES if old != new]
GUARDED, UNGUARDED = "$this->data['format'] ?? 'csv'", "$this->data['format']"


def project(home, read, data="['id' => 1, 'format' => 'pdf']"):
    handle = {home: f"function handle() {{ record({read}); }}"}
    return f"""--- Report
class Report extends Base implements ShouldQueue
{{
    use Queueable, Prints;
    function __construct(public array $data) {{}}
    {handle.get("class", "")}
}}
--- Prints
trait Prints {{ {handle.get("trait", "")} }}
--- Base
abstract class Base {{ {handle.get("parent", "")} }}
""" + caller(f"Report::dispatch({data});")


@pytest.mark.parametrize(("old", "new"), [move for move in MOVES if "class" in move])
def test_a_move_alone_changes_no_use(here, old, new):
    change = change_of(here, *(sides(project(home, GUARDED))[0] for home in (old, new)))
    with opened(change, Settings()) as ((base, head, _),):
        assert not code_edit_of(base, head, base.codebase.find("App\\Report")).uses.differing


@pytest.mark.parametrize(("ago", "expected"), [(5, ["breaking array-key-missing"]), (200, [])])
@pytest.mark.parametrize("before", [GUARDED, "$this->data['id']"])
@pytest.mark.parametrize(("old", "new"), MOVES)
def test_a_move_does_not_hide_a_read_that_older_payloads_fail(past, old, new, before, ago, expected):
    past.commit(400, project(old, "$this->data['id']", "['id' => 1]"))
    past.commit(ago, project(old, before))
    assert past.check(project(new, UNGUARDED)).summary == expected

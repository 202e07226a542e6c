"""What the old worker did where a new property is now read."""

import pytest

from queuesafe.change.opening import opened
from queuesafe.git.snapshot import compare
from queuesafe.judging.affected_classes import restorations
from queuesafe.judging.old_meaning import old_meaning
from queuesafe.php.model.spelling import show
from queuesafe.settings import Settings
from tests.support.cases import sides

JOB = """
--- Jobs/Report
class Report implements ShouldQueue {
    use Queueable;
    const KIND = 'pdf';
    public function __construct(public int $id«→, public %s») {}
    public function handle() { %s }
    private function save(int $id, string $as = 'xls') {}
}
"""
FORMAT, FLAG = "string $x = 'csv'", "bool $x = false"


def meaning_in(repo, text):
    trees = []
    for files in sides(text):
        repo.stage(files)
        trees.append(repo.git("write-tree"))
    with opened(compare(*trees), Settings()) as programs:
        for restoration in restorations(programs[0]):
            for arrival in (a for a in restoration.arrivals if a.prop.name == "x"):
                meaning = old_meaning(restoration, arrival)
                return meaning and (show(meaning.value) if meaning.value else "computed")
    raise AssertionError("no class gained $x")


@pytest.mark.parametrize(
    ("parameter", "body", "expected"),
    [
        (FORMAT, "export($this->id, «'pdf'→$this->x»);", "'pdf'"),
        (FORMAT, "export(as: «self::KIND→$this->x», id: 1);", "'pdf'"),
        (FORMAT, "«$kind = 'pdf'; export($kind);→export($this->x);»", "'pdf'"),
        (FORMAT, "$kind = «'pdf'→$this->x»; export($kind);", "'pdf'"),
        (FORMAT, "export(['id' => 1, 'as' => «'pdf'→$this->x»]);", "'pdf'"),
        (FORMAT, 'export("out/{$this->id}.«pdf→{$this->x}»");', "'pdf'"),
        (FORMAT, "export($this->id . «'.pdf'→'.' . $this->x»);", "'pdf'"),
        (FORMAT, "export(«'pdf'→$this->x ?? 'csv'»);", "'pdf'"),
        (FORMAT, "$this->save($this->id«→, $this->x»);", "'xls'"),
        (FORMAT, "export('zip'); export(«'pdf'→$this->x»);", "'pdf'"),
        (FORMAT, "«→if ($this->x === 'pdf') { »pdf();«→ } else { csv(); }»", "'pdf'"),
        ("float $x = 2.5", "wait(«3→$this->x»);", "3.0"),
        ("int $x = 9", "if (size() > «100→$this->x») { split(); }", "100"),
        (FLAG, "«→if ($this->x) { »notify();«→ }»", "true"),
        (FLAG, "export(«'zip'→$this->x ? 'zip' : 'pdf'»);", "true"),
        ("bool $x = true", "«→if ($this->x) { notify(); }» export();", "false"),
        (FLAG, "«→if (! $this->x) { return; }» export();", "true"),
        (FORMAT, "export(«config('reports.format')→$this->x»);", "computed"),
        (FLAG, "if («$this->id > 100→$this->x») { split(); }", "computed"),
        (FORMAT, "export(«'pdf'→$this->x»); store(«'xls'→$this->x»);", "computed"),
        (FORMAT, "export($this->id);«→ note($this->x);»", None),
        (FORMAT, "export($this->id, «→$this->x, »'pdf');", None),
        (FORMAT, "export($this->id«→, $this->x»);", None),
    ],
)
def test_in_a_job(here, parameter, body, expected):
    assert meaning_in(here, JOB % (parameter, body)) == expected


def test_in_the_listener_of_an_event(here):
    text = """
--- Events/Paid
class Paid { public function __construct(public int $id«→, public string $x = 'csv'») {} }
--- Listeners/Receipt
class Receipt implements ShouldQueue { public function handle(Paid $event) { export(«'pdf'→$event->x»); } }
--- routes/web.php
<?php event(new App\\Events\\Paid(1));
"""
    assert meaning_in(here, text) == "'pdf'"

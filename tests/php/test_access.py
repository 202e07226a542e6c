import pytest

from queuesafe.php.body.access import WRITES, classify
from queuesafe.php.model.source import Source


def is_write(statement):
    content = f"<?php class A {{ function f() {{ {statement} done(); }} }}".encode()
    source, at = Source("a.php", content), content.index(b"held")
    return classify(source.node_at(at, at + 4).parent, source).kind in WRITES


@pytest.mark.parametrize(
    "statement",
    [
        "$this->held = 1;",
        "$this->held /* why */ = 1;",
        "$this->held ??= 1;",
        "$this->held <<= 1;",
        "$this->held[] = 1;",
        "$this->held['a;b'][f($c, [1 => 2])] .= 1;",
        '$this->held["{$a}:{$b}"] = 1;',
        "$this->held[match ($a) { default => 1 }] = 1;",
        "$this->held['it\\'s;'] = 1;",
        "$this->held++;",
        "$this->held['a']--;",
        "++$this->held;",
        "[$this->held, $b] = $c;",
        "list('a' => $this->held) = $c;",
        "foreach ($a as $this->held) {}",
    ],
)
def test_writes(statement):
    assert is_write(statement)


@pytest.mark.parametrize(
    "statement",
    ["$this->held->a = 1;", "f($this->held);", "$a = $this->held['b'];", "if ($this->held === 1) {}"],
)
def test_plain_reads(statement):
    assert not is_write(statement)

import pytest

from queuesafe.php.body.access import WRITES, classify, may_be_written
from queuesafe.php.model.source import Source


def by_tree_and_by_text(statement):
    content = f"<?php class A {{ function f() {{ {statement} done(); }} }}".encode()
    source, at = Source("a.php", content), content.index(b"held")
    return classify(source.node_at(at, at + 4).parent, source).kind in WRITES, may_be_written(
        content, at, at + 4
    )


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
def test_the_text_misses_no_write(statement):
    assert by_tree_and_by_text(statement) == (True, True)


@pytest.mark.parametrize(
    "statement",
    ["$this->held->a = 1;", "f($this->held);", "$a = $this->held['b'];", "if ($this->held === 1) {}"],
)
def test_the_text_rules_out_plain_reads(statement):
    assert by_tree_and_by_text(statement) == (False, False)

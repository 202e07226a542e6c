import pytest

from queuesafe.php.index.layout import is_same_code


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("f( $a,$b );", "f(\n    $a,\n    $b,\n);"),
        ("$a = 1; // one", "/* first */ $a = 1; # one"),
        ("/** Sends it. @var int */ $a;", "/** Sends the report.  @var  int */ $a;"),
        ("if ($a) return; b();", "if ($a) { return; } b();"),
        ("if ($a) foreach ($b as $c) d();", "if ($a) { foreach ($b as $c) { d(); } }"),
        ("f(new Report);", "f(new Report());"),
        ("function f() {} const A = 1;", "public function f() {} public const A = 1;"),
    ],
)
def test_a_formatter_leaves_the_code_the_same(was, now):
    assert is_same_code(was.encode(), now.encode())


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("$a = 'x y';", "$a = 'xy';"),
        ("$a = '// x';", "$a = '// y';"),
        ("$a = 'x,]';", "$a = 'x]';"),
        ("f('a', $b);", "f($b, 'a');"),
        ("new Report();", "newReport();"),
        ("$b = - -$a;", "$b = --$a;"),
        ("/** @var int */ $a;", "/** @var string */ $a;"),
        ("#[Queue('a')] class A {}", "#[Connection('a')] class A {}"),
        ("if ($a) b(); c();", "if ($a) { b(); c(); }"),
        ("if ($a) if ($b) c(); else d();", "if ($a) { if ($b) c(); } else d();"),
        ("public function f() {}", "protected function f() {}"),
        ("public $a;", "protected $a;"),
        ("$a = <<<X\n a b\n X;", "$a = <<<X\n a  b\n X;"),
    ],
)
def test_any_other_edit_counts(was, now):
    assert not is_same_code(was.encode(), now.encode())

"""Expressions of constants come to what real PHP makes of them."""

import random

import pytest

from queuesafe.change.opening import opened
from queuesafe.git.revisions import empty_tree
from queuesafe.git.snapshot import compare
from queuesafe.php.body.context import Context
from queuesafe.php.model.spelling import show, spell_string
from queuesafe.settings import Settings
from tests.support.php import COMPOSER

NUMBERS = ("0", "1", "7", "-3", "60", "1_000", "0x1F", "017", "0b101", "2.5", "1e3", "PHP_INT_MAX")
OTHERS = (
    "null",
    "true",
    "FALSE",
    "''",
    "'0'",
    "'a\\'b'",
    '"\\x41\\101\\u{41}\\q"',
    "[]",
    "[1, 'a' => 2]",
    "['1' => 3]",
)
OPERATORS = (
    "+",
    "-",
    "*",
    "/",
    "%",
    "**",
    "<<",
    ">>",
    "&",
    "|",
    "^",
    "<",
    ">=",
    "==",
    ".",
    "===",
    "&&",
    "||",
    "??",
)
TEXTS = ("','", "'a,b'", "' A '", "'1'", "'01'", "'%s-'", "'é'", '"\\0a\\f"')
LISTS = ("['a', 'b', 'a']", "['a', '', null, '0']", "[1, '1', true]", "[3 => 'x', 'k' => 'y']", "['01', '1']")
CALLS = (
    *(f"{name}({{a}})" for name in ("trim", "strval", "strtolower", "strtoupper", "count", "empty")),
    *(f"{name}({{a}})" for name in ("array_values", "array_filter", "array_unique", "filled", "blank")),
    *(f"{name}({{a}})" for name in ("is_null", "is_int", "is_string", "is_array", "is_scalar", "value")),
    *(f"{name}({{a}}, {{b}})" for name in ("implode", "explode", "sprintf", "array_merge", "in_array")),
    *(f"({kind}) {{a}}" for kind in ("int", "float", "string", "bool", "array")),
    *("array_key_exists({a}, {b})", "in_array({a}, {b}, true)", "str_replace({a}, {b}, {c})"),
    *(
        "array_map('trim', {a})",
        "array_map(fn ($x) => $x . {b}, {a})",
    ),
    # value() keeps PHP from refusing a wrong type while it compiles the file.
    *("[...value({a}), {b}]", "[value({a}) => {b}]", "value({a})[value({b})] ?? {c}"),
    *("match ({a}) {{ {b} => 1, default => {c} }}", "~{a}", "{a} + {b}", "{a} === {b}"),
    *("{a} == {b}", "{a} != {b}"),
    *(f"str_{name}({{a}}, {{b}})" for name in ("contains", "starts_with", "ends_with")),
)


def expression(draw, depth):
    if not depth:
        return draw.choice(NUMBERS * 2 + OTHERS)
    a, b, c = (f"({expression(draw, draw.randrange(depth))})" for _ in range(3))
    forms = (f"-{a}", f"!{a}", f"{a} ? {b} : {c}", f"{a} ?: {b}", f"[{a}, 5 => {b}, {c}]", f"[{a}, {b}][1]")
    return draw.choice([*forms, *[f"{a} {draw.choice(OPERATORS)} {b}"] * 12])


def call(draw, depth):
    if not depth:
        return draw.choice(OTHERS + TEXTS + LISTS + ("0", "1", "2.5"))
    a, b, c = (f"({call(draw, draw.randrange(depth))})" for _ in range(3))
    return draw.choice(CALLS).format(a=a, b=b, c=c)


@pytest.mark.parametrize("generate", [expression, call])
def test_every_value_that_is_worked_out_is_the_one_that_php_gives(here, laravel, generate):
    draw = random.Random(0)
    written = [generate(draw, 3) for _ in range(4000)]
    constants = "".join(f"const C{number} = {text};\n" for number, text in enumerate(written))
    commit = here.commit({"composer.json": COMPOSER, "app/All.php": f"<?php class All {{\n{constants}}}"})
    with opened(compare(empty_tree(), commit), Settings()) as [program]:
        declared = program.head.codebase.find("All")
        context = Context(declared.source, declared)
        values = [program.head.evaluator.value(node, context) for node in declared.constants.values()]
    claims = [(text, show(value)) for text, value in zip(written, values, strict=True) if value.exact]
    # An expression that throws is in no deployed class.
    check = "try {{ if (@({}) !== eval({})) echo {}, ' '; }} catch (Error) {{}}"
    checks = (
        check.format(text, spell_string(f"return {value};"), at) for at, (text, value) in enumerate(claims)
    )
    here.write({"claims.php": "<?php " + "\n".join(checks)})

    wrong = laravel.run(here.path, f"require '{here.path}/claims.php';").split()
    assert [claims[int(number)] for number in wrong] == []
    assert len(claims) > 500

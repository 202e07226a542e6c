import math
import random

from queuesafe.fixtures.made import serialize
from queuesafe.php.model.spelling import spell_string, spell_value
from queuesafe.php.model.values import NULL, Value
from tests.support.app import release


def test_php_reads_back_every_value(repo, laravel):
    chance, pieces = random.Random(1), [*b"\0\\'\"${}x07?>\r\n\xff", *"é\u202e".encode()]
    strings = [bytes([byte]) for byte in range(256)] + [b"\\x00\0", "é\u202e".encode()]
    strings += [bytes(chance.choices(pieces, k=6)) for _ in range(2000)]
    values = [
        *(Value("string", text) for text in strings),
        *(Value("int", number) for number in (0, -1, 2**63 - 1, -(2**63))),
        *(Value("float", number) for number in (1.0, -0.0, 1e22, 5e-324, math.inf, -math.inf, math.nan)),
        Value("array", ((Value("int", 1), NULL), (Value("string", b"\0"), Value("array", ())))),
        Value("array", ((Value("int", 0), Value("bool", True)), (Value("int", 1), Value("bool", False)))),
    ]
    spelt = [spell_value(value) for value in values]
    assert all(code.isprintable() for code in spelt)
    release(repo, laravel)
    read = laravel.run(repo.path, f"foreach ([{', '.join(spelt)}] as $v) echo bin2hex(serialize($v)), ' ';")
    assert read.split() == [serialize(value).hex() for value in values]


def test_it_is_spelt_as_a_person_would():
    assert spell_string("Übersicht") == "'Übersicht'"
    assert spell_string("\0App\\Job\0id") == r'"\0App\\Job\0id"'
    assert spell_value(Value("case", ("App\\Format", "Csv"))) == "\\App\\Format::Csv"

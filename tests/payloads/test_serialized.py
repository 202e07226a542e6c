import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queuesafe import limits
from queuesafe.fixtures.made import Made, made, serialize
from queuesafe.php.model.values import NULL, Value
from queuesafe.real_payloads.parts import TellingValues
from queuesafe.real_payloads.serialized import BackReference, EnumCase, Object, Unreadable, unserialize
from queuesafe.real_payloads.splitting import Splitter
from tests.support.app import classes

INTS = st.integers(-(2**63), 2**63 - 1)
TEXTS = st.binary(max_size=8) | st.sampled_from(
    [b'";', b's:1:"a";', b"}", b"chained", b"middleware", b"class"]
)
SCALARS = st.none() | st.booleans() | INTS | st.floats(allow_nan=False) | TEXTS
TREES = st.recursive(SCALARS, lambda inner: st.dictionaries(INTS | TEXTS, inner, max_size=4))
PIECES = st.sampled_from(
    [
        *(b"a:1:{", b"a:2:{", b"}", b"i:0;", b"N;", b"b:1;", b"d:-INF;", b"d:1e;", b"r:1;", b"R:2;", b"r:0;"),
        *(
            b'O:1:"A":1:{',
            b'O:1:"A":0:{}',
            b'C:1:"A":2:{',
            b'E:3:"A:B";',
            b'E:1:"A";',
            b's:1:"',
            b'x";',
            b"9" * 30,
        ),
    ]
)
WRAPPERS = [
    *(
        "Illuminate\\Contracts\\Database\\ModelIdentifier",
        "Illuminate\\Events\\CallQueuedListener",
        "App\\Job",
    ),
    *("Illuminate\\Notifications\\SendQueuedNotifications", "Lorisleiva\\Actions\\Decorators\\JobDecorator"),
    *(
        "Laravel\\SerializableClosure\\Serializers\\Signed",
        "Laravel\\SerializableClosure\\Serializers\\Native",
    ),
]
KEYS = "class id relations collectionClass data method channels notification serializable scope function"
KEYS += " chained middleware"


def as_value(tree):
    if isinstance(tree, dict):
        return Value("array", tuple((as_value(key), as_value(item)) for key, item in tree.items()))
    return NULL if tree is None else Value({bytes: "string"}.get(type(tree), type(tree).__name__), tree)


def parts_of(data):
    known = TellingValues(frozenset([1]), frozenset(), {})
    parts = set()
    Splitter(lambda name: known if name.startswith(b"A") else None).add(unserialize(data), "job", parts)
    return frozenset(parts)


@given(TREES)
def test_what_is_written_is_read(tree):
    assert repr(unserialize(serialize(as_value(tree)))) == repr(tree)


@settings(max_examples=500)
@given(st.lists(PIECES | st.binary(max_size=3), max_size=12).map(b"".join))
def test_any_bytes_are_read_or_refused(data):
    with suppress(Unreadable):
        assert isinstance(parts_of(data), frozenset)


@given(st.sampled_from(WRAPPERS), st.dictionaries(st.sampled_from(KEYS.split()), TREES | st.just(b"App\\A")))
def test_a_wrapper_may_hold_anything(name, members):
    wrapper = made(Made(name, "", tuple((key, as_value(item)) for key, item in members.items())))
    with suppress(Unreadable):
        assert isinstance(parts_of(serialize(wrapper)), frozenset)


@given(TREES, st.data())
def test_no_part_of_a_value_is_read_as_a_whole_one(tree, data):
    whole = serialize(as_value(tree))
    with pytest.raises(Unreadable):
        unserialize(whole[: data.draw(st.integers(0, len(whole) - 1))])


@pytest.mark.parametrize(
    "data",
    [b"a:1:{i:0;" * 100_000, b"a:999999999:{}", b"a:%d:{" % (limits.PAYLOAD_VALUES + 1)],
    ids=["deep", "boastful", "large"],
)
def test_limits(data):
    with pytest.raises(Unreadable, match="limit"):
        unserialize(data)


def test_the_limit_on_depth_holds_across_the_strings_of_a_chain():
    data = b'O:1:"A":0:{}'
    for _ in range(limits.PAYLOAD_DEPTH + 5):
        data = b'O:1:"A":1:{s:7:"chained";a:1:{i:0;s:%d:"%s";}}' % (len(data), data)
    with pytest.raises(Unreadable, match="limit"):
        parts_of(data)


def test_enums_references_and_cycles_as_php_writes_them(repo, laravel):
    repo.write({"composer.json": laravel.versions.composer_json(), **classes("enum Status { case Paid; }")})
    code = r"""$o = new stdClass; $o->self = $o; $n = 5; $paid = App\Status::Paid;
        echo json_encode(serialize([&$n, &$n, $paid, $o, $paid, $o, 'a"b' => 1e100]));"""
    found = unserialize(json.loads(laravel.run(repo.path, code)).encode())
    case = EnumCase(b"App\\Status", b"Paid")
    assert [found[key] for key in (0, 1, 2, 4, b'a"b')] == [5, 5, case, case, 1e100]
    assert type(found[3]) is Object
    assert type(found[5]) is BackReference
    assert found[5].target is found[3].members[b"self"].target is found[3]

import pytest

from queuesafe.php.model.composer import versions


@pytest.mark.parametrize(
    ("constraint", "allows_older", "allows_newer"),
    [
        ("v9.3.1", True, False),
        ("v9.4.0", False, True),
        ("8.x-dev", True, False),
        ("^8.0", True, False),
        ("^9.0", True, True),
        ("^9.4", False, True),
        ("~9.3.0", True, False),
        ("~9.3", True, True),
        ("9.3.*", True, False),
        ("9.*", True, True),
        ("^8.0 || ^10.0", True, True),
        (">=8.0 <9.4.0", True, False),
        (">=8.0,<=9.4", True, True),
        (">= 10", False, True),
        ("8.0 - 9.3", True, False),
        ("*", True, True),
        ("dev-master", False, True),
        ("dev-fix-8 as 8.83.0", True, False),
        ("", False, True),
    ],
)
def test_which_sides_of_9_4_a_constraint_allows(constraint, allows_older, allows_newer):
    span = versions(constraint)
    assert (span.lowest < (9, 4), span.limit > (9, 4)) == (allows_older, allows_newer)

import json
from pathlib import Path

import pytest

from queuesafe.laravel.framework import names, stubs
from queuesafe.php.model.declarations import read_classes
from queuesafe.php.model.source import Source
from tests.support.php import COMPOSER

FILES = sorted(Path(stubs.__file__).parent.glob("*.php"))


def declared_in(file):
    return read_classes(Source(f"<{file.name}>", file.read_bytes()))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_every_class_is_found_in_its_file_and_has_its_parents_and_traits(file):
    for declared in declared_in(file):
        assert not declared.source.unreadable
        assert stubs.stub(declared.name).source.path == f"<{file.name}>"
        assert all(map(stubs.stub, filter(None, [declared.parent, *declared.traits]))), declared


def test_properties_follow_the_version_of_laravel():
    def at(*version):
        return " ".join(prop.name for prop in stubs.properties_in(stubs.stub(names.QUEUEABLE), version))

    chain = "chainConnection chainQueue chainCatchCallbacks"
    assert at(8, 0) == f"connection queue {chain} delay middleware chained"
    assert at(12, 30) == f"connection queue messageGroup delay afterCommit middleware chained {chain}"


def test_real_laravel_declares_the_same_properties_in_the_same_order(laravel, tmp_path):
    (tmp_path / "composer.json").write_text(COMPOSER)
    version = tuple(map(int, laravel.versions.laravel.split(".")))
    wanted = [names.QUEUEABLE, names.BATCHABLE, names.MAILABLE, names.NOTIFICATION]
    code = "$own = fn ($p) => ! $p->isStatic(); echo json_encode(array_map(fn ($name) => array_column("
    code += (
        f"array_filter((new ReflectionClass($name))->getProperties(), $own), 'name'), {json.dumps(wanted)}));"
    )

    real = json.loads(laravel.run(tmp_path, code))

    assert [[prop.name for prop in stubs.properties_in(stubs.stub(name), version)] for name in wanted] == real

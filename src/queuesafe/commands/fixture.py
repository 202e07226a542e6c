"""`queuesafe fixture`: freezes a payload in the base's format, and writes the test that restores it."""

import argparse
import os
import shlex
from itertools import count

from queuesafe.change.opening import opened
from queuesafe.change.scope import FIXTURE_SUFFIX
from queuesafe.commands.revision_flags import add_revision_flags, chosen_change
from queuesafe.errors import CannotCheck
from queuesafe.files import read_file, write_files
from queuesafe.fixtures.build import Builder
from queuesafe.fixtures.made import CannotBuild, serialize
from queuesafe.fixtures.php_test import SUPPORT, php_test, support_file
from queuesafe.fixtures.subject import subject
from queuesafe.fixtures.suite import Suite, suite_of
from queuesafe.git.run import current_folder
from queuesafe.git.snapshot import Snapshot, on_disk
from queuesafe.laravel.framework.revision import Revision
from queuesafe.php.model.imports import is_strict
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import encode
from queuesafe.php.model.values import Value
from queuesafe.real_payloads.fixture_file import FORMAT, Fixture, read_if_valid, to_bytes
from queuesafe.terminal import printable, write

_EXAMPLES = """\
The payload is in the base's format, with made-up values. No file is ever overwritten.

examples:
  queuesafe fixture GenerateReport
  queuesafe fixture 'App\\Jobs\\GenerateReport' --base v2.3.0
  queuesafe fixture app/Jobs/GenerateReport.php"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("name", metavar="CLASS", help="its name at the base, short or in full, or its file")
    add_revision_flags(parser)


def run(args: argparse.Namespace) -> int:
    change, settings = chosen_change(args)
    folder = current_folder()
    with opened(change, settings, folder) as [program]:
        shape = subject(program, args.name, folder)
        source = shape.declared.source
        suite = suite_of([p for p in program.head.codebase.packages if p.holds(source.path)], change.head)
        strict = is_strict(change.head.read(source.path) or source.content)
        try:
            samples = _samples(program.base, shape)
            fixture = Fixture(shape.name, {name: _text(value) for name, value in samples.items()})
        except CannotBuild as reason:
            _, path, _ = _place(suite, shape, None, change.base)
            write(f"{printable(_capture(shape, suite, path))}\n")
            raise CannotCheck(
                f"cannot build a payload of {shape.name}, since {reason}; "
                "capture one with the command above, on a checkout of the base."
            ) from None
    name, path, test_path = _place(suite, shape, fixture, change.base)
    files = {
        f"{suite.fixtures}/{SUPPORT}": support_file(strict),
        path: to_bytes(fixture),
        test_path: encode(php_test(suite, name, path, samples, strict)),
    }
    missing = {path: content for path, content in files.items() if read_file(path) is None}
    write_files(missing)
    for target in missing:
        write(f"Wrote {printable(target)}\n")
    if not missing:
        write(f"Nothing to write: {printable(path)} already holds this format.\n")
        return 0
    runner = "pest" if suite.uses_pest else "phpunit"
    write(f"That is {printable(shape.declared.short)} as {change.base.revision[:7]} stores it.\n")
    write(f"Next: run `vendor/bin/{runner} --filter {printable(name)}`, and commit these files.\n")
    return 0


def _samples(base: Revision, shape: Shape) -> dict[str, Value]:
    """A changed default shows only where it was left out, and a lost value only where it was not."""
    least, most = (Builder(base, shape, in_full).build(shape) for in_full in (False, True))
    return {"full": most} if serialize(least) == serialize(most) else {"defaults": least, "full": most}


def _text(value: Value) -> str:
    try:
        return serialize(value).decode()
    except UnicodeDecodeError:
        raise CannotBuild("it holds bytes that are not UTF-8, which Laravel cannot queue") from None


def _place(suite: Suite, shape: Shape, fixture: Fixture | None, base: Snapshot) -> tuple[str, str, str]:
    """The test's name, the fixture's path and the test's: those of an equal fixture, or else free ones."""
    for number in count(1):
        stem = f"{shape.declared.short}{number if number > 1 else ''}"
        file_name = f"{stem}PayloadTest.php"
        file_name = file_name if file_name.endswith(suite.suffix) else f"{stem}Payload{suite.suffix}"
        path, test_path = f"{suite.fixtures}/{stem}{FIXTURE_SUFFIX}", f"{suite.tests}/{file_name}"
        saved = read_file(path) or base.read(path)
        is_free = saved is None and read_file(path) is None and read_file(test_path) is None
        if is_free or (fixture and read_if_valid(saved) == fixture):
            return file_name.partition(".")[0], path, test_path
    raise AssertionError("the numbers do not run out")


def _capture(shape: Shape, suite: Suite, path: str) -> str:
    """A shell command that writes a fixture, once the user has filled in the arguments."""
    name = f"\\{shape.name}"
    payloads = f'["full" => serialize(new {name}(/* made-up arguments */))]'
    code = f'echo json_encode(["format" => {FORMAT}, "class" => {name}::class, "payloads" => {payloads}]);'
    folder, file = (shlex.quote(os.path.relpath(on_disk(each))) for each in (suite.fixtures, path))
    return f"mkdir -p {folder} && php artisan tinker --execute {shlex.quote(code)} > {file}"

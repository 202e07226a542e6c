"""Seeded Laravel projects, with the shapes that make real ones slow to check."""

import random
import subprocess

FILES, JOBS = 25_000, 2_000
BASE_JOB = "app/Jobs/BaseJob.php"
INNERMOST_VALUE = "app/Values/Value0.php"
_COMPOSER = '{"require": {"laravel/framework": "^12.0"}, "autoload": {"psr-4": {"App\\\\": "app/"}}}'
_TRAIT = "<?php\n\nnamespace App;\n\ntrait Hashes\n{\n    public function hash($id) { return md5($id); }\n}\n"
_BASE = """<?php

namespace App\\Jobs;

use Illuminate\\Contracts\\Queue\\ShouldQueue;
use Illuminate\\Foundation\\Queue\\Queueable;

abstract class BaseJob implements ShouldQueue
{
    use Queueable;

    public string $region = 'eu';
}
"""


def _method(draw, name, collaborator):
    lines = [
        f"        $rows[{step}] = {collaborator}::make($input)->where('status', "
        f"{draw.randrange(99)})->count();\n"
        for step in range(draw.randrange(2, 9))
    ]
    return (
        f"    public function {name}(array $input = []): array\n    "
        f"{{\n{''.join(lines)}\n        return $rows;\n    }}\n"
    )


def _service_name(number):
    return f"App\\Domain{number % 200}\\Service{number}"


def _class(draw, name, heading, constructor, methods):
    namespace, _, short = name.rpartition("\\")
    used = [_service_name(draw.randrange(FILES - JOBS - 1)) for _ in methods]
    imports = "".join(f"use {other};\n" for other in sorted(set(used) - {name}))
    bodies = (
        _method(draw, method, other.rpartition("\\")[2]) for method, other in zip(methods, used, strict=True)
    )
    text = f"<?php\n\nnamespace {namespace};\n\n{imports}\nclass {short}{heading}\n{{\n    {constructor}\n\n"
    return "app" + name[3:].replace("\\", "/") + ".php", text + "\n".join(bodies) + "}\n"


def large_project():
    """25,000 files: 2,000 jobs with one base class, a trait in every tenth class, 12 MB of translations."""
    draw = random.Random(0)
    yield from {"composer.json": _COMPOSER, BASE_JOB: _BASE, "app/Hashes.php": _TRAIT}.items()
    for number in range(JOBS):
        members = f"{_hashes(number)}public function __construct(public int $id) {{}}"
        yield _class(draw, f"App\\Jobs\\Job{number}", " extends BaseJob", members, ["handle", "prepare"])
    for number in range(FILES - JOBS - 1):
        members = f"{_hashes(number)}public function __construct(private int $limit) {{}}"
        if number < JOBS:
            members += f"\n\n    public function send() {{ \\App\\Jobs\\Job{number}::dispatch(1); }}"
        methods = [f"step{step}" for step in range(draw.randrange(2, 12))]
        yield _class(draw, _service_name(number), "", members, methods)
    for language in range(40):
        rows = "".join(
            f"    'text{n}' => 'Hashes of Job{n} wait in the queue ({language})',\n" for n in range(5000)
        )
        yield f"lang/en_{language}/texts.php", f"<?php\n\nreturn [\n{rows}];\n"


def _hashes(number):
    return "" if number % 10 else "use \\App\\Hashes;\n\n    "


def value_objects(count):
    """Each holds the one before it and two drawn at random, and a job holds every tenth."""
    draw = random.Random(0)
    yield from {"composer.json": _COMPOSER, BASE_JOB: _BASE}.items()
    for number in range(count):
        held = (max(number - 1, 0), draw.randrange(count), draw.randrange(count))
        parameters = ", ".join(f"public ?Value{other} $part{n}" for n, other in enumerate(held))
        yield _class(
            draw, f"App\\Values\\Value{number}", "", f"public function __construct({parameters}) {{}}", []
        )
        if number % 10 == 9:
            constructor = f"public function __construct(public \\App\\Values\\Value{number} $value) {{}}"
            yield _class(draw, f"App\\Jobs\\Job{number}", " extends BaseJob", constructor, ["handle"])


def generate(folder, files):
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    stream = ["commit refs/heads/main\ncommitter benchmark <benchmark@example.com> now\ndata 0\n"]
    stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files]
    subprocess.run(
        ["git", "-C", folder, "fast-import", "--quiet", "--date-format=now"],
        input="".join(stream).encode(),
        check=True,
    )
    return folder

"""A large, seeded Laravel project: 25,000 files, of which 2,000 are jobs that extend one base class."""

import random
import subprocess

FILES, JOBS = 25_000, 2_000
BASE_JOB = "app/Jobs/BaseJob.php"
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


def files():
    draw = random.Random(0)
    yield (
        "composer.json",
        '{"require": {"laravel/framework": "^12.0"}, "autoload": {"psr-4": {"App\\\\": "app/"}}}',
    )
    yield BASE_JOB, _BASE
    for number in range(JOBS):
        constructor = "public function __construct(public int $id) {}"
        yield _class(draw, f"App\\Jobs\\Job{number}", " extends BaseJob", constructor, ["handle", "prepare"])
    for number in range(FILES - JOBS - 1):
        methods = [f"step{step}" for step in range(draw.randrange(2, 12))]
        yield _class(
            draw, _service_name(number), "", "public function __construct(private int $limit) {}", methods
        )


def generate(folder):
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    stream = ["commit refs/heads/main\ncommitter benchmark <benchmark@example.com> 0 +0000\ndata 0\n"]
    stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files()]
    subprocess.run(
        ["git", "-C", folder, "fast-import", "--quiet"], input="".join(stream).encode(), check=True
    )
    return folder

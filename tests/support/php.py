"""Small Laravel projects for tests."""

COMPOSER = '{"require": {"laravel/framework": "^13.0"}, "autoload": {"psr-4": {"App\\\\": "app/"}}}\n'
REPORT = "app/Jobs/Report.php"


def job(members, name="Report", reads="$this->id", namespace="App\\Jobs"):
    """A job as `make:job` writes it, which uses SerializesModels."""
    return f"""<?php

namespace {namespace};

use Illuminate\\Contracts\\Queue\\ShouldQueue;
use Illuminate\\Foundation\\Queue\\Queueable;

class {name} implements ShouldQueue
{{
    use Queueable;

    {members}

    public function handle()
    {{
        record({reads});
    }}
}}
"""


PLAIN_JOB = job("public function __construct(public int $id) {}")
BROKEN_JOB = job(
    "public function __construct(public int $id, public string $format = 'csv') {}",
    reads="$this->id, $this->format",
)
# With its default put in, the new statement is off, so `fix` needs no `--accept`.
MENDABLE_JOB = PLAIN_JOB.replace("int $id)", "int $id, public string $format = 'csv')").replace(
    "record(", "if ($this->format !== 'csv') convert($this->format);\n        record("
)

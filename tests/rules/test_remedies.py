"""What a finding tells the user to write is valid PHP, and keeps old jobs doing what they did."""

# ruff: noqa: E501

import re
import subprocess

import pytest

from tests.rules.test_cases import CASES, OBSERVED
from tests.support.cases import findings_between, sides
from tests.support.laravel import PHP, Outcome

TYPE = re.compile(r"\?[\w\\]+|[\w\\&()]+(\|[\w\\&()]+)+")
JOB = "--- Jobs/J\nclass J implements ShouldQueue { use Queueable; %s }\n"
EVENT = """--- Events/Paid
class Paid { public function __construct(public int $id«→, %s») {} }
--- Listeners/Receipt
class Receipt implements ShouldQueue { public function handle(Paid $event) { %s } }
--- S
class S { public function send() { event(new Paid(1)); } }
"""
REMEDIES = {
    "the value of the old worker": (
        JOB % "function __construct(«→public string $as = 'csv'») {} function handle() { record(«'pdf'→$this->as»); }",
        "declare `public string $as = 'pdf';` on the class and assign it in the constructor, if that suits old jobs",
    ),
    "what the old worker computed": (
        JOB % "function __construct(«→public int $n = 1») {} function handle() { record(«config('a')→$this->n»); }",
        "begin `handle()` with `$this->n ??= config('a');`",
    ),
    "a read in the middleware": (
        JOB % "function __construct(«→public int $n») {} function middleware() { return [limit(«config('a')→$this->n»)]; } function handle() {}",
        "begin `middleware()` with `$this->n ??= config('a');`",
    ),
    "an old value that the type refuses": (
        JOB % "function __construct(«→public int $team») {} function handle() { record(«'shared'→$this->team»); }",
        "read it as `$this->team ?? 'shared'` in handle()",
    ),
    "a null that new jobs may hold too": (
        JOB % "function __construct(«→public readonly ?int $n») {} function handle() { record(2 * «config('a')→$this->n»); }",
        "if null, in new jobs too, stands for `config('a')`, read it as `($this->n ?? config('a'))`",
    ),
    "a renamed case": (
        "--- Format\nenum Format: string { case «Csv→CSV» = 'csv'; }\n" + JOB % "function __construct(public Format $as) {} function handle() {}",
        "keep the name `case Csv`; `const CSV = self::Csv;` gives it a second one",
    ),
    "a parent's private property": (
        "--- Base\nabstract class Base implements ShouldQueue { use Queueable; function __construct(«→private int $n = 1») {} function handle() { «→record($this->n);» } }\n--- J\nclass J extends Base {}\n",
        "make it protected",
    ),
    "a listener that asks for a service": (
        "--- Paid\nclass Paid { use SerializesModels; }\n--- Listeners/L\nclass L implements ShouldQueue { function handle(Paid $event«→, \\Acme\\Courier $courier») {} }\n",
        "get any service from the constructor",
    ),
    "a computation that needs a local variable": (
        JOB % "function __construct(«→public int $n = 1») {} function handle($a = 1) { record(«f($a)→$this->n»); }",
        "have the worker work it out as before where it is missing",
    ),
    "a value that gives way to another": (
        JOB % "function __construct(public «Carbon $day→int $dayOfYear») {} function handle() { record($this->«day→dayOfYear»); }",
        "keep $day declared, and have the worker use it where $dayOfYear is missing",
    ),
    "a default of null for a type without it": (
        JOB % "«public $on;→public bool $on = true;» function set(?bool $on) { $this->on = $on; return $this; } function handle() { record($this->on); }",
        "keep `public ?bool $on = null;`",
    ),
    "an object where one class is wanted": (
        JOB % "function __construct(public «object→Carbon» $at) {} function handle() { record($this->at); }",
        "admit the old values (`object`)",
    ),
    "a string with a line break and a quote": (
        JOB % '''function __construct(«→public string $end = "'\\n"») {} function handle() { «→record($this->end);» }''',
        '''declare `public string $end = "'\\n";`''',
    ),
    "a value that only __wakeup gives": (
        JOB % "function __construct(«→public int $n = 1») {} «→function __wakeup() { $this->n ??= 1; }» function handle() { «→record($this->n);» }",
        "`__wakeup` never runs",
    ),
    "a listener reads an object": (
        EVENT % ("public Carbon $at = new Carbon", "«→record($event->at);»"),
        "read it as `$event->at ?? new Carbon` in Receipt::handle()",
    ),
    "a listener reads a readonly property": (
        EVENT % ("public readonly int $n = 1", "«→record($event->n);»"),
        "or read it as `$event->n ?? 1`",
    ),
    "a listener reads a required argument": (
        EVENT % ("public int $n", "«→record($event->n);»"),
        "give it a value with `??` in Receipt::handle()",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("text", "remedy"), REMEDIES.values(), ids=REMEDIES)
def test_the_remedy_for(here, text, remedy):
    [finding] = [f for f in findings_between(here, *sides(text)) if f.severity != "rollout"]

    assert remedy in finding.remedy


def test_the_declared_default_that_is_advised_keeps_an_old_job_as_it_was(here, laravel):
    before, after = sides(REMEDIES["the value of the old worker"][0].replace("use Queueable;", ""))
    here.write(before)
    laravel.dispatch(here.path, r"Illuminate\Support\Facades\Queue::push(new App\Jobs\J);")
    [finding] = [f for f in findings_between(here, before, after) if f.severity != "rollout"]

    advised = (
        f"{finding.remedy.split('`')[1]} function __construct(string $as = 'csv') {{ $this->as = $as; }}"
    )
    here.write({"app/Jobs/J.php": re.sub(r"function __construct.*?\{\}", advised, after["app/Jobs/J.php"])})

    assert laravel.work(here.path) == [Outcome([["pdf"]], None)]


def as_a_file(snippet):
    """None for what is a name, an operator or a command, and not a piece of code."""
    if re.match(r"(public|protected|private|const) .*;$", snippet):
        return f"<?php class A extends B {{ {snippet} }}"
    if TYPE.fullmatch(snippet):
        return f"<?php class A {{ public {snippet} $a; }}"
    if re.match(r"'[^']*' => ", snippet):
        return f"<?php [{snippet}];"
    if snippet.endswith(";") or re.match(r"\$\w|['\"\[]|new ", snippet):
        return f"<?php class A extends B {{ function f() {{ {snippet}; }} }}"
    return None


def test_every_snippet_of_every_finding_compiles(here, laravel):
    pairs = [
        *((case.before, case.after) for case in CASES if case.expected != ["safe"]),
        *((c["both"] | c["before"], c["both"] | c["after"]) for c in OBSERVED if c["expect"] != "safe"),
        *(sides(text) for text, _ in REMEDIES.values()),
    ]
    snippets = set()
    for before, after in pairs:
        here.git("read-tree", "--empty")
        here.git("clean", "-fdxq")
        for finding in findings_between(here, before, after):
            snippets.update(re.findall(r"`([^`]+)`", f"{finding.remedy} {finding.message} {finding.worker}"))
    files = {snippet: file for snippet in snippets if (file := as_a_file(snippet))}

    def compiles(file):
        return (
            subprocess.run(
                [PHP, "-n", "-l"], input=file.encode(errors="surrogateescape"), capture_output=True
            ).returncode
            == 0
        )

    assert len(files) > 50
    assert not compiles(as_a_file("public bool $x = null;")) and not compiles(as_a_file("Server|object"))
    assert sorted(snippet for snippet, file in files.items() if not compiles(file)) == []

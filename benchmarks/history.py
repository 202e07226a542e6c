"""Times the edits whose verdict depends on history, on a generated one of 100,000 commits.

python -m benchmarks.history [--days 3650] [--keep FOLDER]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import HEADER, row, sample

COMMITS, FILES = 100_000, 2_000
_JOB = """<?php
namespace App\\Jobs;
class {name} implements \\Illuminate\\Contracts\\Queue\\ShouldQueue
{{
    use \\Illuminate\\Foundation\\Queue\\Queueable;
    public function __construct(public int $id{more}) {{}}
    public function handle() {{ record($this->id{read}); }}
}}
"""
_FORMAT = ", public string $format"


def _job(name, more="", read=""):
    return f"app/Jobs/{name}.php", _JOB.format(name=name, more=more, read=read)


def _service(number, version):
    methods = "".join(f"    public function step{n}() {{ return load({version + n}); }}\n" for n in range(40))
    text = f"<?php\nnamespace App\\Domain{number % 50};\nclass Service{number}\n{{\n{methods}}}\n"
    return f"app/Domain{number % 50}/Service{number}.php", text


def _commits():
    draw = random.Random(0)
    yield [
        ("composer.json", '{"autoload": {"psr-4": {"App\\\\": "app/"}}}'),
        ("routes/web.php", "<?php\n\\App\\Jobs\\Report::dispatch(1);\n\\App\\Jobs\\Export::dispatch(1);\n"),
        *map(_job, ("Report", "Export", "Unused")),
        *(_service(number, 0) for number in range(FILES)),
    ]
    for version in range(1, COMMITS):
        guarded = [_job("Export", _FORMAT, ", $this->format ?? 'csv'")] if version == COMMITS - 500 else []
        yield [_service(draw.randrange(FILES), version), *guarded]


def generate(folder, days):
    """Every hundredth commit is tagged."""
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE, text=True
    ) as git:
        for number, files in enumerate(_commits()):
            seconds = int(time.time() - days * 86400 * (1 - number / COMMITS))
            git.stdin.write(f"commit refs/heads/main\ncommitter a <a@example.com> {seconds} +0000\ndata 0\n")
            git.stdin.writelines(f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files)
            if number % 100 == 0:
                git.stdin.write(f"reset refs/tags/v1.{number // 100}\nfrom refs/heads/main\n\n")
    for command in (["pack-refs", "--all"], ["reset", "-q", "--hard"]):
        subprocess.run(["git", *command], cwd=folder, check=True)


def edits():
    path, text = _job("Report", read=", $this->format")
    yield (
        "a job gains a property",
        (path, text.replace("{}", "{ $this->format = 'csv'; } public string $format;")),
    )
    yield "a job gains a required parameter", _job("Report", _FORMAT, ", $this->format")
    yield "a guard added", _job("Report", _FORMAT, ", $this->format ?? 'csv'")
    yield "a guard removed", _job("Export", _FORMAT, ", $this->format")
    yield "a job that nothing dispatches edited", _job("Unused", _FORMAT, ", $this->format")


def measure(folder):
    def git(*args):
        identity = "-c", "user.name=a", "-c", "user.email=a@example.com"
        subprocess.run(["git", *identity, *args], cwd=folder, check=True)

    print(HEADER)
    for setting in ("", 'released = ["v*"]', 'retention = "forever"'):
        (folder / "queuesafe.toml").write_text(setting)
        git("add", "queuesafe.toml")
        git("commit", "-qm", "settings")
        for label, (path, text) in edits():
            (folder / path).write_text(text)
            git("add", path)
            hook = sys.executable, "-m", "queuesafe", "check", "--staged"
            samples = [sample(sys.executable, hook, cwd=folder) for _ in range(3)]
            print(row(f"{label} {setting and f'with `{setting}`'}".strip(), samples), flush=True)
            git("reset", "-q", "--hard")
        git("reset", "-q", "--hard", "HEAD^")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--days", type=int, default=3650, help="the age of the first commit")
    parser.add_argument("--keep", type=Path, help="keep the repository here, and use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch) / "project"
        if not folder.exists():
            generate(folder, options.days)
        measure(folder)


if __name__ == "__main__":
    main()

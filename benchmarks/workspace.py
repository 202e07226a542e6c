"""A scratch checkout of the repository under test, and seeded edits to it."""

import os
import random
import re
import subprocess
import time

_CONSTRUCTOR = re.compile(rb"(function __construct\s*\()\s*(\))?")
_CLASS_BODY = re.compile(rb"(?m)^(?:final |abstract )?class \w+[^{]*\{")
_QUEUED = rb"Should(?:Queue|Broadcast)|AsAction|extends \w*(?:Job|Mail|Model|Authenticat|Notification)"


class Workspace:
    def __init__(self, repository, path, seed):
        self.path = path
        self._draw = random.Random(seed)
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", repository, path], check=True)
        self.git("read-tree", "HEAD")
        # A mirror may lack its largest files, which are never PHP.
        subprocess.run(["git", "checkout-index", "-aqu"], cwd=path, capture_output=True)
        if absent := self.git("ls-files", "--deleted").splitlines():
            self.git("update-index", "--skip-worktree", *absent)
        self._keep_the_window_full()
        names = self.git("ls-files", "app/*.php", "src/*.php", "*/src/*.php").splitlines()
        self.sources = {name: (path / name).read_bytes() for name in names if name not in absent}

    def git(self, *args, **env):
        return subprocess.run(
            ["git", *args], cwd=self.path, env=os.environ | env, check=True, capture_output=True, text=True
        ).stdout.strip()

    def _keep_the_window_full(self):
        """An old clone has no commit in the last 90 days, which would spare the hook all of history."""
        last = int(self.git("log", "-1", "--format=%ct"))
        idle_days = int(time.time() - last) // (24 * 3600)
        if idle_days > 0 and not (self.path / "queuesafe.toml").exists():
            (self.path / "queuesafe.toml").write_text(f"retention = {90 + idle_days}\n")
            self.git("add", "queuesafe.toml")
            author = "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"
            commit = "commit-tree", "-pHEAD", "-mWiden the window", self.git("write-tree", "--missing-ok")
            self.git("update-ref", "HEAD", self.git(*author, *commit, GIT_COMMITTER_DATE=f"@{last} +0000"))

    def stage(self, name, content):
        self.restore()
        (self.path / name).write_bytes(content)
        self.git("add", name)

    def restore(self):
        self.git("reset", "-q", "--hard")
        self.git("clean", "-qfd")

    def job_edits(self, count):
        """A promoted parameter with a default, added to jobs drawn at random."""
        jobs = [
            n
            for n, text in self.sources.items()
            if "/Jobs/" in n and _CONSTRUCTOR.search(text) and re.search(_QUEUED, text)
        ]
        for name in self._sample(jobs, count):
            added = rb"\1public string $addedFormat = 'csv', \2"
            yield name, _CONSTRUCTOR.sub(added, self.sources[name], 1)

    def unqueued_edits(self, count):
        """A typed property, added to classes drawn at random from those with no sign of a queue."""
        classes = [
            n for n, text in self.sources.items() if _CLASS_BODY.search(text) and not re.search(_QUEUED, text)
        ]
        for name in self._sample(classes, count):
            yield name, _CLASS_BODY.sub(rb"\g<0>\n    public int $addedCount;\n", self.sources[name], 1)

    def _sample(self, names, count):
        return self._draw.sample(names, min(count, len(names)))

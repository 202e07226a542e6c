"""A real git repository, and the installed command to run in it."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

SCRIPTS = Path(sysconfig.get_path("scripts"))
QUEUESAFE = SCRIPTS / "queuesafe"
ROOT = Path(__file__).parents[2]


class Repo:
    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", "-b", "main")
        return repo

    def run(self, *command, env=None, cwd="", stdin=None):
        search_path = {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
        return subprocess.run(
            command,
            cwd=self.path / cwd,
            env=os.environ | search_path | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )

    def git(self, *args):
        result = self.run("git", *args)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def write(self, files):
        """Saves text or bytes by path; None deletes the file."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, files, message="edit"):
        self.stage(files)
        self.git("commit", "-q", "--allow-empty", "--no-verify", "-m", message)
        return self.git("rev-parse", "HEAD")

    def queuesafe(self, *args, **options):
        return self.run(QUEUESAFE, *args, **options)

    def findings(self, *args):
        result = self.queuesafe("check", *args, "--format", "json")
        assert result.returncode in (0, 1), result.stderr
        return json.loads(result.stdout)["findings"]

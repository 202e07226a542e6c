import os
import signal
import subprocess
import sys

import pytest

from queuesafe.commands import check, main
from tests.support.php import BROKEN_JOB, REPORT
from tests.support.project import released
from tests.support.repo import QUEUESAFE


@pytest.mark.parametrize("command", [(), ("check",), ("plan",)])
def test_help_has_examples(repo, command):
    result = repo.queuesafe(*command, "--help")
    assert result.returncode == 0
    assert "examples:\n  queuesafe " in result.stdout


def test_it_runs_as_a_module(repo):
    assert repo.run(sys.executable, "-m", "queuesafe", "--version").stdout.startswith("queuesafe 0.")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ((), "commands:"),
        (("chekc",), "did you mean `check`?"),
        (("check", "--staged", "--head", "HEAD"), "not allowed with"),
        (("check", "--format", "xml"), "invalid choice"),
        (("check", "--pre-push"), "expects the lines that git gives"),
        (("check", "\x1b[2J"), "unrecognized arguments: \\x1b[2J"),
    ],
)
def test_a_wrong_command_line_is_not_a_pass(repo, args, message):
    result = repo.queuesafe(*args, stdin="nonsense")
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize("error", [KeyError("a\nb"), RecursionError()])
def test_an_unexpected_exception_is_one_sentence_and_status_2(monkeypatch, capsys, error):
    def crash(args):
        raise error

    monkeypatch.setattr(check, "run", crash)
    assert main.run(["check"]) == 2
    (sentence,) = capsys.readouterr().err.splitlines()
    assert sentence.startswith(f"queuesafe: internal error ({type(error).__name__}")


def test_ctrl_c_ends_the_run_without_a_traceback(repo):
    with subprocess.Popen(
        [QUEUESAFE, "check", "--pre-push"],
        cwd=repo.path,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell that starts the tests in the background leaves the signal ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # More than a pipe holds, so once this returns the command is reading.
        process.stdin.write(b" " * 2_000_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate()
    assert (process.returncode, stderr) == (130, b"queuesafe: interrupted.\n")


@pytest.mark.parametrize(
    ("files", "status"), [({}, 0), ({REPORT: BROKEN_JOB}, 1), ({"queuesafe.toml": "?"}, 2)]
)
def test_a_closed_pipe_keeps_the_exit_status(repo, files, status):
    released(repo).write(files)
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([QUEUESAFE, "check"], cwd=repo.path, stdout=writer, stderr=writer)
    os.close(writer)
    assert result.returncode == status


def test_a_terminal_that_lacks_a_character_still_gets_the_report(repo):
    released(repo).write({REPORT: BROKEN_JOB.replace("csv", "\u8868")})
    result = repo.queuesafe("check", env={"PYTHONIOENCODING": "ascii"})
    assert result.returncode == 1
    assert "\\u8868" in result.stdout


def test_a_commit_without_php_loads_nothing_heavy_and_starts_git_five_times(repo, tmp_path):
    released(repo).commit({"README.md": "More"})
    repo.stage({"CHANGELOG.md": "- More"})
    trace = tmp_path / "trace"
    result = repo.queuesafe(
        "check", "--staged", env={"PYTHONPROFILEIMPORTTIME": "1", "GIT_TRACE": str(trace)}
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "queuesafe.review" in imported
    assert not imported & {"tree_sitter", "markdown_it", "tomllib", "dataclasses", "logging", "shutil"}
    assert trace.read_text().count("built-in: git") <= 5


def test_a_closed_stream_leaves_the_verdict(repo):
    released(repo).write({REPORT: BROKEN_JOB})
    result = repo.run("sh", "-c", "queuesafe check >&-")
    assert (result.returncode, result.stderr) == (1, "")


def test_a_bare_repository_has_nothing_staged(repo):
    released(repo).git("clone", "-q", "--bare", ".", "bare.git")
    result = repo.queuesafe("check", "--staged", cwd="bare.git")
    assert result.returncode == 2 and "no work tree" in result.stderr

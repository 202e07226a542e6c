import os
import signal
import sys

import pytest

from queuesafe.errors import CannotCheck
from queuesafe.files import read_file, write_files
from queuesafe.git.run import work_tree_root


@pytest.fixture(autouse=True)
def inside_the_repository(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    work_tree_root.cache_clear()
    yield
    work_tree_root.cache_clear()


def test_it_creates_folders_and_keeps_permissions(repo):
    assert read_file("a/b.md") is None
    write_files({"a/b.md": b"one"})
    os.chmod("a/b.md", 0o750)
    write_files({"a/b.md": b"two"})
    assert (read_file("a/b.md"), os.stat("a/b.md").st_mode & 0o777) == (b"two", 0o750)


def test_an_interrupted_write_leaves_the_old_file_and_no_other(repo, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    write_files({"a/b.md": b"one"})
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_files({"a/b.md": b"two"})
    assert (repo.read("a/b.md"), os.listdir("a")) == ("one", ["b.md"])


def test_a_link_within_the_work_tree_stays_a_link(repo):
    os.symlink("real.md", "link.md")
    write_files({"link.md": b"one"})
    assert (os.path.islink("link.md"), repo.read("real.md")) == (True, "one")


@pytest.mark.parametrize("path", ["../out.md", "up/out.md", ".git/out.md"])
def test_nothing_is_written_outside_the_work_tree(path):
    os.symlink("..", "up")
    with pytest.raises(CannotCheck, match="outside the work tree"):
        write_files({path: b"one"})
    assert not os.path.exists(path)


def test_a_file_in_the_way_is_named(repo):
    repo.write({"docs": "a file"})
    with pytest.raises(CannotCheck, match=r"cannot write docs/plan\.md"):
        write_files({"docs/plan.md": b"one"})


def test_a_file_that_was_never_read_is_not_replaced(repo):
    repo.write({"a.md": "precious"})
    with pytest.raises(CannotCheck, match="nothing was written"):
        write_files({"a.md": b"one"})
    assert repo.read("a.md") == "precious"


@pytest.mark.parametrize(("read", "now"), [("one", "edited"), ("one", None), (None, "created")])
def test_if_one_file_changed_since_it_was_read_none_is_written(repo, read, now):
    repo.write({"b.md": read} if read else {})
    read_file("b.md")
    repo.write({"b.md": now})
    with pytest.raises(CannotCheck, match=r"b\.md changed meanwhile"):
        write_files({"a.md": b"two", "b.md": b"two"})
    assert {path.name: path.read_text() for path in repo.path.iterdir() if path.is_file()} == (
        {"b.md": now} if now else {}
    )


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root")
def test_root_leaves_files_to_their_owners(repo):
    repo.write({"docs/old.md": "one"})
    os.chown("docs", 1001, 1002)
    os.chown("docs/old.md", 1003, 1004)
    read_file("docs/old.md")
    write_files({"docs/old.md": b"two", "docs/plans/new.md": b"two"})
    owners = [os.stat(path)[4:6] for path in ("docs/old.md", "docs/plans", "docs/plans/new.md")]
    assert owners == [(1003, 1004), (1001, 1002), (1001, 1002)]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_whole_files_and_no_other(repo, name):
    script = (
        "import os, signal; from queuesafe.files import write_files\n"
        f"signal.signal(signal.{name}, signal.SIG_DFL)\n"  # `nohup` would have it ignored.
        f"os.fsync = lambda _: os.kill(os.getpid(), signal.{name})\n"
        "write_files({'a/b.md': b'one'})"
    )
    assert repo.run(sys.executable, "-c", script).returncode == -getattr(signal, name)
    assert (os.listdir("a"), repo.read("a/b.md")) == (["b.md"], "one")

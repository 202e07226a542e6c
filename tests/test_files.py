import os

import pytest

from queuesafe.errors import CannotCheck
from queuesafe.files import read_file, write_file
from queuesafe.git.run import work_tree_root


@pytest.fixture(autouse=True)
def inside_the_repository(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    work_tree_root.cache_clear()
    yield
    work_tree_root.cache_clear()


def test_it_creates_folders_and_keeps_permissions(repo):
    assert read_file("a/b.md") is None
    write_file("a/b.md", b"one")
    os.chmod("a/b.md", 0o750)
    write_file("a/b.md", b"two")
    assert (read_file("a/b.md"), os.stat("a/b.md").st_mode & 0o777) == (b"two", 0o750)


def test_an_interrupted_write_leaves_the_old_file_and_no_other(repo, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    write_file("a/b.md", b"one")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_file("a/b.md", b"two")
    assert (repo.read("a/b.md"), os.listdir("a")) == ("one", ["b.md"])


def test_a_link_within_the_work_tree_stays_a_link(repo):
    os.symlink("real.md", "link.md")
    write_file("link.md", b"one")
    assert (os.path.islink("link.md"), repo.read("real.md")) == (True, "one")


@pytest.mark.parametrize("path", ["../out.md", "up/out.md", ".git/out.md"])
def test_nothing_is_written_outside_the_work_tree(path):
    os.symlink("..", "up")
    with pytest.raises(CannotCheck, match="outside the work tree"):
        write_file(path, b"one")
    assert not os.path.exists(path)


def test_a_file_in_the_way_is_named(repo):
    repo.write({"docs": "a file"})
    with pytest.raises(CannotCheck, match=r"cannot write docs/plan\.md"):
        write_file("docs/plan.md", b"one")

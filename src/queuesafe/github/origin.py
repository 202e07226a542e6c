"""Fetches the history and tags that a verdict depends on, and then only the files that it reads."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from queuesafe.git.history import earlier_tips, is_cut_at
from queuesafe.git.objects import fetch_promised, promisor
from queuesafe.git.revisions import is_shallow
from queuesafe.git.run import git
from queuesafe.github.history import fetch, over_the_network

_NO_BLOBS = "--filter=blob:none"
# Not `--shallow-since`, which cuts at the first merge of an old branch.
_DEEPER = ("--deepen=1024", "--deepen=8192", "--unshallow")


class OriginRemote:
    def has(self, pattern: str) -> bool:
        return bool(self._matching(pattern))

    def fetch_releases(self, pattern: str) -> None:
        """Even a clone that is not shallow may lack a tag, if it is of one branch."""
        shallow, present = is_shallow(), _present()
        here = set(git("for-each-ref", "--format=%(refname)").split())
        refspecs: dict[bool, list[str]] = {}
        for ref, commit in self._matching(pattern).items():
            local = ref.replace("refs/heads/", "refs/remotes/origin/", 1)
            if local in here and commit in present and local == ref:
                continue
            # A depth would cut off history that the checkout already has behind a commit.
            refspecs.setdefault(shallow and commit not in present, []).append(f"+{ref}:{local}\n")
        for is_new, lines in refspecs.items():
            options = ("--depth=1", _NO_BLOBS) if is_new else ()
            fetch(*options, "--stdin", "origin", request="".join(lines))

    def deepen(self, tip: str, back_to: int) -> None:
        for step in _DEEPER if is_shallow() else ():
            ends = (each for each in earlier_tips(tip, back_to) if each.is_first and each.day > back_to)
            if not any(is_cut_at(each.commit) for each in ends):
                return
            fetch(step, _NO_BLOBS, "origin", tip)

    def fetch_blobs(self, blobs: Sequence[str]) -> None:
        if promisor() and (missing := set(blobs) - _present()):
            fetch_promised(sorted(missing))

    def _matching(self, pattern: str) -> dict[str, str]:
        """The commit of each tag that matches, or else of each branch."""
        for place in ("refs/tags/", "refs/heads/"):
            globs = (f"{place}{pattern}", f"{place}{pattern}/*")
            refs = (ref for ref in self._refs if any(fnmatchcase(ref, glob) for glob in globs))
            if found := {ref: self._refs[ref] for ref in refs}:
                return found
        return {}

    @cached_property
    def _refs(self) -> dict[str, str]:
        lines = over_the_network("ls-remote", "--tags", "--heads", "origin").splitlines()
        # An annotated tag is listed twice, the second time with its commit.
        return {ref.removesuffix("^{}"): commit for commit, ref in (line.split("\t") for line in lines)}


def _present() -> set[str]:
    return set(git("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").split())

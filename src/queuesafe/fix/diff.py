"""A draft's edits as a patch that `git apply` takes."""

import difflib
import io
import os
import re
from collections.abc import Iterable

from queuesafe.fix.draft import Draft


def unified(draft: Draft, paths: Iterable[str]) -> bytes:
    return b"".join(
        _of_file(path, draft.original.head.read(path), draft.files[path]) for path in sorted(paths)
    )


def _of_file(path: str, before: bytes | None, after: bytes) -> bytes:
    old, new = (io.BytesIO(content).readlines() for content in (before or b"", after))
    names = b"/dev/null" if before is None else _quoted(f"a/{path}"), _quoted(f"b/{path}")
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, *names)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped

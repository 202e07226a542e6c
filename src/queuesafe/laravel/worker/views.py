"""How the Blade views of a mailable read its public properties."""

import posixpath
import re

from queuesafe.laravel.framework.revision import Revision, behaviour, remembered
from queuesafe.php.access import Access
from queuesafe.php.declarations import Property
from queuesafe.php.flow import Read
from queuesafe.php.shape import Shape
from queuesafe.php.source import decode

_VIEW_NAME = r"""\b(?:view|markdown|text)\s*[(:]\s*(?:['"]([\w./:-]+)['"]\s*[,)])?"""
_INCLUDED = r"""@(?:include\w*|extends)\s*\((?:\s*['"]([\w./:-]+)['"])?"""


def view_reads(revision: Revision, shape: Shape, prop: Property) -> list[Read] | None:
    """None if a view is out of sight."""
    views = _views(revision, shape)
    if views is None:
        return None
    variable = rf"\${re.escape(prop.name)}\b"
    reads = []
    for name, text in views.items():
        if re.search(variable, text):
            checked = re.search(rf"(?:isset|empty)\s*\(\s*{variable}", text)
            guarded = checked or not re.search(rf"{variable}(?!\s*\?\?)", text)
            reads.append(
                Read(Access("guarded" if guarded else "read", prop.node), prop.source, f"the view {name}")
            )
    return reads


@remembered
def _views(revision: Revision, shape: Shape) -> dict[str, str] | None:
    methods = behaviour(revision, shape).methods
    waiting = [name for method in methods for name in re.findall(_VIEW_NAME, method.source.text(method.node))]
    package = revision.codebase.package(shape.declared.source.path)
    views: dict[str, str] = {}
    for name in waiting:
        path = posixpath.join(
            package.root if package else "", "resources/views", name.replace(".", "/") + ".blade.php"
        )
        if name not in views:
            content = revision.codebase.snapshot.read(path)
            if content is None:
                return None
            views[name] = re.sub(r"(?s)\{\{--.*?--\}\}", "", decode(content))
            waiting += re.findall(_INCLUDED, views[name])
    return views or None

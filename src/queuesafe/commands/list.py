"""`queuesafe list`: what a revision stores, and which support for old formats can go."""

import argparse

from queuesafe.change.opening import opened_app
from queuesafe.errors import CannotCheck
from queuesafe.git.revisions import commit, empty_tree, find_commit
from queuesafe.git.snapshot import WORK_TREE, compare
from queuesafe.history.support import supports
from queuesafe.listing import report
from queuesafe.listing.entries import candidates, entries, workers_of
from queuesafe.settings_file import settings_at
from queuesafe.terminal import printable, write

_EXAMPLES = """\
examples:
  queuesafe list                  every stored class, the support for old formats and the workers
  queuesafe list Money            every trail by which one class gets into a payload
  queuesafe list --head v2.3.0    what a release stores

exit status: 0 listed; 1 CLASS is not stored; 2 could not list"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("name", nargs="?", metavar="CLASS", help="a class, by its short or full name")
    parser.add_argument("--head", metavar="REV", help="take the code from a commit (default: the work tree)")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    last = commit(args.head) if args.head is not None else find_commit("HEAD")
    change = compare(last or empty_tree(), last if last and args.head else WORK_TREE)
    name = args.name and args.name.replace("/", "\\")
    with opened_app(change, settings_at(change.head.revision)) as program:
        shapes = candidates(program.head, name)
        if name is not None and not (name and shapes):
            raise CannotCheck(f"this project declares no class `{args.name}`.")
        if name:
            heirs = (heir for shape in shapes for heir in program.head.codebase.descendants(shape.declared))
            shapes = [*program.head.codebase.shapes_of(dict.fromkeys(heirs))]
        stored = [*entries(program.head, shapes)]
        kept = supports(program, (entry.shape for entry in stored)) if last else []
        if args.format == "json":
            write(report.as_json(stored, kept, workers_of(program.head)))
        elif name and not stored:
            write(f"No code in this repository puts {printable(name)} in a queue.\n")
        elif name:
            write(report.in_detail(stored, kept))
        else:
            write(report.as_text(stored, kept, workers_of(program.head)))
    return 1 if name and not stored else 0

"""The flags that every comparing command shares."""

import argparse

from queuesafe.comparison import change_between
from queuesafe.git.snapshot import INDEX, WORK_TREE, Change
from queuesafe.settings import Settings
from queuesafe.settings_file import settings_in_force


def add_revision_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("revisions")
    group.add_argument(
        "--base", metavar="REV", help="compare from the merge base with REV (default: the default branch)"
    )
    head = group.add_mutually_exclusive_group()
    head.add_argument(
        "--head", metavar="REV", help="take the new code from a commit (default: the work tree)"
    )
    head.add_argument("--staged", action="store_true", help="take the new code from the index")


def named_change(args: argparse.Namespace) -> Change:
    if args.head is not None:
        return change_between(args.base, args.head)
    return change_between(args.base, INDEX if args.staged else WORK_TREE)


def chosen_change(args: argparse.Namespace) -> tuple[Change, Settings]:
    """The change that the flags name, and the settings that it is judged by."""
    change = named_change(args)
    return change, settings_in_force(change)[0]

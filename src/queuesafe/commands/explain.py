"""`queuesafe explain`: lists the rules, or teaches one."""

import argparse

from queuesafe.errors import CannotCheck
from queuesafe.judging.registry import all_rules
from queuesafe.lessons import pages
from queuesafe.terminal import write
from queuesafe.wording import nearest

_EXAMPLES = """\
examples:
  queuesafe explain                     every rule, in a line each
  queuesafe explain default-changed     an example, what the worker does, and the safe recipe
  queuesafe explain --format markdown   every rule as a table; with RULE, its lesson"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule's name, as a finding shows it")
    parser.add_argument("--format", choices=("text", "markdown"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    rules, as_text = all_rules(), args.format == "text"
    if args.rule is None:
        write((pages.terminal_list if as_text else pages.markdown_manual)(rules.values()))
    elif rule := rules.get(args.rule.lower().replace("_", "-")):
        write((pages.terminal_lesson if as_text else pages.markdown_lesson)(rule))
    else:
        raise CannotCheck(f"there is no rule `{args.rule}`; {nearest(args.rule, rules)}")
    return 0

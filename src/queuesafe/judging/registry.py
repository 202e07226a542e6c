"""Finds the rules. A module `rules/some_rule.py` that defines `RULE` is the rule `some-rule`."""

import os
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from queuesafe.judging.rule import ChangeRule, Rule


@cache
def rule_names() -> list[str]:
    """Without loading any rule, or the parser."""
    files = os.listdir(os.path.join(os.path.dirname(os.path.dirname(__file__)), "rules"))
    return sorted(name[:-3].replace("_", "-") for name in files if name.endswith(".py") and name[0] != "_")


@cache
def rule_named(name: str) -> "Rule | ChangeRule":
    rule: Rule | ChangeRule = import_module(f"queuesafe.rules.{name.replace('-', '_')}").RULE
    return rule


def all_rules() -> "dict[str, Rule | ChangeRule]":
    return {name: rule_named(name) for name in rule_names()}

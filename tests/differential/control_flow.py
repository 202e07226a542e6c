"""Random workers that test, fill and read a new property, in every kind of branch, loop and helper.

`coin()` stands for all that the code cannot know. every_path.php tries each of its outcomes.
"""

import re
from random import Random

MODE = "$this->mode"
# In a form, C is any condition, S any statements, and L those of a loop.
SIMPLE_CONDITIONS = (
    *("coin()", "coin()", "isset(MODE)", "isset(MODE)", "empty(MODE)", "(MODE ?? false)"),
    *("((MODE ?? null) !== null)", "(MODE === 'a')", "$this->isAny(MODE)"),
)
CONDITIONS = (
    *("(! C)", "(C && C)", "(C || C)", "(C ? C : C)", "(C === false)", "(true != C)"),
    *("$this->isAny(C)", "PREDICATE", "PREDICATE"),
)
SIMPLE_STATEMENTS = ("work();", "work(MODE);", "work(MODE);", "MODE = 'a';", "MODE ??= 'a';", "mayThrow();")
STATEMENTS = (
    *("if (C) { S }", "if (C) { S } else { S }", "if (C) { S } elseif (C) { S }", "if (C) { S return; }"),
    *("if (C) { throw new \\RuntimeException(); }", "C && work(MODE);", "C || MODE = 'a';"),
    *("foreach (items() as $item) { L }", "while (coin() && C) { L }", "do { L } while (coin() && C);"),
    *("for (; coin(); work(C)) { L }", "switch (pick()) { case 0: S case 1: S break; default: S }"),
    *("switch (pick()) { case 0: L break; case 1: S }", "switch (true) { case C: S break; default: S }"),
    *("match (true) { C => work(MODE), default => MODE = 'a' };", "work(C ? MODE : 'a');"),
    *("try { S } catch (\\RuntimeException) { S }", "try { S } finally { S }"),
    *("maybe(function () { S });", "when(C, function () { S }, function () { S });"),
    *("throw_if(C, new \\RuntimeException());", "$kept = C; S if ($kept) { S }", "HELPER;", "HELPER;"),
)
IN_A_LOOP = ("S", "if (C) { break; } S", "if (C) { S break; } S")
RESULTS = ("return C;", "if (C) { return true; } return C;", "if (C) { return false; } return C;")


class Program:
    def __init__(self, seed):
        self._draw, self._methods = Random(seed), []
        body = self._statements(3)
        self.methods = "\n    ".join([f"function handle() {{ {body} }}", *self._methods])

    def source(self, name, edited):
        parameter, methods = ("public string $mode", self.methods) if edited else ("", "function handle() {}")
        return (
            f"<?php\nclass {name} implements Illuminate\\Contracts\\Queue\\ShouldQueue\n{{\n"
            f"    function __construct({parameter}) {{}}\n    {methods}\n"
            "    function isAny($value) { return coin(); }\n}\n"
        )

    def _statements(self, depth):
        forms = STATEMENTS + SIMPLE_STATEMENTS if depth > 0 else SIMPLE_STATEMENTS
        chosen = self._draw.choices(forms, k=self._draw.randint(1, 2))
        return " ".join(self._filled(form, depth - 1) for form in chosen)

    def _filled(self, form, depth):
        return re.sub(r"\b[A-Z]+\b", lambda hole: self._piece(hole[0], depth), form)

    def _piece(self, hole, depth):
        if hole == "C":
            forms = CONDITIONS + SIMPLE_CONDITIONS if depth > 0 else SIMPLE_CONDITIONS
            return self._filled(self._draw.choice(forms), depth - 1)
        if hole == "L":
            return self._filled(self._draw.choice(IN_A_LOOP), depth)
        if hole in ("HELPER", "PREDICATE"):
            body = self._filled("S" if hole == "HELPER" else self._draw.choice(RESULTS), depth)
            self._methods.append(f"private function part{len(self._methods)}() {{ {body} }}")
            return f"$this->part{len(self._methods) - 1}()"
        return MODE if hole == "MODE" else self._statements(depth)

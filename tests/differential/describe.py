"""A comparison in words, for whoever has to find out which side is wrong."""

from difflib import unified_diff

from tests.differential.source import Source


def describe(comparison, context=2):
    pair, fault, rollback_fault = comparison.observed
    before, after = (Source(program, pair.number).files() for program in (pair.before, pair.after))
    lines = [
        f"=== pair {pair.number}: {comparison.result}",
        f"sent: {_sending(pair.before)}, then {_sending(pair.after)}",
    ]
    diff = unified_diff(_lines(before), _lines(after), n=context, lineterm="")
    lines += list(diff)[2:]
    lines.append(f"PHP, old payloads on new code: {fault or 'fine'}")
    lines.append(f"PHP, new payloads on old code: {rollback_fault or 'fine'}")
    if comparison.shortcut_fault:
        return "\n".join([*lines, comparison.shortcut_fault])
    lines += [f"queuesafe: {f.severity} {f.rule} {f.subject}: {f.message}" for f in comparison.findings]
    return "\n".join(lines if comparison.findings else [*lines, "queuesafe: nothing"])


def _sending(program):
    return f"{program.dispatch or 'from outside'}{'' if program.should_queue else ' without ShouldQueue'}"


def _lines(files):
    lines = (line for path in sorted(files) for line in files[path].splitlines())
    noise = ("<?php", "namespace ", "use Illuminate")
    return [line for line in lines if line.strip(" {}") and not line.startswith(noise)]

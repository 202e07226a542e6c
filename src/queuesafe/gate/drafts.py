"""The changelog line and the plan that an author starts from."""

import re
from collections.abc import Iterable, Sequence

from queuesafe.finding import Finding
from queuesafe.terminal import printable
from queuesafe.wording import listed

# The hints are comments, so that deleting the TODO alone answers nothing.
_QUESTIONS = """\
- Old payloads: TODO <!-- Are waiting, delayed and failed jobs drained, retried first, or still readable? -->
- Workers: TODO <!-- How are they restarted, and how do you know that no old one is left? -->
- Rollback: TODO <!-- What happens to new payloads if the old code comes back? -->
- Retire when: TODO <!-- What shows that no old payload is left anywhere? -->
"""


def changelog_line(findings: Sequence[Finding]) -> str:
    """One list item, without a line end. It uses full names, which no other finding can make ambiguous."""
    changes = listed(_unique(f"`{_full_subject(finding)}`" for finding in findings))
    return f"- Queued payloads change for {changes}; follow the queue migration plan when deploying."


def plan_draft(findings: Sequence[Finding]) -> str:
    """One section for all the findings. It opens the gate only once its four questions are answered."""
    subjects = _abbreviated(finding.subject for finding in findings)
    jobs = _abbreviated(
        name.rpartition("\\")[2] for finding in findings for name in finding.affects or (finding.class_name,)
    )
    changes = "\n".join(_unique(map(_change, findings)))
    return f"""\
## Queue migration: {subjects}

### What changes

{changes}

### Rollout

1. Ship code that reads {jobs} payloads from both before and after the change to {subjects}.
2. Run `php artisan queue:restart` (or `horizon:terminate`) and confirm that no old worker is left.
3. Only then dispatch {jobs} in the new shape.
4. Keep reading the old shape for as long as delayed, retried, chained and failed {jobs} jobs can hold it.

### Decisions

{_QUESTIONS}"""


def _change(finding: Finding) -> str:
    about = f"- `{_full_subject(finding)}` ({finding.severity}, {finding.rule}): {_inert(finding.message)}"
    return f"{about}\n  Compatible alternative: {_inert(finding.remedy)}" if finding.remedy else about


def _full_subject(finding: Finding) -> str:
    return printable(finding.class_name.removesuffix(finding.short_class) + finding.subject)


def _abbreviated(names: Iterable[str]) -> str:
    return listed(_unique(f"`{printable(name)}`" for name in names), at_most=3)


def _unique(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))


def _inert(prose: str) -> str:
    """Values quoted from PHP must not become markup, a comment or an ignore comment in the draft."""
    line = re.sub(r"(?i)@(?=queuesafe)", "@ ", printable(prose))
    spans_or_markup = r"(?<!`)`[^`]+`(?!`)|([`<\[*]|\\(?!\w))"
    return re.sub(spans_or_markup, lambda match: f"&#{ord(match[1])};" if match[1] else match[0], line)

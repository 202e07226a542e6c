"""A finding made by hand, and the paperwork that opens the gate for it."""

from queuesafe.finding import Finding
from tests.support.php import REPORT

FINDING = Finding(
    rule="constructor-only-default",
    severity="breaking",
    class_name="App\\Jobs\\Report",
    member="format",
    affects=("App\\Jobs\\Report",),
    path=REPORT,
    line=12,
    message="Report jobs already in the queue have no $format, and workers never run the constructor.",
    remedy="declare `public string $format = 'csv';` on the class and assign it in the constructor",
)

ANSWERS = """\
- Old payloads: the reports queue is drained before the deploy.
- Workers: `php artisan queue:restart` on every host.
- Rollback: drain again.
- Retire when: failed_jobs holds none from before the deploy.
"""


def plan(about="Report gains $format", answers=ANSWERS):
    return f"## Queue migration: {about}\n\n{answers}"


def paperwork(about="Report gains $format"):
    return {"CHANGELOG.md": f"# Changelog\n\n- {about}\n", "docs/plan.md": plan(about)}

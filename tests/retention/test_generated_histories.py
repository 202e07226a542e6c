"""Over random histories, the verdict is that of a plain check of every release in the window."""

import os
import random

import pytest

from queuesafe.check.examine import find_findings
from queuesafe.git.snapshot import compare
from queuesafe.settings import DEFAULT_RETENTION, Settings
from tests.retention.conftest import Past
from tests.retention.projects import caller, job

# `SEEDS=100-400` runs others.
SEEDS = range(*map(int, os.environ.get("SEEDS", "0-40").split("-")))
# A project is one choice for each. A release makes another choice for one or two.
CHOICES = {
    "format": ("absent", "guarded", "unguarded", "unread"),
    "id": ("int", "array", "either"),
    "kind": ("held", "unused", "gone", "held with one case"),
    "job": ("dispatched", "dispatched elsewhere", "run at once", "unused"),
    "mail": ("queued", "sent"),
    "name": ("name", "fullName"),
    "channel": ("mail", "database", "database alone"),
    "listener": ("queued", "not queued"),
    "note": ("absent", "unread", "guarded", "unguarded", "behind a getter", "in a service"),
    "event": ("Paid", "object"),
    "tags": ("absent", "string", "array"),
    "price": ("absent", "held", "held in an order", "held in an order without a total"),
    "currency": ("Euro", "Euro Mark", "Mark"),
    "closure": ("queued", "called", "unused"),
    "export": ("export", "exportAll"),
}


def report(choice):
    id_type, id_value = {"int": ("int", "1"), "array": ("array", "[1]"), "either": ("array|int", "1")}[
        choice["id"]
    ]
    parameters, given, reads = [f"public {id_type} $id"], [id_value], ["$this->id"]
    if choice["format"] != "absent":
        parameters, given = [*parameters, "public string $format"], [*given, "'csv'"]
        reads += {"guarded": ["$this->format ?? 'csv'"], "unguarded": ["$this->format"]}.get(
            choice["format"], []
        )
    if choice["kind"].startswith("held"):
        parameters, given = [*parameters, "private Kind $kind"], [*given, "Kind::from($name)"]
    files = job(f"public function __construct({', '.join(parameters)}) {{}}", f"record({', '.join(reads)});")
    if choice["kind"] != "gone":
        more = "" if choice["kind"].endswith("one case") else "case Pdf = 'pdf';"
        files += f"--- Kind\nenum Kind: string {{ case Csv = 'csv'; {more} }}\n"
    call = f"Report::dispatch{'Sync' * (choice['job'] == 'run at once')}({', '.join(given)});"
    if choice["job"] == "dispatched elsewhere":
        return files + f"--- Nightly\nclass Nightly {{ function run($name) {{ {call} }} }}\n", ""
    return files, "" if choice["job"] == "unused" else call


def mail(choice):
    name = choice["name"]
    members = (
        f"function __construct(public string ${name}) {{}} function build() {{ record($this->{name}); }}"
    )
    call = f"Mail::to($name)->{'queue' if choice['mail'] == 'queued' else 'send'}(new Welcome('Ada'));"
    return f"--- Mail/Welcome\nclass Welcome extends Mailable {{ {members} }}\n", call


def notification(choice):
    members = (
        f"function via($user) {{ return ['{choice['channel'].split()[0]}']; }} function toArray($user) {{}}"
    )
    members += "" if choice["channel"].endswith("alone") else " function toMail($user) {}"
    declared = f"class Invoiced extends Notification implements ShouldQueue {{ {members} }}"
    return f"--- Notifications/Invoiced\n{declared}\n", "$name->notify(new Invoiced);"


def event(choice):
    note = "" if choice["note"] == "absent" else ", public string $note"
    getter = note and "function note() { return $this->note; }"
    read = {
        "guarded": "$event->note ?? ''",
        "unguarded": "$event->note",
        "behind a getter": "$event->note()",
        "in a service": "(new Notes)->of($event)",
    }.get(choice["note"], "")
    queued = " implements ShouldQueue" * (choice["listener"] == "queued")
    files = f"--- Events/Paid\nclass Paid {{ function __construct(public int $id{note}) {{}} {getter} }}\n"
    handler = f"function handle({choice['event']} $event) {{ record($event->id, {read}); }}"
    files += f"--- Listeners/Thank\nclass Thank{queued} {{ {handler} }}\n"
    files += "--- Notes\nclass Notes { function of($event) { return $event->note; } }\n"
    listen = "function boot() { Event::listen(Paid::class, Thank::class); }"
    files += f"--- Providers/Events\nclass Events extends ServiceProvider {{ {listen} }}\n"
    return files, "event(new Paid(1, 'a'));"


def invoice(choice):
    held = {"absent": "", "held": "private Money $price"}.get(choice["price"], "private Order $order")
    tags = "" if choice["tags"] == "absent" else f"public {choice['tags']} $tags"
    parameters = ", ".join(filter(None, (tags, held)))
    files = job(f"public function __construct({parameters}) {{}}", "", "Invoice")
    total = "" if choice["price"].endswith("without a total") else "public Money $total"
    cases = " ".join(f"case {name};" for name in choice["currency"].split())
    files += f"--- Order\nclass Order {{ function __construct({total}) {{}} }}\n"
    files += "--- Money\nclass Money { function __construct(public Currency $currency) {} }\n"
    return files + f"--- Currency\nenum Currency {{ {cases} }}\n", "Invoice::dispatch(...$name);"


def closure(choice):
    work = f"Exporter::{choice['export']}();"
    code = {"queued": f"dispatch(function () {{ {work} }});", "called": work, "unused": ""}[choice["closure"]]
    files = f"--- Exporter\nclass Exporter {{ static function {choice['export']}() {{}} }}\n"
    return files + f"--- Weekly\nclass Weekly {{ function run() {{ {code} }} }}\n", ""


def project(choice):
    parts = [make(choice) for make in (report, mail, notification, event, invoice, closure)]
    return "".join(files for files, _ in parts) + caller(" ".join(call for _, call in parts))


def history(draw):
    """Three to six releases and the head. A history keeps to a few aspects, so that its edits meet."""
    aspects = draw.choice(
        [
            ("format", "job"),
            ("id", "job"),
            ("kind", "job"),
            ("mail", "name"),
            ("channel",),
            ("listener", "note"),
            ("note", "event"),
            ("tags",),
            ("price", "currency"),
            ("closure", "export"),
        ]
    )
    choices = [{aspect: draw.choice(options) for aspect, options in CHOICES.items()}]
    for _ in range(draw.randint(3, 6)):
        edited = draw.choice(aspects), draw.choice([*aspects, *CHOICES])
        choices.append(choices[-1] | {aspect: draw.choice(CHOICES[aspect]) for aspect in edited})
    ages = [400, *sorted(draw.sample([1, 5, 30, 60, 89, 90, 91, 200], len(choices) - 2), reverse=True), 0]
    return choices, ages


def breaks(base, head):
    found = find_findings(compare(base, head), Settings())
    return [finding for finding in found if finding.severity != "rollout"]


def plainly_broken(writer, choice, reader):
    """Between trees, which have no history. No job waits that nothing dispatched."""
    found = breaks(f"{writer}^{{tree}}", f"{reader}^{{tree}}")
    queued = (f for f in found if choice["job"] != "unused" or f.affects != ("App\\Jobs\\Report",))
    return {(finding.class_name, finding.member) for finding in queued}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_verdict_is_that_of_every_release_in_the_window(here, seed):
    choices, ages = history(random.Random(seed))
    *releases, head = (
        Past(here).commit(age, project(choice)) for age, choice in zip(ages, choices, strict=True)
    )
    base, expected = releases[-1], set()
    for release, choice, replaced in zip(releases, choices, ages[1:], strict=False):
        if replaced < DEFAULT_RETENTION and (broken := plainly_broken(release, choice, head)):
            expected |= broken - plainly_broken(release, choice, base)

    found = {(finding.class_name, finding.member) for finding in breaks(base, head)}

    assert found == expected, "\n".join(f"{age}: {choice}" for age, choice in zip(ages, choices, strict=True))

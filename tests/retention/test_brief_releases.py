"""A release counts however briefly it ran, and however little of its code the base still has."""

import pytest

from tests.retention.conftest import day
from tests.retention.projects import IDLE, OLD, caller, job

CURRENCY = "--- Currency\nenum Currency { case Euro; case Mark; }\n"


def holders(count, nested):
    """Classes that hold a Currency, or each the one before it."""
    held = ["Currency", *(f"Holder{at}" if nested else "Currency" for at in range(count - 1))]
    return "".join(
        f"--- Holder{at}\nclass Holder{at} {{ public function __construct(public {each} $held) {{}} }}\n"
        for at, each in enumerate(held)
    )


def held_through(others, holder):
    holding = job(f"public function __construct(public int $id, private {holder} $price) {{}}") + caller()
    rest = others + CURRENCY
    return holding + rest, OLD + rest, OLD + rest.replace("case Mark;", ""), "enum-case-removed"


def mailed(queueing, sending):
    def project(member, calling):
        declared = (
            f"function __construct(public string ${member}) {{}} function build() {{ $this->{member}; }}"
        )
        return f"--- Mail/Welcome\nclass Welcome extends Mailable {{ {declared} }}\n{OTHER_MAIL}{calling}"

    return project("name", queueing), project("name", sending), project("title", sending), "property-renamed"


def importing(name, code):
    header = f"<?php\nnamespace App\\Http;\nuse Illuminate\\Support\\Facades\\Mail;\nuse {name};\n"
    return f"--- app/Http/Sender.php\n{header}class Sender {{ function send($to) {{ {code} }} }}\n"


def with_mode(arms, passed):
    members = "public string $mode; function __construct(public int $id) { $this->mode = '%s'; }"
    return job(members % passed, f"match ($this->mode) {{ {arms} }};") + caller()


def ordering(load):
    code = f"function start(Order $order) {{ {load} Report::dispatch($order); }}"
    return job("function __construct(public Order $order) {}", "") + f"--- Flow\nclass Flow {{ {code} }}\n"


ORDER = "--- Line\nclass Line extends Model {}\n--- Order\nclass Order extends Model { %s }\n"
LINES = "function lines() { return $this->hasMany(Line::class); }"
PRICED = job("public function __construct(public $id) {}") + caller() + CURRENCY
SHOP = "--- Shop\nclass Shop { private Currency $in; function go() { Report::dispatch($this->in); } }\n"
POST = "--- Post\nclass Post { function out(Mailable $mail) { Mail::to('a')->queue($mail); } }\n"
OTHER_MAIL = "--- app/Other/Welcome.php\n<?php\nnamespace App\\Other;\n"
OTHER_MAIL += "class Welcome extends \\Illuminate\\Mail\\Mailable {}\n"
QUEUE, SEND = (f"Mail::to('a')->{how}(new Welcome('Ada'));" for how in ("queue", "send"))
TAGGED = "public function __construct(public int $id, public %s $tags) {}"
EXPORTER = "--- Exporter\nclass Exporter { static function all() {} %s }\n"
EXPORT = "static function export() {}"
CLOSURE = caller("dispatch(function () { Exporter::export(); });")

# The brief release, those before and after it, the edit, and the rule.
STEPS = {
    "one of many holders": held_through(holders(15, nested=False), "Holder14"),
    "a holder of a holder": held_through(holders(3, nested=True), "Holder2"),
    "a dispatch that is now a comment": mailed(caller(QUEUE), caller(f"{SEND} /* {QUEUE} */")),
    "the same code with another import": mailed(
        importing("App\\Mail\\Welcome", QUEUE), importing("App\\Other\\Welcome", QUEUE)
    ),
    "a class under another name": mailed(
        importing("App\\Mail\\Welcome as Hello", QUEUE.replace("Welcome", "Hello")),
        importing("App\\Mail\\Welcome as Hello", SEND.replace("Welcome", "Hello")),
    ),
    **{
        f"a mail that reaches the queue {how}": mailed(POST + caller(code), POST + IDLE)
        for how, code in {
            "through a match": "$mail = match (1) { 1 => new Welcome('A') }; Mail::to('a')->queue($mail);",
            "through a helper": "(new Post)->out(new Welcome('Ada'));",
            "from a method": "Mail::queue($this->mail()); } function mail() { return new Welcome('Ada');",
        }.items()
    },
    "an object that its holder hands to a job": (
        PRICED + SHOP,
        PRICED,
        PRICED.replace("case Mark;", ""),
        "enum-case-removed",
    ),
    "a relation that is no longer loaded": (
        ORDER % LINES + ordering("$order->load('lines');"),
        ORDER % LINES + ordering(""),
        ORDER % "" + ordering(""),
        "relation-removed",
    ),
    "a removed property whose name is used again": (
        job(TAGGED % "string") + caller("Report::dispatch(1, 'a');"),
        OLD,
        job(TAGGED % "array") + caller("Report::dispatch(1, []);"),
        "type-changed",
    ),
    "a value whose arm goes later": (
        with_mode("'csv' => 1, 'pdf' => 2", "pdf"),
        with_mode("'csv' => 1, 'pdf' => 2", "csv"),
        with_mode("'csv' => 1", "csv"),
        "value-unhandled",
    ),
    "a closure that calls another class": (
        CLOSURE + EXPORTER % EXPORT,
        IDLE + EXPORTER % EXPORT,
        IDLE + EXPORTER % "",
        "closure-broken",
    ),
    "a closure of a controller that then goes": (
        caller("dispatch(function () { record(1); });") + job(),
        IDLE + job(),
        job(),
        "class-removed",
    ),
}


@pytest.mark.parametrize("ago", [5, 200])
@pytest.mark.parametrize("name", STEPS)
def test_a_release_of_one_day_counts_for_the_window(past, name, ago):
    brief, usual, edited, rule = STEPS[name]
    past.commit(400, usual)
    past.commit(ago + 1, brief)
    past.commit(ago, usual)
    past.commit(1)
    report = past.check(edited)
    assert report.summary == ([f"breaking {rule}"] if ago == 5 else [])
    assert (f"free from {day(-85)}" in report.messages) == (ago == 5)


def test_a_harmless_release_does_not_speak_for_one_with_another_type(past):
    text, none, array, _ = STEPS["a removed property whose name is used again"]
    for ago, project in ((400, text), (30, array), (5, none)):
        past.commit(ago, project)
    assert past.check(array).summary == ["breaking type-changed"]


def test_a_type_that_starts_to_admit_null_hurts_no_older_payload(past):
    def typed(as_):
        members = f"public {as_} $id; function __construct({as_} $id) {{ $this->id = $id; }}"
        return job(members) + caller("Report::dispatch($name);")

    past.commit(400, typed(""))
    past.commit(5, typed("int"))
    assert past.check(typed("?int")).summary == []


def test_a_long_delay_is_found_among_many_edits_before_the_window(past):
    past.commit(430, job() + IDLE)
    for ago in range(420, 290, -1):
        delayed = "Report::dispatch(1)->delay(now()->addYears(2));" * (ago == 377)
        past.commit(ago, job() + caller(f"record({ago}); {delayed}"))
    assert past.check(caller("record(291); ")).summary == ["breaking class-removed"]

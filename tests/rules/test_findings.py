"""What a finding says, beyond which rule gives it."""

import json

from queuesafe.settings import Settings
from tests.support.cases import findings_between, sides, summary
from tests.support.php import PLAIN_JOB, REPORT, job

JOB = "class {} implements ShouldQueue {{ use Queueable{}; {} function handle() {{ record($this); }} }}\n"


def gating(here, text, **settings):
    found = findings_between(here, *sides(text), Settings(**settings))
    return [finding for finding in found if finding.severity != "rollout"]


def test_a_trait_that_reaches_40_jobs_is_one_finding(here):
    jobs = "".join(f"--- Jobs/Job{n}\n" + JOB.format(f"Job{n}", ", Formats", "") for n in range(40))
    [finding] = gating(here, "--- Formats\ntrait Formats { public $format = «'csv'→'json'»; }\n" + jobs)

    assert (finding.class_name, finding.member, finding.path) == ("App\\Formats", "format", "app/Formats.php")
    assert set(finding.affects) == {f"App\\Jobs\\Job{n}" for n in range(40)}


def test_a_nested_object_shows_its_way_into_the_payload(here):
    [finding] = gating(
        here,
        "--- Money\nclass Money { public function __construct(«→public string $currency») {} }\n"
        "--- Invoice\nclass Invoice { public Money $total; }\n"
        "--- SendInvoice\n" + JOB.format("SendInvoice", "", "public Invoice $invoice;"),
    )

    assert finding.trail == "SendInvoice -> $invoice -> $total -> Money::$currency"
    assert finding.affects == ("App\\SendInvoice",)


def test_a_renamed_class_says_what_it_is_now_and_where_its_alias_goes(here):
    sections = (f"--- Jobs/«{old}→{new}»\n" + JOB.format(f"«{old}→{new}»", "", "") for old, new in RENAMES)
    found = {finding.short_class: finding for finding in gating(here, "".join(sections))}

    for old, new in RENAMES:
        assert f"App\\Jobs\\{new} may be its new name." in found[old].message
        assert f"in app/Jobs/{old}.php" in found[old].remedy
        assert (found[old].path, found[old].at_base) == (f"app/Jobs/{new}.php", False)


RENAMES = (("SongsLiked", "ManySongsLiked"), ("SongsUnliked", "ManySongsUnliked"))


def test_a_deleted_class_is_placed_at_the_base(here):
    [finding] = findings_between(here, {REPORT: PLAIN_JOB}, {})
    assert (finding.path, finding.line, finding.at_base) == (REPORT, 8, True)


def test_the_way_back_is_the_same_rules(here):
    before = job(
        "public function __construct(public int $id, public bool $verbose) {}", reads="$this->verbose"
    )
    after = job(
        "public function __construct(public ?int $id, public $note = null) {}", reads="1, $this->note"
    )

    assert summary(findings_between(here, {REPORT: before}, {REPORT: after})) == [
        "rollout property-missing Report::$verbose",
        "rollout type-changed Report::$id",
        "rollout value-ignored Report::$note",
    ]


def test_settings_add_queued_classes_leave_out_files_and_turn_off_rules(here):
    task = "--- Tasks/Export\n«class Export extends \\Acme\\Unit { public function run() {} }→»\n"

    assert gating(here, task) == []
    assert summary(gating(here, task, queued=("\\Acme\\Unit",))) == ["breaking class-removed Export"]
    for setting in (
        {"exclude": ("app/Tasks",)},
        {"exclude": ("**/Ex*.php",)},
        {"disable": ("class-removed",)},
    ):
        assert gating(here, task, queued=("Acme\\Unit",), **setting) == []


def test_an_installed_vendor_folder_settles_what_a_parent_does(here):
    edit = "--- Jobs/Report\nclass Report extends \\Acme\\Task { public $format = «'csv'→'json'»; }\n"
    installed = {"packages": [{"name": "acme/tasks", "autoload": {"psr-4": {"Acme\\": "src"}}}]}
    parent = (
        "<?php namespace Acme; class Task implements \\Illuminate\\Contracts\\Queue\\ShouldQueue {{ {} }}"
    )
    assert summary(gating(here, edit)) == ["unverified default-changed Report::$format"]

    here.write({".gitignore": "vendor/", "vendor/composer/installed.json": json.dumps(installed)})
    here.write({"vendor/acme/tasks/src/Task.php": parent.format("")})
    assert gating(here, edit) == []
    here.write(
        {"vendor/acme/tasks/src/Task.php": parent.format("use \\Illuminate\\Queue\\SerializesModels;")}
    )
    assert summary(gating(here, edit)) == ["breaking default-changed Report::$format"]


def family(members, size):
    base = f"--- Base\nabstract class Base implements ShouldQueue {{ use Queueable; {members} }}\n"
    middle = "--- Middle\nabstract class Middle extends Base {}\n"
    heirs = (f"--- Job{n}\nclass Job{n} extends {'Middle' if n % 2 else 'Base'} {{}}\n" for n in range(size))
    return base + middle + "".join(heirs) + "--- S\nclass S { function send() { Job0::dispatch(); } }\n"


def test_every_heir_of_a_large_family_is_reached(here):
    [finding] = gating(here, family("public $a = «1→2»; function handle() { record($this->a«→, 1»); }", 200))

    assert len(finding.affects) == 200


def much_named_model(holders):
    pages = (
        f"--- Page{n}\nclass Page{n} {{ function show(\\App\\Order $order) {{}} }}\n" for n in range(160)
    )
    return "--- Order\n«class Order extends Model {}→»\n" + "".join(pages) + holders


def test_every_job_that_holds_a_much_named_class_is_found(here):
    [finding] = gating(
        here,
        much_named_model(
            "--- Ship\n" + JOB.format("Ship", "", "public Order $order;")
            + "--- Cart\nclass Cart { public Order $order; }\n"
            + "--- Pay\n" + JOB.format("Pay", "", "public Cart $cart;")
            + "--- S\nclass S { function send() { Ship::dispatch(); Pay::dispatch(); } }\n"
        ),
    )  # fmt: skip

    assert (finding.rule, finding.affects) == ("class-removed", ("App\\Pay", "App\\Ship"))


def test_a_property_that_only_a_view_reads_is_an_undefined_variable_there(here):
    [finding] = gating(
        here,
        "--- Note\nclass Note extends Mailable implements ShouldQueue { use SerializesModels;\n"
        "function __construct(«→public string $text») {} function build() { return $this->view('note'); } }\n"
        "--- resources/views/note.blade.php\nHello«→ {{ $text }}»\n",
    )

    assert finding.worker == "Undefined variable $text"


def test_a_command_is_not_taken_for_the_job_whose_code_it_has(here):
    command = "class Tidy extends \\Illuminate\\Console\\Command { function handle() { record($this); } }"
    text = f"--- Jobs/Tidy\n«{JOB.format('Tidy', '', '')}→»\n--- Console/Tidy\n«→{command}»\n"
    [finding] = gating(here, text)

    assert (finding.rule, finding.successor) == ("class-removed", "")

"""Every form of export gives the same three payloads, of which the second holds a null.

exports/ is the output of real clients; COMMANDS.tsv there says how each file was made.
"""

import csv
import io
import json
import os
import pty
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from queuesafe import limits
from queuesafe.errors import CannotCheck
from queuesafe.payloads.envelope import open_record
from queuesafe.payloads.exports import records
from queuesafe.payloads.json_stream import json_values
from queuesafe.real_payloads.parts import TellingValues
from queuesafe.real_payloads.splitting import Splitter
from tests.support.app import classes, job, takes
from tests.support.php import COMPOSER
from tests.support.repo import QUEUESAFE

FOLDER = Path(__file__).with_name("exports")
NAMES = [line.partition("\t")[0] for line in (FOLDER / "COMMANDS.tsv").read_text().splitlines()]
LINES = (FOLDER / "sqlite-lines").read_text("utf-8").splitlines()
ROWS = [{"id": 11 + at, "queue": "default", "payload": line} for at, line in enumerate(LINES)]
COMMANDS = [json.loads(line)["data"]["command"] for line in LINES]
UUIDS = [json.loads(line)["uuid"] for line in LINES]


def read(content):
    data = content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content
    stream = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "surrogateescape", newline="")
    splitter = Splitter(lambda _: TellingValues(frozenset(), frozenset(), {}))
    return [open_record(record, splitter) for record in records(stream, "input")]


def contents(payloads):
    return [payload._replace(id=None, uuid=None) for payload in payloads]


EXPECTED = contents(read("\n".join(LINES)))


def test_the_reference_is_read():
    assert [(payload.name, payload.obstacle) for payload in EXPECTED] == [("App\\Report", "")] * 3
    assert EXPECTED[0] == EXPECTED[2] != EXPECTED[1]


@pytest.mark.parametrize("saved_as", ["it is", "windows"])
@pytest.mark.parametrize("name", NAMES)
def test_what_real_clients_write(name, saved_as):
    content = (FOLDER / name).read_bytes()
    if saved_as == "windows":
        content = b"\xef\xbb\xbf" + content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    payloads = read(content)
    assert contents(payloads) == ([] if name.endswith("empty") else EXPECTED)
    # `queue:retry` takes a failed job's UUID.
    has_rows = not name.startswith("redis") and not name.endswith("lines") and "failed" not in name
    assert [payload.id for payload in payloads] in ([], ["11", "12", "13"] if has_rows else UUIDS)


def as_csv(header=("id", "queue", "payload"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *(row.values() for row in ROWS), ["", "", ""]])
    return text.getvalue()


OTHER_FORMS = {
    "array of payloads": json.dumps([json.loads(line) for line in LINES]),
    "array of strings": json.dumps(LINES, indent=2),
    "indented payloads": "\n".join(json.dumps(json.loads(line), indent=2, sort_keys=True) for line in LINES),
    "rows with decoded payloads": json.dumps([row | {"payload": json.loads(row["payload"])} for row in ROWS]),
    "rows in an object": json.dumps({"select * from jobs": ROWS}, indent=4),
    "phpMyAdmin": json.dumps(
        [
            {"type": "header", "version": "5.2.1", "comment": "Export to JSON plugin for PHPMyAdmin"},
            {"type": "database", "name": "app"},
            {"type": "table", "name": "jobs", "database": "app", "data": ROWS},
        ]
    ),
    "SQS": json.dumps({"Messages": [{"MessageId": "m", "Body": line} for line in LINES]}, indent=4),
    "semicolons": "sep=;\n" + as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "all quoted, in capitals": as_csv(("ID", "Queue", "Payload"), quoting=csv.QUOTE_ALL),
    "backslashes for quotes": as_csv(quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
    "two exports in a row": as_csv()[: as_csv().index("\r\n12,")]
    + "\r\n"
    + as_csv().replace(as_csv().split("\r\n")[1], ""),
    "pasted from Markdown": f"```json\n{json.dumps(ROWS)}\n```\n",
    "MySQL's batch mode, saved by a spreadsheet": as_csv(delimiter="\t").replace("\\", "\\\\"),
    "bare": "\n".join(COMMANDS),
    "bare in JSON": json.dumps(COMMANDS),
    "bare, copied out of JSON": "\n".join(json.dumps(text, ensure_ascii=False)[1:-1] for text in COMMANDS),
}


@pytest.mark.parametrize("form", OTHER_FORMS)
def test_other_forms(form):
    assert contents(read(OTHER_FORMS[form])) == EXPECTED


@pytest.mark.parametrize("nul", ["\\0", "\\x00", "\\u0000", "\\000"])
def test_a_bare_string_with_only_its_nul_bytes_escaped(nul):
    text = 'O:10:"App\\Report":1:{s:5:"\0*\0id";i:1;}'
    assert read(text.replace("\0", nul)) == read(text)
    assert not read(text)[0].obstacle


@pytest.mark.parametrize("name", [name for name in NAMES if not name.endswith("empty")])
def test_an_export_that_is_cut_short_never_passes(name):
    content = (FOLDER / name).read_bytes()
    assert any(payload.obstacle for payload in read(content[: content.rindex(b"commandName")]))


@pytest.mark.parametrize(
    "content",
    [
        'ERROR:  column "payload" does not exist',
        "id|queue\n1|default",
        "   id = 1\nqueue = a",
        "x " + " ".join(LINES),
    ],
    ids=["an error", "no payload column", "no payload field", "many on a line"],
)
def test_an_export_that_went_wrong_never_passes(content):
    assert {bool(payload.obstacle) for payload in read(content)} == {True}


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_a_row_that_is_cut_after_its_payload_never_passes(delimiter):
    payload = LINES[0] if delimiter == "\t" else '"{}"'.format(LINES[0].replace('"', '""'))
    rows = ("id", "payload", "exception", "failed_at"), ("1", payload, "Error: cut")
    assert any(each.obstacle for each in read("\n".join(map(delimiter.join, rows))))


def test_a_row_keeps_its_queue_though_its_payload_has_a_bar():
    table = f" id | queue | payload | attempts\n 1 | mail | {LINES[0].replace('uuid', 'a|b')} | 0\n"
    assert [record.place.queue for record in records(io.StringIO(table), "export")] == ["mail"]


def test_an_array_that_ends_between_records_never_passes():
    assert [bool(payload.obstacle) for payload in read(f"[{LINES[0]},")] == [False, True]


def test_a_damaged_line_costs_only_itself():
    payloads = read("\n".join([LINES[0], LINES[1][:90], LINES[2]] * 400))
    assert [bool(payload.obstacle) for payload in payloads] == [False, True, False] * 400


def test_a_huge_array_on_one_line_is_never_held_whole():
    handed_out = 0

    def chunks():
        nonlocal handed_out
        yield "["
        for handed_out in range(1, 2001):  # noqa: B007
            yield LINES[0] + ","
        yield LINES[0] + "]"

    assert max(handed_out - number for number, _ in enumerate(json_values(chunks()))) < 50


@given(st.integers(1, 3000))
def test_where_chunks_end_does_not_matter(size):
    text = json.dumps(ROWS * 3, indent=1)
    assert list(json_values(text[at : at + size] for at in range(0, len(text), size))) == ROWS * 3


def test_a_record_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAYLOAD_BYTES", 100_000)
    [payload] = read('{"job": "' + "x" * 3_000_000 + '"}')
    assert "larger than the limit" in payload.obstacle


@given(st.sampled_from(NAMES), st.data())
def test_any_damage_is_counted_and_never_a_crash(name, data):
    content = (FOLDER / name).read_bytes()
    start = data.draw(st.integers(1, len(content)))
    damaged = (
        content[:start] + data.draw(st.binary(max_size=8)) + content[start + data.draw(st.integers(0, 40)) :]
    )
    with suppress(CannotCheck):
        assert all(payload.obstacle or payload.parts for payload in read(damaged))


@pytest.fixture
def app(repo):
    repo.commit({"composer.json": COMPOSER, **classes(job(takes("private int $id, protected string $note")))})
    return repo


def test_several_files_and_standard_input(app):
    app.write({"docs/jobs.csv": as_csv()})
    result = app.queuesafe("payloads", "jobs.csv", "-", "--format", "json", stdin=LINES[1], cwd="docs")
    assert [found["ids"] for found in json.loads(result.stdout)["findings"]] == [
        ["jobs.csv:12", f"-:{UUIDS[1]}"]
    ]


@pytest.mark.parametrize("content", ["", "\n", "(nil)\n"])
@pytest.mark.parametrize("files", [["failed"], ["jobs", "failed"]])
def test_an_empty_export_passes_only_if_that_is_allowed(app, files, content):
    app.write({"jobs": LINES[0], "failed": content})
    refused = app.queuesafe("payloads", *files, "--format", "json")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "failed is empty" in refused.stderr
    assert app.queuesafe("payloads", *files, "--allow-empty").returncode == 0


@pytest.mark.parametrize(
    "content", ["[]", "id,payload\n", "id\tpayload\r\n", '{"jobs": []}', "(0 rows)\n", "(empty array)\n"]
)
def test_an_export_that_shows_that_it_has_no_rows_passes(app, content):
    result = app.queuesafe("payloads", "-", stdin=content)
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, "No payload was found.")


@pytest.mark.parametrize("escape", ["\\", ""], ids=["by default", "without an escape character"])
def test_what_fputcsv_writes(repo, laravel, escape):
    trace = {"exception": 'Error: "a\\"b", c\n#0 {main}'}
    repo.write({"composer.json": COMPOSER, "rows.json": json.dumps([row | trace for row in ROWS])})
    printed = laravel.run(
        repo.path,
        f"""$rows = json_decode(file_get_contents('rows.json'), true);
        foreach ([array_keys($rows[0]), ...$rows] as $row) fputcsv(STDOUT, $row, escape: '{escape * 2}');""",
    )
    assert contents(read(printed)) == EXPECTED


def test_the_current_folder_chooses_the_app_in_a_monorepo(repo):
    for folder, type_ in (("shop", "int"), ("admin", "?int")):
        files = {"composer.json": COMPOSER, **classes(job(takes(f"private {type_} $id, protected $note")))}
        repo.commit({f"{folder}/{path}": content for path, content in files.items()})
    results = [
        repo.queuesafe("payloads", "-", stdin=LINES[1], cwd=folder) for folder in ("shop", "admin", "")
    ]
    assert [result.returncode for result in results] == [1, 0, 2]
    assert "run it in the folder of one" in results[2].stderr


def test_head_names_the_code(app):
    app.write(classes(job(takes("private ?int $id, protected string $note"))))
    statuses = [
        app.queuesafe("payloads", "-", *flags, stdin=LINES[1]).returncode
        for flags in ([], ["--head", "main"])
    ]
    assert statuses == [0, 1]


def test_it_does_without_a_default_branch(app):
    app.git("branch", "-m", "live")
    app.git("branch", "other")
    result = app.queuesafe("payloads", "-", stdin=LINES[0])
    assert (result.returncode, "No base was found" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("content", "sentence"),
    [
        (None, "jobs: No such file"),
        (LINES[0].encode("utf-16"), "jobs is not UTF-8 text"),
        (b"SQLite format 3\0", "jobs is an SQLite database"),
        (f"INSERT INTO `jobs` VALUES (1,'default','{LINES[0]}');", "jobs is an SQL dump"),
        ("/*M!999999\\- sandbox */\n-- MariaDB dump\n\nDROP TABLE IF EXISTS `jobs`;", "jobs is an SQL dump"),
        ("--\n-- PostgreSQL database dump\n--\n\n\\restrict x\nSET lock_timeout = 0;", "jobs is an SQL dump"),
        ("PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;", "jobs is an SQL dump"),
    ],
    ids=["missing", "UTF-16", "database", "inserts", "mariadb-dump", "pg_dump", "sqlite3 .dump"],
)
def test_a_file_that_cannot_be_read(app, content, sentence):
    app.write({"jobs": content} if content else {})
    result = app.queuesafe("payloads", "jobs")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert sentence in result.stderr


def test_progress_shows_on_a_terminal_alone(app):
    app.write({"jobs": f"{LINES[0]}\n" * 2500})
    assert app.queuesafe("payloads", "jobs").stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([QUEUESAFE, "payloads", "jobs"], cwd=app.path, stdout=subprocess.DEVNULL, stderr=terminal)
    os.close(terminal)
    assert os.read(screen, 100).startswith(b"\r2,000 payloads read")
    os.close(screen)

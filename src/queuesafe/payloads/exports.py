"""Finds the records in what database clients and redis-cli write, without ever holding a whole file."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TextIO

from queuesafe import limits
from queuesafe.errors import CannotCheck
from queuesafe.payloads.escapes import QUOTED, unescaped
from queuesafe.payloads.json_stream import DAMAGED, TOO_LARGE, json_values
from queuesafe.payloads.record import Record, Table, row_record
from queuesafe.real_payloads.serialized import Unreadable

SERIALIZED = re.compile(r'[OCE]:\d+:\\?"|a:\d+:\{')
_SAMPLE = 1 << 16
_JSON = re.compile(r'\s*(?:```\w*\s+)?(?:[\[{]|(?:\d+\) +)?"(?:\{\\"|[OC]:\d+:\\"))')
_CSV = re.compile(r'(^|[,;\t|]) ?"(?:\{\s*""|[OC]:\d+:"")', re.MULTILINE)
# JSON doubles the backslashes of a class name. MySQL's batch mode and PostgreSQL's COPY double them again.
_ESCAPED = re.compile(r'"job": ?"\w+\\{4}')
_ID = re.compile(r"""[\s|│"']*(\d+|[0-9a-f-]{36})["']?\s*[|│\t,;]""")
_HEADING = re.compile(r"""(?i)(?:[\w "']*+[,;|│\t])*[ "']*payload[\s"']*(?:[,;|│\t][^{]*)?\Z|sep=.\s*\Z""")
# Rules, footers, the stack trace of a failed job, and the other fields of a record that is printed downwards.
_LAYOUT = re.compile(
    r"[-+|=,;\x22\s\u2500-\u257f]*\Z|\(\d+ rows?\)|\(empty [a-z ]+\)|\(nil\)|\d+ rows? in set|Empty set"
    r"|\*+ \d+\. row|-\[ RECORD \d+|```|#\d+ |Stack trace:|Next [\w\\]+: "
    r"|\s*(?:id|uuid|connection|queue|attempts|exception|\w+_at) *[:=|]"
)
_ID_FIELD = re.compile(r"\s*id *[:=|] *(\d+)\s*\Z")
_SQL_DUMP = re.compile(
    r"(?i)PGDMP|(?:\s|--.*|/\*.*|\\\w+.*)*+(?:INSERT INTO|(?:CREATE|DROP|LOCK) TABLE|PRAGMA |SET |BEGIN\b)"
)
_NO_ROWS = re.compile(r"\[\s*\]|\(0 rows\)|\(empty [a-z ]+\)|Empty set")
# PHP's fputcsv does not double a quotation mark that follows a backslash.
_UNDOUBLED = re.compile(r'\\"[^",;\t|\r\n]')
_CUT_SHORT = "is in a row that is cut short, so the export may be too"
_JOBS, _FAILED_JOBS = (Table("", "database", "", table) for table in ("jobs", "failed_jobs"))
_decode = json.JSONDecoder().raw_decode


def records(stream: TextIO, name: str, allow_empty: bool = False) -> Iterator[Record]:
    """`stream` keeps its line ends as they are."""
    sample = stream.read(_SAMPLE)
    if sample.startswith("SQLite format"):
        raise CannotCheck(
            f"{name} is an SQLite database, not an export; read it with `--from sqlite:///PATH`."
        )
    if sample.startswith(("\udcff\udcfe", "\udcfe\udcff", "\x1f\udc8b", "PK\x03", "REDIS00")):
        raise CannotCheck(f"{name} is not UTF-8 text; unpack or export it, or save it as UTF-8.")
    if _SQL_DUMP.match(sample):
        raise CannotCheck(f"{name} is an SQL dump; export the table as CSV or JSON, or use `--from URL`.")
    may_end = allow_empty or _NO_ROWS.search(sample) or any(map(_HEADING.match, sample.splitlines()[:3]))
    for record in _in_any_form(sample, stream, name):
        if not _is_preamble(record.content):
            may_end = True
            yield _placed(record)
    if not may_end:
        raise CannotCheck(
            f"{name} is empty, which is also what a failed export looks like; "
            "if nothing is queued, pass --allow-empty."
        )


def _placed(record: Record) -> Record:
    """A whole row of Laravel's tables says which queue its job is on, and in what state."""
    row = record.content
    if type(row) is not dict or not row.keys() >= {"id", "payload"}:
        return record
    if "failed_at" in row and ("uuid" in row or "exception" in row):
        return row_record(_FAILED_JOBS, row, record.unit, record.number)
    return row_record(_JOBS, row, record.unit, record.number) if "queue" in row else record


def _is_preamble(content: Any) -> bool:
    """phpMyAdmin puts these before the rows."""
    return type(content) is dict and len(content) < 4 and content.get("type") in ("header", "database")


def _in_any_form(sample: str, stream: TextIO, name: str) -> Iterator[Record]:
    if _JSON.match(sample) and not _ESCAPED.search(sample):
        values = json_values(chain([sample], iter(lambda: stream.read(_SAMPLE * 4), "")))
        return (Record(value, "record", number) for number, value in enumerate(values, 1))
    first = io.StringIO(sample + stream.readline(limits.PAYLOAD_BYTES), newline="")
    lines = _bounded(chain(first, iter(lambda: stream.readline(limits.PAYLOAD_BYTES), "")), name)
    if SERIALIZED.match(sample.lstrip()):
        return _serialized(lines)
    if cell := _CSV.search(sample):
        after = re.search(r'\}"([,;\t|])', sample)
        return _rows(lines, cell[1] or (after[1] if after else ","))
    return _table(lines)


def _bounded(lines: Iterable[str], name: str) -> Iterator[str]:
    for line in lines:
        if len(line) >= limits.PAYLOAD_BYTES:
            raise CannotCheck(f"a line of {name} {TOO_LARGE}; export it as JSON, or leave that row out.")
        yield line


def _serialized(lines: Iterable[str]) -> Iterator[Record]:
    """One a line, though a string inside may have line ends of its own."""
    held: list[str] = []
    start = size = 0
    for number, line in enumerate(chain(lines, ["a:0:{"]), 1):
        if SERIALIZED.match(line.lstrip()):
            if start:
                text = "".join(held).strip()
                yield Record(text if size < limits.PAYLOAD_BYTES else Unreadable(TOO_LARGE), "line", start)
            held, start, size = [], number, 0
        size += len(line)
        if size < limits.PAYLOAD_BYTES:
            held.append(line)


def _as_standard_csv(lines: Iterable[str]) -> Iterator[str]:
    is_from_php = False
    for line in lines:
        is_from_php = is_from_php or bool(_UNDOUBLED.search(line))
        yield line.replace('\\"', '\\""') if is_from_php else line


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    csv.field_size_limit(limits.PAYLOAD_BYTES)
    reader = csv.reader(_as_standard_csv(lines), delimiter=delimiter, skipinitialspace=True)
    header: list[str] = []
    try:
        for row in reader:
            if header and len(row) == len(header) and (row != header and any(row)):
                cells = dict(zip(header, row, strict=True))
                if cells["payload"].strip().lower() != "payload":
                    yield Record(cells | {"payload": _as_stored(cells["payload"])}, "line", reader.line_num)
            elif "payload" in (names := [cell.strip().lower() for cell in row]):
                header = names
            elif payload := next((c for c in row if c.startswith("{") or SERIALIZED.match(c)), None):
                yield Record(payload, "line", reader.line_num, row[0] if row[0].isdigit() else None)
                if len(row) < len(header):
                    yield Record(Unreadable(_CUT_SHORT), "line", reader.line_num)
            elif not _LAYOUT.match(" ".join(row)) and not _HEADING.match(delimiter.join(row)):
                yield Record(Unreadable(DAMAGED), "line", reader.line_num)
    except csv.Error:
        yield Record(
            Unreadable(f"is not valid CSV, or {TOO_LARGE}; the rest was not read"), "line", reader.line_num
        )


def _table(lines: Iterable[str]) -> Iterator[Record]:
    """A client's own layout: one payload a line, with any other columns beside it or on lines around it."""
    waiting: Record | None = None
    header, bar = list[str](), ""
    for number, line in enumerate(lines, 1):
        if (content := _payload_in(line)) is not None:
            found = _ID.match(line)
            cells = _cells(line, bar) if header else []
            if "payload" in header and len(cells) > len(header):  # The payload holds the bar too.
                del cells[(at := header.index("payload")) : at + len(cells) - len(header)]
            if header and len(cells) == len(header):
                content = dict(zip(header, cells, strict=True)) | {"payload": content}
            elif bar == "\t" and len(cells) < len(header):
                yield Record(Unreadable(_CUT_SHORT), "line", number)
            yield Record(content, "line", number, found[1] if found else waiting.id if waiting else None)
            waiting = None
        elif field := _ID_FIELD.match(line):
            yield from filter(None, [waiting])
            waiting = Record(Unreadable("is missing from its row"), "line", number, field[1])
        elif _HEADING.match(line):
            bar = max("\t|│", key=line.count)
            header = _cells(line.lower(), bar)
        elif not _LAYOUT.match(line):
            yield Record(Unreadable(DAMAGED), "line", number)
    yield from filter(None, [waiting])


def _cells(line: str, bar: str) -> list[str]:
    return [cell.strip() for cell in line.split(bar)]


def _as_stored(text: str) -> str:
    return unescaped(text) if _ESCAPED.search(text) else text


def _payload_in(line: str) -> Any:
    if (start := line.find('{"')) >= 0:
        text = line[start:].replace("''", "'") if line[start - 1 : start] == "'" else line[start:]
        text = _as_stored(text)
    elif (start := line.find('"{\\"')) >= 0 and (quoted := QUOTED.match(line, start)):
        text = unescaped(quoted[1]) + line[quoted.end() :]
    else:
        return None
    try:
        content, end = _decode(text)
    except (ValueError, RecursionError):
        return Unreadable(DAMAGED)
    return Unreadable("shares its line with another") if "commandName" in text[end:] else content

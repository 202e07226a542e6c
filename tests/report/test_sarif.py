import json
from pathlib import Path

from jsonschema import Draft4Validator

from queuesafe.judging.registry import all_rules
from queuesafe.report.sarif import render
from tests.report.findings import blocked, documented, ignored, rollout, verdict

SCHEMA = Draft4Validator(json.loads((Path(__file__).parent / "data/sarif-2.1.0.json").read_bytes()))


def valid_run(*judgements, **options):
    log = json.loads(render(verdict(*judgements, **options)))
    SCHEMA.validate(log)
    assert log["version"] == "2.1.0" and log["$schema"]
    [run] = log["runs"]
    return run


def test_every_rule_is_described_as_code_scanning_requires():
    rules = valid_run()["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == list(all_rules()) != []
    for rule in rules:
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"]


def test_a_result_has_its_rule_and_a_whole_region():
    [result] = valid_run(blocked(path="app/My Jobs/É.php"))["results"]
    assert result["ruleId"] == "constructor-only-default"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "app/My%20Jobs/%C3%89.php"},
        "region": {"startLine": 18, "startColumn": 23, "endLine": 18, "endColumn": 30},
    }


def test_a_deleted_line_marks_the_top_of_its_file():
    [result] = valid_run(blocked(at_base=True))["results"]
    assert list(result["locations"][0]["physicalLocation"]["region"].values()) == [1, 1, 1, 1]


def test_only_what_blocks_is_an_error():
    run = valid_run(rollout(), documented(), ignored("never queued"), blocked(), notes=("a note",))
    assert [result["level"] for result in run["results"]] == ["error", "note", "note", "note"]
    assert run["results"][-1]["suppressions"] == [{"kind": "inSource", "justification": "never queued"}]
    assert run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"] == "a note"


def test_a_fingerprint_follows_identity_and_not_line_or_wording():
    results = valid_run(blocked(), blocked(line=90, message="reworded"), blocked(member="other"))["results"]
    first, moved, other = (result["partialFingerprints"] for result in results)
    assert first == moved != other


def test_the_line_hash_is_left_to_the_upload_which_warns_of_any_other():
    [result] = valid_run(blocked())["results"]
    assert list(result["partialFingerprints"]) == ["queuesafeIdentity/v1"]


def test_users_text_is_no_link_or_argument():
    [result] = valid_run(blocked(message="[a](1) {0} \udce9"))["results"]
    assert result["message"]["text"].startswith("\\[a\\](1) {{0}} \\xe9\n")

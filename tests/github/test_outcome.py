from queuesafe.github.outcome import fail


def test_a_bug_is_a_failure_to_check_with_its_traceback_in_the_log(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    assert fail(KeyError("Report")).exit_status == 2
    assert "KeyError: 'Report'" in capsys.readouterr().out
    assert "queuesafe has a bug" in (tmp_path / "summary").read_text("utf-8")

from tests.support.php import MENDABLE_JOB, REPORT


def test_the_comment_shows_the_edit_that_fix_makes(hub):
    hub.commit("feature", {REPORT: MENDABLE_JOB})
    assert hub.run(hub.pull_request()).status == 1
    [comment] = hub.api.comments
    assert f"```diff\n--- a/{REPORT}\n" in comment["body"]
    assert "\n+    public string $format = 'csv';\n" in comment["body"]

import pytest

from queuesafe.gate.changelog_edit import with_entry

# Lines that start with ">" are the ones to be added.
CASES = {
    "new file": "># Changelog\n>\n>## Unreleased\n>\n>- New\n",
    "title only": "# Changes\n\nAll of them.\n>\n>## Unreleased\n>\n>- New\n",
    "own bullet": "# Log\n\n## Unreleased\n\n>*   New\n*   Old\n\n## 1.0\n",
    "tight": "## UNRELEASED\n>- New\n- Old\n## 1.0\n",
    "empty section": "## Unreleased\n>\n>+ New\n\n## 1.0\n\n+ Old\n",
    "no section": "# Log\n\n>### Unreleased\n>\n>- New\n>\n### v1.0 (2024-01-01)\n\n- Old\n",
    "underlined": "Log\n===\n\n>Unreleased\n>----------\n>\n> * New\n>\n1.0\n---\n\n * Old\n",
    "front matter": "---\ntitle: Log\n---\n<!-- note -->\n# Log\n>\n>## Unreleased\n>\n>- New\n",
    "keep a changelog": "## [Unreleased]\n\n### Added\n\n- A\n\n### Changed\n\n>- New\n- B\n\n## [1.0]\n",
    "no such category": "## [Unreleased]\n\n>### Changed\n>\n>- New\n>\n### Fixed\n\n- A\n",
    "released categories": (
        "# Log\n\n>## [Unreleased]\n>\n>### Changed\n>\n>- New\n>\n## [1.0]\n\n### Changed\n\n- A\n"
    ),
    "linked heading": "## [Unreleased](https://example.com/v1.0...HEAD)\n>\n>- New\n\n## v1.0\n",
    "commented out": "# Log\n<!--\n## Unreleased\n-->\n>\n>## Unreleased\n>\n>- New\n>\n## 1.0\n",
    "in a fence": "# Log\n\n```\n## Unreleased\n```\n\n>## Unreleased\n>\n>- New\n>\n## 1.0\n",
    "no headings": ">## Unreleased\n>\n>- New\n>\nVersion 1.0\n- Old\n",
    "version that mentions it": "# Log\n\n>## Unreleased\n>\n>- New\n>\n## 1.0\n\n### Upcoming removals\n",
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_entry_follows_the_files_own_style(case):
    lines = case.splitlines(keepends=True)
    before = "".join(line for line in lines if not line.startswith(">"))
    after = "".join(line.removeprefix(">") for line in lines)
    assert with_entry(before, "- New", "CHANGELOG.md") == after

"""The package as users get it, and the README as they read it."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.repo import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_shows_the_finding_that_the_readme_does(source, repo, tmp_path):
    scripts = tmp_path / "environment/bin"
    subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
    subprocess.run([scripts / "pip", "install", "--quiet", source(tmp_path)], check=True)
    shutil.copytree(ROOT / "example/before", repo.path, dirs_exist_ok=True)
    repo.commit({})
    shutil.copytree(ROOT / "example/after", repo.path, dirs_exist_ok=True)

    result = repo.run(scripts / "queuesafe", "check")

    assert result.returncode == 1, result.stderr
    assert re.search(r"(?s)```text\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))[1] in result.stdout
    assert "class Report" in repo.run(scripts / "queuesafe", "explain", "constructor-only-default").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            slugs = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in slugs or f'<a name="{anchor}">' in target.read_text("utf-8")

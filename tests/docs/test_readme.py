"""The manual's examples do what they show."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run_console(racklens, block, folder):
    command, shown = block.split("\n", 1)
    result = racklens.run(*shlex.split(command)[2:], cwd=folder)
    return result, shown


def test_the_readmes_own_files(racklens, write_catalog):
    files = dict(zip(["jobs.csv", "power.csv"], blocks("README.md", "csv"), strict=True))
    catalog = write_catalog(blocks("README.md", "yaml")[0], files)
    result, shown = run_console(racklens, blocks("README.md", "console")[1], catalog.parent)
    assert result.stdout + result.stderr == shown
    catalog.unlink()
    racklens.ok("add", *files, cwd=catalog.parent)
    result, shown = run_console(racklens, blocks("README.md", "console")[1], catalog.parent)
    assert result.stdout + result.stderr == shown


def test_the_readmes_first_answer(racklens, tmp_path):
    racklens.ok("demo", tmp_path / "demo")
    result, shown = run_console(racklens, blocks("README.md", "console")[0], tmp_path / "demo")
    assert result.stdout == shown


@pytest.mark.parametrize("text", blocks("docs/catalog.md", "yaml"))
def test_each_catalog_loads(racklens, write_catalog, text):
    catalog = write_catalog(text.replace("/etc/racklens/", ""), {"site.yaml": "version: 1"})
    racklens.ok("list", "--catalog", catalog)


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("src/*/README.md")]:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text()):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), (page, link)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, (page, link)

"""The manual's catalogs load, its programs compile, and its links lead somewhere."""

import re
import subprocess

import pytest
from pages import PAGES, ROOT, blocks_of, text_of


def test_add_guesses_the_readmes_catalog(racklens, tmp_path):
    files = {block.file: block.text for block in blocks_of("README.md", "csv")}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    racklens.ok("add", *files, cwd=tmp_path)
    (question,) = blocks_of("README.md", "console")[1].commands
    result = racklens.run(*question.words[1:], cwd=tmp_path)
    assert result.stdout + result.stderr == question.shown


@pytest.mark.parametrize("text", [block.text for block in blocks_of("docs/catalog.md", "yaml")])
def test_each_catalog_loads(racklens, write_catalog, text):
    catalog = write_catalog(text.replace("/etc/racklens/", ""), {"site.yaml": "version: 1"})
    racklens.ok("list", "--catalog", catalog)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page, "c")])
def test_each_c_program_compiles(page):
    for block in blocks_of(page, "c"):
        words = ["cc", "-Wall", "-Werror", "-fsyntax-only", "-I", ROOT / "include", "-x", "c", "-"]
        subprocess.run(words, input=block.text, text=True, check=True)


def test_the_readme_lists_every_page():
    contents = text_of("README.md").partition("\n## Manual\n")[2]
    assert sorted(set(re.findall(r"docs/[\w-]+\.md", contents))) == PAGES[1:]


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

"""The manual's commands work, and print what it shows.

Those of `sh` and `console` blocks run, unless triage.py says why not. Each must exit with 0,
unless its comment says "exits with N". In shown output, a line of `...` stands for any lines.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from pages import PAGES, ROOT, Command, blocks_of, commands_of, prose_of
from props import PROPS
from terminal import Terminal
from triage import NOT_RUN, reason_to_pass_over, strays

sys.path.append(str(ROOT / "tests/cli"))  # for helps

from helps import all_helps

# An event's time, identity and user.
VARYING = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]+Z|\(\w{16}-\d+\)|user=\S+(?= node=)", re.MULTILINE)


def runs_here(page, command):
    return not reason_to_pass_over(page, command)


def is_as_shown(output, shown):
    pieces = re.split(r"^\.\.\.\n", VARYING.sub("*", shown), flags=re.MULTILINE)
    return re.fullmatch(r"(?:.*\n)*?".join(map(re.escape, pieces)), VARYING.sub("*", output))


@pytest.fixture(scope="module")
def centre(racklens, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "centre"
    racklens.ok("demo", folder)
    racklens.ok("import", "jobs", "layout", "bmc", "--store", "metrics", cwd=folder)
    return folder


@pytest.fixture
def folder(centre, tmp_path):
    return shutil.copytree(centre, tmp_path / "centre")


@pytest.fixture
def terminal(racklens, folder):
    # A socket's path must be short.
    with (
        tempfile.TemporaryDirectory() as private,
        Terminal(racklens.path.parent, folder, Path(private)) as opened,
    ):
        yield opened


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(runs_here(page, each) for each in commands_of(page))]
)
def test_a_page_from_top_to_bottom(page, terminal, folder):
    props = dict(PROPS)
    for block in blocks_of(page):
        for prop in props.pop(page, []) + props.pop(f"{page}#{block.heading}", []):
            terminal.run(Command(prop)) if isinstance(prop, str) else prop(folder)
        if block.file:
            (folder / block.file).write_text(block.text)
        for command in block.commands:
            if runs_here(page, command):
                output = terminal.run(command)
                if command.shown is not None and not is_as_shown(output, command.shown):
                    assert output == command.shown, command.text
    assert not [place for place in props if place.startswith(page)]


@pytest.mark.parametrize("page", PAGES)
def test_no_command_is_passed_over_without_a_reason(page):
    assert not re.search(r"\n\n(    |\t)|```", prose_of(page)), "a block has no fence of its own"
    for block in blocks_of(page):
        assert block.language, block.text
        if block.language == "text":
            assert not re.search(r"^(\$ |racklens[ -])", block.text, re.MULTILINE), block.text
    for command in commands_of(page):
        assert not runs_here(page, command) or not strays(command), command.text


def test_each_reason_is_needed():
    lines = [command.line for page in PAGES for command in commands_of(page)]
    assert not [pattern for pattern in NOT_RUN if not any(re.search(pattern, x) for x in lines)]


@pytest.mark.parametrize(
    "text",
    [
        "racklens query power --server http://elsewhere",
        "racklens-agent --server elsewhere",
        "racklens serve --listen 127.0.0.1:8086",
        "racklens import --store /srv/metrics",
        "racklens list | ssh elsewhere",
        "curl elsewhere",
    ],
)
def test_a_command_that_could_reach_outside_would_not_run(text):
    assert strays(Command(text))


def faults_of(call, helps):
    """What --help does not know, in a call of one of our programs."""
    name, *words = call
    while helps[name].subcommands and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        name += f" {words.pop(0)}"
        if name not in helps:
            yield name
            return
    if name == "racklens":
        return  # whose --help and --version are not in a table
    flags = {each: flag for flag in helps[name].flags for each in (flag.name, flag.letter)}
    while words:
        word, _, argument = words.pop(0).partition("=")
        if word in flags and flags[word].argument:
            argument = argument or (words.pop(0) if words else "")
            is_choice = re.fullmatch(r"[a-z0-9]+", argument) and flags[word].choices
            if is_choice and argument not in flags[word].choices:
                yield f"{name} {word} {argument}"
        elif re.fullmatch(r"--[a-z][a-z-]*|-[a-z]", word) and word not in flags:
            yield f"{name} {word}"


def test_every_subcommand_and_flag_exists(build):
    """Also in the commands that do not run here, and in those within sentences."""
    helps = {each.command: each for each in all_helps(build)}
    faults = []
    for page in PAGES:
        quoted = re.findall(r"`(racklens(?:-agent)? [^`]+)`", prose_of(page))
        for command in commands_of(page) + list(map(Command, quoted)):
            for call in command.calls():
                names = [word.removeprefix("build/") for word in call]
                starts = [i for i, word in enumerate(names) if word in helps]
                starts = [i for i in starts if i == 0 or call[i - 1] not in ("-u", "-g", "--now")]
                if starts and (starts[0] == 0 or call[0] in ("mpiexec", "runuser")):
                    faults += [(page, each) for each in faults_of(names[starts[0] :], helps)]
    assert not faults
    wrong = ["racklens", "events", "watch", "--sinse", "1h", "--format", "xml"]
    assert len(list(faults_of(wrong, helps))) == 2

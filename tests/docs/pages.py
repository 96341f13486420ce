"""The manual's pages, as their blocks and the commands in those."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
LINE = r"(?:.*\\\n)*.*\n"  # with those that a backslash joins to it


@dataclass(frozen=True)
class Command:
    text: str
    shown: str | None = None  # its output, in a `console` block

    @property
    def words(self) -> list[str]:
        """Without its comment. The shell's own signs are words too."""
        lexer = shlex.shlex(self.text.replace("\\\n", ""), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        return list(lexer)

    @property
    def line(self) -> str:
        return " ".join(self.words)

    @property
    def status(self) -> int:
        said = re.search(r"# .*exits with (\d+)", self.text)
        return int(said[1]) if said else 0

    def calls(self) -> Iterator[list[str]]:
        """Each program that it runs, with its arguments."""
        call: list[str] = []
        for word in [*self.words, ";"]:
            if re.fullmatch(r"[;|&()]+", word):
                yield from [call] if call else []
                call = []
            elif call or not re.match(r"\w+=", word):
                call.append(word)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    heading: str
    file: str | None  # if the words before it end with "`NAME.EXTENSION`:"

    @property
    def commands(self) -> list[Command]:
        if self.language == "sh":
            return [Command(text) for text in re.findall(LINE, self.text) if text.strip()]
        if self.language != "console":
            return []
        assert self.text.startswith("$ ")
        pieces = re.split(rf"^\$ ({LINE})", self.text, flags=re.MULTILINE)
        return list(map(Command, pieces[1::2], pieces[2::2]))


def text_of(page: str) -> str:
    return (ROOT / page).read_text()


def prose_of(page: str) -> str:
    return FENCED.sub("", text_of(page))


def blocks_of(page: str, language: str | None = None) -> list[Block]:
    pieces = FENCED.split(text_of(page))
    blocks, heading = [], ""
    for before, kind, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        heading = [heading, *re.findall(r"^#+ (.*)", before, re.MULTILINE)][-1]
        named = re.search(r"`(\w+\.\w+)`:\n\n\Z", before)
        blocks.append(Block(kind, text, heading, named and named[1]))
    return [block for block in blocks if language in (None, block.language)]


def commands_of(page: str) -> list[Command]:
    return [command for block in blocks_of(page) for command in block.commands]

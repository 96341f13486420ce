"""Putting one question to the product and to the oracle.

Each question gets a centre of its own, seeded by its text. RACKLENS_ROUNDS=N tries N centres for
each. A failure prints the command that repeats it on the files left in the test's folder.
"""

import os
import shlex

import pytest
from centre_files import centre_files
from comparison import first_difference, read_answer
from oracle.answer import answer
from oracle.question import Question
from random_centre import TEN_MINUTES, Shape, random_centre

ROUNDS = int(os.environ.get("RACKLENS_ROUNDS", "1"))


@pytest.fixture
def centres(write_catalog):
    """Gives each round's centre with its catalog."""

    def generate(seed: str, shape: Shape = TEN_MINUTES):
        for number in range(ROUNDS):
            centre = random_centre(f"{number} {seed}", shape)
            yield centre, write_catalog(*centre_files(centre))

    return generate


@pytest.fixture
def agree(racklens, centres):
    """Checks that the kernels, plain SQL and the oracle give one answer, and not an empty one."""

    def check(text: str, shape: Shape = TEN_MINUTES) -> None:
        words = shlex.split(text)
        question = Question(words)
        answered = False
        for centre, catalog in centres(text, shape):
            expected = answer(centre, question)
            answered |= any(row[-1] is not None for row in expected)
            kernels = read_answer(question, racklens.query(catalog, *words))
            plain = read_answer(question, racklens.query(catalog, *words, "--no-kernels"))
            pairs = {
                "kernels against the oracle": (kernels, expected),
                "plain SQL against the oracle": (plain, expected),
                "kernels against plain SQL": (kernels, plain),
            }
            faults = [
                f"{name}: {fault}"
                for name, pair in pairs.items()
                if (fault := first_difference(*pair))
            ]
            if faults:
                command = f"racklens query --catalog {catalog} {text}"
                pytest.fail("\n".join([command, *faults]), pytrace=False)
        assert answered, "the answer is empty, so it tests nothing"

    return check

"""Questions that mean nothing are refused by name, not answered with a number."""

import pytest


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("max(energy) --by node", "energy"),
        ("rate(power) --by node", "power"),
        ("mean(user) --by node", "user"),
        ("bytes_written --by time", "--every"),
        ("energy:W", "energy"),
        ("temperature --by job --using air,jobs", "rack"),
    ],
)
def test_meaningless_questions(racklens, centres, question, named):
    _, catalog = next(centres(question))
    result = racklens.run("query", "--catalog", catalog, *question.split())
    assert result.returncode in (1, 2)
    assert not result.stdout
    assert named in result.stderr

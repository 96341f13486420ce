from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from mock_server import MockServer
from running_agent import Agent


@pytest.fixture
def agent(tmp_path: Path) -> Iterator[Callable[..., Agent]]:
    """Starts an agent with these words, and sees that it is gone at the end."""
    started: list[Agent] = []

    def start(*words: object, **options) -> Agent:
        started.append(Agent(tmp_path / f"agent{len(started)}", *words, **options))
        return started[-1]

    yield start
    for each in started:
        each.kill()


@pytest.fixture
def mock() -> Iterator[MockServer]:
    server = MockServer()
    yield server
    server.stop()

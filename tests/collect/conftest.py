from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from sampling import Node


@pytest.fixture
def node(tmp_path: Path) -> Iterator[Callable[..., Node]]:
    """Starts a collector with the samplers named, or all, on a tree that is empty at first."""
    started: list[Node] = []

    def start(*samplers: str) -> Node:
        started.append(Node(tmp_path / f"root{len(started)}", *samplers))
        return started[-1]

    yield start
    for each in started:
        each.close()

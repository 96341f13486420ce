"""The soak is made of the other tests' servers, agents and viewers."""

import sys
from pathlib import Path

AREAS = ("server", "store", "events", "hadoop", "page")
sys.path += [str(Path(__file__).parents[1] / name) for name in AREAS]

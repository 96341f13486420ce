"""Ask questions of a computing centre's monitoring files, and get the answers as Arrow.

>>> answer = racklens.open("racklens.yaml").query("power", by="rack")
>>> polars.DataFrame(answer)
"""

from . import _library
from ._answer import Answer
from ._catalog import Catalog, open
from ._errors import EngineError, Error, InputError, NoAnswerError, UsageError

__all__ = [
    "Answer",
    "Catalog",
    "EngineError",
    "Error",
    "InputError",
    "NoAnswerError",
    "UsageError",
    "open",
]

__version__: str = _library.version()

# Tracebacks and pickles then hold the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__

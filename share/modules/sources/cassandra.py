"""Apache Cassandra as a source and a destination: see docs/databases.md.

This is built into racklens as `format: cassandra`. A changed copy can be used as `format: python`.
"""

from racklens import EngineError

try:
    from _cassandra.reading import read
    from _cassandra.writing import has_table, write
except ModuleNotFoundError as error:
    raise EngineError(
        f"Cassandra needs its driver, but Python has no module '{error.name}'",
        hint="pip install cassandra-driver, for python3 or the one that $RACKLENS_PYTHON names",
    ) from None

__all__ = ["has_table", "read", "write"]

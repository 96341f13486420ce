"""The rows that answer a question, with their units and notes."""

from typing import TYPE_CHECKING

from . import _arrow, _display, _library

if TYPE_CHECKING:
    import pandas


class Answer:
    """What `Catalog.query` gives. It never changes, and may be read any number of times.

    `pyarrow.table(answer)`, `polars.DataFrame(answer)` and `answer.to_pandas()` share its memory.
    """

    def __init__(self, handle: _library.Handle) -> None:
        self._handle = handle
        self._notes = _library.notes(handle)
        _capsule, address = _library.stream(handle)
        self._outline = _arrow.outline(address, _display.MOST_ROWS)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns' names, in order."""
        return tuple(column.name for column in self._outline.columns)

    @property
    def units(self) -> dict[str, str]:
        """The units of each column that has any, by its name."""
        return {column.name: column.units for column in self._outline.columns if column.units}

    @property
    def notes(self) -> tuple[str, ...]:
        """What the answer rests on and leaves out, a sentence each."""
        return self._notes

    def __len__(self) -> int:
        return self._outline.length

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        """Arrow's PyCapsule interface. It lets a producer leave casts to the consumer."""
        capsule, _ = _library.stream(self._handle)
        return capsule

    def to_pandas(self) -> "pandas.DataFrame":
        """A frame of Arrow-backed columns, with "units" and "notes" in its `attrs`.

        It needs pandas and pyarrow. pandas's own `DataFrame.from_arrow` copies into NumPy.
        """
        import pandas
        import pyarrow

        frame: pandas.DataFrame = pyarrow.table(self).to_pandas(types_mapper=pandas.ArrowDtype)
        frame.attrs.update(units=self.units, notes=self.notes)
        return frame

    def __repr__(self) -> str:
        return _display.as_text(self._outline, self._notes)

    def _repr_html_(self) -> str:
        return _display.as_html(self._outline, self._notes)

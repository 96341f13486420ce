"""The exceptions, one for each way in which the library fails."""


class Error(Exception):
    """Any failure of racklens. What is not known of it is None."""

    message: str
    hint: str | None
    file: str | None
    line: int | None
    column: int | None

    def __init__(
        self,
        message: str,
        *,
        hint: str | None = None,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        fact = f"{place}: {self.message}" if self.file else self.message
        return f"{fact}\nhint: {self.hint}" if self.hint else fact


class UsageError(Error):
    """The question or an argument is malformed."""


class InputError(Error):
    """A catalog, a store or a data file has a fault."""


class NoAnswerError(Error):
    """The catalog cannot answer the question, or answers it in two ways."""


class EngineError(Error):
    """Memory, the file system or the SQL engine failed."""

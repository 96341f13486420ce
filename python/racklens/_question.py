"""From Python's arguments to the words of a question."""

import operator
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from ._errors import UsageError


def _word(name: str, text: object) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{name} cannot be of type {type(text).__name__}")
    if "\0" in text:
        raise UsageError(f"{name} holds a NUL character")
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise UsageError(f"{name} is not valid Unicode") from None


def value(text: str) -> bytes:
    word = _word("a value", text)
    if word.startswith(b"-"):
        raise UsageError(
            f"a value cannot start with a dash, as {text!r} does",
            hint="options are keyword arguments, as in by='rack'",
        )
    return word


def option(name: str, argument: object) -> list[bytes]:
    """The flag and its argument are one word, so the argument is never taken for a flag."""
    if argument is None:
        return []
    flag = name.rstrip("_").replace("_", "-")
    return [f"--{flag}=".encode() + _word(name, argument)]


def repeated(name: str, items: str | Iterable[str] | None) -> list[bytes]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        return option(name, items)
    return [f"--{name}=".encode() + _word(f"an item of {name}", item) for item in items]


def duration(length: str | timedelta | None) -> str | None:
    if not isinstance(length, timedelta):
        return length
    sign = "-" if length < timedelta(0) else ""
    seconds, rest = divmod(abs(length), timedelta(seconds=1))
    return f"{sign}{seconds}.{rest.microseconds:06}s" if rest else f"{sign}{seconds}s"


def time(name: str, moment: str | date | timedelta | None) -> str | None:
    if isinstance(moment, timedelta):
        # Read as the future, "the last day" would quietly have no rows.
        if moment > timedelta(0):
            raise UsageError(
                f"a timedelta for {name} counts from now, and cannot be positive",
                hint="a day ago is -timedelta(days=1); for a time to come, give a datetime",
            )
        return duration(moment) if moment else "now"
    if isinstance(moment, datetime):
        is_naive = moment.utcoffset() is None
        return (moment if is_naive else moment.astimezone(UTC)).isoformat(timespec="microseconds")
    return moment.isoformat() if isinstance(moment, date) else moment


def count(name: str, number: int | None) -> str | None:
    if isinstance(number, bool):
        raise TypeError(f"{name} cannot be of type bool")
    return None if number is None else str(operator.index(number))

"""Which of ThreadSanitizer's reports count.

DuckDB is not instrumented. ThreadSanitizer sees its mutexes and its calls of malloc, memcpy and the
like, but not its atomics, and so finds races between one such call and another. Its own means of
silencing those would hide ours too: `race:` matches any frame, as of a function of ours that DuckDB
calls, and `called_from_lib:` forgets the mutexes that order those functions.
"""

import re

BETWEEN = re.compile(r"^(?:=+|ThreadSanitizer: reported \d+ warnings)\n", re.MULTILINE)
ACCESS = re.compile(r"\b(?:[Rr]ead|[Ww]rite) of size .*\n((?:    .*\n)*)")
MODULE = re.compile(r"\(([^()\s]+?)(?:\.so[.\d]*)?\+0x[0-9a-f]+\)$", re.MULTILINE)
DUCKDB = {"libduckdb", "libstdc++"}  # racklens has no C++


def maker(stack: str) -> str | None:
    """The program or library that made an access. None if its stack is lost."""
    return next((name for name in MODULE.findall(stack) if name != "libtsan"), None)


def is_duckdbs_own(report: str) -> bool:
    makers = set(map(maker, ACCESS.findall(report))) - {None}
    is_race = report.startswith("WARNING: ThreadSanitizer: data race ")
    return is_race and bool(makers) and makers <= DUCKDB


def faults(log: str) -> list[str]:
    """All that it says, but for races of DuckDB with itself."""
    return [report for report in BETWEEN.split(log) if report and not is_duckdbs_own(report)]

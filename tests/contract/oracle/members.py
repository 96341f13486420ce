"""Questions about labels, places and times themselves."""

from collections import defaultdict
from collections.abc import Iterator

from oracle.grouping import Group, Grouping
from oracle.jobs import parts
from oracle.model import Keys
from oracle.question import JOB_LABELS

WITHIN_A_NODE = {"cpu", "socket"}


def _sightings(grouping: Grouping, names: set[str]) -> Iterator[tuple[Keys, int | None]]:
    """Rows that relate `names`, with their time keys: those of every table that can do it alone,
    or else the jobs'."""
    centre, question = grouping.centre, grouping.question
    tables = {
        "layout": [{"node": node, "rack": rack} for node, rack in centre.rack_of.items()],
        "people": [
            {"user": user, "account": account}
            for user, accounts in centre.accounts_of.items()
            for account in accounts
        ],
    }
    for dataset in centre.datasets:
        bindings = [column.at for column in dataset.columns if column.at] or [{}]
        tables[dataset.name] = [row | at for row in dataset.rows for at in bindings]
    direct = [
        rows
        for name, rows in tables.items()
        if rows and names <= rows[0].keys() and name in (question.using or tables)
    ]
    for row in (row for rows in direct for row in rows):
        if "time" not in row or question.in_range(row["time"]):
            yield row, grouping.stamp(row.get("time"))

    jobs_alone = names <= (JOB_LABELS - {"account"}) | {"node", "time"}
    if (jobs_alone or not direct) and "jobs" in (question.using or ["jobs"]):
        for job in centre.jobs:
            for part in parts(grouping, job):
                for known, _ in grouping.paths(job.labels, part.middle, job):
                    yield known, part.stamp


def members(grouping: Grouping, name: str | None) -> dict[Group, set]:
    """The distinct members in each answer row. Without a name, just the rows."""
    question = grouping.question
    names = question.labels | set(question.by) | ({name} if name else set())
    found = defaultdict(set)
    for known, stamp in _sightings(grouping, names):
        group = grouping.group(known, stamp)
        if group is not None and (name is None or known.get(name) is not None):
            member = known.get(name)
            found[group].add((known["node"], member) if name in WITHIN_A_NODE else member)
    return found

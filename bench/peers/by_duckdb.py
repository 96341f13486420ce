"""The workloads in DuckDB's SQL, and a scan of each one's columns that does nothing with them.

These forms were slower: range joins and ASOF joins to spans, two ASOF joins or one window over a
union in place of `lead` and one ASOF join, running totals of energy, and sorting by names or enums
rather than by numbers.
"""

import json
from pathlib import Path

import duckdb

from bench.peers import AIR_WINDOW_US, COLUMNS, NODE_WINDOW_US, serve
from bench.workloads import MONTH, WORKLOADS

TYPES = {"text": "TEXT", "integer": "BIGINT", "number": "DOUBLE", "time": "TIMESTAMP"}

NODES = """
CREATE TABLE nodes AS
SELECT node, rack, (row_number() OVER ())::SMALLINT AS n,
       (dense_rank() OVER (ORDER BY rack))::SMALLINT AS r
FROM {layout};
"""

# A row for each node of each job.
HELD = """
CREATE TABLE held AS
WITH ranges AS (SELECT *, unnest(string_split(trim(nodes[5:], '[]'), ',')) AS range FROM {jobs})
SELECT job, "user", application, cores, epoch_us(start) AS s, epoch_us("end") AS e,
       'node' || lpad(unnest(range(range[:4]::INT, range[-4:]::INT + 1))::TEXT, 4, '0') AS node
FROM ranges WHERE e > s;
"""


def binned(spans: str, reach_us: int = 0) -> str:
    """Copies each span to the bins of time that it touches, so that a hash join finds it."""
    return f"""
    SET VARIABLE bin = (SELECT avg(e - s)::BIGINT FROM {spans});
    CREATE TABLE binned AS
    SELECT *, unnest(range((s - {reach_us}) // getvariable('bin'),
                           (e - 1) // getvariable('bin') + 1)) AS bin
    FROM {spans};
    """


def steps(samples: str, series: str) -> str:
    return f"""(
    SELECT {series}, t AS t0, v AS v0, lead(t) OVER later AS t1, lead(v) OVER later AS v1
    FROM ({samples}) WINDOW later AS (PARTITION BY {series} ORDER BY t))"""


def interpolated(window_us: int) -> str:
    return f"""CASE
    WHEN t - t0 < {window_us} AND t1 - t < {window_us} THEN v0 + (v1 - v0) * (t - t0) / (t1 - t0)
    WHEN t - t0 < {window_us} THEN v0
    WHEN t1 - t < {window_us} THEN v1 END"""


def samples(dataset: str, column: str) -> str:
    return (
        f"SELECT n, epoch_us(time) AS t, {column} AS v FROM {{{dataset}}} JOIN nodes USING (node)"
    )


# A row at time 0 gives the ASOF join a step that ends at each series' first sample.
ALIGN = f"""{NODES}
SELECT node, share FROM (
    SELECT cpu.n, avg(v / {interpolated(NODE_WINDOW_US)}) AS share
    FROM ({samples("system", "cpu_watts")}) cpu
    ASOF JOIN {steps(samples("bmc", "watts") + " UNION ALL SELECT n, 0, 0 FROM nodes", "n")} power
        ON cpu.n = power.n AND t >= t0
    GROUP BY ALL)
JOIN nodes USING (n)
"""

RATE = f"""{NODES}
SELECT node, rate FROM (
    SELECT n, avg((v1 - v0) / (t1 - t0)) * 1e6 AS rate
    FROM {steps(samples("system", "read_bytes"), "n")}
    WHERE v1 >= v0 AND t1 - t0 < {NODE_WINDOW_US} GROUP BY n)
JOIN nodes USING (n)
"""

# An application's spans on a node are clipped so that they do not overlap.
SPAN = f"""{HELD}
CREATE TABLE spans AS
SELECT node, application, e, greatest(s, max(e) OVER (
    PARTITION BY node, application ORDER BY s
    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) AS s
FROM held;
{binned("spans")}
SELECT application, avg(watts)
FROM (SELECT node, epoch_us(time) AS t, watts FROM {{bmc}}) power
JOIN binned ON power.node = binned.node AND t // getvariable('bin') = bin AND t >= s AND t < e
GROUP BY ALL
"""

# A node's time is cut wherever one of its jobs starts or ends, and each piece is shared by cores.
ENERGY = f"""{NODES} {HELD}
CREATE TABLE shares AS
WITH parts AS (
    SELECT n, "user", s, e, cores / count(*) OVER (PARTITION BY job) AS cores
    FROM held JOIN nodes USING (node)),
edges AS (
    SELECT n, t, lead(t) OVER later AS next, row_number() OVER later AS i
    FROM (SELECT n, s AS t FROM parts UNION SELECT n, e FROM parts)
    WINDOW later AS (PARTITION BY n ORDER BY t)),
pieces AS (
    SELECT parts.n, "user", cores, unnest(range(a.i, b.i)) AS i
    FROM parts JOIN edges a ON a.n = parts.n AND a.t = s JOIN edges b ON b.n = parts.n AND b.t = e)
SELECT n, "user", t AS s, next AS e, cores / sum(cores) OVER (PARTITION BY n, i) AS share
FROM pieces JOIN edges USING (n, i);
{binned("shares", NODE_WINDOW_US)}
SELECT "user", sum(share * (b - a) * (v0 + (v1 - v0) * (a + b - 2 * t0) / (2 * (t1 - t0)))) / 1e6
FROM (
    SELECT *, greatest(t0, s) AS a, least(t1, e) AS b
    FROM {steps(samples("bmc", "watts"), "n")} power
    JOIN binned ON power.n = binned.n AND t0 // getvariable('bin') = bin AND t1 > s AND t0 < e
    WHERE t1 - t0 < {NODE_WINDOW_US})
GROUP BY ALL
"""

# Heat is added up between the edges of a rack's jobs. A job's is a difference of running totals.
COLD = """SELECT k, t, v FROM air WHERE NOT hot
    UNION ALL SELECT (r * 3 + range)::SMALLINT, 0, 0 FROM racks, range(3)"""
HEAT = f"""{NODES} {HELD}
CREATE TABLE racks AS SELECT DISTINCT rack, r FROM nodes;
CREATE TABLE spans AS SELECT DISTINCT job, r, s, e FROM held JOIN nodes USING (node);
CREATE TABLE pieces AS
SELECT r, s, lead(s) OVER (PARTITION BY r ORDER BY s) AS e
FROM (SELECT r, s FROM spans UNION SELECT r, e FROM spans);
{binned("pieces")}
WITH air AS MATERIALIZED (
    SELECT (r * 3 + CASE height WHEN 'top' THEN 0 WHEN 'middle' THEN 1 ELSE 2 END)::SMALLINT AS k,
           aisle = 'hot' AS hot, epoch_us(time) AS t, celsius AS v
    FROM {{air}} JOIN racks USING (rack)),
heat AS (
    SELECT warm.k // 3 AS r, t, v - {interpolated(AIR_WINDOW_US)} AS heat
    FROM (FROM air WHERE hot) warm ASOF JOIN {steps(COLD, "k")} cold
        ON warm.k = cold.k AND t >= t0),
sums AS (
    SELECT binned.r, s, sum(heat) AS total, count(heat) AS n
    FROM heat
    JOIN binned ON heat.r = binned.r AND t // getvariable('bin') = bin AND t >= s AND t < e
    GROUP BY ALL),
remaining AS (
    SELECT r, s AS t, sum(coalesce(total, 0)) OVER rest AS total, sum(coalesce(n, 0)) OVER rest AS n
    FROM pieces LEFT JOIN sums USING (r, s)
    WINDOW rest AS (PARTITION BY r ORDER BY s DESC ROWS UNBOUNDED PRECEDING))
SELECT job, rack, (a.total - b.total) / (a.n - b.n)
FROM spans JOIN racks USING (r)
JOIN remaining a ON a.r = spans.r AND a.t = s JOIN remaining b ON b.r = spans.r AND b.t = e
WHERE a.n > b.n
"""

NATURAL = """
SELECT rack, sum(total) / sum(n)
FROM (SELECT node, sum(watts) AS total, count(*) AS n FROM {bmc} GROUP BY node)
JOIN {layout} USING (node) GROUP BY rack
"""

ONE_JOB = f"""{HELD}
SELECT node, avg(watts) FROM {{bmc}} JOIN held USING (node)
WHERE job = $job AND epoch_us(time) >= s AND epoch_us(time) < e GROUP BY node
"""

SCRIPTS = {
    "align": ALIGN,
    "rate": RATE,
    "span": SPAN,
    "energy": ENERGY,
    "heat": HEAT,
    "natural": NATURAL,
}


def scan(workload: str) -> str:
    """`first` has every row decoded, whereas Parquet's statistics answer `count` and `max`."""
    reads = [
        f"(SELECT {', '.join(f'first({name})' for name in columns.split())} FROM {{{dataset}}})"
        for dataset, columns in WORKLOADS[workload].columns.items()
    ]
    return f"FROM {', '.join(reads)}"


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def reader(folder: Path, dataset: str) -> str:
    """A CSV file is still sniffed, or DuckDB would plan its joins as if the file were tiny."""
    if (path := folder / f"{dataset}.csv").exists():
        types = {name: TYPES[kind] for name, kind in COLUMNS[dataset].items()}
        return f"read_csv({literal(path)}, header = true, columns = {types})"
    files = f"{dataset}/*.parquet" if (folder / dataset).is_dir() else f"{dataset}.parquet"
    return f"read_parquet({literal(folder / files)})"


def answer(workload: str, folder: Path, output: Path) -> None:
    if folder.name == MONTH:
        script = ONE_JOB.replace("$job", str(json.loads((folder / "job.json").read_text())["job"]))
    else:
        script = SCRIPTS.get(workload) or scan(workload.removeprefix("scan-"))
    readers = {dataset: reader(folder, dataset) for dataset in COLUMNS}
    *preparations, query = (part.format_map(readers) for part in script.split(";"))
    connection = duckdb.connect(
        config={
            "enable_external_file_cache": False,  # no file is read twice
            "preserve_insertion_order": False,
            "temp_directory": str(output.with_suffix(".spill")),
        }
    )
    for statement in preparations:
        connection.execute(statement)
    connection.execute(f"COPY (FROM ({query}) ORDER BY ALL) TO {literal(output)}")


if __name__ == "__main__":
    serve(answer)

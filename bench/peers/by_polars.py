"""The workloads in Polars, on its streaming engine.

A series' number and a time are packed in one integer. Sorted by that, a whole dataset is one curve
with a gap between series, so that steps are plain shifts and an as-of join is one merge.

These forms were slower: the in-memory engine, `join_asof` with `by`, a frame or a list for each
node, names as text, as-of joins or running totals for `span`, and times parsed by the CSV reader.
"""

from pathlib import Path

import polars as pl
from polars import col

from bench.peers import AIR_WINDOW_US, COLUMNS, NODE_WINDOW_US, serve
from bench.workloads import Set

SERIES = 1 << 52  # more than any time in microseconds
TYPES = {"text": pl.String, "integer": pl.Int64, "number": pl.Float64, "time": pl.String}
HEIGHTS = ["bottom", "middle", "top"]

t, t0, t1, v, v0, v1, s, e = map(col, ["t", "t0", "t1", "v", "v0", "v1", "s", "e"])


def packed(series: pl.Expr, time: pl.Expr) -> pl.Expr:
    return series.to_physical().cast(pl.Int64) * SERIES + time


class Files:
    def __init__(self, folder: Path) -> None:
        self.folder, self.set = folder, Set.named(folder.name)
        self.enums: dict[str, pl.Enum] = {}
        layout = self.scan("layout").collect()
        self.nodes = layout["node"]
        self.enums = {
            "node": pl.Enum(self.nodes),
            "rack": pl.Enum(layout["rack"].unique().sort()),
            "aisle": pl.Enum(["cold", "hot"]),
            "height": pl.Enum(HEIGHTS),
        }
        self.layout = layout.lazy().cast({name: self.enums[name] for name in layout.columns})

    def scan(self, dataset: str) -> pl.LazyFrame:
        """With places as enums, and times in microseconds."""
        path, columns = self.folder / f"{dataset}.{self.set.format}", COLUMNS[dataset]
        times = col([name for name, kind in columns.items() if kind == "time"])
        if self.set.format == "csv":
            schema = {name: self.enums.get(name, TYPES[kind]) for name, kind in columns.items()}
            times = times.str.to_datetime("%Y-%m-%dT%H:%M:%S%.3fZ", time_unit="us", cache=False)
            return pl.scan_csv(path, schema=schema, glob=False).with_columns(times.to_physical())
        places = [col(name).cast(enum) for name, enum in self.enums.items() if name in columns]
        return pl.scan_parquet(path, glob=False).with_columns(times.to_physical(), *places)

    def curve(self, dataset: str, value: str, series: pl.Expr | None = None) -> pl.LazyFrame:
        rows = self.scan(dataset).select(
            k=col("node") if series is None else series, t="time", v=value
        )
        pack = {"t": packed(col("k"), t), "v": v}
        if self.set.order == "shuffled":
            return rows.select(**pack).sort("t")
        return rows.sort("k", maintain_order=True).select(**pack).set_sorted("t")

    def held(self) -> pl.LazyFrame:
        """A row for each node of each job."""
        ranges = col("nodes").str.slice(4).str.strip_chars("[]").str.split(",")
        first, last = col("nodes").str.head(4), col("nodes").str.tail(4)
        name = "node" + col("node").cast(pl.String).str.zfill(4)
        return (
            self.scan("jobs")
            .rename({"start": "s", "end": "e"})
            .filter(e > s)
            .with_columns(ranges)
            .explode("nodes")
            .with_columns(node=pl.int_ranges(first.cast(pl.Int32), last.cast(pl.Int32) + 1))
            .explode("node")
            .with_columns(node=name.cast(self.enums["node"]))
        )

    def mean_by_node(self, rows: pl.LazyFrame, value: pl.Expr) -> pl.LazyFrame:
        means = rows.select(node=t // SERIES, v=value).group_by("node").mean()
        return means.with_columns(node=pl.lit(self.nodes).gather(col("node")))


def steps(curve: pl.LazyFrame) -> pl.LazyFrame:
    return curve.select(t0=t, v0=v, t1=t.shift(-1), v1=v.shift(-1))


def beside(rows: pl.LazyFrame, curve: pl.LazyFrame) -> pl.LazyFrame:
    """Gives each row the curve's step around it. A row at time 0 leads to the first sample."""
    around = steps(pl.concat([pl.LazyFrame({"t": [0], "v": [0.0]}), curve])).set_sorted("t0")
    return rows.join_asof(around, left_on="t", right_on="t0", check_sortedness=False)


def interpolated(window_us: int) -> pl.Expr:
    before, after = t - t0 < window_us, t1 - t < window_us
    between = v0 + (v1 - v0) * (t - t0) / (t1 - t0)
    return pl.when(before & after).then(between).when(before).then(v0).when(after).then(v1)


def align(files: Files) -> pl.LazyFrame:
    rows = beside(files.curve("system", "cpu_watts"), files.curve("bmc", "watts"))
    return files.mean_by_node(rows, v / interpolated(NODE_WINDOW_US))


def rate(files: Files) -> pl.LazyFrame:
    rise, step = col("rise"), col("step")
    counts = (rise >= 0) & (step < NODE_WINDOW_US)
    if files.set.order == "ordered":
        return (
            files.scan("system")
            .select(
                "node",
                rise=col("read_bytes").diff().over("node"),
                step=col("time").diff().over("node"),
            )
            .filter(counts)
            .group_by("node")
            .agg((rise / step).mean() * 1e6)
        )
    rows = files.curve("system", "read_bytes").select(t, rise=v.diff(), step=t.diff())
    return files.mean_by_node(rows.filter(counts), rise / step * 1e6)


def span(files: Files) -> pl.LazyFrame:
    """An application's spans on a node are clipped so as not to overlap, then put in bins."""
    spans = (
        files.held()
        .sort("s")
        .with_columns(s=pl.max_horizontal(s, e.cum_max().shift().over("node", "application")))
        .filter(e > s)
        .select("node", col("application").cast(pl.Categorical), s, e)
        .collect()
    )
    bin_us = spans.select((e - s).mean().cast(pl.Int64) // 2).item()
    binned = (
        spans.lazy()
        .with_columns(bin=pl.int_ranges(s // bin_us, (e - 1) // bin_us + 1))
        .explode("bin")
        .select("application", s, e, bin=packed(col("node"), col("bin")))
    )
    return (
        files.scan("bmc")
        .select(t="time", v="watts", bin=packed(col("node"), col("time") // bin_us))
        .join(binned, on="bin")
        .filter(t >= s, t < e)
        .group_by("application")
        .agg(v.mean())
    )


def energy(files: Files) -> pl.LazyFrame:
    """A node's time is cut at its jobs' edges, and a running total is read at each cut."""
    node, cores, share, i = map(col, ["node", "cores", "share", "i"])
    parts = (
        files.held()
        .select("user", s=packed(node, s), e=packed(node, e), cores=cores / pl.len().over("job"))
        .collect()
    )
    cuts = pl.concat([parts["s"], parts["e"]]).unique().sort()
    pieces = (
        parts.with_columns(
            i=pl.int_ranges(cuts.search_sorted(parts["s"]), cuts.search_sorted(parts["e"]))
        )
        .explode("i")
        .with_columns(share=cores / cores.sum().over("i"))
        .lazy()
    )
    edges = pl.concat(
        [
            pieces.select("user", t=pl.lit(cuts).gather(i), share=-share),
            pieces.select("user", t=pl.lit(cuts).gather(i + 1), share=share),
        ]
    )

    def area(length: pl.Expr, height: pl.Expr) -> pl.Expr:
        return pl.when(t1 - t0 < NODE_WINDOW_US).then(length * height).otherwise(0)

    totals = steps(files.curve("bmc", "watts")).with_columns(
        total=area(t1 - t0, (v0 + v1) / 2).cum_sum()
    )
    so_far = col("total") - area(t1 - t, v1 + (v0 - v1) * (t1 - t) / (t1 - t0) / 2)
    return (
        edges.sort("t")
        .join_asof(totals, left_on="t", right_on="t0", check_sortedness=False)
        .group_by("user")
        .agg(v=(share * so_far).sum() / 1e6)
        .filter(v > 0.001)  # more than the rounding left by a user who met no sample
    )


def heat(files: Files) -> pl.LazyFrame:
    """A job's heat is a difference of running totals, at each height of its rack."""
    hot = 256  # added to a cold sensor's number
    rack, aisle, height = (
        col(p).to_physical().cast(pl.UInt16) for p in ("rack", "aisle", "height")
    )
    air = files.curve("air", "celsius", aisle * hot + rack * len(HEIGHTS) + height).collect()
    split = air["t"].search_sorted(hot * SERIES)
    totals = (
        beside(
            air[split:].lazy().with_columns(t - hot * SERIES).set_sorted("t"), air[:split].lazy()
        )
        .select(t, v - interpolated(AIR_WINDOW_US))
        .drop_nulls()
        .with_row_index("n", 1)
        .with_columns(v.cum_sum())
        .set_sorted("t")
    )
    spans = (
        files.held().join(files.layout, on="node").select("job", "rack", s, e).unique().collect()
    )
    edges = pl.concat(
        spans.lazy().select("job", "rack", t=packed(rack * len(HEIGHTS) + level, edge), sign=sign)
        for level in range(len(HEIGHTS))
        for edge, sign in ((s, -1), (e, 1))
    )
    return (
        edges.sort("t")
        .join_asof(totals, on="t", allow_exact_matches=False, check_sortedness=False)
        .group_by("job", "rack")
        .agg((col("v", "n") * col("sign")).sum())
        .filter(col("n") > 0)
        .select("job", "rack", v / col("n"))
    )


def natural(files: Files) -> pl.LazyFrame:
    return (
        files.scan("bmc")
        .group_by("node")
        .agg(col("watts").sum(), pl.len())
        .join(files.layout, on="node")
        .group_by("rack")
        .agg(col("watts").sum() / col("len").sum())
    )


QUERIES = {query.__name__: query for query in (align, rate, span, energy, heat, natural)}


def answer(workload: str, folder: Path, output: Path) -> None:
    rows = QUERIES[workload](Files(folder)).collect(engine="streaming")
    rows.sort(rows.columns[:-1]).write_csv(output)


if __name__ == "__main__":
    serve(answer)

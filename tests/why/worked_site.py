"""Four hours of a small site, as the agent and sacct would tell them. The last hour has a scene for
each cause, on nodes of its own, and the first three have the earlier runs."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime

GIB = 2**30
START = int(time.time()) // 3600 * 3600 - 4 * 3600  # a running job must be recent
ODD_NAME = 'a,b* "\x1b[31m'


@dataclass(frozen=True)
class Node:
    mhz: int = 3000
    inlet: int = 22
    available_gib: float = 40
    user: float = 7.5  # CPUs
    kernel: float = 0.1
    iowait: float = 0.2
    load: float = 8
    read_mb: float = 20  # a second


WELL = Node()
WAITING = Node(user=5)
FULL = Node(available_gib=0.5)
LAST_HOUR = {
    "hot2": Node(mhz=2100, inlet=38),
    "cap2": Node(mhz=1500),
    "idle3": Node(mhz=1200, user=0, load=0),
    "mem1": WAITING,
    "mem2": WAITING,
    "mem3": replace(FULL, user=6, kernel=1.5),
    **dict.fromkeys(["full1", "full2", "full3"], FULL),
    "lag1": WAITING,
    "lag3": WAITING,
    "head2": WAITING,
    "head3": WAITING,
    "share1": Node(load=16),
    **dict.fromkeys(["io1", "io2", "io3", "home1"], Node(user=5, iowait=2.5)),
    "flood1": Node(read_mb=5000),
    "login1": Node(read_mb=900),
    "run1": WAITING,
    "run3": WAITING,
}
EARLIER_HOURS = {"head2": WAITING, "head3": WAITING}
GROUPS = ["ok", "hot", "cap", "idle", "mem", "full", "lag", "head", "io", "bad", "once", "run"]
NODES = [f"{group}{i}" for group in GROUPS for i in (1, 2, 3)] + ["share1", "share2", "flood1"]
HOME_CLIENTS = ["home1", "login1"]
# The CPUs that each job's control group gets in the last hour.
CGROUPS = {"share1": {"40": 2, "7777": 6}, "share2": {"41": 3.9, "7779": 3.9}}


def job(number, nodes, name="solver", user="ann", hour=3, minutes=60, cores=24, state="COMPLETED"):
    start = START + 3600 * hour
    times = [
        datetime.fromtimestamp(t, UTC).strftime("%FT%T") for t in (start, start + 60 * minutes)
    ]
    end = "Unknown" if state == "RUNNING" else times[1]
    return f"{number}|{name}|{user}|{state}|{times[0]}|{end}|{nodes}|{cores}|main\n"


SACCT = "JobID|JobName|User|State|Start|End|NodeList|AllocCPUS|Cluster\n" + "".join(
    [
        job(1, "ok[1-3]", hour=0, minutes=40),
        job(2, "ok[1-3]", hour=1, minutes=45),
        job(3, "ok[1-3]", hour=2, minutes=50),
        # None of these is an earlier run of ann's solver.
        job(7770, "hot[1-3]", user="bob", hour=0),
        job(5, "hot[1-2]", hour=1),
        job(6, "hot[1-3]", hour=2, state="FAILED"),
        job(7, "mem[1-3]", hour=0, cores=12),
        job(8, "mem[1-3]", hour=1, minutes=1),
        job(9, "mem[1-3]", name="other", hour=2),
        job(10, "lag[1-3]", name="bash", hour=0),
        job(11, "lag[1-3]", name="bash", hour=1),
        job(12, "cap[1-3]", name=ODD_NAME, hour=0),
        job(13, "cap[1-3]", name=ODD_NAME, hour=1),
        job(14, "io[1-3]", name=ODD_NAME.replace("*", "x"), hour=0),
        job(15, "head[1-3]", name="uneven", hour=1),
        job(20, "ok[1-3]", minutes=45),
        job(21, "hot[1-3]"),
        job(22, "cap[1-3]"),
        job(23, "idle[1-3]"),
        job(24, "mem[1-3]"),
        job(25, "full[1-3]"),
        job(26, "lag[1-3]"),
        job(27, "head[1-3]", name="uneven"),
        job(28, "io[1-3]"),
        job(29, "bad[1-3]"),
        job(30, "once[1-3]", minutes=45),
        job(31, "run[1-3]", state="RUNNING"),
        job(32, "unwatched1", state="OUT_OF_MEMORY"),
        job(33, "home1", cores=8),
        job(40, "share1", name="fit", cores=4),
        job(41, "share2", name="fit", cores=4),
        job(7777, "share1", name="bobs_code", user="bob", cores=4),
        job(7778, "flood1", name="bobs_code", user="bob", cores=8),
        job(7779, "share2", name="bobs_code", user="bob", cores=4),
    ]
)

FILES = {
    "sacct.txt": SACCT,
    "racks.csv": "rack,nodes\nr7,hot[1-3]\n",
    "faults.csv": "time,node,count\n"
    + "".join(f"{START + 3 * 3600 + 60 * i},bad2,1\n" for i in range(1, 8))
    + f"{START + 3 * 3600 + 60},once1,1\n{START + 3 * 3600 - 60},ok1,1\n",
    "racklens.yaml": """
datasets:
  jobs: {path: sacct.txt, format: sacct}
  racks: {path: racks.csv, columns: {rack: {domain: rack}, nodes: {domain: node, as: list}}}
  fault_log:
    path: faults.csv
    events: true
    columns: {time: {domain: time}, node: {domain: node}, count: {value: faults}}
dimensions:
  faults: {kind: amount}
""",
}


def lines():
    for name in NODES + HOME_CLIENTS:
        filesystem = "home" if name in HOME_CLIENTS else "scratch"
        user = kernel = iowait = read = 0
        for minute in range(0, 241, 2):
            node = (LAST_HOUR if minute >= 180 else EARLIER_HOURS).get(name, WELL)
            fields = {
                "node_cpu_frequency,socket=0,cpu=0": f"mhz={node.mhz}",
                "node_bmc": f"inlet_celsius={node.inlet}",
                "node_load": f"load1={node.load}",
                "node_memory": f"MemTotal={64 * GIB},MemAvailable={node.available_gib * GIB}",
                "node_cpu_total": f"user_ms={user},system_ms={kernel},iowait_ms={iowait}",
                f"node_filesystem,filesystem={filesystem}": f"read_bytes={read}",
            }
            for number, cpus in CGROUPS.get(name, {}).items() if minute >= 180 else ():
                fields[f"node_job,job={number}"] = f"cpu_us={cpus * 60e6 * (minute - 180)}"
            for cpu in range(8 if name in CGROUPS else 0):
                fields[f"node_cpu_frequency,socket=0,cpu={cpu}"] = f"mhz={node.mhz}"
            for table, text in fields.items():
                yield f"{table},host={name} {text} {START + 60 * minute}"
            user += 120e3 * node.user
            kernel += 120e3 * node.kernel
            iowait += 120e3 * node.iowait
            read += 120e6 * node.read_mb

"""What racklens makes of two minutes of a simulated node's samples."""

import json

import pytest
from sampling import START_S, Node
from simulated_node import node_files

JOB_LOG = """JobID|User|Start|End|NodeList|AllocCPUS
17|ann|2024-03-01T11:00:00|2024-03-01T13:00:00|n1|2
171|bob|2024-03-01T11:00:00|2024-03-01T13:00:00|n1|1
"""
GPUS = {
    "proc/driver/nvidia/version": "",
    "gpus": f"300000 70 90 {2**31} 17\n100000 50 10 {2**30} 171\n50000 30 0 0",
    **{f"proc/{n}/cgroup": f"0::/system.slice/slurmstepd.scope/job_{n}/step_0" for n in (17, 171)},
}


def counted(seconds: int) -> str:
    """What no file can simulate: a CPU that is awake half of the time, at 1.5 times its base."""
    time_ns, mperf = (START_S + seconds) * 10**9, seconds * 10**9
    return (
        f"node_cpu_counters,host=n1,cpu=0,socket=0 aperf={mperf * 3 // 2}i,mperf={mperf}i,"
        f"instructions={mperf * 2}i,base_mhz=2000i {time_ns}\n"
        f"node_memory_traffic,host=n1,socket=0 bytes={seconds * 5 * 10**10}i {time_ns}\n"
    )


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meanings")
    node = Node(folder / "root")
    node.install_ipmitool(
        'printf "%s | ok\\n" "Node Power | 600 Watts" "Inlet Temp | 21 degrees C"'
    )
    with (folder / "n1.lp").open("w") as file:
        for seconds in range(0, 121, 20):
            file.write(node.sample(node_files(seconds) | GPUS, step_s=20).text + counted(seconds))
    node.close()
    (folder / "jobs.txt").write_text(JOB_LOG)
    datasets = {
        "n": {"path": "n1.lp", "format": "influx"},
        "jobs": {"path": "jobs.txt", "format": "sacct"},
    }
    (folder / "racklens.yaml").write_text(json.dumps({"version": 1, "datasets": datasets}))
    return folder / "racklens.yaml"


@pytest.mark.parametrize(
    ("values", "by", "answer"),
    [
        ("memory_used:GiB load_average cpu_utilization", "node", {"n1": [64, 2.5, 0.5]}),
        ("n_node_cpu_total.cpu_utilization user_time", "node", {"n1": [0.5, 204]}),
        ("rate(page_faults) rate(context_switches)", "node", {"n1": [300, 7000]}),
        ("cpu_utilization current_frequency:GHz", "socket", {"0": [0.9, 3], "1": [0.1, 1]}),
        (
            "cpu_power memory_power cpu_energy:kJ",
            "socket",
            {"0": [200, 20, 24], "1": [100, 20, 12]},
        ),
        ("active_frequency:GHz rate(instructions)", "node", {"n1": [3, 2e9]}),
        ("memory_bandwidth:GB/s", "socket", {"0": [50]}),
        ("power energy:kJ inlet_temperature", "node", {"n1": [600, 72, 21]}),
        (
            "rate(bytes_received):MB/s rate(bytes_sent):MB/s",
            "device",
            {"eth0": [1, 0.1], "mlx5_0/1": [4000, 2000]},
        ),
        ("bytes_received:MB", "node", {"n1": [4001 * 120]}),
        ("rate(bytes_read):MiB/s rate(writes)", "device", {"sda": [2, 5]}),
        (
            "rate(bytes_read) file_opens",
            "filesystem",
            {"/home": [4e3, 2400], "scratch": [5e7, 360]},
        ),
        ("max(n_node_sensor.sensor_temperature)", "node", {"n1": [71]}),
        ("job_memory_used:GiB rate(cpu_time)", "job", {"17": [40, 2], "171": [8, 1]}),
        ("gpu_power gpu_temperature", "gpu", {"0": [300, 70], "1": [100, 50], "2": [50, 30]}),
        ("gpu_power gpu_utilization", "job", {"17": [300, 0.9], "171": [100, 0.1]}),
        ("gpu_memory_used:GiB cpu_energy:kJ", "user", {"ann": [2, 24], "bob": [1, 12]}),
    ],
)
def test_answers(racklens, catalog, values, by, answer):
    rows = racklens.query(catalog, *values.split(), "--by", by)
    assert {key: [round(float(cell), 6) for cell in cells] for key, *cells in rows} == answer

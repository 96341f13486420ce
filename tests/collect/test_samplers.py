"""Each sampler on captured files, and on small simulated trees."""

import os
import shutil

import pytest
from simulated_node import CPU_FOLDER, GIB, SCOPE, job, nfs_mount, node_files

PMUS = "sys/bus/event_source/devices"


def test_captured_memory(node, shared):
    sample = node("memory", "vmstat").sample(
        {
            "proc/meminfo": shared / "data/proc/meminfo.txt",
            "proc/vmstat": shared / "data/proc/node_exporter_vmstat",
        }
    )
    memory = sample.series["node_memory"]
    assert len(memory) == 54
    assert (memory["MemTotal"], memory["Active_anon"]) == (16093776 * 1024, 6808 * 1024)
    words = (shared / "data/proc/node_exporter_vmstat").read_text().split()
    assert sample.series["node_vmstat"] == dict(zip(words[::2], map(int, words[1::2]), strict=True))


def test_captured_stat(node, shared):
    series = node("cpu").sample({"proc/stat": shared / "data/proc/stat.txt"}).series
    assert list(series) == ["node_cpu_total", *(f"node_cpu,cpu={n}" for n in range(8))]
    assert series["node_cpu,cpu=7"] == {
        "user_ms": 275820,
        "nice_ms": 610,
        "system_ms": 125580,
        "idle_ms": 16127230,
        "iowait_ms": 15750,
        "irq_ms": 0,
        "softirq_ms": 4260,
        "steal_ms": 0,
    }
    total = series["node_cpu_total"]
    assert (total["context_switches"], total["interrupts"]) == (51751779, 24686011)


def test_captured_disks_count_once(node, shared):
    disks = ["sda", "vda", "sr0", "nvme0n1", "sdc"]
    files = {f"sys/block/{name}/device/uevent": "" for name in disks}
    files |= {"sys/block/dm-0/size": 1, "sys/block/nvme0n1/device/iopolicy": "numa"}
    files["proc/diskstats"] = shared / "data/proc/node_exporter_diskstats"
    series = node("disk").sample(files).series
    assert list(series) == [f"node_disk,device={name}" for name in ("sda", "vda", "sdc")]
    assert series["node_disk,device=sda"] == {
        "reads": 25354637,
        "read_bytes": 1003346126 * 512,
        "read_ms": 18492372,
        "writes": 28444756,
        "written_bytes": 505697032 * 512,
        "write_ms": 63877960,
        "in_progress": 0,
        "busy_ms": 9653880,
    }


def test_captured_lustre_adds_up_the_mounts_of_a_file_system(node, shared):
    mounts = ["my-fs-ffff01", "work-ffff02", "work-ffff03"]
    stats = shared / "data/lustre/llite_stats"
    series = (
        node("lustre").sample({f"proc/fs/lustre/llite/{m}/stats": stats for m in mounts}).series
    )
    once = series["node_filesystem,filesystem=my-fs"]
    wanted = {"reads": 1, "read_bytes": 4194304, "writes": 89467810, "open": 136, "getattr": 41}
    assert once.items() >= {**wanted, "written_bytes": 93813797294080}.items()
    assert series["node_filesystem,filesystem=work"] == {name: 2 * n for name, n in once.items()}


def test_lustre_counters_that_are_left_out_are_zero(node):
    assert node("lustre").sample(node_files(0)).series["node_filesystem,filesystem=scratch"] == {
        "reads": 50,
        "read_bytes": 50_000_000,
        "writes": 0,
        "written_bytes": 0,
        "open": 3,
        "open_us": 900,
        "close": 0,
        "create": 0,
        "unlink": 0,
    }


@pytest.mark.parametrize(
    ("before", "after", "percent"),
    [
        ("10 0 10 80 0", "40 0 20 140 0", 40),
        ("10 0 0 0 0 0 0 0 10", "11 0 0 2 0 0 0 0 11", 33.33),  # a guest is within `user`
        ("10 0 0 0 9", "20 0 0 0 5", 100),  # iowait fell
        ("10 0 0 5 0", "10 0 0 5 0", None),
        ("10 0 0 5 0", "1 0 0 90 0", None),
    ],
)
def test_busy_share(node, before, after, percent):
    n = node("cpu")
    first, second = (
        n.sample({"proc/stat": f"cpu3 {ticks}"}).series["node_cpu,cpu=3"]
        for ticks in (before, after)
    )
    assert (first.get("busy_percent"), second.get("busy_percent")) == (None, percent)


def test_a_container_reports_all_interfaces_but_loopback(node):
    series = node("network").sample({"proc/net/dev": node_files(0)["proc/net/dev"]}).series
    assert [key.split("=")[1] for key in series] == ["eth0", "bond0", "ib0"]


def test_mounts_of_one_nfs_file_system_count_once(node):
    places = {"/home/ann": "0:52", "/home/bob": "0:52", r"/my\040apps": "0:53"}
    files = {
        "proc/self/mountstats": "".join(nfs_mount("nas:/x", place, 1) for place in places),
        "proc/self/mountinfo": "\n".join(f"9 1 {d} / {p} rw - nfs4 nas" for p, d in places.items()),
    }
    series = node("nfs").sample(files).series
    assert [key.split("=")[1] for key in series] == ["/home/ann", r"/my\ apps"]
    assert series["node_filesystem,filesystem=/home/ann"] == {
        "read_bytes": 4000,
        "written_bytes": 600,
        "open": 20,
        "server_read_bytes": 2000,
        "server_written_bytes": 600,
        "reads": 4,
        "read_us": 8000,
        "writes": 2,
        "write_us": 6000,
    }


def test_rapl_adds_up_dies_and_undoes_their_wraps(node):
    n = node("rapl")
    zones = [f"sys/class/powercap/intel-rapl:{number}" for number in range(3)]
    files = {f"{zone}/max_energy_range_uj": 1000 for zone in zones}
    for zone, name in zip(zones, ["package-1-die-0", "package-1-die-1", "psys"], strict=True):
        files[f"{zone}/name"] = name
    totals = []
    for readings in [(900, 10, 5), (100, 20, 5), ("", 30, 5), (50, 40, 5)]:
        files |= {f"{zone}/energy_uj": uj for zone, uj in zip(zones, readings, strict=True)}
        totals.append(n.sample(files).series.get("node_energy,socket=1"))
    assert totals == [{"package_uj": 910}, {"package_uj": 1120}, None, {"package_uj": 2090}]


def test_hardware_monitors(node):
    chips = {
        "hwmon2": {
            "name": "a,b=c",
            "temp1_input": -5500,
            "temp1_label": "bad\\\t\udcff",
            "in0_input": 12100,
            "curr1_input": 1500,
            "fan1_input": 9000,
            "fan2_input": "x",
            "power1_input": 250_500_000,
            "power1_average": 1,
        },
        "hwmon3": {"name": "acpitz", "temp1_input": 30000},
        "hwmon10": {"name": "acpitz", "temp1_input": 31000},
        "hwmon11/device": {"name": "power_meter", "power1_average": 400_000_000},
    }
    files = {
        f"sys/class/hwmon/{folder}/{name}": content
        for folder, chip in chips.items()
        for name, content in chip.items()
    }
    series = node("hwmon").sample(files).series
    assert {key.removeprefix("node_sensor,sensor="): row for key, row in series.items()} == {
        r"a\,b\=c/bad___": {"celsius": -5.5},
        r"a\,b\=c/power1": {"watts": 250.5},
        r"a\,b\=c/fan1": {"rpm": 9000},
        r"a\,b\=c/in0": {"volts": 12.1},
        r"a\,b\=c/curr1": {"amps": 1.5},
        "acpitz/temp1": {"celsius": 30},
        r"acpitz/temp1\ #2": {"celsius": 31},
        "power_meter/power1": {"watts": 400},
    }


def test_jobs_in_cgroups_v1(node):
    files = {
        "cpuacct.usage": 7_000_000_000,
        "cpuacct.stat": "user 600\nsystem 100",
        "cpuset.cpus": "0-3,8",
        "memory.usage_in_bytes": 5 * GIB,
        "memory.max_usage_in_bytes": 6 * GIB,
        "memory.limit_in_bytes": 9223372036854771712,
        "memory.stat": f"active_file 0\ntotal_inactive_file {GIB}\ntotal_active_file {GIB}",
    }
    group = "slurm_n1/uid_1000/job_17"
    tree = {f"sys/fs/cgroup/{name.split('.')[0]}/{group}/{name}": files[name] for name in files}
    assert node("slurm").sample(tree).series == {
        "node_job,job=17": {
            "cpu_us": 7_000_000,
            "user_us": 6_000_000,
            "system_us": 1_000_000,
            "cpus": 5,
            "memory_bytes": 3 * GIB,
            "cached_bytes": 2 * GIB,
            "memory_peak_bytes": 6 * GIB,
        }
    }


def test_jobs_come_and_go_in_cgroups_v2(node):
    n = node("slurm")
    idle = n.sample({f"{SCOPE}/system/cpu.stat": "usage_usec 1"})
    assert (idle.series, idle.said) == ({}, [])
    files = {
        **dict(job(5, f"{SCOPE}/job_17", cpus=2, gib=1)),
        f"{SCOPE}/job_17/memory.max": 8 * GIB,
        f"{SCOPE}/job_17/memory.events": "oom 3\noom_kill 1",
    }
    for sluid, pid in {"sEKNKTV3WPV500": 50, "sEKNKTV3WPV600": 51}.items():
        files[f"{SCOPE}/{sluid}/cpu.stat"] = "usage_usec 9"
        files[f"{SCOPE}/{sluid}/step_batch/slurm/cgroup.procs"] = pid
    files["proc/50/cmdline"] = "slurmstepd: [18.batch]\0\0"
    assert n.sample(files).series == {
        "node_job,job=17": {
            "cpu_us": 10**7,
            "user_us": 10**7,
            "system_us": 0,
            "cpus": 2,
            "oom_kills": 1,
            "memory_bytes": GIB,
            "cached_bytes": 3 * GIB,
            "memory_limit_bytes": 8 * GIB,
        },
        "node_job,job=18": {"cpu_us": 9},
        "node_job,job=sEKNKTV3WPV600": {"cpu_us": 9},
    }
    shutil.rmtree(n.root / SCOPE / "job_17")
    assert "node_job,job=17" not in n.sample().series


@pytest.mark.parametrize(
    ("hierarchy", "group", "task"),
    [
        ("", "/system.slice/slurmstepd.scope", "step_batch/user/task_0"),
        ("/memory", "/slurm/uid_7", "step_0/task_4"),
    ],
)
def test_gpus_and_the_jobs_that_hold_them(node, hierarchy, group, task):
    strangers = " ".join(map(str, range(1000, 1100)))
    files = {
        "proc/driver/nvidia/version": "",
        "gpus": f"300000 70 90 {GIB} 171\n0 1 1 1 {strangers} 17 171\n1 1 0 0\n1 1 0 0 999",
        "proc/17/environ": "A=1\0SLURM_JOB_GPUS=1,2\0",
    }
    for number in (17, 171):
        files[f"sys/fs/cgroup{hierarchy}{group}/job_{number}/{task}/cgroup.procs"] = number
        files[f"proc/{number}/cgroup"] = f"9:pids:/\n4:memory:{group}/job_{number}/{task}"
    first, *others = node("nvidia").sample(files).series.values()
    assert first == {
        "milliwatts": 300000,
        "celsius": 70,
        "mhz": 1410,
        "job": "171",
        "busy_percent": 90,
        "memory_busy_percent": 45,
        "memory_bytes": GIB,
        "memory_total_bytes": 80 * GIB,
    }
    assert [gpu.get("job") for gpu in others] == ["17,171", "17", None]
    assert "milliwatts" not in others[0]


def test_a_gpu_driver_that_is_loaded_later(node):
    n = node("nvidia")
    assert n.sample({"proc/driver/nvidia/version": ""}).said == [
        "sampler 'nvidia' gives nothing: NVIDIA's library says: Driver Not Loaded"
    ]
    later = n.sample({"gpus": "1 1 1 1"})
    assert (later.said, list(later.series)) == (["sampler 'nvidia' works now"], ["node_gpu,gpu=0"])


def test_a_captured_bmc(node, shared, racklens, write_catalog):
    listing = shared / "data/ipmi/ipmitool_sensor.txt"
    n = node("ipmi")
    n.install_ipmitool(f"/bin/cat '{listing}'")
    sample = n.sample()
    datasets = {
        "agent": {"path": "n1.lp", "format": "influx"},
        "tool": {"path": str(listing), "format": "ipmi"},
    }
    catalog = write_catalog({"datasets": datasets}, {"n1.lp": sample.text})
    for question in (["power", "inlet_temperature"], ["sensor_temperature", "--by", "sensor"]):
        ours, theirs = (racklens.query(catalog, *question, "--using", name) for name in datasets)
        assert ours == theirs != []


def test_the_bmc_is_asked_once_a_minute_and_sees_no_token(node):
    n = node("ipmi")
    n.install_ipmitool("""
        test "$*$RACKLENS_TOKEN" = "sdr list full" || exit
        printf "%s | ok\\n" "Temp | 212 degrees F" "Temp | 5 degrees C" "Inlet Temp | 20 degrees C"
        printf "%s | ok\\n" "Sys Power | 1 Watts" "Sys Power | 2 Watts"
    """)
    first, second, third = (n.sample(step_s=30).series for _ in range(3))
    assert first == third and second == {}
    assert first["node_bmc"] == {"inlet_celsius": 20}  # of two sensors of one name, neither
    assert first["node_bmc_sensor,sensor=Temp"] == {"celsius": 100}
    assert first[r"node_bmc_sensor,sensor=Temp\ #2"] == {"celsius": 5}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (None, "cannot run ipmitool: No such file or directory"),
        ("echo 'Node busy' >&2; exit 1", "ipmitool listed no sensor, but 'Node busy'"),
        ("exec /bin/cat /dev/zero", "ipmitool had not finished after 28s or 1 MiB of output"),
    ],
)
def test_trouble_with_ipmitool(node, script, reason):
    n = node("ipmi")
    if script:
        n.install_ipmitool(script)
    assert n.sample({"dev/ipmi0": ""}).said == [f"sampler 'ipmi' gives nothing: {reason}"]


def clock_as(unit: str, *events: str) -> dict[str, object]:
    """Lists the kernel's CPU clock, which any machine has, under the names of other events."""
    cpu = min(os.sched_getaffinity(0))
    files = {f"{PMUS}/{unit}/events/{event}": "event=0x00" for event in events}
    return files | {
        f"{PMUS}/{unit}/type": 1,
        f"{PMUS}/{unit}/format/event": "config:0-7",
        f"{PMUS}/{unit}/cpumask": cpu,
        f"{CPU_FOLDER}/online": cpu,
        f"{CPU_FOLDER}/cpu{cpu}/topology/physical_package_id": 1,
    }


def two_samples(n, files):
    first = n.sample(files)
    if not first.series:
        pytest.skip(first.said[0])
    (before,), (after,) = first.series.values(), n.sample().series.values()
    return before, after


def test_cpu_counters_are_read_from_the_kernel(node):
    before, after = two_samples(node("counters"), clock_as("msr", "aperf", "mperf", "tsc"))
    assert after["aperf"] > before["aperf"] and after["mperf"] > before["mperf"]
    assert "base_mhz" not in before and "base_mhz" in after


def test_memory_traffic_is_scaled_and_added_up(node):
    files = clock_as("uncore_imc_free_running_0", "data_read", "data_write")
    for unit in ("uncore_imc_0", "uncore_imc_1"):
        files |= clock_as(unit, "cas_count_read", "cas_count_write")
        files[f"{PMUS}/{unit}/events/cas_count_read.scale"] = 64 / 2**20
        files[f"{PMUS}/{unit}/events/cas_count_write.scale"] = 0
    before, after = two_samples(node("imc"), files)
    assert after["bytes"] == after["read_bytes"] > before["read_bytes"]
    assert (after["read_bytes"] % 64, after["written_bytes"]) == (0, 0)


def test_what_is_missing_is_said_once_and_may_yet_come(node):
    n = node()
    first = n.sample()
    assert first.series == {}
    assert len({line.split("'")[1] for line in first.said}) == len(first.said) == 17
    assert f"sampler 'load' gives nothing: there is no {n.root}/proc/loadavg" in first.said
    assert n.sample().said == []
    later = n.sample({"proc/loadavg": "0.5 1 2.25 3/400 5"})
    assert later.said == ["sampler 'load' works now"]
    assert later.series == {"node_load": {"load1": 0.5, "load5": 1, "load15": 2.25, "threads": 400}}
    (n.root / "proc/loadavg").unlink()
    assert n.sample().said == []

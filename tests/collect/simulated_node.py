"""The /proc, /sys and /dev of a simulated compute node, whose counters grow at round rates."""

from collections.abc import Iterator, Mapping
from pathlib import Path

GIB = 2**30
CPU_FOLDER = "sys/devices/system/cpu"
SCOPE = "sys/fs/cgroup/system.slice/slurmstepd.scope"
RAPL_RANGE_UJ = 262_143_328_850

Files = Iterator[tuple[str, object]]


def write_tree(root: Path, files: Mapping[str, object]) -> Path:
    """A Path among the contents becomes a link to it."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_text(f"{content}\n", errors="surrogateescape")
    return root


def processors(seconds: int, cpus: int) -> Files:
    """Socket 0 is 90% busy at 3 GHz, and socket 1 is 10% busy at 1 GHz."""
    sockets = [2 * cpu // cpus for cpu in range(cpus)]
    rates = [(5, 0, 5, 85, 5) if socket else (80, 0, 10, 10, 0) for socket in sockets]
    ticks = [[(seconds + 900_000 + cpu) * rate for rate in rates[cpu]] for cpu in range(cpus)]
    rows = {"cpu ": map(sum, zip(*ticks, strict=True))} | {f"cpu{n}": ticks[n] for n in range(cpus)}
    lines = [f"{name} {' '.join(map(str, row))} 0 0 0 0 0" for name, row in rows.items()]
    yield "proc/stat", "\n".join([*lines, "intr 5" + " 0" * 2000, f"ctxt {7000 * seconds}"])
    yield "proc/loadavg", "2.50 2.25 2.00 3/1150 20417"
    for cpu, socket in enumerate(sockets):
        yield f"{CPU_FOLDER}/cpu{cpu}/topology/physical_package_id", socket
        yield f"{CPU_FOLDER}/cpu{cpu}/cpufreq/scaling_cur_freq", 999_900 if socket else 3_000_000


def memory(seconds: int) -> Files:
    sizes = {"MemTotal": 256, "MemFree": 100, "MemAvailable": 192}
    lines = [f"{name}: {gib * 2**20} kB" for name, gib in sizes.items()]
    yield "proc/meminfo", "\n".join(lines + [f"Other{n}: {n * 40_961} kB" for n in range(50)])
    lines = [f"nr_other_{n} {n**4 + n * seconds}" for n in range(180)]
    yield "proc/vmstat", "\n".join([f"pgfault {300 * seconds}", *lines])


def networks(seconds: int) -> Files:
    """eth0 gets 1 MB/s, as does the bond over it. The fabric gets 4 GB/s, some of it through IP."""
    t = seconds + 1
    counts = f"{10**6 * t} {1000 * t} 0 0 0 0 0 0 {10**5 * t} {500 * t} 0 0 0 0 0 0"
    lines = [f"{name:>6}:{counts}" for name in ("lo", "eth0", "bond0", "ib0")]
    yield "proc/net/dev", "\n".join(["Inter-| Receive | Transmit", " face |bytes |bytes", *lines])
    for name, kind in {"eth0": 1, "ib0": 32}.items():
        yield f"sys/class/net/{name}/type", kind
        yield f"sys/class/net/{name}/device/vendor", "0x15b3"
    port = "sys/class/infiniband/mlx5_0/ports/1/counters"
    yield f"{port}/port_rcv_data", 10**9 * t
    yield f"{port}/port_xmit_data", 5 * 10**8 * t
    yield f"{port}/port_rcv_packets", 10**6 * t
    yield f"{port}/port_xmit_packets", 10**6 * t


def nfs_mount(export: str, place: str, t: int) -> str:
    return (
        f"device {export} mounted on {place} with fstype nfs4 statvers=1.1\n"
        "\topts:\trw,vers=4.2,rsize=1048576\n"
        f"\tevents:\t1 2 3 4 {20 * t} 6 7\n"
        f"\tbytes:\t{3000 * t} {500 * t} {1000 * t} {100 * t} {2000 * t} {600 * t} 9 9\n"
        "\tRPC iostats version: 1.1  p/v: 100003/4 (nfs)\n"
        "\tper-op statistics\n"
        f"\t        READ: {4 * t} {4 * t} 0 100 200 1 2 {8 * t} 0\n"
        f"\t       WRITE: {2 * t} {2 * t} 0 100 200 1 2 {6 * t} 0\n"
    )


def storage(seconds: int) -> Files:
    """Reading 2 MiB/s of a disk, 50 MB/s of Lustre and 4 kB/s of NFS."""
    t = seconds + 1
    counts = f"{10 * t} 0 {4096 * t} 7 {5 * t} 0 {2048 * t} 9 0 11 16"
    yield "proc/diskstats", "\n".join(f" 8 0 {name} {counts}" for name in ("sda", "sda1", "dm-0"))
    yield "sys/block/sda/device/model", "simulated"
    yield "sys/block/dm-0/size", 1
    yield (
        "sys/kernel/debug/lustre/llite/scratch-ffff9a0b/stats",
        "snapshot_time 1.5 secs.nsecs\n"
        f"read_bytes {50 * t} samples [bytes] 1 9 {50 * 10**6 * t} 77\n"
        f"open {3 * t} samples [usecs] 1 9 {900 * t} 77",
    )
    mounts = "device proc mounted on /proc with fstype proc\n" + nfs_mount("nas:/home", "/home", t)
    yield "proc/self/mountstats", mounts


def sensors(seconds: int, cpus: int) -> Files:
    """Socket 0 takes 200 W and socket 1 100 W, with 20 W each for memory. The first soon wraps."""
    for socket, watts in enumerate((200, 100)):
        zones = {
            f"{socket}": (f"package-{socket}", watts, RAPL_RANGE_UJ - 10**9 * (1 + 99 * socket)),
            f"{socket}:0": ("dram", 20, 0),
        }
        for number, (name, power, start_uj) in zones.items():
            zone = f"sys/class/powercap/intel-rapl:{number}"
            yield f"{zone}/name", name
            yield f"{zone}/max_energy_range_uj", RAPL_RANGE_UJ
            yield f"{zone}/energy_uj", (start_uj + power * seconds * 10**6) % RAPL_RANGE_UJ
        monitor = f"sys/class/hwmon/hwmon{socket}"
        yield f"sys/devices/platform/coretemp.{socket}/uevent", ""
        yield f"{monitor}/device", Path(f"../../../devices/platform/coretemp.{socket}")
        yield f"{monitor}/name", "coretemp"
        for core in range(cpus // 4):
            yield f"{monitor}/temp{core + 2}_label", f"Core {core}"
            yield f"{monitor}/temp{core + 2}_input", 40_500 if socket else 71_000


def job(seconds: int, folder: str, cpus: int, gib: int) -> Files:
    """It keeps its CPUs busy, and has 3 GiB of files cached."""
    used_us = cpus * seconds * 10**6
    yield f"{folder}/cpu.stat", f"usage_usec {used_us}\nuser_usec {used_us}\nsystem_usec 0"
    yield f"{folder}/cpuset.cpus", f"0-{cpus - 1}"
    yield f"{folder}/memory.current", (gib + 3) * GIB
    yield f"{folder}/memory.max", "max"
    yield f"{folder}/memory.stat", f"anon {gib * GIB}\ninactive_file {GIB}\nactive_file {2 * GIB}"


def node_files(seconds: int, cpus: int = 4) -> dict[str, object]:
    return {
        **dict(processors(seconds, cpus)),
        **dict(memory(seconds)),
        **dict(networks(seconds)),
        **dict(storage(seconds)),
        **dict(sensors(seconds, cpus)),
        **dict(job(seconds, f"{SCOPE}/job_17", cpus=2, gib=40)),
        **dict(job(seconds, f"{SCOPE}/job_171", cpus=1, gib=8)),
    }

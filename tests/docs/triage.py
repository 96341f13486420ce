"""Which of the manual's commands run here, and why each other one does not."""

import re

from pages import Command

PAGES_RUN_ELSEWHERE = {"docs/stage-workflow.md": "tests/workflow runs the whole page"}

# Each is looked for in a command's words, joined by spaces.
NOT_RUN = {
    r"^\./run |^cmake |^cpack |\.deps/|^python3 tests/|npx biome": "it builds or tests racklens",
    r"^(apt|install|systemctl|journalctl|runuser|tar|pip) |^export PATH=|^source |^fpath": (
        "it installs racklens, as tests/install does"
    ),
    r"^cc |^\./(recover|report)\b": "tests/api, tests/stage and tests/events build such programs",
    r"^(sacct|telegraf|influx_inspect|hdfs|grafana|spark-sql|dmesg) |ipmitool|perf stat|lctl "
    r"|:9100|^racklens events kernel$": "it needs another tool, or a site's machines",
    r"/etc/|/var/log/|/var/lib/grafana|/usr/local/": "it reads or changes the system's files",
    r"^racklens events react (?!.*--dry-run)": "it would act, and send mail",
    r"--sacct": "it needs Slurm",
    r"--nats|tcp://": "it needs NATS, or a second host",
    r"postgresql://|cassandra://": "it needs a database server",
    r"sc://|SPARK|--engine spark": "it needs Spark, or a folder shared with it",
    r"^racklens hadoop (?!replay)|^export RACKLENS_(NAMENODE|RESOURCEMANAGER|HISTORY)": (
        "it needs Hadoop"
    ),
    r"https://monitor|0\.0\.0\.0": "it needs a cluster",
    r"^mpiexec |^\./analysis|\./my_scheduler": "it needs the reader's own program",
    r"\.bp\b": "it needs ADIOS2",
    r"--path (opencl|hybrid)": "compiling for a device takes long, and tests/detect does it",
    r"^racklens demo( --live| --serve|$)": "tests/demo, tests/page and tests/install run it",
    r"--speed (?!max)": "it takes as long as what it replays",
}

# The manual's places, and what stands for them in a test.
OWN_PLACES = {
    "127.0.0.1:8086": "$SERVER",
    "/run/racklens/agent.sock": "$RACKLENS_SOCKET",
    "/var/lib/racklens": "metrics",
}
PROGRAMS = {"racklens", "racklens-agent", "curl"}
SHELL = {"cat", "cd", "cut", "head", "export", "wait", "until", "do", "done"}


def reason_to_pass_over(page: str, command: Command) -> str | None:
    reasons = (why for pattern, why in NOT_RUN.items() if re.search(pattern, command.line))
    return PAGES_RUN_ELSEWHERE.get(page) or next(reasons, None)


def strays(command: Command) -> list[str]:
    """Whatever in a command could reach beyond the test's own folder and servers."""
    line = command.line
    for place in OWN_PLACES:
        line = re.sub(rf"(http://)?{re.escape(place)}", "OWN", line)
    found = re.findall(r"\w+://\S+|\S+:\d{2,5}\b|(?<![^ =])[/~]\S+", line)
    found += re.findall(r"--(?:listen|scrape|engine|hadoop|namenode|server(?! OWN))\b", line)
    found += [call[0] for call in command.calls() if call[0] not in PROGRAMS | SHELL]
    return found + ["curl"] * (line.startswith("curl") and "OWN" not in line)

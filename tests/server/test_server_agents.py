"""racklens-agent, sampling the machine that runs the tests, and a real server."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from server_process import PATIENCE_S


@pytest.fixture
def sample_once(racklens):
    def run(url: str, token: str, *words: object) -> subprocess.CompletedProcess[str]:
        program = racklens.path.with_name("racklens-agent")
        command = [
            program,
            "--server",
            url,
            "--interval",
            "20ms",
            "--count",
            1,
            "--without",
            "ipmi",
        ]
        return subprocess.run(
            list(map(str, [*command, *words])),
            env={**os.environ, "RACKLENS_TOKEN": token},
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=False,
        )

    return run


def test_agents_write_for_their_own_nodes_over_tls(serve, certify, sample_once):
    certificate, key = certify("server")
    server = serve("--tls-cert", certificate, "--tls-key", key, ca_file=certificate)
    token = server.add_token("agents", "write:n[1-2]")
    runs = [
        sample_once(server.url, token, "--ca-file", certificate, "--node", node)
        for node in ("n1", "n2", "n3")
    ]
    assert [run.returncode for run in runs] == [0, 0, 1]
    assert "samples must wait: the server answered 403" in runs[2].stderr
    total = int(Path("/proc/meminfo").read_text().split()[1]) * 1024
    assert server.rows("memory_total", "--by", "node") == [["n1", total], ["n2", total]]


def test_a_spool_that_is_sent_twice_counts_once(server, sample_once, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for waiting in ("1 sample", "2 samples"):
        refused = sample_once(server.url, "not-a-token", "--spool", first)
        assert f"left {waiting} in the spool" in refused.stderr
    shutil.copytree(first, second)
    for spool, samples in [(first, 3), (second, 4)]:
        assert sample_once(server.url, server.token, "--spool", spool).returncode == 0
        assert server.rows("count(memory_used)") == [[samples]]

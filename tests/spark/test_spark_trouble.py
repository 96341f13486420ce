"""Tokens, TLS, Ctrl-C, and a cluster that fails in the middle of a question.

Frozen workers hold a job where a test wants it, so nothing here depends on how long one takes.
"""

import contextlib
import signal
import subprocess
import threading

import pytest
from spark_cluster import PATIENCE_S, wait_until
from spark_relay import Relay, certificate

pytestmark = pytest.mark.spark
TOKEN = "SPARK_CONNECT_AUTHENTICATE_TOKEN"
ENERGY = "node,energy\nn1,2000\n"


@pytest.fixture
def question(watts, cluster):
    words = ["query", "--catalog", watts(), "energy", "--by=node", "--format=csv"]
    return [*words, "--work-folder", cluster.work_folder]


def test_the_token_is_needed_and_never_shown(racklens, cluster, question, monkeypatch, tmp_path):
    words = [*question, "--engine", cluster.address]
    monkeypatch.delenv(TOKEN)
    assert "wants a token" in racklens.refused(*words)
    message = racklens.refused(*words, env={TOKEN: "open-sesame"})
    assert "refused the token" in message
    assert "open-sesame" not in message
    (tmp_path / "token").write_text(cluster.token + "\n")
    assert racklens.ok(*words, env={"RACKLENS_SPARK_TOKEN_FILE": str(tmp_path / "token")}) == ENERGY


def test_tls(racklens, cluster, question, tmp_path):
    authority, context = certificate(tmp_path)
    with Relay(cluster.port, tls=context) as relay:
        words = [*question, "--engine", f"{relay.address}/;use_ssl=true;user_id=ann"]
        assert racklens.ok(*words, env={"RACKLENS_SPARK_CA_FILE": str(authority)}) == ENERGY
    assert b"\x0a\x03ann" in relay.requests[0]


def test_tls_to_a_server_without_it(racklens, cluster, question):
    message = racklens.refused(*question, "--engine", f"{cluster.address}/;use_ssl=true")
    assert "cannot connect to the Spark server" in message


@pytest.fixture
def held(racklens, cluster, question):
    """Starts the question, and holds it in its join. Gives the process and an executor at work."""

    @contextlib.contextmanager
    def start(*words):
        frozen = threading.Event()

        def freeze_at_the_join(request):
            if b"PARTITION BY" in request and not frozen.is_set():
                wait_until(lambda: not any(e["activeTasks"] for e in cluster.executors()), "a lull")
                cluster.freeze()
                frozen.set()

        def busy():
            assert process.poll() is None, process.communicate()
            return frozen.is_set() and [e["id"] for e in cluster.executors() if e["activeTasks"]]

        with Relay(cluster.port, watch=freeze_at_the_join) as relay:
            command = [racklens.path, *question, "--engine", relay.address, *words]
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
                try:
                    wait_until(busy, "the join")
                    yield process, busy()[0]
                finally:
                    process.kill()

    return start


def finish(process):
    output, errors = process.communicate(timeout=PATIENCE_S)
    return process.returncode, output, errors


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_cancels_the_job(cluster, held, number):
    with held() as (process, _):
        jobs = [job["jobId"] for job in cluster.status("jobs?status=running")]
        process.send_signal(number)
        status, output, _ = finish(process)
        assert (status, output) in [(128 + number, ""), (-number, "")]
        wait_until(lambda: not cluster.status("jobs?status=running"), "the job to be cancelled")
    assert {cluster.status(f"jobs/{job}")["status"] for job in jobs} == {"FAILED"}


def test_a_slow_job_is_not_a_lost_server(cluster, held, monkeypatch):
    monkeypatch.setenv("RACKLENS_SPARK_TIMEOUT", "20s")
    with held() as (process, _):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(22)
        cluster.thaw()
        assert finish(process)[:2] == (0, ENERGY)


def test_a_killed_worker_does_not_change_the_answer(cluster, held):
    with held() as (process, executor):
        cluster.kill_worker_of(executor)
        cluster.thaw()
        assert finish(process)[:2] == (0, ENERGY)
    (lost,) = [each for each in cluster.status("allexecutors") if each["id"] == executor]
    assert not lost["isActive"]
    assert lost["failedTasks"] > 0


def test_a_reply_that_is_cut_short_gives_no_answer(racklens, cluster, question):
    """The last statement asks for the notes, so by then the rows lie whole in the work folder."""
    with Relay(cluster.port) as relay:
        assert racklens.ok(*question, "--engine", relay.address) == ENERGY
    pairs = zip(relay.requests, relay.replies, strict=True)
    size = min(len(reply) for request, reply in pairs if b"to_json" in request)
    with Relay(cluster.port, allowance=lambda r: size // 2 if b"to_json" in r else None) as relay:
        message = racklens.refused(*question, "--engine", relay.address)
    assert f"lost the Spark server at {relay.address.removeprefix('sc://')}" in message


def test_a_lost_server_gives_an_error_and_no_answer(cluster, held, tmp_path):
    (tmp_path / "old.csv").write_text("old")
    with held("-o", tmp_path / "old.csv") as (process, _):
        cluster.kill_server()
        status, output, errors = finish(process)
    assert (status, output) == (1, "")
    assert "lost the Spark server" in errors
    assert (tmp_path / "old.csv").read_text() == "old"

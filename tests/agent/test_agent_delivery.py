"""Sending to a server that is slow, away or unwilling.

A busy machine may miss a boundary, so no test counts on a number of samples in a given time."""

import re
import threading
import time

import pytest
from mock_server import TIMEOUT_S, wait_until


@pytest.fixture
def send(agent, mock, tmp_path):
    """Starts an agent that sends the mock a sample of two lines every 20 ms."""
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/loadavg").write_text("1 2 3")
    (tmp_path / "proc/meminfo").write_text("".join(f"Size{n}: {n}\n" for n in range(20)))
    return lambda *words, **options: agent(
        "--server", mock.url, "--root", tmp_path, "--interval", "20ms", *words, **options
    )


def time_of(line: str) -> int:
    return int(line.split()[-1])


def wait_to_catch_up(mock) -> None:
    """Waits for a sample that is yet to be taken, which comes after all that went before."""
    now_ns = time.time_ns()
    wait_until(lambda: any(time_of(line) > now_ns for line in mock.lines(204)))


def test_a_write(send, mock):
    mock.start()
    mock.url += "/behind/a/proxy/"
    a = send("--count", 1, "--node", "n 1", "--without", "memory")
    assert (a.wait(), a.said) == (0, [])
    (request,) = mock.requests
    assert request.path == "/behind/a/proxy/api/v2/write?precision=ns"
    assert request.headers["Authorization"] == "Token t0ken"
    (line,) = request.lines
    assert re.fullmatch(r"node_load,host=n\\ 1 load1=1,load5=2,load15=3 \d{12}0{7}", line)


@pytest.mark.parametrize("status", [200, 307, 401, 403, 404, 500, 503])
def test_samples_wait_and_arrive_once(send, mock, status):
    mock.answer = lambda _: status if len(mock.requests) <= 3 else 204
    mock.start()
    a = send()
    wait_until(lambda: len(mock.requests) > 5)
    a.stop()
    stored = mock.lines(204)
    assert set(mock.lines(status)) <= set(stored) and len(set(stored)) == len(stored)
    assert a.said[0] == f"samples must wait: the server answered {status}: as the test?wishes"
    assert len(a.said) == 2 and a.said[1].startswith("the server answers again: catching up on")


def test_it_waits_as_long_as_the_server_asks(send, mock):
    mock.answer = lambda _: 429 if len(mock.requests) == 1 else 204
    mock.start()
    send()
    wait_until(lambda: mock.lines(204))
    refused, next_try, *_ = mock.requests
    assert next_try.at - refused.at >= 1 and next_try.lines[0] == refused.lines[0]


def test_it_catches_up_with_a_server_that_was_not_listening(send, mock):
    a = send()
    a.wait_to_say("samples must wait: no reply from http://127.0.0.1:")
    before_ns = time.time_ns()
    mock.start()
    wait_to_catch_up(mock)
    assert time_of(mock.lines(204)[0]) < before_ns


def test_sampling_goes_on_during_a_request_that_is_not_answered(send, mock, tmp_path):
    release = threading.Event()
    mock.answer = lambda _: 204 if release.wait(TIMEOUT_S) else 500
    mock.start()
    a = send("--spool", tmp_path / "spool")
    wait_until(lambda: mock.requests)
    wait_until(lambda: sum(log.stat().st_size for log in tmp_path.glob("spool/*.log")) > 3000)
    assert len(mock.requests) == 1
    a.stop()  # which gives up on that request
    release.set()
    assert re.fullmatch(r"left \d+ samples in the spool, for the next start", *a.said)


def test_the_spool_outlives_kills(send, mock, tmp_path):
    spool = tmp_path / "spool"
    mock.answer = lambda request: 204 if request.headers["Authorization"] == "Token last" else 503
    mock.start()
    before_ns = []
    for _ in range(4):
        a, tries = send("--spool", spool), len(mock.requests)
        wait_until(lambda tries=tries: len(mock.requests) > tries + 2)
        before_ns.append(time.time_ns())
        a.kill()
    assert send("--spool", spool, "--count", 1, token="last").wait() == 0
    stored = mock.lines(204)
    assert set(mock.lines(503)) <= set(stored) and len(set(stored)) == len(stored)
    lives = {sum(time_of(line) > each for each in before_ns) for line in stored}
    assert lives == {0, 1, 2, 3, 4}
    assert [path.name for path in spool.iterdir()] == ["lock"]


@pytest.mark.parametrize("is_forbidden", [False, True])
def test_samples_under_an_old_name_hold_nothing_up(send, mock, tmp_path, is_forbidden):
    once = ["--spool", tmp_path / "spool", "--count", 1, "--without", "memory", "--node"]
    for name in ["n 1", "n 10", "n 1"]:
        assert send(*once, name).wait() == 1
    mock.answer = lambda request: 403 if is_forbidden and " 10 " in "".join(request.lines) else 204
    mock.start()
    last = send(*once, "n 1")
    assert last.wait() == is_forbidden
    names = [re.search(r"host=n\\ (\d+)", line)[1] for line in mock.lines(204)]
    assert names == (["1", "1", "1"] if is_forbidden else ["1", "10", "1", "1"])
    assert any("under another name" in line for line in last.said) == is_forbidden


def test_a_spool_has_one_agent(send, tmp_path):
    send("--spool", tmp_path / "spool").wait_to_say("samples must wait")
    second = send("--spool", tmp_path / "spool")
    assert second.wait() == 1
    assert second.said == [f"error: another agent is using the spool '{tmp_path}/spool'"]


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_full_spool_drops_its_oldest(send, mock, tmp_path, on_disk):
    mock.answer = lambda _: 503
    mock.start()
    a = send("--spool-size", "1kB", *(["--spool", tmp_path / "spool"] if on_disk else []))
    a.wait_to_say("samples must wait")
    drops = len(a.said) + 10
    wait_until(lambda: len(a.said) > drops)
    mock.answer = lambda _: 204
    wait_to_catch_up(mock)
    assert mock.requests[0].lines[0] not in mock.lines(204)
    counts = re.findall(
        r"dropped (\d+) samples?, (\d+) so far: the spool is full", "\n".join(a.said)
    )
    assert sum(int(count) for count, _ in counts) == int(counts[-1][1]) >= 10


def test_a_request_that_is_too_large_is_split(send, mock):
    def answer(request):
        return 503 if len(mock.requests) < 4 else 413 if len(request.lines) > 1 else 204

    mock.answer = answer
    mock.start()
    a = send()
    wait_until(lambda: mock.lines(413))
    wait_to_catch_up(mock)
    a.stop()
    stored = mock.lines(204)
    assert set(mock.lines(413)) <= set(stored) and len(set(stored)) == len(stored)


def test_a_line_that_is_too_large_is_dropped_alone(send, mock):
    mock.answer = lambda request: 413 if "Size19" in "".join(request.lines) else 204
    mock.start()
    a = send("--count", 1)
    assert a.wait() == 1
    assert [line.split(",")[0] for line in mock.lines(204)] == ["node_load"]
    assert a.said == [
        "dropped a line, in refusal 1: the server answered 413: as the test?wishes",
        "error: the server did not get every sample",
    ]


def test_a_table_past_a_limit_is_dropped_and_holds_nothing_up(send, mock, tmp_path):
    (tmp_path / "proc/stat").write_text("".join(f"cpu{n} 1 2 3 4 5 6 7 8\n" for n in ("", 0, 1)))

    def tables(lines):
        return [line.split(",")[0] for line in lines]

    mock.answer = lambda request: 422 if "node_cpu" in tables(request.lines) else 204
    mock.start()
    a = send()
    wait_until(lambda: mock.lines(422))
    wait_to_catch_up(mock)
    a.wait_to_say("dropped a table's lines, in refusal 1: the server answered 422")
    wait_until(lambda: {"node_cpu_total", "node_load", "node_memory"} <= {*tables(mock.lines(204))})
    a.stop()
    stored = mock.lines(204)
    assert len(set(stored)) == len(stored)
    assert all(tables(each.lines).count("node_cpu") != 1 for each in mock.requests)


def test_what_is_malformed_is_not_sent_again_and_is_said_ever_less_often(send, mock):
    mock.answer = lambda _: 400
    mock.start()
    a = send()
    a.wait_to_say("refusal 10:")
    assert a.said[:2] == [
        f"dropped what was malformed, in refusal {n}: the server answered 400: as the test?wishes"
        for n in (1, 10)
    ]
    refused = mock.lines(400)
    assert len(set(refused)) == len(refused)


def test_what_is_lost_at_the_end_is_said(send):
    a = send("--count", 1)
    assert a.wait() == 1
    assert a.said[1:] == [
        "dropped 1 sample, 1 in all: the agent is stopping",
        "error: the server did not get every sample",
    ]


def test_a_token_can_be_replaced_without_a_restart(send, mock, tmp_path):
    mock.answer = lambda request: 204 if request.headers["Authorization"] == "Token new" else 401
    mock.start()
    (tmp_path / "token").write_text("old\n")
    send("--token-file", tmp_path / "token").wait_to_say("answered 401")
    (tmp_path / "token").write_text("new\n")
    wait_to_catch_up(mock)
    assert mock.requests[0].headers["Authorization"] == "Token old"
    assert mock.requests[0].lines[0] in mock.lines(204)


def test_https_needs_an_authority_that_is_trusted(send, mock, tmp_path):
    certificate = mock.use_tls(tmp_path / "certificate.pem")
    mock.start()
    wary = send("--count", 1)
    assert (wary.wait(), mock.requests) == (1, []) and "certificate" in wary.said[0]
    assert send("--count", 1, "--ca-file", certificate).wait() == 0
    assert len(mock.lines(204)) == 2

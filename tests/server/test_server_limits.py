"""What is too much is refused, and leaves the server as it was."""

import gzip
from contextlib import ExitStack

import pytest
from server_process import Reply, wait_for

LINE = "mem,host=n1 free=1i 1\n"


def head(server, target, length=0):
    return (
        f"{target} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
        f"Content-Length: {length}\r\n\r\n"
    )


@pytest.fixture
def endless(write_catalog):
    """A catalog in which gpu_power is never worked out."""
    catalog = """
datasets:
  bmc: {path: bmc.csv, columns: {t: {domain: time}, n: {domain: node}, w: {value: power}}}
rules:
  endless:
    takes: [node, power]
    gives: [node, gpu_power]
    sql: SELECT node, (SELECT sum(sin(range)) FROM range(1000000000000000)) AS gpu_power FROM input
  greedy:
    takes: [node, power]
    gives: [node, voltage]
    sql: SELECT node, (SELECT len(list(range)) FROM range(1000000000)) AS voltage FROM input
"""
    return write_catalog(catalog, {"bmc.csv": "t,n,w\n1,n1,10\n"})


def test_the_size_of_a_body(serve):
    server = serve("--max", "body=22000B", "--max", "inflated=44000B")
    packed = {"headers": {"Content-Encoding": "gzip"}}
    assert server.write(LINE * 1000).status == 204
    assert server.write(gzip.compress(LINE.encode() * 2000), **packed).status == 204
    with server.open_socket(head(server, "POST /api/v2/write", 10**15)) as connection:
        unsent = Reply.on(connection)
    for reply, cause in [
        (unsent, "the body is longer than the server's limit of 22000 bytes"),
        (server.write(LINE * 1000 + "\n"), "the body is longer"),
        (server.write(LINE * 1_000_000), "the body is longer"),
        (server.write(iter([LINE.encode() * 500] * 100)), "the body is longer"),
        (server.write(gzip.compress(b"\n" * 10**7), **packed), "the inflated body is longer"),
        (server.ask("x" * 300_000), "the body is longer"),
    ]:
        assert reply.status == 413
        assert cause in reply.json["message"]
    assert server.metrics()["racklens_pending_write_bytes"] == 0


@pytest.mark.parametrize(
    ("limit", "lines"),
    [
        ("tables", "".join(f"table{i},host=n1 x=1 1\n" for i in range(20))),
        ("columns", "mem,host=n1 " + ",".join(f"x{i}=1" for i in range(20))),
        ("series", "".join(f"mem,host=n{i} free=1i 1\n" for i in range(20))),
    ],
    ids=["tables", "columns", "series"],
)
def test_the_size_of_the_store(serve, limit, lines):
    server = serve("--max", f"{limit}=10")
    reply = server.write(lines)
    assert reply.status == 422
    assert limit in reply.json["message"]
    assert server.write(LINE).status == 204
    assert server.metrics()["racklens_rows_written_total"] == 1


def test_the_size_of_an_answer(serve):
    server = serve("--max", "answer=50kB")
    assert server.write("".join(f"mem,host=n{i} free=1i 1\n" for i in range(20000))).status == 204
    reply = server.ask("memory_free", "--by", "node")
    assert reply.status == 422
    assert "limit of 50000 bytes" in reply.json["message"]
    assert len(server.rows("memory_free", "--by", "node", "--limit", "100")) == 100


def test_the_time_of_a_question(serve, endless):
    reply = serve("--catalog", endless, "--max", "query-time=300ms").ask("gpu_power")
    assert reply.status == 422
    assert "longer than the server's limit of 300ms" in reply.json["message"]


@pytest.mark.parametrize("value", ["energy", "elapsed"])
def test_countless_buckets_end_with_the_time(serve, write_catalog, value):
    """One step, and one job, each across 86 billion of them."""
    catalog = """
datasets:
  bmc: {path: bmc.csv, columns: {t: {domain: time}, n: {domain: node}, w: {value: power}}}
  jobs:
    path: jobs.csv
    columns: {id: {domain: job}, a: {domain: time, as: start}, b: {domain: time, as: end}}
"""
    files = {
        "bmc.csv": "t,n,w\n2024-03-01T00:00:00,n1,10\n2024-03-02T00:00:00,n1,10\n",
        "jobs.csv": "id,a,b\n1,2024-03-01T00:00:00,2024-03-02T00:00:00\n",
    }
    server = serve("--catalog", write_catalog(catalog, files), "--max", "query-time=500ms")
    reply = server.ask(value, "--by=time", "--every=1us")
    assert reply.status == 422
    assert "longer than the server's limit of 500ms" in reply.json["message"]


def test_the_memory_of_a_question(serve, endless):
    reply = serve("--catalog", endless, "--max", "query-memory=100MB").ask("voltage")
    assert reply.status == 422
    assert "more memory than the server's limit" in reply.json["message"]


def test_heavy_questions_hold_up_no_one_else(serve, endless):
    server = serve("--catalog", endless, "--max", "query-time=1h", "--threads", 1)
    other = server.add_token("other", "read")
    heavy = head(server, "GET /api/v1/query?value=gpu_power")

    def pending():
        return server.metrics()["racklens_pending_questions"]

    with ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(server.open_socket(heavy))
        wait_for(
            lambda: pending() + server.metrics().get('racklens_replies_total{code="429"}', 0) == 100
        )
        assert pending() < 100
        assert server.write(LINE).status == 204
        assert server.rows("memory_free", token=other) == [[1]]
    wait_for(lambda: pending() == 0)

    with server.open_socket(heavy) as connection:
        wait_for(pending)
        server.stop()
        assert Reply.on(connection).status == 503


def test_bodies_in_memory_are_bounded_and_stalled_ones_make_way(serve):
    server = serve("--max", "body=3MB", "--max", "inflated=3MB")
    body = "\n" * 2_999_999
    with ExitStack() as stack:

        def refusal(**options):
            """Stalls two writes, unless earlier ones have yet to be dropped."""
            if not server.metrics()["racklens_pending_write_bytes"]:
                for _ in range(2):
                    stack.enter_context(
                        server.open_socket(head(server, "POST /write", 3_000_000) + body)
                    )
                wait_for(
                    lambda: server.metrics()["racklens_pending_write_bytes"] in (0, 2 * len(body))
                )
            reply = server.write(LINE, **options)
            return reply.status != 204 and reply

        reply = wait_for(refusal)
        assert (reply.status, reply.json["code"]) == (429, "too many requests")
        assert int(reply.headers["Retry-After"]) > 0
        telegraf = {"route": "/write", "headers": {"User-Agent": "Telegraf/1.30.3 Go/1.22"}}
        assert wait_for(lambda: refusal(**telegraf)).status == 503
        wait_for(lambda: server.write(LINE).status == 204)


def test_idle_strangers_make_way(serve):
    server = serve("--max", "connections=16")
    with ExitStack() as stack:
        idlers = [stack.enter_context(server.open_socket("GET /ping HT")) for _ in range(20)]
        assert server.write(LINE).status == 204
        assert idlers[0].recv(1) == b""


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("--listen 8086", 2, "is not HOST:PORT"),
        ("--listen 127.0.0.1:65536", 2, "is not HOST:PORT"),
        ("--listen 127.0.0.1:{port}", 1, "Address already in use"),
        ("--host a:1", 2, "name alone"),
        ("--max bodie=1MB", 2, "did you mean 'body'?"),
        ("--max series=0", 2, "positive whole number"),
        ("--max query-time", 2, "a duration"),
        ("--tls-cert a.pem", 2, "needs both"),
        ("--tls-cert a.pem --tls-key a.key", 1, "cannot read 'a.pem'"),
        ("--catalog absent.yaml", 1, "absent.yaml"),
        ("--scrape 127.0.0.1", 2, "a host and a port"),
        ("--scrape 127.0.0.[1-:9", 2, "malformed"),
        ("--scrape file:///metrics", 2, "malformed"),
        ("--scrape-file absent", 1, "cannot read 'absent'"),
    ],
)
def test_a_start_that_fails(racklens, centre, tmp_path, flags, status, cause):
    words = ["--store", "store", "--listen", "127.0.0.1:0", *flags.format(port=centre.port).split()]
    assert cause in racklens.refused("serve", *words, status=status, cwd=tmp_path)

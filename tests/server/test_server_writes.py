"""Line protocol, from InfluxDB's own clients and by hand."""

import gzip
import http.client
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from urllib.parse import urlencode

import influxdb
import influxdb_client
import pytest
from influxdb_client.client.write_api import SYNCHRONOUS
from influxdb_client.rest import ApiException
from server_process import wait_for

GZIP = {"Content-Encoding": "gzip"}
FREE = ("memory_free", "--by", "node,time")


@pytest.mark.parametrize("packs", [False, True])
def test_the_client_for_influxdb_1(server, packs):
    client = influxdb.InfluxDBClient(
        "127.0.0.1", server.port, "anyone", server.token, "telegraf", gzip=packs
    )
    assert client.ping().startswith("racklens")
    client.create_database("telegraf")
    point = {"measurement": "mem", "tags": {"host": "n 1"}, "fields": {"free": 5}, "time": 7200}
    assert client.write_points([point], time_precision="s")
    with pytest.raises(influxdb.exceptions.InfluxDBClientError, match="unable to parse"):
        client.write_points(["mem,host=n1"], protocol="line")
    client.close()
    assert server.rows(*FREE) == [["n 1", "1970-01-01T02:00:00Z", 5]]


@pytest.mark.parametrize("packs", [False, True])
def test_the_client_for_influxdb_2(server, packs):
    with influxdb_client.InfluxDBClient(server.url, server.token, enable_gzip=packs) as client:
        assert client.ping()
        writer = client.write_api(SYNCHRONOUS)
        point = influxdb_client.Point("mem").tag("hostname", "n1").field("free", 5).time(1500, "ms")
        writer.write("bucket", "org", point)
        with pytest.raises(ApiException) as refusal:
            writer.write("bucket", "org", "mem,host=n1")
    assert refusal.value.status == 400
    assert refusal.value.message.startswith("unable to parse")
    assert server.rows(*FREE) == [["n1", "1970-01-01T00:00:01.5Z", 5]]


def test_every_precision(server):
    per_hour = {"h": 1, "m": 60, "s": 3600, "ms": 3600 * 10**3, "": 3600 * 10**9}
    per_hour |= dict.fromkeys(["us", "u", "µ"], 3600 * 10**6)
    per_hour |= dict.fromkeys(["ns", "n"], 3600 * 10**9)
    for i, (precision, ticks) in enumerate(per_hour.items()):
        assert server.write(f"mem,host=n{i} free=1 {ticks}", precision, "/write").status == 204
    assert [time for _, time, _ in server.rows(*FREE)] == ["1970-01-01T01:00:00Z"] * len(per_hour)
    assert "no precision 'd'" in server.write("mem,host=a free=1 1", "d").json["message"]


def test_a_bad_line_costs_only_itself(server):
    lines = b"mem,host=a free=1 1\nmem,host=\xff free=\nmem,host=b free=2 1"
    reply = server.write(lines, route="/write")
    assert reply.status == 400
    assert reply.json["error"].startswith("partial write: unable to parse 1 of the lines: line 2")
    assert server.rows("memory_free", "--by", "node") == [["a", 1], ["b", 2]]
    assert server.metrics()["racklens_bad_lines_total"] == 1


def test_encodings(server):
    members = gzip.compress(b"mem,host=a free=1 1\n") + gzip.compress(b"mem,host=b free=2 1\n")
    assert server.write(iter([members[:30], members[30:]]), headers=GZIP).status == 204
    whole = gzip.compress(b"mem,host=c free=3 1\n")
    for damaged in [whole[:-3], whole + b"x", b"mem,host=c free=3 1"]:
        assert server.write(damaged, headers=GZIP).json["message"] == "the body is not whole gzip"
    assert server.write(whole, headers={"Content-Encoding": "br"}).status == 415
    assert server.write("").status == 204
    assert server.rows("memory_free", "--by", "node") == [["a", 1], ["b", 2]]


def test_influxql_is_only_acknowledged(centre):
    form = urlencode({"q": 'CREATE DATABASE "telegraf"'})
    assert centre.request("POST", "/query", form).json == {"results": [{"statement_id": 0}]}
    assert centre.request("POST", "/query?q=SELECT+1").status == 400
    assert centre.request("POST", "/query").status == 400


def test_a_token_for_some_nodes(server):
    token = server.add_token("rack", "write:n[01-02]")
    assert server.write("mem,host=n02 free=1 1", token=token).status == 204
    for stranger in ["mem,host=n03 free=3 1", "mem free=3 1"]:
        reply = server.write(f"mem,host=n01 free=2 1\n{stranger}", token=token)
        assert (reply.status, reply.json["code"]) == (403, "forbidden")
    assert server.rows("memory_free", "--by", "node") == [["n02", 1]]


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_what_was_acknowledged_outlasts_the_server(server, end):
    acknowledged = []

    def keep_writing(node):
        connection = server.connect()
        try:
            for time in count(1):
                line = f"mem,host=n{node} free={time} {time}"
                connection.request("POST", f"/write?precision=s&p={server.token}", line)
                response = connection.getresponse()
                if response.read():
                    return response.status
                acknowledged.append((f"n{node}", time))
        except (OSError, http.client.HTTPException):
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(16) as writers:
        endings = writers.map(keep_writing, range(16))
        wait_for(lambda: len(acknowledged) > 300)
        getattr(server, end)()
        assert set(endings) <= {None, 503}
    server.start()
    rows = server.rows("memory_free", "count(memory_free)", "--by", "node,time")
    assert {(node, free) for node, _, free, _ in rows} >= set(acknowledged)
    assert {times for *_, times in rows} == {1}


def test_a_write_to_an_imported_table_is_not_called_partial(
    racklens, serve, write_catalog, tmp_path
):
    columns = "{t: {domain: time}, n: {domain: node}, w: {value: power}}"
    catalog = write_catalog(
        f"datasets:\n  bmc: {{path: bmc.csv, columns: {columns}}}\n",
        {"bmc.csv": "t,n,w\n1700000000,n1,100\n"},
    )
    racklens.ok("import", "--catalog", catalog, "--store", tmp_path / "store")
    reply = serve().write("mem,host=n1 free=1i 1\nbmc,host=n1 w=5 1")
    assert reply.status == 422
    assert reply.json["message"] == "the store's table 'bmc' holds an imported dataset"

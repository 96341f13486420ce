"""Tokens, scopes, proxies, browsers and TLS."""

import base64
import re
import sqlite3
import stat
from contextlib import closing

import pytest
from server_process import Reply, wait_for

WHOAMI = "/api/v1/whoami"


def test_the_first_start_alone_prints_a_link(serve):
    server = serve(admin_token=None)
    (token,) = re.findall(rf"{server.url}/#token=(\S+)", server.announcement)
    assert server.get(WHOAMI, token=token).json["scope"] == "admin"
    server.stop()
    server.start()
    assert "token" not in server.announcement
    assert server.request("DELETE", "/api/v1/tokens/first-admin", token=token).status == 204
    server.stop()
    server.start()
    assert "token" not in server.announcement
    assert server.get(WHOAMI, token=token).status == 401


def test_no_token_is_kept_or_logged(server):
    assert "token" not in server.announcement
    token = server.add_token("agents", "write")
    assert server.request("POST", f"/write?p={token}x", "", token="").status == 401
    assert stat.S_IMODE((server.store / "server.db").stat().st_mode) == 0o600
    kept = (server.store / "server.db").read_bytes() + server.log.encode()
    assert b"agents" in kept and b"refused 127.0.0.1" in kept
    assert token[3:].encode() not in kept and server.token.encode() not in kept


def test_each_route_is_open_to_just_the_scopes_that_its_description_names(centre, tokens):
    allowed = {
        "any": {"admin", "read", "read:user=ann", "write"},
        "ask": {"admin", "read", "read:user=ann"},
        "read": {"admin", "read"},
        "write": {"admin", "write"},
        "admin": {"admin"},
    }
    open_paths = set()
    for path, operations in centre.get("/api/v1/openapi.json").json["paths"].items():
        for method, operation in operations.items():
            target = (method.upper(), path.replace("{name}", "nothing"))
            if "x-needs" not in operation:
                assert centre.request(*target, token="").status in (200, 204, 404)
                open_paths.add(path)
                continue
            assert {centre.request(*target, token=bad).status for bad in ("", "wrong")} == {401}
            statuses = {s: centre.request(*target, token=tokens[s]).status for s in allowed["any"]}
            let_in = {scope for scope, status in statuses.items() if status != 403}
            assert let_in == allowed[operation["x-needs"]], target
    assert open_paths == {"/", "/assets/{name}", "/ping", "/health"}


def test_ways_to_send_a_token(centre):
    def status(header, path="/write"):
        headers = {"Authorization": header} if header else {}
        return centre.request("POST", path, "", token="", headers=headers).status

    basic = base64.b64encode(f"me:{centre.token}".encode()).decode()
    assert status(f"token {centre.token}") == status(f"Basic {basic}") == 204
    assert status(f"Token me:{centre.token}", "/api/v2/write") == 204
    assert status(None, f"/write?u=me&p={centre.token}") == 204
    assert status(None, f"/api/v1/query?p={centre.token}") == 401
    for header in [
        centre.token,
        "Bearer",
        "Token me:",
        "Basic !",
        "Basic bWU=",
        f"Basic {'A' * 4000}",
    ]:
        assert status(header) == 401


def test_unknown_routes_and_methods(centre):
    assert centre.get("/api/v1/../../server.db").status == 404
    assert centre.get("/assets/..%2fserver.db").status == 404
    reply = centre.request("PUT", "/api/v1/tokens")
    assert (reply.status, reply.headers["Allow"]) == (405, "GET, POST")
    assert centre.request("HEAD", "/ping", token="").status == 204
    with centre.open_socket("GET /health HTTP/1.0\r\n\r\n") as connection:
        assert Reply.on(connection).json["status"] == "pass"
    assert centre.get("/health", headers={"Cookie": "x" * 7000}).status == 200
    assert centre.get("/health", headers={"Cookie": "x" * 20000}).status == 431


def test_changes_take_effect_at_once_and_are_logged(racklens, server):
    store = ("--store", server.store)
    token = racklens.ok("token", "add", "ann", "--scope", "read:user=ann", *store).strip()
    connection = server.connect()

    def whoami():
        connection.request("GET", WHOAMI, headers={"Authorization": f"Bearer {token}"})
        return Reply.of(connection.getresponse())

    assert whoami().json == {"version": 1, "name": "ann", "scope": "read:user=ann", "expires": None}
    racklens.ok("token", "revoke", "ann", *store)
    assert whoami().status == 401
    token = server.add_token("ann", "read", expires="1d")
    assert whoami().json["expires"]
    listed = racklens.ok("token", "list", "--format", "json", env={"RACKLENS_STORE": str(store[1])})
    assert listed == server.get("/api/v1/tokens").text and '["ann","read",' in listed
    assert server.request("DELETE", "/api/v1/tokens/ann").status == 204
    assert whoami().status == 401
    connection.close()

    audit = server.get("/api/v1/audit")
    assert audit.text == racklens.ok("token", "audit", "--format", "json", *store)
    assert [
        (actor.split()[0], action, detail) for _, actor, action, detail in audit.json["rows"]
    ] == [
        ("user", "start server", server.url),
        ("user", "add token", "ann: read:user=ann, for ever"),
        ("user", "revoke token", "ann"),
        ("token", "add token", "ann: read, for 1d"),
        ("token", "revoke token", "ann"),
    ]


def test_a_token_expires(centre):
    token = centre.add_token("brief", "read", expires="1ms")
    wait_for(lambda: "has expired" in centre.get(WHOAMI, token=token).text)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"name": "kind0", "scope": "read"}, 409, "already"),
        ({"name": "a\nb", "scope": "read"}, 400, "a token's name"),
        ({"name": "a", "scope": "root"}, 400, "no scope 'root'"),
        ({"name": "a", "scope": "read:user=ann,bob"}, 400, "one user"),
        ({"name": "a", "scope": "read:user="}, 400, "one user"),
        ({"name": "a", "scope": "write:"}, 400, "list of nodes"),
        ({"name": "a", "scope": "write:n[1-"}, 400, "list of nodes"),
        ({"name": "a", "scope": "read", "expires": 5}, 400, "duration"),
        ({"name": "a", "scope": "read", "expiry": "1d"}, 400, "but not 'expiry'"),
        ({"name": "a"}, 400, "'scope'"),
    ],
)
@pytest.mark.usefixtures("tokens")
def test_a_token_that_cannot_be_made(centre, body, status, cause):
    reply = centre.request("POST", "/api/v1/tokens", body)
    assert reply.status == status
    assert cause in reply.json["message"]


def test_the_token_command_says_what_is_wrong(racklens, tmp_path):
    store = ("--store", tmp_path / "store")
    assert str(store[1]) in racklens.refused("token", "list", *store)
    assert "--scope" in racklens.refused("token", "add", "a", *store, status=2)
    assert "revoke NAME" in racklens.refused("token", "revoke", *store, status=2)
    racklens.ok("token", "add", "a", "--scope", "read", *store)
    assert "no token named 'b'" in racklens.refused("token", "revoke", "b", *store)
    with closing(sqlite3.connect(tmp_path / "store" / "server.db")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "has format 2" in racklens.refused("token", "list", *store)


# Bob shares n1 with Ann. All that is his alone holds "bob" or 7777.
PRYING = [
    "job user account application",
    "node",
    "power --by job,node",
    "max(power) max(memory_free)",
    "power --by node --unmatched",
    "power --by user,application --unmatched",
    "memory_free --by node,time",
    "last(application) last(user) --by node",
    "gpu_power --by job",
    "max(power) --using bmc,jobs",
    "coverage(power) --by node",
]


@pytest.mark.parametrize("question", PRYING)
def test_a_scoped_reader_sees_nothing_of_another_users_jobs(centre, tokens, question):
    assert re.search("bob|7777", str(centre.rows(*question.split(), token=tokens["read"])))
    for scope in ["read:user=ann", "read:account=physics"]:
        reply = centre.ask(*question.split(), token=tokens[scope])
        assert reply.json["rows"]
        assert not re.search("bob|7777", reply.text)


def test_a_scoped_reader_cannot_widen_her_scope(centre, tokens):
    ann = {"token": tokens["read:user=ann"]}
    assert centre.rows("job", token=tokens["read:account=physics"]) == [["1"], ["3"]]
    assert centre.rows("job", "--where", "user=ann,bob", **ann) == [["1"]]
    for test in ["user=bob", "user!=ann", "job=7777", "application~bob*", "account=bobs_account"]:
        assert centre.rows("power", "--by", "node", "--where", test, **ann) == []
    assert centre.ask("power", "--using", "bmc", **ann).status == 422
    assert centre.ask("humidity", **ann).status == 422


def test_a_process_on_a_node_does_not_open_the_jobs_there(server):
    lines = ["procstat,host=n1,user=ann rss=1", "node_job,host=n1,job=7777 memory_bytes=7777i"]
    lines += ["node_job,host=n1,job=1 memory_bytes=1i", "owners,host=n1,job=1,user=ann held=1"]
    assert server.write("".join(f"{line} {t}\n" for line in lines for t in (10, 20))).status == 204
    ann = server.add_token("ann", "read:user=ann")
    question = ["job_memory_used", "--by", "job"]
    prying = [*question, "--using", "node_job,procstat"]
    assert ["7777", 7777] in server.rows(*prying, "--where", "user=ann")
    assert server.ask(*prying, token=ann).status == 422
    assert server.ask("rss", "--by", "job", token=ann).status == 422
    assert server.rows(*question, token=ann) == [["1", 1]]


def test_a_proxy_names_the_user(centre, tokens):
    def ask_as(user, token):
        return centre.ask("job", token=token, headers={"X-Forwarded-User": user})

    assert ask_as("cat", tokens["proxy"]).json["rows"] == [["3"]]
    assert ask_as("cat", tokens["read:user=ann"]).json["rows"] == [["1"]]
    assert ask_as("cat", "").status == 401
    assert {ask_as(user, tokens["proxy"]).status for user in ["", "ann,bob", "b*"]} == {401}
    assert centre.ask("job", token=tokens["proxy"]).status == 401
    as_admin = {"token": tokens["proxy"], "headers": {"X-Forwarded-User": "admin"}}
    assert centre.get("/api/v1/tokens", **as_admin).status == 403
    twice = (
        f"GET {WHOAMI} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {tokens['proxy']}\r\n"
        "X-Forwarded-User: bob\r\nx-forwarded-user: ann\r\n\r\n"
    )
    with centre.open_socket(twice) as connection:
        assert Reply.on(connection).status == 401


def test_host_and_origin(serve):
    server = serve("--host", "monitor.example")
    here = f"127.0.0.1:{server.port}"
    cases = {
        ("localhost:9", None): 200,
        ("[::1]", None): 200,
        ("Monitor.Example:443", None): 200,
        ("other.example", None): 403,
        ("127.0.0.1.other.example", None): 403,
        ("localhost.other.example", None): 403,
        ("", None): 400,
        (here, f"http://{here}"): 200,
        (here, "https://monitor.example"): 200,
        (here, "https://monitor.example:8000"): 403,
        (here, "http://127.0.0.1:9"): 403,
        (here, "http://other.example"): 403,
        (here, "null"): 403,
    }
    for (host, origin), status in cases.items():
        headers = {"Host": host} | ({"Origin": origin} if origin else {})
        assert server.get(WHOAMI, headers=headers).status == status, headers


def test_tls(racklens, serve, certify, tmp_path):
    (certificate, key), (other, other_key) = certify("ours"), certify("other")
    server = serve("--tls-cert", certificate, "--tls-key", key, ca_file=certificate)
    assert server.write("".join(f"mem,host=n{i} free=4 1\n" for i in range(5000))).status == 204
    assert server.write(b"x" * 4_000_000, token="wrong").status == 401
    words = ["query", "count(node)", "--format", "csv", "--server", server.url]
    env = {"RACKLENS_TOKEN": server.token}
    assert racklens.ok(*words, "--ca-file", certificate, env=env) == "count(node)\n5000\n"
    assert "certificate" in racklens.refused(*words, "--ca-file", other, env=env)
    assert "certificate" in racklens.refused(*words, env=env)

    words = ["serve", "--store", tmp_path / "second", "--listen", "127.0.0.1:0"]
    mismatched = ["--tls-cert", certificate, "--tls-key", other_key]
    assert "cannot serve TLS" in racklens.refused(*words, *mismatched)

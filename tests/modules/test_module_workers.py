"""A module that misbehaves costs one request, and leaves nothing behind."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from module_support import (
    FIRST_LINE,
    children_of,
    is_gone,
    one_panel,
    rows,
    saying,
    wait_for,
    write,
)

REPORT = "/api/v1/report/"

EATS = "x = []\nwhile True: x.append(b'x' * 10**6)"
EATS_IN_A_CHILD = "if not os.fork(): x = b'x' * 250_000_000\nimport time; time.sleep(600)"
SPAWNS = "import subprocess\n[subprocess.Popen(['sleep', '600']) for _ in range(70)][0].wait()"
ASKS = "for i in range(2000):\n try: request.query(f'no{i}')\n except racklens.Error: pass"


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("import ctypes; ctypes.string_at(0)", FIRST_LINE, "the module died: Segmentation fault"),
        ("os.kill(os.getpid(), 9)", None, "the module died: Killed"),
        ("os._exit(7)", None, "the module exited with status 7"),
        ("def f(): f()\nf()", FIRST_LINE, "RecursionError"),
        ("os.write(3, b'not a message\\n')", None, "garbled its messages"),
        ("os.close(3); " + saying("1"), None, "exited with status 1"),
        (EATS, FIRST_LINE + 1, "more than 200 MB of memory"),
        (EATS_IN_A_CHILD, None, "more than 200 MB of memory"),
        (SPAWNS, FIRST_LINE + 1, "more than 64 processes"),
        (ASKS, FIRST_LINE - 1, "at most 1,000 questions"),
    ],
)
def test_it_is_stopped_and_named(folder, failure, body, line, message):
    path = one_panel(folder / "wild.py", body)
    error = failure("wild", env={"RACKLENS_MODULE_MEMORY": "200MB"} if "MB" in message else {})
    assert message in error["message"] and error["file"] == str(path)
    assert line is None or error["line"] == line


def test_one_that_hangs_is_stopped_at_its_line(folder, failure, racklens):
    write(folder / "hangs.py", "import time\nwhile True: time.sleep(600)")
    # On a busy machine the time may run out before the module's first line.
    for seconds in (1, 4, 10):
        error = failure("hangs", env={"RACKLENS_MODULE_TIME": f"{seconds}s"})
        assert error["message"] == f"the module kept racklens waiting for {seconds}s"
        if error["line"] == 3:
            break
    assert error["line"] == 3
    listing = racklens.run("report", env={"RACKLENS_MODULE_TIME": "0.1s"})
    assert "waste" in listing.stdout and "hangs.py" in listing.stderr


def test_a_listing_loads_modules_side_by_side(folder, racklens):
    """Each of a pair waits for the other to begin, and there are more than load at once."""
    for i in range(10):
        meet = f"""
            open(__file__ + ".begun", "w").close()
            while not os.path.exists("{folder}/m{i ^ 1}.py.begun"): __import__("time").sleep(0.01)
            @panel("It")
            def it(request): pass
        """
        write(folder / f"m{i}.py", meet)
    assert {f"m{i}" for i in range(10)} <= set(racklens.ok("report").split())


def test_what_it_prints_goes_only_to_the_log(folder, racklens, centre, report, tmp_path):
    prints = "import sys; print('out' * 100_000); print('err', sys.stdin.read(), file=sys.stderr)"
    one_panel(folder / "prints.py", f"{prints}\n{saying('1')}")
    result = racklens.run("report", "prints", "--format=csv", "--catalog", centre, input="typed")
    assert (result.stdout, result.stderr) == ("said\n1\n", "")
    report("prints", env={"RACKLENS_MODULE_LOG": str(tmp_path / "log")})
    assert (tmp_path / "log").read_text() == "out" * 100_000 + "\nerr \n"

    one_panel(folder / "fails.py", "1 / 0")
    words = ("report", "fails", "--catalog", centre)
    assert "Traceback" in racklens.refused(*words, env={"RACKLENS_MODULE_LOG": "/dev/stderr"})


def test_a_fork_that_returns_and_threads_that_ask_do_no_harm(folder, report):
    body = """
        from concurrent.futures import ThreadPoolExecutor
        if child := os.fork():
            os.waitpid(child, 0)
        def user_of(job):
            return request.query("user", where=f"job={job}").rows[0]
        return Table([Column("user", str)], list(ThreadPoolExecutor().map(user_of, [1, 2, 3])))
    """
    one_panel(folder / "forks.py", body)
    assert rows(report("forks")["it"]) == [["ann"], ["bob"], ["=cat"]]


def test_it_inherits_no_descriptor_and_none_of_our_secrets(folder, report, server, tmp_path):
    body = """
        import contextlib
        held = []
        for descriptor in os.listdir("/proc/self/fd"):
            with contextlib.suppress(OSError):
                held.append(os.readlink(f"/proc/self/fd/{descriptor}").split(":")[0])
        ours = ("RACKLENS_", "PGPASSWORD", "SPARK_CONNECT_", "SITE_KEY")
        names = [name for name in os.environ if name.startswith(ours)]
        return Table([Column("it", str)], [[it] for it in (*sorted(held), *names)])
    """
    one_panel(folder / "looks.py", body)
    own = [*["/dev/null"] * 3, "pipe", "pipe", "socket"]
    assert [row["it"] for row in server.get(REPORT + "looks?format=records").json] == own

    names = ["RACKLENS_TOKEN", "PGPASSWORD", "SPARK_CONNECT_AUTHENTICATE_TOKEN", "SITE_KEY"]
    with (tmp_path / "open").open("w") as file:
        panels = report("looks", pass_fds=[file.fileno()], env=dict.fromkeys(names, "made up"))
    assert [row[0] for row in rows(panels["it"])] == [*own, "SITE_KEY"]


def starts_a_daemon(folder, note, then):
    """Gives a function that waits for the ids of the keeper, the module and the daemon."""
    body = f"""
        import time
        family = f"{{os.getppid()}} {{os.getpid()}}"
        if not os.fork():
            os.setsid()
            if not os.fork():
                with open("{note}.partial", "w") as note:
                    note.write(f"{{family}} {{os.getpid()}}")
                os.rename("{note}.partial", "{note}")
                time.sleep(600)
            os._exit(0)
        while not os.path.exists("{note}"):
            time.sleep(0.01)
        {then}
    """
    one_panel(folder / "daemon.py", body)
    return lambda: wait_for(note.exists) and list(map(int, note.read_text().split()))


def test_all_that_it_started_is_gone_once_it_has_answered(folder, server, tmp_path):
    family = starts_a_daemon(folder, tmp_path / "pids", saying("1"))
    assert server.get(REPORT + "daemon").status == 200
    wait_for(lambda: all(map(is_gone, family())))
    assert children_of(server.process.pid) == []


@pytest.mark.parametrize("is_listing", [False, True])
def test_it_is_cancelled_when_the_client_hangs_up(folder, server, tmp_path, is_listing):
    family = starts_a_daemon(folder, tmp_path / "pids", "time.sleep(600)")
    if is_listing:
        with (folder / "daemon.py").open("a") as file:
            file.write("it(None)")
    logged = len(server.log)
    route = "/api/v1/analyses" if is_listing else REPORT + "daemon"
    token = f"Authorization: Bearer {server.token}"
    with server.open_socket(f"GET {route} HTTP/1.1\r\nHost: localhost\r\n{token}\r\n\r\n"):
        pids = family()
        assert server.rows("count(job)") == [[3]]
    wait_for(lambda: all(map(is_gone, pids)))
    assert server.get(REPORT + "job?job=1").status == 200
    assert "kept racklens waiting" not in server.log[logged:]


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_it_does_not_outlive_racklens(folder, racklens, centre, tmp_path, how, status):
    family = starts_a_daemon(folder, tmp_path / "pids", "time.sleep(600)")
    with subprocess.Popen([racklens.path, "report", "daemon", "--catalog", centre]) as process:
        _keeper, *pids = family()
        process.send_signal(how)
    assert process.returncode == status
    wait_for(lambda: all(map(is_gone, pids)))


def test_only_a_module_needs_python(folder, racklens, centre, report, failure):
    one_panel(folder / "own.py", saying("1"))
    lacking = {"RACKLENS_PYTHON": "/no/python", "PATH": "/nowhere"}
    assert racklens.ok("query", "count(job)", "--catalog", centre, env=lacking)
    assert report("job", "job=1", env=lacking)
    error = failure("own", env=lacking)
    assert "cannot run /no/python" in error["message"] and "RACKLENS_PYTHON" in error["hint"]
    error = failure("own", env={"RACKLENS_PYTHON": shutil.which("true")})
    assert "true ended without running the module" in error["message"]


def test_an_old_python_is_named(folder, failure, tmp_path):
    one_panel(folder / "own.py", saying("1"))
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 9)")
    error = failure("own", env={"PYTHONPATH": str(tmp_path)})
    assert "need Python 3.11 or later" in error["message"]


@pytest.mark.parametrize("name", ["TIME", "MEMORY"])
def test_a_limit_that_is_no_amount_is_refused(folder, failure, name):
    one_panel(folder / "own.py", saying("1"))
    error = failure("own", env={f"RACKLENS_MODULE_{name}": "much"})
    assert error["message"].startswith(f"$RACKLENS_MODULE_{name} is a ")


def test_an_installation_needs_only_a_stock_python(build, tmp_path):
    subprocess.check_output(["cmake", "--install", build, "--prefix", tmp_path])
    examples = tmp_path / "share/racklens/modules/analyses"
    stock = os.path.dirname(os.path.realpath(sys.executable))
    env = {name: text for name, text in os.environ.items() if not name.startswith("RACKLENS")}
    words = [tmp_path / "bin/racklens", "report", "--analyses", examples, "--format=json"]
    listed = subprocess.check_output(words, env={**env, "PATH": stock}, cwd="/")
    assert "odd-nodes" in [row[0] for row in json.loads(listed)["rows"]]

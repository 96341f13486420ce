"""Servers for the tests: an empty one to each test that asks, and one beside a small centre."""

import subprocess
from contextlib import ExitStack

import pytest
from server_process import Server

CENTRE = {
    "racklens.yaml": """
datasets:
  jobs:
    path: jobs.csv
    columns:
      job: {domain: job}
      user: {value: user}
      account: {value: account}
      application: {value: application}
      nodes: {domain: node, as: list}
      start: {domain: time, as: start}
      end: {domain: time, as: end}
  bmc:
    path: bmc.csv
    columns: {t: {domain: time}, n: {domain: node}, w: {value: power}}
  air:
    path: air.csv
    columns: {r: {domain: rack}, h: {value: humidity}}
  broken:
    path: broken.csv
    columns: {t: {domain: time}, n: {domain: node}, v: {value: voltage}}
rules:
  peaks:
    takes: [job, peak=max(power)]
    gives: [job, gpu_power]
    sql: SELECT job, sum(peak) OVER () AS gpu_power FROM input WHERE job <> '/rule/path'
""",
    "jobs.csv": (
        "job,user,account,application,nodes,start,end\n"
        '1,ann,physics,"<b>é, ""x""",n1,1700000000,1700000030\n'
        '7777,bob,bobs_account,bobs_code,"n1,bobs_node",1700000000,1700000030\n'
        "3,cat,physics,lammps,n3,1700000000,1700000030\n"
    ),
    "bmc.csv": "t,n,w\n"
    + "".join(
        f"{1700000000 + step},{node},{watts}\n"
        for step in (0, 10, 20, 30)
        for node, watts in {"n1": 100.5, "bobs_node": 7777, "n3": 300}.items()
    ),
    "air.csv": "r,h\nr1,0.4\n",
    "broken.csv": "t,n,v\n1700000000,n1,bobs_cell\n",
}


@pytest.fixture
def serve(racklens, tmp_path):
    """Starts a server on the test's store, with those flags, and stops it afterwards."""
    with ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(
            Server(racklens.path, tmp_path / "store", *flags, **options)
        )


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(scope="session")
def centre_catalog(tmp_path_factory):
    folder = tmp_path_factory.mktemp("centre")
    for name, text in CENTRE.items():
        (folder / name).write_text(text)
    return folder / "racklens.yaml"


@pytest.fixture(scope="session")
def centre(racklens, centre_catalog):
    """Shared, so its tests write no metrics."""
    store = centre_catalog.parent / "store"
    with Server(racklens.path, store, "--catalog", centre_catalog) as running:
        lines = "mem,host=n1 free=11i 1700000010\nmem,host=bobs_node free=7777i 1700000010"
        assert running.write(lines).status == 204
        yield running


@pytest.fixture(scope="session")
def tokens(centre):
    """One of the centre's for each kind of scope."""
    scopes = ["admin", "read", "read:user=ann", "read:account=physics", "write", "proxy"]
    return {scope: centre.add_token(f"kind{i}", scope) for i, scope in enumerate(scopes)}


@pytest.fixture
def certify(tmp_path):
    """Makes a certificate for loopback, and gives its file and its key's."""

    def make(name):
        files = tmp_path / f"{name}.pem", tmp_path / f"{name}.key"
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
            f" -subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
        )
        words = [*command.split(), "-out", files[0], "-keyout", files[1]]
        subprocess.run(words, check=True, capture_output=True)
        return files

    return make

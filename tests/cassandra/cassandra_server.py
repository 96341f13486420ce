"""A real Cassandra on loopback, with passwords, optional mutual TLS and no JMX.

Run as a script, it starts one in FOLDER, prints its address, and stops it at Ctrl-C.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JARS = ROOT / ".deps/cassandra"
PYTHON = ROOT / ".deps/cassandra-venv/bin/python"
HOST = "127.0.0.1"
PATIENCE_S = 600

OPENED = ["java.io", "java.lang", "java.lang.reflect", "java.math", "java.net", "java.nio"]
OPENED += ["java.util", "java.util.concurrent", "java.util.concurrent.atomic", "sun.nio.ch"]
OPENED += ["jdk.internal.misc", "jdk.internal.ref", "jdk.internal.vm", "jdk.internal.reflect"]
JAVA_FLAGS = [
    *("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"),
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED),
    "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED",
    "-Djava.net.preferIPv4Stack=true",
    "-Dcassandra-foreground=yes",
    "-Dcassandra.skip_wait_for_gossip_to_settle=0",
    "-Dcassandra.superuser_setup_delay_ms=0",
    "-Dcassandra.ring_delay_ms=0",
    "-Dcassandra.unsafesystem=true",  # no fsync of the schema
    "-Dcassandra.test.flush_local_schema_changes=false",
]
LOGGING = """<configuration>
<appender name="out" class="ch.qos.logback.core.ConsoleAppender">
<encoder><pattern>%date %level %logger{0}: %msg%n</pattern></encoder></appender>
<root level="INFO"><appender-ref ref="out"/></root></configuration>"""

# The driver is not among the tests' own tools, so statements go to a process that has it.
SHELL = """
import json, sys
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import Cluster
from cassandra.query import tuple_factory
login = PlainTextAuthProvider("cassandra", "cassandra")
cluster = Cluster([sys.argv[1]], int(sys.argv[2]), auth_provider=login, connect_timeout=60,
                  control_connection_timeout=60, schema_metadata_enabled=False)
session = cluster.connect()
session.row_factory = tuple_factory
print("ready", flush=True)
for line in sys.stdin:
    try:
        reply = list(session.execute(json.loads(line), timeout=120))
    except Exception as error:
        reply = repr(error)
    print(json.dumps(reply, default=str), flush=True)
"""


def find_java() -> str:
    """Cassandra 5.0 runs on nothing later than 17."""
    usual = [Path(os.environ.get("JAVA_HOME", "/usr"), "bin/java"), "java"]
    for java in (*usual, *Path("/usr/lib/jvm").glob("*17*/bin/java")):
        with suppress(OSError):
            if b'version "17' in subprocess.check_output(
                [java, "-version"], stderr=subprocess.STDOUT
            ):
                return str(java)
    raise RuntimeError("Cassandra needs Java 17")


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        probes = [held.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def make_certificate(stem: Path) -> Path:
    """For the name localhost alone. Its key is in STEM.key."""
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost"
    files = ("-keyout", stem.with_suffix(".key"), "-out", stem.with_suffix(".pem"))
    names = ("-addext", "subjectAltName=DNS:localhost")
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    return stem.with_suffix(".pem")


class Cassandra:
    """Has the keyspace `site` and the user `ann`."""

    def __init__(self, folder: Path):
        if not PYTHON.exists() or not JARS.exists():
            raise RuntimeError("Cassandra is not installed: `./run test --cassandra` installs it")
        self.folder = folder
        self.port, self._storage_port = free_ports(2)
        self.password = secrets.token_hex(8)
        self.address = f"cassandra://ann@{HOST}:{self.port}/site"
        self.certificate = make_certificate(folder / "server")
        self._processes: list[subprocess.Popen] = []

    def __enter__(self) -> "Cassandra":
        try:
            self._start()
            self._log_in()
            replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}"
            self.cql(f"CREATE KEYSPACE site WITH replication = {replication}")
            self.cql(f"CREATE ROLE ann WITH LOGIN = true AND PASSWORD = '{self.password}'")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure) -> None:
        for process in self._processes:
            process.kill()
            process.communicate()

    def _settings(self) -> dict:
        keys = [(self.folder / f"server.{kind}").read_text() for kind in ("key", "pem")]
        seeds = {"seeds": f"{HOST}:{self._storage_port}"}
        return {
            "cluster_name": "racklens tests",
            "num_tokens": 1,
            "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
            "endpoint_snitch": "SimpleSnitch",
            "seed_provider": [
                {
                    "class_name": "org.apache.cassandra.locator.SimpleSeedProvider",
                    "parameters": [seeds],
                }
            ],
            "listen_address": HOST,
            "rpc_address": HOST,
            "storage_port": self._storage_port,
            "native_transport_port": self.port,
            "start_native_transport": True,
            "authenticator": "PasswordAuthenticator",
            "client_encryption_options": {
                "enabled": True,
                "optional": True,
                "require_client_auth": True,
                "ssl_context_factory": {
                    "class_name": "org.apache.cassandra.security.PEMBasedSslContextFactory",
                    "parameters": {"private_key": "".join(keys), "trusted_certificates": keys[1]},
                },
            },
            "commitlog_sync": "periodic",
            "commitlog_sync_period": "10s",
            "commitlog_segment_size": "8MiB",
            "auto_snapshot": False,
            "request_timeout": "120s",
            "native_transport_timeout": "120s",
            **{f"{kind}_request_timeout": "120s" for kind in ("read", "range", "write")},
            "counter_write_request_timeout": "120s",
        }

    def _start(self) -> None:
        (self.folder / "cassandra.yaml").write_text(json.dumps(self._settings()))
        (self.folder / "logback.xml").write_text(LOGGING)
        own_flags = [
            f"-javaagent:{next(JARS.glob('jamm-*.jar'))}",
            f"-Dcassandra.config={(self.folder / 'cassandra.yaml').as_uri()}",
            f"-Dcassandra.storagedir={self.folder}",
            f"-Djava.io.tmpdir={self.folder}",
            f"-Djna.tmpdir={self.folder}",
            f"-Dlogback.configurationFile={self.folder / 'logback.xml'}",
        ]
        main = ("-cp", f"{JARS}/*", "org.apache.cassandra.service.CassandraDaemon")
        with (self.folder / "log").open("w") as log:
            self._server = subprocess.Popen(
                [find_java(), *JAVA_FLAGS, *own_flags, *main],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._processes.append(self._server)

    def _log_in(self) -> None:
        deadline = time.monotonic() + PATIENCE_S
        signs = (
            "Starting listening for CQL clients",
            "Created default superuser",
            "Startup complete",
        )
        while not all(sign in (self.folder / "log").read_text() for sign in signs):
            if self._server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Cassandra did not start:\n{self.log[-4000:]}")
            time.sleep(0.1)
        words = [PYTHON, "-W", "ignore", "-c", SHELL, HOST, str(self.port)]
        self._shell = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._processes.append(self._shell)
        assert self._shell.stdout.readline() == "ready\n", self.log[-4000:]

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text()

    def cql(self, *statements: str) -> list[list]:
        """The rows of the last."""
        for statement in statements:
            print(json.dumps(statement), file=self._shell.stdin, flush=True)
            reply = json.loads(self._shell.stdout.readline())
            assert isinstance(reply, list), f"{statement}: {reply}"
        return reply


if __name__ == "__main__":
    place = Path(sys.argv[1]).resolve()
    place.mkdir()
    with suppress(KeyboardInterrupt), Cassandra(place) as running:
        print(f"export RACKLENS_PYTHON={PYTHON} CASSANDRA_PASSWORD={running.password}")
        print(running.address, flush=True)
        running._server.wait()

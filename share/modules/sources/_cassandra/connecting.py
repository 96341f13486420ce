"""An address, a session there, and the driver's failures in plain words."""

import os
import re
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import cassandra
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, NoHostAvailable
from cassandra.connection import ConnectionException
from cassandra.protocol import ErrorMessage
from cassandra.query import tuple_factory
from racklens import EngineError, Error, InputError

OPTIONS = ("consistency", "connect_timeout", "sslmode", "sslrootcert", "sslcert", "sslkey")
SSL_MODES = ("disable", "require", "verify-ca", "verify-full")
LEVELS = ("one", "two", "three", "local_one", "quorum", "local_quorum", "each_quorum", "all")


@dataclass(frozen=True)
class Address:
    """No message shows more of it than the hosts and the keyspace."""

    hosts: list[tuple[str, int]]
    user: str | None
    keyspace: str | None
    options: dict[str, str]

    @classmethod
    def parse(cls, server: str | None) -> "Address":
        try:
            scheme, user, hosts, path = re.match(  # type: ignore[union-attr]
                r"(\w+)://(?:([^@/?]*)@)?([^/?]+)(.*)", server or ""
            ).groups()
            places = [urlsplit(f"//{host}") for host in hosts.split(",")]
            usual_port = places[-1].port or 9042
            pairs = [(place.hostname or "", place.port or usual_port) for place in places]
            keyspace, _, query = path.partition("?")
            options = dict(parse_qsl(query, keep_blank_values=True, strict_parsing=True))
            if scheme != "cassandra" or not all(host for host, _ in pairs):
                raise ValueError
        except (AttributeError, ValueError):
            raise InputError(
                "Cassandra's address is written cassandra://USER@HOST:PORT,HOST:PORT/KEYSPACE"
            ) from None
        if set(options) - set(OPTIONS):
            raise InputError(f"the options of Cassandra's address are {', '.join(OPTIONS)}")
        user = unquote(user or "") or os.environ.get("CASSANDRA_USER")
        return cls(pairs, user, unquote(keyspace[1:]) or None, options)

    def choice(self, name: str, choices: Sequence[str], default: str) -> str:
        if (chosen := self.options.get(name, default).lower()) not in choices:
            raise InputError(f"'{name}' is one of {', '.join(choices)}")
        return chosen

    def connect_timeout_s(self) -> int:
        if not re.fullmatch(r"[1-9][0-9]{0,5}", text := self.options.get("connect_timeout", "10")):
            raise InputError("'connect_timeout' is a whole number of seconds")
        return int(text)


class NamingContext(ssl.SSLContext):
    """The driver knows a node only by its IP address, but its certificate has the name."""

    names: dict[str, str]

    def wrap_socket(self, *plain: Any, **named: Any) -> ssl.SSLSocket:
        if named.get("server_hostname") in self.names:
            named["server_hostname"] = self.names[named["server_hostname"]]
        return super().wrap_socket(*plain, **named)


def tls_for(address: Address) -> ssl.SSLContext | None:
    options = address.options
    has_files = any(name.startswith("ssl") for name in options)
    mode = address.choice("sslmode", SSL_MODES, "verify-full" if has_files else "disable")
    if mode == "disable":
        return None
    context = NamingContext(ssl.PROTOCOL_TLS_CLIENT)
    context.names = {}
    for host, port in address.hosts:
        with suppress(OSError):
            context.names |= {str(found[4][0]): host for found in socket.getaddrinfo(host, port)}
    context.check_hostname = mode == "verify-full"
    try:
        if "sslrootcert" in options:
            context.load_verify_locations(options["sslrootcert"])
        elif mode == "require":
            context.verify_mode = ssl.CERT_NONE
        else:
            context.load_default_certs()
    except OSError as error:
        raise InputError(f"cannot use the file of 'sslrootcert': {error.strerror}") from None
    try:
        if "sslcert" in options or "sslkey" in options:
            context.load_cert_chain(options.get("sslcert", ""), options.get("sslkey"), password="")
    except OSError as error:
        raise InputError(f"cannot use 'sslcert' and 'sslkey': {error.strerror}") from None
    return context


DRIVER_ERRORS = (cassandra.DriverException, NoHostAvailable, ErrorMessage, ConnectionException)


def cause_of(error: BaseException) -> str:
    """The server's own words, without the driver's codes around them."""
    if isinstance(error, NoHostAvailable):
        causes = (f"{host}: {cause_of(cause)}" for host, cause in error.errors.items())
        return "; ".join(causes) or "no node is up"
    if isinstance(error, cassandra.OperationTimedOut):
        return "timed out"
    found = re.search(r'message="(.*)"|Last error: (.*)', str(error), re.DOTALL)
    return " ".join((found[1] or found[2] if found else str(error)).split())


def failure_for(error: BaseException) -> Error:
    if isinstance(error, cassandra.UnresolvableContactPoints):
        return EngineError("cannot reach Cassandra: none of its hosts' names is known")
    if isinstance(error, NoHostAvailable):
        is_refused = any(
            isinstance(e, cassandra.AuthenticationFailed) for e in error.errors.values()
        )
        hint = "name a user in the address, and put the password in $CASSANDRA_PASSWORD"
        return EngineError(
            f"cannot reach Cassandra: {cause_of(error)}", hint=hint if is_refused else None
        )
    is_ours = isinstance(error, cassandra.RequestValidationException | ErrorMessage)
    return (InputError if is_ours else EngineError)(f"Cassandra: {cause_of(error)}")


@contextmanager
def session_at(address: Address) -> Iterator[Any]:
    level = address.choice("consistency", LEVELS, "local_quorum").upper()
    password = os.environ.get("CASSANDRA_PASSWORD", "")
    # The server's timeouts and the worker's own limit end a request.
    profile = ExecutionProfile(
        consistency_level=cassandra.ConsistencyLevel.name_to_value[level],
        row_factory=tuple_factory,
        request_timeout=None,
    )
    try:
        with Cluster(
            address.hosts,
            port=address.hosts[0][1],
            auth_provider=PlainTextAuthProvider(address.user, password) if address.user else None,
            ssl_context=tls_for(address),
            execution_profiles={EXEC_PROFILE_DEFAULT: profile},
            connect_timeout=address.connect_timeout_s(),
            control_connection_timeout=address.connect_timeout_s(),
            schema_metadata_enabled=False,
            token_metadata_enabled=False,
            monitor_reporting_enabled=False,
        ) as cluster:
            yield cluster.connect()
    except DRIVER_ERRORS as error:
        raise failure_for(error) from None

"""`racklens stage serve`, `list`, `put` and `get`, and the socket."""

import array
import os
import re
import socket
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from staging import LOWER, SYSTEM, refused

ROOT = Path(__file__).resolve().parents[2]
PROTOCOL = 0x524C5301


def test_one_service_has_the_socket_and_removes_it(site, racklens):
    site.serve().client().define().put(1)
    assert stat.S_IMODE(site.socket.stat().st_mode) == 0o600
    assert "another service listens at" in racklens.refused("stage", "serve", env=site.env)
    assert site.held() == [1]
    site.stop()
    assert not site.socket.exists()
    assert "racklens stage serve" in racklens.refused("stage", "list", env=site.env)


def test_services_with_like_names_keep_their_own_sockets(site, racklens):
    names = ["job~", "job1", "job2", "j" * 107]
    here = {"env": site.env, "cwd": site.folder}
    for megabytes, name in enumerate(names, 1):
        site.serve("--stage", name, "--memory", f"{megabytes}MB", cwd=site.folder)
    for megabytes, name in enumerate(names, 1):
        assert f"of {megabytes} MB" in racklens.run("stage", "list", "--stage", name, **here).stderr


def test_the_usual_socket_is_in_a_folder_of_the_users_own(site):
    site.env |= {"RACKLENS_STAGE": "", "XDG_RUNTIME_DIR": str(site.folder)}
    site.serve().client().define()
    assert (site.folder / "racklens/stage.sock").is_socket()
    assert stat.S_IMODE((site.folder / "racklens").stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--stride", "0"], 2, "--stride"),
        (["--memory", "lots"], 2, "--memory takes a size"),
        (["--no-check", "--stride", "2"], 2, "--no-check cannot go with"),
        (["--path", "sse"], 2, "--path takes auto, scalar"),
        (["--socket", "s"], 2, "--stage"),
        (["--thresholds", "absent.json"], 1, "absent.json"),
        (["--stage", "s" * 108], 2, "a socket's path has 1 to 107 bytes"),
        (["--stage", "notes"], 2, "'notes' exists, and is not a socket"),
        (["--stage", "absent/s"], 1, "cannot listen at 'absent/s'"),
    ],
)
def test_a_service_that_cannot_start_says_why(site, racklens, words, status, message):
    (site.folder / "notes").write_text("kept")
    options = {"status": status, "env": site.env, "cwd": site.folder}
    assert message in racklens.refused("stage", "serve", *words, **options)
    assert (site.folder / "notes").read_text() == "kept" and not site.socket.exists()


def test_whoever_speaks_another_protocol_is_dropped(site):
    client = site.serve().client().define()
    for packet in [b"x", struct.pack("I236x", PROTOCOL + 1), struct.pack("II232x", PROTOCOL, 99)]:
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as stranger:
            stranger.connect(str(site.socket))
            assert stranger.recv(4096)[:8] == struct.pack("II", PROTOCOL, 0)
            stranger.send(packet)
            assert stranger.recv(4096) == b""
    client.put(1)

    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as newer:
        newer.bind(str(site.folder / "newer"))
        newer.listen()
        site.socket.unlink()
        site.socket.symlink_to("newer")
        client.call("open", wait=False)
        with newer.accept()[0] as greeted, refused(SYSTEM, "speaks another protocol"):
            greeted.send(struct.pack("I1156x", PROTOCOL + 1))
            client.outcome()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_neither_side_talks_to_another_user(site):
    client = site.serve().client()
    site.folder.chmod(0o777)
    site.socket.chmod(0o666)
    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as their_client,
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as their_service,
    ):
        os.seteuid(65534)
        try:
            their_client.connect(str(site.socket))
            their_service.bind(str(site.folder / "theirs"))
            their_service.listen()
        finally:
            os.seteuid(0)
        assert their_client.recv(4096) == b""
        (site.folder / "theirs").replace(site.socket)
        with refused(SYSTEM, "is another user's"):
            client.call("open")


def test_files_go_in_and_out_and_are_listed(site, racklens):
    site.serve("--memory", "1MB").client().define().define("idle", (5,)).put(3, LOWER)
    here = {"env": site.env, "cwd": site.folder}
    values = array.array("f", range(12))
    for version in (1, 2):
        (site.folder / f"{version}.raw").write_bytes(values)
        values[7] = float("inf")
    raw = ["--type", "f32", "--shape", "4x3"]
    racklens.ok(
        "stage", "put", "1.raw", "2.raw", "--variable", "p", "--variable-version", 1, *raw, **here
    )

    get = ["stage", "get", "--variable", "p", "-o", "out", "--variable-version"]
    assert "3,1" in racklens.refused(*get, 2, status=3, **here)
    assert "was not put in time" in racklens.refused(*get, 9, "--timeout", "1ms", **here)
    assert not (site.folder / "out").exists()
    racklens.ok(*get, 2, "--suspect", **here)
    assert (site.folder / "out").read_bytes() == values.tobytes()
    racklens.ok(*get, 1, "--release", **here)
    assert (site.folder / "out").read_bytes() == (site.folder / "1.raw").read_bytes()

    result = racklens.run("stage", "list", "--format", "csv", **here)
    assert result.stdout.splitlines()[1:] == [
        "u,3,pending,f64,32x32x32,50,1,262144,no",
        "idle,,,f64,5,,,,",
        "p,1,clean,f32,4x3,100,1,48,yes",
        "p,2,suspect,f32,4x3,100,1,48,no",
    ]
    assert "262 kB of 1 MB" in result.stderr


def test_a_version_is_not_released_if_its_reader_leaves_early(site, racklens):
    site.serve("--no-check")
    (site.folder / "large.raw").write_bytes(bytes(4 << 20))  # more than a pipe holds
    target = ["--variable", "p", "--variable-version", "1"]
    raw = ["--type", "f32", "--shape", "1024x1024"]
    racklens.ok("stage", "put", site.folder / "large.raw", *target, *raw, env=site.env)

    get = [racklens.path, "stage", "get", *target, "--release"]
    with subprocess.Popen(get, env=site.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as it:
        assert it.stdout.read(1)
        it.stdout.close()
        assert b"was not released" in it.stderr.read()
    assert it.returncode == 1
    assert racklens.ok("stage", "list", "--format", "csv", env=site.env).endswith(",no\n")


def test_the_manuals_program_builds_against_an_installation(site, build, tmp_path):
    def tool(*words, **env):
        options = {"env": {**site.env, **env}, "cwd": tmp_path, "text": True}
        return subprocess.check_output(list(map(str, words)), **options)

    tool("cmake", "--install", build, "--component", "stage", "--prefix", tmp_path)
    folder = next(tmp_path.rglob("racklens-stage.pc")).parent
    flags = tool("pkg-config", "--cflags", "--libs", "racklens-stage", PKG_CONFIG_PATH=str(folder))
    if "libasan" in tool("readelf", "-d", build / "libracklens-stage.so"):
        flags += " -fsanitize=address,undefined"
    manual = (ROOT / "docs/staging.md").read_text()
    (tmp_path / "example.c").write_text(re.findall(r"```c\n(.*?)```", manual, re.DOTALL)[0])
    tool("cc", "-Wall", "-Werror", "example.c", *flags.split())
    site.serve()
    assert tool("./a.out", LD_LIBRARY_PATH=str(folder.parent)) in manual
    assert site.listed() == [("heat", 0, "clean")]

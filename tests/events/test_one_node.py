"""An agent with no NATS: matching, stamping, slow subscribers and restarts."""

import getpass
import os
import shutil
import signal
import stat
import subprocess
import sys

import frames
import pytest
from agents import BUILD, TIMEOUT_S, wait_until
from clients import Publisher, Subscriber, history, launch, numbers, publish
from frames import EVENT, Line


def test_each_subscriber_gets_what_it_matches_once(agent, closing):
    both = closing(Subscriber(agent, "event_name=a", "event_space=test.ALL.all"))
    only_b = closing(Subscriber(agent, "event_name=b"))
    publish(agent, 1000, names=["A", "B"])
    assert numbers(both.wait_for(1000)) == list(range(1, 1001))
    assert numbers(only_b.wait_for(500)) == list(range(2, 1001, 2))


def test_a_subscriber_gets_nothing_from_before_it_but_history_does(agent, closing):
    publish(agent, 3, names=["OLD"])
    subscriber = closing(Subscriber(agent, ""))
    publish(agent, 1, names=["NEW"])
    assert subscriber.wait_for(1)[0].name == "NEW"
    assert [event.name for event in history(agent)] == ["OLD", "OLD", "OLD", "NEW"]
    assert numbers(history(agent, "event_name=old")) == [1, 2, 3]


def test_what_a_publisher_says_of_itself_is_overruled(agent):
    with Line(agent).as_subscriber() as subscriber, Line(agent).as_publisher() as publisher:
        lies = {"user": "boss", "reporter": "x", "address": "x", "origin": 5, "repeats": 9}
        publisher.publish({**lies, "flags": 4}, {"node": "n9"})
        first, second = subscriber.expect(EVENT), subscriber.expect(EVENT)
    assert (first["user"], first["reporter"], first["node"]) == (getpass.getuser(), "n1", "n1")
    assert (first["origin"], first["repeats"], first["flags"]) == (subscriber.tape, 0, 0)
    assert first["address"].count(".") == 3
    assert (second["reporter"], second["node"]) == ("n1", "n9")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_another_user_is_stamped_as_itself_and_cannot_speak_for_a_publisher(agent):
    sent = frames.message(frames.HELLO, 1) + frames.message(frames.PUBLISH, 7)
    sent += frames.event(serial=1000, user="root")
    script = (
        "import os, socket; s = socket.socket(socket.AF_UNIX); os.setuid(65534); "
        f"s.connect({str(agent.socket)!r}); s.sendall({sent!r})"
    )
    with Line(agent).as_subscriber() as subscriber, Line(agent).as_publisher(7) as publisher:
        subprocess.run([sys.executable, "-c", script], check=True, timeout=TIMEOUT_S)
        assert subscriber.expect(EVENT)["user"] == "nobody"
        publisher.publish({})
        assert subscriber.expect(EVENT)["user"] == "root"


@pytest.mark.parametrize("has_folder", [True, False])
def test_a_slow_subscriber_is_told_exactly_what_it_missed(
    start_agent, tmp_path, closing, has_folder
):
    agent = start_agent("--spool-size", "1MB", *["--spool", tmp_path / "spool"] * has_folder)
    slow = closing(Line(agent).as_subscriber("event_name=a"))
    quick = closing(Subscriber(agent, ""))
    for done in range(1000, 20001, 1000):
        publish(agent, 1000, names=["A", "B"])
        quick.wait_for(done)
    assert numbers(quick.heard) == list(range(1, 1001)) * 20

    expected, notices = list(range(1, 1001, 2)) * 20, 0
    while expected:
        event = slow.expect(EVENT)
        if event["name"] == "EVENTS_MISSED":
            del expected[: int(frames.details(event["details"])["missed"])]
            notices += 1
        else:
            assert int(event["payload"]) == expected.pop(0)
    assert notices == 1
    assert int(frames.state(agent)["spool_bytes"]) <= 1_000_000


def test_a_backlog_in_memory_is_kept_for_as_long_as_it_is_wanted(start_agent, closing):
    agent = start_agent()
    subscriber = closing(Subscriber(agent, ""))
    subscriber.process.send_signal(signal.SIGSTOP)
    publish(agent, 40000)
    subscriber.process.send_signal(signal.SIGCONT)
    assert numbers(subscriber.wait_for(40000)) == list(range(1, 40001))
    publish(agent, 1)
    assert int(frames.state(agent)["spool_bytes"]) < 2_200_000


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_restarts_lose_and_double_nothing(agent, closing, end):
    subscriber = closing(Subscriber(agent, ""))
    publisher = closing(Publisher(agent, pause_us=20))
    for _ in range(8):
        subscriber.wait_for(len(subscriber.heard) + 200)
        getattr(agent, end)()
        agent.start()
    count = publisher.finish()
    assert numbers(subscriber.wait_for(count)) == list(range(1, count + 1))
    assert numbers(history(agent)) == list(range(1, count + 1))


def test_events_that_were_kept_but_not_acknowledged_are_not_taken_again(agent):
    with Line(agent).as_publisher() as publisher:
        publisher.publish({"payload": "1"}, {"payload": "2"})
    agent.kill()
    agent.start()
    with Line(agent).as_publisher() as publisher:
        publisher.publish({"payload": "1"}, {"payload": "2"}, {"payload": "3"})
    assert numbers(history(agent)) == [1, 2, 3]


def test_a_stopping_agent_accepts_what_is_in_its_sockets(agent):
    with Line(agent).as_publisher() as publisher:
        agent.freeze()
        publisher.send(*(frames.event(serial=i, payload=str(i)) for i in range(1, 701)))
    with Line(agent, greets=False) as unseen:
        unseen.send(frames.message(frames.HELLO, 1)).as_publisher(8)
        unseen.send(frames.event(serial=1, payload="701"))
    agent.stop()
    agent.start()
    assert sorted(numbers(history(agent))) == list(range(1, 702))


def test_a_subscriber_is_warned_when_an_agent_with_no_spool_restarts(start_agent, closing):
    agent = start_agent()
    subscriber = closing(Subscriber(agent, "event_name=fault"))
    agent.kill()
    agent.start()
    publish(agent, 2)
    assert [event.name for event in subscriber.wait_for(3)] == ["EVENTS_MISSED", "FAULT", "FAULT"]


def test_a_subscriber_that_wants_little_does_not_fall_off_the_spool(start_agent, tmp_path, closing):
    agent = start_agent("--spool", tmp_path / "spool", "--spool-size", "300kB")
    subscriber = closing(Subscriber(agent, "event_name=rare"))
    publish(agent, 10000)
    agent.stop()
    agent.start()
    publish(agent, 1, names=["RARE"])
    assert subscriber.wait_for(1)[0].name == "RARE"


def test_damage_to_the_spool_costs_only_the_damaged_record(agent, tmp_path):
    with Line(agent).as_publisher() as publisher:
        for number in range(1, 6):
            publisher.publish({"payload": str(number), "job": f"mark{number}"})
    agent.kill()
    (reel,) = (tmp_path / "spool").glob("events-v1-*.log")
    reel.write_bytes(reel.read_bytes().replace(b"mark2", b"MARK2")[:-3])
    (tmp_path / "spool" / "events-v1.state").write_text("nonsense")
    agent.start()
    assert "damaged or unfinished bytes" in agent.said
    assert "events-v1.state is damaged" in agent.said
    publish(agent, 1)
    assert numbers(history(agent)) == [1, 3, 4, 1]


def test_events_flow_when_the_spool_cannot_be_written(agent, tmp_path, closing):
    subscriber = closing(Subscriber(agent, ""))
    shutil.rmtree(tmp_path / "spool")
    publish(agent, 10000)
    assert numbers(subscriber.wait_for(10000)) == list(range(1, 10001))
    assert agent.said.count("events wait in memory") == 1
    assert frames.state(agent)["spool"] == "memory"


def test_a_subscriber_is_warned_of_damage_to_what_it_had_yet_to_read(agent, tmp_path, closing):
    subscriber = closing(Subscriber(agent, ""))
    subscriber.process.send_signal(signal.SIGSTOP)
    publish(agent, 20000)
    agent.stop()
    reel = sorted((tmp_path / "spool").glob("events-v1-*.log"))[-2]
    reel.write_bytes(reel.read_bytes().replace(b"FAULT", b"fault", 1))
    agent.start()
    subscriber.process.send_signal(signal.SIGCONT)
    wait_until(lambda: any("spool was damaged" in event.payload for event in subscriber.heard))


def test_a_subscriber_is_warned_if_a_restart_took_events_in_memory(agent, tmp_path, closing):
    subscriber = closing(Subscriber(agent, ""))
    with Line(agent) as line:  # a folder has the name of the first file, which so cannot be made
        (tmp_path / "spool" / f"events-v1-{line.place:020}.log").mkdir()
    publish(agent, 1)
    assert frames.state(agent)["spool"] == "memory"
    agent.kill()
    agent.start()
    wait_until(lambda: any(event.name == "EVENTS_MISSED" for event in subscriber.heard))


def test_a_directory_that_hangs_costs_only_a_name(start_agent, tmp_path):
    source, library = tmp_path / "hang.c", tmp_path / "hang.so"
    source.write_text("int pause(void); int getpwuid_r(void) { return pause(); }")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    agent = start_agent()
    agent.stop()
    options = "verify_asan_link_order=0:detect_leaks=0"
    agent.start(env={"LD_PRELOAD": library, "ASAN_OPTIONS": options})
    with Line(agent).as_subscriber() as subscriber:
        publish(agent)
        assert subscriber.expect(EVENT)["user"] == str(os.geteuid())


def test_one_agent_samples_and_carries_events(start_agent, closing):
    agent = start_agent("--print", "--interval", "50ms")
    subscriber = closing(Subscriber(agent, ""))
    publish(agent)
    assert numbers(subscriber.wait_for(1)) == [1]
    wait_until(lambda: "node_memory,host=n1" in agent.said)


def test_an_agent_leaves_a_socket_of_nearly_its_name_alone(agent):
    neighbour = agent.socket.with_name("agent.soc~")
    os.mknod(neighbour, stat.S_IFSOCK)
    agent.stop()
    agent.start()
    assert neighbour.is_socket()


def test_a_client_that_finds_no_agent_says_where_it_looked(agent):
    agent.stop()
    _, err = launch(agent, "receive", "").communicate(timeout=TIMEOUT_S)
    assert err == f"cannot reach the agent at {agent.socket}: Connection refused\n"


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        ("--socket {socket}", 1, "another agent listens at"),
        ("--socket {socket}2 --spool {tmp}/spool", 1, "another agent is using the spool"),
        ("--socket {tmp}/n1.agent.log", 1, "exists, and is not a socket"),
        ("--socket /" + "x" * 107, 2, "has 1 to 107 bytes"),
        ("--socket tcp://here:1", 2, "an agent's socket is a path"),
        ("--socket {socket}2 --quench colour=red", 2, "'colour' is not an attribute"),
        ("--socket {socket}2 --node nœud", 2, "63 ASCII characters"),
        ("--socket {socket}2 --listen 127.0.0.1:0", 2, "--listen needs --listen-tokens"),
        ("--socket {socket}2 --silence 5s", 2, "--silence needs --nats"),
        ("--socket {socket}2 --flood-limit 0", 2, "a whole number from 1"),
        ("--socket {socket}2 --nats nats://me:s3cret@127.0.0.1", 2, "may not hold credentials"),
        ("--socket {socket}2 --nats http://127.0.0.1", 2, "--nats takes HOST[:PORT]"),
        ("--socket {socket}2 --nats 127.0.0.1 --nats-credentials-file s3cret", 1, "cannot read"),
        ("--socket {socket}2 --nats 127.0.0.1 --nats-ca-file {tmp}/no", 1, "--nats-ca-file"),
    ],
)
def test_bad_options_are_refused(agent, tmp_path, words, status, complaint):
    words = words.format(socket=agent.socket, tmp=tmp_path).split()
    result = subprocess.run(
        [BUILD / "racklens-agent", *words],
        check=False,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
    )
    assert (result.returncode, complaint in result.stderr) == (status, True), result.stderr
    assert "s3cret" not in result.stderr
    publish(agent)

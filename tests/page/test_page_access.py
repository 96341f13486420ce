"""Signing in, what an ordinary user sees, and what the page may load."""

import http.server
import re
import subprocess
import threading

import pytest
from playwright.sync_api import expect
from server_process import PATIENCE_S, Server


def test_the_first_link_signs_in_and_leaves_no_token_behind(racklens, visitor, tmp_path):
    with Server(racklens.path, tmp_path / "store", admin_token=None) as server:
        token = server.announcement.split("#token=")[1].strip()
        visitor.arrive(server.url, f"#token={token}")
        expect(visitor.page.get_by_text("There is no data yet.")).to_be_visible()
        visitor.follow("Ask")
        visitor.page.go_back()
        visitor.page.reload()
        expect(visitor.page.get_by_text("Administrator")).to_be_visible()
        history = visitor.page.evaluate("navigation.entries().map(entry => entry.url)")
        assert len(history) == 2
        assert token not in str([history, visitor.requests, visitor.page.content()])
        assert visitor.page.context.cookies() == []
        assert visitor.page.evaluate("localStorage.length") == 0


def test_signing_in_and_out(visitor, centre):
    page = visitor.page
    visitor.arrive(centre.url, "#/job?job=2")
    for token, reason in [
        ("wröng€", "The token is unknown"),
        (centre.add_token("page-writer", "write"), "closed to a token with the scope 'write'"),
    ]:
        page.get_by_label("Token").fill(token)
        visitor.press("Sign in")
        expect(page.get_by_role("alert")).to_contain_text(reason)
    page.get_by_label("Token").fill(centre.token)
    page.get_by_label("Stay signed in").check()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Job 2")).to_be_visible()
    assert page.evaluate("localStorage.token") == centre.token
    visitor.press("Sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_new_tab_is_signed_in_and_out_with_the_first(visitor, centre):
    visitor.open(centre, "report/billing")
    other = visitor.page.context.new_page()
    other.goto(visitor.page.url)
    expect(other.get_by_role("heading", name="Use and billing")).to_be_visible()
    other.get_by_role("button", name="Sign out").click()
    expect(visitor.page.get_by_label("Token")).to_be_visible()


def test_a_revoked_token_takes_the_data_away(visitor, centre):
    visitor.open(centre, "jobs", centre.add_token("brief", "read"))
    assert "vasp" in visitor.text
    assert centre.request("DELETE", "/api/v1/tokens/brief").status == 204
    visitor.press("Refresh now")
    expect(visitor.page.get_by_role("alert")).to_contain_text("has been revoked")
    assert "vasp" not in visitor.text


def test_a_user_sees_only_their_own_jobs(visitor, centre, bob):
    visitor.open(centre, "", bob)
    expect(visitor.page.get_by_role("heading", name="Jobs of bob")).to_be_visible()
    assert visitor.column("Latest first", "job") == ["2"]
    assert visitor.options("Go to job") == ["2"]
    visitor.follow("2")
    assert "vasp" in visitor.card("Facts").inner_text()
    visitor.follow("A job's share of the file systems")
    expect(visitor.page.get_by_role("alert")).to_contain_text("the right to read every job")
    visitor.follow("Waste")
    assert visitor.column("Users by idle cores", "user") == ["bob"]
    visitor.follow("Machine room")
    assert visitor.column("Jobs in each rack", "job") == ["2"]

    visitor.open(centre, "node?node=n03", bob)  # which job 3 shares
    assert visitor.column("Jobs on it", "job") == ["2"]
    visitor.open(centre, "ask?value=power&by=user&unmatched=true", bob)
    assert visitor.column("Answer", "user") == ["bob"]
    visitor.open(centre, "job?job=1", bob)
    assert "You can see the jobs of bob, and no others." in visitor.text

    # It is the server that withholds them, and not the page.
    sent = [each.response().text() for each in visitor.finished if "/api/" in each.url]
    assert any("vasp" in text for text in sent)
    assert [text for text in sent if re.search(r"\b(ann|cat|wrf|physics|n01)\b", text)] == []


@pytest.fixture
def proxy(centre):
    """Signs everyone in as ann. As such proxies do, it has a path of its own and changes Host."""
    token = centre.add_token("portal", "proxy")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.removeprefix("/monitor")
            reply = centre.get(path, token=token, headers={"X-Forwarded-User": "ann"})
            self.send_response(reply.status)
            for name in ("Content-Type", "Content-Security-Policy"):
                self.send_header(name, reply.headers[name])
            self.end_headers()
            self.wfile.write(reply.text.encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}/monitor"
        server.shutdown()


def test_behind_a_proxy_no_token_is_needed(visitor, proxy):
    visitor.arrive(proxy)
    assert visitor.column("Latest first", "job") == ["1"]
    assert "Jobs of ann" in visitor.text
    expect(visitor.page.get_by_role("button", name="Sign out")).to_have_count(0)


def test_the_policy_is_in_force(visitor, centre):
    visitor.open(centre, "ask")
    with pytest.raises(Exception, match="TrustedHTML"):
        visitor.page.evaluate("document.body.innerHTML = '<b>'")
    visitor.faults.clear()
    policy = centre.get("/", token="").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none';")
    assert set(re.findall(r"(?<=\w )[^;]+", policy)) == {"'none'", "'self'", "'script'"}


def test_the_bundle_carries_its_licences(centre):
    script = centre.get("/assets/page.js", token="").text
    notices = dict(re.findall(r"/\*! (\S+) [\d.]+\n(.*?)\*/", script, re.DOTALL))
    assert set(notices) == {"preact", "uplot", "@dagrejs/dagre", "@dagrejs/graphlib"}
    assert all("Copyright" in text and "Permission" in text for text in notices.values())


def test_the_demo_opens_on_a_centre_that_it_calls_simulated(racklens, visitor, centre, tmp_path):
    command = [racklens.path, "demo", tmp_path / "demo", "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            line = next(line for line in demo.stdout if "http" in line)
            url, address = re.search(r"(http://127\.0\.0\.1:\d+)/(#token=\w{32}) ", line).groups()
            visitor.arrive(url, address)
            visitor.settle()
            assert "Simulated data" in visitor.text
            assert len(visitor.column("Largest jobs", "job")) == 10
            assert all(visitor.heights("Power of all nodes")[20:-20])
            expect(visitor.page.get_by_role("alert")).to_have_count(0)
            assert visitor.page.request.get(f"{url}/api/v1/whoami").status == 401
        finally:
            demo.terminate()
        assert demo.wait(PATIENCE_S) == 0
    assert "simulated" not in centre.get("/api/v1/whoami").json

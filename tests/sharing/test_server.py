"""Who may contribute, the operator's tasks, and the limits on rate and connections."""

import http.client
import json
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sharing_data as data
from people import rows
from sharing_wire import Key


def upload():
    return {"batches": [Key("uploader").batch(data.context(), [data.result({"P": 1}, 1)])]}


def test_a_public_address_needs_a_choice_of_who_may_contribute(author):
    for address in ("0.0.0.0:0", "[::]:0"):
        complaint = author.run("serve", "--listen", address, status=2)[1]
        assert "--invited" in complaint and "--open" in complaint
    assert not author.store.with_name("server.db").exists()
    assert "exclude" in author.run("serve", "--invited", "--open", "--listen", "127.0.0.1:0", status=2)[1]
    assert "127.0.0.1:8737" in author.run("serve", "--help")[0]


def test_so_does_answering_through_a_proxy_or_under_another_name(server, new_server):
    public = new_server("--open")
    for headers in ({"X-Forwarded-For": "192.0.2.1"}, {"Host": "localhost.example.org"}, {"Host": "127.example.org"}):
        for path, body in (("programs", None), ("uploads", upload())):
            assert server.ask(path, body, headers=headers).status == 403
            assert public.ask(path, body, headers=headers).status == 200
    assert server.ask("programs", headers={"Host": "localhost:80"}).json == {"programs": []}


def test_an_invitation_admits_one_contributor(new_server, author, reader):
    server = new_server("--invited")
    ids = author.measure(2)
    assert "--invitation" in author.complaint("push", server)
    assert server.ask("uploads", upload()).status == 403
    code = server.administer("--invite", "the lab")["invitation"]
    assert code not in str(server.everything())
    author.sync("push", server, "--invitation", code)
    ids += author.measure(1)
    author.sync("push", server)
    assert "has been used" in reader.complaint("push", server, "--invitation", code)
    reader.sync("pull", server)
    assert reader.ids() == sorted(ids)
    assert [(one["invited_as"], one["results"]) for one in server.administer("--contributors")] == [("the lab", 3)]


def test_a_ban_removes_results_everywhere_until_it_is_lifted(server, author, reader):
    ids = author.measure(4)
    key = author.sync("push", server, "--nickname", "rude")["contributor"]
    server.ask("uploads", upload())
    reader.sync("pull", server)
    assert server.administer("--ban", key[:8])["removed"] == 4
    ids += author.measure(1)
    assert "banned" in author.complaint("push", server)
    assert reader.sync("pull", server)["removed"] == 4
    assert len(server.ids()) == 1 and b"rude" not in server.ask("changes").body
    server.administer("--unban", key[:8])
    assert author.sync("push", server)["pushed"] == 5
    reader.sync("pull", server)
    assert set(ids) < set(reader.ids())


def test_backups_taken_during_uploads_are_whole(server):
    with ThreadPoolExecutor(1) as pool:
        receipts = pool.map(lambda _: server.ask("uploads", upload()).status, range(60))
        for name in ("1.db", "2.db", "3.db"):
            before = len(server.ids())
            server.administer("--backup", name)
            copy = server.folder / name
            assert rows(copy, "PRAGMA integrity_check") == [("ok",)]
            counts = "SELECT count(*), (SELECT count(*) FROM log WHERE kind = 'batch') FROM results"
            ((results, entries),) = rows(copy, counts)
            assert results == entries >= before
        assert set(receipts) == {200}
    assert "new file" in server.run("serve", "--store", server.store, "--backup", "1.db", status=2)[1]


def test_the_rate_is_limited_for_each_address(new_server):
    server = new_server("--open", "--rate", 1)

    def ask_as(chain, path="programs"):
        return server.ask(path, headers={"X-Forwarded-For": chain})

    # Only the last entry is the proxy's own word.
    answers = [ask_as(f"198.51.100.{n}, 192.0.2.1") for n in range(30)]
    assert {one.status for one in answers[:10]} == {200}
    refused = next(one for one in answers if one.status != 200)
    assert refused.status == 429 and refused.headers["Retry-After"] == "1"
    assert ask_as("192.0.2.2").status == ask_as("192.0.2.1", "/health").status == 200


def is_closed(connection):
    try:
        return connection.recv(1) == b""
    except ConnectionError:
        return True


def test_connections_are_limited_and_slow_ones_are_cut_off(new_server):
    server = new_server("--connections", 2, "--network-timeout", "1s")
    with socket.create_connection(server.address, 30) as idle, socket.create_connection(server.address, 30) as slow:
        with socket.create_connection(server.address, 30) as third, pytest.raises((ConnectionError, EOFError)):
            third.sendall(b"GET /health HTTP/1.0\r\n\r\n")
            if not third.recv(1):
                raise EOFError
        with pytest.raises(ConnectionError):
            for byte in b"GET /" + b"x" * 300:
                slow.sendall(bytes([byte]))
                time.sleep(0.1)
        assert is_closed(idle)
    assert server.ask("/health").json["status"] == "ok"


def test_an_endless_heading_is_refused(server):
    with socket.create_connection(server.address, 30) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\nX: " + b"x" * 33_000)
        assert b" 431 " in connection.recv(100)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_shutdown_finishes_the_upload_under_way_and_leaves_one_file(server, how):
    body = json.dumps(upload()).encode()
    with socket.create_connection(server.address, 30) as connection:
        heading = "POST /api/v1/uploads HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        connection.sendall(f"{heading}Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n".encode())
        assert b"100 Continue" in connection.recv(100)
        server.process.send_signal(how)
        with pytest.raises(subprocess.TimeoutExpired):
            server.process.wait(0.2)
        connection.sendall(body)
        answer = http.client.HTTPResponse(connection)
        answer.begin()
        assert json.load(answer)["changed"] == 1
    assert server.process.communicate(timeout=30)[1] == "" and server.process.returncode == 0
    assert [file.name for file in server.store.parent.iterdir()] == ["store.db"]
    assert len(server.ids()) == 1


def test_it_needs_no_opencl_driver(monkeypatch, tmp_path, new_server, new_user):
    (tmp_path / "no vendors").mkdir()
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path / "no vendors"))
    server, author = new_server(), new_user()
    assert "OpenCL" in author.run("devices", status=1)[1]
    author.measure(2)
    author.sync("push", server)
    assert server.ask("leaderboard?program=blur").status == server.ask("/").status == 200
    assert "pocl" not in Path(f"/proc/{server.process.pid}/maps").read_text()

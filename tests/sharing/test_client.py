"""The client against networks and servers that misbehave."""

import gzip
import json
import socket
from types import SimpleNamespace

import pytest
import sharing_data as data
from mocks import Mock, certificate
from sharing_wire import Key

MARK = "1-" + "0" * 32
GREETING = {"server": "1" * 32, "mark": MARK, "time": 0, "objection": "", "nickname": "", "revision": 0, "pardons": 0}


def page(*changes, **members):
    return {"changes": changes, "position": 1, "more": False, "mark": MARK} | members


def greeting_then(*answer):
    return Mock(lambda request: (200, GREETING) if request.endpoint == "server" else answer)


def test_there_is_no_built_in_server(author):
    for command in (["push"], ["pull"], ["retract", "--all"]):
        assert "no built-in" in author.run(*command, status=2)[1]
    assert "https://HOST" in author.run("pull", "--server", f"file://{author.folder}", status=2)[1]


def test_certificates_are_checked(server, author, tmp_path):
    author.measure(3)
    right, wrong = certificate(tmp_path, "IP:127.0.0.1"), certificate(tmp_path, "DNS:other.localhost")
    with Mock(lambda request: request.passed_to(server), wrong) as impostor:
        assert "subject name" in author.complaint("push", impostor, "--ca-file", wrong[0])
    with Mock(lambda request: request.passed_to(server), right) as front:
        assert "--ca-file" in author.complaint("push", front)
        assert "certificate" in author.complaint("push", front, "--ca-file", wrong[0])
        assert impostor.seen == front.seen == []
        assert author.sync("push", front, "--ca-file", right[0])["pushed"] == 3


def test_proxies_are_used_unless_the_server_is_exempt(server, new_server, author):
    author.measure(3)
    # libcurl itself resolves names under .localhost, so nothing leaves this machine even if the proxy is ignored.
    far = SimpleNamespace(url=new_server("--open").url.replace("127.0.0.1", "far.localhost"))
    with Mock(lambda request: (403, b"") if request.method == "CONNECT" else request.passed_to(server)) as proxy:
        author.environment |= {"http_proxy": proxy.url, "https_proxy": proxy.url}
        author.sync("push", far)
        assert len(server.ids()) == 3 and proxy.seen[0].target.startswith(far.url)
        proxy.seen.clear()
        author.sync("pull", server)
        author.environment["no_proxy"] = "far.localhost"
        author.sync("pull", far)
        assert proxy.seen == []
        del author.environment["no_proxy"]
        assert "403" in author.complaint("pull", SimpleNamespace(url=far.url.removeprefix("http://")))
        assert proxy.seen[0].method == "CONNECT"


def test_passing_faults_are_tried_again_and_a_lower_limit_is_met(server, author):
    faults = [(502, b"<html>"), (429, b"", {"Retry-After": 1})]

    def answer(request):
        is_large = request.body and len(gzip.decompress(request.body)) > 100_000
        return faults.pop() if faults else (413, b"<html>") if is_large else request.passed_to(server)

    ids = author.measure(400)
    with Mock(answer) as relay:
        assert author.complaint("push", relay, status=0).count("trying again") == 2
    assert server.ids() == sorted(ids)


def test_a_silent_server_is_given_up_and_no_password_is_shown(author):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"https://me:hunter2@127.0.0.1:{silent.getsockname()[1]}"
        complaint = author.complaint("pull", SimpleNamespace(url=url), "--network-timeout", "1s")
    assert "the same command resumes" in complaint and "hunter2" not in complaint


def test_a_redirect_is_not_followed(server, author):
    author.measure(1)
    with Mock(lambda request: (307, b"", {"Location": server.url + request.target})) as mover:
        assert f"redirects to {server.url};" in author.complaint("push", mover)
    assert server.ids() == []


@pytest.mark.parametrize(
    "answer, cause",
    [
        ((200, b"<html>Log in to this network</html>"), "not valid JSON"),
        ((200, json.dumps(page()).encode()[:-3]), "not valid JSON"),
        ((200, b'{"changes":' + b"[" * 1000 + b"]" * 1000 + b"}"), "nested"),
        ((200, page(mark="../x")), "mark"),
        ((200, page(position=-1)), "circle"),
        ((200, page(more=True)), "circle"),
        ((200, gzip.compress(b" " * (20 << 20)), {"Content-Encoding": "gzip"}), "over the limit"),
        ((409, {"error": "restored", "flaws": []}), "restored"),
        ((400, {"error": "\x1b[2J\x9b2Jgo away", "flaws": []}), "go away"),
    ],
    ids=range(9),
)
def test_a_garbled_page_ends_the_pull_and_stores_nothing(reader, answer, cause):
    with greeting_then(*answer) as liar:
        complaint = reader.complaint("pull", liar)
    assert cause in complaint and liar.url in complaint and not {"\x1b", "\x9b"} & set(complaint)
    assert reader.ids() == []


def test_pulled_results_are_checked_as_uploads_are(reader):
    own = reader.measure(2)
    honest, liar = Key("honest"), Key("liar")
    context = data.context()
    good, forged, altered = (honest.batch(context, [data.result({"P": p}, 1)]) for p in range(3))
    forged["signature"] = liar.batch(context, forged["results"])["signature"]
    altered["results"][0]["config"] = {"P": 9}
    impossible = liar.batch(context, [data.result({"P": 3}, -1)])
    changes = [{"batch": batch} for batch in (good, forged, altered, impossible)]
    posing = {"contributor": honest.contributor}
    kept = [good["results"][0]["id"]]
    changes += [
        {"retraction": liar.retraction(GREETING["server"], kept) | posing},
        {"retraction": honest.retraction("2" * 32, kept)},
        {"profile": liar.profile(GREETING["server"], "rude", 1) | posing},
        {"run": "rm -r"},
        {"retraction": liar.retraction(GREETING["server"], kept + own)},
    ]
    with greeting_then(200, page(*changes)) as server:
        report = reader.sync("pull", server, status=1)
    assert (report["pulled"], report["removed"], report["refused"]) == (1, 0, 7)
    assert reader.ids() == kept and reader.ids("local") == sorted(own)

"""Malformed, oversized, forged and impossible uploads get a clear 4xx and change nothing."""

import gzip
import json
import random

import pytest
import sharing_data as data
from sharing_wire import Key, result_id

KEY = Key("uploader")
GZIP = {"Content-Encoding": "gzip"}


def good(**changes):
    return data.result({"P": 1}, 1e-3) | changes


def upload(*results, **context):
    """A flawless batch comes first, and must not be stored either."""
    return {"batches": [KEY.batch(data.context(), [good()]), KEY.batch(data.context() | context, list(results))]}


def timed(time):
    metrics = dict.fromkeys(["time", "time_min", "time_expected"], time) | {"time_variation": 0.0}
    return good(metrics=metrics, samples={"time": [time]})


def edited(change):
    message = upload(good())
    change(message["batches"][1])
    return message


def rehashed(batch):
    batch["results"][0]["config"] = {"P": 2}
    batch["results"][0]["id"] = result_id(batch["context"], batch["results"][0])


def bad_uploads():
    text = json.dumps(upload(good())).encode()
    platform = data.context()["platform"]
    yield from ((400, "JSON", body, {}) for body in (b"", b"{", text[:-1], text + b"x", b'{"batches":"\xff"}'))
    yield 400, "nested", b"[" * 100_000 + b"]" * 100_000, {}
    yield 400, "object", b"[]", {}
    yield 400, "at least one", {"batches": []}, {}
    yield 400, "unknown", upload(good()) | {"host": "x"}, {}
    yield 400, "lacks", edited(lambda batch: batch.pop("context")), {}
    yield 400, "one contributor", {"batches": [Key(n).batch(data.context(), [good()]) for n in (1, 2)]}, {}
    yield 400, "gzip", gzip.compress(text)[:-5], GZIP
    yield from ((400, "JSON", upload(timed(float(word))), {}) for word in ("nan", "inf"))
    yield 415, "application/json", text, {"Content-Type": "text/plain"}
    yield 415, "gzip", text, {"Content-Encoding": "br"}

    yield 413, "4194304", b" " * (5 << 20), {}
    yield 413, "4194304", iter([b" " * (1 << 20)] * 5), {}
    yield 413, "inflate", gzip.compress(b" " * (30 << 20)), GZIP
    yield 413, "1000", {"batches": [{}] * 1001}, {}
    yield 422, "at most", upload(good(config={f"P{n}": "x" * 1000 for n in range(300)})), {}

    yield 403, "signature", edited(lambda batch: batch.update(contributor=Key("other").contributor)), {}
    yield 403, "signature", edited(lambda batch: batch.update(signature="0" * 128)), {}
    yield 403, "signature", edited(lambda batch: batch["context"].update(dataset="day")), {}
    yield 403, "signature", edited(rehashed), {}
    yield 422, "hash of the content", edited(lambda batch: batch["results"][0].update(config={"P": 2})), {}
    yield 422, "hash of the content", edited(lambda batch: batch["context"].update(sizes={"n": 1})), {}

    yield from ((422, "impossible time", upload(good(), timed(time)), {}) for time in (0.0, -1.0, 1e-15, 1e9))
    yield 422, "own samples", upload(good(samples={"time": [5.0]})), {}
    yield 422, "needs samples", upload(good(samples={}, metrics={})), {}
    yield 422, "failure cannot", upload(good(status="crashed")), {}
    yield 422, "unknown value", upload(good(status="superb")), {}
    yield 422, "unknown", upload(good(reason="a log")), {}
    yield 422, "future", upload(good(measured_at=2**62)), {}
    yield 422, "baseline", upload(good(baseline=True)), {}
    yield 422, "control", upload(good(config={"P": "\x1b[2J"})), {}
    yield 422, "compute units", upload(good(), platform=platform | {"compute_units": -1}), {}
    yield 422, "program's name", upload(good(), program=""), {}


def test_each_bad_upload_is_refused_with_its_reason(server):
    assert server.ask("uploads", upload(good())).json["changed"] == 2
    before = server.everything()
    for status, reason, body, headers in bad_uploads():
        answer = server.ask("uploads", body, headers=headers)
        assert answer.status == status and reason in answer.json["error"], (status, reason, answer.body)
    assert server.everything() == before


def test_forged_and_replayed_retractions_and_profiles_change_nothing(server):
    message = upload(good())
    server.ask("uploads", message)
    ids = [message["batches"][0]["results"][0]["id"]]
    old, new = ({"profile": KEY.profile(server.id, f"name {n}", n), "invitation": ""} for n in (1, 2))
    assert server.ask("profiles", old).status == server.ask("profiles", new).status == 200
    before = server.everything()
    posing = {"contributor": KEY.contributor}
    for status, path, body in (
        (403, "retractions", Key("other").retraction(server.id, ids) | posing),
        (403, "retractions", KEY.retraction("0" * 32, ids)),
        (403, "retractions", KEY.retraction(server.id, []) | {"ids": ids}),
        (403, "profiles", new | {"profile": Key("other").profile(server.id, "rude", 9) | posing}),
        (422, "profiles", new | {"profile": KEY.profile(server.id, "a\u202eb", 9)}),
        (200, "profiles", old),
    ):
        assert server.ask(path, body).status == status
    assert server.everything() == before


@pytest.mark.parametrize("seed", range(2))
def test_no_changed_byte_gets_other_results_stored(server, seed):
    draws = random.Random(seed)
    text = json.dumps(upload(good())).encode()
    server.ask("uploads", text)
    before = server.everything()
    for _ in range(150):
        place = draws.randrange(len(text))
        damaged = text[:place] + bytes([draws.choice(b'"{}[],:-.e019af\\\0\xff')]) + text[place + 1 :]
        answer = server.ask("uploads", damaged)
        assert 400 <= answer.status < 500 or answer.json["changed"] == 0
    assert server.everything() == before

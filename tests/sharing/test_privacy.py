"""What leaves the machine names no user, host or path."""

import gzip
import json
import socket
import stat

import pytest
import sharing_data as data
from mocks import Mock

USER, HOST = "quillwright", "gannetrock"
KERNEL = """
__kernel void scale(__global float* y, __global const uchar* x) {
#if P == 2
    classified_identifier;
#endif
    y[get_global_id(0)] = x[get_global_id(0)] + (P == 3);
}
"""
KERNEL_PROGRAM = {
    "name": "scale",
    "description": "classified",
    "source": "classified.cl",
    "parameters": {"P": [1, 2, 3]},
    "dataset": "classified-picture.pgm",
    "buffers": {
        "x": {"type": "uchar", "count": 16, "fill": "dataset"},
        "y": {"type": "float", "count": 16, "output": True},
    },
    "steps": [{"kernel": "scale", "global": [16], "args": ["y", "x"]}],
}
COMMAND_PROGRAM = {
    "name": "count",
    "parameters": {"OPT": {"flag": ["-O1", "-DCRASH", "-DBROKEN", "-DWRONG"]}},
    "build": ["cc", "{flags}", "classified.c", "-o", "{exe}"],
    "run": ["{exe}"],
}
SOURCE = """
#include <stdio.h>
#include <stdlib.h>
int main(void) {
#if defined CRASH
    fprintf(stderr, "%s at %s in %s", getenv("USER"), getenv("HOSTNAME"), getenv("XDG_DATA_HOME"));
    abort();
#elif defined BROKEN
    classified_identifier;
#elif defined WRONG
    puts("classified");
#endif
}
"""


@pytest.fixture
def author(author):
    author.environment |= {"USER": USER, "HOSTNAME": f"{HOST}.example.org", "OMP_PLACES": "classified"}
    return author


def test_real_campaigns_leave_whole_and_exactly_as_previewed_without_a_private_word(server, author, reader):
    author.environment["POCL_NOTE"] = "classified"
    for name, content in {
        "classified.cl": KERNEL,
        "classified.c": SOURCE,
        "classified-picture.pgm": "P5 4 4 255\n" + "x" * 16,
        "kernel.json": json.dumps(KERNEL_PROGRAM),
        "command.json": json.dumps(COMMAND_PROGRAM),
    }.items():
        (author.folder / name).write_text(content)
    author.run("tune", "kernel.json")
    author.run("tune", "command.json")
    stored = author.store.read_bytes()
    assert b"classified_identifier" in stored and b"classified-picture" in stored and USER.encode() in stored

    with Mock(lambda request: request.passed_to(server)) as relay:
        assert author.sync("push", relay, "--dry-run")["held_back"] == 0
        assert relay.seen == [] and not author.key_file.exists() and author.store.read_bytes() == stored
        author.sync("push", relay)
        assert server.ids() == author.ids("local")
        preview = author.run("push", "--dry-run", "--again")[0]
    (body,) = [gzip.decompress(one.body).decode() for one in relay.seen if one.body]
    assert preview == body + "\n"
    statuses = {one["status"] for batch in json.loads(body)["batches"] for one in batch["results"]}
    assert statuses == {"ok", "wrong", "build_failed", "crashed"}
    sent = body + str([(one.target, one.headers) for one in relay.seen])
    for private in ("classified", USER, HOST, str(author.folder), "/tmp", "get_global_id", socket.gethostname() + '"'):
        assert private not in sent
    assert reader.sync("pull", server)["pulled"] == len(server.ids())


def test_results_whose_names_or_values_give_something_away_are_held_back(server, author):
    platform = data.context()["platform"]
    telling = ["-I/opt/secret", "~/lib", "data/x.bin", r"C:\x", f"-DBY={USER.upper()}", f"{HOST}2", "me@example.org"]
    harmless = ["-O3 -march=native", "N/2", "float4", "-cl-std=CL1.2", ""]
    data.add_own(author.store, data.context(), [data.result({"FLAG": value}, 1) for value in telling + harmless])
    named = data.result({}, 1)
    named["metrics"][f"{USER}_score"] = 1.0
    data.add_own(author.store, data.context(), [named, data.result({f"{USER}_mode": 1}, 1)])
    author.measure(1, f"{USER}-thesis")
    author.measure(1, sizes={"input": "/data/x"})
    author.measure(1, platform=platform | {"driver": "cc (/home/x/gcc) 12"})
    author.measure(1, platform=platform | {"driver": f"cc 12 (built on {HOST})"})
    report = author.sync("push", server)
    assert (report["pushed"], report["held_back"]) == (len(harmless), len(telling) + 6)
    assert sorted(one["config"]["FLAG"] for one in server.ask("results.json?program=blur").json) == sorted(harmless)
    assert "--allow" in next(iter(report["reasons"]))
    assert author.sync("push", server, "--allow", "/opt/secret")["pushed"] == 1


def test_only_a_bundled_dataset_is_named(server, author):
    for name in ("day", "patient-17.png", "../datasets/day"):
        author.measure(1, dataset=name)
    batches = author.json("push", "--dry-run")["uploads"][0]["batches"]
    assert [batch["context"]["dataset"] for batch in batches] == ["day", "", ""]


def test_imported_results_are_not_pushed(server, author):
    (author.folder / "old.csv").write_text("P,time\n1,0.5\n")
    author.run("import", "old.csv")
    assert author.sync("push", server)["pushed"] == 0 and len(author.ids("imported")) == 1


def test_the_key_is_made_once_and_kept_from_other_users(server, author):
    author.sync("pull", server)
    assert not author.key_file.exists()
    contributor = author.sync("push", server)["contributor"]
    assert stat.S_IMODE(author.key_file.stat().st_mode) == 0o600
    assert author.sync("push", server, "--store", "other.db")["contributor"] == contributor
    author.key_file.chmod(0o644)
    assert "chmod 600" in author.complaint("push", server, status=2)
    author.key_file.chmod(0o600)
    author.key_file.write_text("damaged")
    assert "restore it" in author.complaint("push", server, status=2)
    assert author.key_file.read_text() == "damaged"

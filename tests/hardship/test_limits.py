"""Input past each limit of docs/limits.md is refused, within caps on memory and processor time."""

import gzip
import io
import json
import os
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import pytest
from victim import COMMAND, KERNEL, Victim

MIB = 1 << 20
# The sanitizers reserve terabytes of address space, and are many times slower.
CAPS = [] if "ASAN_OPTIONS" in os.environ else ["prlimit", f"--data={512 * MIB}", "--cpu=10"]


@pytest.fixture(autouse=True)
def capped(victim: Victim) -> Iterator[None]:
    with victim.under(*CAPS):
        yield


def refusal(victim: Victim, command: str) -> str:
    program, *words = command.split()
    if not program.startswith("paretune-"):
        program, words = "paretune", [program, *words]
    error = victim.run(*words, status=2, program=program).stderr
    assert len(error) < 2000
    return error


def names(count: int, value: object) -> dict[str, object]:
    return {f"N{number}": value for number in range(count)}


def bomb(start: bytes, filler: bytes, mebibytes: int) -> bytes:
    return gzip.compress(start) + gzip.compress(filler * (MIB // len(filler))) * mebibytes


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def bundle(files: dict[str, bytes]) -> bytes:
    return zipped({"bundle.json": b'{"format": "paretune-bundle", "version": 1}', "results.json": b"[]"} | files)


def png(width: int, height: int) -> bytes:
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 16, 6, 0, 0, 0), b"IDAT" + zlib.compress(bytes(9)), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def npy(shape: str) -> bytes:
    head = f"{{'descr':'<f4','fortran_order':False,'shape':({shape}),}}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(head)) + head + bytes(16)


PROGRAMS: dict[str, Callable[[], dict[str, Any]]] = {
    "limit of 8388608": lambda: {"description": " " * 8 * MIB},
    "more than 500000 values": lambda: {"parameters": {"P": [1] * 500_000}},
    "nest more than 64": lambda: {"sizes": json.loads("[" * 64 + "]" * 64)},
    "at most 4096 names": lambda: {"parameters": names(4097, [1])},
    "at most 20000 expressions": lambda: {"constraints": ["P"] * 20_001},
    "more than 2000000 values": lambda: {"parameters": names(3, "range(999999)")},
    "at most 1024 buffers": lambda: {"buffers": names(1025, {"type": "int", "count": 1})},
    "1 to 1024": lambda: {"steps": KERNEL["steps"] * 1025},
    "limit of 2^40": lambda: {"sizes": {"n": "2**41"}},
    "at most 4 GiB": lambda: {"sizes": {"n": "2**31"}, "verify": {"expected": {"y": {"fill": "i"}}}},
    "at most 1048576 bytes": lambda: {"constraints": ["P" + " " * MIB]},
    "nested more than 200": lambda: {"constraints": ["(" * 100_000 + "P" + ")" * 100_000]},
    "at most 2000 operators": lambda: {"constraints": ["P" + "+P" * 100_000]},
    "at most 1000000 elements": lambda: {"parameters": {"P": "[1] * 10**12"}},
    "more than 10000000 steps": lambda: {"sizes": {"n": "sum(1 for a in range(10**9) if a < 0)"}},
}


@pytest.mark.parametrize("limit", PROGRAMS)
def test_a_program_file(victim: Victim, limit: str) -> None:
    victim.write("kernel.json", KERNEL | PROGRAMS[limit]())
    error = refusal(victim, "check kernel.json")
    assert limit in error and "kernel.json" in error


@pytest.mark.parametrize(("headers", "times", "padding"), [(101, 1, 0), (40, 2, 0), (1, 17, MIB)])
def test_sources(victim: Victim, headers: int, times: int, padding: int) -> None:
    for number in range(headers):
        victim.write("k.cl" if number == 0 else f"{number}.h", f'#include "{number + 1}.h"\n' * times)
    victim.write(f"{headers}.h", " " * padding)
    for command in ["check kernel.json", "init k.cl"]:
        assert "16 MiB, 10000 includes or 100 levels" in refusal(victim, command)


FILES: list[tuple[str, Callable[[], object], str]] = [
    ("check c.json --list", lambda: COMMAND | {"parameters": {"P": [1]} | names(27, [0, 1])}, "limit is 100000000"),
    ("check c.json", lambda: COMMAND | {"reports": list(names(257, 0))}, "at most 256 metrics"),
    ("check histogram --dataset d.pgm", lambda: b"P5 99999 99999 255\n", "268435456 pixels"),
    ("check histogram --dataset d.png", lambda: png(99999, 99999), "268435456 pixels"),
    ("check histogram --dataset d.pgm", lambda: b"P5 16384 16384 255\n", "short"),
    ("check histogram --dataset d.pgm", lambda: b"P2 16384 16384 255\n1", "short"),
    ("check histogram --dataset d.png", lambda: png(16384, 16384), "PNG"),
    ("check histogram --dataset d.npy", lambda: npy("99999,99999"), "needs 39999200004 bytes"),
    ("check histogram --dataset d.npy", lambda: npy("1," * 65), "64 axes"),
    ("import r.json", lambda: "[" * MIB, "more than 64 deep"),
    ("import r.json.gz", lambda: bomb(b'{"a":[', b"1,", 8), "more than 1000000 values"),
    ("import r.json.gz", lambda: bomb(b'{"a":"', b"x", 8000), "more than 32 MiB"),
    ("import r.json.gz", lambda: bomb(b"{", b" ", 8000), "more than 32 MiB"),
    ("import r.csv.gz", lambda: bomb(b"A,time\n", b"1,1\n", 8000), "limit of 67108864"),
    ("import r.csv", lambda: ",".join(names(2000, 0)) + ",time\n" + "1," * 2000 + "1", "more than 2000 columns"),
    ("import r.csv", lambda: "A,time\n" + "," * 15 * MIB + "1", "over 1000000 cells"),
    ("import r.csv", lambda: 'A,time\n"' + "x" * 17 * MIB, "over 16 MiB"),
    ("import r.csv", lambda: "A,time,device\n" + "".join(f"1,1,{n}\n" for n in range(10_001)), "more than 10000"),
    ("import r.json", lambda: {"results": [{"configuration": names(4097, 1), "invalidity": "compile"}]}, "4096"),
    ("import ck.zip", lambda: zipped({"e/ckp-a.0001.json": bytes(33 * MIB)}), "limit of 32 MiB"),
    ("import b.zip", lambda: bundle({"datasets/d": bytes(257 * MIB)}), "256 MiB"),
    ("import b.zip", lambda: bundle({f"program/{n}": b"" for n in range(20_000)}), "more than 20000 files"),
    ("learn t.csv.gz", lambda: bomb(b"n,a_ms,b_ms\n", b"1,2,300\n", 8000), "limit of 268435456"),
    (
        "learn t.csv",
        lambda: ",".join(names(201, 0)) + ",a_ms,b_ms\n" + "".join(f"{n}," * 201 + f"{n},5\n" for n in range(1, 20)),
        "over 200 features",
    ),
    ("simulate --seeds 10001 s.csv", lambda: "A,time\n1,1\n", "at most 10000"),
    ("paretune-pca t.csv", lambda: "1," * 16384 + "1\n", "16384"),
    ("paretune-pca t.npy", lambda: npy("4294967296,4294967296"), "impossible shape"),
    ("paretune-network train g.json", lambda: '{"layers":' + "[" * 14000 + "]" * 14000 + "}", "g.json"),
]


@pytest.mark.parametrize(("command", "content", "limit"), FILES, ids=[f"{case[0]}: {case[2]}" for case in FILES])
def test_another_file(victim: Victim, command: str, content: Callable[[], object], limit: str) -> None:
    (name,) = (word for word in command.split() if "." in word)
    victim.write(name, content())
    error = refusal(victim, command)
    assert limit in error and (name in error or "--" in command)
    assert not victim.store.exists() or victim.query("SELECT * FROM results") == []


def test_a_dataset_over_four_gibibytes(victim: Victim) -> None:
    os.truncate(victim.write("d.raw", ""), (4 << 30) + 1)
    assert "limit of 4294967296" in refusal(victim, "check histogram --dataset d.raw")


@pytest.mark.parametrize(("rows", "limit"), [(1 << 20, "2^30"), (1 << 10, "holds 0 of the")])
def test_an_idx_header_claims_no_memory(victim: Victim, rows: int, limit: str) -> None:
    for part in ["train", "t10k"]:
        victim.write(f"idx/{part}-images-idx3-ubyte", struct.pack(">4B3I", 0, 0, 13, 3, 1000, rows, 1000))
        victim.write(f"idx/{part}-labels-idx1-ubyte", struct.pack(">4BI", 0, 0, 8, 1, 1000) + bytes(1000))
    assert limit in refusal(victim, "paretune-network train mlp --data idx")


def test_work_within_the_limits_that_memory_cannot_hold_says_so(victim: Victim) -> None:
    if not CAPS:
        pytest.skip("a sanitized program cannot run under a cap")
    os.truncate(victim.write("d.raw", ""), 1 << 30)
    assert "out of memory" in victim.run("check", "histogram", "--dataset", "d.raw", status=1).stderr


@pytest.mark.parametrize("kind", ["pipe", "device"])
@pytest.mark.parametrize(
    "command",
    [
        "check x.json",
        "init x.cl",
        "check source.json",
        "check histogram --dataset x.pgm",
        "check sources.json",
        "import x.csv",
        "best x.json",
        "simulate x.csv",
        "learn x.csv",
        "results command.json --store x.db",
        "import t.csv --store x.db",
        "paretune-pca x.csv",
        "paretune-network train x.json",
    ],
)
def test_input_without_an_end_is_refused(victim: Victim, command: str, kind: str) -> None:
    for suffix in ["json", "cl", "pgm", "csv", "db"]:
        file = victim.folder / f"x.{suffix}"
        os.mkfifo(file) if kind == "pipe" else file.symlink_to("/dev/zero")
    victim.write("source.json", KERNEL | {"source": "x.cl"})
    victim.write("sources.json", COMMAND | {"sources": ["x.cl"]})
    victim.write("t.csv", "A,time\n1,1\n")
    with victim.under("timeout", "60"):
        error = refusal(victim, command)
    assert "x." in error and ("plain file" in error or "pipe or a device" in error)

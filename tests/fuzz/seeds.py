"""Writes the first inputs of one of the fuzzer's targets.

usage: seeds.py TARGET FOLDER PARETUNE
"""

import gzip
import io
import json
import os
import re
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SCRATCH = tempfile.TemporaryDirectory()
KERNEL = """#include "k.h"
#if A > 1 && defined(B)
typedef struct { float x; } pair; /* a comment */
#endif
__kernel void k(__global real* y, __global const float* x, const int n) { y[get_global_id(0)] = x[n - 1] * A; }
"""
HEADER = "#pragma once\n#define real float\n"
PROGRAM: dict[str, Any] = {
    "name": "k",
    "source": "k.cl",
    "sizes": {"n": 16},
    "parameters": {"A": "range(1, 3)", "B": {"flag": ["-cl-mad-enable"]}},
    "constraints": ["A < n"],
    "buffers": {
        "x": {"type": "float", "count": "n", "fill": "0 * i"},
        "y": {"type": "float", "count": "n", "output": True},
    },
    "steps": [{"kernel": "k", "global": ["n"], "local": ["A"], "args": ["y", "x", {"int": "n"}]}],
    "metrics": {"rate": "n / time"},
}


def as_bytes(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, separators=(",", ":"))).encode()


def joined(*parts: object) -> bytes:
    return b"\n--8<--\n".join(map(as_bytes, parts))


def paretune(*words: str) -> bytes:
    environment = os.environ | {"XDG_DATA_HOME": SCRATCH.name}
    return subprocess.check_output([Path(sys.argv[3]).resolve(), *words], cwd=SCRATCH.name, env=environment)


def measure() -> None:
    for name, content in {"k.json": PROGRAM, "k.cl": KERNEL, "k.h": HEADER}.items():
        Path(SCRATCH.name, name).write_bytes(as_bytes(content))
    paretune("run", "k.json", "--set", "A=1", "--set", "A=2")


def shared(*patterns: str) -> Iterator[str]:
    """Other tools' real files, if they are at hand."""
    if folder := os.environ.get("PARETUNE_TEST_DATA"):
        for pattern in patterns:
            yield from (re.sub(r"\s+", " ", file.read_text()) for file in Path(folder, "formats").glob(pattern))


def expression() -> Iterator[object]:
    manual = (ROOT / "docs/expressions.md").read_text()
    for text in re.findall(r"`([^`\n]+)`", manual):
        yield from [f"{text}(A)", f"{text}(i, B)", f"{text}([A, 2])"] if text.isidentifier() else [text]
    for operator in ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "<", "==", "in", "and", "or"]:
        yield from [f"(i + A) {operator} 9223372036854775807", f"B {operator} -i", f"[S, A] {operator} S * A"]
    yield from ["[2**k for k in range(A, 9, 2) for j in S if k != 3][-1:0:-1]", "1.0 if i % A in {1, 2} else 'a\\n'"]


def program() -> Iterator[object]:
    yield joined(PROGRAM, KERNEL, HEADER)
    verify = {"rtol": 1e-4, "steps": PROGRAM["steps"]}
    more = {"dataset": "data.raw", "default": {"A": 2}, "macros": {"C": "A"}, "verify": verify, "require": ["time < 1"]}
    buffers = {"x": {"type": "float", "count": "count", "fill": "dataset"}, "y": PROGRAM["buffers"]["y"]}
    yield joined(PROGRAM | more | {"buffers": buffers, "search": {"budget": 3}}, KERNEL, HEADER, "abcdefgh")
    for file in ROOT.glob("benchmarks/sweeps/*.json"):
        yield joined(file.read_text().replace(f"{file.stem}.cl", "k.cl"), file.with_suffix(".cl").read_text())
    for page in ["programs", "commands", "formats", "switching"]:
        for text in re.findall(r"```jsonc?\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL):
            yield joined(re.sub(r'"\w+\.cl?"', '"k.cl"', text), KERNEL, HEADER)
    vector = {"Type": "float", "MemoryType": "Vector", "Size": 4}
    specification = {
        "Language": "OpenCL",
        "KernelName": "k",
        "KernelFile": "k.cl",
        "GlobalSize": {"X": "4"},
        "LocalSize": {"X": "A"},
        "Arguments": [
            vector | {"Name": "y", "FillType": "Random", "FillValue": 1, "AccessType": "WriteOnly"},
            vector | {"Name": "x", "FillType": "BinaryRaw", "DataSource": "data.raw"},
            {"Type": "int32", "MemoryType": "Scalar", "FillValue": 4},
        ],
        "ReferenceArguments": [{"Name": "r", "TargetName": "y", "FillType": "Generator", "DataSource": "i"}],
    }
    space = {
        "TuningParameters": [{"Name": "A", "Type": "int", "Values": "[1, 2]", "Default": 1}],
        "Conditions": [{"Parameters": ["A"], "Expression": "A < 3"}],
    }
    for dialect in [{}, {"ProblemSize": [4], "GridDivX": ["A"]}]:
        t1 = {"ConfigurationSpace": space, "KernelSpecification": specification | dialect}
        yield joined(t1 | {"Budget": [{"Type": "ConfigurationCount", "BudgetValue": 2}]}, KERNEL, HEADER, "x" * 16)
    for text in shared("bat-*.json", "ktt-*.json", "kerneltuner-*.json"):
        yield joined(re.sub(r'"KernelFile": ?"[^"]*"', '"KernelFile":"k.cl"', text.replace("CUDA", "OpenCL")), KERNEL)


def png(depth: int, colour: int, rows: bytes, *chunks: bytes) -> bytes:
    head = b"IHDR" + struct.pack(">2I5B", 2, 2, depth, colour, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in [head, *chunks, b"IDAT" + zlib.compress(rows), b"IEND"]
    )


def dataset() -> Iterator[object]:
    yield from [b"P5\n2 2\n255\nabcd", b"P6 1 1 65535\nabcdef", "P3 1 1 # comment\n65535\n1 2 3", "P2 2 1 7 0 7\n"]
    yield from [png(8, 0, b"\0ab\0cd"), png(16, 6, bytes(34)), png(1, 3, bytes(4), b"PLTEabcdef")]
    for code, order, shape, size in [("<i2", True, "2,3", 12), (">f8", False, "2,", 16), ("<c8", True, "1,2,2", 32)]:
        head = f"{{'descr':'{code}','fortran_order':{order},'shape':({shape}),}}\n".encode()
        yield b"\x93NUMPY\1\0" + struct.pack("<H", len(head)) + head + bytes(range(size))
    for kind, size in {8: 1, 9: 1, 11: 2, 12: 4, 13: 4, 14: 8}.items():
        images = struct.pack(">4B3I", 0, 0, kind, 3, 2, 2, 1) + bytes(range(4 * size))
        yield from [joined(images, struct.pack(">4BI2B", 0, 0, 8, 1, 2, 0, 1)), gzip.compress(images)]
    yield from ["x,y\n1,2\n3e-2,-4\n", '\ufeffA title\r\n\r\nx;"y ""z""";id\r\n1,5;2;a\r\n3;4;b\r\n', "# n\n1 2\n3\t4"]
    yield from ["x\ty\n1\t2\n".encode("utf-16"), 'sep=,\nx,y\n"1,000.5",50%\n2,nan\n']


def results() -> Iterator[object]:
    measure()
    for name in ["t4", "kernel-tuner", "csv", "json"]:
        yield re.sub(rb"\n +", b"", paretune("export", "k.json", "--format", name))
    paretune("export", "k.json", "-o", "k.zip")
    yield Path(SCRATCH.name, "k.zip").read_bytes()
    with zipfile.ZipFile(Path(SCRATCH.name, "k.zip")) as bundle:
        yield joined(bundle.read("bundle.json"), bundle.read("results.json"))
    table = (
        'A title\nn;B;time_ms;status;device;size:n;measured_at\n1;x;0,5;ok;d;4;2020-01-02T03:04:05Z\n2;"y";;crashed\n'
    )
    yield from [table, gzip.compress(table.encode()), "n,m,cpu_ms,gpu_ms\n1,2,3,4\n5,6,8,7\n", "A\ttime\n1\t2\n"]
    runs = [{"compile": {"binary_size": 9}, "run": {"execution_time": 1.5, "run_success": "yes"}}]
    point = {"choices": {"GWS": [4, 8]}, "features": {"n": 2}, "characteristics_list": runs}
    yield joined({"meta": {"program_uoa": "k", "cpu_name": "c"}}, point, point, {"pipeline_state": {"fail": "yes"}})
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        entry = tarfile.TarInfo("k/ckp-a.0001.json")
        entry.size = len(as_bytes(point))
        tar.addfile(entry, io.BytesIO(as_bytes(point)))
    yield archive.getvalue()[:2048]
    yield from shared("cache-*.json", "clblast-*.json", "t4-*.json")
    for whole in map(json.loads, shared("kttout-*.json")):
        yield whole | {"Results": whole["Results"][:1]}


def stream() -> Iterator[object]:
    def message(*parts: bytes) -> bytes:
        counted = zip(reversed(range(len(parts))), parts, strict=True)
        return b"".join(b"ENTP" + struct.pack("<IQq", n, len(part), ~(len(part) ^ n)) + part for n, part in counted)

    yield message(b"\x81\xa2do\xa4load", b"blob", b"") + message(b"\x81\xa5phase\x01")
    yield message(b"\x82\xa1a\x93\xc0\xc3\xcb12345678\xa1b\xde\0\1\xa1c\xdc\0\2\xd1ab\xc4\1x")


def request() -> Iterator[object]:
    measure()
    (batch,) = json.loads(paretune("push", "--dry-run"))["batches"]
    batch |= {"contributor": "ab" * 32, "signature": "cd" * 64}
    signed = {"server": "SERVER", "contributor": batch["contributor"], "signature": batch["signature"]}
    ids = [result["id"] for result in batch["results"]]
    retraction = signed | {"ids": ids[:1]}
    profile = signed | {"nickname": "n", "revision": 1}
    upload = b"/api/v1/uploads\n" + as_bytes({"batches": [batch]})
    yield b"/api/v1/uploads\n" + gzip.compress(as_bytes({"batches": [batch]}))
    yield b"/api/v1/retractions\n" + as_bytes(retraction)
    yield b"/api/v1/profiles\n" + as_bytes({"profile": profile, "invitation": ""})
    changes = [{"batch": batch}, {"retraction": retraction}, {"profile": profile}, {"ban": batch["contributor"]}]
    yield b"pulled\n" + as_bytes({"mark": "4-ab", "position": 4, "more": False, "changes": changes})
    who = f"contributor={batch['contributor']}"
    for query in [
        "programs",
        f"program program=k version={batch['context']['fingerprint']}",
        "leaderboard program=k maximize=rate",
        'results program=k limit=2 status=ok where={"A":1}',
        f"results.csv program=k {who}",
        "results.json program=k device=x driver=y",
        f"result id={ids[1]}",
        "changes program=k after=0",
        f"contributions {who} after=1",
        f"server {who} mark=1",
    ]:
        yield from [f"/api/v1/{query}", joined(upload, f"/api/v1/{query}")]
    yield from ["/ program=k view=results", "/health"]


if __name__ == "__main__":
    target = {one.__name__: one for one in [expression, program, dataset, results, stream, request]}[sys.argv[1]]
    with SCRATCH:
        for number, seed in enumerate(target()):
            Path(sys.argv[2], f"seed-{number}").write_bytes(as_bytes(seed))

"""Small programs whose results are known, and a user who tunes them with the real binary."""

import json
import os
import sqlite3
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import pytest

# P=3 is wrong and P=5 crashes. The others spin for a time that falls as P rises, plus a drag from P=10 on.
KERNEL = """
#include "factor.h"
kernel void k(global float* y, global const uchar* x, int p) {
    const int i = get_global_id(0);
    float sum = 0;
    for (int turn = 0; turn < SPIN / (p + 1) + (p > 9) * DRAG; ++turn) sum = sin(sum + x[i]);
    if (p == 5) *(volatile global float*)(size_t)(8 + i) = 1;
    y[i] = FACTOR * x[i] + (sum > 2) + (p == 3);
}
"""

# Reports a time of (1 + |P - 7|) ms times $SLOWNESS, and notes who runs what. P=2 crashes.
SCRIPT = """
echo "start $NODE$SLURMD_NODENAME $1" >>"$LOG"
[ "$1" = 2 ] && kill -SEGV $$
eval "$HOOK"
echo "end $NODE$SLURMD_NODENAME $1" >>"$LOG"
echo checksum 42
echo "{\\"time\\": $(( ${SLOWNESS:-1} * (1 + ($1 > 7 ? $1 - 7 : 7 - $1)) ))e-3}"
"""


# With a second objective no run is cut short, and with this deadline none times out, however loaded the machine is.
PATIENT = ("--minimize", "time", "--minimize", "time_min", "--timeout", "5m")


VENDORS = os.environ.get("OCL_ICD_VENDORS")
needs_pocl = pytest.mark.skipif(
    VENDORS is not None and not Path(VENDORS, "pocl.icd").exists(), reason="OCL_ICD_VENDORS chooses another driver"
)


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Tuner:
    def __init__(self, folder: Path, prefix: Sequence[str] = ()) -> None:
        self.folder = folder / "my project"
        self.folder.mkdir()
        self.prefix = prefix
        self.store = folder / "data/paretune/store.db"
        self.log = folder / "log"
        self.log.touch()
        self.scratch = folder / "scratch"
        self.scratch.mkdir()
        self.environment = {"XDG_DATA_HOME": str(folder / "data"), "LOG": str(self.log), "TMPDIR": str(self.scratch)}

    def write_kernel(self, count: int, spin: int = 20, drag: int = 0) -> None:
        (self.folder / "k.cl").write_text(KERNEL)
        (self.folder / "factor.h").write_text("#define FACTOR 3\n")
        (self.folder / "x.raw").write_bytes(bytes(range(256)) * 4)
        program = {
            "source": "k.cl",
            "sizes": {"SPIN": spin, "DRAG": drag},
            "parameters": {"P": list(range(count))},
            "buffers": {
                "x": {"type": "uchar", "fill": {"file": "x.raw"}},
                "y": {"type": "float", "count": 1024, "output": True},
            },
            "steps": [{"kernel": "k", "global": [1024], "local": [16], "args": ["y", "x", {"int": "P"}]}],
        }
        (self.folder / "program.json").write_text(json.dumps(program))

    def write_command(self, count: int, **changes: object) -> None:
        (self.folder / "job.sh").write_text(SCRIPT)
        program = {
            "parameters": {"P": list(range(count))},
            "build": ["cp", "job.sh", "{exe}"],
            "run": ["sh", "{exe}", "{P}"],
            "reports": ["time"],
        }
        (self.folder / "program.json").write_text(json.dumps(program | changes))

    def hook(self, script: str) -> None:
        """Shell code for the middle of each of the command's runs. In a file, it would be part of the program."""
        self.environment["HOOK"] = script

    def launcher(self, name: str, script: str) -> list[str]:
        file = self.store.parents[2] / name
        file.write_text(f"export NODE={name}\n{script}\n")
        return ["--launcher", f"sh '{file}'"]

    def start(self, *words: object, inside: Sequence[str] = (), errors: int = subprocess.PIPE) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [*self.prefix, *inside, os.environ["PARETUNE"], *map(str, words)],
            cwd=self.folder,
            env=os.environ | self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )

    def start_sweep(self, *words: object, inside: Sequence[str] = ()) -> subprocess.Popen[str]:
        return self.start("tune", ".", "--strategy", "exhaustive", "--json", *PATIENT, *words, inside=inside)

    def sweep(self, *words: object) -> Any:
        return summary_of(self.start_sweep(*words))

    def complaint(self, status: int, *words: object) -> str:
        return finish(self.start("tune", ".", *words), status)[1]

    def results(self) -> list[Any]:
        rows = summary_of(self.start("results", ".", "--json"))
        return sorted(rows, key=lambda row: row["config"]["P"])

    def failures(self, count: int) -> dict[int, str]:
        """The statuses other than ok. Each of the `count` configurations must have exactly one result."""
        rows = self.results()
        assert [row["config"]["P"] for row in rows] == list(range(count))
        with closing(sqlite3.connect(self.store)) as store:
            searched = store.execute("SELECT config FROM results WHERE stage = 'search'").fetchall()
        # Each campaign measures the default anew.
        assert sorted(p for (config,) in searched if (p := json.loads(config)["P"]) != 0) == list(range(1, count))
        return {row["config"]["P"]: row["status"] for row in rows if row["status"] != "ok"}

    def stored(self) -> int:
        """How many results there are so far."""
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{self.store}?mode=ro", uri=True)) as store:
            return int(store.execute("SELECT count(*) FROM results").fetchone()[0])
        return 0

    def events(self) -> list[list[str]]:
        return [line.split(" ") for line in self.log.read_text().splitlines()]

    def has_started(self, node: str, least: int) -> bool:
        """Whether the node has started a configuration with P from `least` up."""
        return any(event[:2] == ["start", node] and int(event[2]) >= least for event in self.events())


def finish(process: subprocess.Popen[str], status: int) -> tuple[str, str]:
    try:
        out, err = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == status, f"{out}{err}"
    return out, err


def summary_of(process: subprocess.Popen[str]) -> Any:
    return json.loads(finish(process, 0)[0])

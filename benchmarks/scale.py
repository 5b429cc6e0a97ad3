"""Times commands on a small input, a usual one and one ten times that, with their peak memory.

Each figure is of the whole process, with an empty store and empty caches. Quick commands are repeated, and give their
median. The memory is that of the command and its workers together. Needs GNU time.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

PARAMETERS = (2, 20, 200)
MEGABYTES = (1, 100, 1000)
ROWS = 2000


def write_program(folder: Path, source: str, count: int, **more: object) -> None:
    (folder / "k.cl").write_text(source)
    buffers = {"y": {"type": "float", "count": count, "fill": "random", "output": True}}
    steps = [{"kernel": "k", "global": [count], "local": [64], "args": ["y"]}]
    (folder / "k.json").write_text(json.dumps({"source": "k.cl", "buffers": buffers, "steps": steps} | more))


def many_parameters(folder: Path, count: int) -> None:
    """A kernel with four values for each parameter and a constraint between neighbours, and tables of its results."""
    names = [f"P{number}" for number in range(count)]
    loops = "".join(f"    for (int turn = 0; turn < {name}; ++turn) sum += 1.0f / {name};\n" for name in names)
    write_program(
        folder,
        f"kernel void k(global float* y) {{\n    float sum = 0;\n{loops}    y[get_global_id(0)] += sum;\n}}\n",
        4096,
        parameters={name: [1, 2, 4, 8] for name in names},
        constraints=[f"{left} * {right} < 64" for left, right in zip(names, names[1:], strict=False)],
    )
    chance = random.Random(count)
    # Two parameters need more values to fill the table.
    values = range(1, 5 if count > 5 else 50)
    configs = list({tuple(chance.choices(values, k=count)): 0 for _ in range(ROWS)})

    def row(config: tuple[int, ...], size: int = 1) -> str:
        cost = sum((value + size / value) / rank for rank, value in enumerate(config, 1))
        return f"{','.join(map(str, config))},{cost}\n"

    heading = ",".join(names) + ",time_ms\n"
    (folder / "space.csv").write_text(heading + "".join(map(row, configs)))
    sized = (f"{size},{row(config, size)}" for size in range(1, 21) for config in configs[: ROWS // 20])
    (folder / "sizes.csv").write_text("n," + heading + "".join(sized))


def large_buffer(folder: Path, megabytes: int) -> None:
    source = "kernel void k(global float* y) { y[get_global_id(0)] *= 1 + (P > 0); }\n"
    write_program(folder, source, megabytes * 250_000 // 64 * 64, parameters={"P": [1, 2, 3, 4]})


def resident_bytes(process: int) -> int:
    """With its descendants."""
    with suppress(OSError):
        own = int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        lists = Path(f"/proc/{process}/task").glob("*/children")
        return own + sum(resident_bytes(int(child)) for file in lists for child in file.read_text().split())
    return 0


def run_once(command: list[str], folder: Path) -> tuple[float, int]:
    """GNU time knows the peak of the largest process, however brief. Sampling adds the others."""
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"XDG_DATA_HOME": home, "XDG_CACHE_HOME": home}
        (folder / "drafted.json").unlink(missing_ok=True)
        peaks, ended = [0], threading.Event()
        start = time.perf_counter()
        with subprocess.Popen(
            ["time", "-f", "%M", *command],
            cwd=folder,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as process:

            def sample() -> None:
                while not ended.wait(0.05):
                    peaks.append(resident_bytes(process.pid))

            threading.Thread(target=sample).start()
            errors = process.communicate()[1].decode()
            seconds = time.perf_counter() - start
            ended.set()
        if process.returncode != 0:
            raise SystemExit(errors)
        return seconds, max(*peaks, 1024 * int(errors.split()[-1]))


def cell(command: list[str], folder: Path) -> str:
    runs = [run_once(command, folder)]
    while len(runs) < 21 and sum(seconds for seconds, _ in runs) < 0.2:
        runs.append(run_once(command, folder))
    seconds, memory = map(statistics.median, zip(*runs, strict=True))
    return (f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1e3:.0f} ms") + f", {memory / 1e6:,.0f} MB"


Table = tuple[str, Callable[[Path, int], None], tuple[int, ...], list[str]]
TABLES: dict[str, Table] = {
    "start": ("time, memory", lambda _folder, _size: None, (0,), ["--help", "list", "devices"]),
    "parameters": (
        "{} parameters",
        many_parameters,
        PARAMETERS,
        [
            "init k.cl -o drafted.json",
            "check k.json",
            "tune k.json --budget 15",
            "simulate space.csv --budget 200",
            "learn sizes.csv --feature n",
        ],
    ),
    "buffer": ("{:,} MB", large_buffer, MEGABYTES, ["check k.json", "run k.json", "tune k.json"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paretune", type=Path, default=Path("build/paretune"))
    parser.add_argument("--table", choices=TABLES, action="append", help="only this one; repeatable")
    options = parser.parse_args()
    for name in options.table or TABLES:
        heading, prepare, sizes, commands = TABLES[name]
        print(f"\n| command | {' | '.join(map(heading.format, sizes))} |\n|---|{'--:|' * len(sizes)}")
        with tempfile.TemporaryDirectory() as scratch:
            folders = [Path(scratch, str(size)) for size in sizes]
            for folder, size in zip(folders, sizes, strict=True):
                folder.mkdir()
                prepare(folder, size)
            for command in commands:
                cells = [cell([str(options.paretune.resolve()), *command.split()], folder) for folder in folders]
                print(f"| `{command}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

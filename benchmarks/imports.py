"""Times `paretune import` of large Kernel Tuner caches beside Kernel Tuner's own loading of them.

Paretune is timed as a whole process, which parses the file, hashes each result and commits all to a new store. Kernel
Tuner is timed only inside `read_cache`, with Python started and its modules loaded, and writes nothing. Peak memory is
that of the whole process for both. Needs `pip install kernel_tuner`.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Parameters, and timed runs of each configuration.
SHAPES = {"32 runs, as on the benchmark hub": (10, 32), "7 runs, Kernel Tuner's default": (6, 7)}
LOAD = """
import sys, time
from kernel_tuner.util import read_cache
start = time.perf_counter()
entries = len(read_cache(sys.argv[1], open_cache=False)["cache"])
print(entries, time.perf_counter() - start)
"""


def write_cache(file: Path, parameters: int, runs: int, size: int) -> None:
    """One entry in 20 is a failure."""
    generator = random.Random(0)
    names = [f"{stem}_size_{axis}" for stem in ("block", "tile", "halo", "cache") for axis in "xyz"][:parameters]
    values = {name: [2**power for power in range(12)] for name in names}
    head = {"device_name": "Example GPU", "kernel_name": "example", "problem_size": [4096, 4096]}
    with file.open("w") as out:
        out.write(json.dumps(head | {"tune_params_keys": names, "tune_params": values, "cache": {}})[:-2])
        for index, config in enumerate(itertools.product(*values.values())):
            times = [generator.uniform(1, 9) for _ in range(runs)]
            entry: dict[str, object] = dict(zip(names, config, strict=True))
            entry |= {"time": sum(times) / runs, "times": times} if index % 20 else {"time": "RuntimeFailedConfig"}
            for cost in ("compile_time", "benchmark_time", "framework_time", "GFLOP/s"):
                entry[cost] = generator.uniform(1, 999)
            entry |= {"verification_time": 0, "strategy_time": 0, "timestamp": "2024-01-02 03:04:05.678901+00:00"}
            size -= out.write(f'\n"{",".join(map(str, config))}": {json.dumps(entry)}')
            if size <= 0:
                break
            out.write(",")
        out.write("}\n}")


def run(command: list[str | Path]) -> tuple[str, float, float]:
    """Its output, its seconds and its peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return output, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def compare(paretune: Path, file: Path, repeats: int) -> str:
    theirs, ours = [], []
    for _ in range(repeats):
        output, _, memory = run([sys.executable, "-c", LOAD, file])
        entries, seconds = map(float, output.split())
        theirs.append((seconds, memory))
        with tempfile.TemporaryDirectory() as folder:
            output, seconds, memory = run([paretune, "import", file, "--store", f"{folder}/store.db", "--json"])
        if json.loads(output)["added"] != entries:
            raise SystemExit(f"Kernel Tuner loads {entries:.0f} entries, but Paretune says {output}")
        ours.append((seconds, memory))
    cells = [f"{seconds:.1f} s, {memory:,.0f} MB" for seconds, memory in (min(theirs), min(ours))]
    return f"{entries:,.0f} | {' | '.join(cells)} | {min(theirs)[0] / min(ours)[0]:.1f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="caches; default: two generated ones")
    parser.add_argument("--paretune", type=Path, default=Path(__file__).parent.parent / "build/paretune")
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    print("| cache | entries | Kernel Tuner loads it | Paretune imports it | ratio |\n|---|--:|--:|--:|--:|")
    for file in options.files:
        print(f"| {file.name} | {compare(options.paretune, file, options.repeats)} |", flush=True)
    for name, (parameters, runs) in [] if options.files else SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "cache.json"
            write_cache(file, parameters, runs, options.megabytes * 10**6)
            print(f"| {name} | {compare(options.paretune, file, options.repeats)} |", flush=True)


if __name__ == "__main__":
    main()

"""Runs the same exhaustive sweeps in Paretune and in Kernel Tuner, as whole processes with cold caches.

The two winners are then timed side by side by this script. Needs `pip install kernel_tuner pyopencl`.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from sweep_case import Case, Config

HERE = Path(__file__).resolve().parent
ROUNDS = 101
TUNERS_ENVIRONMENT = dict(os.environ)


class Referee:
    """Runs configurations of one case without either tuner."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        self.queue = cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        self.host = case.arguments()
        copied = cl.mem_flags.COPY_HOST_PTR
        self.arguments = [cl.Buffer(self.context, copied, hostbuf=one) if one.ndim else one for one in self.host]

    def build(self, config: Config) -> Callable[[], float]:
        program = cl.Program(self.context, self.case.source).build([f"-D{n}={v}" for n, v in config.items()])
        kernel = cl.Kernel(program, self.case.step["kernel"])

        def run() -> float:
            sizes = self.case.work_size("global", config), self.case.work_size("local", config)
            event = kernel(self.queue, *sizes, *self.arguments)
            event.wait()
            return float(event.profile.end - event.profile.start) / 1e9

        return run

    def answer(self) -> Any:
        self.build(self.case.default())()
        cl.enqueue_copy(self.queue, self.host[self.case.output], self.arguments[self.case.output])
        return self.host[self.case.output]

    def median_times(self, configs: Sequence[Config]) -> list[float]:
        runs = [self.build(config) for config in configs]
        rounds = [[run() for run in runs] for _ in range(ROUNDS)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]


def run_cold(command: Sequence[object]) -> tuple[float, Any]:
    """The seconds that a command takes with an empty store and empty caches, and the JSON that it prints."""
    with tempfile.TemporaryDirectory() as folder:
        empty = dict.fromkeys(["POCL_CACHE_DIR", "XDG_CACHE_HOME", "XDG_DATA_HOME", "CUDA_CACHE_PATH"], folder)
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), env=TUNERS_ENVIRONMENT | empty, capture_output=True, text=True)
        seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return seconds, json.loads(done.stdout)


def compare(paretune: Path, file: Path) -> float:
    """Prints a row, and returns how many times faster Paretune was."""
    case = Case(file)
    referee = Referee(case)
    with tempfile.NamedTemporaryFile(suffix=".npy") as expected:
        np.save(expected.name, referee.answer())
        theirs, their_winner = run_cold([sys.executable, HERE / "sweep_case.py", file, expected.name])
    ours, report = run_cold([paretune, "tune", file, "--strategy", "exhaustive", "--device", 0, "--json"])
    size = math.prod(map(len, case.program["parameters"].values()))
    if report["measured"] != size or not report["confirmed"] or set(report["failures"]) - {"cut_short"}:
        raise SystemExit(f"{file}: Paretune did not sweep all {size} configurations cleanly: {report}")
    their_best, our_best = referee.median_times([their_winner, report["best"]["config"]])
    print(
        f"| {file.stem} | {size} | {theirs:.1f} s | {ours:.1f} s | {theirs / ours:.1f}x "
        f"| {their_best * 1e3:.3g} ms | {our_best * 1e3:.3g} ms |",
        flush=True,
    )
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, default=sorted((HERE / "sweeps").glob("*.json")))
    parser.add_argument("--paretune", type=Path, default=HERE.parent / "build/paretune")
    arguments = parser.parse_args()
    # For the referee alone: unpinned, PoCL's threads share a core at random, which doubles short times.
    os.environ["POCL_AFFINITY"] = "1"
    print(
        f"| kernel | configurations | Kernel Tuner {version('kernel_tuner')} | Paretune | ratio | its winner | ours |"
    )
    print("|---" * 7 + "|")
    ratios = [compare(arguments.paretune, file) for file in arguments.programs]
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x")


if __name__ == "__main__":
    main()

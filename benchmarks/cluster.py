"""How much sooner a campaign ends on many workers, and how many one coordinator can feed.

The coordinator is the real `paretune tune`, with its store, launchers and streams. The workers are simulated: each is
a process that sleeps for a configuration's recorded build time, and for its recorded time in each run. The campaigns
with one worker do not sleep. Their recorded costs are added up, which leaves out their overhead and so favours them.
"""

import argparse
import array
import csv
import fcntl
import json
import math
import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from search_spaces import Config, Space, read_space

BUILD = Path(__file__).resolve().parents[1] / "build"
SEQUENTIAL_BUDGET = 200
WORD = 62


@dataclass(frozen=True)
class Recording:
    space: Space
    build_seconds: dict[Config, float]

    def run_seconds(self, config: Config) -> float:
        """Zero for a failure."""
        milliseconds = self.space.times[config][0]
        return milliseconds / 1000 if math.isfinite(milliseconds) else 0

    @cached_property
    def table(self) -> bytes:
        """As cluster_replay.cpp reads it."""
        order = [self.space.parameters.index(name) for name in sorted(self.space.parameters)]
        rows = ([*(c[n] for n in order), seconds, self.run_seconds(c)] for c, seconds in self.build_seconds.items())
        return array.array("d", [cell for row in sorted(rows) for cell in row]).tobytes()

    @cached_property
    def program(self) -> str:
        """A kernel with the recorded space, whose constraint looks up one bit for each configuration."""
        values = self.space.values
        strides = [math.prod(map(len, list(values.values())[n + 1 :])) for n in range(len(values))]
        places = [
            {v: n * stride for n, v in enumerate(vs)} for vs, stride in zip(values.values(), strides, strict=True)
        ]
        words = [0] * (math.prod(map(len, values.values())) // WORD + 1)
        for config in self.space.times:
            word, bit = divmod(sum(place[value] for place, value in zip(places, config, strict=True)), WORD)
            words[word] |= 1 << bit
        index = " + ".join(
            f"{stride} * ({' + '.join(f'({name} > {value})' for value in values[name])})"
            for name, stride in zip(values, strides, strict=True)
        )
        return json.dumps(
            {
                "source": "kernel.cl",
                "parameters": values,
                "constraints": [f"{words}[({index}) // {WORD}] >> ({index}) % {WORD} & 1"],
                "buffers": {"y": {"type": "int", "count": 1, "output": True}},
                "steps": [{"kernel": "k", "global": [1], "args": ["y"]}],
            }
        )


def read_recording(path: Path) -> Recording:
    space = read_space(path)
    with path.open(newline="") as file:
        seconds = [float(row["compile_ms"] or 0) / 1000 for row in csv.DictReader(file)]
    return Recording(space, dict(zip(space.times, seconds, strict=True)))


@dataclass(frozen=True)
class Result:
    config: Config
    seconds: float
    """When it was stored, from when the workers arrived."""
    cost: float
    """Its build and its runs, as recorded."""


class Campaign:
    def __init__(self, recording: Recording, folder: Path, process: subprocess.Popen[str]) -> None:
        self.recording, self.folder, self.process = recording, folder, process
        self.start = time.time()

    def finish(self) -> float:
        """Returns the seconds that it took, with the second looks and the confirmation."""
        _, errors = self.process.communicate()
        assert self.process.returncode == 0, errors
        return time.time() - self.start

    def results(self, first: int = 0) -> list[Result]:
        """Those of the search."""
        query = (
            "SELECT config, measured_at, samples FROM results WHERE stage = 'search' ORDER BY rowid LIMIT -1 OFFSET ?"
        )
        with closing(sqlite3.connect(self.folder / "store.db")) as store:
            rows = store.execute(query, [first]).fetchall()
        results = []
        for values, microseconds, samples in rows:
            config = tuple(map(json.loads(values).get, self.recording.space.parameters))
            cost = self.recording.build_seconds[config] + sum(json.loads(samples).get("time", []))
            results.append(Result(config, microseconds / 1e6 - self.start, cost))
        return results

    def seconds_to(self, regret: float) -> float:
        seen = 0
        while True:
            has_ended = self.process.poll() is not None
            results = self.results(seen)
            seen += len(results)
            if reached := [one.seconds for one in results if self.recording.space.regret([one.config]) <= regret]:
                return min(reached)
            assert not has_ended, "the campaign ended without reaching the regret"
            time.sleep(0.2)


@contextmanager
def campaign(recording: Recording, workers: int, pace: float, *options: object) -> Iterator[Campaign]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "kernel.cl").write_text("kernel void k(global int* y) { *y = 1; }")
        (folder / "program.json").write_text(recording.program)
        (folder / "table").write_bytes(recording.table)
        (folder / "arrived").touch()
        command = [f"{BUILD}/paretune", "tune", ".", "--store=store.db", f"--remote-program={BUILD}/cluster_replay"]
        command += ["--launcher", f"env REPLAY_PACE={pace}"] * workers + list(map(str, options))
        with (folder / "gate").open("w") as gate:
            fcntl.flock(gate, fcntl.LOCK_EX)
            process = subprocess.Popen(
                command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
            while (folder / "arrived").stat().st_size < workers:
                assert process.poll() is None, process.communicate()[1]
                time.sleep(0.01)
            started = Campaign(recording, folder, process)
            fcntl.flock(gate, fcntl.LOCK_UN)
        try:
            yield started
        finally:
            process.terminate()
            process.wait()


def alone(recording: Recording, *options: object) -> list[Result]:
    with campaign(recording, 1, 0, *options) as one:
        one.finish()
        return one.results()


def search(recording: Recording, arguments: argparse.Namespace) -> dict[str, float]:
    """Each seed's campaign on many workers must reach the regret of that seed's on one."""
    rows = []
    for seed in range(arguments.seeds):
        results = alone(recording, "--budget", SEQUENTIAL_BUDGET, "--seed", seed)
        regret = recording.space.regret([one.config for one in results])
        needed = next(n for n, one in enumerate(results, 1) if recording.space.regret([one.config]) <= regret)
        with campaign(recording, arguments.workers, 1, "--time", "1d", "--seed", seed) as many:
            seconds = many.seconds_to(regret)
        rows.append([sum(one.cost for one in results), sum(one.cost for one in results[:needed]), seconds])
    whole, until_best, many_seconds = map(statistics.geometric_mean, zip(*rows, strict=True))
    return {
        "one, s": whole,
        "many, s": many_seconds,
        "sooner": whole / many_seconds,
        "than its best": until_best / many_seconds,
    }


def sweep(recording: Recording, arguments: argparse.Namespace) -> dict[str, float]:
    with campaign(recording, arguments.workers, 1, "--strategy", "exhaustive") as many:
        seconds = many.finish()
        results = many.results()
    assert sorted(one.config for one in results) == sorted(recording.space.times)
    work = sum(one.cost for one in alone(recording, "--strategy", "exhaustive"))
    sweeping = max(one.seconds for one in results)
    return {
        "one, s": work,
        "many, s": sweeping,
        "efficiency": work / arguments.workers / sweeping,
        "to the verdict": work / arguments.workers / seconds,
    }


def capacity(recording: Recording, arguments: argparse.Namespace) -> dict[str, float]:
    """Configurations a second, with workers that take no time."""
    rates = {}
    for strategy in ("exhaustive", "auto"):
        with campaign(recording, arguments.workers, 0, "--strategy", strategy, "--budget", 3000) as many:
            many.finish()
            results = many.results()
        rates[strategy] = len(results) / max(one.seconds for one in results)
    return rates


def print_row(name: str, cells: Sequence[object]) -> None:
    print(f"{name:<24}" + "".join(f"{c:>16.3f}" if isinstance(c, float) else f"{c!s:>16}" for c in cells), flush=True)


def main() -> None:
    measures: dict[str, Callable[[Recording, argparse.Namespace], dict[str, float]]] = {
        "search": search,
        "sweep": sweep,
        "capacity": capacity,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("spaces", nargs="*", default=["*"], help="patterns for $PARETUNE_TEST_DATA/spaces/NAME.csv")
    parser.add_argument("--workers", type=int, default=64)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--at-once", type=int, default=1, help="spaces replayed side by side, which can only slow them")
    arguments = parser.parse_args()
    folder = Path(os.environ.get("PARETUNE_TEST_DATA", ""), "spaces")
    recordings = [read_recording(path) for name in arguments.spaces for path in sorted(folder.glob(f"{name}.csv"))]
    if not recordings:
        parser.error("set PARETUNE_TEST_DATA to a folder that holds such spaces")
    rows: list[dict[str, float]] = []
    with ThreadPoolExecutor(arguments.at_once) as pool:
        figures = pool.map(lambda recording: measures[arguments.measure](recording, arguments), recordings)
        for recording, row in zip(recordings, figures, strict=True):
            if not rows:
                print_row("space", list(row))
            rows.append(row)
            print_row(recording.space.name, list(row.values()))
    print_row("geometric mean", [statistics.geometric_mean(row[key] for row in rows) for key in rows[0]])


if __name__ == "__main__":
    main()

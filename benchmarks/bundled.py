"""Tunes each bundled program, and times the winner beside the default and beside what a user would otherwise call.

The steps can be taken apart and a program at a time, since the folder keeps what they find. Only `time` needs an idle
machine. Needs `pip install numpy scipy scikit-learn opencv-contrib-python-headless pyopencl torch`, and Debian's
libclblast1 and dataset-fashion-mnist.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from row import Row

HERE = Path(__file__).resolve().parent
UNITS = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]


class Bench:
    def __init__(self, folder: Path, build: Path) -> None:
        self.folder = folder
        self.build = build
        # As it is before a peer's module has changed anything.
        self.environment = dict(os.environ)

    def rows(self, program: str) -> list["Row"]:
        rows: list[Row] = importlib.import_module(program.replace("-", "_")).rows(self.folder, self.build)
        return rows

    def paretune(self, *arguments: object) -> Any:
        command = [str(word) for word in (self.build / "paretune", *arguments, "--json")]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
        return json.loads(done.stdout)

    def winners_file(self, program: str) -> Path:
        return self.folder / f"{program}.winners.json"

    def times_file(self, program: str) -> Path:
        return self.folder / f"{program}.times.json"

    def tune(self, program: str) -> None:
        winners = {}
        for row in self.rows(program):
            store = self.folder / "store.db"
            report = self.paretune("tune", program, *row.options, "--budget", row.budget, "--store", store)
            winners[row.case] = report["best"]["config"]
            print(f"{program}, {row.case}: {winners[row.case]}", file=sys.stderr)
        self.winners_file(program).write_text(json.dumps(winners))

    def runner(self, program: str, row: "Row", config: dict[str, object]) -> Callable[[], float]:
        settings = [word for name, value in config.items() for word in ("--set", f"{name}={value}")]

        def run() -> float:
            with tempfile.TemporaryDirectory() as scratch:
                (result,) = self.paretune("run", program, *row.options, *settings, "--store", f"{scratch}/store.db")
            return float(result["metrics"][row.metric])

        return run

    def time(self, program: str, rounds: int) -> None:
        winners = json.loads(self.winners_file(program).read_text())
        records = []
        for row in self.rows(program):
            sides = {"default": self.runner(program, row, {})}
            if winners[row.case] != self.paretune("check", program)["default"]:
                sides["tuned"] = self.runner(program, row, winners[row.case])
            for peer in row.peers:
                peer.measure()
                sides[peer.name] = peer.measure
            names = list(sides)
            samples: dict[str, list[float]] = {name: [] for name in names}
            for turn in range(rounds):
                for name in names[turn % len(names) :] + names[: turn % len(names)]:
                    samples[name].append(sides[name]())
            records.append({"case": row.case, "metric": row.metric, "samples": samples})
            print(f"{program}, {row.case}: {samples}", file=sys.stderr)
        self.times_file(program).write_text(json.dumps(records))


def figure(value: float, metric: str) -> str:
    if metric == "time":
        unit, name = next((pair for pair in UNITS if value >= pair[0]), UNITS[-1])
        return f"{value / unit:.3g} {name}"
    number = f"{value:.3g}" if value < 1000 else f"{float(f'{value:.3g}'):,.0f}"
    return f"{number} {metric.replace('_per_s', '/s')}"


def print_table(bench: Bench, programs: Sequence[str]) -> None:
    print("| program | case | default | tuned | gain | fastest peer | its figure | tuned over peer |")
    print("|---|---|--:|--:|--:|---|--:|--:|")
    gains: dict[str, list[float]] = {program: [] for program in programs}
    leads: dict[str, list[float]] = {}
    for program in programs:
        for record in json.loads(bench.times_file(program).read_text()):
            metric = record["metric"]
            medians = {name: statistics.median(samples) for name, samples in record["samples"].items()}
            speeds = {name: 1 / value if metric == "time" else value for name, value in medians.items()}
            tuned = speeds.pop("tuned", speeds["default"])
            gains[program].append(tuned / speeds.pop("default"))
            cells = [f"`{program}`", record["case"], figure(medians["default"], metric)]
            cells += [
                figure(medians["tuned"], metric) if "tuned" in medians else "the same",
                f"{gains[program][-1]:.1f}x",
            ]
            if speeds:
                peer = max(speeds, key=speeds.__getitem__)
                leads.setdefault(program, []).append(tuned / speeds[peer])
                cells += [peer, figure(medians[peer], metric), f"{leads[program][-1]:.{1 + (tuned < speeds[peer])}f}x"]
            else:
                cells += ["none", "", ""]
            print("|", " | ".join(cells), "|")
    print(f"| geometric mean | | | | {mean_over_programs(gains)} | | | {mean_over_programs(leads)} |")


def mean_over_programs(ratios: dict[str, list[float]]) -> str:
    """Each program counts once, however many rows it has."""
    return f"**{statistics.geometric_mean(map(statistics.geometric_mean, ratios.values())):.1f}x**" if ratios else ""


def main() -> None:
    known = sorted(file.parent.name for file in HERE.parent.glob("programs/*/program.json"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", nargs="?", choices=["all", "tune", "time", "table"], default="all")
    parser.add_argument("programs", nargs="*", default=known, help=f"some of: {' '.join(known)}")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--folder", type=Path, default=HERE.parent / "build/bundled")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.programs) - set(known):
        parser.error(f"not bundled: {' '.join(sorted(unknown))}")
    sys.path.insert(0, str(HERE / "bundled"))
    arguments.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.folder.resolve(), arguments.build.resolve())
    for program in arguments.programs:
        if arguments.step in ("all", "tune"):
            bench.tune(program)
        if arguments.step in ("all", "time"):
            bench.time(program, arguments.rounds)
    if arguments.step in ("all", "table"):
        print_table(bench, arguments.programs)


if __name__ == "__main__":
    main()

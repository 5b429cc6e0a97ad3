"""Compares `auto`, left to stop by itself, with an exhaustive sweep of the bundled kernels on this machine.

Each campaign is a whole process with an empty store. The winners are then timed in turns by `paretune run`.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

ROUNDS = 3


def timed(command: list[str]) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        output = subprocess.check_output([*command, "--store", f"{folder}/store.db", "--json"])
        return time.perf_counter() - start, json.loads(output)


def time_winners(run: list[str], reports: list[Any]) -> list[float]:
    """Each report's winner: the least of its median times, over rounds in which all take turns."""
    winners = [tuple(f"--set={name}={value}" for name, value in one["best"]["config"].items()) for one in reports]
    times: dict[tuple[str, ...], list[float]] = {winner: [] for winner in winners}
    for _ in range(ROUNDS if len(times) > 1 else 1):
        for winner, medians in times.items():
            medians.append(timed([*run, *winner])[1][0]["metrics"]["time"])
    return [min(times[winner]) for winner in winners]


def compare(paretune: str, program: list[str], seeds: int) -> None:
    sweep_seconds, sweep = timed([paretune, "tune", *program, "--strategy", "exhaustive"])
    campaigns = [timed([paretune, "tune", *program, "--seed", str(seed)]) for seed in range(seeds)]
    seconds = statistics.mean(taken for taken, _ in campaigns)
    measured = statistics.mean(report["measured"] for _, report in campaigns)
    best, *found = time_winners([paretune, "run", *program], [sweep, *(report for _, report in campaigns)])
    slowdowns = [seconds / best for seconds in found]
    print(
        f"| {program[0]} | {sweep['measured']} in {sweep_seconds:.0f} s | {measured:.0f} in {seconds:.1f} s "
        f"| 1/{sweep_seconds / seconds:.1f} | {', '.join(f'{ratio:.2f}' for ratio in slowdowns)} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=["histogram", "hog"])
    parser.add_argument("--dataset", default="day")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--paretune", default=str(Path(__file__).resolve().parent.parent / "build/paretune"))
    arguments = parser.parse_args()
    print("| program | sweep | auto | share of the time | its winner's time over the sweep's, by seed |")
    print("|---" * 5 + "|")
    for program in arguments.programs:
        compare(arguments.paretune, [program, "--dataset", arguments.dataset], arguments.seeds)


if __name__ == "__main__":
    main()

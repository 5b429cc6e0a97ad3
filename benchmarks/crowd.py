"""How many measurements a third user needs to reach the winner, alone and after pulling two other users' results.

Every user has a home of their own, and runs the real commands against a real server on loopback. The program prints the
time that a GPU recorded for its configuration, so each user has a different device.

usage: PARETUNE_TEST_DATA=DIR benchmarks/crowd.py [--seeds N] [--budget N] [KERNEL...]
"""

import argparse
import json
import math
import os
import sqlite3
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from search_spaces import Space, shared_spaces

PARETUNE = Path(__file__).resolve().parent.parent / "build/paretune"
# Recorded times carry about this much noise, so anything as close to the optimum is a winner.
WITHIN = 0.02


def program_of(space: Space) -> str:
    """Its constraints are those of the kernel's T1 file, in which the unrecorded parameters have their last value."""
    t1 = Path(os.environ["PARETUNE_TEST_DATA"], "formats", f"hub-{space.kernel}_milo.json")
    values, constraints = space.values, []
    if len(space.times) < math.prod(map(len, values.values())):
        described = json.loads(t1.read_text())["ConfigurationSpace"]
        values = {one["Name"]: json.loads(one["Values"]) for one in described["TuningParameters"]}
        constraints = [one["Expression"] for one in described["Conditions"]]
    row = ",".join(f"{{{name}}}" for name in space.parameters)
    return json.dumps(
        {
            "name": space.kernel,
            "sizes": {name: all[-1] for name, all in values.items() if name not in space.parameters},
            "parameters": {name: values[name] for name in space.parameters},
            "constraints": constraints,
            "run": ["sh", "-c", f'exec grep -m1 "^{row},[0-9]" "$XDG_CACHE_HOME/device.csv"'],
            "patterns": {"time": {"pattern": ",([^,]+),ok", "scale": 0.001}},
            "verify": False,
        }
    )


class User:
    def __init__(self, folder: Path, space: Space) -> None:
        self.space = space
        self.home = Path(tempfile.mkdtemp(dir=folder))
        (self.home / "cache").mkdir()
        (self.home / "work").mkdir()
        space.write(self.home / "cache/device.csv")
        (self.home / "work/program.json").write_text(program_of(space))

    def run(self, *arguments: str) -> None:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "XDG_CACHE_HOME": str(self.home / "cache"),
            "CUDA_VISIBLE_DEVICES": self.space.name,
        }
        done = subprocess.run([PARETUNE, *arguments], cwd=self.home / "work", env=environment, capture_output=True)
        if done.returncode != 0:
            raise RuntimeError(done.stderr.decode())

    def measurements_to_win(self, budget: int, seed: int) -> int:
        """One more than the budget if that was not enough."""
        self.run("tune", ".", "--budget", str(budget), "--seed", str(seed))
        with closing(sqlite3.connect(self.home / ".local/share/paretune/store.db")) as store:
            rows = store.execute(
                "SELECT min(metrics ->> 'time') FROM results JOIN contexts USING (context) WHERE origin = 'local' "
                "GROUP BY config ORDER BY min(sequence)"
            ).fetchall()
        goal = self.space.optima[0] / 1000 * (1 + WITHIN)
        return next((n for n, (time,) in enumerate(rows, 1) if time is not None and time <= goal), budget + 1)


@contextmanager
def server(folder: Path) -> Iterator[str]:
    store = Path(tempfile.mkdtemp(dir=folder)) / "server.db"
    command = [str(PARETUNE), "serve", "--store", str(store), "--listen", "127.0.0.1:0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout is not None
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


def compare(devices: list[Space], budget: int, seed: int) -> list[tuple[int, int]]:
    """For each device, alone and after the next two. Each of those contributes the campaign that it ran alone.

    Where only two devices were recorded, both contributors have the other one.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        early = [User(folder, space) for space in devices]
        alone = [user.measurements_to_win(budget, seed) for user in early]
        if len(devices) == 2:
            early += [User(folder, space) for space in devices]
            for user in early[2:]:
                user.measurements_to_win(budget, seed + 1000)
        helped = []
        for place, space in enumerate(devices):
            with server(folder) as url:
                for step in (1, 3) if len(devices) == 2 else (1, 2):
                    early[(place + step) % len(early)].run("push", "--server", url)
                third = User(folder, space)
                third.run("pull", "--server", url)
            helped.append(third.measurements_to_win(budget, seed))
        return list(zip(alone, helped, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=["gemm", "convolution", "dedispersion", "pnpoly"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--budget", type=int, default=200)
    options = parser.parse_args()
    spaces = shared_spaces()
    print("| third user's device | alone | after pulling | share |\n|---|---|---|---|")
    shares = []
    for kernel in options.kernels:
        devices = [space for space in spaces if space.kernel == kernel]
        # A recording that was cut short would pass off the missing configurations as failures.
        devices = [space for space in devices if len(space.times) == max(len(one.times) for one in devices)]
        by_seed = [compare(devices, options.budget, seed) for seed in range(options.seeds)]
        for space, pairs in zip(devices, zip(*by_seed, strict=True), strict=True):
            alone, helped = (statistics.median(column) for column in zip(*pairs, strict=True))
            shares.append(helped / alone)
            print(f"| {space.name} | {alone} | {helped} | {shares[-1]:.2f} |", flush=True)
    print(f"median {statistics.median(shares):.2f}, geometric mean {statistics.geometric_mean(shares):.2f}")


if __name__ == "__main__":
    main()

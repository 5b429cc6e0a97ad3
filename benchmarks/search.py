"""Compares Paretune's search with Kernel Tuner's and Optuna's on the spaces in $PARETUNE_TEST_DATA/spaces.

Needs `pip install kernel_tuner optuna`. The peers' runs are kept under --cache, so only the first call waits for them.
"""

import argparse
import functools
import json
import random
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from search_peers import KERNEL_TUNER, OPTUNA, peer_runs, release
from search_spaces import Config, Space, device_pairs, shared_spaces

BUDGETS = (10, 25, 50, 100, 200)
SPARSE_RESULTS = 200

Runs = list[list[Config]]
Regrets = dict[int, float]
PriorMaker = Callable[[Space, random.Random], Space]


def sparse(space: Space, chance: random.Random) -> Space:
    return replace(space, times=dict(chance.sample(list(space.times.items()), SPARSE_RESULTS)))


def shuffled(space: Space, chance: random.Random) -> Space:
    times = chance.sample(list(space.times.values()), len(space.times))
    return replace(space, times=dict(zip(space.times, times, strict=True)))


def mean_regrets(label: str, spaces: Sequence[Space], search: Callable[[Space], Runs], most: int) -> Regrets:
    runs = [(space, run) for space in spaces for run in search(space)]
    regrets = {n: fmean(space.regret(run[:n]) for space, run in runs) for n in BUDGETS if n <= most}
    print(f"{label:48}" + "".join(f"{regret:8.4f}" for regret in regrets.values()), flush=True)
    return regrets


def verdict(claim: str, figure: float, base: float, limit: float) -> None:
    outcome = "met" if figure <= limit * base else "MISSED"
    print(f"  {claim}: {figure:.4g} / {base:.4g} = {figure / base:.2f} (at most {limit}: {outcome})", flush=True)


@dataclass
class Benchmark:
    paretune: Path
    cache: Path
    seeds: int
    spaces: list[Space]
    scratch: Path

    def simulate(self, space: Space, *options: object, launcher: Sequence[str | Path] = ()) -> Any:
        file = self.scratch / f"{space.name}.csv"
        goal = ["--minimize", "time", "--minimize", "other_ms"] if len(space.optima) > 1 else []
        command = [self.paretune, "simulate", file if file.exists() else space.write(file), "--json", *goal, *options]
        return json.loads(subprocess.check_output([*launcher, *map(str, command)]))

    def runs(self, space: Space, *options: object) -> Runs:
        runs = self.simulate(space, *options)["runs"]
        return [[tuple(config[name] for name in space.parameters) for config in run["configs"]] for run in runs]

    def ours(self, label: str, spaces: Sequence[Space], budget: int, *options: object) -> Regrets:
        options = ("--budget", budget, "--seeds", self.seeds, *options)
        return mean_regrets(label, spaces, lambda space: self.runs(space, *options), budget)

    def best_peer(self, package: str, strategies: Sequence[str], spaces: Sequence[Space], budget: int) -> Regrets:
        rows = []
        for strategy in strategies:
            search = functools.partial(peer_runs, strategy=strategy, seeds=self.seeds, cache=self.cache)
            rows.append(mean_regrets(f"{release(package)} {strategy}", spaces, search, budget))
        return {n: min(row[n] for row in rows) for n in rows[0]}

    @functools.cached_property
    def kernel_tuner(self) -> Regrets:
        return self.best_peer("kernel_tuner", KERNEL_TUNER, self.spaces, 200)

    @functools.cached_property
    def alone(self) -> Regrets:
        return self.ours("auto", self.spaces, 200)

    def with_priors(self, label: str, make_prior: PriorMaker, budget: int) -> Regrets:
        """Each seed gets priors of its own, made from the same kernel's other devices."""

        def search(space: Space) -> Runs:
            runs = []
            for seed in range(self.seeds):
                options: list[object] = ["--budget", budget, "--seed", seed]
                for other in self.spaces:
                    if other.kernel == space.kernel and other is not space:
                        prior = make_prior(other, random.Random(f"{other.name} {seed}"))
                        options += ["--prior", prior.write(self.scratch / f"prior-{other.name}.csv")]
                runs += self.runs(space, *options)
            return runs

        return mean_regrets(label, self.spaces, search, budget)

    def cold(self) -> None:
        peer, ours = self.kernel_tuner, self.alone
        self.ours("auto, 8 or more in flight", self.spaces, 200, "--batch", 32)
        for budget in (50, 100, 200):
            verdict(f"auto / Kernel Tuner's best, at {budget}", ours[budget], peer[budget], 0.5)

    def full(self) -> None:
        ours = self.with_priors("auto, whole priors", lambda space, _: space, 25)
        verdict("whole priors at 25 / Kernel Tuner's best at 200", ours[25], self.kernel_tuner[200], 1)

    def sparse(self) -> None:
        ours = self.with_priors(f"auto, {SPARSE_RESULTS} results of each prior", sparse, 25)
        verdict("sparse priors / none, at 25", ours[25], self.alone[25], 0.5)

    def shuffled(self) -> None:
        ours = self.with_priors("auto, shuffled priors", shuffled, 100)
        verdict("shuffled priors / none, at 100", ours[100], self.alone[100], 1.25)

    def pareto(self) -> None:
        pairs = device_pairs(self.spaces)
        peer = self.best_peer("optuna", OPTUNA, pairs, 100)
        ours = self.ours(f"auto, {len(pairs)} pairs of devices", pairs, 100)
        verdict("missing hypervolume, auto / Optuna's better, at 100", ours[100], peer[100], 0.5)

    def cost(self) -> None:
        """GNU time reads the memory, because a child of this process would inherit its peak."""
        report = self.scratch / "memory"
        launcher: list[str | Path] = ["/usr/bin/time", "--format=%M", "--output", report]
        for budget, limit in ((200, 10), (2200, 100)):
            timings, kilobytes = [], 0
            for space in self.spaces:
                timings.append(self.simulate(space, "--budget", budget, "--timing", launcher=launcher)["timing"])
                kilobytes = max(kilobytes, int(report.read_text()))
            mean = 1000 * fmean(timing["mean_choice"] for timing in timings)
            slowest = 1000 * max(timing["slowest_choice"] for timing in timings)
            print(f"{budget} choices: {mean:.2f} ms each, slowest {slowest:.1f} ms, peak {kilobytes / 1024:.0f} MB")
            verdict("slowest choice in ms / limit", slowest, limit, 1)
            verdict("memory in MB / limit", kilobytes / 1024, 1000, 1)


def main() -> None:
    parts = ["cold", "full", "sparse", "shuffled", "pareto", "cost"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run just this part (repeatable)")
    parser.add_argument("--paretune", type=Path, default=Path("build/paretune"))
    parser.add_argument("--cache", type=Path, default=Path("build/search-peers"))
    parser.add_argument("--seeds", type=int, default=20)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(given.paretune, given.cache, given.seeds, shared_spaces(), Path(scratch))
        print(f"{'mean regret after':48}" + "".join(f"{budget:8}" for budget in BUDGETS))
        for part in given.only or parts:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()

"""Runs Kernel Tuner's and Optuna's strategies on recorded spaces. They are slow, so each run is kept on disk."""

import contextlib
import functools
import io
import json
import math
import os
import random
import sys
import traceback
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

from search_spaces import Config, Space

KERNEL_TUNER = (
    "random_sample",
    "genetic_algorithm",
    "hybrid_vndx",
    "adaptive_tabu_greywolf",
    "pso",
    "diff_evo",
    "simulated_annealing",
    "dual_annealing",
    "greedy_ils",
    "bayes_opt",
)
OPTUNA = ("nsga2", "default")
KERNEL_TUNER_BUDGET = 200
OPTUNA_BUDGET = 100
FAILED = 1e20  # What Kernel Tuner's strategies take for a failure.

searchspaces: dict[str, Any] = {}


def prepare_kernel_tuner(space: Space, strategy: str) -> Any:
    """The slow part, which all seeds share. Gives a function of the seed."""
    import numpy
    from kernel_tuner import interface, searchspace, util
    from kernel_tuner.runners.simulation import SimulationRunner

    def is_recorded(config: dict[str, int]) -> bool:
        return tuple(config[name] for name in space.parameters) in space.times

    if space.name not in searchspaces:
        searchspaces[space.name] = searchspace.Searchspace(space.values, is_recorded, sys.maxsize)
    valid = searchspaces[space.name]
    tune = interface.strategy_map[strategy].tune
    cache = {
        ",".join(map(str, config)): {**dict(zip(space.parameters, config, strict=True)), "time": min(time, FAILED)}
        for config, (time,) in space.times.items()
    }

    class Runner(SimulationRunner):  # type: ignore[misc]
        tried: list[Config] = []

        def run(self, configs: Any, options: Any) -> Any:
            batch = [tuple(config) for config in configs]
            self.tried += [tuple(map(int, config)) for config in batch if config in space.times]
            return super().run(batch, options)

    def run(seed: int) -> list[Config]:
        random.seed(seed)
        numpy.random.seed(seed)
        options = interface.Options(
            budget=util.TuningBudget(None, KERNEL_TUNER_BUDGET),
            cache=cache,
            cachefile=None,
            max_fevals=KERNEL_TUNER_BUDGET,
            metrics=None,
            objective=["time"],
            objective_higher_is_better=[False],
            restrictions=valid.restrictions,
            seed=seed,
            simulated_time=0,
            strategy_options=interface.Options(max_fevals=KERNEL_TUNER_BUDGET),
            tune_params=space.values,
            verbose=False,
        )
        runner = Runner(None, interface.Options(kernel_name=space.kernel), interface.Options(quiet=True), 1, None)
        tune(valid, runner, options)
        return list(dict.fromkeys(runner.tried))[:KERNEL_TUNER_BUDGET]

    return run


def prepare_optuna(space: Space, strategy: str) -> Any:
    """Optuna cannot be given the constraints, and its default sampler gets stuck repeating itself.

    So an invalid or repeated suggestion is replaced, free of charge, by the nearest valid one not yet tried.
    """
    import numpy
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    penalty = 2 * max(time for times in space.times.values() for time in times if math.isfinite(time))
    configs = list(space.times)
    places = numpy.array([[v.index(x) for v, x in zip(space.values.values(), c, strict=True)] for c in configs])
    ranges: Any = {name: optuna.distributions.IntDistribution(0, len(v) - 1) for name, v in space.values.items()}
    directions = [optuna.study.StudyDirection.MINIMIZE] * len(space.optima)
    default: Any = type(optuna.create_study(directions=directions).sampler)

    def run(seed: int) -> list[Config]:
        sampler: Any = optuna.samplers.NSGAIISampler if strategy == "nsga2" else default
        study = optuna.create_study(directions=directions, sampler=sampler(seed=seed))
        handicap = numpy.random.default_rng(seed).random(len(configs))  # Breaks ties, and bars what was tried.
        tried = []
        for _ in range(OPTUNA_BUDGET):
            trial = study.ask(ranges)
            row = int((abs(places - [trial.params[name] for name in ranges]).sum(axis=1) + handicap).argmin())
            handicap[row] = math.inf
            tried.append(configs[row])
            params = dict(zip(ranges, places[row].tolist(), strict=True))
            values = [min(time, penalty) for time in space.times[configs[row]]]
            if params == trial.params:
                study.tell(trial, values)
            else:
                study.tell(trial, state=optuna.trial.TrialState.FAIL)
                notes = study.get_trials(deepcopy=False)[trial.number].system_attrs  # NSGA-II's generation.
                study.add_trial(
                    optuna.trial.create_trial(params=params, distributions=ranges, values=values, system_attrs=notes)
                )
        return tried

    return run


def record(run: Any, seed: int, path: Path) -> None:
    """In a process of its own, because a Searchspace carries what one run visited into the next."""
    if child := os.fork():
        if os.waitpid(child, 0)[1]:
            sys.exit(f"the run for {path} failed")
        return
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            path.with_suffix(".part").write_text(json.dumps(run(seed)))
        path.with_suffix(".part").rename(path)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


@functools.cache
def release(package: str) -> str:
    return f"{package}-{version(package)}"


def peer_runs(space: Space, strategy: str, seeds: int, cache: Path) -> list[list[Config]]:
    """For each seed, the distinct configurations in the order tried."""
    package, prepare = ("optuna", prepare_optuna) if strategy in OPTUNA else ("kernel_tuner", prepare_kernel_tuner)
    folder = cache / release(package) / strategy / space.name
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{seed}.json" for seed in range(seeds)]
    if missing := [seed for seed, path in enumerate(paths) if not path.exists()]:
        warnings.simplefilter("ignore")
        run = prepare(space, strategy)
        for seed in missing:
            record(run, seed, paths[seed])
    return [[tuple(config) for config in json.loads(path.read_text())] for path in paths]

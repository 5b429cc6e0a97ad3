"""Made-up results that a server accepts, and ways to put them into stores. The sharing tests use them too."""

import functools
import itertools
import math
import random
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from pages_crowd import VALUES, text
from sharing_wire import Json, pack, result_id

PARAMETERS = VALUES | {"STAGES": list(range(16))}
CONFIGURATIONS = math.prod(map(len, PARAMETERS.values()))
CLOCK = itertools.count(1_700_000_000_000_000, 1_000)
PLAIN = {
    "status": "ok",
    "stage": "search",
    "stopped_early": False,
    "deadline": 0.0,
    "verified": True,
    "reference": "0123456789abcdef" * 2,
    "trial": "",
    "baseline": False,
}


def context(program: str = "blur", device: str = "Example GPU", **changes: object) -> Json:
    platform = {"kind": "gpu", "vendor": "Example", "device": device, "reported_name": device}
    return {
        "program": program,
        "fingerprint": f"{random.Random(program).getrandbits(128):032x}",
        "dataset": "",
        "dataset_hash": "",
        "sizes": {"n": 1024},
        "platform": platform | {"driver": "OpenCL 3.0, 24.1", "compute_units": 32, "settings": ""},
    } | changes


def configuration(index: int) -> Json:
    config = {}
    for name, values in PARAMETERS.items():
        index, place = divmod(index, len(values))
        config[name] = values[place]
    return config


def figures(time: float, runs: int = 5) -> Json:
    noise = random.Random(time)
    times = [time * (1 + 0.03 * noise.expovariate(1)) for _ in range(runs)]
    middle = sorted(times)[runs // 2]
    spread = {"time_min": min(times), "time_expected": middle, "time_variation": max(times) / min(times) - 1}
    return {
        "samples": {"time": times},
        "metrics": {"time": middle, "energy": abs(time) ** 0.6 * noise.uniform(2, 9)} | spread,
    }


def result(config: Json, time: float | None, runs: int = 5, **changes: object) -> Json:
    """Without a time it is a failure. It has no id yet."""
    outcome = {"status": "launch_failed", "samples": {}, "metrics": {}} if time is None else figures(time, runs)
    return PLAIN | outcome | {"config": config, "measured_at": next(CLOCK)} | changes


def trial(times: Iterable[tuple[Json, float]]) -> list[Json]:
    """The first configuration is the default."""
    name = f"{next(CLOCK):032x}"
    return [
        result(config, time, 15, stage="confirmation", trial=name, baseline=place == 0)
        for place, (config, time) in enumerate(times)
    ]


@functools.cache
def pooled(draw: int) -> tuple[Json, Json]:
    """Figures, and the same packed. Making new ones for each of a million results would take minutes."""
    made = figures(1e-3 * (1.2 + draw / 3000))
    return made, {name: pack(value) for name, value in made.items()}


def campaign(place: Json, count: int, draws: random.Random) -> Iterator[Json]:
    """`count` results with their ids: a search in which one in ten fails, then the default and four finalists."""
    packed = {name: pack(value) for name, value in place.items()}
    for index in draws.sample(range(100, CONFIGURATIONS), count - 5):
        one = result(configuration(index), None)
        plain, quick = ({}, {}) if draws.random() < 0.1 else pooled(draws.randrange(30_000))
        one |= {"status": "ok"} if plain else {}
        yield one | plain | {"id": result_id(packed, one | quick)}
    finalists = [0, 1, *draws.sample(range(2, 100), 3)]
    times = [5e-3, 1e-3, 1.05e-3, 1.1e-3, 1.15e-3]
    for one in trial((configuration(n), t * draws.uniform(0.98, 1.02)) for n, t in zip(finalists, times, strict=True)):
        yield one | {"id": result_id(packed, one)}


def add_own(store: Path, place: Json, results: Iterable[Json]) -> list[str]:
    """Adds results to a store that exists, as if they had been measured there. Returns their ids."""
    columns = [*PLAIN, "id", "measured_at", "reason", "config", "samples", "metrics"]
    ids = []

    def row(one: Json) -> list[object]:
        shared = {name: value for name, value in one.items() if name != "reason"}
        one = {"reason": "", "id": one.get("id") or result_id(place, shared)} | one
        ids.append(one["id"])
        return [one[name] for name in columns[:-3]] + [text(one[name]) for name in columns[-3:]]

    with closing(sqlite3.connect(store, timeout=60)) as database, database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -400000")
        (key,) = database.execute(
            f"INSERT INTO contexts ({', '.join(place)}) VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET program = program RETURNING context",
            [text(value) if isinstance(value, dict) else value for value in place.values()],
        ).fetchone()
        insert = f"INSERT INTO results (context, {', '.join(columns)}) VALUES ({key}{', ?' * len(columns)})"
        database.executemany(insert, map(row, results))
    return ids

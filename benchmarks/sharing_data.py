"""Made-up results that a server accepts, and ways to put them into stores. The sharing tests use them too."""

import functools
import hashlib
import itertools
import json
import random
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from pages_crowd import VALUES, text
from sharing_wire import Json, Key, pack, result_id

PARAMETERS = VALUES | {"STAGES": list(range(16))}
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


COLUMNS = ["id", "config", "status", "samples", "metrics", "measured_at", *list(PLAIN)[1:], "reason"]
Row = tuple[object, ...]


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


def row_of(place: Json, one: Json) -> Row:
    whole = one | {"id": result_id(place, one), "reason": ""}
    return tuple(text(whole[name]) if isinstance(whole[name], dict) else whole[name] for name in COLUMNS)


# A million results take minutes to make one by one, so a search is put together from pieces that are ready as text
# and packed.


@functools.cache
def halves(first: int, last: int) -> list[tuple[str, bytes]]:
    """Every setting of some of the parameters, without the brackets or the count."""
    names = sorted(PARAMETERS)[first:last]
    settings = [dict(zip(names, one, strict=True)) for one in itertools.product(*map(PARAMETERS.__getitem__, names))]
    return [(text(one)[1:-1], pack(one)[1:]) for one in settings]


@functools.cache
def outcome(draw: int) -> tuple[list[str], tuple[bytes, ...]]:
    """One in ten is a failure."""
    made = result({}, 1e-3 * (1.2 + draw / 3000) if draw % 10 else None)
    texts = [made["status"], text(made["samples"]), text(made["metrics"])]
    return texts, tuple(pack(made[name]) for name in ("metrics", "samples", "status"))


def campaign(place: Json, count: int, draws: random.Random) -> Iterator[Row]:
    """A search of distinct configurations, then a trial of the default and four finalists."""
    holes = dict.fromkeys(["config", "measured_at", "metrics", "samples", "status"], b"<hole>")
    record = {name: value for name, value in (place | PLAIN | holes).items() if name != "dataset"}
    mould = pack(record).replace(b"%", b"%%").replace(b"<hole>", b"%b")
    lefts, rights, rest = halves(0, 4), halves(4, 9), [*list(PLAIN.values())[1:], ""]
    for index in draws.sample(range(100, len(lefts) * len(rights)), count - 5):
        left, right, now = lefts[index // len(rights)], rights[index % len(rights)], next(CLOCK)
        texts, packed = outcome(draws.getrandbits(14))
        filled = mould % (b"\x89" + left[1] + right[1], b"\xcf" + now.to_bytes(8, "big"), *packed)
        yield hashlib.blake2b(filled, digest_size=16).hexdigest(), f"{{{left[0]},{right[0]}}}", *texts, now, *rest
    finalists = [json.loads(f"{{{lefts[0][0]},{rights[n][0]}}}") for n in (0, 1, *draws.sample(range(2, 100), 3))]
    times = [time * draws.uniform(0.98, 1.02) for time in (5e-3, 1e-3, 1.05e-3, 1.1e-3, 1.15e-3)]
    yield from (row_of(place, one) for one in trial(zip(finalists, times, strict=True)))


def batch_text(key: Key, place: Json, rows: list[Row]) -> str:
    heading = key.batch(place, [{"id": row[0]} for row in rows])
    del heading["results"]
    results = ",".join(
        '{{"id":"{}","config":{},"status":"{}","samples":{},"metrics":{},"measured_at":{},'.format(*row[:6])
        + other_members(row[6:-1])
        for row in rows
    )
    return f'{text(heading)[:-1]},"results":[{results}]}}'


@functools.lru_cache
def other_members(values: Row) -> str:
    return text(dict(zip(COLUMNS[6:-1], values, strict=True)))[1:]


def add_rows(store: Path, place: Json, rows: Iterable[Row]) -> None:
    """Adds them to a store that exists, as if they had been measured there."""
    with closing(sqlite3.connect(store, timeout=60)) as database, database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -400000")
        (key,) = database.execute(
            f"INSERT INTO contexts ({', '.join(place)}) VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET program = program RETURNING context",
            [text(value) if isinstance(value, dict) else value for value in place.values()],
        ).fetchone()
        insert = f"INSERT INTO results (context, {', '.join(COLUMNS)}) VALUES ({key}{', ?' * len(COLUMNS)})"
        database.executemany(insert, rows)


def add_own(store: Path, place: Json, results: Iterable[Json]) -> list[str]:
    """The same for results. Returns their ids."""
    rows = [row_of(place, one) for one in results]
    add_rows(store, place, rows)
    return [str(row[0]) for row in rows]

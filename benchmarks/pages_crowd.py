"""A made-up crowd, written straight into a store, and a server to show it. The browser tests use them too."""

import json
import math
import random
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Config = dict[str, Any]
VALUES = {
    "WG_X": [4, 8, 16, 32, 64, 128, 256],
    "WG_Y": [1, 2, 4, 8, 16],
    "TILE": [1, 2, 3, 4, 6, 8],
    "VECTOR": [1, 2, 4, 8],
    "UNROLL": [1, 2, 4, 8, 16],
    "LOCAL": [0, 1],
    "PAD": [0, 1, 2, 3],
    "IDLE": [0, 1, 2, 3, 4],
}
DEFAULT = {name: values[0] for name, values in VALUES.items()}


def text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True, ensure_ascii=False)


def seconds(config: Config, device: int) -> float:
    """Each device likes another work-group size. IDLE does nothing."""
    misfit = 0.09 * (math.log2(config["WG_X"] * config["WG_Y"]) - 6 - device % 3) ** 2
    misfit += 0.12 * math.log2(config["TILE"] / 4) ** 2 + 0.05 * math.log2(config["VECTOR"] / 4) ** 2
    misfit += 0.1 * (1 - config["LOCAL"]) + 0.01 * config["PAD"] + 0.1 / config["UNROLL"]
    return 1e-3 * (1 + 0.6 * device) * math.exp(misfit / 2)


class Crowd:
    """Adds results to a store that exists. A context manager: it commits when it ends."""

    def __init__(self, store: Path) -> None:
        self.database = sqlite3.connect(store)
        self.database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -400000")
        self.random = random.Random(self.database.execute("SELECT count(*) FROM results").fetchone()[0])
        self.clock = 1_790_000_000_000_000

    def __enter__(self) -> "Crowd":
        return self

    def __exit__(self, *_: object) -> None:
        self.database.commit()
        self.database.close()

    def context(self, program: str, contributor: int, device: str, /, **changes: Any) -> int:
        source = f"{random.Random(contributor).getrandbits(256):064x}"
        nickname = changes.pop("nickname", f"volunteer-{contributor}")
        platform = {"kind": "gpu", "vendor": "Example", "device": device, "reported_name": device}
        row = {
            "program": program,
            "fingerprint": f"{random.Random(program).getrandbits(128):032x}",
            "dataset": "",
            "dataset_hash": "",
            "sizes": text({"n": 1024}),
            "platform": text({**platform, "driver": "OpenCL 3.0, 24.1", "compute_units": 32, "settings": ""}),
            "origin": "pulled",
            "source": source,
            **changes,
        }
        self.database.execute("INSERT OR IGNORE INTO contributors (source, nickname) VALUES (?, ?)", (source, nickname))
        insert = f"INSERT INTO contexts ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self.database.execute(insert, list(row.values())).lastrowid or 0

    def result(self, context: int, config: Config, time: float, trial: str = "", **changes: Any) -> str:
        """Returns its id. `changes` are columns of the results table."""
        times = [time * (1 + 0.03 * self.random.expovariate(1)) for _ in range(15 if trial else 5)]
        middle = sorted(times)[len(times) // 2]
        metrics = {"time": middle, "time_min": min(times), "time_expected": middle}
        metrics["time_variation"] = max(times) / min(times) - 1
        metrics["energy"] = time**0.6 * (2 + config.get("VECTOR", 1) + 0.04 * config.get("WG_X", 1)) + min(times)
        works = changes.get("status", "ok") == "ok"
        self.clock += self.random.randrange(100_000, 900_000)
        row = {
            "id": f"{self.random.getrandbits(128):032x}",
            "context": context,
            "config": text(config),
            "status": "ok",
            "reason": "",
            "samples": f'{{"time":{times}}}'.replace(" ", "") if works else "{}",
            "metrics": text(metrics) if works else "{}",
            "stage": "confirmation" if trial else "search",
            "stopped_early": 0,
            "deadline": 0,
            "verified": int(works),
            "reference": "",
            "trial": trial,
            "baseline": 0,
            "measured_at": self.clock,
            **changes,
        }
        insert = f"INSERT INTO results ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        self.database.execute(insert, list(row.values()))
        return str(row["id"])

    def campaign(self, context: int, count: int, device: int = 0) -> None:
        """`count` results: a search of distinct configurations, then a trial of three finalists and the default."""
        speed = self.random.uniform(0.95, 1.1)
        for index in self.random.sample(range(1, math.prod(map(len, VALUES.values()))), count - 4):
            config = {}
            for name, values in VALUES.items():
                index, place = divmod(index, len(values))
                config[name] = values[place]
            if config["WG_X"] * config["WG_Y"] > 1024:
                self.result(context, config, 1, status="launch_failed")
            else:
                self.result(context, config, speed * seconds(config, device))
        trial = f"{self.random.getrandbits(128):032x}"
        winner = {**DEFAULT, "WG_X": 16 << device % 3, "WG_Y": 4, "TILE": 4, "VECTOR": 4, "UNROLL": 16, "LOCAL": 1}
        self.result(context, DEFAULT, speed * seconds(DEFAULT, device), trial, baseline=1)
        for config in (winner, {**winner, "TILE": 2}, {**winner, "VECTOR": 1, "IDLE": self.random.randrange(5)}):
            self.result(context, config, 0.97 * speed * seconds(config, device), trial)


@contextmanager
def serving(binary: str, store: Path, *options: str) -> Iterator[tuple[str, int]]:
    """The address and the process id of a server on loopback, which makes the store if there is none."""
    command = [binary, "serve", "--store", str(store), "--listen", "127.0.0.1:0", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield json.loads(server.stdout.readline())["url"], server.pid
        finally:
            server.terminate()


def own_campaign(binary: str, folder: Path, count: int) -> list[str]:
    """Writes a program with a store of `count` results of one's own, and returns the arguments that name them."""
    program = folder / "blur.json"
    program.write_text(json.dumps({"name": "blur", "parameters": VALUES, "run": ["true"]}))
    arguments = [str(program), "--store", str(folder / "own.db")]
    subprocess.run([binary, "run", *arguments], check=True, capture_output=True)
    with Crowd(folder / "own.db") as crowd:
        crowd.database.execute("DELETE FROM results")
        crowd.campaign(1, count)
    return arguments

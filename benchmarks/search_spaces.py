"""Recorded spaces, and the score of a search on them. The same scoring serves Paretune and its peers."""

import csv
import itertools
import math
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

Config = tuple[int, ...]
Times = tuple[float, ...]


@dataclass(frozen=True)
class Space:
    """One time for each objective and configuration. A failure takes for ever."""

    name: str
    parameters: tuple[str, ...]
    times: dict[Config, Times]

    @property
    def kernel(self) -> str:
        return self.name.split("-")[0]

    @cached_property
    def values(self) -> dict[str, list[int]]:
        columns = zip(*self.times, strict=True)
        return {name: sorted(set(column)) for name, column in zip(self.parameters, columns, strict=True)}

    @cached_property
    def optima(self) -> Times:
        return tuple(min(column) for column in zip(*self.times.values(), strict=True))

    @cached_property
    def whole_volume(self) -> float:
        return self.volume(list(self.times))

    def volume(self, configs: Sequence[Config]) -> float:
        """What `configs` dominate, in speeds relative to each objective's optimum: a length or an area."""
        speeds = ([best / time for best, time in zip(self.optima, self.times[c], strict=True)] for c in configs)
        area = height = 0.0
        for width, *rest in sorted(speeds, reverse=True):
            top = max(height, math.prod(rest))
            area, height = area + width * (top - height), top
        return area

    def regret(self, configs: Sequence[Config]) -> float:
        """1 - optimum / best time for one objective, and the share of missing hypervolume for two."""
        return 1 - self.volume(configs) / self.whole_volume

    def write(self, path: Path) -> Path:
        """As `paretune simulate` reads it. A second objective is the metric `other_ms`."""
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*self.parameters, "time_ms", "status", *["other_ms"] * (len(self.optima) - 1)])
            for config, times in self.times.items():
                ok = math.isfinite(sum(times))
                cells = [time if ok else "" for time in times]
                writer.writerow([*config, cells[0], "ok" if ok else "launch_failed", *cells[1:]])
        return path


def read_space(path: Path) -> Space:
    with path.open(newline="") as file:
        reader = csv.DictReader(file)
        parameters = tuple(itertools.takewhile(lambda name: name != "time_ms", reader.fieldnames or ()))
        times: dict[Config, Times] = {
            tuple(int(row[name]) for name in parameters): (float(row["time_ms"] or math.inf),) for row in reader
        }
    return Space(path.stem, parameters, times)


def shared_spaces() -> list[Space]:
    paths = sorted(Path(os.environ.get("PARETUNE_TEST_DATA", ""), "spaces").glob("*.csv"))
    if not paths:
        sys.exit("set PARETUNE_TEST_DATA to a folder that holds spaces/*.csv")
    return [read_space(path) for path in paths]


def device_pairs(spaces: Sequence[Space]) -> list[Space]:
    """Each kernel's times on every two of its devices, as two objectives. Failing on either is failing."""
    pairs = []
    for left, right in itertools.combinations(spaces, 2):
        if left.kernel == right.kernel:
            both = {c: times + right.times[c] for c, times in left.times.items() if c in right.times}
            times = {c: pair if math.isfinite(sum(pair)) else (math.inf,) * 2 for c, pair in both.items()}
            pairs.append(Space(f"{left.name}+{right.name.partition('-')[2]}", left.parameters, times))
    return pairs

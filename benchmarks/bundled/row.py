"""What a bundled program contributes to the table that benchmarks/bundled.py prints.

Each program has a module of its own name here, with a function `rows(folder: Path, build: Path) -> list[Row]`.
`build` holds the executables. `folder` is kept between runs, for inputs that both sides read: make them from a fixed
seed, since tuning results are keyed by their content.
"""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    """What a user would otherwise call."""

    name: str
    # Does the same work on all cores, and gives the row's metric. It is called once a round, after one warming call.
    measure: Callable[[], float]


@dataclass(frozen=True)
class Row:
    # The work, in a few words: "512 x 512 x 512".
    case: str
    # For `paretune tune` and `paretune run`: --dataset, --size and the like.
    options: Sequence[str] = ()
    # The fastest is reported.
    peers: Sequence[Peer] = ()
    # The program's first objective. Any but `time` is a rate, of which more is better.
    metric: str = "time"
    # How many configurations to try.
    budget: int = 30


def timed(action: Callable[[], object], repeats: int = 1) -> Callable[[], float]:
    """A `measure` that gives the median seconds of `action`."""

    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return lambda: statistics.median(once() for _ in range(repeats))

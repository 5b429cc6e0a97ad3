"""Times `paretune learn` against scikit-learn's decision trees on generated scheduling problems.

Both read the same CSV file, cross-validate trees up to depth 5 on all cores, and fit the final tree. Paretune is timed
as a whole process, and also tries products of features and power laws, and chooses among them inside each fold.
scikit-learn is timed with its modules loaded, and its points are weighted by what a wrong choice costs. It grows one
tree of depth 5 for each fold; on few points it is also timed choosing the depth inside each fold, as Paretune does.
Needs `pip install scikit-learn`.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier

Array = NDArray[np.float64]
FEATURES = 5
DEPTH = 5
MOST_FOR_REPEATS = 2000


def offload(a: Array, b: Array, c: Array) -> list[Array]:
    """A matrix product on the host, or on a device that has to be sent the matrices."""
    return [a * b * c * 1e-10 + 1e-6, a * b * c * 5e-12 + (a * b + b * c + a * c) * 1e-9 + 1e-4]


def convolution(a: Array, b: Array, c: Array) -> list[Array]:
    """Direct, separable or by FFT, with a mask of `c` elements."""
    return [a * b * c * 1e-9, (12 * a * b * np.sqrt(c) + 1e5) * 1e-9, (20 * a * b * np.log2(a * b) + 3e6) * 1e-9]


def caches(a: Array, b: Array, c: Array) -> list[Array]:
    """Steps along single features, which is what plain trees are best at."""
    return [c * np.where((a > 100) & (a < 900), 1, 1.6), c * np.where(b > 500, 1.1, 1.4), c * 1.3]


def write_problem(file: Path, law: Callable[[Array, Array, Array], list[Array]], points: int, seed: int) -> None:
    """Two of the features are idle, and the times have 3% of noise."""
    random = np.random.default_rng(seed)
    features = np.round(2 ** random.uniform(3, 12, (points, FEATURES)))
    times = np.column_stack(law(features[:, 0], features[:, 1], features[:, 2]))
    times *= np.exp(random.normal(0, 0.03, times.shape))
    names = [f"x{n}" for n in range(FEATURES)] + [f"time_{n}" for n in range(times.shape[1])]
    np.savetxt(file, np.hstack([features, times]), fmt="%.6g", delimiter=",", header=",".join(names), comments="")


def with_scikit_learn(file: Path, chooses_depth: bool) -> tuple[float, int]:
    """The held-out time lost, and the final tree's stored numbers."""
    table = np.loadtxt(file, delimiter=",", skiprows=1)
    features, times = table[:, :FEATURES], table[:, FEATURES:]
    ordered = np.sort(times, axis=1)
    labels = times.argmin(axis=1)
    weights = np.log(ordered[:, 1] / ordered[:, 0]) * (1 + ordered[:, 0] / ordered[:, 0].mean())

    def fit(rows: NDArray[np.intp]) -> DecisionTreeClassifier:
        tree = DecisionTreeClassifier(max_depth=DEPTH, random_state=0)
        if not chooses_depth:
            return tree.fit(features[rows], labels[rows], weights[rows])
        search = GridSearchCV(tree, {"max_depth": range(1, DEPTH + 1)}, cv=5)
        return search.fit(features[rows], labels[rows], sample_weight=weights[rows]).best_estimator_

    deals = 5 if len(table) <= MOST_FOR_REPEATS else 1
    folds = [fold for deal in range(deals) for fold in KFold(10, shuffle=True, random_state=deal).split(table)]
    # Threads only slow small fits down.
    with ThreadPoolExecutor(cpu_count() if deals == 1 else 1) as pool:
        *trees, final = pool.map(fit, [training for training, _ in folds] + [np.arange(len(table))])
    total = sum(times[rows, tree.predict(features[rows])].sum() for tree, (_, rows) in zip(trees, folds, strict=True))
    return float(total / deals / ordered[:, 0].sum() - 1), int(2 * final.tree_.node_count - final.get_n_leaves())


def with_paretune(paretune: Path, file: Path, *options: str) -> tuple[float, int]:
    selector = json.loads(subprocess.check_output([paretune, "learn", file, "--json", *options]))["selectors"][0]
    return selector["held_out"]["time_lost"], selector["numbers"]


def cell(repeats: int, tool: Callable[..., tuple[float, int]], *arguments: object) -> str:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        lost, numbers = tool(*arguments)
        seconds.append(time.perf_counter() - start)
    return f"{min(seconds) * 1e3:.0f} ms, {lost:.2%}, {numbers}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paretune", type=Path, default=Path(__file__).parent.parent / "build/paretune")
    parser.add_argument("--points", type=int, nargs="+", default=[500, 100_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| problem | points | scikit-learn, depth 5 | scikit-learn, depth chosen | `learn --model tree` | `learn` |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "times.csv"
        for points in options.points:
            for law in (offload, convolution, caches):
                write_problem(file, law, points, options.seed)
                cells = [
                    cell(options.repeats, with_scikit_learn, file, False),
                    cell(1, with_scikit_learn, file, True) if points <= MOST_FOR_REPEATS else "",
                    cell(options.repeats, with_paretune, options.paretune, file, "--model", "tree"),
                    cell(options.repeats, with_paretune, options.paretune, file),
                ]
                print(f"| {law.__name__} | {points:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

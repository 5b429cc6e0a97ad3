"""Compares `kmeans` and `pca` with scikit-learn's answers, and measures how well two unequal devices share k-means.

Needs `pip install numpy scikit-learn`, and for the sharing PoCL and two cores.
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from points import blobs, correlated, run_host
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

ITERATIONS = 10


def variants(points: Any) -> dict[str, Any]:
    return {"floats": points, "floats + 1000": points + 1000, "doubles + 1e9": points.astype(np.float64) + 1e9}


def compare_kmeans(build: Path, folder: Path, points: Any) -> dict[str, float]:
    """Against scikit-learn in double precision, from the same centres."""
    data, start, found = folder / "data.npy", folder / "start.npy", folder / "centres.npy"
    np.save(data, points)
    run_host(build / "paretune-kmeans", data, "--iterations", 0, "-o", start)
    options = ["--start", start, "--iterations", ITERATIONS, "--tolerance", 0, "-o", found]
    inertia = run_host(build / "paretune-kmeans", data, *options)["inertia"]
    model = KMeans(125, init=np.load(start), n_init=1, max_iter=ITERATIONS, tol=0).fit(points.astype(np.float64))
    gaps = np.linalg.norm(np.load(found) - model.cluster_centers_, axis=1) / np.sqrt(model.inertia_ / len(points))
    return {"median centre": np.median(gaps), "worst centre": gaps.max(), "inertia": abs(inertia / model.inertia_ - 1)}


def compare_pca(build: Path, folder: Path, points: Any) -> dict[str, float]:
    """Against scikit-learn's full SVD in double precision."""
    data, components, variances = folder / "data.npy", folder / "components.npy", folder / "variances.npy"
    np.save(data, points)
    run_host(build / "paretune-pca", data, "-o", components, "--variances", variances)
    model = PCA(svd_solver="full").fit(points.astype(np.float64))
    gaps = np.linalg.norm(np.load(components) - model.components_, axis=1)
    ratios = np.load(variances).ravel() / model.explained_variance_
    return {"median component": np.median(gaps), "worst component": gaps.max(), "worst variance": abs(ratios - 1).max()}


def agreement(build: Path, folder: Path) -> None:
    cases = [
        ("kmeans", compare_kmeans, blobs(200_000, 3, 125, 0.03), 0.05),
        ("pca", compare_pca, correlated(200_000, 64), 1e-3),
    ]
    for program, compare, points, limit in cases:
        for name, variant in variants(points).items():
            errors = compare(build, folder, variant)
            print(f"{program}, {name}:", ", ".join(f"{what} {error:.1e}" for what, error in errors.items()), flush=True)
            if not all(error < limit for error in errors.values()):
                raise SystemExit("that is too far from scikit-learn")


def sharing(build: Path, folder: Path, rounds: int) -> None:
    """PoCL's two devices get a core each. Narrow vectors make the second the slower one."""
    data = folder / "data.npy"
    np.save(data, blobs(4_000_000, 3, 125, 0.03))
    env = os.environ | {"POCL_DEVICES": "basic pthread", "POCL_MAX_PTHREAD_COUNT": "1"}
    fast, slow = ["--device", "0"], ["--device", "1:LANES=4"]
    teams = {
        "fast alone": fast,
        "slow alone": slow,
        "adaptive chunks": fast + slow,
        "uniform, 16 MiB": [*fast, *slow, "--chunks", "uniform"],
        "uniform, 1 MiB": [*fast, *slow, "--chunks", "uniform", "--chunk", "1024"],
    }
    command = [build / "paretune-kmeans", data, "--iterations", 4, "--tolerance", 0]
    runs = [{name: run_host(*command, *team, env=env) for name, team in teams.items()} for _ in range(rounds)]

    def median(name: str, metric: str) -> float:
        return statistics.median(run[name][metric] for run in runs)

    summed = median("fast alone", "rows_per_s") + median("slow alone", "rows_per_s")
    print("| devices and chunks | million rows a second | of the sum | first device's share | idle |")
    print("|---|--:|--:|--:|--:|")
    for name in teams:
        rate, idle = median(name, "rows_per_s"), median(name, "idle_time") / median(name, "time")
        print(f"| {name} | {rate / 1e6:.1f} | {rate / summed:.0%} | {median(name, 'share_0'):.0%} | {idle:.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["agreement", "sharing"])
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.what == "agreement":
            agreement(arguments.build, Path(folder))
        else:
            sharing(arguments.build, Path(folder), arguments.rounds)


if __name__ == "__main__":
    main()

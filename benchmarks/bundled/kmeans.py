"""`kmeans` beside scikit-learn, for the same ten iterations from the same centres."""

from pathlib import Path

import numpy as np
from points import blobs, run_host
from row import Peer, Row, timed
from sklearn.cluster import KMeans

ITERATIONS = 10


def rows(folder: Path, build: Path) -> list[Row]:
    points = blobs(1_000_000, 3, 125, 0.03)
    file, start = folder / "kmeans.npy", folder / "kmeans_start.npy"
    if not start.exists():
        np.save(file, points)
        run_host(build / "paretune-kmeans", file, "--iterations", 0, "-o", start)
    model = KMeans(125, init=np.load(start), n_init=1, max_iter=ITERATIONS, tol=0)

    def fit() -> None:
        assert model.fit(points).n_iter_ == ITERATIONS

    peers = [Peer("scikit-learn `KMeans`", timed(fit))]
    return [Row(f"1,000,000 x 3, k = 125, {ITERATIONS} iterations", ["--dataset", str(file)], peers, budget=30)]

"""`pca` beside scikit-learn, whose quickest solver for tall data also forms the covariance matrix."""

from pathlib import Path

import numpy as np
from points import correlated
from row import Peer, Row, timed
from sklearn.decomposition import PCA


def rows(folder: Path, build: Path) -> list[Row]:
    points = correlated(500_000, 64)
    file = folder / "pca.npy"
    if not file.exists():
        np.save(file, points)
    model = PCA(svd_solver="covariance_eigh")
    peers = [Peer("scikit-learn `PCA`", timed(lambda: model.fit(points), 3))]
    return [Row("500,000 x 64", ["--dataset", str(file)], peers, budget=30)]

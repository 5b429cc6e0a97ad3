"""Data for `kmeans` and `pca`, and a way to run their hosts."""

import json
import subprocess
from typing import Any

import numpy as np


def blobs(rows: int, width: int, clusters: int, spread: float) -> Any:
    random = np.random.default_rng(width)
    centres = random.random((clusters, width), np.float32)
    return centres[random.integers(clusters, size=rows)] + spread * random.standard_normal((rows, width), np.float32)


def correlated(rows: int, width: int) -> Any:
    """Its deviations fall from 10 to 0.1, along directions that mix all the columns."""
    random = np.random.default_rng(width)
    rotation = np.linalg.qr(random.standard_normal((width, width)))[0]
    mixing = np.geomspace(10, 0.1, width)[:, None] * rotation
    return random.standard_normal((rows, width), np.float32) @ mixing.astype(np.float32) + 1


def run_host(*command: object, env: dict[str, str] | None = None) -> dict[str, float]:
    """The metrics that it prints."""
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    metrics: dict[str, float] = json.loads(done.stdout.splitlines()[-1])
    return metrics

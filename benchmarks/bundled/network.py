"""network beside scikit-learn's MLPClassifier: the same dense model, samples and accuracy bound."""

import gzip
import json
import struct
import time
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from row import Peer, Row
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

FASHION = Path("/usr/share/datasets/fashion-mnist")
HIDDEN = 256
RATE = 0.05
LEAST_ACCURACY = 0.8
# The batches that the tuner may choose from.
BATCHES = (64, 128, 256, 512)


def first_samples(name: str, count: int, folder: Path) -> NDArray[np.uint8]:
    """The start of one of Fashion-MNIST's files, which is also written to the folder."""
    with gzip.open(FASHION / f"{name}.gz") as file:
        magic = file.read(4)
        axes = struct.unpack(f">{magic[3]}I", file.read(4 * magic[3]))[1:]
        numbers = file.read(count * int(np.prod(axes)))
    (folder / name).write_bytes(magic + struct.pack(f">{magic[3]}I", count, *axes) + numbers)
    return np.frombuffer(numbers, np.uint8).reshape(count, -1)


def rows(folder: Path, build: Path) -> list[Row]:
    data = folder / "fashion-part"
    data.mkdir(exist_ok=True)
    taught = first_samples("train-images-idx3-ubyte", 20_000, data).astype(np.float32)
    unseen = first_samples("t10k-images-idx3-ubyte", 2_000, data).astype(np.float32)
    taught, unseen = ((samples - taught.mean()) / taught.std() for samples in (taught, unseen))
    taught_labels = first_samples("train-labels-idx1-ubyte", len(taught), data).ravel()
    unseen_labels = first_samples("t10k-labels-idx1-ubyte", len(unseen), data).ravel()
    graph = folder / "fashion-mlp.json"
    layers = [{"type": "dense", "units": HIDDEN, "activation": "relu"}, {"type": "dense"}]
    graph.write_text(json.dumps({"data": data.name, "layers": layers, "training": {"epochs": 1, "rate": RATE}}))

    def rate_at(batch: int) -> float:
        # Its rate cannot fall evenly to zero, so it gets our mean rate.
        model = MLPClassifier(
            (HIDDEN,), solver="sgd", batch_size=batch, learning_rate_init=RATE / 2, max_iter=1, random_state=1
        )
        model.set_params(alpha=0, nesterovs_momentum=False)
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            start = time.perf_counter()
            model.fit(taught, taught_labels)
            seconds = time.perf_counter() - start
        return len(taught) / seconds if model.score(unseen, unseen_labels) >= LEAST_ACCURACY else 0

    return [
        Row("CNN on glyphs", metric="samples_per_s"),
        Row(
            "784-256-10 on Fashion-MNIST",
            ["--dataset", str(graph), "--size", f"least_accuracy={LEAST_ACCURACY}"],
            [Peer("scikit-learn", lambda: max(map(rate_at, BATCHES)))],
            metric="samples_per_s",
        ),
    ]

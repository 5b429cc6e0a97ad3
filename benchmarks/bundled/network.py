"""network beside PyTorch and scikit-learn: the same model, samples and accuracy bound, each at its best batch size.

Needs Debian's dataset-fashion-mnist, and `pip install torch`.
"""

import gzip
import json
import struct
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from row import Peer, Row
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from torch import nn

FASHION = Path("/usr/share/datasets/fashion-mnist")
GRAPHS = Path(__file__).resolve().parents[2] / "programs/network/graphs"
RATE = 0.05
MOMENTUM = 0.9
# The batches that the tuner may choose from.
BATCHES = (64, 128, 256, 512)

# Trains for one epoch with a batch size, and gives the seconds and the accuracy on unseen samples.
Training = Callable[[int], tuple[float, float]]


def first_samples(name: str, count: int, folder: Path) -> NDArray[np.uint8]:
    """The start of one of Fashion-MNIST's files, which is also written to the folder."""
    with gzip.open(FASHION / f"{name}.gz") as file:
        magic = file.read(4)
        axes = struct.unpack(f">{magic[3]}I", file.read(4 * magic[3]))[1:]
        numbers = file.read(count * int(np.prod(axes)))
    (folder / name).write_bytes(magic + struct.pack(f">{magic[3]}I", count, *axes) + numbers)
    return np.frombuffer(numbers, np.uint8).reshape(count, -1)


class Samples:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        taught = first_samples("train-images-idx3-ubyte", 20_000, folder).astype(np.float32)
        unseen = first_samples("t10k-images-idx3-ubyte", 2_000, folder).astype(np.float32)
        self.taught, self.unseen = ((samples - taught.mean()) / taught.std() for samples in (taught, unseen))
        self.taught_labels = first_samples("train-labels-idx1-ubyte", len(taught), folder).ravel().astype(np.int64)
        self.unseen_labels = first_samples("t10k-labels-idx1-ubyte", len(unseen), folder).ravel().astype(np.int64)


def dense_model() -> tuple[Any, Callable[[Any], Any]]:
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(inplace=True), nn.Linear(256, 10))
    return model, model


def convolutional_model() -> tuple[Any, Callable[[Any], Any]]:
    """With the channels last and pooling before ReLU, which are the same sums in PyTorch's fastest form."""
    model = nn.Sequential(
        *(nn.Conv2d(1, 16, 3), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
        *(nn.Conv2d(16, 32, 3), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
        *(nn.Flatten(), nn.Linear(800, 64), nn.ReLU(inplace=True), nn.Linear(64, 10)),
    ).to(memory_format=torch.channels_last)
    return model, lambda batch: model(batch.view(-1, 28, 28, 1).permute(0, 3, 1, 2))


def recurrent_model() -> tuple[Any, Callable[[Any], Any]]:
    memory, last = nn.LSTM(28, 64, batch_first=True), nn.Linear(64, 10)
    # Its gates start as ours do. With PyTorch's own start it learns less in one epoch.
    with torch.no_grad():
        memory.bias_ih_l0[64:128] = torch.log(1 + 28 * torch.rand(64))
        memory.bias_ih_l0[:64] = -memory.bias_ih_l0[64:128]
    return nn.ModuleList([memory, last]), lambda batch: last(memory(batch.view(-1, 28, 28))[1][0][0])


def with_pytorch(
    make_model: Callable[[], tuple[Any, Callable[[Any], Any]]], samples: Samples, batch: int
) -> tuple[float, float]:
    torch.manual_seed(1)
    model, score = make_model()
    # Our first weights, so that both sides meet the accuracy bound at like batch sizes.
    weights = [weight for weight in model.parameters() if weight.dim() > 1]
    for weight in weights:
        is_rectified = weight is not weights[-1] and not isinstance(model, nn.ModuleList)
        nn.init.kaiming_uniform_(weight, nonlinearity="relu" if is_rectified else "linear")
    descent = torch.optim.SGD(model.parameters(), RATE, MOMENTUM, fused=True)
    taught, labels = torch.from_numpy(samples.taught), torch.from_numpy(samples.taught_labels)
    start = time.perf_counter()
    for step, chosen in enumerate(torch.randperm(len(taught)).split(batch)):
        descent.param_groups[0]["lr"] = RATE * (1 - step * batch / len(taught))
        descent.zero_grad()
        nn.functional.cross_entropy(score(taught.index_select(0, chosen)), labels[chosen]).backward()
        descent.step()
    seconds = time.perf_counter() - start
    with torch.no_grad():
        found = score(torch.from_numpy(samples.unseen)).argmax(1).numpy()
    return seconds, float(np.mean(found == samples.unseen_labels))


def with_scikit_learn(samples: Samples, batch: int) -> tuple[float, float]:
    # Its rate cannot fall evenly to zero, so it gets our mean rate.
    model = MLPClassifier((256,), solver="sgd", batch_size=batch, learning_rate_init=RATE / 2, max_iter=1)
    model.set_params(alpha=0, momentum=MOMENTUM, nesterovs_momentum=False, random_state=1)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        start = time.perf_counter()
        model.fit(samples.taught, samples.taught_labels)
        seconds = time.perf_counter() - start
    return seconds, model.score(samples.unseen, samples.unseen_labels)


@dataclass
class AtBestBatch:
    """A peer's samples a second. The first call, which only warms it, finds the fastest batch that learns enough."""

    train: Training
    count: int
    least_accuracy: float
    batch: int | None = None

    def __call__(self) -> float:
        if self.batch is None:
            self.train(BATCHES[-1])
            outcomes = {batch: self.train(batch) for batch in BATCHES}
            good = [batch for batch in BATCHES if outcomes[batch][1] >= self.least_accuracy]
            self.batch = min(good, key=outcomes.__getitem__)
            return self.count / outcomes[self.batch][0]
        return self.count / self.train(self.batch)[0]


def rows(folder: Path, build: Path) -> list[Row]:
    samples = Samples(folder / "fashion-part")

    def row(case: str, layers: list[dict[str, object]], least_accuracy: float, peers: dict[str, Training]) -> Row:
        graph = folder / f"fashion-{case.lower()}.json"
        training = {"epochs": 1, "rate": RATE, "momentum": MOMENTUM}
        graph.write_text(json.dumps({"data": "fashion-part", "layers": layers, "training": training}))
        return Row(
            f"{case} on Fashion-MNIST",
            ["--dataset", str(graph), "--size", f"least_accuracy={least_accuracy}"],
            [Peer(name, AtBestBatch(train, len(samples.taught), least_accuracy)) for name, train in peers.items()],
            metric="samples_per_s",
            budget=12,
        )

    def bundled(name: str) -> list[dict[str, object]]:
        layers: list[dict[str, object]] = json.loads((GRAPHS / f"{name}.json").read_text())["layers"]
        return layers

    dense_peers: dict[str, Training] = {
        "PyTorch": partial(with_pytorch, dense_model, samples),
        "scikit-learn": partial(with_scikit_learn, samples),
    }
    recurrent_layers: list[dict[str, object]] = [{"type": "lstm", "units": 64}, {"type": "dense"}]
    return [
        row("CNN", bundled("cnn"), 0.8, {"PyTorch": partial(with_pytorch, convolutional_model, samples)}),
        row("MLP", bundled("mlp"), 0.8, dense_peers),
        row("LSTM", recurrent_layers, 0.7, {"PyTorch": partial(with_pytorch, recurrent_model, samples)}),
    ]

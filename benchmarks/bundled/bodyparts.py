"""`bodyparts` against scikit-learn's random forest, on the same images and at about the same accuracy.

scikit-learn needs every feature of every pixel as a matrix, which NumPy computes on all cores. It has a pool of
features, of which a node tries the square root, as is its default; ours tries 64 in each node. Neither side's time
includes decoding the images or drawing the samples.
"""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from row import Peer, Row, timed
from sklearn.ensemble import RandomForestClassifier

Array = np.ndarray[Any, Any]

TRAINING = 54
HELD_OUT = 6
SAMPLES = 256
POOL = 128
FAR = 65535
# No probe of a figure at least a metre away goes further, in pixels.
BORDER = 290
CORES = len(os.sched_getaffinity(0))


def draw_offsets(random: np.random.Generator) -> Array:
    """[probe, axis, feature] in millimetres. As in ours, only half the features use their second probe."""
    offsets = random.uniform(-1000, 1000, (2, 2, POOL)) / 2.0 ** random.integers(0, 4, POOL)
    return offsets.astype(np.float32)


def draw_samples(random: np.random.Generator, depth: Array, parts: Array) -> Array:
    """A quarter background, and the rest shared equally by the parts in view."""
    pixels = [np.flatnonzero((parts == part) & (depth != 0)) for part in range(32)]
    in_view = [part for part in range(1, 32) if len(pixels[part])]
    wanted = np.where(random.random(SAMPLES) < 0.25, 0, random.choice(in_view, SAMPLES))
    return np.array([random.choice(pixels[part]) for part in wanted])


def features(depth: Array, pixels: Array, offsets: Array) -> Array:
    padded = np.pad(np.where(depth == 0, FAR, depth).astype(np.float32), BORDER, constant_values=FAR)
    y, x = np.divmod(pixels, depth.shape[1])
    centres = ((y + BORDER) * padded.shape[1] + x + BORDER).astype(np.float32)[:, None]
    own = padded[y + BORDER, x + BORDER][:, None]
    scales = 285 / np.maximum(own, 1000)

    def probe(rows: slice, offset: Array) -> Array:
        places = centres[rows] + np.rint(scales[rows] * offset[1]) * padded.shape[1] + np.rint(scales[rows] * offset[0])
        return np.asarray(padded.take(places.astype(np.int32), mode="clip"))

    result = np.empty((len(pixels), POOL), np.float32)
    # In pieces that stay in the cache.
    for first in range(0, len(pixels), 1024):
        rows = slice(first, first + 1024)
        result[rows] = probe(rows, offsets[0])
        result[rows, : POOL // 2] -= probe(rows, offsets[1, :, : POOL // 2])
        result[rows, POOL // 2 :] -= own[rows]
    return result


def rows(folder: Path, build: Path) -> list[Row]:
    images = folder / "bodyparts"
    program = build / "paretune-bodyparts"
    if not images.exists():
        (folder / "poses.json").write_text(json.dumps({"images": TRAINING + HELD_OUT, "seed": 77}))
        subprocess.run([program, "generate", images, folder / "poses.json"], check=True)
    depths, parts = (
        [np.asarray(cv2.imread(str(file), cv2.IMREAD_UNCHANGED)) for file in sorted((images / name).iterdir())]
        for name in ("depth", "parts")
    )
    random = np.random.default_rng(1)
    offsets = draw_offsets(random)
    samples = [draw_samples(random, depths[image], parts[image]) for image in range(TRAINING)]
    truth = np.concatenate([parts[image].ravel()[samples[image]] for image in range(TRAINING)])
    forest = RandomForestClassifier(
        3, criterion="entropy", max_depth=16, min_samples_split=24, bootstrap=False, n_jobs=CORES, random_state=1
    )
    pool = ThreadPoolExecutor(CORES)

    def train() -> None:
        matrices = pool.map(lambda image: features(depths[image], samples[image], offsets), range(TRAINING))
        forest.set_params(n_jobs=CORES).fit(np.concatenate(list(matrices)), truth).set_params(n_jobs=1)

    def label(image: int) -> Array:
        pieces = np.array_split(np.arange(depths[image].size), CORES)
        labels = pool.map(lambda pixels: forest.predict(features(depths[image], pixels, offsets)), pieces)
        return np.concatenate(list(labels))

    train()
    held_out = range(TRAINING, TRAINING + HELD_OUT)
    labels = np.concatenate([label(image) for image in held_out])
    known = np.concatenate([np.where(depths[image] == 0, 0, parts[image]).ravel() for image in held_out])
    theirs = np.mean([np.mean(labels[known == part] == part) for part in np.unique(known)[1:]])
    command: list[str | Path] = [program, "benchmark", images, "--depth", "16", "--samples", str(SAMPLES)]
    ours = json.loads(subprocess.run(command, check=True, capture_output=True).stdout.splitlines()[-1])["accuracy"]
    assert ours > theirs - 0.01, f"our accuracy is {ours:.3f} and scikit-learn's {theirs:.3f}"

    training, labelling = timed(train), timed(lambda: label(TRAINING), 5)
    return [
        Row(case, ["--dataset", str(images), "--maximize", metric], [Peer("scikit-learn", measure)], metric, budget=12)
        for case, metric, measure in (
            (f"train on {TRAINING} images", "images_per_s", lambda: TRAINING / training()),
            ("label 320 x 240", "fps", lambda: 1 / labelling()),
        )
    ]

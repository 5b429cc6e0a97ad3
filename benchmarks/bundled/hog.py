"""`hog` beside OpenCV's HOGDescriptor, with the same block, bins and window. OpenCV also normalises the 8 bins."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from day import read_day
from row import Peer, Row, timed

SIDE = 64
BLOCKS = 128


def rows(folder: Path, build: Path) -> list[Row]:
    pixels = read_day(folder, build)
    corners = np.random.default_rng(0).integers(0, min(pixels.shape) - SIDE, (BLOCKS, 2))
    block = (SIDE, SIDE)
    descriptor = cv2.HOGDescriptor(block, block, block, block, 8, 1, SIDE / 2, 0, 0.2, False, 64, True)

    # Given `locations`, OpenCV takes the whole picture's gradient. It is quicker on the blocks cut out and stacked.
    def describe(some: Any) -> Any:
        return descriptor.compute(np.vstack([pixels[y : y + SIDE, x : x + SIDE] for x, y in some]), block)

    assert describe(corners).size == BLOCKS * 8
    parts = np.array_split(corners, len(os.sched_getaffinity(0)))
    pool = ThreadPoolExecutor(len(parts))
    peers = [
        Peer("OpenCV `HOGDescriptor`", timed(lambda: describe(corners), 15)),
        Peer("OpenCV `HOGDescriptor`, a thread a core", timed(lambda: list(pool.map(describe, parts)), 15)),
    ]
    return [Row(f"{BLOCKS} blocks of {SIDE} x {SIDE}", peers=peers, budget=60)]

"""`histogram` beside OpenCV and NumPy."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from day import read_day
from row import Peer, Row, timed


def count(pixels: Any) -> Any:
    return cv2.calcHist([pixels], [0], None, [256], [0, 256])


def rows(folder: Path, build: Path) -> list[Row]:
    pixels = read_day(folder, build)
    bands = np.array_split(pixels, len(os.sched_getaffinity(0)))
    pool = ThreadPoolExecutor(len(bands))
    peers = [
        Peer("OpenCV `calcHist`", timed(lambda: count(pixels), 51)),
        Peer("OpenCV `calcHist`, a thread a core", timed(lambda: sum(pool.map(count, bands)), 51)),
        Peer("NumPy `bincount`", timed(lambda: np.bincount(pixels.ravel(), minlength=256), 5)),
    ]
    return [Row("1536 x 1536", peers=peers, budget=60)]

"""`filter` beside OpenCV's threshold, on pixels of the same 32 bits."""

from pathlib import Path

import cv2
import numpy as np
from day import read_day
from row import Peer, Row, timed

PASSES = 100


def rows(folder: Path, build: Path) -> list[Row]:
    pixels = read_day(folder, build).astype(np.float32)
    out = np.empty_like(pixels)

    def passes() -> None:
        for _ in range(PASSES):
            cv2.threshold(pixels, 100, 255, cv2.THRESH_BINARY, out)

    return [Row(f"1536 x 1536, {PASSES} passes", peers=[Peer("OpenCV `threshold`", timed(passes, 3))])]

"""`hog-host` does the work of `hog` on one core, so its peer is OpenCV on one thread."""

from dataclasses import replace
from pathlib import Path

import hog
from row import Row


def rows(folder: Path, build: Path) -> list[Row]:
    return [replace(row, peers=row.peers[:1]) for row in hog.rows(folder, build)]

"""`kfusion` has no peer here: OpenCV's packages are built without its KinFu."""

from pathlib import Path

from row import Row


def rows(folder: Path, build: Path) -> list[Row]:
    return [Row("40 frames, within 5 cm", metric="fps")]

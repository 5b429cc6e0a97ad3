"""The bundled picture `day`, for peers."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cv2


def read_day(folder: Path, build: Path) -> Any:
    """Its 8-bit grey pixels, which a command program is given as a PGM file."""
    picture = folder / "day.pgm"
    if not picture.exists():
        with tempfile.TemporaryDirectory() as scratch:
            program = {"parameters": {"ONLY": [1]}, "dataset": "day", "run": ["cp", "{dataset}", str(picture)]}
            Path(scratch, "program.json").write_text(json.dumps(program))
            command = [str(build / "paretune"), "run", scratch, "--store", f"{scratch}/store.db"]
            subprocess.run(command, check=True, capture_output=True)
    return cv2.imread(str(picture), cv2.IMREAD_GRAYSCALE)

"""Runs the real binary in a folder and with a store of its own."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

SCALE_SOURCE = """
#include "lib/factor.h"
__kernel void scale(__global float* y, __global const float* x, int n) {
    for (int k = 0; k < ITEMS; ++k) {
        const int i = get_global_id(0) * ITEMS + k;
        if (i < n) {
            float sum = 0;
            for (int turn = 0; turn < WASTE; ++turn) sum = sin(sum + x[i]);
            y[i] = FACTOR * x[i] + (sum > 2) + (ITEMS == 4);
        }
    }
}
"""
SCALE = {
    "source": "scale.cl",
    "sizes": {"n": 8192},
    "parameters": {"WASTE": [200, 0], "ITEMS": [1, 4], "MATH": {"flag": ["-cl-mad-enable"]}},
    "buffers": {
        "x": {"type": "float", "count": "n", "fill": "random"},
        "y": {"type": "float", "count": "n", "output": True},
    },
    "steps": [{"kernel": "scale", "global": ["n // ITEMS"], "local": [16], "args": ["y", "x", {"int": "n"}]}],
    "metrics": {"gb_per_s": "8 * n / time / 1e9"},
}


class User:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def run(self, *words: object, status: int = 0) -> subprocess.CompletedProcess[str]:
        command = [os.environ["PARETUNE"], *map(str, words)]
        environment = os.environ | {"XDG_DATA_HOME": str(self.folder / "data")}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *words: object) -> Any:
        return json.loads(self.run(*words, "--json").stdout)

    def refusal(self, *words: object) -> str:
        return self.run(*words, status=2).stderr

    def write(self, name: str, content: object) -> Path:
        """Anything but text and bytes is written as JSON."""
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file


@pytest.fixture
def user(tmp_path: Path) -> User:
    return User(tmp_path / "my résumé")


@pytest.fixture(scope="session")
def author(tmp_path_factory: pytest.TempPathFactory) -> User:
    """Has tuned scale.json, of which WASTE=0 ITEMS=1 is by far the best and ITEMS=4 is wrong."""
    author = User(tmp_path_factory.mktemp("author"))
    author.write("scale.cl", SCALE_SOURCE)
    author.write("lib/factor.h", "#define FACTOR 3\n")
    author.write("scale.json", SCALE)
    author.run("tune", "scale.json")
    return author


@pytest.fixture(scope="session")
def data() -> Path:
    if "PARETUNE_TEST_DATA" not in os.environ:
        pytest.skip("PARETUNE_TEST_DATA is not set")
    return Path(os.environ["PARETUNE_TEST_DATA"])


@pytest.fixture
def cache() -> dict[str, Any]:
    """A Kernel Tuner cache whose parameters are not in alphabetical order, and whose best is tile=2 mode=a."""
    entries = {
        f"{tile},{mode}": {"tile": tile, "mode": mode, "time": time, "times": [time], "compile_time": 50, "J": 9 - tile}
        for tile, mode, time in [(1, "a", 3.0), (1, "-b", 2.5), (2, "a", 1.5)]
    }
    entries["2,-b"] = {"tile": 2, "mode": "-b", "time": "CompilationFailedConfig"}
    return {
        "device_name": "Example GPU",
        "kernel_name": "blur",
        "problem_size": [64, 32],
        "tune_params_keys": ["tile", "mode"],
        "tune_params": {"tile": [1, 2], "mode": ["a", "-b"]},
        "objective": "time",
        "cache": entries,
    }

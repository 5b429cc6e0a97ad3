"""What the pages take their reader to have: small files by the names that they use, and earlier results."""

import gzip
import itertools
import json
import os
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from manual import ROOT, blocks
from PIL import Image

SAXPY = """kernel void saxpy(global float* y, global const float* x, float a, int n) {
    const int i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}
"""
APPLICATION = """#include <stdio.h>
int main(void) {
    unsigned sum = 0;
    for (unsigned i = 0; i < 1000000; ++i) sum = sum * 31 + i;
    printf("%u\\n", sum);
}
"""
CONFIGS = [{"block_size_x": size, "tile": tile} for size, tile in itertools.product([32, 64, 128], [1, 2, 4])]

# Commands that a page's reader has run before.
EARLIER_WORK = {
    "bundles": "paretune init saxpy.cl\nparetune run saxpy.json\n",
    "formats": "paretune init saxpy.cl\nparetune run saxpy.json\n",
    "pages": "paretune run hog --dataset small\nparetune push --server https://tune.example.org\n",
    "report": "paretune run hog --dataset night\nparetune run filter --dataset small\n",
    "search": "paretune run histogram --dataset small --set VEC=1 --set VEC=4\n",
}


def shown_in(page: str, name: str) -> str:
    return next(block.text for block in blocks(ROOT / "docs" / page) if block.file == name)


def photograph(file: Path) -> None:
    Image.fromarray(np.random.default_rng(len(file.name)).integers(0, 256, (240, 320), np.uint8)).save(file)


def points() -> np.ndarray:
    return np.random.default_rng(0).normal(size=(2000, 16)).astype(np.float32)


def cache_text() -> str:
    entries = {f"{one['block_size_x']},{one['tile']}": one | {"time": 1 + at} for at, one in enumerate(CONFIGS)}
    head = {"device_name": "Example GPU", "kernel_name": "add", "tune_params_keys": list(CONFIGS[0])}
    return json.dumps(head | {"problem_size": 1000000, "cache": entries})


def ktt_text() -> str:
    pairs = [[{"Name": "WG", "Value": one["block_size_x"]}, {"Name": "tile", "Value": one["tile"]}] for one in CONFIGS]
    common = {"KernelName": "add_kernel", "Status": "Ok"}
    results = [common | {"Configuration": one, "TotalDuration": 1 + at} for at, one in enumerate(pairs)]
    return json.dumps({"Metadata": {"Device": "Example GPU", "TimeUnit": "Microseconds"}, "Results": results})


def recorded_space(file: Path) -> None:
    rows = [f"{one['block_size_x']},{one['tile']},{9 - at},{at},{at / 400}\n" for at, one in enumerate(CONFIGS)]
    file.write_text("block_size_x,tile,time_ms,joules,error\n" + "".join(rows))


def offload_times(file: Path) -> None:
    file.write_text("image_cols,cpu,gpu_copy\n" + "".join(f"{n},{n},{20 + n / 2}\n" for n in range(1, 80)))


def depth_recording(folder: Path) -> None:
    """In TUM's layout: a still camera before a wavy wall."""
    folder.mkdir()
    rows, columns = np.mgrid[:480, :640]
    Image.fromarray((7500 + 600 * np.sin(rows / 40) + 600 * np.cos(columns / 50)).astype(np.uint16)).save(
        folder / "depth.png"
    )
    (folder / "depth.txt").write_text("# freiburg1\n" + "".join(f"{frame} depth.png\n" for frame in range(6)))
    (folder / "groundtruth.txt").write_text("".join(f"{frame} 0 0 0 0 0 0 1\n" for frame in range(6)))


def original_measurements(file: Path) -> None:
    if "PARETUNE_TEST_DATA" not in os.environ:
        pytest.skip("PARETUNE_TEST_DATA is not set")
    file.symlink_to(Path(os.environ["PARETUNE_TEST_DATA"]) / "paper/ck-experiments.tar.xz")


def writes(text: Callable[[], str]) -> Callable[[Path], object]:
    return lambda file: file.write_text(text())


def kernel_t1(file: Path) -> None:
    file.write_text(shown_in("switching.md", "add.t1.json"))
    file.with_name("add.cl").write_text(shown_in("switching.md", "add.cl"))


def runs_folder(folder: Path) -> None:
    folder.mkdir()
    recorded_space(folder / "gemm-Example_GPU.csv")


# By a pattern for the file's name.
MAKERS: dict[str, Callable[[Path], object]] = {
    r"(holiday|photo|day|night)\.jpg": photograph,
    r"saxpy\.cl": writes(lambda: SAXPY),
    r"points\.npy": lambda file: np.save(file, points()),
    r"[ab]\.npy": lambda file: np.save(file, np.eye(40)),
    r"points\.csv": lambda file: np.savetxt(file, points(), delimiter=","),
    r"cache\.json": writes(cache_text),
    r"[\w-]*cache\.json\.gz": lambda file: file.write_bytes(gzip.compress(cache_text().encode())),
    r"ktt-output\.json|TuningOutput\.json": writes(ktt_text),
    r"kernel\.t1\.json": kernel_t1,
    r"gemm\.csv": recorded_space,
    r"runs(?=/)": runs_folder,
    r"hog_t628\.csv": offload_times,
    r"rgbd_dataset_freiburg1_xyz": depth_recording,
    r"(?<=tune )kfusion": lambda file: depth_recording(file.with_name("recording")),
    r"(?<=tune )(kmeans|pca)": lambda file: np.save(file.with_name("points.npy"), points()),
    r"reproduce-ck-paper-large-experiments": original_measurements,
}
# Where a page expects the source of a C program.
APPLICATIONS = {"commands": "main.c", "flags": "main.c", "tutorial": "app/main.c"}


def provide(folder: Path, page: str, script: str, shown: dict[str, str]) -> None:
    for pattern, make in MAKERS.items():
        for name in {found.group() for found in re.finditer(rf"(?<![\w./-])(?:{pattern})(?![\w.-])", script)}:
            make(folder / name)
    for name, text in (({APPLICATIONS[page]: APPLICATION} if page in APPLICATIONS else {}) | shown).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)

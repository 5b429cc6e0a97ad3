"""gemm beside CLBlast as shipped, on the same device. Needs Debian's libclblast1, and `pip install pyopencl`.

Run by itself after `bundled.py tune gemm`, it times the winner on shapes that it was not tuned to.
"""

import argparse
import ctypes
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from row import Peer, Row, timed

Matrix = NDArray[np.float32]
Shape = tuple[int, int, int]

ROW_MAJOR = 101
NO_TRANSPOSE = 111
LIBRARIES = ("clblast", "numpy")
OTHER_SHAPES = [
    (128, 128, 128),
    (1001, 333, 517),
    (2048, 2048, 2048),
    (4000, 50, 300),
    (31, 4000, 1000),
    (100, 100, 20000),
]


def clblast_product(a: Matrix, b: Matrix) -> Callable[[], None]:
    """A call that multiplies the matrices where they already lie on the device. It is checked and warm."""
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    device = next((device for device in devices if device.type & cl.device_type.GPU), devices[0])
    queue = cl.CommandQueue(cl.Context([device]))
    c = np.zeros((len(a), b.shape[1]), np.float32)
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=matrix) for matrix in (a, b, c)]
    sgemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    size = ctypes.c_size_t

    def multiply() -> None:
        left, right, result = (
            (ctypes.c_void_p(buffer.int_ptr), size(0), size(matrix.shape[1]))
            for buffer, matrix in zip(buffers, (a, b, c), strict=True)
        )
        shape = map(size, (*c.shape, len(b)))
        terms = (ctypes.c_float(1), *left, *right, ctypes.c_float(0), *result)
        handle = ctypes.byref(ctypes.c_void_p(queue.int_ptr))
        if status := sgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, *shape, *terms, handle, None):
            raise RuntimeError(f"CLBlastSgemm failed with status {status}")
        queue.finish()

    multiply()
    cl.enqueue_copy(queue, c, buffers[2])
    np.testing.assert_allclose(c, a @ b, atol=1e-2)
    return multiply


def seconds_of(library: str, shape: Shape) -> float:
    """In a process of its own, so that PoCL's threads are pinned as the tuner pins them."""
    settings = {"POCL_AFFINITY": "1", "OPENBLAS_NUM_THREADS": "1"} if library == "clblast" else {}
    command = [sys.executable, __file__, "x".join(map(str, shape)), "--only", library]
    return float(subprocess.check_output(command, env={**os.environ, **settings}))


def size_options(shape: Shape) -> list[str]:
    return [word for name, value in zip("mnk", shape, strict=True) for word in ("--size", f"{name}={value}")]


def rows(folder: Path, build: Path) -> list[Row]:
    shape = (768, 768, 768)
    peers = [Peer("CLBlast", partial(seconds_of, "clblast", shape))]
    return [Row(" x ".join(map(str, shape)), size_options(shape), peers, budget=60)]


def print_other_shapes(shapes: list[Shape], folder: Path, build: Path) -> None:
    winner = next(iter(json.loads((folder / "gemm.winners.json").read_text()).values()))
    settings = [word for name, value in winner.items() for word in ("--set", f"{name}={value}")]
    print(f"{winner}\n| m x n x k | `gemm` | CLBlast | ratio | NumPy | ratio |\n|---|--:|--:|--:|--:|--:|")
    for shape in shapes:
        with tempfile.TemporaryDirectory() as scratch:
            options = [*size_options(shape), *settings, "--store", f"{scratch}/store.db", "--json"]
            (result,) = json.loads(subprocess.check_output([str(build / "paretune"), "run", "gemm", *options]))
        ours = result["metrics"]["gflops"]
        cells = [" x ".join(map(str, shape)), f"{ours:.0f}"]
        for library in LIBRARIES:
            theirs = 2e-9 * np.prod(shape) / seconds_of(library, shape)
            cells += [f"{theirs:.3g}", f"{ours / theirs:.1f}x"]
        print("|", " | ".join(cells), "|", flush=True)


def print_seconds(library: str, shape: Shape) -> None:
    m, n, k = shape
    random = np.random.default_rng(1)
    a, b = (random.uniform(-1, 1, axes).astype(np.float32) for axes in ((m, k), (k, n)))
    multiply = clblast_product(a, b) if library == "clblast" else partial(np.matmul, a, b, a @ b)
    first = timed(multiply)()
    print(timed(multiply, min(101, 3 + int(0.1 / first)))())


def parse_shape(text: str) -> Shape:
    m, n, k = map(int, text.split("x"))
    return m, n, k


def main() -> None:
    build = Path(__file__).resolve().parents[2] / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", type=parse_shape, default=OTHER_SHAPES, metavar="MxNxK")
    parser.add_argument("--only", choices=LIBRARIES, help="print the median seconds of this library's product")
    parser.add_argument("--build", type=Path, default=build)
    parser.add_argument("--folder", type=Path, default=build / "bundled")
    arguments = parser.parse_args()
    if arguments.only:
        print_seconds(arguments.only, arguments.shapes[0])
    else:
        print_other_shapes(arguments.shapes, arguments.folder, arguments.build)


if __name__ == "__main__":
    main()

"""gemm beside CLBlast as shipped, on the same device.

Run as `gemm.py LIBRARY M N K`, it prints the median seconds of one product by clblast or numpy.
"""

import ctypes
import os
import subprocess
import sys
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


def seconds_of(library: str, shape: Shape, **environment: str) -> float:
    """In a process of its own, so that PoCL's threads are pinned as the tuner pins them."""
    settings = {"POCL_AFFINITY": "1", "OPENBLAS_NUM_THREADS": "1"} if library == "clblast" else {}
    command = [sys.executable, __file__, library, *map(str, shape)]
    return float(subprocess.check_output(command, env={**os.environ, **settings, **environment}))


def size_options(shape: Shape) -> list[str]:
    return [word for name, value in zip("mnk", shape, strict=True) for word in ("--size", f"{name}={value}")]


def rows(folder: Path, build: Path) -> list[Row]:
    return [
        Row(
            " x ".join(map(str, shape)),
            size_options(shape),
            [Peer("CLBlast", partial(seconds_of, "clblast", shape))],
            budget=60,
        )
        for shape in [(768, 768, 768), (1001, 333, 517)]
    ]


def main() -> None:
    m, n, k = map(int, sys.argv[2:])
    random = np.random.default_rng(1)
    a, b = (random.uniform(-1, 1, shape).astype(np.float32) for shape in ((m, k), (k, n)))
    multiply = clblast_product(a, b) if sys.argv[1] == "clblast" else partial(np.matmul, a, b, a @ b)
    first = timed(multiply)()
    print(timed(multiply, min(101, 3 + int(0.1 / first)))())


if __name__ == "__main__":
    main()

"""Times the hosts' defaults on small and large generated inputs, to show how time and memory grow.

The largest need 1.3 GB under TMPDIR. A first run also fills the driver's cache of kernels, so run it twice.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    program: str
    title: str
    description: dict[str, int]
    # How many of `unit` the job has.
    count: int
    unit: str
    options: tuple[str, ...] = ()
    metric: str = "time"


def cases() -> Iterator[Case]:
    for width, height in ((200, 150), (1280, 720), (4000, 3000)):
        picture = {"width": width, "height": height, "seed": 2}
        yield Case("limbs", f"{width} x {height}", picture, width * height, "pixel", ("--repeats", "3"))
    for images in (100, 500, 2500):
        poses = {"images": images + 50, "seed": 2}
        options = ("--hold-out", "50")
        yield Case("bodyparts", f"{images:,} images", poses, images, "image", options, "train_time")
    for rows, width in ((20_000, 3), (2_000_000, 3), (100_000_000, 3), (500_000, 64)):
        passes = ("--iterations", "4", "--tolerance", "0")
        yield Case("kmeans", f"{rows:,} x {width}", {"rows": rows, "width": width}, 5 * rows, "row and pass", passes)
    for rows, width in ((20_000, 64), (1_000_000, 64), (5_000_000, 64), (50_000, 512)):
        yield Case("pca", f"{rows:,} x {width}", {"rows": rows, "width": width}, rows, "row")


def measure(case: Case, build: Path, file: Path) -> str:
    file.write_text(json.dumps(case.description))
    action = ["benchmark"] if case.program == "bodyparts" else []
    command = [str(build / f"paretune-{case.program}"), *action, str(file), *case.options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed:\n{output}")
    metrics = json.loads(output.splitlines()[-1])
    seconds = metrics[case.metric]
    each = f"{1e3 * seconds / case.count:.2g} ms" if case.unit == "image" else f"{1e9 * seconds / case.count:,.1f} ns"
    quality = "".join(f"{metrics[name]:.0%} {name}" for name in ("recall", "accuracy") if name in metrics)
    cells = [f"`{case.program}`", case.title, f"{seconds:.3g} s", f"{each} per {case.unit}"]
    return f"| {' | '.join(cells)} | {usage.ru_maxrss >> 10:,} MiB | {quality} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="by default, all of limbs, bodyparts, kmeans and pca")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    arguments = parser.parse_args()
    print("| program | input | time | which is | peak memory | quality |\n|---|---|--:|---|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for case in cases():
            if case.program in arguments.programs or not arguments.programs:
                print(measure(case, arguments.build, Path(folder, "input.json")), flush=True)


if __name__ == "__main__":
    main()

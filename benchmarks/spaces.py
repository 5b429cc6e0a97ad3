"""Times `paretune check --list` against Kernel Tuner's construction of the same search spaces.

Paretune is timed as a whole process, with every configuration printed and read from a pipe. Kernel Tuner is timed only
inside `Searchspace`, with Python started and its modules loaded. Needs `pip install kernel_tuner`. Kernel Tuner runs
the files' expressions as Python, so name only files that you trust.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from kernel_tuner.searchspace import Searchspace

NO_THREAD_LIMIT = 10**9


def list_with_paretune(paretune: Path, file: Path) -> int:
    with subprocess.Popen([paretune, "check", file, "--list"], stdout=subprocess.PIPE) as process:
        return int(subprocess.check_output(["wc", "-l"], stdin=process.stdout))


def build_with_kernel_tuner(values: dict[str, list[object]], conditions: list[str]) -> int:
    return int(Searchspace(values, conditions, NO_THREAD_LIMIT).size)


def timed(count: Callable[[], int]) -> tuple[float, int]:
    start = time.perf_counter()
    valid = count()
    return time.perf_counter() - start, valid


def compare(paretune: Path, file: Path, repeats: int) -> tuple[int, float, float]:
    """The valid configurations, and the best seconds of Kernel Tuner and of Paretune."""
    space = json.loads(file.read_text())["ConfigurationSpace"]
    values = {parameter["Name"]: list(eval(parameter["Values"])) for parameter in space["TuningParameters"]}
    conditions = [condition["Expression"] for condition in space["Conditions"]]
    tools = [partial(build_with_kernel_tuner, values, conditions), partial(list_with_paretune, paretune, file)]
    rounds = [[timed(tool) for tool in tools] for _ in range(repeats)]
    (theirs, their_count), (ours, our_count) = map(min, zip(*rounds, strict=True))
    if our_count != their_count:
        raise SystemExit(f"{file}: Paretune lists {our_count} configurations and Kernel Tuner {their_count}")
    return our_count, theirs, ours


def print_row(name: str, valid: int, theirs: float, ours: float) -> None:
    print(f"| {name} | {valid:,} | {theirs * 1e3:,.0f} | {ours * 1e3:.1f} | {theirs / ours:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="T1 files; default: $PARETUNE_TEST_DATA/formats/paper-*")
    parser.add_argument("--paretune", type=Path, default=Path(__file__).parent.parent / "build/paretune")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    files = options.files or sorted(Path(os.environ.get("PARETUNE_TEST_DATA", "")).glob("formats/paper-*.json"))
    if not files:
        parser.error("name some T1 files, or set PARETUNE_TEST_DATA")

    print("| space | valid | Kernel Tuner, ms | Paretune, ms | ratio |\n|---|--:|--:|--:|--:|")
    rows = []
    for file in files:
        rows.append(compare(options.paretune, file, options.repeats))
        print_row(file.stem, *rows[-1])
    valid, theirs, ours = zip(*rows, strict=True)
    print_row("all", sum(valid), sum(theirs), sum(ours))


if __name__ == "__main__":
    main()

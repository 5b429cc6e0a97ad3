"""Tunes GCC's flags for three C programs with Paretune and with OpenTuner, and measures the winners side by side.

Both search the flags of Paretune's catalogue, start from -O3, build on all cores, and read the time that the program
reports. OpenTuner gets the wall time that Paretune really took, confirmation included. A second Paretune campaign gets
half the time. The winners are then built afresh and timed in rotated rounds, on an input that no tuner saw.
Needs `pip install opentuner 'sqlalchemy<2'`: under SQLAlchemy 2, OpenTuner no longer notices repeated configurations.
"""

import argparse
import json
import math
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "benchmarks/flags_programs"
PROGRAMS = ["dense", "interpreter", "routes"]
TUNERS = ["paretune", "opentuner", "paretune-half"]
TUNING_INPUT, FRESH_INPUT = "1", "2"

Config = dict[str, str]


def build(program: str, flags: list[str], executable: Path) -> bool:
    command = ["gcc", *flags, str(SOURCES / f"{program}.c"), "-o", str(executable)]
    return subprocess.run(command, capture_output=True).returncode == 0


def run(executable: Path, seed: str, limit: float | None = None) -> tuple[str, float]:
    """The checksum and the seconds."""
    checksum, report = subprocess.check_output([executable, seed], text=True, timeout=limit).splitlines()
    return checksum, float(json.loads(report)["time"])


def ask_paretune(paretune: Path, command: str, program: str, folder: Path, *options: object) -> Any:
    description = {
        "name": program,
        "parameters": {"FLAGS": {"catalogue": "gcc"}},
        "build": ["gcc", "{flags}", str(SOURCES / f"{program}.c"), "-o", "{exe}"],
        "run": ["{exe}", TUNING_INPUT],
        "reports": ["time"],
    }
    file = folder / "program.json"
    file.write_text(json.dumps(description))
    return json.loads(subprocess.check_output([paretune, command, file, "--json", *map(str, options)]))


def read_space(check: Any) -> dict[str, list[str]]:
    """The catalogue's flags that `paretune check` kept, in the order of the command line."""
    catalogue = json.loads((ROOT / "meta/flags/gcc.json").read_text())
    flags = catalogue["targets"].get(f"__{platform.machine()}__", {}) | catalogue["flags"]
    space = {"FLAGS_level": catalogue["levels"]}
    space |= {f"FLAGS_{name}": ["", *forms] for name, forms in flags.items() if f"FLAGS_{name}" in check["default"]}
    if math.prod(map(len, space.values())) != check["cartesian"]:
        sys.exit("this GCC refuses some forms of a flag, so the tuners would search different spaces")
    return space


def flags_of(config: Config, space: dict[str, list[str]]) -> list[str]:
    return [word for name in space for word in config[name].split()]


def tune_with_opentuner(
    program: str, space: dict[str, list[str]], seconds: float, folder: Path
) -> tuple[Config, int, float]:
    """The winner, the configurations measured, and the seconds taken once its modules were loaded."""
    import opentuner
    import sqlalchemy

    if not sqlalchemy.__version__.startswith("1."):
        sys.exit("OpenTuner needs SQLAlchemy 1: pip install 'sqlalchemy<2'")
    default = {name: values[0] for name, values in space.items()}
    build(program, flags_of(default, space), folder / "default")
    expected = run(folder / "default", TUNING_INPUT)[0]
    winner: Config = {}
    tried = []

    class Interface(opentuner.MeasurementInterface):  # type: ignore[misc]
        def seed_configurations(self) -> list[Config]:
            return [default]

        def compile(self, config: Config, number: int) -> bool:
            return build(program, flags_of(config, space), folder / str(number))

        def run_precompiled(self, _wanted: object, _input: object, limit: float, built: bool, number: int) -> Any:
            tried.append(number)
            try:
                # The limit applies to the reported time, which leaves out starting the program.
                checksum, taken = run(folder / str(number), TUNING_INPUT, min(limit, 10) + 0.02) if built else ("", 0)
            except subprocess.SubprocessError:
                return opentuner.Result(state="TIMEOUT", time=math.inf)
            return (
                opentuner.Result(time=taken) if checksum == expected else opentuner.Result(state="ERROR", time=math.inf)
            )

        def save_final_config(self, configuration: Any) -> None:
            winner.update(configuration.data)

    os.chdir(folder)
    arguments = opentuner.default_argparser().parse_args(
        ["--parallel-compile", "--no-dups", "--quiet", f"--stop-after={seconds}"]
    )
    manipulator = opentuner.ConfigurationManipulator([opentuner.EnumParameter(*entry) for entry in space.items()])
    start = time.perf_counter()
    Interface.main(arguments, manipulator=manipulator)
    return winner, len(tried), time.perf_counter() - start


def tune(tuner: str, program: str, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        space = read_space(ask_paretune(options.paretune, "check", program, folder))
        if tuner == "opentuner":
            allowed = max(options.seconds, load(options.folder, program, "paretune")["seconds"])
            config, tried, seconds = tune_with_opentuner(program, space, allowed, folder)
            os.chdir(options.folder)
        else:
            allowed = options.seconds / (2 if tuner == "paretune-half" else 1)
            seed = options.seed + TUNERS.index(tuner)
            start = time.perf_counter()
            reply = ask_paretune(
                options.paretune, "tune", program, folder, "--time", allowed, "--seed", seed, "--store", folder / "db"
            )
            config, tried, seconds = reply["best"]["config"], reply["measured"], time.perf_counter() - start
    record = {"flags": flags_of(config, space), "tried": tried, "seconds": seconds}
    (options.folder / f"{program}-{tuner}.json").write_text(json.dumps(record))


def load(folder: Path, program: str, tuner: str) -> Any:
    return json.loads((folder / f"{program}-{tuner}.json").read_text())


def ratio(numerators: list[float], denominators: list[float]) -> str:
    """The median over the rounds, with its 95% interval from order statistics."""
    ratios = sorted(a / b for a, b in zip(numerators, denominators, strict=True))
    outside = max(0, math.floor(len(ratios) / 2 - 0.98 * math.sqrt(len(ratios))) - 1)
    return f"{statistics.median(ratios):.3f} ({ratios[outside]:.3f} to {ratios[-1 - outside]:.3f})"


def compare(program: str, options: argparse.Namespace) -> None:
    records = {tuner: load(options.folder, program, tuner) for tuner in TUNERS}
    entrants = {"default": ["-O3"]} | {tuner: record["flags"] for tuner, record in records.items()}
    names = list(entrants)
    times: dict[str, list[float]] = {name: [] for name in names}
    checksums = set()
    with tempfile.TemporaryDirectory() as scratch:
        for name, flags in entrants.items():
            build(program, flags, Path(scratch) / name)
        for number in range(options.rounds):
            for name in names[number % len(names) :] + names[: number % len(names)]:
                checksum, seconds = run(Path(scratch) / name, FRESH_INPUT)
                checksums.add(checksum)
                times[name].append(seconds)
    if len(checksums) != 1:
        sys.exit(f"{program}: the winners' checksums differ")
    for tuner, record in records.items():
        against = "" if tuner == "opentuner" else ratio(times["opentuner"], times[tuner])
        speedup = statistics.median(a / b for a, b in zip(times["default"], times[tuner], strict=True))
        print(f"| {program} | {tuner} | {record['seconds']:.1f} | {record['tried']} | {speedup:.2f} | {against} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", action="append", choices=PROGRAMS, help="default: all")
    parser.add_argument("--step", action="append", choices=[*TUNERS, "compare"], help="default: all, in this order")
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0, help="Paretune's; OpenTuner takes none")
    parser.add_argument("--paretune", type=Path, default=ROOT / "build/paretune")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/flags", help="keeps the winners")
    options = parser.parse_args()
    options.paretune, options.folder = options.paretune.resolve(), options.folder.resolve()
    options.folder.mkdir(parents=True, exist_ok=True)
    steps = options.step or [*TUNERS, "compare"]
    programs = options.program or PROGRAMS
    for program in programs:
        for tuner in filter(steps.__contains__, TUNERS):
            tune(tuner, program, options)
    if "compare" in steps:
        print("| program | tuner | seconds | configurations | speed-up over -O3 | over OpenTuner's winner |")
        print("|---|---|--:|--:|--:|--:|")
        for program in programs:
            compare(program, options)


if __name__ == "__main__":
    main()

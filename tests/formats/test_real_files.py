"""Every real result file, against what Python's own reading of it gives."""

import csv
import json
import statistics
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import pytest
from conftest import User

# A configuration, its status, and its metrics with times in seconds.
Row = tuple[dict[str, Any], str, dict[str, float]]
FILES = """
    cache-generated-kt140_closed cache-generated-kt140_unclosed cache-hub-convolution_A100_excerpt
    cache-hub-dual_annealing cache-kerneltuner-fp32_power cache-kerneltuner-mixed_types cache-kerneltuner-time_energy
    cache-kerneltuner-vector_add clblast-generated-xaxpy_32 kttout-bat-triad kttout-hub-pnpoly_3090_excerpt
    kttout-ktt-vectorAddition t4-generated-kt140 t4-hub-convolution_A100_excerpt t4-hub-dual_annealing
    t4-ktt-native_excerpt t4-ktt-vectorAddition_converted"""


def cache_rows(file: Any) -> list[Row]:
    rows = []
    for entry in file["cache"].values():
        config = {name: entry.pop(name) for name in file["tune_params_keys"]}
        failure = entry.get("__error__", entry.get("time"))
        status = {"RuntimeFailedConfig": "launch_failed", "CompilationFailedConfig": "build_failed"}.get(failure, "ok")
        entry["build_time"] = entry.pop("compile_time")
        numbers = {name: value for name, value in entry.items() if isinstance(value, int | float)}
        rows.append((config, status, {k: v / 1e3 if k.endswith("time") else v for k, v in numbers.items()}))
    return rows


def t4_rows(file: Any, per_second: float) -> list[Row]:
    rows = []
    for entry in file["results"]:
        status = {"correct": "ok", "runtime": "launch_failed", "compile": "build_failed"}[entry["invalidity"]]
        metrics = {one["name"].replace("TotalDuration", "time"): one["value"] for one in entry["measurements"]}
        metrics = {name: value for name, value in metrics.items() if not isinstance(value, str)}
        if "time" in metrics:
            metrics["time"] /= per_second
        metrics["build_time"] = entry["times"].get("compilation", entry["times"].get("compilation_time")) / per_second
        rows.append((entry["configuration"], status, metrics))
    return rows


def ktt_rows(file: Any) -> list[Row]:
    rows = []
    for entry in file["Results"]:
        metrics = {"time": entry["TotalDuration"] / 1e6} if entry["Status"] == "Ok" else {}
        for launch in entry["ComputationResults"]:
            metrics |= {one["Name"]: one["Value"] for one in launch.get("ProfilingData", {}).get("Counters", [])}
        status = {"Ok": "ok", "CompilationFailed": "build_failed"}.get(entry["Status"], "launch_failed")
        rows.append(({pair["Name"]: pair["Value"] for pair in entry["Configuration"]}, status, metrics))
    return rows


def expected_rows(path: Path) -> list[Row]:
    text = path.read_text()
    file = json.loads(text.rstrip(",\n") + "}}" if "unclosed" in path.name else text)
    if "cache" in file:
        return cache_rows(file)
    if "Results" in file:
        return ktt_rows(file)
    if "kernel_family" in file:
        return [(entry["parameters"], "ok", {"time": entry["time"] / 1e3}) for entry in file["results"]]
    return t4_rows(file, 1e6 if path.name.startswith("t4-ktt") else 1e3)


def key(config: dict[str, Any]) -> str:
    return json.dumps(config, sort_keys=True)


def test_no_result_file_is_passed_over(data: Path) -> None:
    kinds = ("cache-", "t4-", "kttout-", "clblast-")
    assert {file.stem for file in (data / "formats").iterdir() if file.name.startswith(kinds)} == set(FILES.split())


@pytest.mark.parametrize("name", FILES.split())
def test_counts_units_and_best(name: str, data: Path, user: User) -> None:
    path = data / "formats" / f"{name}.json"
    rows = expected_rows(path)
    imported = user.json("import", path)
    assert imported["results"] == imported["added"] == len(rows)
    assert user.json("import", path)["added"] == 0

    program = imported["files"][0]["sets"][0]["program"]
    stored = {key(result["config"]): result for result in user.json("results", program)}
    assert stored.keys() == {key(config) for config, _, _ in rows}
    for config, status, metrics in rows:
        result = stored[key(config)]
        assert (result["status"], result["origin"]) == (status, "imported")
        assert {name: result["metrics"][name] for name in metrics} == pytest.approx(metrics, rel=1e-12)

    costs = {key(config): -m["score"] if "score" in m else m["time"] for config, status, m in rows if status == "ok"}
    assert costs[key(user.json("best", program)["best"]["config"])] == min(costs.values())
    assert user.json("simulate", path, "--strategy", "exhaustive")["configurations"] == len(stored)


def test_collective_knowledge(data: Path, user: User) -> None:
    """The tables beside the archive were made from the same measurements by other means."""
    imported = user.json("import", data / "paper/ck-experiments.tar.xz")
    assert (imported["results"], imported["added"]) == (1052, 736)
    expected = defaultdict(list)
    for table in ("hog_t604.csv", "hog_t628.csv"):
        for row in csv.DictReader((data / "paper" / table).read_text().splitlines()):
            point = (row["device"], row["image"], int(row["worksize"]), int(row["cpu_freq"]), int(row["gpu_freq"]))
            expected[point].append([float(row[name]) for name in ("gpu_only", "cpu", "gpu_copy")])
    stored = user.json("results", "Realeyes HOG")
    assert Counter(result["device"] for result in stored) == {"Mali-T604": 276, "Mali-T628": 460}
    for result in stored:
        runs = expected[result["device"], *map(result["config"].get, ("pool_dir", "size", "cpu_freq", "gpu_freq"))]
        medians = [statistics.median(column) for column in zip(*runs, strict=True)]
        assert [result["metrics"][name] for name in ("time", "cpu", "gpu_copy")] == pytest.approx(medians)


def test_recorded_space(data: Path, user: User) -> None:
    path = data / "spaces/pnpoly-RTX_3090.csv"
    rows = list(csv.DictReader(path.read_text().splitlines()))
    (imported,) = user.json("import", path)["files"][0]["sets"]
    assert (imported["program"], imported["device"], imported["results"]) == ("pnpoly", "RTX_3090", len(rows))
    assert imported["failures"] == sum(row["status"] != "ok" for row in rows)
    least = min(float(row["time_ms"]) for row in rows if row["status"] == "ok")
    assert user.json("best", "pnpoly")["best"]["metrics"]["time"] == pytest.approx(least / 1e3)


def test_cuda_t1_is_checked_and_simulated_but_not_tuned(data: Path, user: User) -> None:
    t1 = data / "formats/kerneltuner-test_cache_file_T1_input.json"
    assert user.json("check", t1)["valid"] == 15
    assert "CUDA" in user.refusal("tune", t1)
    user.run("import", data / "formats/cache-kerneltuner-vector_add.json")
    assert user.json("simulate", t1)["configurations"] == 15

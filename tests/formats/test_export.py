import csv
import gzip
import json
from pathlib import Path
from typing import Any

import jsonschema
import kernel_tuner
import pytest
from conftest import User


def simulated_winner(file: Path, kernel: str, size: Any, values: dict[str, list[Any]]) -> dict[str, Any]:
    """Kernel Tuner's own choice, from the cache alone."""
    source = f"__kernel void {kernel}() {{}}"
    options = {"cache": str(file), "simulation_mode": True, "quiet": True, "lang": "OpenCL"}
    _, environment = kernel_tuner.tune_kernel(kernel, source, size, [], values, block_size_names=[], **options)
    return {name: environment["best_config"][name] for name in values}


def essence(results: list[dict[str, Any]]) -> list[Any]:
    return [(one["config"], one["status"], one["device"], pytest.approx(one["metrics"].get("time"))) for one in results]


@pytest.mark.filterwarnings("ignore")
def test_kernel_tuner_finds_our_winner(author: User, user: User) -> None:
    file = user.folder / "cache.json"
    author.run("export", "scale.json", "--format", "kernel-tuner", "-o", file)
    values = {"WASTE": [200, 0], "ITEMS": [1, 4], "MATH": ["-cl-mad-enable"]}
    assert simulated_winner(file, "scale", 8192, values) == author.json("best", "scale.json")["best"]["config"]
    # As it reopens a cache to resume.
    assert len(kernel_tuner.util.read_cache(str(file))["cache"]) == 4
    assert user.json("import", file)["added"] == 4


@pytest.mark.filterwarnings("ignore")
def test_an_imported_cache_goes_back_to_its_script(user: User, cache: dict[str, Any]) -> None:
    del cache["cache"]["1,a"]
    user.run("import", user.write("theirs.json", cache))
    user.run("export", "blur", "--format", "kernel-tuner", "--complete", "-o", "ours.json")
    assert simulated_winner(user.folder / "ours.json", "blur", (64, 32), cache["tune_params"]) == {
        "tile": 2,
        "mode": "a",
    }
    assert json.loads((user.folder / "ours.json").read_text())["origin"] == "imported from kernel-tuner"


def test_keys_are_spelt_as_python_prints_them(user: User, cache: dict[str, Any]) -> None:
    values = [1.0, 1e-05, 1e16, 1e15, 0.0001, -2.45, True, "alg 2", 7]
    cache["cache"] = {f"1,{value}": {"tile": 1, "mode": value, "time": 1.0} for value in values}
    written = json.loads(user.run("export", user.write("cache.json", cache), "--format", "kernel-tuner").stdout)
    assert written["cache"].keys() == cache["cache"].keys()


def test_t4_passes_the_published_schema(author: User, data: Path) -> None:
    schema = json.loads((data / "formats/schema-T4-results-kerneltuner.json").read_text())
    # Upstream's differs from this copy in allowing only numbers.
    measurement = schema["properties"]["results"]["items"]["properties"]["measurements"]["items"]
    measurement["properties"]["value"]["type"] = "number"
    for source in ("scale.json", data / "formats/cache-hub-convolution_A100_excerpt.json"):
        written = json.loads(author.run("export", source, "--format", "t4").stdout)
        jsonschema.validate(written, schema)
        assert len({entry["invalidity"] for entry in written["results"]}) > 1


@pytest.mark.parametrize("form", ["t4", "kernel-tuner", "csv", "json"])
def test_an_export_can_be_imported(form: str, author: User, user: User) -> None:
    author.run("export", "scale.json", "--format", form, "-o", user.folder / "out.gz")
    assert gzip.decompress((user.folder / "out.gz").read_bytes())
    assert user.run("import", "out.gz").stderr == ""
    assert essence(user.json("results", "scale")) == essence(author.json("results", "scale.json"))
    assert user.json("best", "scale", "--maximize", "gb_per_s")["best"]["config"]["WASTE"] == 0


def test_csv_is_safe_in_a_spreadsheet(user: User, cache: dict[str, Any]) -> None:
    cache["device_name"] = '=HYPERLINK("x";"y")'
    cache["cache"]["1,a"] |= {"mode": "@SUM(A1)", "+J": -4}
    user.run("export", user.write("cache.json", cache), "-o", "out.csv")
    rows = list(csv.DictReader((user.folder / "out.csv").read_text().splitlines()))
    assert {row["mode"] for row in rows} == {"'@SUM(A1)", "'-b", "a"}
    assert (rows[0]["device"], rows[0]["'+J"]) == ("'" + cache["device_name"], "-4")
    assert {row["origin"] for row in rows} == {"imported from kernel-tuner"}
    assert essence(user.json("results", "out.csv")) == essence(user.json("results", "cache.json"))


def test_json_and_format_options(user: User, cache: dict[str, Any]) -> None:
    user.write("cache.json", cache)
    assert "its format is kernel-tuner, and not t4" in user.refusal("import", "cache.json", "--format", "t4")
    assert user.json("import", "cache.json", "--format", "kernel-tuner")["added"] == len(cache["cache"])
    assert user.json("export", "blur", "-o", "out.csv") == {"file": "out.csv", "format": "csv", "notes": []}
    assert len(user.json("export", "blur")) == len(cache["cache"])
    assert "name a file" in user.refusal("export", "blur", "--format", "csv", "--json")


def test_output_destroys_nothing(user: User, cache: dict[str, Any]) -> None:
    user.run("import", user.write("cache.json", cache), "--store", "mine.db")
    (user.folder / "link.csv").symlink_to("mine.db")
    for target in ("mine.db", "link.csv", "mine.db-wal"):
        assert "a store" in user.refusal("export", "blur", "--store", "mine.db", "--format", "csv", "-o", target)
    assert "being read" in user.refusal("export", "cache.json", "--format", "t4", "-o", "./cache.json")
    assert "no folder" in user.refusal("export", "cache.json", "-o", "nowhere/out.csv")
    old = user.write("old.csv", "kept")
    user.run("export", "histogram", "-o", old, status=1)
    assert old.read_text() == "kept"

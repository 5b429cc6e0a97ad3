import gzip
import json
from typing import Any

import pytest
from conftest import SCALE, SCALE_SOURCE, User


def lines_of(cache: dict[str, Any]) -> str:
    """As Kernel Tuner leaves a cache while it runs."""
    head = json.dumps(cache | {"cache": {}})[:-2]
    return head + "".join(f"\n{json.dumps({key: entry})[1:-1]}," for key, entry in cache["cache"].items())


def test_a_cache_reads_the_same_in_any_state(user: User, cache: dict[str, Any]) -> None:
    assert user.json("import", user.write("closed.json", cache))["added"] == 4
    forms = {
        "open.json": lines_of(cache),
        "cut.json": lines_of(cache) + '\n"4,a": {"tile": 4, "mode": "a", "time": 0.1',
        "sorted.json": json.dumps(cache, sort_keys=True, indent=2),
        "packed": gzip.compress(json.dumps(cache).encode()),
        "saved.json": "\ufeff// mine\r\n" + json.dumps(cache, indent=1).replace("\n", "\r\n"),
    }
    for name, content in forms.items():
        (file,) = user.json("import", user.write(name, content))["files"]
        assert (file["results"], file["added"]) == (4, 0), name
        assert any("mid-line" in note for note in file["notes"]) == (name == "cut.json")


def test_an_imported_program_can_be_queried(user: User, cache: dict[str, Any]) -> None:
    file = user.write("cache.json", cache)
    assert user.json("best", file)["best"]["config"] == {"tile": 2, "mode": "a"}
    user.run("import", file)
    assert user.json("best", "blur", "--maximize", "J", "--require", "time < 0.0027")["best"]["config"]["mode"] == "-b"
    assert "blur on Example GPU; imported from kernel-tuner" in user.run("results", "blur").stdout
    assert len(user.json("results", "blur", "--size", "problem_size_x=64")) == 4
    assert "Example GPU" in user.refusal("results", "blur", "--device", "Mali")
    assert len(user.json("simulate", "blur", "--prior", file)["runs"][0]["configs"]) == 4


def test_programs_of_one_name_stay_apart(user: User, cache: dict[str, Any]) -> None:
    """`filter` is bundled too, with yet other parameters."""
    user.run("import", user.write("cache.json", cache), "--program", "filter")
    user.run("import", user.write("filter-Mali.csv", "WG,time_ms\n8,9\n16,7\n"))
    assert len(user.json("results", "filter")) == 6
    assert user.json("best", "filter", "--device", "Mali")["best"]["config"] == {"WG": 16}
    assert user.json("best", "filter", "--device", "Example")["best"]["config"] == {"tile": 2, "mode": "a"}


def test_missing_names_and_units_are_announced(user: User) -> None:
    entry = {"configuration": {"a": 1}, "times": {"runtimes": [2, 4]}, "invalidity": "correct", "correctness": 1}
    file = user.write("fft-Mali_T4.json", {"results": [entry]})
    notes = user.run("import", file).stderr
    assert all(part in notes for part in ('"fft"', '"Mali"', "milliseconds"))
    assert user.json("results", "fft")[0]["metrics"]["time"] == pytest.approx(3e-3)
    assert user.run("import", file, "--program", "dft", "--device", "Adreno", "--time-unit", "us").stderr == ""
    (result,) = user.json("results", "dft")
    assert (result["device"], result["metrics"]["time"]) == ("Adreno", pytest.approx(3e-6))


@pytest.mark.parametrize("time", [0, -1, float("nan"), float("inf"), 1e20])
def test_an_impossible_time_never_wins(time: float, user: User, cache: dict[str, Any]) -> None:
    cache["cache"]["2,a"]["time"] = time
    assert user.json("best", user.write("cache.json", cache))["best"]["config"] == {"tile": 1, "mode": "-b"}


def test_a_bad_file_adds_nothing(user: User, cache: dict[str, Any]) -> None:
    many = {f"{tile},a": {"tile": tile, "mode": "a", "time": 1.0} for tile in range(8000)}
    long = lines_of(cache | {"cache": many})
    faults = {
        "line 8002": long + '\n"x": {"tile": 1, "time": 2}}}',
        "not valid JSON": long + "\n<<<<<<< HEAD\n",
        "a zero byte": long + "\0\0\0" + '\n"1,b": {"tile": 1, "mode": "b", "time": 2}}}',
        "stops short": '{"results": [{"configuration": {"a": 1}, "times": {"runtimes": [1]}, "invalidity": "correct"},',
        "nest more than": '{"cache": ' + "[" * 100_000,
        "this is a program": json.dumps(SCALE),
        "is not T4": '{"name": "blur"}',
    }
    for message, content in faults.items():
        assert message in user.refusal("import", user.write("bad.json", content), "--program", "blur")
    user.refusal("import", user.write("bad.gz", gzip.compress(json.dumps(cache).encode())[:-20]))
    assert "neither a file nor bundled" in user.refusal("results", "blur")
    user.refusal("import", "bad.json", user.write("good.json", cache))
    assert len(user.json("results", "blur")) == 4


def test_a_ck_folder_with_choices(user: User) -> None:
    user.write("flags/.cm/meta.json", {"meta": {"program_uoa": "susan", "cpu_name": "Cortex-A53"}})
    for point, level, times in [("aa", "-O3", [1.0, 3.0, 2.0]), ("bb", "-O2", [4.0]), ("cc", "-Os", [])]:
        runs = [{"compile": {"binary_size": 9000}, "run": {"execution_time": time}} for time in times]
        runs = runs or [{"compile": {"compilation_success": "no"}}]
        content = {"choices": {"compiler_flags": {"base_opt": level}}, "characteristics_list": runs}
        user.write(f"flags/ckp-{point}.0001.json", content)
    user.run("import", "flags")
    best, _, failed = user.json("results", "susan", "--device", "A53")
    assert best["config"] == {"compiler_flags_base_opt": "-O3"}
    assert (best["metrics"]["time"], best["metrics"]["compile_binary_size"]) == (2.0, 9000)
    assert failed["status"] == "build_failed"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffWG,MODE,time_ms,joules\r\n8,é,1.5,0.25\r\n16,b,,\r\n",
        "Sweep of May;;\n\nWG;MODE;Time (ms);joules\n8;é;1,5;0,25\n;;;\n16;b;;\n\n",
        "WG\tMODE\ttime_ms\tjoules\tremark\n16\tb\tn/a\n8\té\t1.5\t0.25\tfine\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text: str, user: User) -> None:
    user.run("import", user.write("clean/sum-Mali.csv", "WG,MODE,time_ms,joules\n8,é,1.5,0.25\n16,b,,\n"))
    saved = user.json("import", user.write("café au lait/sum-Mali.csv", text))
    assert (saved["results"], saved["added"]) == (2, 0)


def test_an_ambiguous_table_is_refused(user: User) -> None:
    assert "decimal marks" in user.refusal("import", user.write("a.csv", "A;time_ms\n1.024;2,5\n"))
    assert "line 3" in user.refusal("import", user.write("b.csv", 'A,time_ms,J\n1,2,3\n2,3,"1,200"\n'))


def test_a_program_file_reads_the_same_however_it_was_saved(user: User) -> None:
    user.write("café au lait/scale.cl", "\ufeff" + SCALE_SOURCE.replace("\n", "\r\n"))
    user.write("café au lait/lib/factor.h", "#define FACTOR 3")
    text = json.dumps(SCALE, indent=2)
    clean = user.json("check", user.write("café au lait/clean.json", text))
    saved = "\ufeff// mine\r\n" + text.replace("\n", " /* so */\r\n") + "\r\n\r\n"
    assert user.json("check", user.write("café au lait/saved.json", saved)) == clean
    repeated = text.replace('"n": 8192', '"n": 8192, "n": 4')
    assert "sizes.n: this key is repeated" in user.refusal("check", user.write("café au lait/twice.json", repeated))


def test_imported_results_guide_but_never_stand_in(user: User) -> None:
    user.write("scale.cl", SCALE_SOURCE)
    user.write("lib/factor.h", "#define FACTOR 3\n")
    user.write("scale.json", SCALE | {"parameters": {"WASTE": [1, 0, 2], "ITEMS": [1]}})
    user.run("import", user.write("old.csv", "WASTE,ITEMS,time_ms\n1,1,1\n0,1,2\n2,1,3\n"), "--program", "scale.json")
    best = user.json("results", "scale.json")[0]
    (replayed,) = user.json("run", "scale.json", "--replay", best["id"])
    assert (replayed["config"], replayed["origin"]) == (best["config"], "local")
    assert replayed["replayed"]["origin"] == "imported"
    tuned = user.json("tune", "scale.json")
    assert (tuned["priors"], tuned["measured"]) == (1, 2)
    exported = json.loads(user.run("export", "scale.json", "--format", "t4").stdout)
    assert exported["metadata"]["origin"] == "own"

import json
import struct
from pathlib import Path
from typing import Any

import jsonschema
import pytest
from conftest import User

KTT_SOURCE = """
__kernel void add(__global const float* a, __global const float* b, __global float* sum, float extra, short more) {
    for (int k = 0; k < ITEMS; ++k) {
        const int i = get_global_id(0) * ITEMS + k;
        sum[i] = a[i] + b[i] + extra * more * TIMES + 1 / SLIP;
    }
}
"""
# Only the launch that Kernel Tuner would make gives every element its value.
KERNEL_TUNER_SOURCE = """
__kernel void shift(__global float* out, __global const float* in, __global const float* noise, int width) {
    const int y = get_global_id(1);
    const bool is_launched_right = get_local_size(0) == block_size_x && get_local_size(1) == block_size_y &&
                                   get_num_groups(0) == grid_size_x && kernel_tuner;
    float least = 0;
    for (int k = 0; k < 100; ++k) least = min(least, noise[k]);
    for (int k = 0; k < min(tile, 2); ++k) {
        const int x = get_global_id(0) * tile + k;
        if (x < width && is_launched_right && least < -1) out[y * width + x] = in[y * width + x + 4];
    }
}
"""


def vector(name: str, fill: str, **more: object) -> dict[str, object]:
    return {"Name": name, "Type": "float", "MemoryType": "Vector", "Size": 1024, "FillType": fill} | more


def scalar(kind: str, value: float) -> dict[str, object]:
    return {"Type": kind, "MemoryType": "Scalar", "FillValue": value}


@pytest.fixture
def ktt(user: User) -> dict[str, Any]:
    """SLIP=100 is off by 0.01 in each of 1024 elements, but only if its value reaches the kernel as a float."""
    user.write("add.cl", KTT_SOURCE)
    user.write("b.bin", struct.pack("1024f", *range(1024)))
    return {
        "ConfigurationSpace": {
            "TuningParameters": [
                {"Name": "SLIP", "Type": "float", "Values": "[100, 1000000]"},
                {"Name": "ITEMS", "Type": "uint", "Values": "[2**k for k in range(2)]"},
            ],
            "Conditions": [{"Parameters": ["SLIP", "ITEMS"], "Expression": "ITEMS == 1 or SLIP > 100"}],
        },
        "Search": {"Name": "Deterministic"},
        "KernelSpecification": {
            "Language": "OpenCL",
            "KernelName": "add",
            "KernelFile": "add.cl",
            "CompilerOptions": ["-DTIMES=2", "-cl-mad-enable"],
            "GlobalSizeType": "CUDA",
            "GlobalSize": {"X": "1024 // ITEMS // 32"},
            "LocalSize": {"X": "32"},
            "Arguments": [
                vector("a", "Generator", DataSource="i / 2"),
                vector("b", "BinaryRaw", DataSource="b.bin"),
                vector("sum", "Constant", FillValue=0, AccessType="WriteOnly"),
                scalar("float", 0.5),
                scalar("int16", 3),
            ],
            "ReferenceArguments": [{"TargetName": "sum", "FillType": "Generator", "DataSource": "1.5 * i + 3"}],
        },
    }


def statuses(user: User, program: str, *names: str) -> dict[tuple[Any, ...], str]:
    results = user.json("results", program)
    assert all(result["verified"] for result in results if result["status"] == "ok")
    return {tuple(result["config"][name] for name in names): result["status"] for result in results}


def test_ktt_dialect_tunes_and_verifies(user: User, ktt: dict[str, Any]) -> None:
    user.write("add.json", ktt)
    assert user.json("tune", "add.json")["best"]["verified"]
    assert statuses(user, "add.json", "SLIP", "ITEMS") == {(100, 1): "wrong", (1e6, 1): "ok", (1e6, 2): "ok"}

    user.run("export", "add.json", "-o", "own.json")
    assert user.json("tune", "own.json")["measured"] == 0
    schema = json.loads((Path(__file__).parents[2] / "meta/program.schema.json").read_text())
    jsonschema.validate(json.loads((user.folder / "own.json").read_text()), schema)
    (user.folder / "elsewhere").mkdir()
    user.run("export", "add.json", "--format", "program", "-o", "elsewhere/own.json")
    assert user.json("check", "elsewhere/own.json")["valid"] == 3


@pytest.mark.parametrize(
    ("method", "threshold", "status"),
    [("SideBySideComparison", 0.1, 0), ("AbsoluteDifference", 0.1, 1), ("SideBySideRelativeComparison", 0.005, 0)],
)
def test_validation_methods(method: str, threshold: float, status: int, user: User, ktt: dict[str, Any]) -> None:
    ktt["KernelSpecification"]["ReferenceArguments"][0] |= {
        "ValidationMethod": method,
        "ValidationThreshold": threshold,
    }
    user.run("run", user.write("add.json", ktt), "--set", "SLIP=100", status=status)


def test_kernel_tuner_dialect_tunes_and_verifies(user: User) -> None:
    user.write("shift.cl", KERNEL_TUNER_SOURCE)
    parameters = [
        {"Name": "block_size_x", "Type": "int", "Values": "[16]", "Default": 16},
        {"Name": "tile", "Type": "int", "Values": "[4, 2, 1]", "Default": 1},
    ]
    kernel = {
        "Language": "OpenCL",
        "KernelName": "shift",
        "KernelFile": "shift.cl",
        "CompilerOptions": ["-std=c++11"],
        "ProblemSize": [100, 3],
        "GridDivX": ["block_size_x", "tile"],
        "GridDivY": ["block_size_y"],
        "GlobalSize": {"X": "262144 // stale"},
        "LocalSize": {"X": "block_size_x", "Y": "block_size_y"},
        "SharedMemory": 0,
        "Arguments": [
            vector("out", "Constant", FillValue=0, Size="ProblemSize[0] * ProblemSize[1]", Output=1),
            vector("in", "Random", FillValue=1, Size="ProblemSize[0] * ProblemSize[1] + max(tile)"),
            vector("noise", "Random", FillValue=1),
            scalar("int32", 100),
        ],
    }
    user.write("t1/shift.json", {"ConfigurationSpace": {"TuningParameters": parameters}, "KernelSpecification": kernel})
    assert user.json("tune", "t1/shift.json")["default"]["config"]["tile"] == 1
    assert statuses(user, "t1/shift.json", "tile") == {(1,): "ok", (2,): "ok", (4,): "wrong"}
    assert json.loads(user.run("export", "t1/shift.json", "--format", "kt").stdout)["problem_size"] == [100, 3]


def test_budgets_and_simulation_of_a_cuda_file(user: User, ktt: dict[str, Any]) -> None:
    rows = "".join(f"{slip},{items},1\n" for slip in (100, 1000000) for items in (1, 2, 4))
    user.write("old.csv", "SLIP,ITEMS,time_ms\n" + rows)
    ktt["KernelSpecification"] |= {"Language": "CUDA", "SimulationInput": "old.csv"}
    ktt["Budget"] = [
        {"Type": "ConfigurationFraction", "BudgetValue": 0.5},
        {"Type": "TuningDuration", "BudgetValue": 9},
    ]
    file = user.write("add.json", ktt)
    assert "its kernel is CUDA" in user.refusal("tune", file)
    simulated = user.json("simulate", file)
    assert (simulated["configurations"], len(simulated["runs"][0]["configs"])) == (3, 2)
    assert len(user.json("simulate", file, "--budget", 3)["runs"][0]["configs"]) == 3


def test_a_budget_stops_a_campaign(user: User, ktt: dict[str, Any]) -> None:
    ktt["Budget"] = {"Type": "ConfigurationCount", "BudgetValue": 2}
    tuned = user.json("tune", user.write("add.json", ktt))
    assert (tuned["measured"], tuned["ending"]) == (2, "budget spent")


def test_a_mistake_is_named_and_leaves_the_space_usable(user: User, ktt: dict[str, Any]) -> None:
    ktt["KernelSpecification"]["Arguments"][0]["FillType"] = "BinaryHDF"
    file = user.write("add.json", ktt)
    assert user.json("check", file)["valid"] == 3
    assert "Arguments[0].FillType" in user.refusal("tune", file)

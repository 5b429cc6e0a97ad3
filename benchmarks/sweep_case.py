"""One of the program files in sweeps/, read for tools other than Paretune.

Run as a script, it sweeps that program in Kernel Tuner with the defaults and an answer, and prints the winner.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

Config = dict[str, int]
FUNCTIONS = {"ceil_div": lambda a, b: -(-a // b), "round_up": lambda a, b: -(-a // b) * b}


class Case:
    def __init__(self, file: Path) -> None:
        self.program = json.loads(file.read_text())
        self.source = (file.parent / self.program["source"]).read_text()
        (self.step,) = self.program["steps"]
        self.output = next(n for n, name in enumerate(self.step["args"]) if "output" in self.program["buffers"][name])

    def value(self, expression: object, config: Config) -> Any:
        return eval(str(expression), FUNCTIONS | self.program["sizes"] | config)

    def work_size(self, kind: str, config: Config) -> tuple[int, ...]:
        return tuple(self.value(size, config) for size in self.step[kind])

    def default(self) -> Config:
        return {name: values[0] for name, values in self.program["parameters"].items()}

    def arguments(self) -> list[Any]:
        random = np.random.default_rng(0)
        arguments: list[Any] = []
        for argument in self.step["args"]:
            if isinstance(argument, str):
                buffer = self.program["buffers"][argument]
                make: Any = random.random if "fill" in buffer else np.zeros
                arguments.append(make(self.value(buffer["count"], {}), dtype=np.float32))
            else:
                ((kind, expression),) = argument.items()
                arguments.append({"int": np.int32, "float": np.float32}[kind](self.value(expression, {})))
        return arguments


def sweep_with_kernel_tuner(case: Case, expected: Path) -> Config:
    from kernel_tuner import tune_kernel

    arguments = case.arguments()
    answer = [np.load(expected) if n == case.output else None for n in range(len(arguments))]
    results, _ = tune_kernel(
        case.step["kernel"],
        case.source,
        lambda config: case.work_size("global", config),
        arguments,
        case.program["parameters"],
        block_size_names=list(case.step["local"]),
        answer=answer,
        lang="OpenCL",
        quiet=True,
    )
    winner = min(results, key=lambda result: result["time"])
    return {name: winner[name] for name in case.program["parameters"]}


if __name__ == "__main__":
    print(json.dumps(sweep_with_kernel_tuner(Case(Path(sys.argv[1])), Path(sys.argv[2]))))

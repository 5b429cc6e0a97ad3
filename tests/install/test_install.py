"""Installs the build, moves the prefix to an awkward place, and uses it from there."""

import gzip
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest

BUILD = Path(os.environ["PARETUNE"]).parent
SOURCE = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True, capture_output=True)
    moved = (folder / "first").rename(folder / "my {tools} é")
    (folder / "linked").symlink_to(moved / "bin/paretune")
    return moved


def contents(folder: Path) -> dict[Path, int]:
    return {file.relative_to(folder): file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()}


def ask(prefix: Path, home: Path, *words: str) -> Any:
    environment = os.environ | {"XDG_DATA_HOME": str(home)}
    command = [prefix.parent / "linked", *words, "--json"]
    done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_all_that_is_bundled_is_installed(prefix: Path, tmp_path: Path) -> None:
    for folder in ("datasets", "kernels", "meta", "programs"):
        needed = {file for file in contents(SOURCE / folder) if file.suffix in {".json", ".cl", ".c", ".h"}}
        assert needed <= contents(prefix / "share/paretune" / folder).keys()
    assert not [file for file in prefix.rglob("*") if file.is_symlink() or file.suffix == ".cpp"]
    for file in (SOURCE / "programs").glob("*/program.json"):
        assert ask(prefix, tmp_path, "check", file.parent.name)["valid"] > 0
        for host in re.findall(r"{bin}/([\w-]+)", file.read_text()):
            assert os.access(prefix / "bin" / host, os.X_OK)


def test_a_moved_prefix_measures_and_is_not_written_to(prefix: Path, tmp_path: Path) -> None:
    before = contents(prefix)
    # A kernel, a C program that is built in place, and a host with kernels of its own.
    for program in ("histogram", "filter", "limbs"):
        assert ask(prefix, tmp_path, "run", program, "--dataset", "small")[0]["status"] == "ok"
    assert ask(prefix, tmp_path, "report", "histogram")["results"] == 1
    assert contents(prefix) == before

    elsewhere = prefix.rename(prefix.with_name("elsewhere"))
    try:
        for program in ("histogram", "filter", "limbs"):
            command = [elsewhere / "bin/paretune", "results", program, "--json"]
            assert json.loads(subprocess.check_output(command, env=os.environ | {"XDG_DATA_HOME": str(tmp_path)}))
    finally:
        elsewhere.rename(prefix)


def test_the_manual_page_has_every_option(prefix: Path) -> None:
    page = gzip.decompress((prefix / "share/man/man1/paretune.1.gz").read_bytes()).decode().replace("\\-", "-")
    for command in completions(prefix, ""):
        if not command.startswith("-"):
            section = page.partition(f".SS paretune {command} ")[2].partition("\n.S")[0]
            assert section, command
            assert {"--help", *re.findall(r"--[a-z-]+", section)} >= set(completions(prefix, f"{command} --"))


def completions(prefix: Path, typed: str) -> list[str]:
    script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))
                _paretune "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    words = [prefix / "share/bash-completion/completions/paretune", prefix / "bin/paretune", *typed.split(" ")]
    return subprocess.check_output(["bash", "-c", script, "bash", *words], cwd=prefix, text=True).split()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", ["results", "report", "retract", "reproduce"]),
        ("tune --bu", ["--budget", "--build-timeout"]),
        ("tune hog", ["hog", "hog-host"]),
        ("best --json --store x hi", ["histogram"]),
        ("best --store hi", []),
        ("tune hog --dataset s", ["small", "share"]),
        ("tune hog --strategy ", ["auto", "exhaustive", "random"]),
        ("export hog --format h", ["header"]),
        ("import x --time-unit ", ["s", "ms", "us", "ns"]),
    ],
)
def test_completion(prefix: Path, typed: str, offered: list[str]) -> None:
    assert completions(prefix, typed) == offered

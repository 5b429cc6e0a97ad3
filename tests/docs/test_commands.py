"""Runs each page's `sh` blocks from top to bottom, in an empty folder and home.

`<!-- file: NAME -->` before a block saves it under that name. `<!-- not run: REASON -->` spares a block from running,
and its commands are only parsed. belongings.py makes the files that a page takes its reader to have.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path

import pytest
from belongings import EARLIER_WORK, provide
from manual import PAGES, ROOT, Block, blocks

PARETUNE = Path(os.environ["PARETUNE"])
BEYOND_THIS_MACHINE = re.compile(r"\b(sudo|ssh|scp|srun|sbatch|salloc|pip|apt|apt-get|git|wget)\b|--slurm")
ADDRESS = re.compile(r"https?://[\w.:-]+")


def commands(block: Block) -> Iterator[list[str]]:
    for line in block.text.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        while words:
            command = list(takewhile(lambda word: not re.match(r"[|&;<>)]|2>", word), words))
            yield command
            words = words[len(command) + 1 :]


def fault_in(words: list[str]) -> str:
    """What would stop a command before it did any work, or ""."""
    for at, word in enumerate(words):
        rest = words[at + 1 :]
        options = [one.partition("=")[0] for one in rest if one.startswith("--")]
        if word.startswith("paretune "):
            return fault_in(shlex.split(word))
        if (word == "scripts/run" or Path(word).name == "paretune") and rest and not {"--help", "--version"} & {*rest}:
            # The parser names the first word that it cannot place, and then runs nothing.
            refusal = subprocess.run([PARETUNE, *rest, "--sentinel"], capture_output=True, text=True).stderr
            return "" if "has no option --sentinel" in refusal else refusal
        if re.fullmatch(r"paretune-[a-z]+", word):
            usage = subprocess.check_output([PARETUNE.with_name(word), *rest[:1], "--help"], text=True)
            return " ".join(f"{word} has no {one}" for one in options if one not in usage)
        if word.startswith(("benchmarks/", "scripts/")):
            source = (ROOT / word).read_text()
            return " ".join(f"{word} has no {one}" for one in options if one not in source)
    return ""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_blocks_that_cannot_run_are_parsed(page: Path) -> None:
    spared = [words for block in blocks(page) if block.why_not_run for words in commands(block)]
    assert [fault for words in spared if (fault := fault_in(words))] == []


@pytest.mark.parametrize(
    "line", ["sudo paretune tune hog --slurn 2", "paretune best", "python benchmarks/flags.py --x"]
)
def test_parsing_finds_a_mistake(line: str) -> None:
    assert fault_in(line.split())


@contextmanager
def loopback_server(store: Path) -> Iterator[str]:
    command = [PARETUNE, "serve", "--listen", "127.0.0.1:0", "--store", store]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield ADDRESS.search(server.stdout.readline()).group()
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def tools(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("tools")
    stand_in = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("stand_in.py"))])
    for name in ("paretune", "paretune-bodyparts", "paretune-network"):
        (folder / name).write_text(f'#!/bin/sh\nexec {stand_in} {name} "$@"\n')
        (folder / name).chmod(0o755)
    return folder


def runs(block: Block) -> bool:
    return block.language == "sh" and not block.why_not_run and not block.file


@pytest.mark.parametrize("page", [page for page in PAGES if any(map(runs, blocks(page)))], ids=lambda page: page.stem)
def test_commands_run_as_written(page: Path, tools: Path, tmp_path: Path) -> None:
    folder = tmp_path / "work"
    folder.mkdir()
    (folder / "build").symlink_to(tools)
    shown = {block.file: block.text for block in blocks(page) if block.file}
    script = EARLIER_WORK.get(page.stem, "") + "".join(block.text for block in blocks(page) if runs(block))
    assert not BEYOND_THIS_MACHINE.search(re.sub("#.*", "", script)), "mark the block with <!-- not run: REASON -->"
    assert not re.search(r"--server[ =](?!https?://)", script), "give --server a whole URL"
    provide(folder, page.stem, script, shown)

    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | {
        "HOME": str(tmp_path),
        # The driver's compiled kernels serve all pages.
        "XDG_CACHE_HOME": str(tools / "cache"),
        "PATH": f"{tools}:{PARETUNE.parent}:{os.environ['PATH']}",
        "no_proxy": "*",
    }
    with ExitStack() as stack:
        if ADDRESS.search(script):
            script = ADDRESS.sub(stack.enter_context(loopback_server(tmp_path / "server.db")), script)
        script = 'curl() { command curl --fail "$@"; }\nset -x\n' + script
        command = ["bash", "-eo", "pipefail", "-c", script]
        status = subprocess.call(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL)
    assert status == 0

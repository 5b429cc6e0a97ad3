"""The progress bar, on a real terminal and without one."""

import os
import re
import termios
from contextlib import suppress
from pathlib import Path

import pytest
from campaigns import Tuner, finish

ERASE = "\r\033[K"


def shown_on_terminal(tuner: Tuner, columns: int, *words: object) -> list[str]:
    """What the terminal's line holds between one erasing and the next."""
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, columns))
    process = tuner.start("tune", ".", "--strategy", "exhaustive", *words, errors=terminal)
    os.close(terminal)
    text = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            text += chunk
    os.close(screen)
    assert "\033" not in finish(process, 0)[0]
    return text.decode().split(ERASE)


@pytest.fixture
def tuner(tmp_path: Path) -> Tuner:
    tuner = Tuner(tmp_path)
    tuner.write_command(0, parameters={"P": [0, 5, 6, 7]})
    # Longer than the bar waits between drawings.
    tuner.hook('[ "$1" = 0 ] || [ -e "$LOG.$1" ] || { touch "$LOG.$1"; sleep 0.06; }')
    return tuner


@pytest.mark.parametrize("options", [[], ["--launcher", "env"]])
def test_the_bar_fills_on_one_line_and_vanishes(tuner: Tuner, options: list[str]) -> None:
    lines = shown_on_terminal(tuner, 100, *options)
    assert lines[-1] == "" and not any("\n" in line for line in lines)
    first, *bars, last = dict.fromkeys(filter(None, lines))
    assert (first, last) == ("measuring the default", "confirming the finalists")
    assert all(re.fullmatch(r"\S+ \S+  best time .* ms(  .* left)?", bar) for bar in bars)
    assert list(dict.fromkeys(bar.split("  ")[0] for bar in bars)) == [
        f"[{'#' * 5 * done:.<20}] {done}/4" for done in (1, 2, 3, 4)
    ]
    assert bars[-1].endswith("left")


def test_it_never_wraps(tuner: Tuner) -> None:
    assert max(map(len, shown_on_terminal(tuner, 30))) == 29


def test_a_log_gets_no_escape_codes(tuner: Tuner) -> None:
    assert not {"\r", "\033"} & set("".join(finish(tuner.start("tune", "."), 0)))

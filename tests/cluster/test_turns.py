"""Separate campaigns on one machine, each with a store of its own."""

import json
import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from campaigns import Tuner, eventually, finish, summary_of

NOTED_BUILD = ["sh", "-c", 'echo "build $NODE $2" >>"$LOG"; cp job.sh "$1"', "sh", "{exe}", "{P}"]


@pytest.fixture
def pair(tmp_path: Path) -> tuple[Tuner, Tuner]:
    """They write to one log, and take turns only with each other."""
    for name in ("a", "b", "turns"):
        (tmp_path / name).mkdir()
    first, second = Tuner(tmp_path / "a"), Tuner(tmp_path / "b")
    second.log = first.log
    for node, tuner in (("a", first), ("b", second)):
        tuner.environment |= {"NODE": node, "LOG": str(first.log), "PARETUNE_TURNS": str(tmp_path / "turns")}
        tuner.write_command(0, parameters={"P": [0, 1, 3, 4, 5, 6, 7]}, build=NOTED_BUILD)
    return first, second


def claims(tuner: Tuner) -> list[Path]:
    return list(Path(tuner.environment["PARETUNE_TURNS"]).iterdir())


def hold_in_run(tuner: Tuner) -> Path:
    """Its runs of P=4 last until the file exists."""
    tuner.hook('[ "$1" = 4 ] && until [ -e "$LOG.go" ]; do sleep 0.02; done')
    return tuner.log.with_suffix(".go")


@pytest.mark.parametrize("options", [[], ["--launcher", "env"]])
def test_a_campaign_waits_and_says_why_and_never_works_during_anothers_run(
    pair: tuple[Tuner, Tuner], options: list[str]
) -> None:
    first, second = pair
    release = hold_in_run(first)
    running = first.start_sweep()
    eventually(lambda: first.has_started("a", 4))
    waiting = second.start_sweep(*options)
    assert waiting.stderr is not None
    assert f"waiting for another campaign, process {running.pid} of user" in waiting.stderr.readline()
    release.touch()
    assert summary_of(running)["best"]["config"] == summary_of(waiting)["best"]["config"] == {"P": 7}
    events = first.events()
    # The run with which a campaign opens is of the default, and is not timed.
    timed = [n for n, event in enumerate(events) if event[0] == "start" and event[2] != "0"]
    assert all(events[n + 1] == ["end", *events[n][1:]] for n in timed)
    assert not claims(first)


def test_a_stopped_campaign_blocks_nobody_and_repeats_the_run_that_was_disturbed(pair: tuple[Tuner, Tuner]) -> None:
    first, second = pair
    release = hold_in_run(first)
    stopped = first.start_sweep()
    eventually(lambda: first.has_started("a", 4))
    stopped.send_signal(signal.SIGSTOP)
    try:
        assert second.sweep()["confirmed"]
    finally:
        release.touch()
        stopped.send_signal(signal.SIGCONT)
    finish(stopped, 0)
    with closing(sqlite3.connect(first.store)) as store:
        rows = store.execute("""SELECT samples FROM results WHERE config = '{"P":4}'""").fetchall()
    kept = sum(len(json.loads(samples)["time"]) for (samples,) in rows)
    assert first.events().count(["end", "a", "4"]) > kept


def test_a_waiting_campaign_can_be_interrupted_and_a_killed_one_blocks_nobody(pair: tuple[Tuner, Tuner]) -> None:
    first, second = pair
    hold_in_run(first)
    killed = first.start_sweep()
    eventually(lambda: first.has_started("a", 4))
    waiting = second.start_sweep()
    eventually(lambda: len(claims(first)) == 2)
    waiting.send_signal(signal.SIGINT)
    assert "interrupted" in finish(waiting, 1)[1]
    killed.kill()
    finish(killed, -signal.SIGKILL)
    assert second.sweep()["confirmed"]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")
def test_campaigns_on_different_cores_do_not_wait(pair: tuple[Tuner, Tuner]) -> None:
    first, second = pair
    one, other = sorted(os.sched_getaffinity(0))[:2]
    release = hold_in_run(first)
    running = first.start_sweep(inside=["taskset", "-c", str(one)])
    eventually(lambda: first.has_started("a", 4))
    assert "waiting" not in finish(second.start_sweep(inside=["taskset", "-c", str(other)]), 0)[1]
    release.touch()
    finish(running, 0)


def test_a_campaign_that_cannot_take_turns_says_so(pair: tuple[Tuner, Tuner]) -> None:
    tuner = pair[0]
    tuner.environment["PARETUNE_TURNS"] += "/missing"
    assert "no turns could be claimed" in tuner.sweep()["warnings"][-1]


def test_a_command_may_run_paretune_within_its_turn(pair: tuple[Tuner, Tuner]) -> None:
    outer, inner = pair
    outer.hook(f'[ "$1" = 4 ] && ! HOOK= "$PARETUNE" run "{inner.folder}" --store "$LOG.db" >/dev/null && exit 1')
    outer.write_command(0, parameters={"P": [0, 4]})
    assert outer.sweep()["failures"] == {}

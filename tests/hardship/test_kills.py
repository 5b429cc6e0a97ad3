"""Campaigns that die at random moments, and campaigns that share a store."""

import random
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from victim import COUNT, SWEEP, Victim

KILLS_FOR_EACH_STORE = 10


def committed(victim: Victim) -> set[tuple[str, str]]:
    """Reads without mending anything, which is left to the next campaign."""
    try:
        with closing(sqlite3.connect(f"file:{victim.store}?mode=ro", uri=True, timeout=0)) as database:
            return set(database.execute("SELECT id, config FROM results"))
    except sqlite3.OperationalError:
        return set()


def survivors(victim: Victim) -> list[Path]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process] if (process / "cwd").readlink() == victim.folder else []
        except OSError:
            continue
    return found


@pytest.mark.parametrize(("program", "count", "kills"), [("command.json", COUNT, 190), ("kernel.json", 3, 10)])
def test_a_kill_loses_nothing_that_was_committed(victim: Victim, program: str, count: int, kills: int) -> None:
    tune = ["tune", program, *SWEEP]
    started = time.monotonic()
    victim.run(*tune)
    lifetime = time.monotonic() - started
    chance = random.Random(kills)
    for _ in range(kills // KILLS_FOR_EACH_STORE):
        victim.store.unlink()
        seen: set[tuple[str, str]] = set()
        # In order, or one late kill would leave the others nothing to interrupt.
        moments = sorted(lifetime * chance.random() ** 2 for _ in range(KILLS_FOR_EACH_STORE))
        for moment in moments:
            campaign = victim.start(*tune)
            time.sleep(moment)
            seen |= committed(victim)
            while moment == moments[-1] and not seen and campaign.poll() in (None, 0):
                seen |= committed(victim)
            campaign.send_signal(chance.choice([signal.SIGKILL] * 5 + [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]))
            error = campaign.communicate()[1]
            assert "error" not in error or "interrupted" in error
        verdict = victim.json(*tune)
        assert verdict["reused"] >= len({config for _, config in seen}) > 0
        assert verdict["reused"] + verdict["measured"] == count
        assert victim.query("PRAGMA integrity_check") == [("ok",)]
        assert seen <= set(victim.query("SELECT id, config FROM results WHERE status = 'ok'"))
        assert victim.query("SELECT reason FROM results WHERE status != 'ok' AND NOT stopped_early") == []

    deadline = time.monotonic() + 60
    while survivors(victim):
        assert time.monotonic() < deadline
    # A kill can come between the making of a scratch folder and the start of the worker that would remove it.
    assert [file for file in victim.temporary.rglob("*") if file.is_file() and not file.is_symlink()] == []


@pytest.mark.parametrize("sizes", [[1, 2, 3, 4], [1, 1, 1, 1]])
def test_four_campaigns_share_a_new_store(victim: Victim, sizes: list[int]) -> None:
    campaigns = [
        victim.start("tune", "command.json", "--strategy", "random", "--seed", seed, "--size", f"n={size}")
        for seed, size in enumerate(sizes)
    ]
    while any(campaign.poll() is None for campaign in campaigns):
        assert "error" not in victim.attempt("results", "command.json").stderr
    for campaign in campaigns:
        out, error = campaign.communicate()
        assert campaign.returncode == 0, error
        assert "best      P=1 " in out
    assert [row["status"] for row in victim.json("results", "command.json")] == ["ok"] * COUNT * len(set(sizes))
    assert victim.query("PRAGMA integrity_check") == [("ok",)]

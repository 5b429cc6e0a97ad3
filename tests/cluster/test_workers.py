"""One campaign over several devices and launchers."""

import os
import signal
from pathlib import Path

import pytest
from campaigns import Tuner, eventually, finish, needs_pocl, summary_of

PLAIN = 'exec "$@"'
# Holds each node's runs back until the other has come, so that both take part however loaded the machine is.
TOGETHER = 'touch "$LOG.$NODE"; until [ -e "$LOG.a" ] && [ -e "$LOG.b" ]; do sleep 0.01; done; '
# In a run, its parent is the bench's worker, whose parent is the station.
STATION = "$(cut -d' ' -f4 /proc/$PPID/stat)"
KILL_STATION = f"kill -KILL {STATION}; sleep 60"


@pytest.fixture
def tuner(tmp_path: Path) -> Tuner:
    return Tuner(tmp_path)


def two_nodes(tuner: Tuner, second: str = PLAIN) -> list[str]:
    return tuner.launcher("a", TOGETHER + PLAIN) + tuner.launcher("b", TOGETHER + second)


@needs_pocl
def test_identical_devices_share_one_search(tuner: Tuner) -> None:
    tuner.write_kernel(8)
    tuner.environment["POCL_DEVICES"] = "pthread pthread"
    summary = tuner.sweep("--device", "pthread", "--device", "pthread")
    assert (summary["workers"], summary["measured"], summary["confirmed"]) == (2, 8, True)
    assert tuner.failures(8) == {3: "wrong", 5: "crashed"}
    assert not list(tuner.scratch.iterdir())
    assert "named already" in tuner.complaint(2, "--device", "1", "--device", "1")


@needs_pocl
def test_unlike_devices_get_a_winner_each_and_one_for_both(tuner: Tuner) -> None:
    tuner.write_kernel(200, spin=200)
    tuner.environment["POCL_DEVICES"] = "basic pthread"
    summary = summary_of(tuner.start("tune", ".", "--device", 0, "--device", 1, "--budget", 30, "--json"))
    assert [(one["measured"], one["confirmed"], one["priors"]) for one in summary["devices"]] == [(30, True, 1)] * 2
    assert summary["confirmed"] and summary["speedup"]["low"] > 1 and len(summary["best"]["slowdowns"]) == 2
    both = [row["platform"]["reported_name"] for row in tuner.results() if row["config"] == summary["best"]["config"]]
    assert len(set(both)) == 2 == summary["workers"]
    winners = [summary_of(tuner.start("best", ".", "--device", index, "--json"))["best"]["id"] for index in (0, 1)]
    assert set(winners) == {one["best"]["id"] for one in summary["devices"]}
    names = {row["id"]: row["platform"]["reported_name"] for row in tuner.results()}
    assert names[winners[0]].startswith("basic") and not names[winners[1]].startswith("basic")
    exported = summary_of(tuner.start("export", ".", "-o", "both.csv", "--json"))
    imported = summary_of(tuner.start("import", exported["file"], "--format", "csv", "--json"))
    assert len(imported["files"][0]["sets"]) == 2


@needs_pocl
def test_a_kernel_needs_no_shared_folder_and_survives_banners(tuner: Tuner) -> None:
    tuner.write_kernel(5)
    script = f"echo Welcome; printf 'no newline'; echo noise >&2; mv '{tuner.folder}' \"$LOG.away\"; cd /; "
    script += f'cat | POCL_MAX_PTHREAD_COUNT=1 "$@" | cat; mv "$LOG.away" \'{tuner.folder}\''
    assert tuner.sweep(*tuner.launcher("board", script))["best"]["verified"]
    assert tuner.failures(5) == {3: "wrong"}
    assert {row["platform"]["compute_units"] for row in tuner.results()} == {1}


def test_a_slower_node_is_corrected_for_and_finalists_share_a_node(tuner: Tuner) -> None:
    tuner.write_command(30)
    summary = tuner.sweep(*two_nodes(tuner, "SLOWNESS=3 " + PLAIN))
    assert summary["best"]["config"] == {"P": 7}
    assert summary["speedup"]["ratio"] == pytest.approx(8)
    rows = [row for row in tuner.results() if row["status"] == "ok"]
    unit = summary["best"]["metrics"]["time"]
    assert all(row["metrics"]["time"] == pytest.approx(unit * (1 + abs(row["config"]["P"] - 7))) for row in rows)
    assert len({row["metrics"].get("control_ratio", 1) for row in rows}) == 2


def test_a_resumed_campaign_keeps_its_scale_on_a_slower_node(tuner: Tuner) -> None:
    tuner.write_command(12)
    tuner.sweep("--budget", 7, *tuner.launcher("a", PLAIN))
    summary = tuner.sweep(*tuner.launcher("b", "SLOWNESS=3 " + PLAIN))
    assert (summary["reused"], summary["best"]["config"]) == (7, {"P": 7})
    assert tuner.results()[11]["metrics"]["time"] == pytest.approx(5e-3)


def test_workers_on_the_same_cores_never_time_at_once(tuner: Tuner) -> None:
    tuner.write_command(20)
    tuner.hook('[ "$1" = 0 ] || sleep 0.005')
    tuner.sweep(*two_nodes(tuner))
    # The run with which a worker opens is not timed, and is the only one of the default that may overlap another.
    events = [event for event in tuner.events() if event[2] != "2"]
    timed = [n for n, event in enumerate(events) if event[0] == "start" and event[2] != "0"]
    assert all(events[n + 1] == ["end", *events[n][1:]] for n in timed)
    assert {events[n][1] for n in timed} == {"a", "b"}


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")
def test_workers_on_different_cores_do(tuner: Tuner) -> None:
    tuner.write_command(2, parameters={"P": [0, 8, 9]})
    tuner.hook('[ "$1" = 0 ] || { touch "$LOG.$1"; until [ -e "$LOG.8" ] && [ -e "$LOG.9" ]; do sleep 0.01; done; }')
    first, second = sorted(os.sched_getaffinity(0))[:2]
    launchers = [word for core in (first, second) for word in ("--launcher", f"taskset -c {core}")]
    assert tuner.sweep(*launchers)["failures"] == {}


@pytest.mark.parametrize("kind", ["kernel", "command"])
def test_finalists_are_built_anew_in_each_round_if_build_time_counts(tuner: Tuner, kind: str) -> None:
    (tuner.write_kernel if kind == "kernel" else tuner.write_command)(2)
    summary = summary_of(tuner.start("tune", ".", "--minimize", "build_time", "--launcher", "env", "--json"))
    assert summary["confirmed"]
    times = tuner.results()[0]["other_samples"]["build_time"]
    # What a driver finds in its cache takes a hundredth of the time.
    assert len(set(times)) >= 3 and min(times) > (0.02 if kind == "kernel" else 0)


def test_a_lost_worker_blames_nothing_and_comes_back(tuner: Tuner) -> None:
    tuner.write_command(12)
    tuner.hook(f'if [ "$1" = 7 ] && mkdir "$LOG.once"; then {KILL_STATION}; fi')
    summary = tuner.sweep(*tuner.launcher("a", PLAIN))
    assert tuner.failures(12) == {2: "crashed"}
    assert summary["best"]["config"] == {"P": 7}
    assert "was lost" in summary["warnings"][0]


def test_a_job_that_is_ended_from_its_leaves_up_blames_nothing(tuner: Tuner) -> None:
    tuner.write_command(8)
    tuner.hook(f'if [ "$1" = 4 ] && mkdir "$LOG.once"; then s={STATION}; (kill $PPID; sleep 0.05; kill $s) & wait; fi')
    tuner.sweep(*tuner.launcher("a", PLAIN))
    assert tuner.failures(8) == {2: "crashed"}


def test_a_configuration_that_takes_its_workers_down_is_blamed(tuner: Tuner) -> None:
    tuner.write_command(8)
    tuner.hook(f'if [ "$1" = 4 ]; then {KILL_STATION}; fi')
    tuner.sweep(*tuner.launcher("a", PLAIN))
    assert tuner.failures(8) == {2: "crashed", 4: "crashed"}
    assert tuner.events().count(["start", "a", "4"]) == 3


def test_a_trial_starts_again_if_its_device_is_lost(tuner: Tuner) -> None:
    tuner.write_command(8)
    # By then the search has given the best configuration its runs.
    tuner.hook(f'if [ "$1" = 0 ] && grep -q "end a 7" "$LOG" && mkdir "$LOG.once"; then {KILL_STATION}; fi')
    summary = tuner.sweep(*tuner.launcher("a", PLAIN))
    assert summary["confirmed"] and summary["best"]["config"] == {"P": 7} and "was lost" in summary["warnings"][0]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_coordinator_leaves_nothing_behind_and_resumes(tuner: Tuner, ending: int) -> None:
    tuner.write_command(12)
    tuner.hook('[ "$1" = 9 ] && sleep 60')
    launchers = tuner.launcher("a", PLAIN)
    late = tuner.launcher("late", 'echo $$ >"$LOG.late"; exec sleep 60')
    process = tuner.start_sweep(*launchers, *late)
    eventually(lambda: tuner.has_started("a", 9))
    process.send_signal(ending)
    finish(process, 0 if ending == signal.SIGINT else -ending)
    command_line = Path("/proc", tuner.log.with_suffix(".late").read_text().strip(), "cwd")
    eventually(lambda: not list(tuner.scratch.iterdir()) and not command_line.exists())
    tuner.hook("")
    summary = tuner.sweep(*launchers)
    assert (summary["reused"], summary["measured"]) == (9, 3)
    assert tuner.failures(12) == {2: "crashed"}


def test_bad_workers_are_refused_clearly(tuner: Tuner) -> None:
    tuner.write_command(4)
    other = tuner.launcher("other", "echo PARETUNE STATION 9.9.9; cat >/dev/null")
    assert "runs version 9.9.9" in tuner.complaint(1, *other)
    assert "runs version 9.9.9" in tuner.sweep(*other, *tuner.launcher("a", PLAIN))["warnings"][0]
    assert "cannot run no-such-launcher" in tuner.complaint(1, "--launcher", "no-such-launcher")
    assert "--remote-program" in tuner.complaint(1, "--launcher", "env", "--remote-program", "/nowhere/paretune")
    assert "Permission denied" in tuner.complaint(1, *tuner.launcher("shy", "echo Permission denied >&2; exit 255"))
    assert "account is locked" in tuner.complaint(1, *tuner.launcher("curt", "echo This account is locked; exit 1"))
    assert "give one command" in tuner.complaint(2, "--launcher", "cat | ssh board")
    assert "add --slurm N" in tuner.complaint(2, "--partition", "gpu")
    assert "no OpenCL device" in tuner.complaint(2, "--device", 0, "--device", 1)


def test_slurms_options_reach_srun_as_they_were_typed(tuner: Tuner, tmp_path: Path) -> None:
    tuner.write_command(4)
    (tmp_path / "srun").write_text('#!/bin/sh\nprintf "%s\\n" "$@" >"$LOG"; exit 1\n')
    (tmp_path / "srun").chmod(0o755)
    tuner.environment["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
    words = ["--partition", "gpu", "--account", "a $b", "--gpus", "a100:1", "--workers", 3, "--srun-option=--time=30"]
    tuner.complaint(1, "--slurm", 1, *words)
    expected = {"--partition=gpu", "--account=a $b", "--gpus=a100:1", "--cpus-per-task=3", "--time=30"}
    assert expected <= set(tuner.log.read_text().splitlines())


def test_a_command_must_find_the_same_files_and_keep_to_its_scratch_folder(tuner: Tuner) -> None:
    tuner.write_command(4)
    assert tuner.sweep(*tuner.launcher("homeless", 'XDG_DATA_HOME="$LOG.home" ' + PLAIN))["measured"] == 4
    assert tuner.failures(4) == {2: "crashed"}
    script = 'mv program.json "$LOG.away"; "$@"; mv "$LOG.away" program.json'
    assert "same paths on every worker" in tuner.complaint(1, *tuner.launcher("far", script))
    tuner.write_command(4, build=["cp", "job.sh", "built.sh"], run=["sh", "built.sh", "{P}"])
    assert "under {scratch}" in tuner.complaint(2, *two_nodes(tuner))

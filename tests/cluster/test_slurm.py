"""Campaigns on a real two-node Slurm cluster."""

import signal
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import pytest
from campaigns import Tuner, eventually, finish, summary_of
from two_nodes import Cluster, what_is_missing

pytestmark = pytest.mark.skipif(bool(what_is_missing()), reason=what_is_missing())


@pytest.fixture
def cluster() -> Iterator[Cluster]:
    # The paths of its sockets must be short.
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(Path(folder))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()


@pytest.fixture
def tuner(tmp_path: Path, cluster: Cluster) -> Tuner:
    return Tuner(tmp_path, cluster.login)


def stored(tuner: Tuner) -> int:
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{tuner.store}?mode=ro", uri=True)) as store:
        return int(store.execute("SELECT count(*) FROM results").fetchone()[0])
    return 0


def test_a_kernel_campaign_outlives_a_node(cluster: Cluster, tuner: Tuner) -> None:
    tuner.write_kernel(200, spin=4000)
    process = tuner.start_sweep("--slurm", 2, "--partition", "main", "--workers", 1)
    eventually(lambda: stored(tuner) >= 40 and len(cluster.jobs("running")) == 2)
    cluster.kill("n1")
    assert stored(tuner) < 200
    summary = summary_of(process)
    assert (summary["workers"], summary["measured"], summary["confirmed"]) == (2, 200, True)
    assert tuner.failures(200) == {3: "wrong", 5: "crashed"}
    assert "was lost" in summary["warnings"][0]
    assert not cluster.jobs("pending")


def test_a_command_campaign_outlives_a_node(cluster: Cluster, tuner: Tuner) -> None:
    tuner.write_command(40)
    tuner.hook('[ "$1" = 0 ] || sleep 0.01; [ $SLURMD_NODENAME = n2 ] && [ "$1" -ge 10 ] && sleep 60')
    process = tuner.start_sweep("--slurm", 2, "--minimize", "time", "--minimize", "peak_memory")
    eventually(lambda: tuner.has_started("n2", 10))
    cluster.kill("n2")
    summary = summary_of(process)
    assert (summary["workers"], summary["measured"], summary["best"]["config"]) == (2, 40, {"P": 7})
    assert tuner.failures(40) == {2: "crashed"}
    assert not cluster.jobs("pending")


def test_the_queue_is_left_empty_however_a_campaign_ends(cluster: Cluster, tuner: Tuner) -> None:
    tuner.write_command(12)
    assert "invalid partition" in tuner.complaint(1, "--slurm", 2, "--partition", "none").lower()
    for ending, stall in ((signal.SIGINT, 4), (signal.SIGKILL, 8)):
        tuner.hook(f'[ "$1" = {stall} ] && sleep 60')
        # The third never starts.
        process = tuner.start_sweep("--slurm", 3, "--minimize", "time", "--minimize", "peak_memory")
        eventually(lambda: any(event[2] == str(stall) for event in tuner.events()) and cluster.jobs("pending"))  # noqa: B023
        process.send_signal(ending)
        finish(process, 0 if ending == signal.SIGINT else -ending)
        if ending == signal.SIGINT:
            assert not cluster.jobs()
        eventually(lambda: not cluster.jobs("pending,running,completing"))

    # Resumed inside an allocation, where a step is cancelled as by pre-emption.
    tuner.hook('if [ "$1" = 8 ] && mkdir "$LOG.once"; then scancel $SLURM_JOB_ID.$SLURM_STEP_ID; sleep 60; fi')
    words = ["--slurm", 2, "--minimize", "time", "--minimize", "peak_memory"]
    summary = summary_of(tuner.start_sweep(*words, inside=["salloc", "--nodes=2"]))
    assert summary["reused"] > 1 and "was lost" in summary["warnings"][0]
    assert tuner.failures(12) == {2: "crashed"}

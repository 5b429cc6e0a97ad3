"""Campaigns on a real two-node Slurm cluster."""

import os
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from campaigns import Tuner, eventually, finish, needs_pocl, summary_of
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


def nodes_that_ran_a_kernel(tuner: Tuner) -> int:
    """Each has a folder in which PoCL keeps the code that it generates."""
    return sum(
        any(name.endswith(".so") for _, _, names in os.walk(folder) for name in names)
        for folder in tuner.scratch.iterdir()
    )


@needs_pocl
def test_a_kernel_campaign_outlives_a_node(cluster: Cluster, tuner: Tuner) -> None:
    tuner.write_kernel(150, drag=400)
    process = tuner.start_sweep("--slurm", 2, "--partition", "main", "--workers", 1)
    eventually(lambda: tuner.stored() >= 20 and nodes_that_ran_a_kernel(tuner) == 2)
    cluster.fail("n1")
    assert tuner.stored() < 150
    summary = summary_of(process)
    assert (summary["workers"], summary["measured"], summary["confirmed"]) == (2, 150, True)
    assert tuner.failures(150) == {3: "wrong", 5: "crashed"}
    assert "was lost" in summary["warnings"][0]
    assert not cluster.jobs("pending")


def test_a_command_campaign_outlives_a_node(cluster: Cluster, tuner: Tuner) -> None:
    tuner.write_command(24)
    tuner.hook('[ "$1" = 0 ] || sleep 0.01; [ $SLURMD_NODENAME = n2 ] && [ "$1" -ge 10 ] && sleep 60')
    process = tuner.start_sweep("--slurm", 2)
    eventually(lambda: tuner.has_started("n2", 10))
    cluster.fail("n2")
    summary = summary_of(process)
    assert (summary["workers"], summary["measured"], summary["best"]["config"]) == (2, 24, {"P": 7})
    assert tuner.failures(24) == {2: "crashed"}
    assert not cluster.jobs("pending")


def test_the_queue_is_left_empty_however_a_campaign_ends(cluster: Cluster, tuner: Tuner) -> None:
    tuner.write_command(12)
    assert "invalid partition" in tuner.complaint(1, "--slurm", 2, "--partition", "none").lower()
    for ending, stall in ((signal.SIGINT, 4), (signal.SIGKILL, 8)):
        tuner.hook(f'[ "$1" = {stall} ] && sleep 60')
        # The third never starts.
        process = tuner.start_sweep("--slurm", 3)
        eventually(lambda: any(event[2] == str(stall) for event in tuner.events()) and cluster.jobs("pending"))  # noqa: B023
        process.send_signal(ending)
        finish(process, 0 if ending == signal.SIGINT else -ending)
        if ending == signal.SIGINT:
            assert not cluster.jobs()
        eventually(lambda: not cluster.jobs("pending,running,completing"))

    # Resumed inside an allocation, where a step is cancelled as by pre-emption.
    tuner.hook('if [ "$1" = 8 ] && mkdir "$LOG.once"; then scancel $SLURM_JOB_ID.$SLURM_STEP_ID; sleep 60; fi')
    summary = summary_of(tuner.start_sweep("--slurm", 2, inside=["salloc", "--nodes=2"]))
    assert summary["reused"] > 1 and "was lost" in summary["warnings"][0]
    assert tuner.failures(12) == {2: "crashed"}

"""A real Slurm cluster of two nodes on this machine, in a network of its own."""

import os
import shutil
import subprocess
from pathlib import Path

from campaigns import eventually

PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
TOOLS = ("slurmctld", "slurmd", "srun", "munged", "ip", "unshare", "nsenter", "setpriv")
# Whatever a daemon starts stays in its namespace of processes, and dies with it, as on a node that fails.
OWN_PROCESSES = ("unshare", "--pid", "--fork", "--kill-child", "--mount-proc")
# Even a test that is killed leaves no daemon.
DIES_WITH_US = ("setpriv", "--pdeathsig", "KILL")

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=1
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=1
PartitionName=main Nodes=n1,n2 Default=YES
"""


def what_is_missing() -> str:
    """Empty if the cluster can start."""
    absent = [tool for tool in TOOLS if shutil.which(tool, path=PATH) is None]
    if absent:
        return f"Slurm's test needs {', '.join(absent)}"
    if os.geteuid() != 0 or subprocess.run([*OWN_PROCESSES, "--net", "true"], capture_output=True).returncode != 0:
        return "Slurm's test needs root, with the right to make namespaces"
    return ""


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.daemons: dict[str, subprocess.Popen[bytes]] = {}
        # The words that put a command on the cluster's login node.
        self.login: list[str] = []

    def start(self) -> None:
        folder = self.folder
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        (folder / "munge.key").write_bytes(os.urandom(128))
        # With 127.0.0.1 alone, Slurm's address look-ups fail.
        network = "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && exec munged --force --foreground"
        for option in ("key-file", "socket", "pid-file", "seed-file"):
            network += f" --{option}={folder}/munge.{option.removesuffix('-file')}"
        self.spawn("munged", [*OWN_PROCESSES, "--net", "sh", "-c", network])
        eventually((folder / "munge.socket").exists)
        self.login = ["nsenter", f"--net=/proc/{self.daemons['munged'].pid}/ns/net"]
        self.login += ["env", f"SLURM_CONF={folder}/slurm.conf", f"PATH={PATH}"]
        self.spawn("slurmctld", [*self.login, *OWN_PROCESSES, "slurmctld", "-D"])
        for node in ("n1", "n2"):
            # Its parent reaps orphans, as init does.
            self.spawn(node, [*self.login, *OWN_PROCESSES, "sh", "-c", f"slurmd -D -N {node} & wait"])
        eventually(lambda: self.ask("sinfo", "--noheader", "--Node", "--format=%t") == ["idle", "idle"])

    def spawn(self, name: str, command: list[str]) -> None:
        with (self.folder / f"{name}.log").open("ab") as log:
            self.daemons[name] = subprocess.Popen([*DIES_WITH_US, *command], env={"PATH": PATH}, stdout=log, stderr=log)

    def ask(self, *command: str) -> list[str]:
        return subprocess.run([*self.login, *command], capture_output=True, text=True).stdout.split()

    def jobs(self, states: str = "pending,running,suspended") -> list[str]:
        return self.ask("squeue", "--noheader", "--format=%i", f"--states={states}")

    def kill(self, name: str) -> None:
        daemon = self.daemons.pop(name)
        daemon.kill()
        daemon.wait()

    def fail(self, node: str) -> None:
        """Kills all its processes, and tells Slurm what that would find out for itself within five minutes."""
        self.kill(node)
        self.ask("scontrol", "update", f"nodename={node}", "state=down", "reason=killed")

    def stop(self) -> None:
        for name in list(self.daemons):
            self.kill(name)

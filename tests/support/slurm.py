"""A private Slurm of one node, on loopback, with its own key, ports and folders."""
import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from contextlib import ExitStack, suppress
from pathlib import Path

PATIENCE = 240  # seconds; only a fault takes this long
SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for one in sockets:
            one.bind(("127.0.0.1", 0))
        return [one.getsockname()[1] for one in sockets]


def loopback_host():
    """A host's name, its address, and the words that start a daemon under that name.

    Slurm listens on the address of the machine's name. Where that is not on loopback, the daemons
    get a name of their own.
    """
    name = socket.gethostname()
    with suppress(OSError):
        if (address := socket.gethostbyname(name)).startswith("127."):
            return name.split(".")[0], address, []
    return "localhost", "127.0.0.1", ["unshare", "--uts", "sh", "-c",
                                      'hostname localhost && exec "$@"', "sh"]


def wait_for(condition, what, pause=0.05):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
    return result


class Slurm(ExitStack):
    """A context manager. Commands reach this Slurm, and no other, through .environment."""

    def __enter__(self):
        if not shutil.which("slurmctld", path=SEARCH_PATH) and not os.environ.get("CI"):
            print("skipped: the tests that need Slurm; see docs/install.md")
            raise unittest.SkipTest("no Slurm")
        super().__enter__()
        with ExitStack() as unless_started:
            unless_started.push(self)
            self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
            self.environment = {name: value for name, value in os.environ.items()
                                if not name.startswith(("SLURM_", "SBATCH_", "SQUEUE_"))}
            self.environment["SLURM_CONF"] = str(self.folder / "slurm.conf")
            self.environment["PATH"] = SEARCH_PATH
            self.start_munge()
            self.start_slurm()
            unless_started.pop_all()
        return self

    def daemon(self, *words, wrapper=()):
        log = self.enter_context(open(self.folder / f"{words[0]}.out", "w"))
        # If the test is killed, the kernel ends the daemon.
        process = self.enter_context(subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *wrapper, *words], env=self.environment,
            stdin=subprocess.DEVNULL, stdout=log, stderr=log))
        self.callback(process.terminate)
        return process

    def wait_until_up(self, daemons, condition, what):
        def is_up():
            if any(daemon.poll() is not None for daemon in daemons):
                logs = [path.read_text() for path in self.folder.glob("*.out")]
                raise RuntimeError(f"{what} did not start:\n" + "\n".join(logs))
            return condition()

        wait_for(is_up, what)

    def start_munge(self):
        self.folder.chmod(0o755)  # munged wants its socket within everyone's reach
        key = self.folder / "munge.key"
        key.write_bytes(os.urandom(128))
        key.chmod(0o600)
        files = [f"--{kind}-file={self.folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munged = self.daemon("munged", "--foreground", f"--socket={self.folder}/munge", *files)
        self.wait_until_up([munged], (self.folder / "munge").exists, "munged")

    def start_slurm(self):
        user = getpass.getuser()
        host, address, wrapper = loopback_host()
        controller, node = free_ports(2)
        (self.folder / "slurm.conf").write_text(f"""\
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={controller}
SlurmdPort={node}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={self.folder}/munge
StateSaveLocation={self.folder}/state
SlurmdSpoolDir={self.folder}/spool
SlurmctldPidFile={self.folder}/slurmctld.pid
SlurmdPidFile={self.folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
EnforcePartLimits=ALL
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName={host} NodeAddr={address} CPUs=8 RealMemory=8000
PartitionName=all Nodes=ALL Default=YES MaxTime=60 State=UP
""")
        daemons = [self.daemon("slurmctld", "-D", "-i", wrapper=wrapper),
                   self.daemon("slurmd", "-D", "-N", host, wrapper=wrapper)]
        self.wait_until_up(daemons, lambda: self.run("sinfo", "-h", "-o", "%t") == "idle", "Slurm")
        self.callback(self.cancel_all)

    def run(self, *words):
        return subprocess.run(words, env=self.environment, capture_output=True, text=True,
                              check=False).stdout.strip()

    def wait_until_idle(self):
        wait_for(lambda: not self.run("squeue", "-h"), "the queue to empty", pause=0.2)

    def cancel_all(self):
        self.run("scancel", "--partition=all")
        self.wait_until_idle()

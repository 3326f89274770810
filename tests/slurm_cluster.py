"""Runs a command beside a one-node Slurm with a pretend GPU: slurm_cluster.py FOLDER COMMAND...

Start it as root under `unshare --net --mount`, so it sees only loopback and its own /etc/slurm.
"""

import os
import socket
import stat
import subprocess
import sys
import time
from pathlib import Path


def configure(folder):
    host = socket.gethostname().partition(".")[0]
    settings = {
        "ClusterName": "listn",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "AuthInfo": f"socket={folder}/munge.socket",
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder,
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "JobCompType": "jobcomp/filetxt",
        "JobCompLoc": folder / "jobs.txt",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SchedulerParameters": "batch_sched_delay=0",
        "SlurmdParameters": "config_overrides",
        "GresTypes": "gpu",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=32000 Gres=gpu:1",
        "PartitionName": f"short Nodes={host} Default=YES",
    }
    (folder / "slurm.conf").write_text(
        "".join(f"{key}={value}\n" for key, value in settings.items())
    )
    os.mknod(folder / "gpu", stat.S_IFCHR | 0o666, os.stat("/dev/null").st_rdev)
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu\n")
    # The second address is there because Slurm's name look-up ignores 127.0.0.1.
    for command in ("ip link set lo up", "ip address add 127.0.0.2/8 dev lo"):
        subprocess.run(command.split(), check=True)
    subprocess.run(["mount", "--bind", folder, "/etc/slurm"], check=True)
    subprocess.run(["mungekey", "--create", f"--keyfile={folder}/munge.key"], check=True)


def wait_for(ready):
    deadline = time.monotonic() + 60
    while not ready():
        if time.monotonic() > deadline:
            sys.exit("Slurm did not start.")
        time.sleep(0.2)


def main(folder, command):
    configure(folder)
    files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
    munge = ["munged", "--foreground", "--force", "--origin=127.0.0.1"]
    munge += [f"--{option}={folder}/munge.{suffix}" for option, suffix in files.items()]
    with (folder / "daemons.log").open("w") as log:
        daemons = [subprocess.Popen(munge, stdout=log, stderr=log)]
        try:
            wait_for((folder / "munge.socket").exists)
            daemons += [
                subprocess.Popen([name, "-D"], stdout=log, stderr=log)
                for name in ("slurmctld", "slurmd")
            ]
            wait_for(lambda: b"idle" in subprocess.run(["sinfo"], capture_output=True).stdout)
            return subprocess.run(command, timeout=600).returncode
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))

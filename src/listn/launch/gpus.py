"""Sharing this machine's GPUs among the fits of a local run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from itertools import count
from typing import Any

from listn.machine import has_gpu_driver, visible_gpus
from listn.store.paths import STATE


def _has_cuda_build() -> bool:
    try:
        return not version("torch").endswith("+cpu")
    except PackageNotFoundError:
        return False


def lacks_gpu(workflow: Any, device: str) -> bool:
    """Whether a fit of this run will insist on a GPU that this machine does not have."""
    if device != "cuda" or not workflow.local_exec:
        return False
    rules = {job.rule.name for job in workflow.dag.needrun_jobs()}
    # Until the census has been taken, `scores` does not know its fits.
    will_fit = bool(rules & {"fit", "shuffled", "trial"}) or {"census", "scores"} <= rules
    return will_fit and not has_gpu_driver()


def share_out_gpus(workflow: Any, device: str) -> list[str]:
    """Those that this run's jobs take turns on. On a cluster, the scheduler hands them out."""
    is_local = workflow.is_main_process and workflow.local_exec
    can_drive = bool(workflow.deployment_settings.deployment_method) or _has_cuda_build()
    gpus = visible_gpus() if is_local and can_drive and device != "cpu" else []
    if gpus and "gpu" not in workflow.global_resources:
        workflow.register_resource("gpu", len(gpus))
    return gpus


@contextmanager
def claim_gpu(gpus: list[str]) -> Iterator[None]:
    """Makes one that no other job has the only one that this process sees. If the user allows more
    fits than there are GPUs, each takes as many as the others."""
    import fcntl

    for place in count() if gpus else ():
        with (STATE / f"gpu-{place}").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            except OSError:  # a file system with no locks
                break
            os.environ["CUDA_VISIBLE_DEVICES"] = gpus[place % len(gpus)]
            yield
            return
    yield

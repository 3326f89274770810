"""Choosing the CPU or a GPU, and saying why a GPU cannot be used."""

import warnings

from listn.machine import NO_GPU, USE_THE_CPU, has_gpu_driver, visible_gpus
from listn.messages import InputError, notice
from listn.model.workers import Workers

_OTHER_BUILD = (
    "Install a build of PyTorch that suits it, from https://pytorch.org/get-started (older cards "
    "and drivers need the one for CUDA 12.6)"
)


def _try_gpu() -> None:
    """PyTorch calls a card available even if it has no code for it."""
    import torch

    float(torch.ones(2, 2, device="cuda").square().sum())


def gpu_fault() -> str | None:
    """What was found and what to do, unless a GPU works."""
    import torch

    build = f"PyTorch {torch.__version__}"
    if not torch.backends.cuda.is_built():
        if visible_gpus():
            return f"There is a GPU, but {build} is built for the CPU alone. {_OTHER_BUILD}."
        return NO_GPU
    try:
        with warnings.catch_warnings(action="ignore"):
            _try_gpu()
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        if "too old" in cause or "insufficient" in cause:
            return (
                f"The NVIDIA driver is too old for {build}, which needs CUDA {torch.version.cuda} "
                f"({cause}). Update the driver. Or: {_OTHER_BUILD}."
            )
        if "kernel image" in cause:
            capability = ".".join(map(str, torch.cuda.get_device_capability()))
            return (
                f"{build} has no code for the {torch.cuda.get_device_name()}, of compute "
                f"capability {capability}. {_OTHER_BUILD}."
            )
        if visible_gpus():
            return f"{build} cannot use the GPU ({cause}). Check it with `nvidia-smi`."
        return NO_GPU
    return None


def choose_device(name: str) -> str:
    if name == "cpu" or (name == "auto" and not has_gpu_driver()):
        return "cpu"
    if not (fault := gpu_fault()):
        return "cuda"
    if name == "cuda":
        raise InputError(f"{fault} {USE_THE_CPU}")
    if visible_gpus():
        notice(f"The fit uses the CPU. {fault} Or set `model.device: cpu`.")
    return "cpu"


def workers_for(solver: str, device: str, threads: int) -> Workers:
    if solver == "als" and device == "cpu":
        return Workers(threads)
    from listn.model.torch_workers import TorchWorkers

    return TorchWorkers(device, threads)

"""The GPU path, on a simulated second device and on any real one."""

import os
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

import listn
from listn.launch import gpus
from listn.machine import has_gpu_driver, visible_gpus
from listn.messages import InputError
from listn.model import checking, devices
from listn.model.adam import Trainer
from listn.model.als import POOLED_SWEEPS
from listn.model.fit import objective_of, run_solver
from listn.model.torch_workers import TorchWorkers
from listn.settings import Model
from support import Project

FAR = torch.device("meta")
SIZE = (3, 60, 90, 15)
SHORT = {"dimensions": 6, "als": {"tolerance": 0, "max_sweeps": 3}, "adam": {"max_epochs": 2}}
# These need a value on the host, or their size depends on one.
WAITING = {"item", "tolist", "__float__", "__int__", "__bool__", "__index__", "nonzero", "unique"}
WAITING |= {"linalg_eigh", "linalg_cholesky"}


def is_far(value):
    return getattr(value, "__dict__", {}).get("far", False)


class SecondDevice(TorchFunctionMode):
    """Tensors sent to FAR stay in memory, but are marked. As on a GPU, they mix with no others."""

    waits = 0

    def __torch_function__(self, function, _, arguments=(), options=None):
        name, options = getattr(function, "__name__", ""), options or {}
        leaves = tree_leaves((arguments, options))
        tensors = [one for one in leaves if isinstance(one, torch.Tensor)]
        far = any(map(is_far, tensors))
        if name == "__get__" and function.__self__ is torch.Tensor.device and far:
            return FAR
        places = [one for one in leaves if isinstance(one, torch.device)]
        lands_far = places[0] == FAR if places else far
        if name in ("to", "cpu"):
            lands_far = name == "to" and (lands_far if places else is_far(tensors[-1]))
            is_moved = lands_far != is_far(tensors[0])
            self.waits += is_moved and not (lands_far and options.get("non_blocking"))
            arguments = (arguments[0].clone() if is_moved else arguments[0], *arguments[1:])
        elif far and name != "copy_":
            assert name not in ("numpy", "__array__"), "a tensor on the device was read as an array"
            assert all(is_far(one) or not one.dim() for one in tensors), f"{name} mixes devices"
            self.waits += name in WAITING or (name == "repeat_interleave" and not options)
        arguments, options = tree_map(
            lambda one: torch.device("cpu") if isinstance(one, torch.device) else one,
            (arguments, options),
        )
        result = function(*arguments, **options)
        for one in tree_leaves(result) if name != "copy_" else ():
            if isinstance(one, torch.Tensor):
                one.far = lands_far
        return result


def test_the_second_device_refuses_mixed_operands_and_counts_waits():
    with SecondDevice() as device:
        far = torch.ones(2, device=FAR)
        assert (float((far * 2).sum()), (far + far).cpu().device.type, device.waits) == (
            4,
            "cpu",
            2,
        )
        with pytest.raises(AssertionError, match="mixes"):
            far + torch.ones(2)


@pytest.mark.parametrize("is_resident", [True, False])
@pytest.mark.parametrize("solver", ["als", "adam"])
@pytest.mark.parametrize("device", ["meta", *["cuda"] * torch.cuda.is_available()])
def test_both_solvers_give_the_cpus_result_on_another_device(
    device, solver, is_resident, monkeypatch
):
    monkeypatch.setattr(TorchWorkers, "has_room", lambda *_: is_resident)
    monkeypatch.setattr(checking, "TOLERANCE", 1e-3)
    steps, settings = checking.simulated_matrices(SIZE, "listn-ca"), Model(solver=solver, **SHORT)
    with SecondDevice() if device == "meta" else ExitStack():
        assert "difference" in checking.compare_fits(steps, "listn-ca", settings, device)


def test_a_device_that_computes_wrongly_fails_the_check(monkeypatch):
    monkeypatch.setattr("listn.model.portable._product", lambda *given: 0 * given[3])
    steps = checking.simulated_matrices(SIZE, "listn-c")
    with SecondDevice(), pytest.raises(InputError, match="differs from the CPU's"):
        checking.compare_fits(steps, "listn-c", Model(**SHORT), "meta")


def test_a_solve_waits_for_the_device_once_and_an_adam_batch_never():
    steps, waits = checking.simulated_matrices(SIZE, "listn-c"), []
    for sweeps in (2, 3):
        settings = Model(**SHORT | {"als": {"tolerance": 0, "max_sweeps": sweeps}})
        with SecondDevice() as device, TorchWorkers("meta") as workers:
            run_solver(steps, "listn-c", settings, workers)
        waits.append(device.waits)
    # Two solves a step, and the sweep's loss.
    assert waits[1] - waits[0] == 2 * len(steps) + 1 and waits[0] > 2 * POOLED_SWEEPS
    with SecondDevice() as device, TorchWorkers("meta") as workers:
        trainer = Trainer(steps, objective_of(settings, "listn-c"), settings.adam, 0, workers)
        before = device.waits
        for batch in trainer.batches(0):
            trainer.train(*batch)
    assert device.waits == before


@pytest.mark.parametrize(
    ("is_built", "error", "advice"),
    [
        (False, None, "built for the CPU alone"),
        (
            True,
            "The NVIDIA driver on your system is too old (found version 11040). Please",
            "11040",
        ),
        (True, "CUDA error: no kernel image is available for execution on the device", "V100.*7.0"),
        (True, "CUDA error: out of memory\nMore", "out of memory.*nvidia-smi"),
    ],
)
def test_a_gpu_that_cannot_be_driven_is_named(is_built, error, advice, monkeypatch, caplog):
    def fail():
        raise RuntimeError(error)

    monkeypatch.setattr(devices, "_try_gpu", fail)
    monkeypatch.setattr(devices, "visible_gpus", lambda: ["0"])
    monkeypatch.setattr(devices, "has_gpu_driver", lambda: True)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: is_built)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "V100")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (7, 0))
    with pytest.raises(InputError, match=f"{advice}.*model.device"):
        devices.choose_device("cuda")
    with caplog.at_level(1, "listn"):
        assert devices.choose_device("auto") == "cpu" and "uses the CPU" in caplog.text


@pytest.fixture
def two_gpus(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a; echo GPU-b")
    (tmp_path / "nvidia-smi").chmod(0o755)
    own = {name: value for name, value in os.environ.items() if "CUDA" not in name}
    monkeypatch.setattr(os, "environ", own | {"PATH": str(tmp_path)})
    monkeypatch.setattr(gpus, "STATE", tmp_path)


def test_local_fits_take_turns_on_the_gpus_that_they_may_use(two_gpus):
    found = visible_gpus()
    with gpus.claim_gpu(found):
        assert visible_gpus() == ["GPU-a"]
        for _ in range(2):
            with gpus.claim_gpu(found):
                assert visible_gpus() == ["GPU-b"]
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    assert not visible_gpus()


@pytest.mark.parametrize(
    ("device", "is_local", "budget"), [("auto", True, 2), ("cpu", True, 0), ("cuda", False, 0)]
)
def test_only_a_local_run_has_a_budget(two_gpus, device, is_local, budget):
    budgets, conda = {}, SimpleNamespace(deployment_method={"conda"})
    workflow = SimpleNamespace(
        **{"is_main_process": True, "local_exec": is_local, "deployment_settings": conda},
        **{"global_resources": budgets, "register_resource": budgets.__setitem__},
    )
    assert len(gpus.share_out_gpus(workflow, device)) == budgets.get("gpu", 0) == budget


@pytest.mark.skipif(has_gpu_driver(), reason="needs a machine with no GPU")
def test_a_missing_gpu_is_named_before_any_post_is_read(tmp_path):
    settings = {"model": {"device": "cuda"}}
    (broken := tmp_path / "posts.csv").write_text("no,posts")
    with pytest.raises(InputError, match="no NVIDIA GPU"):
        listn.fit(broken, **settings)
    project = Project(tmp_path / "work", settings | {"corpus": {"paths": [str(broken)]}})
    for target in ("lexicon.csv", "scores.parquet"):
        code, output = project.attempt(target)
        assert code and "no NVIDIA GPU" in output
    assert "no NVIDIA GPU" not in project.attempt("ingest.json")[1]

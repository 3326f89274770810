"""The GPU path, on a simulated second device and on any real one."""

import os
import re
import shutil
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

import listn
from listn import commands
from listn.launch import gpus
from listn.machine import has_gpu_driver, visible_gpus
from listn.messages import InputError
from listn.model import checking, devices
from listn.model.adam import Trainer
from listn.model.als import POOLED_SWEEPS, Sweeper
from listn.model.fit import objective_of, run_solver
from listn.model.least_squares import Update
from listn.model.torch_workers import TorchWorkers
from listn.settings import Model
from support import TINY, Project, with_pretend_gpus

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


class Launches(TorchDispatchMode):
    """Counts the operations that compute or copy. On a GPU, each is at least one launch."""

    count = 0

    def __torch_dispatch__(self, function, _, arguments=(), options=None):
        self.count += not function.is_view
        return function(*arguments, **options or {})


def test_a_sweep_makes_no_more_launches_for_larger_matrices():
    def launches(size, sweeps):
        settings = Model(**SHORT | {"als": {"tolerance": 0, "max_sweeps": sweeps}})
        with Launches() as counted, TorchWorkers("cpu") as workers:
            workers.is_cpu = False
            run_solver(checking.simulated_matrices(size, "listn-c"), "listn-c", settings, workers)
        return counted.count

    small, large = (launches(size, 3) - launches(size, 2) for size in (SIZE, (3, 400, 3000, 15)))
    # Two solves a step.
    assert small == large < 105 * 2 * SIZE[0]


@pytest.mark.parametrize("solver", ["als", "adam"])
def test_matrices_get_only_the_room_that_the_factors_leave(solver, tmp_path, monkeypatch):
    sent, sent_when_asked, send = [], [], TorchWorkers.send
    monkeypatch.setattr(TorchWorkers, "send", lambda *given: sent.append(given[1]) or send(*given))

    def has_room(_, cells):
        sent_when_asked.append(sum(one.ndim > 1 and one.shape[-1] == 7 for one in sent))
        sent.clear()
        return True

    monkeypatch.setattr(TorchWorkers, "has_room", has_room)
    steps = checking.simulated_matrices(SIZE, "listn-c")
    with SecondDevice(), TorchWorkers("meta") as workers:
        settings = Model(solver=solver, **SHORT)
        if solver == "als":
            start = np.random.default_rng(0).random((SIZE[2], 7), np.float32)
            sweeper = Sweeper(steps, [start], objective_of(settings, "listn-c"), workers, tmp_path)
            shutil.rmtree(tmp_path)  # with room on the card, nothing is read again
            assert sweeper.sweep(Update(0.01, 1, 1)) > 0
        else:
            Trainer(steps, objective_of(settings, "listn-c"), settings.adam, 0, workers)
    # The users' table and the words', before the first of the three steps.
    assert sent_when_asked == [2, 0, 0]


@pytest.fixture
def check_gpu(monkeypatch):
    """The command, on the second device and small matrices."""

    def workers_for(solver, device, threads):
        return devices.workers_for(solver, device.replace("cuda", "meta"), threads)

    monkeypatch.setattr(checking, "workers_for", workers_for)
    monkeypatch.setattr(checking, "gpu_fault", lambda: None)
    monkeypatch.setattr(checking, "SMALL", (1, 150, 200, 30))
    monkeypatch.setattr(checking, "PAPER_SIZE", (1, 150, 200, 30))
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Pretend")
    monkeypatch.setattr(torch.cuda, "max_memory_allocated", lambda: 2e9)
    with SecondDevice():
        yield partial(commands.check_gpu, None)


def test_the_check_times_both_solvers_on_both_devices(check_gpu, capsys):
    check_gpu()
    output = capsys.readouterr().out
    assert re.findall(r"by (\w+), .* CPU [\d.]+ s, GPU [\d.]+ s", output) == ["als", "adam"] * 2
    assert output.endswith("agrees with the CPU. It used up to 2.0 GB.\n")


def test_a_full_card_is_named(check_gpu, monkeypatch):
    def fail(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr(TorchWorkers, "send", fail)
    with pytest.raises(InputError, match="GPU ran out of memory"):
        check_gpu()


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
    own = {name: value for name, value in os.environ.items() if "CUDA" not in name}
    monkeypatch.setattr(os, "environ", own | {"PATH": with_pretend_gpus(tmp_path)[0]["PATH"]})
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


@pytest.mark.deployment
@pytest.mark.skipif(has_gpu_driver(), reason="needs a machine with no GPU")
def test_each_fit_of_a_run_sees_one_gpu(tmp_path):
    env, seen = with_pretend_gpus(tmp_path)
    output = Project(tmp_path / "work", TINY).build("model/listn-c", "model/listn-ca", env=env)
    assert output.count("gpu=1") == 2 and "The fit uses the CPU" in output
    assert {"GPU-a"} <= set(seen.read_text().split()) <= {"GPU-a", "GPU-b"}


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

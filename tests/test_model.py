import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch
from scipy import sparse

from listn.model import adam, fit, kernel, least_squares, portable
from listn.model.adam import Trainer, fit_adam
from listn.model.als import fit_als
from listn.model.devices import workers_for
from listn.model.equations import Equations
from listn.model.fit import embedding_table
from listn.model.holdout import Validation, data_loss, draw_holdouts
from listn.model.objective import Factors, Objective
from listn.model.rows import Rows
from listn.model.torch_workers import TorchWorkers
from listn.model.workers import Workers
from listn.settings import Adam, Als, Model
from listn.store import slots
from listn.store.paths import PROJECT
from listn.values import Embeddings
from support import chatter, study_of

CPU, NUMPY = TorchWorkers("cpu", 2), Workers(2)
DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
MODELS = pytest.mark.parametrize("weights", [(1.0,), (1.0, 0.7)], ids=["listn-c", "listn-ca"])
ADAM = Adam(learning_rate=0.05, batch_size=16, max_epochs=60, patience=25)


def problem(weights, seed=0, steps=3, users=9, words=12, present=0.8):
    """Random matrices, in each of which some users have an empty row."""
    rng = np.random.default_rng(seed)

    def matrix(columns):
        dense = rng.uniform(0.5, 4, (users, columns)) * (rng.random((users, columns)) < 0.4)
        return sparse.csr_array(dense * (rng.random((users, 1)) < present))

    data = [[matrix(size) for size in (words, users)[: len(weights)]] for _ in range(steps)]
    return data, Objective(3, 0.3, 0.8, 0.05, weights)


def with_everyone(steps, factors, workers=NUMPY):
    """As tensors."""
    if not factors.seats:
        return factors
    everyone = np.arange(steps[0][0].shape[0])
    users = workers.xp.stack([factors.of_users(t, everyone, workers) for t in range(len(steps))])
    return Factors(torch.as_tensor(users), list(map(torch.as_tensor, factors.columns)))


def dense_loss(steps, factors, objective, cells=lambda step, kind: 1):
    total, factors = 0, with_everyone(steps, factors)
    for table in factors.tables:
        vectors = table[:, :, :-1]
        total += (
            objective.lambda1 * (vectors**2).sum()
            + objective.lambda2 * (vectors.diff(dim=0) ** 2).sum()
        )
    for t, step in enumerate(steps):
        for kind, matrix in enumerate(step):
            target, u, w = (
                torch.tensor(matrix.toarray()),
                factors.users[t],
                factors.columns[kind][t],
            )
            error = target - u[:, :-1] @ w[:, :-1].T - u[:, -1:] - w[:, -1]
            weight = torch.ones_like(target).masked_fill(target == 0, objective.zero_weight)
            weight = weight * target.any(1, keepdim=True) * cells(t, kind)
            total += objective.weights[kind] * (weight * error**2).sum()
    return total


def dense_gradients(steps, factors, objective, **options):
    tables = [table.clone().requires_grad_() for table in with_everyone(steps, factors).tables]
    return torch.autograd.grad(
        dense_loss(steps, Factors(tables[0], tables[1:]), objective, **options), tables
    )


def random_factors(steps):
    torch.manual_seed(0)
    sizes = (steps[0][0].shape[0], *(matrix.shape[1] for matrix in steps[0]))
    users, *columns = (torch.randn(len(steps), size, 4, dtype=torch.float64) for size in sizes)
    return Factors(users, columns)


@pytest.fixture(autouse=True)
def one_thread_for_each_block():
    with TorchWorkers("cpu"):
        yield


def ignore(*_):
    pass


@pytest.mark.parametrize("form", [kernel, portable])
def test_both_forms_of_conjugate_gradients_solve_their_equations(form):
    rng, width = np.random.default_rng(0), 16
    lengths = [0, 1, 3, kernel.CHUNK, kernel.CHUNK + 1, 100]
    columns = np.concatenate([np.sort(rng.permutation(100)[:length]) for length in lengths])
    matrix = sparse.csr_array((rng.uniform(1, 2, len(columns)), columns, np.cumsum([0, *lengths])))
    y, z, target = (rng.normal(size=(rows, width)) for rows in (100, 6, 6))
    slack, root = np.array([0, 0.3, 0, 0.1, 0, 0.2]), rng.normal(size=(width, width)) / 8
    metric, workers = root @ root.T, NUMPY if form is kernel else CPU
    send, rows = workers.send, Rows.of(matrix).to(workers)
    equations = Equations(
        rows, send(y), send(target), 0.9, *map(send, (np.ones(width), slack, metric))
    )
    moved, fall = form.descend(equations, send(z), 40)
    expected_fall = 0
    for row, values in enumerate(matrix.toarray()):
        own = y[values > 0]
        left = (np.eye(width) - slack[row] * metric + 0.9 * own.T @ own)[:-1, :-1]
        right = (target[row] - z[row] + (values[values > 0] - 0.9 * own @ z[row]) @ own)[:-1]
        exact = np.linalg.solve(left, right)
        np.testing.assert_allclose(workers.fetch(moved)[row], [*exact, 0], atol=1e-9)
        expected_fall += exact @ right
    assert float(fall) == pytest.approx(expected_fall)


@pytest.mark.parametrize("seed", range(3))
def test_data_loss_equals_the_dense_formula(seed):
    steps, objective = problem((1.0,), seed, steps=1)
    factors, active = random_factors(steps), np.flatnonzero(steps[0][0].sum(axis=1))
    users, words = factors.users[0][active], factors.columns[0][0]
    found = data_loss(Rows.of(steps[0][0][active]), users, words, objective.zero_weight)
    assert float(found) == pytest.approx(
        float(dense_loss(steps, factors, replace(objective, lambda1=0)))
    )


@MODELS
@pytest.mark.parametrize(
    ("count", "present", "rotated_cells"), [(1, 0.8, 0), (3, 0.8, 0), (9, 0.3, 10**9)]
)
def test_als_loss_never_rises_and_its_gradient_reaches_zero(
    weights, count, present, rotated_cells, monkeypatch
):
    """Also at the steps in which a user is absent, which the solver does not hold."""
    monkeypatch.setattr(least_squares, "ROTATED_CELLS", rotated_cells)
    steps, objective = problem(weights, steps=count, present=present)
    true, told = [], []

    def report(loss, factors):
        told.append(loss)
        true.append(float(dense_loss(steps, factors, objective)))

    factors, _ = fit_als(
        steps, objective, Als(max_sweeps=600, tolerance=1e-13, cg_steps=3), 0, NUMPY, report
    )
    assert np.diff(true).max() < 1e-9
    np.testing.assert_allclose(told, true, rtol=1e-8)
    assert (
        max(gradient.abs().max() for gradient in dense_gradients(steps, factors, objective)) < 1e-3
    )


def test_a_fit_is_the_same_from_disk_and_with_only_active_users_stored(tmp_path, monkeypatch):
    study = study_of(chatter([f"potter{n}" for n in range(30)], 3), filters={"min_steps": 1})
    given = (study.content(), {}, study.get(slots.VOCABULARY), Model(dimensions=4), 1)
    whole = fit.fit_model(*given).tables
    monkeypatch.setattr(fit, "MOST_CELLS_IN_MEMORY", 0)
    monkeypatch.setattr(fit, "LARGEST_WHOLE_TABLE", 0)
    lean = fit.fit_model(*given, scratch=tmp_path).tables
    assert any(tmp_path.iterdir()) and lean["words"].collect().equals(whole["words"].collect())
    users = whole["users"].collect()
    assert users.height == 60 > users["active"].sum()
    assert lean["users"].collect().equals(users.filter("active"))


def held_out(holdout):
    return torch.tensor(holdout.row_folds[:, None] == holdout.column_folds)


@MODELS
def test_adam_follows_the_objectives_gradient_without_held_out_cells(weights):
    steps, objective = problem(weights)
    trainer, seen = Trainer(steps, objective, ADAM, 0, CPU), {}
    trainer.factors = random_factors(steps)
    trainer.descend = lambda number, step, part, gradient: seen.update({(number, step): gradient})
    for step, users in enumerate(trainer.active):
        trainer.train(step, users)
    expected = dense_gradients(
        steps,
        trainer.factors,
        objective,
        cells=lambda t, kind: ~held_out(trainer.holdouts[t][kind]),
    )
    assert len(seen) == 3 * len(expected)
    for (number, step), gradient in seen.items():
        torch.testing.assert_close(gradient, expected[number][step])


def test_held_out_loss_is_the_mean_over_a_tenth_of_each_row():
    steps, objective = problem((1.0,), steps=1, users=30, words=40)
    holdouts, factors = draw_holdouts(steps, 0), random_factors(steps)
    mask, target = held_out(holdouts[0][0]), torch.tensor(steps[0][0].toarray())
    assert mask.sum(1).unique().tolist() == [4]
    error = dense_loss(steps, factors, replace(objective, lambda1=0), lambda *_: mask)
    weight = (torch.where(target > 0, 1, 0.05) * mask * target.any(1, keepdim=True)).sum()
    assert Validation(steps, holdouts, objective, CPU).loss(factors) == pytest.approx(
        float(error / weight)
    )
    np.testing.assert_array_equal(holdouts[0][0].training(steps[0][0]).toarray(), target * ~mask)


def two_dialects(users=60, words=40):
    rng = np.random.default_rng(0)
    same = np.arange(users)[:, None] % 2 == np.arange(words) % 2
    draws = (np.where(same, 4, 0.5) * (rng.random(same.shape) < 0.6) for _ in range(2))
    return [[sparse.csr_array(draw.astype(np.float32))] for draw in draws], same


SOLVERS = {
    "als": lambda steps, objective, workers: fit_als(
        steps, objective, Als(max_sweeps=20, tolerance=1e-3, cg_steps=2), 0, workers, ignore
    ),
    "adam": lambda steps, objective, workers: fit_adam(steps, objective, ADAM, 0, workers, ignore),
}


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("solver", SOLVERS)
def test_contract_of_every_solver(solver, device):
    steps, same = two_dialects()
    workers = workers_for(solver, device, 1)
    factors, _ = SOLVERS[solver](steps, Objective(4, 1, 1, 0.01), workers)
    tables = [table.cpu().numpy() for table in with_everyone(steps, factors, workers).tables]
    users, words = (
        pl.DataFrame({"user": range(60), "active": True}),
        pl.DataFrame({"word": range(40)}),
    )
    keys = {"users": dict.fromkeys("ab", users), "words": dict.fromkeys("ab", words)}
    made = map(embedding_table, tables, keys.values(), strict=True)
    fit = Embeddings(dict(zip(keys, made, strict=True)), {"steps": ["a", "b"]})
    (_, users), stored = fit.users("b"), fit.words("b")
    np.testing.assert_array_equal(stored.vectors, tables[1][1, :, :-1])
    predicted = users.vectors @ stored.vectors.T + users.bias[:, None] + stored.bias
    assert predicted[same].mean() == pytest.approx(4, abs=0.4)
    assert predicted[~same].mean() == pytest.approx(0.5, abs=0.4)


def test_the_number_of_threads_changes_no_bit():
    steps, _ = two_dialects(1100, 2200)
    objective, short = (
        Objective(4, 1, 1, 0.01),
        Adam(**dict(ADAM) | {"max_epochs": 1, "batch_size": 400}),
    )
    als = Als(max_sweeps=2, tolerance=0)
    fits = [
        fit_als(steps, objective, als, 0, Workers(threads), ignore)[0].tables
        + fit_adam(steps, objective, short, 0, TorchWorkers("cpu", threads), ignore)[0].tables
        for threads in (1, 3)
    ]
    torch.testing.assert_close(*fits, rtol=0, atol=0)


def test_adam_resumes_to_the_same_result_and_keeps_its_best_epoch(tmp_path, monkeypatch):
    monkeypatch.setattr(adam, "CHECKPOINT_SECONDS", 0)
    steps, objective = problem((1.0,), users=30, words=40)
    settings, losses = (
        Adam(**dict(ADAM) | {"learning_rate": 0.1, "max_epochs": 50, "patience": 3}),
        [],
    )
    whole, stopped = fit_adam(
        steps, objective, settings, 0, CPU, lambda loss, _: losses.append(loss)
    )
    assert stopped and losses[-1] > min(losses)
    assert Validation(steps, draw_holdouts(steps, 0), objective, CPU).loss(whole) == min(losses)

    def interrupt(loss, _):
        if loss == losses[1]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_adam(steps, objective, settings, 0, CPU, interrupt, tmp_path / "state.npz")
    epochs, batches = [], Trainer.batches
    monkeypatch.setattr(
        Trainer, "batches", lambda self, epoch: epochs.append(epoch) or batches(self, epoch)
    )
    resumed, _ = fit_adam(steps, objective, settings, 0, CPU, ignore, tmp_path / "state.npz")
    assert epochs[0] == 2
    torch.testing.assert_close(resumed.tables, whole.tables, rtol=0, atol=0)


def test_als_on_a_cpu_loads_no_torch():
    code = "import sys, listn; posts = listn.simulated_posts(posts=3000, users=60, months=3)"
    code += "; listn.fit(posts, model={'device': 'cpu'}); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=PROJECT / "src")

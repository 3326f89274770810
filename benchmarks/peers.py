"""The ordinary way to do each stage, to time ours against."""

import io
import json
from pathlib import Path
from typing import Any

import nltk
import torch
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer


def nltk_counts(texts: list[str]) -> Any:
    def words(text: str) -> list[str]:
        return [
            word for word in nltk.word_tokenize(text.lower(), preserve_line=True) if word.isalpha()
        ]

    return CountVectorizer(analyzer=words).fit_transform(texts)


def json_loop(dump: Path, community: str | None) -> int:
    import zstandard

    kept = 0
    with dump.open("rb") as file:
        unpacker = zstandard.ZstdDecompressor(max_window_size=2**31)
        reader = unpacker.stream_reader(file, read_across_frames=True)
        for line in io.TextIOWrapper(reader, encoding="utf-8"):
            record = json.loads(line)
            kept += community in (None, record["subreddit"])
    return kept


def implicit_sweeps(
    matrix: sparse.csr_array, dimensions: int, threads: int, sweeps: int
) -> list[float]:
    """Seconds for each sweep, of three conjugate-gradient steps."""
    from implicit.cpu.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    times: list[float] = []
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(dimensions, 10.0, iterations=sweeps, num_threads=threads)
        model.fit(sparse.csr_matrix(matrix), False, lambda _, took, __: times.append(took))
    return times


class GatherAdam:
    """Adam by autograd, with W copied once for each row of the batch."""

    def __init__(self, steps: int, shape: tuple[int, int], dimensions: int) -> None:
        self.u, self.w = (
            (0.05 * torch.rand(steps, rows, dimensions)).requires_grad_() for rows in shape
        )
        self.b, self.c = (torch.zeros(steps, rows, requires_grad=True) for rows in shape)
        self.optimiser = torch.optim.AdamW([self.u, self.w, self.b, self.c], lr=1e-3)

    def train(self, step: int, users: torch.Tensor, targets: torch.Tensor) -> None:
        columns = torch.arange(targets.shape[1]).expand(len(users), -1)
        predicted = (self.w[step][columns] @ self.u[step, users, :, None]).squeeze(2)
        predicted = predicted + self.b[step, users, None] + self.c[step][columns]
        loss = (torch.where(targets > 0, 1.0, 0.01) * (predicted - targets) ** 2).sum()
        for table in (self.u, self.w):
            loss = loss + table.square().sum() + table.diff(dim=0).square().sum()
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()

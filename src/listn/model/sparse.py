"""Sparse rows on a device, and the one product that the solver needs of them."""

import warnings
from dataclasses import dataclass

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from listn.compiled import LINE
from listn.model.kernel import kernel_for


@dataclass(frozen=True)
class Rows:
    starts: Tensor
    columns: Tensor
    values: Tensor

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> Rows:
        return cls(
            torch.from_numpy(matrix.indptr).int(),
            torch.from_numpy(matrix.indices).int(),
            torch.from_numpy(matrix.data),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def to(self, device: torch.device) -> Rows:
        return Rows(self.starts.to(device), self.columns.to(device), self.values.to(device))

    def part(self, rows: slice) -> Rows:
        """Some rows. They keep all the cells, so that nothing is copied."""
        return Rows(self.starts[rows.start : rows.stop + 1], self.columns, self.values)

    def spread_out(self, places: Tensor, count: int) -> Rows:
        """`count` rows, of which these are at `places` and the others are empty."""
        lengths = self.starts.new_zeros(count + 1).index_copy_(0, places + 1, self.starts.diff())
        return Rows(lengths.cumsum(0).int(), self.columns, self.values)

    def cells_of(self, rows: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """The `count` cells of some rows, by column: their places in `rows`, columns and values.
        Knowing their number saves waiting for a GPU."""
        starts = self.starts[rows].long()
        lengths = self.starts[rows + 1] - starts
        row = torch.repeat_interleave(lengths, output_size=count)
        cells = (
            torch.arange(count, device=rows.device) + (starts - lengths.cumsum(0) + lengths)[row]
        )
        columns, order = self.columns[cells].sort()
        return row[order], columns.long(), self.values[cells[order]]


def padded_width(columns: int) -> int:
    return -(-columns // LINE) * LINE


def product(rows: Rows, a: float, b: float, x: Tensor, y: Tensor) -> Tensor:
    """For each row i, the sum over its cells j of (a * value + b * x[i]·y[j]) * y[j]."""
    if x.device.type != "cpu":
        return portable_product(rows, a, b, x, y)
    out = torch.empty_like(x)
    cells = (rows.starts.numpy(), rows.columns.numpy(), rows.values.numpy())
    kernel_for(x.shape[1])(*cells, float(a), float(b), x.numpy(), y.numpy(), out.numpy())
    return out


def portable_product(rows: Rows, a: float, b: float, x: Tensor, y: Tensor) -> Tensor:
    """The same in torch's own operations, for all of a matrix's rows, on any device."""
    with warnings.catch_warnings(action="ignore"):  # torch calls CSR tensors beta
        pattern = torch.sparse_csr_tensor(
            rows.starts, rows.columns, rows.values, (len(x), len(y)), check_invariants=False
        )
    weights = torch.sparse.sampled_addmm(pattern, x, y.T, beta=a, alpha=b).values()
    return embedding_bag(
        rows.columns,
        y,
        rows.starts,
        mode="sum",
        per_sample_weights=weights,
        include_last_offset=True,
    )

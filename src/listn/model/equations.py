"""The linear equations of some rows, in the basis that `least_squares.py` chooses."""

from dataclasses import dataclass

from listn.model.rows import Rows
from listn.model.workers import Array


@dataclass(frozen=True)
class Equations:
    """For a row that stands at z, with stored cells j of values v_j, the move m solves

        (I - slack metric + stored Σ y_j y_jᵀ) m  =  target - z + Σ (v_j - stored z·y_j) y_j

    The preconditioner is the diagonal that a typical row with as many cells would have. The last
    coordinate never moves: it is 1 in z, and in y_j it is the column's bias.
    """

    rows: Rows
    # Columns by width, and rows by width.
    y: Array
    target: Array
    # What a stored cell weighs beyond an empty one: 1 - c0.
    stored: float
    # The diagonal of a typical y_j y_jᵀ.
    spread: Array
    # For each row, the ridge that it lacks; and width by width, a unit of ridge in this basis.
    slack: Array
    metric: Array

"""Users' vectors, held only for the steps in which they have data. Such a pair is a seat.

At any other step a vector feels only the penalty, so it has a closed form and can be eliminated.
With g empty steps between two seats a and b, what is left of the penalty is

    stiffness[g] (|a|² + |b|²) - 2 pull[g] a·b

and with g empty steps between a seat and the first or the last step, loose[g] |a|².
"""

from dataclasses import dataclass

import numpy as np

from listn.model.workers import Array, Workers


class Seats:
    def __init__(
        self, present: list[np.ndarray], lambda1: float, lambda2: float, dtype: np.dtype
    ) -> None:
        """`present` has each step's users, in order. Seats are numbered step after step."""
        self.present, self.lambda1, self.dtype = present, lambda1, dtype
        self._starts = np.cumsum([0, *map(len, present)])
        self.count, steps = int(self._starts[-1]), len(present)
        self._stiffness, self._pull, self._loose = np.zeros((3, steps + 1))
        self._stiffness[0] = self._pull[0] = lambda2
        for gap in range(steps):
            share = lambda2 / (lambda1 + lambda2 + self._stiffness[gap])
            self._stiffness[gap + 1] = lambda2 * (1 - share)
            self._pull[gap + 1] = self._pull[gap] * share
            self._loose[gap + 1] = lambda2 * (1 - lambda2 / (lambda1 + lambda2 + self._loose[gap]))
        # Each seat as user x steps + step, in order, between two that belong to nobody.
        keys = np.concatenate([ids.astype(np.int64) * steps + t for t, ids in enumerate(present)])
        order = np.argsort(keys)
        self._keys, self._seat = np.r_[-1, keys[order], 2**62], np.r_[0, order, 0]

    def of_step(self, step: int) -> slice:
        return slice(int(self._starts[step]), int(self._starts[step + 1]))

    def ties(self, step: int, users: np.ndarray, workers: Workers) -> Ties:
        """Of some users at a step, whether or not they have a seat there."""
        steps = len(self.present)
        keys = users.astype(np.int64) * steps + step
        # 2 by users: the nearest seat before and after, which may be someone else's.
        nearest = np.stack(
            [np.searchsorted(self._keys, keys) - 1, np.searchsorted(self._keys, keys, "right")]
        )
        is_own = self._keys[nearest] // steps == users
        gaps = np.where(
            is_own, np.abs(self._keys[nearest] - keys) - 1, [[step], [steps - 1 - step]]
        )
        ridge = self.lambda1 + np.where(is_own, self._stiffness[gaps], self._loose[gaps]).sum(
            axis=0
        )
        pulls = (self._pull[gaps] * is_own)[:, :, None].astype(self.dtype)
        return Ties(*map(workers.send, (ridge.astype(self.dtype), self._seat[nearest], pulls)))

    def vectors(self, table: Array, step: int, users: np.ndarray, workers: Workers) -> Array:
        """Users by (dimensions + 1). Those with no seat are at the penalty's minimum."""
        ties = self.ties(step, users, workers)
        result = ties.prior(table) / ties.ridge[:, None]
        result[:, -1] = 0
        _, *places = np.intersect1d(users, self.present[step], True, return_indices=True)
        rows, seats = map(workers.send, places)
        result[rows] = table[self.of_step(step)][seats]
        return result


@dataclass(frozen=True)
class Ties:
    """The penalty on each of some vectors x, as ridge |x|² - 2 prior·x."""

    ridge: Array
    # 2 by vectors: the seats before and after, and by 1, how hard they pull.
    seats: Array
    pulls: Array

    def prior(self, table: Array) -> Array:
        """As wide as `table`, but its last column means nothing."""
        return self.pulls[0] * table[self.seats[0]] + self.pulls[1] * table[self.seats[1]]

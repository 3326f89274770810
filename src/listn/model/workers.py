"""Where a fit runs. On a CPU that is NumPy's arrays and some threads, and needs no PyTorch."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

# NumPy's or PyTorch's. Code that takes either uses only what the two spell alike.
type Array = Any
BLOCK_ROWS = 1024


class Workers:
    """Runs a function over blocks of rows.

    The blocks are fixed and each gets one thread, so that sums are always taken in the same order
    and the result does not depend on the number of threads.
    """

    xp: Any = np
    device: Any = "cpu"
    is_cpu = True

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads
        self._pool, self._aside = (
            ThreadPoolExecutor(size, initializer=self._start_thread) for size in (threads, 1)
        )

    def _start_thread(self) -> None:
        pass

    def __enter__(self) -> Self:
        self._limits = threadpool_limits(1, "blas")
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._aside.shutdown()
        self._limits.restore_original_limits()

    def send(self, array: Array) -> Array:
        """To the device, unless it is there."""
        return array

    def fetch(self, array: Array) -> np.ndarray:
        return array

    def has_room(self, cells: int) -> bool:
        return True

    def over[Result](
        self, rows: int, work: Callable[[slice], Result], size: int = BLOCK_ROWS
    ) -> list[Result]:
        return self.between([*range(0, max(rows, 1), size), rows], work)

    def between[Result](self, cuts: list[int], work: Callable[[slice], Result]) -> list[Result]:
        """A GPU takes all rows at once."""
        if not self.is_cpu or len(cuts) == 2:
            return [work(slice(0, cuts[-1]))]
        return self.each(work, [slice(*ends) for ends in pairwise(cuts)])

    def both[Result](
        self, one: Callable[[], Result], other: Callable[[], Result]
    ) -> tuple[Result, Result]:
        """Side by side, since a small step has too few blocks to keep the threads busy."""
        if not self.is_cpu or self.threads == 1:
            return one(), other()
        started = self._aside.submit(other)
        return one(), started.result()

    def each[Result](self, work: Callable[..., Result], items: Iterable[object]) -> list[Result]:
        return list(self._pool.map(work, items))

"""Where a fit runs: its device, and on a CPU its threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import torch

BLOCK_ROWS = 1024
# Matrices stay on a GPU while this share of its memory is left for the factors and the work.
KEPT_FREE = 0.5


def has_room(device: torch.device, cells: int) -> bool:
    if device.type != "cuda":
        return True
    free, total = torch.cuda.mem_get_info(device)
    return bool(free - 8 * cells > KEPT_FREE * total)


class Workers:
    """Runs a function over blocks of rows.

    On a CPU the blocks are fixed and each gets one thread, so that sums are always taken in the
    same order and the result does not depend on the number of threads. A GPU takes all rows
    at once. As a context, it leaves torch's own number of threads as it found it.
    """

    def __init__(self, device: torch.device, threads: int = 1) -> None:
        self.device = device
        self._pool, self._aside = (
            ThreadPoolExecutor(size, initializer=torch.set_num_threads, initargs=(1,))
            for size in (threads, 1)
        )
        self._overlaps = device.type == "cpu" and threads > 1

    def __enter__(self) -> Workers:
        self._callers_threads = torch.get_num_threads()
        torch.set_num_threads(1)
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._aside.shutdown()
        torch.set_num_threads(self._callers_threads)

    def over[Result](
        self, rows: int, work: Callable[[slice], Result], size: int = BLOCK_ROWS
    ) -> list[Result]:
        if self.device.type != "cpu" or rows <= size:
            return [work(slice(0, rows))]
        return self.each(work, [slice(at, min(at + size, rows)) for at in range(0, rows, size)])

    def both[Result](
        self, one: Callable[[], Result], other: Callable[[], Result]
    ) -> tuple[Result, Result]:
        """Side by side, since a small step has too few blocks to keep the threads busy."""
        if not self._overlaps:
            return one(), other()
        started = self._aside.submit(other)
        return one(), started.result()

    def each[Result](self, work: Callable[..., Result], items: Iterable[object]) -> list[Result]:
        return list(self._pool.map(work, items))

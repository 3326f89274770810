"""A fit on PyTorch's tensors: any fit on a GPU, and `adam` anywhere."""

from typing import Self

import numpy as np
import torch

from listn.messages import InputError
from listn.model.workers import Array, Workers

# Matrices stay on a GPU while this share of its memory is left for the work.
KEPT_FREE = 0.5


class TorchWorkers(Workers):
    """As a context, it leaves torch's own number of threads as it found it."""

    xp = torch

    def __init__(self, device: str, threads: int = 1) -> None:
        super().__init__(threads)
        self.device, self.is_cpu = torch.device(device), device == "cpu"

    def _start_thread(self) -> None:
        torch.set_num_threads(1)

    def __enter__(self) -> Self:
        self._callers_threads = torch.get_num_threads()
        torch.set_num_threads(1)
        return super().__enter__()

    def __exit__(self, *raised: object) -> None:
        super().__exit__()
        torch.set_num_threads(self._callers_threads)
        if raised[0] is torch.OutOfMemoryError:
            raise InputError(
                "The GPU ran out of memory. Wait until it is free, or set `model.device: cpu`."
            )

    def send(self, array: Array) -> Array:
        tensor = torch.from_numpy(array) if isinstance(array, np.ndarray) else array
        return tensor.to(self.device, non_blocking=True)

    def fetch(self, array: Array) -> np.ndarray:
        return array.cpu().numpy()

    def has_room(self, cells: int) -> bool:
        if self.device.type != "cuda":
            return True
        free, total = torch.cuda.mem_get_info(self.device)
        return bool(free - 8 * cells > KEPT_FREE * total)

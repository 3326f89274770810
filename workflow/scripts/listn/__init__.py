"""LISTN finds a community's in-group language. `listn.load_run` opens a finished run."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from listn.results import Run

__version__ = "0.1.0"


def load_run(folder: str | Path = ".") -> "Run":
    """The results in a working directory."""
    from listn.results import Run

    return Run(Path(folder))

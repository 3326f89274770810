"""LISTN finds a community's in-group language.

`fit` runs it on a table or on files, and `load_run` opens what the workflow or `Run.save` stored.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from listn.run import Run

from listn.messages import InputError

AnyPath = str | os.PathLike[str]
__version__ = "0.2.0"
__all__ = ["InputError", "fit", "load_run", "simulated_posts"]


def fit(
    posts: pd.DataFrame | pl.DataFrame | pl.LazyFrame | AnyPath | Sequence[AnyPath],
    *,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Rank the words of some posts, in this process. Nothing is stored until `Run.save`.

    Args:
        posts: A pandas or Polars table with a row for each post, and columns for at least its
            author, time and text. Or files, folders and globs, as in `corpus.paths`.
        progress: Whether to show the stages and the time left.
        settings: As in config.yaml, with a dict for each section.

    Raises:
        InputError: For a fault in the posts or the settings. It says how to mend it.

    Example:
        >>> posts = listn.simulated_posts()
        >>> run = listn.fit(posts, filters={"min_users": 6})
        >>> run.lexicon().head(20)
    """
    from listn.run import Run
    from listn.stages import make_lexicon
    from listn.study import Study

    study = Study.of(posts, settings, progress)
    make_lexicon(study)
    return Run(study)


def load_run(folder: AnyPath = ".", progress: bool = True) -> Run:
    """The study in a working directory, which holds `results/`."""
    from listn.run import Run
    from listn.study import Study

    return Run(Study.open(Path(folder).expanduser(), progress))


def simulated_posts(language: str = "en", **size: int) -> pd.DataFrame:
    """The invented community's posts, to try things on. `size` is as the `simulation` settings.

    The columns are id, author, created_utc, subreddit, thread and body.
    """
    import polars as pl

    from listn.settings import validated
    from listn.simulation.posts import simulate

    settings = validated({"simulation": size, "language": language})
    return pl.concat(simulate(settings.simulation, settings.language).posts).to_pandas()

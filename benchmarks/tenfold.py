"""The fit's memory at ten times a study's size. Run these in its folder, each in a process."""

import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl

from harness import CORES
from listn.model.fit import fit_model
from listn.settings import validated
from listn.store import slots
from listn.store.formats import Folder
from listn.study import Study

COPIES, PLACE = 10, Folder(Path("tenfold"))


def copy_users() -> None:
    study = Study.open(Path())
    users = study.get(slots.VOCABULARY).users.height
    for step, cells in study.content().items():
        copies = (cells.with_columns(pl.col.row + users * number) for number in range(COPIES))
        PLACE.write(f"{step}.parquet", pl.concat(copies))


def fit() -> None:
    """As the workflow's job does it. Later sweeps need no more memory than the second."""
    study, settings = Study.open(Path()), validated({"model": {"als": {"max_sweeps": 2}}}).model
    vocabulary = study.get(slots.VOCABULARY)
    vocabulary = replace(vocabulary, users=pl.concat([vocabulary.users] * COPIES))
    content = {step: PLACE.scan(f"{step}.parquet") for step in study.step_names()}
    with PLACE.scratch("fit") as scratch:
        fitted = fit_model(content, {}, vocabulary, settings, CORES, scratch=scratch)
    slots.EMBEDDINGS.save(PLACE, fitted, model="listn-c")
    shutil.rmtree(PLACE.root)

"""The settings' types, for annotations.

An alias is not evaluated until it is looked into. So a job that imports these does not load
pydantic, and an edit to `settings.py` does not rerun it.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from listn import settings

type Settings = settings.Settings
type Adam = settings.Adam
type Als = settings.Als
type Annotation = settings.Annotation
type Corpus = settings.Corpus
type Download = settings.Download
type Model = settings.Model
type Simulation = settings.Simulation
type Word2vec = settings.Word2vec

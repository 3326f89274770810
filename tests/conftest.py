import polars as pl
import pytest

from support import TINY, Project, merged, simulated_files

COMPARED = ("ingest.json", "lexicon.csv", "table2.csv", "scores.parquet")


class Study:
    """A tiny corpus in several files, and the results that a clean run gives on it."""

    def __init__(self, folder):
        self.folder, self.data = folder, folder / "my data"
        posts, _ = simulated_files(self.data)
        for part in range(3):
            posts.filter(pl.int_range(pl.len()) % 3 == part).write_csv(
                self.data / f"part {part}.csv"
            )
        self.settings = merged(
            TINY,
            {
                "corpus": {"paths": self.parts(0, 1)},
                "lexicons": [str(self.data / "lexicon.txt")],
                "test_set": str(self.data / "labels.csv"),
            },
        )
        self.expected = self.outcome(self.finished("clean", self.settings))

    def parts(self, *numbers):
        return [str(self.data / f"part {number}.csv") for number in numbers]

    def finished(self, name, settings, **how):
        project = Project(self.folder / name, settings)
        project.build(*COMPARED, **how)
        return project

    @staticmethod
    def outcome(project):
        return {name: (project.results / name).read_bytes() for name in COMPARED}

    targets = COMPARED


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    return Study(tmp_path_factory.mktemp("study"))

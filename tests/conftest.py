import shutil

import polars as pl
import pytest

import listn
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


@pytest.fixture(scope="session")
def saved_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    posts = listn.simulated_posts(posts=12_000, users=240, months=6)
    listn.fit(posts, progress=False, **TINY).save(folder)
    posts.to_csv(folder / "posts.csv", index=False)
    return folder


@pytest.fixture
def folder(saved_study, tmp_path):
    """A simulated study with no known terms and no labels, and its posts.csv."""
    return shutil.copytree(saved_study, tmp_path / "study")


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    api.expect.set_options(timeout=20_000)
    with api.sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield driver.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def open_page(browser):
    """Each page is a new tab. None may throw, or ask another site for anything."""
    problems, context = [], browser.new_context(viewport={"width": 1300, "height": 800})
    own = ("file:", "data:", "blob:", "http://127.0.0.1:")
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda asked: asked.url.startswith(own) or problems.append(asked.url))

    def open_at(address):
        page = context.new_page()
        page.goto(address)
        return page

    yield open_at
    context.close()
    assert not problems

"""Each change reruns what depends on it and nothing else, to the result of a clean run."""

import os
import shutil

import pytest

from support import ROOT, Project, rules_run

pytestmark = pytest.mark.deployment

RANKING = {"recommended", "scores", "table2", "lexicon"}
AFTER_FIT = {"fit", "centroids", "kmeans", "signals", "subgroups"} | RANKING
AFTER_INGEST = AFTER_FIT | {"census", "tokenise", "vocabulary", "standard", "categories"}
AFTER_INGEST |= {"content", "trends", "adjacency", "baselines", "word2vec"}


def test_partial_reruns(study, tmp_path):
    root = tmp_path / "checkout"
    for name in ("src", "workflow", "config", "envs", "profiles", "resources"):
        shutil.copytree(ROOT / name, root / name)
    shutil.copy(ROOT / "Snakefile", root)
    labels = shutil.copy(study.data / "labels.csv", tmp_path)
    project = Project(tmp_path / "work", study.settings | {"test_set": labels}, root)
    project.build(*study.targets, options=["--cores", "1"])
    assert study.outcome(project) == study.expected, "the number of cores matters"
    assert "Nothing to be done" in project.build(*study.targets)

    for path in root.rglob("*.py"):
        path.write_text(f"# a comment\n{path.read_text()}")
    assert "Nothing to be done" in project.build(*study.targets)

    def swap_in_older_labels():
        with open(labels, "a") as file:
            file.write("the,0\n")
        os.utime(labels, (0, 0))

    def edit_evaluation():
        with (root / "src/listn/evaluation/metrics.py").open("a") as file:
            file.write("EDIT = 1\n")

    # The change, the rules that it reruns, and how many jobs of some of them.
    cases = [
        ({"clusters": {"k": [5, 7], "seeds": [1]}}, {"kmeans", "scores", "table2"}, {"kmeans": 2}),
        (swap_in_older_labels, {"test_set", "table2"}, {}),
        (edit_evaluation, {"table2"}, {}),
        ({"model": {"lambda1": 5}}, AFTER_FIT, {"fit": 2}),
        (
            {"model": {"adjacency_weight": 2}},
            {"fit", "centroids", "kmeans", "scores", "table2"},
            {"fit": 1},
        ),
        ({"corpus": {"paths": study.parts(0, 1, 2)}}, AFTER_INGEST | {"ingest"}, {"ingest": 1}),
        ({"corpus": {"paths": study.parts(2)}}, AFTER_INGEST, {}),
        ({"corpus": {"end": "2018-04"}}, AFTER_INGEST | {"ingest"}, {"tokenise": 1}),
    ]
    for number, (change, rules, jobs) in enumerate(cases):
        change() if callable(change) else project.change(change)
        ran = rules_run(project.build(*study.targets))
        # Snakemake skips a job whose small inputs were rebuilt to the same bytes.
        assert rules - {"categories", "standard"} <= set(ran) <= rules, change
        assert {rule: ran.count(rule) for rule in jobs} == jobs, change
        if change is not edit_evaluation:
            clean = study.outcome(study.finished(f"clean {number}", project.settings))
        assert study.outcome(project) == clean, change
    assert len(list(project.results.glob("posts/*"))) == 1
    assert not list(project.results.glob("**/2018-05"))

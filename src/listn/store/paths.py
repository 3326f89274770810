"""Where everything lies, from the working directory. The Snakefile imports this, so it is plain.

A value of several parts has a path for each. The file that people open comes last, and so is
written last: if it exists, the others do.
"""

from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; in a checkout it lies around it.
PROJECT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
BOTS = PROJECT / "resources" / "bots.txt"

RESULTS = Path("results")
PROVENANCE, OUTDATED = RESULTS / "provenance", RESULTS / "outdated"
SHEETS, SIMULATED = RESULTS / "annotation", RESULTS / "simulation"
REVIEWS = Path("reviews")
DOWNLOADS = Path("resources/downloads")
# What one run of the workflow leaves for its jobs and for the next run.
STATE = Path(".snakemake/listn")
RECEIPTS, SCRATCH = STATE / "receipts", STATE / "scratch"

SIMULATION = {
    "posts": "results/simulation/posts.parquet",
    "known": "results/simulation/simulated_lexicon.txt",
    "categories": "results/simulation/categories.csv",
    "truth": "results/simulation/truth.csv",
}
POSTS = "results/posts/{source}/posts.parquet"
TALLY = {
    "accounts": "results/posts/{source}/accounts.parquet",
    "facts": "results/posts/{source}/tally.json",
}
CENSUS = {
    "steps": "results/corpus/steps.json",
    "accounts": "results/corpus/accounts.parquet",
    "excluded": "results/corpus/excluded.parquet",
    "summary": "results/ingest.json",
}
BACKGROUND = {
    "table": "results/corpus/background.parquet",
    "facts": "results/corpus/background.json",
}
LANGUAGES = "results/corpus/languages.parquet"
TOKENS, PHRASED = "results/tokens/{step}", "results/phrased/{step}"
MATRICES, LINKS = "results/matrices/{step}", "results/adjacency/{step}"
PHRASES = "results/corpus/phrases.parquet"
VOCABULARY = {
    "words": "results/corpus/words.parquet",
    "users": "results/corpus/users.parquet",
    "left_out": "results/corpus/left_out.parquet",
    "summary": "results/corpus/filters.json",
    "shared": "results/vocabulary.parquet",
}
COUNTS = {
    "content": "results/matrices/{step}/content.parquet",
    "communities": "results/matrices/{step}/communities.parquet",
    "presence": "results/matrices/{step}/presence.parquet",
}
STREAM = {
    "words": "results/matrices/{step}/words.npy",
    "posts": "results/matrices/{step}/posts.parquet",
}
ADJACENCY = "results/adjacency/{step}/adjacency.parquet"

KNOWN = "results/labels/known.parquet"
STANDARD = "results/labels/standard.parquet"
CATEGORIES = "results/labels/categories.parquet"
TEST_SET = "results/labels/test_set.parquet"
SIMULATED_LABELS = "results/simulation/labels.parquet"
ANNOTATED = "results/labels/annotations.parquet"
VERDICTS = {
    "test_set": "results/annotation/test_set.csv",
    "agreement": "results/annotation/agreement.json",
    "disagreements": "results/annotation/disagreements.csv",
}
LABELS = {"words": "results/labels/labels.parquet", "facts": "results/labels/labels.json"}
SAMPLE, BLANK_SHEET = "results/labels/sample.parquet", "results/labels/blank.xlsx"

EMBEDDINGS = "results/model/{model}"
CHECKPOINT = "results/model/{model}.checkpoint.npz"
WORD2VEC = "results/model/word2vec.parquet"
TRIAL = "results/tuning/{lambda1}_{lambda2}_{dimensions}.json"
BASELINE_SCORES = "results/scores/baselines.parquet"
MODEL_SCORES = "results/scores/{model}/centroids.parquet"
CLUSTER_SCORES = "results/scores/{model}/cluster-{ks}-{seeds}.parquet"
RANKING = "results/scores/recommended.parquet"
SCORES = {"by_seed": "results/scores/by_seed.parquet", "mean": "results/scores.parquet"}

SIGNALS = "results/scores/signals.parquet"
SUBGROUPS = "results/subgroups"
SPEAKERS, TRENDS = "results/analysis/speakers", "results/analysis/trends"
SUBGROUP_TABLE = "results/subgroups.csv"
LEXICON = {
    "evidence": "results/analysis/evidence.parquet",
    "emerging": "results/emerging.csv",
    "shared": "results/lexicon.csv",
}
CREDITS = "results/credits.md"
GLOSSARY = {
    "entries": "results/analysis/glossary.parquet",
    "liwc": "results/glossary.dic",
    "quanteda": "results/glossary.yml",
    "shared": "results/glossary.csv",
}
METHODS = "results/methods.md"
BY_STEP = "results/lexicon_by_step.parquet"
SPECIALISATION = {
    "table": "results/table3.csv",
    "correlations": "results/figure2.csv",
    "figure": "results/figure2.png",
    "scores": "results/lexicon_by_category.csv",
}
SHUFFLED_VARIATION = "results/analysis/shuffled.parquet"
VARIATION = {
    "table": "results/figure1.csv",
    "summary": "results/figure1.json",
    "figure": "results/figure1.png",
}
TABLE1, TABLE2, TABLE5 = (f"results/table{number}.csv" for number in (1, 2, 5))
SIGNIFICANCE, TUNING = "results/significance.csv", "results/tuning.csv"
EXPLORER = "results/report.html"


def folder_of(step: dict[str, Any]) -> str:
    """What stands for `{step}` in a path. Steps that share a job lie in its folder."""
    name, batch = step["name"], step.get("batch", step["name"])  # format 1 has no batches
    return name if batch == name else f"{batch}/{name}"

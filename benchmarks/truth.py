"""What is said of who and when, against controls in which there is nothing to find."""

import numpy as np
import polars as pl
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_mutual_info_score

from corpora import Corpus, parse_corpora
from harness import CORES, print_table
from listn.model.drift import drift, shuffled_content
from listn.model.fit import fit_model
from listn.store import slots
from listn.study import Study
from listn.usage.contrast import contrast, discoveries
from listn.usage.moments import moments
from listn.usage.subgroups import variance_explained

SPLITS = 20


def measure(corpus: Corpus) -> list[object]:
    study = corpus.study()
    stream, vocabulary = study.stream(), study.get(slots.VOCABULARY)
    subgroups, words = study.get(slots.SUBGROUPS), vocabulary.words.height
    labels, user = subgroups.members["subgroup"].to_numpy(), stream.posts["user"].to_numpy()
    visits = stream.posts.group_by("user", "community").len().sort("len", "community")
    main = visits.group_by("user").last().sort("user")["community"]

    with_a_discovery = 0
    for seed in range(SPLITS):
        side = np.random.default_rng(seed).integers(0, 2, len(labels))[user]
        first, second = moments(stream, side, 2, words)
        with_a_discovery += bool(discoveries(contrast([(first, second)], words).z).any())

    posts = pl.read_parquet(corpus.source / "posts.parquet")
    posts = posts.with_columns(pl.col.created_utc.shuffle(0))
    timeless = Study.of(posts, corpus.settings, progress=False)
    changing = (timeless.get(slots.TRENDS).table["course"] != "steady").to_numpy().mean()
    kept = timeless.get(slots.VOCABULARY)
    content = shuffled_content(timeless.stream(), kept)
    control = fit_model(content, {}, kept, timeless.settings.model, CORES)
    excess = drift(timeless.get(slots.EMBEDDINGS, model="listn-c")) - drift(control)
    return [
        corpus.name,
        f"{labels.max()}, {subgroups.tally['stability'] or 0:.2f}",
        f"{variance_explained(np.log(np.bincount(user)), labels):.1%}",
        f"{adjusted_mutual_info_score(main, labels):.2f}" if main.n_unique() > 1 else "",
        f"{with_a_discovery} of {SPLITS}",
        f"{changing:.2%}",
        f"{spearmanr(kept.words['count'], excess['cev'])[0]:+.2f}",
    ]


if __name__ == "__main__":
    headings = ["Corpus", "Sub-groups, stability", "Of log posts", "AMI with main community"]
    headings += ["Random splits with a difference", "Shuffled: not steady", "Shuffled: ρ"]
    print_table(headings, map(measure, parse_corpora(__doc__)))

"""Every method's AP over the whole vocabulary and precision at 100, without and with seeds."""

import numpy as np

from corpora import Corpus, parse_corpora, with_mean
from harness import build, print_table
from listn.evaluation.metrics import measure, precision_at
from listn.lexicon.ranking import recommend
from listn.scoring.table import RECOMMENDED

SPLITS = 5


def print_methods(corpus: Corpus) -> None:
    views = {}
    if corpus.paper:
        tested = corpus.tested(False)
        novel = tested & ~corpus.listed(corpus.paper / "glove_vocabulary.txt")
        views = {"AP, test set": tested, "AP, its non-standard words": novel}
    print_table(
        [corpus.name, "AP", "AUROC", "P@100", *views],
        (
            [
                method,
                *map(float, np.mean([measure(scores, corpus.labels) for scores in runs], axis=0)),
                float(np.mean([precision_at(scores, corpus.labels, 100) for scores in runs])),
                *(corpus.ap(runs, rows) for rows in views.values()),
            ]
            for method, runs in corpus.runs.items()
        ),
    )


def seed_sets(corpus: Corpus) -> list[np.ndarray]:
    if corpus.paper:
        return [corpus.listed(corpus.paper / "prior_lexicon.txt")]
    positives, size = np.flatnonzero(corpus.labels), len(corpus.labels)
    halves = (np.random.default_rng(n).permutation(positives)[::2] for n in range(SPLITS))
    return [np.isin(np.arange(size), half) for half in halves]


def seeded_ratios(corpus: Corpus) -> np.ndarray:
    """Splits by (without seeds, with seeds): AP on the other words, over the reference's."""
    signals, ratios = corpus.read("scores/signals.parquet"), []
    for seeds in seed_sets(corpus):
        both = (corpus.runs[RECOMMENDED], [recommend(signals, seeds, np.zeros_like(seeds))])
        ratios.append([corpus.ap(runs, ~seeds) / corpus.reference(~seeds) for runs in both])
    return np.array(ratios)


def main() -> None:
    corpora = parse_corpora(__doc__)
    for corpus in corpora:
        build(corpus.work, corpus.settings, "scores.parquet")
        print_methods(corpus)
    plain = [corpus.ap(corpus.runs[RECOMMENDED]) / corpus.reference() for corpus in corpora]
    seeded = [seeded_ratios(corpus) for corpus in corpora]
    print_table(
        ["AP over the better of NPMI and cluster-5", *(c.name for c in corpora), "Geometric mean"],
        [
            ["No seeds, all words", *with_mean(plain)],
            ["No seeds, non-seed words", *with_mean([r[:, 0].mean() for r in seeded])],
            ["With seeds, non-seed words", *with_mean([r[:, 1].mean() for r in seeded])],
            [
                "Gain from seeds, worst split",
                *with_mean([(r[:, 1] / r[:, 0]).min() for r in seeded]),
            ],
        ],
    )


if __name__ == "__main__":
    main()

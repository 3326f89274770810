"""Every method's AP over the whole vocabulary and precision at 100."""

import numpy as np

from corpora import Corpus, parse_corpora
from harness import build, print_table
from listn.evaluation.metrics import measure


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[:count]


def print_methods(corpus: Corpus) -> None:
    views = {}
    if corpus.paper:
        tested = corpus.words.is_in(corpus.test_set()["word"].implode()).to_numpy()
        novel = tested & ~corpus.listed(corpus.paper / "glove_vocabulary.txt")
        views = {"AP, test set": tested, "AP, its non-standard words": novel}
    print_table(
        [corpus.name, "AP", "AUROC", "P@100", *views],
        (
            [
                method,
                *map(float, np.mean([measure(scores, corpus.labels) for scores in runs], axis=0)),
                float(np.mean([corpus.labels[_best(scores, 100)] for scores in runs])),
                *(corpus.ap(runs, rows) for rows in views.values()),
            ]
            for method, runs in corpus.runs.items()
        ),
    )


def main() -> None:
    corpora = parse_corpora(__doc__)
    for corpus in corpora:
        build(corpus.work, corpus.settings, "scores.parquet")
        print_methods(corpus)


if __name__ == "__main__":
    main()

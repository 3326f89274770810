"""The recommended score's weights: fitted to all corpora, fitted to all but one, and ablated."""

import numpy as np

from corpora import Corpus, parse_corpora, with_mean
from harness import build, print_table
from listn.lexicon.ranking import WEIGHTS, contributions
from listn.lexicon.signals import SIGNALS

DRAWS, BEST = 6000, 60
# A drawn weight moves the score by at most this much for one standard deviation of its signal.
LARGEST_EFFECT = 0.3


class Judge:
    """AP over the reference's, for any weights."""

    def __init__(self, corpus: Corpus) -> None:
        signals = corpus.read("scores/signals.parquet")
        self.values = contributions(signals, dict.fromkeys(SIGNALS, 1.0))
        self.spread = self.values[signals["ratio"].to_numpy() > 1.5].std(axis=0)
        self.labels, self.reference = corpus.labels, corpus.reference()

    def __call__(self, weights: np.ndarray) -> float:
        ranks = np.flatnonzero(self.labels[np.argsort(-(self.values @ weights))]) + 1
        return float(np.mean(np.arange(1, len(ranks) + 1) / ranks) / self.reference)


def fit(judges: list[Judge]) -> np.ndarray:
    """The mean of the best random draws, which fits noise less than the single best would."""
    spread = np.max([judge.spread for judge in judges], axis=0)
    draws = np.random.default_rng(0).random((DRAWS, len(SIGNALS))) * LARGEST_EFFECT / spread
    draws[:, 0] = 1
    merit = np.array([sum(np.log(judge(weights)) for judge in judges) for weights in draws])
    return draws[np.argsort(-merit)[:BEST]].mean(axis=0)


def main() -> None:
    corpora = parse_corpora(__doc__)
    for corpus in corpora:
        build(corpus.work, corpus.settings, "scores.parquet")
    judges = [Judge(corpus) for corpus in corpora]
    shipped, fitted = np.array([WEIGHTS[name] for name in SIGNALS]), fit(judges)
    print_table(["Signal", "Shipped", "Fitted"], zip(SIGNALS, shipped, fitted, strict=True))
    rows = [["Shipped weights", *with_mean([judge(shipped) for judge in judges])]]
    if len(judges) > 1:
        held_out = [
            judge(fit([other for other in judges if other is not judge])) for judge in judges
        ]
        rows.append(["Fitted to the other corpora", *with_mean(held_out)])
    single = np.eye(len(SIGNALS))
    rows.append(["`overuse` alone", *with_mean([judge(single[0]) for judge in judges])])
    rows += [
        [f"Without `{name}`", *with_mean([judge(shipped * (1 - one)) for judge in judges])]
        for name, one in zip(SIGNALS, single, strict=True)
    ]
    print_table(["AP over the reference's", *(c.name for c in corpora), "Geometric mean"], rows)


if __name__ == "__main__":
    main()

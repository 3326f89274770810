"""Learning from labels as they come: which word to ask about next, and how many terms are left.

    log odds of a term  =  score + x · β          x: words by features, β ~ N(0, I)

The features are a constant, the score, the signals and the context vectors, each scaled by how far
it may move the score. With no labels β is 0, and the order is the lexicon's.
"""

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit

from listn.lexicon.learning import FOLDS, folds_of, standardised
from listn.lexicon.wording import SIGNALS

# The prior standard deviation of each weight, in log odds.
OF_CONSTANT, OF_SCORE, OF_SIGNAL, OF_CONTEXT, OF_EMBEDDING = 1.0, 0.2, 0.2, 1.5, 0.7


class Learner:
    def __init__(self, signals: pl.DataFrame, score: np.ndarray) -> None:
        self.score, self._words = score, signals["word"]
        values = standardised(signals.select(*SIGNALS).fill_nan(0).to_numpy()).clip(-4, 4)
        # Labels come from the top of the ranking, so that is where the features are centred.
        top = np.argsort(-score)[:1000]
        columns = [
            OF_SCORE * score[:, None],
            OF_SIGNAL * values,
            OF_CONTEXT * signals["topic"].to_numpy(),
            OF_EMBEDDING * signals["vector"].to_numpy(),
        ]
        centred = [(part - part[top].mean(axis=0)).astype(np.float32) for part in columns]
        self._features = np.hstack([np.full((len(score), 1), OF_CONSTANT, np.float32), *centred])

    def _weights(self, rows: np.ndarray, accepted: np.ndarray) -> np.ndarray:
        """The likeliest β. scikit-learn's logistic regression takes no offset."""
        x, offset = self._features[rows].astype(float), self.score[rows]

        def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
            odds = offset + x @ beta
            value = np.logaddexp(0, odds).sum() - odds @ accepted + beta @ beta / 2
            return value, (expit(odds) - accepted) @ x + beta

        return minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B", tol=1e-6).x

    def log_odds(self, rows: np.ndarray, accepted: np.ndarray) -> np.ndarray:
        """Of every word, given which of some rows were accepted."""
        return self.score + self._features @ self._weights(rows, accepted).astype(np.float32)

    def held_out_log_odds(self, rows: np.ndarray, accepted: np.ndarray) -> np.ndarray:
        """The same, but no word's comes from a model that saw its label."""
        fold_of, result = folds_of(self._words.to_list()), self.score.copy()
        for fold in range(FOLDS):
            seen = fold_of[rows] != fold
            result[fold_of == fold] = self.log_odds(rows[seen], accepted[seen])[fold_of == fold]
        return result


def waiting(odds: np.ndarray, family: np.ndarray, is_done: np.ndarray) -> tuple[np.ndarray, float]:
    """The best row of each family that has no label yet, best first; and how many of those
    families are expected to be terms. `family` numbers the families from 0."""
    rows = np.flatnonzero(~np.isin(family, family[is_done]))
    rows = rows[np.argsort(-odds[rows])]
    rows = rows[np.sort(np.unique(family[rows], return_index=True)[1])]
    return rows, float(expit(odds[rows]).sum())

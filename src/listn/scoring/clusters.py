"""The cluster score: K-means within each step, then the best centroid over clusters and steps."""

import warnings

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from listn.scoring.centroids import relevance
from listn.scoring.table import score_table
from listn.setting_types import Settings
from listn.text.counting import indicator
from listn.values import Embeddings, unit_length


def fit_kmeans(vectors: np.ndarray, k: int, seed: int, restarts: int = 1) -> KMeans:
    # Fewer distinct users than K give fewer clusters, which is what is wanted.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(min(k, len(vectors)), n_init=restarts, random_state=seed).fit(vectors)


def cluster(vectors: np.ndarray, k: int, seed: int) -> np.ndarray:
    """A label from 0 up for each row, with no empty cluster."""
    return np.unique(fit_kmeans(vectors, k, seed).labels_, return_inverse=True)[1]


def score_clusters(
    fit: Embeddings, ks: list[int], seeds: list[int], settings: Settings
) -> pl.DataFrame:
    runs = {f"{fit.record['model']}/cluster-{k}@{seed}": (k, seed) for k in ks for seed in seeds}
    best = dict.fromkeys(runs, np.full(len(fit.vocabulary), -np.inf))
    for step in fit.steps:
        (_, users), words = fit.users(step), fit.words(step)
        points = unit_length(users.vectors) if settings.clusters.unit_length else users.vectors
        points = np.ascontiguousarray(points)
        for name, (k, seed) in runs.items():
            labels = cluster(points, k, seed)
            groups = indicator(labels, labels.max() + 1)
            scores = relevance(groups, users, words, settings.scoring.biases)
            best[name] = np.maximum(best[name], scores.max(axis=0))
    return score_table(fit.vocabulary, best)

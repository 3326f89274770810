import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from listn.evaluation.metrics import Ranking, bootstrap_intervals, measure, permutation_test
from listn.evaluation.specialisation import correlate, top_words
from listn.model.drift import cumulative_variation
from listn.scoring.bootstrap import nearest_seed
from listn.scoring.centroids import membership, relevance
from listn.scoring.clusters import cluster
from listn.scoring.methods import METHODS, StepView
from listn.scoring.word2vec import train_word2vec
from listn.settings import Word2vec
from listn.store.formats import Folder
from listn.values import Stream, Vectors, Vocabulary, unit_length


@pytest.mark.parametrize("seed", range(10))
def test_metrics_agree_with_scikit_learn_under_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    scores, labels, weights = rng.integers(0, 8, 50), rng.random(50) < 0.4, rng.integers(0, 4, 50)
    expected = [
        f(labels, scores, sample_weight=weights) for f in (average_precision_score, roc_auc_score)
    ]
    np.testing.assert_allclose(Ranking(scores, labels).measure(weights[:, None])[:, 0], expected)


@pytest.mark.parametrize("metric", [0, 1])
def test_permutation_test_agrees_with_scipy(metric):
    rng, labels = np.random.default_rng(1), np.arange(9) < 4
    first, second = labels + rng.normal(0, 0.5, 9), 100 * rng.normal(size=9)
    score = (average_precision_score, roc_auc_score)[metric]
    expected = stats.permutation_test(
        (stats.rankdata(first), stats.rankdata(second)),
        lambda one, other: score(labels, one) - score(labels, other),
        permutation_type="samples",
    ).pvalue
    assert permutation_test([first], [second], labels, 9999)[metric] == pytest.approx(expected)
    assert permutation_test([first], [second], labels, 500)[metric] == pytest.approx(
        expected, abs=0.07
    )


def test_bootstrap_interval_matches_the_known_error_of_auroc():
    rng, labels = np.random.default_rng(0), np.arange(400) < 200
    scores = rng.random(400)
    low, high = bootstrap_intervals([[scores]], labels, 1000)[0, :, 1]
    assert low < measure(scores, labels)[1] < high
    assert high - low == pytest.approx(2 * 1.96 * (401 / (12 * 200 * 200)) ** 0.5, rel=0.12)


def test_centroid_relevance():
    users = Vectors(np.array([[1.0, 0], [3, 2], [0, 5]]), np.array([1.0, 3, 0]))
    words = Vectors(np.array([[1.0, 1], [0, 2]]), np.array([0.5, 0]))
    pairs = pl.DataFrame({"user": [4, 7, 7, 9, 8], "forum": ["a", "a", "a", "b", "gone"]})
    names, groups = membership(pairs, "forum", np.array([4, 7, 9]))
    assert names == ["a", "b"]
    np.testing.assert_allclose(relevance(groups, users, words, False), [[3, 2], [5, 10]])
    np.testing.assert_allclose(relevance(groups, users, words, True), [[5.5, 4], [5.5, 10]])


def test_a_seed_never_matches_itself():
    vectors = np.array([[1.0, 0], [0, 2], [3, 4]])
    np.testing.assert_allclose(nearest_seed(vectors, np.array([0, 1])), [0, 0, 0.8])


def test_clusters_with_few_users():
    assert len(set(cluster(np.array([[0.0, 1], [0, 1], [1, 0]]), 100, 0))) == 2


def test_section_8():
    steps = [
        np.array([[1.0, 0], [1, 0]]),
        np.array([[0, 2.0], [5, 0]]),
        np.array([[3, 4.0], [1, 0]]),
    ]
    np.testing.assert_allclose(cumulative_variation(steps, 2), [1.2, 0])
    table = pd.DataFrame({"a": [1, 2, 3, 40], "b": [2, 1, 4, 3]}, index=list("wxyz"))
    assert correlate(table).loc["a", "b"] == pytest.approx(1 - 6 * 4 / (4 * 15))
    assert top_words(table)["b"] == list("yzwx")


def test_the_bias_score_ignores_what_moves_between_user_and_word_biases():
    def score(shift):
        users = Vectors(np.ones((2, 1)), np.array([1.0, 2]) - shift)
        words = Vectors(np.ones((3, 1)), np.array([1.0, 2, 6]) + shift)
        return METHODS["bias"](StepView(np.arange(2), users, words, None, None, True)).tolist()

    assert score(0) == score(7) == [-2, -1, 3]


def test_no_cell_of_a_table_is_a_formula(tmp_path):
    Folder(tmp_path).write(
        "t.csv", pl.DataFrame({"name": ["=1+1", "@a", "b"], "value": [-1, 0, 1]})
    )
    assert (tmp_path / "t.csv").read_text() == "name,value\n'=1+1,-1\n'@a,0\nb,1\n"


def test_word2vec_repeats_and_shared_negatives_find_the_same_topics():
    rng, topics, size = np.random.default_rng(0), 8, 25
    topic = np.repeat(rng.integers(topics, size=6000), 10)
    words = np.where(rng.random(len(topic)) < 0.5, topic, rng.integers(topics, size=len(topic)))
    words = (words * size + rng.integers(size, size=len(topic))).astype(np.uint16)
    streams = [Stream(words, pl.DataFrame({"entries": [10] * 6000}))]
    table = pl.DataFrame({"count": np.bincount(words)}).with_row_index("word")
    vocabulary = Vocabulary(table, pl.DataFrame(), pl.LazyFrame(), {})

    def trained(trainer):
        settings = Word2vec(trainer=trainer, dimensions=16, epochs=15)
        return train_word2vec(streams, vocabulary, settings)["vector"].to_numpy()

    def share_in_own_topic(vectors):
        likeness = unit_length(vectors) @ unit_length(vectors).T - 2 * np.eye(len(vectors))
        nearest = np.argsort(-likeness)[:, :10]
        return (nearest // size == np.arange(len(vectors))[:, None] // size).mean()

    ours = trained("builtin")
    assert np.array_equal(ours, trained("builtin"))
    assert share_in_own_topic(ours) > 0.95 * share_in_own_topic(trained("gensim")) > 0.7

"""Filters, matrices and baselines, against cases worked by hand."""

from math import log, log2

import numpy as np
import polars as pl
import pytest

from listn.corpus import vocabulary
from listn.corpus.background import count_background
from listn.corpus.phrases import add_phrases, find_phrases
from listn.corpus.rates import Background, term_rates
from listn.corpus.steps import StepTokens, tokenise_posts
from listn.matrices.adjacency import adjacency
from listn.matrices.build import build_content
from listn.matrices.cells import read_matrix
from listn.messages import InputError
from listn.scoring.baselines import score_baselines, weighted_log_odds
from listn.scoring.signals import distinct_contexts
from listn.text.tokeniser import Tokeniser
from support import APRIL, ROOT, comment, ndjson

BACKGROUND = pl.DataFrame({"word": ["the", "pot", "x00"], "count": [79.0, 19.0, 2.0]})


def step(folder, rows, boundaries=False):
    posts = pl.DataFrame(rows, ["author", "community", "text"], orient="row").with_row_index(
        "record"
    )
    posts = posts.with_columns(source=0, time=APRIL, thread=pl.lit(None, pl.String))
    tokenise_posts(posts.lazy(), Tokeniser(), boundaries, folder)
    return folder


def filtered(folder, steps, min_steps=1, min_users=1):
    BACKGROUND.write_parquet(folder / "background", metadata={"listn": "{}"})
    pl.DataFrame({"author": "a", "name": "a", "posts": 1}).write_parquet(folder / "accounts")
    outputs = [folder / name for name in ("vocabulary", "words", "users", "left_out", "summary")]
    filters = {"min_steps": min_steps, "min_users": min_users, "keep_words": []}
    vocabulary.build_vocabulary(
        steps, folder / "background", folder / "accounts", *outputs, filters, 1, {}
    )
    return pl.read_parquet(outputs[0])


def test_ppmi_and_npmi(tmp_path):
    # With the pseudo-count, the background gives the 0.8, pot 0.2 and raku 0.01.
    tokens = step(
        tmp_path / "t", [("u1", "a", "raku raku pot the"), ("u2", "b", "the the the pot pot raku")]
    )
    assert filtered(tmp_path, [tokens]).rows() == [("the", 4, 2), ("pot", 3, 2), ("raku", 3, 2)]
    content, communities, presence = (tmp_path / name for name in ("c", "m", "p"))
    build_content(tokens, tmp_path / "words", tmp_path / "users", content, communities, presence)
    expected = [[0, log2(0.25 / 0.2), log2(0.5 / 0.01)], [0, log2(2 / 6 / 0.2), log2(1 / 6 / 0.01)]]
    np.testing.assert_allclose(read_matrix(content, (2, 3)).toarray(), expected, rtol=1e-6)

    pl.DataFrame({"community": ["b"], "category": ["x"]}).write_parquet(tmp_path / "k")
    score_baselines(
        tmp_path / "words",
        tmp_path / "background",
        [communities],
        [presence],
        tmp_path / "k",
        tmp_path / "s",
    )
    the, _, raku = pl.read_parquet(tmp_path / "s").to_dicts()
    assert raku["baseline/ppmi"] == pytest.approx(log2(0.3 / 0.01))
    assert raku["baseline/npmi"] == pytest.approx(log(0.3 / 0.01) / -log(0.3))
    assert raku["baseline/npmi-subreddit"] == pytest.approx(log(0.5 / 0.01) / -log(0.2))
    assert raku["baseline/ppmi-category"] == pytest.approx(log2(1 / 6 / 0.01))
    assert (the["baseline/ppmi"], the["baseline/npmi"]) == (0, pytest.approx(log(0.5) / -log(0.4)))


def test_weighted_log_odds():
    # The prior is 10,000 x 40 / 20,000 = 20.
    expected = (log(50 / 19_950) - log(30 / 19_970)) / (1 / 50 + 1 / 30) ** 0.5
    assert weighted_log_odds(np.array([30]), 1e4, np.array([1e-3]), 1e4)[0] == pytest.approx(
        expected
    )


def test_adjacency():
    posts = pl.DataFrame({"user": [0, 0, 1, 2, 0, 1, 3, 3], "thread": [0, 0, 0, 0, 1, 1, 2, None]})
    matrix, capped = adjacency(posts, 4, 100)
    expected = [[0, 2 / 3, 1 / 3, 0], [2 / 3, 0, 1 / 3, 0], [0.5, 0.5, 0, 0], [0, 0, 0, 0]]
    np.testing.assert_allclose(matrix.toarray(), expected, rtol=1e-6)
    assert capped == 0


def test_a_huge_thread_costs_only_the_cap():
    matrix, capped = adjacency(pl.DataFrame({"user": range(50_000), "thread": 0}), 50_000, 20)
    assert (matrix.nnz, capped) == (50_000 * 20 - 20, 1)


@pytest.mark.parametrize("block", [3, 10**6])
def test_filters_count_distinct_users_across_steps(tmp_path, monkeypatch, block):
    monkeypatch.setattr(vocabulary, "BLOCK_TOKENS", block)
    steps = [
        step(
            tmp_path / "1", [("u1", "a", "raku solo"), ("u2", "a", "pot"), ("u0", "a", "solo raku")]
        ),
        step(tmp_path / "2", [("u1", "a", "raku solo"), ("u2", "a", "raku")]),
    ]
    assert filtered(tmp_path, steps, 2, 2).rows() == [("raku", 3, 2)]
    with pytest.raises(InputError, match="filters.min_steps"):
        filtered(tmp_path, steps, 3, 1)
    with pytest.raises(InputError, match="filters.min_users"):
        filtered(tmp_path, steps, 1, 9)


def test_background_rates():
    rates = Background(BACKGROUND).rates(pl.Series(["pot", "raku", "x86"]), 1)
    np.testing.assert_allclose(rates, [0.2, 0.01, 0.01])
    words = pl.DataFrame({"word": ["raku", "pot"], "count": [50, 40]})
    phrase = pl.DataFrame({"word": ["raku pot"], "count": [5]})
    assert term_rates(phrase, words, Background(BACKGROUND), 1)[0] == pytest.approx(
        5 * (0.01 / 50 * 0.2 / 40) ** 0.5
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "word\tcount\ndon't\t1200\nnull\t3\nNull\t1\n"),
        ("b.csv", "Counts\n\nFreq;Term\n1.200;DON’T\n\n4;null\n"),
        ("c.txt", "don't 1200\nnull 4\n"),
        ("d.csv", 'dont,"1,200"\nnull,4\n'),
        ("e.txt", "don't " * 1200 + "\nnull null null null\n"),
        ("f.ndjson", None),
        ("g.txt", "rank\tword\tcount\n1\tdont\t1200\n2\tnull\t4\n"),
        ("h.txt", "   1200 dont\n      4 null\n"),
        ("i.csv", 'word,count\ndont,"1,200"\nnull,4E+00\nTotal,1204\n'),
    ],
)
def test_backgrounds_of_every_kind_are_tokenised_like_posts(tmp_path, name, text):
    source = tmp_path / name
    if text:
        source.write_text(text)
    else:
        ndjson(source, [comment(0, body="don't " * 1200), *[comment(1, body="null " * 4)] * 2])
    count_background(
        [source], ROOT / "resources/bots.txt", tmp_path / "out", {}, {"columns": {}}, "utf-8"
    )
    assert pl.read_parquet(tmp_path / "out").rows() == [("dont", 1200), ("null", 4)]


def test_phrases_do_not_cross_punctuation_or_posts(tmp_path):
    texts = [
        "pit fire, ash glaze",
        "the pit fire",
        "pit. fire pit",
        "fire",
        "one two three four five",
    ]
    rows = [(f"u{n}", "a", text) for n, text in enumerate(texts)]
    tokens = step(tmp_path / "t", rows, boundaries=True)
    BACKGROUND.write_parquet(tmp_path / "background")
    find_phrases([tokens], tmp_path / "background", tmp_path / "phrases", 2)
    pl.DataFrame({"word": ["pit fire", "fire ash"]}).write_parquet(tmp_path / "given")
    add_phrases(tokens, tmp_path / "given", tmp_path / "phrased")
    phrased = StepTokens(tmp_path / "phrased")
    counts = dict(phrased.words.select("word", "count").rows())
    assert (counts["pit fire"], counts["fire ash"], counts["pit"], "." in counts) == (
        2,
        0,
        4,
        False,
    )
    assert phrased.members["tokens"].to_list() == [4, 3, 3, 1, 5]


def test_pasted_text_is_one_context(tmp_path):
    rows = [("u", "a", "buy my raku now")] * 3 + [
        ("u", "a", f"{w} pot") for w in ("red", "blue", "red")
    ]
    found = distinct_contexts(
        StepTokens(step(tmp_path, rows)), pl.Series(["raku", "pot"]), pl.Series(["u"])
    )
    assert found.tolist() == [1, 2]

"""Filters, matrices and baselines, against cases worked by hand."""

from collections import Counter
from math import log, log2

import numpy as np
import polars as pl
import pytest

from listn.corpus import vocabulary
from listn.corpus.adjacency import adjacency
from listn.corpus.background import count_background
from listn.corpus.content import count_step, step_stream
from listn.corpus.filters import choose_filters
from listn.corpus.languages import RIVALS
from listn.corpus.numbers import is_quantity
from listn.corpus.phrases import add_phrases
from listn.corpus.rates import term_rates, word_rates
from listn.corpus.steps import tokenise_steps
from listn.lexicon.contexts import sample_uses
from listn.messages import InputError
from listn.scoring.baselines import score_baselines, weighted_log_odds
from listn.settings import validated
from listn.store.paths import BOTS
from listn.text.tokeniser import Tokeniser
from listn.values import Background, sparse_matrix
from support import APRIL, comment, ndjson

BACKGROUND = Background(pl.DataFrame({"word": ["the", "pot", "x00"], "count": [79.0, 19, 2]}), {})


def as_posts(rows):
    posts = pl.DataFrame(rows, ["author", "community", "text"], orient="row")
    posts = posts.with_columns(source=0, time=APRIL, thread=pl.lit(None, pl.String))
    return posts.with_row_index("record").lazy()


def step(rows, boundaries=False):
    return next(tokenise_steps([as_posts(rows)], Tokeniser(), boundaries))


@pytest.mark.parametrize("batch", [1, 4, 100])
def test_each_step_keeps_its_own_words_wherever_a_batch_ends(batch, monkeypatch):
    monkeypatch.setattr("listn.corpus.steps.BATCH_POSTS", batch)
    monkeypatch.setattr("listn.corpus.steps.CHUNK_POSTS", 2)
    texts = [["a b", "c"], ["b", "", "d d", "e", "a"], ["f"]]
    steps = [as_posts([("kiln", "pots", text) for text in own]) for own in texts]
    found = [dict(one.words["word", "count"].rows()) for one in tokenise_steps(steps, Tokeniser())]
    assert found == [Counter(" ".join(own).split()) for own in texts]


def filtered(steps, min_steps=1, min_users=1):
    settings = validated({"filters": {"min_steps": min_steps, "min_users": min_users}})
    accounts = pl.DataFrame({"author": "a", "name": "a", "posts": 1})
    return vocabulary.build_vocabulary(
        steps, BACKGROUND, pl.DataFrame(schema=RIVALS), accounts, settings, threads=3
    )


def test_ppmi_and_npmi():
    # With the pseudo-count, the background gives the 0.8, pot 0.2 and raku 0.01.
    tokens = step([("u1", "a", "raku raku pot the"), ("u2", "b", "the the the pot pot raku")])
    words = filtered([tokens])
    assert words.shared.rows() == [("the", 4, 2), ("pot", 3, 2), ("raku", 3, 2)]
    counts = count_step(tokens, step_stream(tokens, words), words)
    expected = [[0, log2(0.25 / 0.2), log2(0.5 / 0.01)], [0, log2(2 / 6 / 0.2), log2(1 / 6 / 0.01)]]
    np.testing.assert_allclose(sparse_matrix(counts.content, (2, 3)).toarray(), expected, rtol=1e-6)

    categories = pl.DataFrame({"community": ["b"], "category": ["x"]})
    the, _, raku = score_baselines(words, BACKGROUND, {"2018-04": counts}, categories).to_dicts()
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
def test_filters_count_distinct_users_across_steps(monkeypatch, block):
    monkeypatch.setattr(vocabulary, "BLOCK_TOKENS", block)
    steps = [
        step([("u1", "a", "raku solo"), ("u2", "a", "pot"), ("u0", "a", "solo raku")]),
        step([("u1", "a", "raku solo"), ("u2", "a", "raku")]),
    ]
    assert filtered(steps, 2, 2).shared.rows() == [("raku", 3, 2)]
    with pytest.raises(InputError, match="filters.min_steps"):
        filtered(steps, 3, 1)
    with pytest.raises(InputError, match="filters.min_users"):
        filtered(steps, 1, 9)


def test_background_rates():
    rates = word_rates(BACKGROUND, pl.Series(["pot", "raku", "x86"]), 1)
    np.testing.assert_allclose(rates, [0.2, 0.01, 0.01])
    words = pl.DataFrame({"word": ["raku", "pot"], "count": [50, 40]})
    phrase = pl.DataFrame({"word": ["raku pot"], "count": [5]})
    assert term_rates(phrase, words, BACKGROUND, 1)[0] == pytest.approx(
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
    counted = count_background([source], BOTS, validated({}))
    assert counted.table.rows() == [("dont", 1200), ("null", 4)]


def test_phrases_do_not_cross_punctuation_or_posts():
    texts = [
        "pit fire, ash glaze",
        "the pit fire",
        "pit. fire pit",
        "fire",
        "one two three four five",
    ]
    rows = [(f"u{n}", "a", text) for n, text in enumerate(texts)]
    phrased = add_phrases(step(rows, True), pl.DataFrame({"word": ["pit fire", "fire ash"]}))
    counts = dict(phrased.words.select("word", "count").rows())
    assert (counts["pit fire"], counts["fire ash"], counts["pit"], "." in counts) == (
        2,
        0,
        4,
        False,
    )
    assert phrased.members["tokens"].to_list() == [4, 3, 3, 1, 5]


def test_contexts_of_a_word():
    rows = [("u", "a", "buy my raku now")] * 3 + [
        ("u", "a", f"{w} pot") for w in ("red", "blue", "red")
    ]
    words = filtered([step(rows)])
    uses, terms = (
        sample_uses([step_stream(step(rows), words)], words),
        words.words["word"].to_list(),
    )
    raku, pot = terms.index("raku"), terms.index("pot")
    assert [terms[n] for n in uses.around[uses.word == raku][0] if n >= 0] == ["buy", "my", "now"]
    # Of the 6 ordered pairs of uses, 6 and 2 have the same word before.
    assert uses.repeats(uses.before + 1)[[raku, pot]] == pytest.approx([6.1 / 7, 2.1 / 7])


@pytest.mark.parametrize("stayers, expected", [(95, 3), (50, 1)])
def test_passers_by_are_dropped_only_where_they_wrote_little(stayers, expected):
    members = pl.DataFrame({"steps": [5, 1], "tokens": [stayers * 1e4, (100 - stayers) * 1e4]})
    assert choose_filters(members, validated({})) == (expected, 5)
    large = members.with_columns(pl.col.tokens * 1000)
    assert choose_filters(large, validated({}))[1] == 21
    assert choose_filters(large, validated({"filters": {"min_steps": 2, "min_users": 4}})) == (2, 4)


def test_number_codes_stand_out_from_amounts():
    users = {f"{n}{unit}": 3 for n in (*range(390, 410), *range(1480, 1495)) for unit in ("", "k")}
    users |= {"1488": 40, "401k": 40, "4chan": 9, "2021": 90, "500": 90, "21st": 90, "88888": 90}
    words = pl.DataFrame({"word": list(users), "users": list(users.values())})
    assert {*words.filter(~is_quantity(words["word"], words))["word"]} == {"1488", "401k", "4chan"}

"""The learned ranking, what seeds add to it, families and acronyms."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from listn.corpus.content import step_stream
from listn.evaluation.metrics import measure
from listn.lexicon import neighbours
from listn.lexicon.acronyms import find_expansions
from listn.lexicon.families import find_heads
from listn.lexicon.model import MODEL_FILE, assess, shipped_model, tree_effects
from listn.lexicon.neighbours import neighbour_means
from listn.lexicon.ranking import recommend
from listn.lexicon.spelling import best_derivative, is_misspelling
from listn.lexicon.wording import SIGNALS
from listn.values import unit_length
from test_counts import filtered, step


def test_the_model_holds_its_signals_names_and_numbers_alone():
    model = shipped_model()
    assert model["signals"] == list(SIGNALS)
    assert set(re.findall(r'"(.*?)"', MODEL_FILE.read_text())) == {*model, *SIGNALS}


def test_effects_add_up_to_the_leaves_reached():
    def leaf(node, row):
        while len(node) > 1:
            _, signal, threshold, missing_left, left, right = node
            node = (
                left
                if (missing_left if np.isnan(row[signal]) else row[signal] <= threshold)
                else right
            )
        return node[0]

    model, rng = shipped_model(), np.random.default_rng(0)
    values = rng.normal(model["mean"], model["spread"], (40, len(SIGNALS)))
    values[rng.random(values.shape) < 0.1] = np.nan
    expected = [sum(leaf(tree, row) - tree[0] for tree in model["trees"]) for row in values]
    np.testing.assert_allclose(
        tree_effects(values, model["trees"]).sum(axis=1), expected, atol=1e-9
    )


def test_reasons_state_the_fact_whichever_way_it_counts():
    model = shipped_model()
    usual = pl.DataFrame(dict(zip(SIGNALS, model["mean"], strict=True)))
    rows = pl.concat([usual] * 4).with_columns(
        word=pl.Series(["term", "plain", "name", "two words"]),
        overuse=pl.Series([6.0, -2, 6, 1]),
        **dict.fromkeys(
            ("capital_first", "role_capital_first", "topic_capital_first"),
            pl.Series([0.1, 0.1, 0.9, 0.1]),
        ),
    )
    found = assess(rows.with_columns(head="word"), model)
    term, plain, name, _ = ({one["text"]: one["effect"] for one in row} for row in found["reasons"])
    assert (
        term["it is over-used here, against the background"]
        > 0
        > plain["it is not over-used here, against the background"]
    )
    assert name["words used in the same way are often capitalised"] < 0
    assert found["score"].arg_max() == 0


@pytest.mark.parametrize(
    "language, words, heads",
    [
        ("en", "simp simple simps simping simped", "simp simple simp simp simp"),
        ("en", "hope hop hoping hopping ivy ivies", "hope hop hope hop ivy ivy"),
        ("en", "glaze gl@ze glazeee slip sl!p", "glaze glaze glaze slip slip"),
        ("en", "lol advise loll lolll advisee", "lol advise loll lol advisee"),
        ("es", "gato gatos gata perro", "gato gato gato perro"),
    ],
)
def test_families(language, words, heads):
    table = pl.DataFrame({"word": words.split(), "background": 1e-7})
    found = find_heads(table, np.ones((table.height, 1)), language)
    assert table["word"].gather(found).to_list() == heads.split()


def test_a_look_alike_with_other_contexts_is_no_relative():
    table = pl.DataFrame({"word": ["new", "news", "ie", "ieee"], "background": 1e-5})
    assert find_heads(table, np.eye(4), "en").tolist() == [0, 1, 2, 3]


def test_acronyms_are_expanded():
    texts = ["i use LOR daily", "a letter of recommendation", "my lord", "lots of", "rain here"]
    one = step([(f"u{n}", "a", text) for n in range(5) for text in texts])
    words = filtered([one])
    terms = words.words["word"]
    found = find_expansions(
        [step_stream(one, words)],
        words,
        np.ones((len(terms), 1), np.float32),
        (terms == "of").to_numpy(),
    )
    assert {word: text for word, text in zip(terms, found, strict=True) if text} == {
        "lor": "letter of recommendation"
    }


def test_neighbours_and_roots():
    rng = np.random.default_rng(0)
    unit, values = unit_length(rng.normal(size=(300, 6))), rng.random((300, 2))
    exact = values[np.argsort(-unit @ unit.T)[:, 1:21]].mean(axis=1)
    np.testing.assert_allclose(neighbour_means(unit, values, ThreadPoolExecutor(2)), exact)
    words = pl.Series(["mog", "mogged", "mogs", "mo", "smog"])
    assert best_derivative(words, np.array([9.0, 2, 3, 0, 7])).tolist() == [3, 0, 0, 0, 0]


def test_misspellings():
    words = ["because", "becuase", "becase", "becauses", "belcast"]
    rates = np.array([1e-3, 1e-7, 1e-8, 1e-8, 1e-8])
    assert is_misspelling(words, np.array([900, 9, 9, 9, 9]), rates).tolist() == [0, 1, 1, 0, 0]


def planted_signals():
    rng, size = np.random.default_rng(0), 1500
    truth = np.arange(size) < 150
    columns = {name: rng.normal(size=size) * 0.1 for name in SIGNALS}
    columns["overuse"] = rng.normal(size=size) * 0.5 + 0.6 * truth
    words = [f"w{n}x{'ling' if truth[n] and n % 3 else n % 97}" for n in range(size)]
    vectors = unit_length(rng.normal(size=(size, 8)) + 2 * truth[:, None] * np.eye(8)[0])
    return pl.DataFrame(
        {
            "word": words,
            "count": 30,
            "ratio": np.exp(columns["overuse"]),
            **columns,
            "vector": vectors,
            "topic": vectors,
            "score": 2 * columns["overuse"],
        }
    ), truth


def test_seeds_help_and_no_word_is_scored_by_its_own_label():
    signals, truth = planted_signals()
    seeds, none = truth & (np.arange(len(truth)) % 2 == 0), np.zeros_like(truth)
    plain, seeded = recommend(signals, none, none), recommend(signals, seeds, none)
    assert (
        measure(seeded[~seeds], truth[~seeds])[0] > 1.3 * measure(plain[~seeds], truth[~seeds])[0]
    )
    for word in (0, 1, 700):
        flipped = seeds ^ (np.arange(len(truth)) == word)
        assert recommend(signals, flipped, none)[word] == seeded[word]


def test_seeds_that_mean_nothing_do_no_harm():
    signals, truth = planted_signals()
    seeds, none = np.arange(len(truth)) % 25 == 0, np.zeros_like(truth)
    plain, seeded = recommend(signals, none, none), recommend(signals, seeds, none)
    assert measure(seeded, truth)[0] > 0.97 * measure(plain, truth)[0]


@pytest.mark.parametrize("candidates", [3000, 1500])
def test_the_quick_neighbours_of_a_large_vocabulary_are_near_the_exact_ones(
    candidates, monkeypatch
):
    monkeypatch.setattr(neighbours, "CANDIDATES", candidates)
    rng = np.random.default_rng(0)
    unit = unit_length(rng.normal(size=(3000, 8)))
    # Each word's row of shares says which words were taken for its neighbours.
    taken = neighbour_means(unit, np.eye(3000, dtype=np.float32), ThreadPoolExecutor(2)) > 0
    likeness = (unit @ unit.T - 2 * np.eye(3000))[:, :candidates]
    nearest = np.argsort(-likeness)[:, :20]
    assert np.take_along_axis(taken, nearest, 1).all() and not taken.diagonal().any()
    assert taken.sum(axis=1).mean() < 22

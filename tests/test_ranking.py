"""The learned ranking, what seeds add to it, families and acronyms."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import listn
from listn.corpus.content import step_stream
from listn.evaluation.metrics import measure
from listn.lexicon import acronyms, contexts, neighbours, users
from listn.lexicon.acronyms import find_expansions
from listn.lexicon.families import find_heads
from listn.lexicon.model import MODEL_FILE, assess, shipped_model, tree_effects
from listn.lexicon.neighbours import neighbour_means
from listn.lexicon.ranking import recommend
from listn.lexicon.spelling import best_derivative, is_misspelling
from listn.lexicon.wording import SIGNALS
from listn.store import slots
from listn.text.counting import run_sums
from listn.values import Stream, sparse_matrix, unit_length
from support import study_of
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


@pytest.mark.parametrize("seed", range(6))
def test_the_runs_that_spell_acronyms_are_those_of_a_plain_search(seed):
    rng, terms = (
        np.random.default_rng(seed),
        ["ant", "bee", "a", "by", "ab", "abb", "2x", "ant bee"],
    )
    is_minor, wanted = np.isin(terms, ["a", "by"]), {"ab": 4, "abb": 5}
    # The first seeds give no posts long enough to hold a run.
    posts = [rng.integers(0, len(terms), rng.integers(0, 1 + 2 * seed)) for _ in range(40)]
    expected = set()
    for user, post in enumerate([word for word in post if word != 7] for post in posts):
        for first, end in combinations(range(len(post) + 1), 2):
            run = post[first:end]
            spellings = (run, [word for word in run if not is_minor[word]])
            for initials in ("".join(terms[word][0] for word in one) for one in spellings):
                if initials in wanted and len(run) <= 6 and not is_minor[[run[0], run[-1]]].any():
                    padded = [*run, *[-1] * 6][:6]
                    expected.add((wanted[initials], *padded, wanted[initials] in post, user))
    stream = Stream(
        np.concatenate(posts), pl.DataFrame({"user": range(40), "entries": map(len, posts)})
    )
    tree = acronyms._tree(pl.DataFrame({"index": wanted.values(), "word": wanted.keys()}))
    initials = np.array(list(map(acronyms._initial, terms)), np.int8)
    found = acronyms._runs(stream, initials, is_minor, tree).drop("key").rows()
    assert sorted(found) == sorted(expected) and bool(expected) >= (seed > 1)


def test_signals_of_users_and_contexts_equal_dense_counts_in_any_blocks(monkeypatch):
    monkeypatch.setattr(users, "BLOCK_TOKENS", 500)
    monkeypatch.setattr(contexts, "BLOCK_WORDS", 7)
    study = study_of(listn.simulated_posts(posts=600, users=30, months=3), filters={"min_users": 3})
    vocabulary, counts = study.get(slots.VOCABULARY), study.each_step(slots.COUNTS)
    dense = np.array(
        [sparse_matrix(one.content, vocabulary.shape, "count").toarray() for one in counts.values()]
    )
    total, rng = dense.sum(axis=0), np.random.default_rng(0)
    excess, written = rng.random(total.shape[1]), total.sum(axis=1) + 9.0
    found = users.user_signals(counts, vocabulary, excess, written)
    np.testing.assert_allclose(found["one_person"], total.max(axis=0) / total.sum(axis=0))
    np.testing.assert_allclose(np.expm1(found["returning"]), ((dense > 0).sum(0) > 1).sum(0))
    taste = total @ excess / (written + users.PRIOR_TOKENS) @ (total > 0) / (total > 0).sum(axis=0)
    np.testing.assert_allclose(
        found["company"], (taste - np.median(taste)) / taste.std(), atol=1e-9
    )

    uses = contexts.sample_uses(study.each_step(slots.STREAM).values(), vocabulary)
    for word in rng.integers(0, uses.words, 10):
        before = uses.before[uses.word == word]
        pairs = (before[:, None] == before).sum() - len(before)
        assert uses.mean(uses.before)[word] == pytest.approx(before.mean())
        assert uses.repeats(uses.before)[word] == (pairs + 0.1) / (
            len(before) ** 2 - len(before) + 1
        )
    beside = np.zeros((uses.words, contexts.CONTEXT_WORDS))
    np.add.at(beside, (uses.word[:, None], uses.around + 1), uses.around >= 0)
    common = beside.sum(axis=0) ** 0.75
    due = np.outer(beside.sum(axis=1), common / common.sum())
    ppmi = np.log(np.maximum(beside / np.maximum(due, 1e-30), 1))
    basis = np.random.default_rng(0).standard_normal((len(common), 64), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(ppmi.T @ (ppmi @ basis))[0]
    expected = unit_length(ppmi @ basis)
    expected = unit_length(expected - expected.mean(axis=0))
    vectors = contexts.context_vectors(uses, by_place=False)
    np.testing.assert_allclose(vectors @ vectors.T, expected @ expected.T, atol=1e-3)


def test_sums_of_runs_allow_for_empty_ones():
    lengths = np.array([0, 2, 0, 0, 1, 0])
    assert run_sums(np.array([1, 2, 4]), lengths).tolist() == [0, 3, 0, 0, 4, 0]
    assert run_sums(np.zeros(0), np.zeros(2, int)).tolist() == [0, 0]

import random
import subprocess
import sys
from collections import Counter

import numpy as np
import polars as pl
import pytest

from listn.corpus.background import _retokenise
from listn.text.counting import count_by_group
from listn.text.excerpts import excerpts
from listn.text.tokeniser import Tokeniser, concatenate


def words(text, tokeniser=None, **options):
    tokens = (tokeniser or Tokeniser()).split(pl.Series([text]), **options)
    return " ".join(tokens.words.gather(tokens.ids))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("&gt; theirs\n\nmine", "mine"),
        (">!a spoiler!<", "a spoiler"),
        ("clay&amp;amp;slip&nbsp;ware pots&notes", "clay slip ware pots notes"),
        ("[my kiln](https://example.org/a_(b)) ![gif](giphy|x) example.com/pot", "my kiln"),
        ("**slip**ware ~~old~~ a\\_b", "slipware old a b"),
        ("u/ann_b /r/Clay @bo @**Cy Dee** me@example.org and/or", "and or"),
        ("run\n```\nlet x\n```\nthen `TyFoo`\n\n    indented()\nend", "run then tyfoo end"),
        ("list\n\n    * an item", "list an item"),
        ("<blockquote>theirs</blockquote><p>mine</p> Vec<Pot> [quote=a]x[/quote]", "mine vec pot"),
        ("Don’t don't potter's", "dont dont potter"),
        ("cafe\u0301 ЁЖ हिन्दी", "café ёж हिन्दी"),
        ("cone6 10k 2nd :smile: wait...what", "cone6 10k 2nd wait what"),
        ("\tlove it <3 #blessed thing(s)", "love it 3 blessed thing s"),
        (
            ">:D ha\n>-5% down\n>¥500 up\n>>No.123 yes\n>Not mine\n>1. theirs",
            "d ha down up no 123 yes",
        ),
        ("gl@ze amig@s a$$ @pal me@host.org root@laptop", "gl@ze amig@s a$$"),
        ("splo\u200bnk don´t 🐸🐸 4chan $5 1.5", "splonk dont 🐸 🐸 4chan"),
        ("", ""),
    ],
)
def test_only_the_authors_own_words_remain(text, expected):
    assert words(text) == expected


def test_other_recipes_and_languages():
    assert words("Don't re-fire 2 pots.", Tokeniser("nltk")) == "do nt refire pots"
    assert words("L'argile", Tokeniser(language="fr")) == "l argile"
    assert words("Straße", Tokeniser(language="de")) == "strasse"
    assert words("> mine", Tokeniser(markdown=False)) == "mine"
    assert words("raku kiln, hot\nash", boundaries=True) == "raku kiln . hot . ash"
    assert words("ask Ann_B's cat", handles=pl.Series(["ann_b"])) == "ask cat"


def test_word_list_entries_are_spelled_as_the_corpus_spells_them():
    assert Tokeniser().terms(["Raku ", "pit-fired", "50% grog", "!"]) == [
        "raku",
        "pit fired",
        "",
        "",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_counts_agree_with_a_plain_loop_however_texts_are_batched(seed):
    rng = random.Random(seed)
    posts = [rng.choices(["a", "Bb", "çc", "dd"], k=rng.randrange(6)) for _ in range(40)]
    texts = pl.Series([rng.choice([" ", ", ", "/", "\n"]).join(post) for post in posts])
    cut = rng.randrange(1, 40)
    tokens = concatenate([Tokeniser().split(texts[:cut]), Tokeniser().split(texts[cut:])])
    groups = np.array([rng.randrange(-1, 3) for _ in posts])
    cells = count_by_group(tokens.ids, tokens.lengths, len(tokens.words), groups, 3).tocoo()
    found = dict(
        zip(zip(cells.row, tokens.words.gather(cells.col), strict=True), cells.data, strict=True)
    )
    assert found == Counter(
        (group, word.lower())
        for group, post in zip(groups, posts, strict=True)
        for word in post
        if group >= 0
    )


@pytest.mark.parametrize("seed", range(4))
def test_parts_split_together_give_what_each_gives_alone(seed):
    rng, boundaries = random.Random(seed), bool(seed % 2)
    pieces = ["Raku", "raku.", "KILN", "pit-fired", "`x`", "\n", "\n> said\n", "**Glaze**", "5%"]
    pieces += ["https://example.org", "www.example.org", "&amp;", "<b>Slip</b>", "old_potter", "!"]
    parts = [
        pl.Series([" ".join(rng.choices(pieces, k=rng.randrange(5))) for _ in range(size)])
        for size in (1, 12, 3, 12)
    ]
    options = (boundaries, pl.Series(["oldpotter"]), True)
    together = Tokeniser().split_each(pl.concat(parts), list(map(len, parts)), *options)
    for part, found in zip(parts, together, strict=True):
        alone = Tokeniser().split(part, *options)
        for name, value in vars(alone).items():
            np.testing.assert_array_equal(getattr(found, name), value, name)


def test_an_excerpt_centres_on_the_term_and_holds_no_control_codes():
    text = pl.Series(["one two \x1b three Raku-kiln, four five six"])
    assert excerpts(text, ["raku kiln"], Tokeniser(), 2) == [
        ("… two three", "Raku-kiln,", "four five …")
    ]


@pytest.mark.parametrize("recipe", ["default", "nltk"])
@pytest.mark.parametrize("language", ["en", "fr", "tr"])
def test_a_frequency_list_counts_as_its_entries_written_out_would(recipe, language):
    entries = pl.Series(["kiln", "cannot", "Kiln", "kiln's", "l'argile", "raku kiln", "5%", "kiln"])
    counts, tokeniser = np.arange(1, 9), Tokeniser(recipe, language)
    written = tokeniser.split(entries.gather(np.repeat(range(8), counts)))
    found = dict(_retokenise(entries, counts, tokeniser).iter_rows())
    assert found == dict(zip(written.words, written.counts(), strict=True))
    plain = _retokenise(pl.Series(["kiln"]), np.array([2.0]), tokeniser)
    assert plain.rows() == [("kiln", 2.0)]


def test_the_usual_background_is_counted_without_numba():
    code = "from listn.corpus.background import *; from listn.settings import validated; import sys"
    code += "; count_background([], Path(), validated({})); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

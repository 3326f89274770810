"""How many judged terms are withheld as names, and how many planted names get through.

The corpora's members are renumbered, so this names them: a third after the corpus's own terms, as
on a real forum, and some with invented names that other members then type in lower case.
"""

import random

import polars as pl

from corpora import Corpus, parse_corpora
from harness import build, print_table

AFTER_SLANG = (
    *("{Term}_{Word}", "{term}{n}", "{Term}{Word}", "{Word}-{Term}-{n}", "{word}_{term}"),
    *("{Term}_{Other}", "{term}_{n}", "{Term} {Word}", "{Word}{Term}{n}", "{term}"),
)
PERSONAL = ("{A} [MOD]", "{A} (she/her)", "{A} | Team", "{A}.{B}", "{B}-{A}", "{A}#{n}", "{A}")
WORDS = ("king", "lord", "fan", "guy", "daily", "the", "super", "lady", "master", "real")
NAMED_MEMBERS, MENTIONS = 70, 40


def invented(rng: random.Random) -> str:
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3)) + "th"


def measure(corpus: Corpus, bare: bool) -> list[object]:
    rng = random.Random(0)
    build(corpus.work, corpus.settings, "vocabulary.parquet")
    judged = pl.read_csv(corpus.source / "judged.csv", infer_schema=False)
    judged = judged.filter(pl.col.kind.is_in(["slang", "jargon"]))
    terms = corpus.read("vocabulary.parquet").join(judged, on="word").sort("word")
    posts = pl.read_parquet(corpus.source / "posts.parquet")
    authors = posts["author"].value_counts().sort("count", "author", descending=True)["author"]
    authors = authors.filter(authors.str.contains(r"\d$"))
    personal = rng.sample(authors.head(5 * NAMED_MEMBERS).to_list(), NAMED_MEMBERS)
    names: dict[str, str] = {}
    planted, taken = [], set()
    for author in authors:
        name = invented(rng)
        if author in personal:
            planted.append(name)
            name = rng.choice(PERSONAL).format(A=name.title(), B=invented(rng).title(), n=1234)
        elif rng.random() < 1 / 3:
            # Better-known terms give their name to more accounts.
            term, other = rng.choices(terms["word"].to_list(), terms["users"].to_list(), k=2)
            word, n = rng.choice(WORDS), rng.randrange(100)
            parts = {"Term": term.title(), "Other": other.title(), "Word": word.title()}
            name = rng.choice(AFTER_SLANG if bare else AFTER_SLANG[:-1]).format(
                term=term, word=word, n=n, **parts
            )
        names[author] = name + str(len(names)) * (name.lower() in taken)
        taken.add(name.lower())
    rows = rng.sample(range(posts.height), NAMED_MEMBERS * MENTIONS)
    bodies = posts["body"].gather(rows) + "\n\nthanks " + pl.Series(planted * MENTIONS)
    posts = posts.with_columns(
        pl.col.author.replace(names), body=posts["body"].scatter(rows, bodies)
    )

    renamed = Corpus(corpus.source, corpus.work.with_name(f"{corpus.name}-named"), corpus.filters)
    renamed.work.mkdir(exist_ok=True)
    posts.write_parquet(renamed.work / "posts.parquet")
    settings = corpus.settings | {"corpus": {"paths": ["posts.parquet"], "step": corpus.step}}
    build(renamed.work, settings, "vocabulary.parquet")
    lost = sorted(set(terms["word"]) - set(renamed.words))
    return [
        corpus.name + ", with bare terms as names" * bare,
        f"{len(lost)} of {terms.height} ({len(lost) / terms.height:.1%})",
        f"{renamed.words.is_in(planted).sum()} of {len(planted)}",
        ", ".join(lost),
    ]


if __name__ == "__main__":
    headings = ["Corpus", "Terms withheld", "Names let through", "The terms"]
    print_table(
        headings, (measure(one, bare) for bare in (False, True) for one in parse_corpora(__doc__))
    )

"""`listn tag` beside other ways to find a glossary's terms, from a file of posts to a CSV.

The peers match lower-case text at word boundaries. For the same job, they also remove quotations,
code and links, by one regular expression, and count by community, month and term. They still miss
LISTN's other cleaning. Imports and the building of each matcher are left out of all times.
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from harness import print_table, seconds
from listn.applying import posts_to_tag, write_tagged
from listn.glossary.tagging import Tagger
from listn.labels.wordlists import read_word_list
from listn.settings import validated
from listn.sources.streams import Encoding
from listn.text.tokeniser import Tokeniser

Finder = Callable[[list[str]], Iterable[list[str]]]
NOT_OWN_WORDS = re.compile(r"^ *(?:>|&gt;).*|```(?s:.*?)```|https?://\S+", re.MULTILINE)


def with_spacy(terms: list[str]) -> Finder:
    import spacy
    from spacy.matcher import PhraseMatcher

    language: Any = spacy.blank("en")
    matcher = PhraseMatcher(language.vocab, attr="LOWER")
    matcher.add("term", list(language.tokenizer.pipe(terms)))
    return lambda texts: (
        [post[start:end].text for _, start, end in matcher(post)]
        for post in language.tokenizer.pipe(texts)
    )


def with_flashtext(terms: list[str]) -> Finder:
    from flashtext import KeywordProcessor

    matcher = KeywordProcessor()
    matcher.add_keywords_from_list(terms)
    return lambda texts: (matcher.extract_keywords(text.lower()) for text in texts)


def with_ahocorasick(terms: list[str]) -> Finder:
    import ahocorasick

    automaton = ahocorasick.Automaton()
    for term in terms:
        automaton.add_word(term, (term, len(term)))
    automaton.make_automaton()

    def find(text: str) -> list[str]:
        return [
            term
            for end, (term, size) in automaton.iter(text)
            if not (text[end + 1].isalnum() or text[end - size].isalnum())
        ]

    return lambda texts: (find(f" {text.lower()} ") for text in texts)


def own_words(text: str) -> str:
    may_match = ">" in text or "&gt;" in text or "```" in text or "http" in text
    return NOT_OWN_WORDS.sub(" ", text) if may_match else text


def by_peer(find: Finder, posts: Path, output: Path, same_job: bool = True) -> None:
    table = pl.read_parquet(posts, columns=["id", "created_utc", "subreddit", "body"])
    texts = table["body"].fill_null("").to_list()
    found = list(find(list(map(own_words, texts)) if same_job else texts))
    terms = pl.Series([", ".join(dict.fromkeys(one)) for one in found])
    table = table.drop("body").with_columns(time=pl.from_epoch("created_utc"))
    table.with_columns(terms=terms, count=pl.Series(map(len, found))).write_csv(output)
    if same_job:
        uses = table.with_row_index().with_columns(term=pl.Series(found, dtype=pl.List(pl.String)))
        totals = uses.explode("term").group_by("subreddit", pl.col.time.dt.truncate("1mo"), "term")
        totals.agg(pl.len(), pl.col.index.n_unique()).write_csv(output.with_stem("totals"))


def by_listn(tagger: Tagger, posts: Path, output: Path) -> None:
    write_tagged(tagger, posts_to_tag([posts], validated({}), None), output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpora", type=Path, nargs="+", help="folders with posts.parquet and glossary.txt"
    )
    peers = {"pyahocorasick": with_ahocorasick, "flashtext": with_flashtext, "spaCy": with_spacy}
    rows = []
    with tempfile.TemporaryDirectory() as work:
        for folder in parser.parse_args().corpora:
            terms = read_word_list(folder / "glossary.txt", Tokeniser(), Encoding())
            files = (folder / "posts.parquet", Path(work, "tagged.csv"))
            tagger = Tagger(pl.DataFrame({"term": terms, "variants": ""}), Tokeniser(), "month")
            ours = seconds(partial(by_listn, tagger, *files), 3)
            times = [
                seconds(partial(by_peer, peer(terms), *files), 3 if number == 0 else 1)
                for number, peer in enumerate(peers.values())
            ]
            bare = seconds(partial(by_peer, with_ahocorasick(terms), *files, same_job=False), 3)
            cells = (f"{time:.2f} s" for time in (ours, *times))
            rows.append([folder.name, *cells, f"{min(times) / ours:.1f}x", f"{bare / ours:.1f}x"])
    print_table(["Corpus", "LISTN", *peers, "Speed-up", "Over bare matching"], rows)


if __name__ == "__main__":
    main()

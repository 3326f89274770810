"""`listn tag` beside other ways to find a glossary's terms, from a file of posts to a CSV.

The peers match lower-case text at word boundaries. Unlike LISTN they remove no quotation or link,
and make no totals. Imports and the building of each matcher are left out of all times.
"""

import argparse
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


def by_peer(find: Finder, posts: Path, output: Path) -> None:
    table = pl.read_parquet(posts, columns=["id", "created_utc", "subreddit", "body"])
    found = list(find(table["body"].fill_null("").to_list()))
    terms = pl.Series([", ".join(dict.fromkeys(one)) for one in found])
    table.drop("body").with_columns(terms=terms, count=pl.Series(map(len, found))).write_csv(output)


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
            times = [seconds(partial(by_listn, tagger, *files), 3)] + [
                seconds(partial(by_peer, peer(terms), *files), 3 if number == 0 else 1)
                for number, peer in enumerate(peers.values())
            ]
            rows.append(
                [
                    folder.name,
                    *(f"{time:.2f} s" for time in times),
                    f"{min(times[1:]) / times[0]:.1f}x",
                ]
            )
    print_table(["Corpus", "LISTN", *peers, "Speed-up"], rows)


if __name__ == "__main__":
    main()

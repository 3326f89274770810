"""`listn init`: looking at a user's files, and writing the settings that they need."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from listn.corpus.background import count_background
from listn.corpus.languages import UNSPACED, language_rates, other_languages
from listn.inputs import bundled, files_given
from listn.messages import InputError, listing
from listn.settings import Settings, validated
from listn.sources.posts import POSTS, PostReader
from listn.store.paths import BOTS
from listn.text.cleaning import clean
from listn.text.tokeniser import Tokeniser, encode

# Of each source, only the first batch is read.
MOST_SOURCES, SHOWN_POSTS, SAMPLED_POSTS = 20, 3, 5000
# With fewer members, hardly any word has the usual least number of users.
FEW_MEMBERS = 15


def _printable(text: str, most: int) -> str:
    plain = "".join(filter(str.isprintable, " ".join(text.split())))
    return plain[:most] + "…" * (len(plain) > most)


class FirstLook:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.files = files_given(settings.corpus.paths, "corpus.paths")
        sources = bundled(self.files)
        spaced = sources[:: -(-len(sources) // MOST_SOURCES)]
        self.readers = [PostReader(files, settings.corpus, BOTS) for files in spaced]
        batches = (batch for reader in self.readers for batch in islice(reader.batches(), 1))
        self.posts = pl.concat([pl.DataFrame(schema=POSTS), *batches])
        self.dropped = sum((reader.dropped for reader in self.readers), Counter[str]())

    def language(self) -> str:
        """Another than the settings', only if most posts are in it."""
        posts = self.posts.gather_every(max(self.posts.height // SAMPLED_POSTS, 1))
        rates = language_rates(count_background([], BOTS, self.settings), self.settings)
        tokens = Tokeniser.of(self.settings).split(posts["text"])
        found = other_languages(tokens, encode(posts["author"])[1], rates)
        if 2 * found.count() <= len(found):
            return self.settings.language
        if (language := found.drop_nulls().mode().sort()[0]) == UNSPACED:
            raise InputError(f"Most posts are in {UNSPACED}, which LISTN cannot split into words.")
        return language

    def describe(self) -> Iterator[str]:
        layouts = []
        for reader in self.readers:
            for match in reader.matches.values():
                roles = ", ".join(f"{role} = {' or '.join(names)}" for role, names in match.found)
                layouts.append(f"Layout: {match.layout.name}\nColumns: {_printable(roles, 2000)}")
        yield from dict.fromkeys(layouts)
        dropped = listing(f"{reason} {count:,}" for reason, count in self.dropped.items())
        yield (
            f"A first look at {len(self.files):,} file{'s' * (len(self.files) > 1)} kept "
            f"{self.posts.height:,} posts. Dropped: {dropped or 'none'}."
            + " As they will be read:"
            * bool(self.posts.height)
        )
        some = self.posts.gather_every(max(self.posts.height // SHOWN_POSTS, 1)).head(SHOWN_POSTS)
        some = some.with_columns(
            pl.from_epoch("time"), text=clean(some["text"], self.settings.text.markdown)
        )
        for post in some.to_dicts():
            where, who = (_printable(post[name], 30) for name in ("community", "author"))
            yield f"  {post['time']}  {where}  {who}: {_printable(post['text'], 160)}"


def nested(dotted: dict[str, Any]) -> dict[str, Any]:
    config: dict[str, Any] = {}
    for name, value in dotted.items():
        *sections, last = name.split(".")
        holder = config
        for section in sections:
            holder = holder.setdefault(section, {})
        holder[last] = value
    return config


def look_at(files: list[str], given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The settings that differ from the defaults, and what to tell the user. `given` has theirs,
    by dotted names."""
    chosen = {"corpus.paths": [str(Path(file).expanduser().absolute()) for file in files]} | given
    if not files:
        validated(nested(given))
        return nested(given), []
    look, remarks = FirstLook(validated(nested(chosen))), []

    def choose(name: str, value: Any, reason: str) -> None:
        chosen[name] = value
        remarks.append(f"Set `{name}: {value}`, since {reason}.")

    if look.dropped["anonymous"] > look.posts.height and "corpus.anonymous" not in given:
        choose("corpus.anonymous", "thread", "most posts are anonymous")
        look = FirstLook(validated(nested(chosen)))
    if look.posts.is_empty():
        raise InputError("\n".join([*look.describe(), "None of the first posts can be used."]))
    for role, name in look.settings.corpus.columns.items():
        if all(role in reader.unmatched_columns() for reader in look.readers):
            raise InputError(f"No file has the column `{name}`.")
    is_language_open = "language" not in given and look.settings.background == ["wordfreq"]
    if is_language_open and (language := look.language()) != "en":
        choose("language", language, "most posts seem to be in it")
    is_tiny = look.posts["author"].n_unique() < FEW_MEMBERS and look.posts.height < SAMPLED_POSTS
    if is_tiny and "filters.min_users" not in given:
        choose("filters.min_users", 1, "there are so few members. A word may then be one person's")
    validated(nested(chosen))
    return nested(chosen), [*look.describe(), *remarks]

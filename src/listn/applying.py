"""Applying a study's glossary to other posts, for `listn tag` and `Run.tag`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from listn.glossary.tagging import Tagger
from listn.inputs import bundled, files_given, is_table
from listn.messages import InputError
from listn.settings import Settings, validated
from listn.sources.posts import PostReader
from listn.store.formats import as_text_only
from listn.store.paths import BOTS
from listn.store.whole import replacing
from listn.study import Study
from listn.text.tokeniser import Tokeniser

_TAGGED = {"id": pl.String, "time": pl.Int64, "community": pl.String, "text": pl.String}


def tagger_for(study: Study) -> Tagger:
    entries = study.current_glossary().entries
    if entries.is_empty():
        raise InputError(
            "The glossary is empty. Accept some words in `listn review` or in a sheet, or list "
            "known terms in `lexicons`."
        )
    return Tagger(entries, Tokeniser.of(study.settings), study.settings.corpus.step)


def posts_to_tag(
    posts: Any, settings: Settings, columns: dict[str, str] | None
) -> Iterator[pl.DataFrame]:
    """They are read as the study's own were, but none is left out."""
    reading = settings.corpus.model_dump()
    corpus = validated(
        {"corpus": reading | {"columns": reading["columns"] | (columns or {})}}
    ).corpus
    yield pl.DataFrame(schema=_TAGGED)
    for source in [posts] if is_table(posts) else bundled(files_given(posts, "tag")):
        reader = PostReader(source, corpus, BOTS, filtered=False, required=("text",))
        yield from reader.every_record()
        if absent := [
            name for role, name in reader.unmatched_columns().items() if role in (columns or {})
        ]:
            raise InputError(f"{reader.paths[0]} has no column named `{absent[0]}`.")


def totals_beside(output: Path) -> Path:
    return output.with_name(f"{output.stem}-totals.csv")


def write_tagged(tagger: Tagger, posts: Iterator[pl.DataFrame], output: Path) -> pl.DataFrame:
    """Returns the totals, which are written too."""
    with replacing(output) as partial, partial.open("wb") as file:
        for number, batch in enumerate(tagger.tag(posts)):
            as_text_only(batch).write_csv(
                file, include_header=not number, datetime_format="%Y-%m-%dT%H:%M:%SZ"
            )
    totals = tagger.totals()
    with replacing(totals_beside(output)) as partial:
        as_text_only(totals).write_csv(partial)
    return totals

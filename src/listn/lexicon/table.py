"""The ranked lexicon, with the evidence beside each term."""

import polars as pl

from listn.lexicon.wording import LEARNED
from listn.messages import notice
from listn.scoring.table import RECOMMENDED
from listn.values import Lexicon, Subgroups, Vocabulary

# With no labels, section 8 and Figure 1 take this many of the best terms as the lexicon.
TOP_TERMS, FEWEST_TERMS = 1000, 30
NAMING_TERMS, LISTED_TERMS = 3, 15


def build_lexicon(
    ranking: pl.DataFrame,
    signals: pl.DataFrame,
    vocabulary: Vocabulary,
    standard: pl.DataFrame,
    known: pl.DataFrame,
    speakers: pl.DataFrame,
    trends: pl.DataFrame,
) -> Lexicon:
    score = ranking[RECOMMENDED]
    learned = pl.lit((score - signals["score"]).round(2))
    table = (
        vocabulary.words.select(
            "word",
            score.alias("score"),
            "count",
            "users",
            background_per_million=pl.col.background * 1e6,
            ratio=signals["ratio"],
            standard=standard["standard"],
            known=pl.col.word.is_in(known["word"].implode()),
            kind=signals["kind"],
            head=signals["head"],
            expansion=signals["expansion"],
            reasons=pl.when(learned != 0)
            .then(
                pl.concat_list(
                    pl.struct(effect=learned, text=pl.lit(LEARNED)), pl.lit(signals["reasons"])
                )
            )
            .otherwise(pl.lit(signals["reasons"])),
        )
        .hstack([*speakers, *trends])
        .with_row_index("row")
        .sort("score", "word", descending=[True, False])
        .with_row_index("rank", 1)
    )
    notice(f"The lexicon ranks {table.height:,} terms.")
    return Lexicon(table)


def _top(table: pl.DataFrame) -> pl.DataFrame:
    return table.head(min(TOP_TERMS, max(table.height // 10, FEWEST_TERMS)))


def subgroup_table(lexicon: Lexicon, subgroups: Subgroups) -> pl.DataFrame:
    """Each is named by its most distinctive terms, the well-ranked ones first."""
    table, stability = lexicon.evidence, subgroups.tally.get("stability")
    terms = (
        table.sort(
            pl.col.rank <= _top(table).height, "distinctive", descending=True, maintain_order=True
        )
        .group_by("subgroup")
        .agg(
            name=pl.col.word.head(NAMING_TERMS).str.join(", "),
            terms=pl.col.word.head(LISTED_TERMS).str.join(", "),
        )
    )
    sizes = (
        subgroups.members.group_by("subgroup").agg(members=pl.len()).cast({"subgroup": pl.Int64})
    )
    described = sizes.join(terms, on="subgroup", how="left").sort("subgroup")
    described = described.with_columns(stability=pl.lit(stability, pl.Float64))
    return described if stability else described.clear()


def choose_terms(lexicon: Lexicon, labels: pl.DataFrame | None) -> pl.DataFrame:
    """The confirmed terms where there are labels; otherwise the top of the ranking."""
    table = lexicon.evidence
    if labels is not None:
        positives = labels.filter("label")["word"]
        confirmed = table.filter(pl.col.known | pl.col.word.is_in(positives.implode()))
        if confirmed.height > 2:
            return confirmed.select("word", confirmed=True)
    return _top(table).select("word", confirmed=False)

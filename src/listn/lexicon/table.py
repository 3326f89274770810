"""The ranked lexicon, with the evidence beside each term."""

import polars as pl

from listn.labels.families import regrouped
from listn.lexicon.ranking import tell_top_terms
from listn.lexicon.wording import LEARNED
from listn.messages import notice
from listn.scoring.table import RECOMMENDED
from listn.values import Labels, Lexicon, Subgroups, Vocabulary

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
    labels: Labels | None,
) -> Lexicon:
    """Rejected words come last, and just above them their forms that have no label."""
    words, score, head = signals["word"], ranking[RECOMMENDED], signals["head"]
    label = pl.repeat(None, len(words), dtype=pl.String, eager=True)
    if labels and labels.words.height:
        joined = words.to_frame().join(labels.words, on="word", how="left", maintain_order="left")
        label = joined["label"]
        edits = dict(labels.words.select("word", "head").drop_nulls().rows())
        head = words.replace(regrouped(dict(zip(words, head, strict=True)), edits))
    if labels and labels.facts["unlisted"] and label.count():
        from listn.lexicon.queue import Learner

        rows, accepted = label.is_not_null().arg_true(), label.drop_nulls() != "no"
        learner = Learner(signals, score.to_numpy())
        score = pl.Series(learner.held_out_log_odds(rows.to_numpy(), accepted.to_numpy()))
    is_known = pl.col.word.is_in(known["word"].implode())
    is_rejected = pl.col.label.eq_missing("no")
    none_accepted = (is_rejected | pl.col.label.is_null()).all()
    in_rejected_family = (none_accepted & is_rejected.any()).over("head")
    learned = pl.lit((score - signals["score"]).round(2))
    reasons, is_term = pl.lit(signals["reasons"]), is_known | (label != "no")
    with_learned = pl.concat_list(pl.struct(effect=learned, text=pl.lit(LEARNED)), reasons)
    table = (
        vocabulary.words.select(
            "word",
            score.alias("score"),
            "count",
            "users",
            background_per_million=pl.col.background * 1e6,
            ratio=signals["ratio"],
            standard=standard["standard"],
            known=is_known,
            kind=pl.when(is_term).then(pl.lit("term")).otherwise(signals["kind"]),
            head=head,
            expansion=signals["expansion"],
            reasons=pl.when(learned != 0).then(with_learned).otherwise(reasons),
        )
        .hstack([*speakers, *trends, label.alias("label")])
        .with_row_index("row")
        .sort(is_rejected, in_rejected_family, -pl.col.score, "word")
        .with_row_index("rank", 1)
    )
    notice(f"The lexicon ranks {table.height:,} terms.")
    if label.count():
        tell_top_terms(table["word"])
    return Lexicon(table)


def _top(table: pl.DataFrame) -> pl.DataFrame:
    return table.head(min(TOP_TERMS, max(table.height // 10, FEWEST_TERMS)))


def subgroup_table(lexicon: Lexicon, subgroups: Subgroups) -> pl.DataFrame:
    """Each is named by its most distinctive terms, the well-ranked ones first."""
    table, stability = lexicon.evidence, subgroups.tally.get("stability")
    is_top = pl.col.rank <= _top(table).height
    terms = (
        table.sort(is_top, "distinctive", descending=True, maintain_order=True)
        .group_by("subgroup")
        .agg(
            name=pl.col.word.head(NAMING_TERMS).str.join(", "),
            terms=pl.col.word.head(LISTED_TERMS).str.join(", "),
        )
    )
    sizes = subgroups.members.group_by("subgroup").len("members").cast({"subgroup": pl.Int64})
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

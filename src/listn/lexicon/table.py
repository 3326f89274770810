"""The ranked lexicon, with the evidence beside each term."""

import numpy as np
import polars as pl

from listn.lexicon.ranking import score_parts
from listn.messages import notice
from listn.scoring.table import RECOMMENDED
from listn.values import Lexicon, Subgroups, Vocabulary

# With no labels, section 8 and Figure 1 take this many of the best terms as the lexicon.
TOP_TERMS = 1000
# A term rises or fades when its use has doubled or halved, by this many standard errors.
TREND_Z = 3.0


def trend(users: np.ndarray, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From steps by words of users: log2 of the last third's rate over the rest's, and its z.

    Users and not tokens, so that one person or one thread cannot make a trend.
    """
    recent = -(-len(tokens) // 3)
    share = tokens[-recent:].sum() / tokens.sum()
    if not 0 < share < 1:
        return np.zeros(users.shape[1]), np.zeros(users.shape[1])
    late, total = users[-recent:].sum(axis=0), users.sum(axis=0)
    change = np.log2((late / share + 1) / ((total - late) / (1 - share) + 1))
    return change, (late - total * share) / np.sqrt(total * share * (1 - share))


def _course(subgroups: Subgroups, words: int) -> pl.DataFrame:
    usage, totals = subgroups.usage.collect(), subgroups.totals
    steps = usage["step"].unique(maintain_order=True)
    count, users = (
        usage[name].to_numpy().reshape(len(steps), -1, words) for name in ("count", "users")
    )
    tokens = np.zeros(count.shape[:2])
    for step, subgroup, size in totals.select("step", "subgroup", "tokens").iter_rows():
        tokens[steps.index_of(step), subgroup - 1] = size

    def peak(seen: np.ndarray, exposure: np.ndarray) -> np.ndarray:
        # A cautious rate, so that one use in a tiny step or group does not win.
        return ((seen - np.sqrt(seen) + 1e-3 * seen) / np.maximum(exposure, 1)[:, None]).argmax(
            axis=0
        )

    change, z = trend(users.sum(axis=1), tokens.sum(axis=1))
    return pl.DataFrame(
        {
            "subgroup": peak(count.sum(axis=0), tokens.sum(axis=0)) + 1,
            "first_step": steps.gather((count.sum(axis=1) > 0).argmax(axis=0)),
            "peak_step": steps.gather(peak(count.sum(axis=1), tokens.sum(axis=1))),
            "trend": change,
            "course": np.select(
                [(change >= 1) & (z >= TREND_Z), (change <= -1) & (z <= -TREND_Z)],
                ["rising", "fading"],
                "steady",
            ),
        }
    )


def build_lexicon(
    ranking: pl.DataFrame,
    signals: pl.DataFrame,
    vocabulary: Vocabulary,
    standard: pl.DataFrame,
    known: pl.DataFrame,
    subgroups: Subgroups,
) -> Lexicon:
    score = ranking[RECOMMENDED]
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
            parts=pl.Series(score_parts(signals, score.to_numpy())),
        )
        .hstack(_course(subgroups, len(score)))
        .with_row_index("row")
        .sort("score", "word", descending=[True, False])
        .with_row_index("rank", 1)
    )
    notice(f"The lexicon ranks {table.height:,} terms.")
    return Lexicon(table)


def choose_terms(lexicon: Lexicon, labels: pl.DataFrame | None) -> pl.DataFrame:
    """The confirmed terms where there are labels; otherwise the top of the ranking."""
    table = lexicon.evidence
    if labels is not None:
        positives = labels.filter("label")["word"]
        confirmed = table.filter(pl.col.known | pl.col.word.is_in(positives.implode()))
        if confirmed.height > 2:
            return confirmed.select("word", confirmed=True)
    return table.head(min(TOP_TERMS, max(table.height // 10, 3))).select("word", confirmed=False)

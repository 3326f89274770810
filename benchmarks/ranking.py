"""Trains the ranking's model, and scores each corpus with a model of the others.

The corpora need `judged.csv` (word, kind), whose kinds are model-labelled. To replace the shipped
model, copy WORK/model.json to src/listn/lexicon/.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from corpora import REFERENCES, Corpus, parse_corpora, with_mean
from harness import print_table
from listn.lexicon.model import Model, assess, standardised
from listn.lexicon.ranking import recommend
from listn.lexicon.signals import ENGLISH_BEFORE
from listn.lexicon.wording import KINDS, OF_WORDS, SIGNALS
from listn.model.variants import LISTN_C
from listn.scoring.baselines import score_baselines
from listn.scoring.bootstrap import nearest_seed
from listn.scoring.clusters import score_clusters
from listn.store import slots

TOP, SPLITS = 300, 3
# The judged words were all well ranked. Words that are hardly over-used stand in for the rest.
PLAIN_WORDS, PLAIN_RATIO, UNLISTED_WORDS = 400, 3, 2500
# This share of the rows is seen without its English signals, as another language is.
WITHOUT_ENGLISH = 0.2


def evidence(corpus: Corpus, phrases: bool) -> pl.DataFrame:
    """The signals, with the references' scores, `listed` in the glossary, and `judged`."""
    path = corpus.work / ("phrases.parquet" if phrases else "words.parquet")
    if not path.exists():
        study = replace(corpus, phrases=phrases).study()
        table, words = study.get(slots.SIGNALS), study.get(slots.VOCABULARY)
        if not phrases:
            counts, fit = study.each_step(slots.COUNTS), study.get(slots.EMBEDDINGS, model=LISTN_C)
            baselines = score_baselines(
                words, study.get(slots.BACKGROUND), counts, study.get(slots.CATEGORIES)
            )
            table = table.with_columns(
                npmi=baselines[REFERENCES[0]],
                cluster=score_clusters(fit, [5], [0], study.settings).to_series(1),
            )
        corpus.work.mkdir(parents=True, exist_ok=True)
        table.with_columns(members=words.words["users"]).write_parquet(path)
    judged = pl.read_csv(corpus.source / "judged.csv", infer_schema=False).select(
        "word", judged=pl.col.kind.replace({"slang": "term", "jargon": "term"})
    )
    table = pl.read_parquet(path).join(judged, on="word", how="left", maintain_order="left")
    table = table.with_columns(listed=pl.col.word.is_in(corpus.glossary()))
    return table.filter(pl.col.word.str.contains(" ") == phrases)


def _tree(nodes: np.ndarray, at: int = 0) -> list[Any]:
    node = nodes[at]
    if node["is_leaf"]:
        return [round(float(node["value"]), 4)]
    sides = [node["left"], node["right"]]
    children = [_tree(nodes, side) for side in sides]
    value = np.average([child[0] for child in children], weights=nodes["count"][sides])
    split = [
        int(node["feature_idx"]),
        round(min(float(node["num_threshold"]), 1e9), 4),
        int(node["missing_go_to_left"]),
    ]
    return [round(value, 4), *split, *children]


def train(words: Sequence[pl.DataFrame], phrases: Sequence[pl.DataFrame]) -> Model:
    plain = pl.col.judged.is_null() & ~pl.col.listed & (pl.col.ratio < PLAIN_RATIO)
    judged = pl.concat(
        pl.concat([one.drop_nulls("judged"), one.filter(plain).sample(PLAIN_WORDS, seed=0)])
        for one in words
    ).with_columns(pl.col.judged.fill_null("topic"))
    listed = pl.concat(
        pl.concat([one.filter("listed"), one.filter(~pl.col.listed).sample(UNLISTED_WORDS, seed=0)])
        for one in words
        if one["listed"].any()
    )
    longer = pl.concat(one for one in phrases if one["listed"].any())
    values = np.vstack(
        [
            table.select(*SIGNALS).to_numpy()
            for table in (judged, longer.sample(judged.height, seed=0))
        ]
    )
    model: Model = {
        "signals": list(SIGNALS),
        "mean": np.nanmean(values, axis=0),
        "spread": np.maximum(np.nanstd(values, axis=0), 1e-3),
    }

    def linear(
        table: pl.DataFrame, names: dict[str, str], labels: pl.Series, freedom: float
    ) -> Any:
        scaled = standardised(table.select(*names).to_numpy(), model)
        return LogisticRegression(alpha=1 / freedom, max_iter=500).fit(scaled, labels)

    values = judged.select(*OF_WORDS).to_numpy(writable=True)
    foreign = np.random.default_rng(0).random(len(values)) < WITHOUT_ENGLISH
    values[np.ix_(foreign, np.isin(list(OF_WORDS), list(ENGLISH_BEFORE)))] = np.nan
    boosted = HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_iter=200,
        max_leaf_nodes=10,
        min_samples_leaf=30,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    ).fit(values, judged["judged"] == "term")
    trees = [_tree(stage[0].nodes) for stage in boosted._predictors]
    kinds = linear(
        judged, OF_WORDS, judged["judged"].cast(pl.Enum(list(KINDS))).to_physical(), 0.05
    )
    of_phrases = linear(longer, SIGNALS, longer["listed"], 0.03)
    model |= {
        "base": boosted._baseline_prediction.item() + sum(tree[0] for tree in trees),
        "glossary": linear(listed, OF_WORDS, listed["listed"], 0.02).coef_[0],
        "phrases": of_phrases.coef_[0],
        "phrases_base": of_phrases.intercept_[0],
        "kinds": kinds.coef_,
        "kinds_base": kinds.intercept_,
    }
    numbers = {key: np.round(value, 4).tolist() for key, value in model.items() if key != "signals"}
    return model | numbers | {"trees": trees}


def precision(table: pl.DataFrame, score: str) -> float:
    best = table.sort(score, descending=True)["judged"].drop_nulls().head(TOP)
    return float((best == "term").to_numpy().mean())


def ap(table: pl.DataFrame, score: str) -> float:
    return float(average_precision_score(table["listed"], table[score]))


def with_seeds(table: pl.DataFrame, split: int) -> list[float]:
    """Half of the glossary is known. On the other words: AP over that with no seeds, and over that
    of the better seeded baseline (the nearest seed in LISTN-C, or in the context vectors)."""
    seeds = np.random.default_rng(split).permutation(np.flatnonzero(table["listed"]))[::2]
    known = np.isin(np.arange(table.height), seeds)
    rest = table.with_columns(
        seeded=recommend(table, known, np.zeros_like(known)),
        **{space: nearest_seed(table[space].to_numpy(), seeds) for space in ("vector", "topic")},
    ).filter(~known)
    return [
        ap(rest, "seeded") / other
        for other in (ap(rest, "score"), max(ap(rest, "vector"), ap(rest, "topic")))
    ]


def all_evidence(corpora: list[Corpus]) -> tuple[dict[str, pl.DataFrame], dict[str, pl.DataFrame]]:
    """Of words, and of phrases where a glossary has some."""
    words = {one.name: evidence(one, False) for one in corpora}
    phrases = {
        one.name: evidence(one, True)
        for one in corpora
        if any(" " in term for term in one.glossary()) and not one.paper
    }
    return words, phrases


def main() -> None:
    corpora = parse_corpora(__doc__)
    words, phrases = all_evidence(corpora)
    (corpora[0].work.parent / "model.json").write_text(
        json.dumps(train([*words.values()], [*phrases.values()]), separators=(",", ":")) + "\n"
    )

    def blank(table: pl.DataFrame, prefix: str) -> pl.DataFrame:
        """As if the signals that start so were not there."""
        missing = np.nan if prefix == "after_" else 0.0
        return table.with_columns(
            pl.lit(missing).alias(name) for name in SIGNALS if name.startswith(prefix)
        )

    @cache
    def model_without(name: str, prefix: str) -> Model:
        return train(
            *(
                [blank(one, prefix) for other, one in tables.items() if other != name]
                for tables in (words, phrases)
            )
        )

    def held_out(
        tables: dict[str, pl.DataFrame], unseen: str = "-", untrained: str = "-"
    ) -> list[pl.DataFrame]:
        return [
            one.with_columns(assess(blank(one, unseen), model_without(name, untrained)))
            for name, one in tables.items()
        ]

    scored = held_out(words)
    variants = {
        "Recommended": scored,
        "Without the LISTN embeddings": held_out(words, "listn_", "listn_"),
        "Without English signals": held_out(words, "after_"),
    }
    rows = {
        f"P@{TOP}: {name}": [precision(one, name) for one in scored] for name in ("npmi", "cluster")
    }
    rows |= {
        f"P@{TOP}: {name}": [precision(one, "score") for one in tables]
        for name, tables in variants.items()
    }
    rows["Share of the top that is judged"] = [
        one.top_k(TOP, by="score")["judged"].count() / TOP for one in scored
    ]
    rows["`kind` is right"] = [
        float((one["kind"] == one["judged"]).drop_nulls().to_numpy().mean()) for one in scored
    ]
    print_table(
        ["Held out", *words, "Mean"],
        ([name, *row, float(np.mean(row))] for name, row in rows.items()),
    )

    listed = [name for name, one in words.items() if one["listed"].any()]
    rows = {
        name: [
            ap(one, "score") / max(ap(one, "npmi"), ap(one, "cluster"))
            for one in tables
            if one["listed"].any()
        ]
        for name, tables in variants.items()
    }
    gains = np.array(
        [
            [with_seeds(one, split) for split in range(SPLITS)]
            for one in scored
            if one["listed"].any()
        ]
    )
    rows["Seeds, over none"], rows["Seeds, over the seeded baseline"] = gains.mean(
        axis=1
    ).T.tolist()
    rows["Seeds, over none: worst split"] = gains[:, :, 0].min(axis=1).tolist()
    print_table(
        ["Glossary AP, as a ratio", *listed, "Geometric mean"],
        ([name, *with_mean(row)] for name, row in rows.items()),
    )
    print_table(
        ["Phrases", "Glossary terms that are candidates", f"Among the best {TOP}"],
        (
            [name, one["listed"].sum(), one.top_k(TOP, by="score")["listed"].sum()]
            for name, one in zip(phrases, held_out(phrases), strict=True)
        ),
    )


if __name__ == "__main__":
    main()

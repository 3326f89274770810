"""The learned model: from a word's signals to its score, its kind, and the reasons for its score.

    word:    trees(x) + priors(x) + GLOSSARY_WEIGHT x (what makes glossaries list a word) . z
    phrase:  TREES_FOR_PHRASES x (trees(x) + priors(x)) + (what makes them list a phrase) . z
             + PHRASE_OFFSET

x holds the signals, and z the same standardised. The trees give the log odds of slang or jargon;
alone, they favour rare words. `benchmarks/ranking.py` makes model.json.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.lexicon.wording import KINDS, OF_WORDS, SIGNALS
from listn.values import places_in

Model = dict[str, Any]
MODEL_FILE = Path(__file__).with_name("model.json")
GLOSSARY_WEIGHT, TREES_FOR_PHRASES = 0.2, 0.1
# Glossaries list a small part of the real terms, so their odds are too low beside the trees'.
PHRASE_OFFSET = 2.5
FARTHEST, REASONS = 4, 4
_CHOICE = re.compile(r"\{(.*?)\|(.*?)\}")


def shipped_model() -> Model:
    return json.loads(MODEL_FILE.read_bytes())


def standardised(values: np.ndarray, model: Model) -> np.ndarray:
    """Words by signals. A missing value counts as the usual one."""
    size = values.shape[1]
    scaled = (values - model["mean"][:size]) / model["spread"][:size]
    return np.clip(np.nan_to_num(scaled), -FARTHEST, FARTHEST)


def tree_effects(values: np.ndarray, trees: list[Any]) -> np.ndarray:
    """Words by signals. Each split credits its signal with the change in the expected log odds.

    A leaf is [value], and a split [value, signal, threshold, missing goes left, left, right].
    """
    columns = np.ascontiguousarray(values.T)
    effects = np.zeros_like(columns)
    waiting = [(tree, np.arange(len(values))) for tree in trees if len(tree) > 1]
    while waiting:
        (value, signal, threshold, missing_left, left, right), rows = waiting.pop()
        here = columns[signal][rows]
        goes_left = ~(here > threshold) if missing_left else here <= threshold
        effects[signal][rows] += np.where(goes_left, left[0], right[0]) - value
        sides = ((left, goes_left), (right, ~goes_left))
        waiting += [(child, rows[side]) for child, side in sides if len(child) > 1]
    return effects.T


def _prior_effects(signals: pl.DataFrame) -> np.ndarray:
    """Words by signals. The judged words came from rankings that had already removed most pasted
    text, pet words, slips and names, so the trees saw too few of them to learn these."""
    priors = {
        "one_person": -8 * (pl.col.one_person - 0.4).clip(0),
        "pasted": -4 * pl.col.pasted.exp(),
        "slip": -1.2 * pl.col.slip,
        "capital_first": -2 * pl.col.capital_first**2,
        "role_excess": 0.2 * pl.col.role_excess,
    }
    return signals.select(**dict.fromkeys(SIGNALS, pl.lit(0.0)) | priors).to_numpy()


def _kinds(signals: pl.DataFrame, scaled: np.ndarray, model: Model) -> pl.Series:
    """Multinomial log odds, with the same allowance for what the judged words lack."""
    odds = scaled[:, : len(OF_WORDS)] @ np.array(model["kinds"]).T + model["kinds_base"]
    priors = {
        "name": 3 * pl.col.capital_first**4,
        "debris": 3 * (pl.col.slip + pl.col.pasted.exp()),
    }
    odds += signals.select(**dict.fromkeys(KINDS, pl.lit(0.0)) | priors).to_numpy()
    # A form takes the kind of its head.
    heads = places_in(signals["head"], signals["word"])
    return pl.Series(list(KINDS)).gather(odds.argmax(axis=1)[heads])


def _reasons(values: np.ndarray, effects: np.ndarray) -> pl.Series:
    """For each row, its largest effects against the mean row's, largest first."""
    is_known = ~np.isnan(values)
    mean = np.nansum(values, axis=0) / np.maximum(is_known.sum(axis=0), 1)
    effects = (effects - effects.mean(axis=0)) * is_known
    strongest = np.argsort(-np.abs(effects), axis=1)[:, :REASONS]
    texts = pl.Series(
        [_CHOICE.sub(side, text) for text in SIGNALS.values() for side in (r"\1", r"\2")]
    )
    is_high = np.take_along_axis(values > mean, strongest, 1)
    cells = {
        "effect": np.take_along_axis(effects, strongest, 1).ravel().round(2),
        "text": texts.gather((2 * strongest + is_high).ravel()),
    }
    rows = pl.DataFrame(cells).group_by(
        pl.int_range(pl.len()).alias("row") // REASONS, maintain_order=True
    )
    return rows.agg(reasons=pl.struct("effect", "text"))["reasons"]


def assess(signals: pl.DataFrame, model: Model) -> pl.DataFrame:
    """score, kind and reasons, for each row."""
    values, size = signals.select(*SIGNALS).to_numpy(), len(OF_WORDS)
    scaled, is_phrase = standardised(values, model), signals["word"].str.contains(" ").to_numpy()
    effects, base = tree_effects(values, model["trees"]), model["base"]
    effects += _prior_effects(signals)
    effects[~is_phrase, :size] += GLOSSARY_WEIGHT * scaled[~is_phrase, :size] * model["glossary"]
    effects[is_phrase] = (
        TREES_FOR_PHRASES * effects[is_phrase] + scaled[is_phrase] * model["phrases"]
    )
    of_phrases = TREES_FOR_PHRASES * base + model["phrases_base"] + PHRASE_OFFSET
    # Words are compared with words, and phrases with phrases.
    groups = [np.flatnonzero(rows) for rows in (~is_phrase, is_phrase) if rows.any()]
    reasons = pl.concat(_reasons(values[rows], effects[rows]) for rows in groups)
    return pl.DataFrame(
        {
            "score": effects.sum(axis=1) + np.where(is_phrase, of_phrases, base),
            "kind": _kinds(signals, scaled, model),
            "reasons": reasons.gather(np.argsort(np.concatenate(groups))),
        }
    )

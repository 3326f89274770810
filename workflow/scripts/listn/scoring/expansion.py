"""The lexicon-expansion baseline: likeness to known terms under word2vec."""

from pathlib import Path

from listn.scoring.bootstrap import nearest_seed, seed_rows
from listn.scoring.table import write_scores
from listn.store import read_parquet


def score_expansion(vectors: Path, known: Path, scores: Path) -> None:
    trained = read_parquet(vectors)
    seeds = seed_rows(trained["word"], known)
    likeness = nearest_seed(trained["vector"].to_numpy(), seeds)
    write_scores(
        trained["word"], {"baseline/word2vec-bootstrap": likeness} if len(seeds) else {}, scores
    )

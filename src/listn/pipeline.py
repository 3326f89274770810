"""How each value is made in this process. The workflow's scripts make the same calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
from threadpoolctl import threadpool_limits

from listn.corpus.adjacency import link_users
from listn.corpus.background import count_background
from listn.corpus.census import take_census
from listn.corpus.content import count_step, step_stream
from listn.corpus.languages import language_rates
from listn.corpus.phrases import add_phrases, find_phrases
from listn.corpus.steps import StepReader
from listn.corpus.vocabulary import build_vocabulary
from listn.glossary.entries import build_glossary
from listn.labels.annotations import gather_labels, merge_annotations
from listn.labels.categories import match_categories
from listn.labels.wordlists import gather_known, mark_standard
from listn.lexicon.credits import credits
from listn.lexicon.ranking import rank_words
from listn.lexicon.signals import gather_signals
from listn.lexicon.table import build_lexicon, subgroup_table
from listn.machine import usable_cores
from listn.model.variants import LISTN_CA, models_for
from listn.progress import Progress
from listn.scoring.baselines import score_baselines
from listn.scoring.bootstrap import score_word2vec
from listn.scoring.methods import score_model
from listn.scoring.table import combine_scores
from listn.scoring.word2vec import train_word2vec
from listn.sources.posts import PostReader, in_memory
from listn.store import slots
from listn.study import Study
from listn.usage.distinctive import find_speakers
from listn.usage.trends import find_trends
from listn.values import (
    Background,
    Census,
    Counts,
    Embeddings,
    Glossary,
    Labels,
    Lexicon,
    Scores,
    Speakers,
    StepTokens,
    Stream,
    Subgroups,
    Trends,
    Vocabulary,
)

_RECIPES: dict[slots.Slot[Any], Callable[..., Any]] = {}


def makes[T](slot: slots.Slot[T]) -> Callable[[Callable[..., T]], Callable[..., T]]:
    return lambda recipe: _RECIPES.setdefault(slot, recipe)


@contextmanager
def working(study: Study) -> Iterator[None]:
    """Shows progress, and takes sums in the same order as the workflow's jobs do. Both the log
    and the number of threads are left as they were."""
    if study.progress:
        yield
        return
    study.progress = Progress(silent=not study.shows_progress)
    try:
        with study.progress.following_the_log(), threadpool_limits(1):
            yield
    finally:
        study.progress = None


def make[T](study: Study, slot: slots.Slot[T], where: dict[str, object]) -> T:
    with working(study):
        assert study.progress
        value = _RECIPES[slot](study, **where)
        study.progress.show("")
        return value


def _kmeans_on_one_thread() -> threadpool_limits:
    """OpenMP's limit holds only for the thread that sets it, and once scikit-learn has loaded."""
    return threadpool_limits(1, "openmp")


def step_reader(study: Study) -> StepReader:
    census, rates = study.get(slots.CENSUS), study.get(slots.LANGUAGES)
    return StepReader(study.posts(), census, rates, study.settings)


def _bots(study: Study) -> Path:
    return study.inputs.table("corpus.bots")[0]


def annotated(study: Study) -> pl.DataFrame | None:
    return study.get(slots.ANNOTATED) if study.settings.annotations else None


@makes(slots.POSTS)
def ingest(study: Study, source: str) -> pl.LazyFrame:
    reader = PostReader(study.origins[source], study.settings.corpus, _bots(study))
    posts = in_memory(reader)
    study.put(slots.TALLY, reader.tally(), source=source)
    return posts


@makes(slots.CENSUS)
def census(study: Study) -> Census:
    return take_census(study.posts(), study.each_source(slots.TALLY), study.settings)


@makes(slots.BACKGROUND)
def background(study: Study) -> Background:
    return count_background(study.inputs.table("background"), _bots(study), study.settings)


@makes(slots.LANGUAGES)
def languages(study: Study) -> pl.DataFrame:
    return language_rates(study.get(slots.BACKGROUND), study.settings)


@makes(slots.TOKENS)
def tokenise(study: Study, step: str) -> StepTokens:
    return dict(step_reader(study).tokenise([step]))[step]


@makes(slots.PHRASES)
def phrases(study: Study) -> pl.DataFrame:
    steps = list(study.each_step(slots.TOKENS).values())
    return find_phrases(steps, study.get(slots.BACKGROUND), study.settings)


@makes(slots.PHRASED)
def phrased(study: Study, step: str) -> StepTokens:
    return add_phrases(study.get(slots.TOKENS, step=step), study.get(slots.PHRASES))


@makes(slots.VOCABULARY)
def vocabulary(study: Study) -> Vocabulary:
    accounts = study.get(slots.CENSUS).accounts.collect()
    ordinary, rates = study.get(slots.BACKGROUND), study.get(slots.LANGUAGES)
    return build_vocabulary(
        study.tokens(), ordinary, rates, accounts, study.settings, usable_cores()
    )


@makes(slots.COUNTS)
def content(study: Study, step: str) -> Counts:
    stream = study.get(slots.STREAM, step=step)
    return count_step(study.step_tokens(step), stream, study.get(slots.VOCABULARY))


@makes(slots.STREAM)
def stream(study: Study, step: str) -> Stream:
    return step_stream(study.step_tokens(step), study.get(slots.VOCABULARY))


@makes(slots.ADJACENCY)
def adjacency(study: Study, step: str) -> pl.LazyFrame:
    cap = study.settings.model.thread_cap
    return link_users(step, study.step_tokens(step), study.get(slots.VOCABULARY), cap)


@makes(slots.KNOWN)
def known(study: Study) -> pl.DataFrame:
    return gather_known(study.inputs.table("lexicons"), study.settings)


@makes(slots.STANDARD)
def standard(study: Study) -> pl.DataFrame:
    words, lists = study.get(slots.VOCABULARY), study.inputs.table("standard_words")
    return mark_standard(words, lists, study.get(slots.BACKGROUND), study.settings)


@makes(slots.CATEGORIES)
def categories(study: Study) -> pl.DataFrame:
    tables = study.inputs.table("corpus.categories")
    return match_categories(tables, study.posts(), study.settings.table_encoding)


@makes(slots.ANNOTATED)
def annotations(study: Study) -> pl.DataFrame:
    sheets = study.inputs.table("annotations")
    return merge_annotations(sheets, study.get(slots.KNOWN), study.settings).labels


@makes(slots.EMBEDDINGS)
def fit(study: Study, model: str) -> Embeddings:
    from listn.model.fit import fit_model

    links = study.each_step(slots.ADJACENCY) if model == LISTN_CA else {}
    content, words = study.content(), study.get(slots.VOCABULARY)
    return fit_model(content, links, words, study.settings.model, usable_cores())


@makes(slots.SIGNALS)
def signals(study: Study) -> pl.DataFrame:
    words, counts = study.get(slots.VOCABULARY), study.each_step(slots.COUNTS)
    ordinary, streams = study.get(slots.BACKGROUND), study.each_step(slots.STREAM)
    language = study.settings.language
    return gather_signals(words, ordinary, streams, counts, study.fit(), language, usable_cores())


@makes(slots.RANKING)
def recommended(study: Study) -> pl.DataFrame:
    return rank_words(study.get(slots.SIGNALS), study.get(slots.KNOWN), annotated(study))


@makes(slots.SUBGROUPS)
def subgroups(study: Study) -> Subgroups:
    # Imported late, so that scikit-learn loads while the other cores have work.
    from listn.usage.subgroups import find_subgroups

    streams, counts = study.each_step(slots.STREAM), study.each_step(slots.COUNTS)
    words, fitted = study.get(slots.VOCABULARY), study.fit()
    with _kmeans_on_one_thread():
        return find_subgroups(streams, counts, words, fitted, study.settings)


@makes(slots.SPEAKERS)
def speakers(study: Study) -> Speakers:
    members, words = study.get(slots.SUBGROUPS).members, study.get(slots.VOCABULARY).words.height
    return find_speakers(study.stream(), members, words, study.settings.report.min_members)


@makes(slots.TRENDS)
def trends(study: Study) -> Trends:
    words = study.get(slots.VOCABULARY).words.height
    return find_trends(study.stream(), words, study.settings.report.min_members)


@makes(slots.SUBGROUP_TABLE)
def described_subgroups(study: Study) -> pl.DataFrame:
    return subgroup_table(study.get(slots.LEXICON), study.get(slots.SUBGROUPS))


@makes(slots.LEXICON)
def lexicon(study: Study) -> Lexicon:
    return build_lexicon(
        study.get(slots.RANKING),
        study.get(slots.SIGNALS),
        study.get(slots.VOCABULARY),
        study.get(slots.STANDARD),
        study.get(slots.KNOWN),
        study.get(slots.SPEAKERS).table,
        study.get(slots.TRENDS).table,
        study.get(slots.LABELS),
    )


@makes(slots.LABELS)
def labels(study: Study) -> Labels:
    return gather_labels(study.label_files(), study.inputs.table("annotations"), study.settings)


@makes(slots.GLOSSARY)
def glossary(study: Study) -> Glossary:
    return build_glossary(
        study.get(slots.LEXICON),
        study.get(slots.LABELS),
        study.get(slots.KNOWN),
        study.get(slots.VOCABULARY),
        study.get(slots.CENSUS),
        study.presence(),
        study.searchable,
        study.settings,
    )


@makes(slots.CREDITS)
def credit(study: Study) -> str:
    return credits(study.settings.background == ["wordfreq"])


@makes(slots.SCORES)
def scores(study: Study) -> Scores:
    from listn.scoring.clusters import score_clusters

    settings, words, terms = study.settings, study.get(slots.VOCABULARY), study.get(slots.KNOWN)
    counts, groups = study.each_step(slots.COUNTS), study.get(slots.CATEGORIES)
    assert study.progress
    parts = [score_baselines(words, study.get(slots.BACKGROUND), counts, groups)]
    if terms.height:
        study.progress.start("word2vec")
        streams = list(study.each_step(slots.STREAM).values())
        parts.append(score_word2vec(train_word2vec(streams, words, settings.word2vec), terms))
    study.progress.start("kmeans")
    fits = [study.fit(model) for model in models_for(study.get(slots.CENSUS).steps)]
    parts += [score_model(one, counts, groups, terms, settings.scoring.biases) for one in fits]
    ks, seeds = settings.clusters.k, settings.clusters.seeds
    with _kmeans_on_one_thread():
        parts += [score_clusters(one, ks, seeds, settings) for one in fits]
    return combine_scores([*parts, study.get(slots.RANKING)])

"""The order in which `listn.fit` makes a lexicon, and what it does side by side."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from listn.machine import usable_cores
from listn.model.devices import choose_device
from listn.pipeline import annotated, step_reader, working
from listn.progress import cost
from listn.store import slots
from listn.study import Study

# Each holds a step in memory.
MOST_AT_ONCE = 4


def _side_by_side(*work: Callable[[], object]) -> None:
    """Whatever two of them need must have been made, or it would be made twice. Each must be
    short, since an interrupt waits for it."""
    with ThreadPoolExecutor(min(usable_cores(), MOST_AT_ONCE)) as pool:
        list(pool.map(lambda one: one(), work))


def _tokenise(study: Study) -> None:
    """In the workflow's batches, since small steps are quicker together."""
    reader = step_reader(study)

    def tokenise_batch(names: list[str]) -> None:
        for name, tokens in reader.tokenise(names):
            study.put(slots.TOKENS, tokens, step=name)

    _side_by_side(*(partial(tokenise_batch, names) for names in study.batches().values()))


def _count(study: Study) -> None:
    _side_by_side(*(partial(study.get, slots.COUNTS, step=step) for step in study.step_names()))


def _read_posts(study: Study) -> None:
    """wordfreq's background is counted meanwhile. A user's own may be long, and so comes later."""
    with ThreadPoolExecutor(1) as pool:
        is_short = not study.inputs.table("background")
        languages = pool.submit(study.get, slots.LANGUAGES) if is_short else None
        study.get(slots.CENSUS)
    if languages:
        languages.result()


def make_lexicon(study: Study) -> None:
    """Stage by stage, with the user's small tables first, so that a fault in one shows at once."""
    if study.settings.model.device == "cuda":
        choose_device("cuda")
    after_the_fit: list[slots.Slot[Any]] = [slots.RANKING, slots.SPEAKERS, slots.TRENDS]
    stages: dict[str, Callable[[], object]] = {
        "known": lambda: (study.get(slots.KNOWN), annotated(study)),
        "ingest": lambda: _read_posts(study),
        "census": lambda: study.get(slots.CATEGORIES),
        "background": lambda: study.get(slots.LANGUAGES),
        "tokenise": lambda: _tokenise(study),
        "vocabulary": lambda: study.get(slots.STANDARD),
        "content": lambda: _count(study),
        "fit": lambda: study.fit(),
        "signals": lambda: _side_by_side(*(partial(study.get, slot) for slot in after_the_fit)),
        "lexicon": lambda: (study.get(slots.CREDITS), study.get(slots.SUBGROUP_TABLE)),
    }
    costs = [cost(rule, 1) for rule in stages]
    with working(study):
        assert study.progress
        for number, (rule, work) in enumerate(stages.items()):
            study.progress.start(rule)
            work()
            study.progress.reach(sum(costs[: number + 1]) / sum(costs))
